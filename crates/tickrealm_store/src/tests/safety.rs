//! Mistakes by operators and the defaults of hosting providers must not lose or expose data.

use super::*;

on_both! {
    fn a_name_that_only_looks_like_another_is_refused(fixture) {
        let mut store = fixture.store();
        for name in ["Ada", "Bob", "Ian", "mike", "Жанна", "bot1", "bot11"] {
            store.create_account(name, None).unwrap();
        }
        for lookalike in ["\u{410}da", "\u{430}d\u{430}", "\u{412}\u{43E}b", "B\u{3BF}b", "lan", "\u{41C}ike", "botl"] {
            let refusal = store.create_account(lookalike, None).err().expect(lookalike).to_string();
            assert!(refusal.contains("looks too like"), "{refusal}");
            assert!(store.account(lookalike).unwrap().is_none());
        }
    }

    fn a_backup_of_format_1_is_restored(fixture) {
        let backup = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/format-1/save.db");
        Store::restore(&fixture.database, &backup).unwrap();
        let mut store = Store::open(&fixture.database).unwrap();
        assert!(store.account("Ada").unwrap().is_some() && !state(&mut store, "main").is_empty());
    }

    fn a_backup_holds_the_certificates(fixture) {
        fixture.store().set_certificate("east.test", "its text").unwrap();
        Store::open(&fixture.database).unwrap().back_up(&fixture.file("copy.db")).unwrap();
        let elsewhere = Database::sqlite(fixture.file("new.db"));
        Store::restore(&elsewhere, &fixture.file("copy.db")).unwrap();
        let found = Store::open(&elsewhere).unwrap().certificate("east.test").unwrap();
        assert_eq!(found.as_deref(), Some("its text"));
    }
}

#[cfg(unix)]
#[test]
fn a_restore_goes_through_a_link_and_does_not_copy_that_a_backup_is_read_only() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (fixture, other) = (Fixture::sqlite(), Fixture::sqlite());
    drop(fixture.store());
    let (backup, link) = (other.file("copy.db"), other.file("link.db"));
    Store::create(&other.database).unwrap().back_up(&backup).unwrap();
    fs::set_permissions(&backup, fs::Permissions::from_mode(0o400)).unwrap();
    symlink(fixture.file("save.db"), &link).unwrap();

    let kept = Store::restore(&Database::sqlite(&link), &backup).unwrap().unwrap();
    assert!(link.is_symlink());
    assert_eq!(fixture.file("save.db").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(Store::open(&fixture.database).unwrap().worlds().unwrap().len(), 0);
    assert_eq!(Store::open(&Database::sqlite(kept)).unwrap().worlds().unwrap().len(), 2);
}

#[cfg(unix)]
#[test]
fn a_link_to_a_volume_that_is_not_there_is_not_replaced_by_a_new_save() {
    let fixture = Fixture::sqlite();
    std::os::unix::fs::symlink("volume/real.db", fixture.file("save.db")).unwrap();
    let refusal = Store::create(&fixture.database).err().unwrap().to_string();
    assert!(refusal.contains("whose folder is missing"), "{refusal}");
    assert!(fixture.file("save.db").is_symlink());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn another_user_who_is_granted_the_tables_sees_no_row() {
    let url = new_postgres();
    let mut admin = postgres::Client::connect(&url, postgres::NoTls).unwrap();
    let guest = format!("guest_{}", Uuid::new_v4().simple());
    let grants =
        format!("CREATE ROLE {guest}; ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO {guest}");
    admin.batch_execute(&grants).unwrap();
    Store::create(&url.parse().unwrap()).unwrap().create_account("Ada", Some("a hash")).unwrap();

    let mut count = |query: &str| admin.query_one(query, &[]).unwrap().get::<_, i64>(0);
    assert_eq!(count("SELECT count(*) FROM accounts"), 1);
    assert_eq!(
        count("SELECT count(*) FROM pg_tables WHERE schemaname = 'public' AND NOT rowsecurity"),
        0
    );
    admin.batch_execute(&format!("SET ROLE {guest}")).unwrap();
    assert_eq!(admin.query("SELECT * FROM accounts", &[]).unwrap().len(), 0);
    assert_eq!(admin.execute("UPDATE accounts SET is_operator = 1", &[]).unwrap(), 0);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_is_reached_over_its_unix_socket_by_either_form_of_url() {
    let url = new_postgres();
    let mut admin = postgres::Client::connect(&url, postgres::NoTls).unwrap();
    let query = "SELECT current_setting('unix_socket_directories'), current_setting('port'), CAST(current_database() AS TEXT)";
    let row = admin.query_one(query, &[]).unwrap();
    let [folder, port, name] = [0, 1, 2].map(|at| row.get::<_, String>(at));
    for url in [
        format!("postgres://tickrealm@{}:{port}/{name}", folder.replace('/', "%2F")),
        format!("postgres:///{name}?host={folder}&port={port}&user=tickrealm&sslmode=require"),
    ] {
        Store::create(&url.parse().unwrap()).unwrap_or_else(|error| panic!("{url}: {error}"));
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn channel_binding_can_be_required() {
    let url = new_postgres();
    let mut admin = postgres::Client::connect(&url, postgres::NoTls).unwrap();
    admin.batch_execute("CREATE ROLE with_password SUPERUSER LOGIN PASSWORD 'secret'").unwrap();
    let authority = env::var("TICKREALM_TEST_POSTGRES_CA").unwrap();
    let url = url.replace("tickrealm@", "with_password:secret@");
    Store::create(
        &format!("{url}?channel_binding=require&sslrootcert={authority}").parse().unwrap(),
    )
    .unwrap();
}

#[test]
fn a_restore_leaves_a_folder_alone() {
    let fixture = Fixture::sqlite();
    fixture.store().back_up(&fixture.file("copy.db")).unwrap();
    fs::create_dir(fixture.file("game")).unwrap();
    let refusal = Store::restore(&Database::sqlite(fixture.file("game")), &fixture.file("copy.db"));
    assert!(
        refusal.unwrap_err().to_string().contains("is a folder") && fixture.file("game").is_dir()
    );
}

#[test]
fn a_mistyped_url_is_not_taken_for_a_file() {
    for text in ["postgres:/ada:secret@127.0.0.1/realm", "host=127.0.0.1 password=secret"] {
        let refusal = text.parse::<Database>().unwrap_err().to_string();
        assert!(refusal.contains("`postgres://`") && !refusal.contains("secret"), "{refusal}");
    }
}
