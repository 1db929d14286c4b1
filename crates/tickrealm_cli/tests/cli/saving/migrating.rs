//! A process is killed while it migrates a save of format 1.

use std::path::Path;

use super::*;

const FORMAT_1: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/format-1/save.db");
const TABLES_OF_FORMAT_1: [&str; 8] =
    ["tickrealm", "accounts", "tokens", "worlds", "characters", "state", "journal", "news"];

fn export(home: &Home, database: &str) -> String {
    home.run(&["export", "--db", database])
}

fn expected(home: &Home) -> String {
    fs::write(path(home, "undisturbed.db"), fs::read(FORMAT_1).unwrap()).unwrap();
    export(home, "undisturbed.db")
}

fn start_migrating(home: &Home, database: &str) -> Running {
    Running(
        command(home, &["export", "--db", database])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    )
}

/// The copies that were kept of `save`, or of PostgreSQL.
fn copies(home: &Home, save: &str) -> Vec<String> {
    let names = fs::read_dir(home.0.path())
        .unwrap()
        .map(|it| it.unwrap().file_name().into_string().unwrap());
    names
        .filter(|it| {
            it.starts_with(save)
                && it.contains(".format-1.")
                && Path::new(it).extension().is_some_and(|it| it == "db")
        })
        .collect()
}

#[test]
fn a_kill_while_sqlite_is_migrated_loses_nothing() {
    let home = Home::new();
    let expected = expected(&home);
    for round in 0..8 {
        let save = format!("save{round}.db");
        fs::write(path(&home, &save), fs::read(FORMAT_1).unwrap()).unwrap();
        let mut process = start_migrating(&home, &save);
        while copies(&home, &save).is_empty() && process.0.try_wait().unwrap().is_none() {}
        thread::sleep(Duration::from_micros(round * round * 200));
        drop(process);
        assert_eq!(export(&home, &save), expected, "in round {round}");
        assert_eq!(export(&home, &copies(&home, &save)[0]), expected);
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_kill_while_postgres_is_migrated_loses_nothing() {
    let (home, url) = (Home::new(), new_postgres("migration_kill"));
    let expected = expected(&home);
    let old = rusqlite::Connection::open(path(&home, &copies(&home, "undisturbed")[0])).unwrap();
    for table in TABLES_OF_FORMAT_1 {
        psql(
            &url,
            &old.query_row("SELECT sql FROM sqlite_schema WHERE name = ?1", [table], |it| {
                it.get::<_, String>(0)
            })
            .unwrap(),
        );
        let columns: String = old.query_row("SELECT group_concat('quote(' || name || ')', ' || '','' || ') FROM pragma_table_info(?1)", [table], |it| it.get(0)).unwrap();
        let mut rows = old
            .prepare(&format!(
                "SELECT 'INSERT INTO {table} VALUES (' || {columns} || ');' FROM {table}"
            ))
            .unwrap();
        psql(
            &url,
            &rows
                .query_map([], |it| it.get::<_, String>(0))
                .unwrap()
                .map(Result::unwrap)
                .collect::<String>(),
        );
    }
    // This holds the migration up at its last statement.
    psql(&url, "CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(3); RETURN NEW; END';
                CREATE TRIGGER stall BEFORE UPDATE ON tickrealm FOR EACH ROW EXECUTE FUNCTION stall()");
    let process = start_migrating(&home, &url);
    wait_until(|| {
        !psql(&url, "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()").is_empty()
    });
    drop(process);

    psql(&url, "DROP TRIGGER stall ON tickrealm");
    assert_eq!(psql(&url, "SELECT format, to_regclass('records') FROM tickrealm"), "1|\n");
    assert_eq!(export(&home, &url), expected);
    assert_eq!(psql(&url, "SELECT format, to_regclass('records') FROM tickrealm"), "4|records\n");
    assert_eq!(export(&home, &copies(&home, "tickrealm")[0]), expected);
}
