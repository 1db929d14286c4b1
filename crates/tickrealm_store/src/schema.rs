//! The tables and their migrations. A released migration script never changes: a new format adds another script.

use crate::{
    Result, StoreError, confusables,
    journal::Journal,
    sql::{Connection, values},
};

/// The script at index `n` takes a database from format `n` to the next. Times are milliseconds since 1970.
pub(crate) const MIGRATIONS: &[&str] = &["
    CREATE TABLE tickrealm (format BIGINT NOT NULL);
    INSERT INTO tickrealm VALUES (0);
    CREATE TABLE accounts (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        folded_name TEXT NOT NULL UNIQUE,
        password_hash TEXT,
        is_operator BIGINT NOT NULL DEFAULT 0,
        banned_until BIGINT NOT NULL DEFAULT 0,
        muted_until BIGINT NOT NULL DEFAULT 0
    );
    CREATE TABLE tokens (hash TEXT PRIMARY KEY, account TEXT NOT NULL, expires BIGINT NOT NULL);
    CREATE INDEX tokens_by_account ON tokens (account);
    CREATE TABLE worlds (
        name TEXT PRIMARY KEY,
        realm TEXT NOT NULL,
        id TEXT NOT NULL,
        game TEXT NOT NULL,
        seed BIGINT,
        status TEXT NOT NULL,
        tick BIGINT NOT NULL DEFAULT 0,
        commits BIGINT NOT NULL DEFAULT 0,
        holder TEXT,
        lease_until BIGINT NOT NULL DEFAULT 0,
        server TEXT
    );
    -- `world` has the character. `left_on` is the tick from which its deadlines count, and is null
    -- once it has a body there.
    CREATE TABLE characters (
        realm TEXT NOT NULL,
        account TEXT NOT NULL,
        world TEXT,
        left_on BIGINT,
        PRIMARY KEY (account, realm)
    );
    -- One component or resource, as RON. `keeper` is the id of a world or of an account.
    CREATE TABLE state (
        realm TEXT NOT NULL,
        keeper TEXT NOT NULL,
        entity TEXT NOT NULL,
        key TEXT NOT NULL,
        version BIGINT NOT NULL,
        data TEXT NOT NULL,
        PRIMARY KEY (realm, keeper, entity, key)
    );
    -- Changes that are newer than `state`. `world` is an id, and `number` that of a commit.
    CREATE TABLE journal (
        realm TEXT NOT NULL,
        world TEXT NOT NULL,
        bucket BIGINT NOT NULL,
        number BIGINT NOT NULL,
        changes TEXT NOT NULL,
        PRIMARY KEY (realm, world, bucket, number)
    );
    CREATE TABLE news (posted BIGINT NOT NULL, text TEXT NOT NULL);
", "
    -- A server that is told no worlds starts them in the order of `place`, and players go to the first.
    ALTER TABLE worlds ADD COLUMN is_stopped BIGINT NOT NULL DEFAULT 0;
    ALTER TABLE worlds ADD COLUMN place BIGINT;
    UPDATE worlds SET place = CASE WHEN name = 'main' THEN 0 WHEN realm = game THEN 1 ELSE 2 END;
    CREATE TABLE likenesses (likeness TEXT PRIMARY KEY, account TEXT NOT NULL);
    CREATE TABLE addresses (
        account TEXT NOT NULL,
        hash TEXT NOT NULL,
        since BIGINT NOT NULL,
        PRIMARY KEY (account, hash)
    );
    CREATE TABLE certificates (server TEXT PRIMARY KEY, pem TEXT NOT NULL);
", "
    -- `role` is one below that of an operator. `warning` is shown until the player has acknowledged it.
    ALTER TABLE accounts ADD COLUMN role TEXT;
    ALTER TABLE accounts ADD COLUMN warning TEXT;
    ALTER TABLE accounts ADD COLUMN must_rename BIGINT NOT NULL DEFAULT 0;
    CREATE TABLE former_names (folded_name TEXT PRIMARY KEY, account TEXT NOT NULL);
    -- A lease that was given up now ends at 0, which tells it from one whose server died.
    UPDATE worlds SET lease_until = 0 WHERE holder IS NULL;
    -- From here on, `at` and `left_at` are stamps: seconds since 1970 times 2^30, plus a number that keeps the order.
    ALTER TABLE characters ADD COLUMN left_at BIGINT;
    CREATE TABLE moves (
        at BIGINT NOT NULL,
        realm TEXT NOT NULL,
        world TEXT NOT NULL,
        item TEXT NOT NULL,
        count BIGINT NOT NULL,
        data TEXT,
        giver TEXT,
        source TEXT,
        is_from_character BIGINT NOT NULL,
        taker TEXT,
        target TEXT,
        is_to_character BIGINT NOT NULL,
        why TEXT NOT NULL,
        tile TEXT
    );
    CREATE INDEX moves_by_time ON moves (at);
    CREATE INDEX moves_by_item ON moves (item, at);
    CREATE INDEX moves_by_giver ON moves (giver, at) WHERE giver IS NOT NULL;
    CREATE INDEX moves_by_taker ON moves (taker, at) WHERE taker IS NOT NULL;
    CREATE TABLE snapshots (
        account TEXT NOT NULL,
        realm TEXT NOT NULL,
        at BIGINT NOT NULL,
        data TEXT NOT NULL,
        PRIMARY KEY (account, realm, at)
    );
    CREATE INDEX snapshots_by_time ON snapshots (at);
    -- `succeeded` is null while a world has yet to answer.
    CREATE TABLE actions (
        id TEXT PRIMARY KEY,
        at BIGINT NOT NULL,
        author TEXT NOT NULL,
        account TEXT,
        realm TEXT,
        what TEXT NOT NULL,
        reason TEXT NOT NULL,
        succeeded BIGINT,
        outcome TEXT,
        undo TEXT,
        undoes TEXT
    );
    CREATE INDEX actions_by_time ON actions (at);
    CREATE INDEX actions_by_account ON actions (account, at);
    CREATE INDEX actions_that_undo ON actions (undoes) WHERE undoes IS NOT NULL;
    CREATE TABLE reports (
        id TEXT PRIMARY KEY,
        at BIGINT NOT NULL,
        world TEXT NOT NULL,
        reporter TEXT NOT NULL,
        accused TEXT NOT NULL,
        offence TEXT NOT NULL,
        comment TEXT NOT NULL,
        closed_by TEXT,
        resolution TEXT
    );
    CREATE INDEX reports_by_time ON reports (at);
    CREATE INDEX reports_by_reporter ON reports (reporter);
    CREATE TABLE reported_lines (
        report TEXT NOT NULL,
        at BIGINT NOT NULL,
        speaker TEXT NOT NULL,
        channel TEXT NOT NULL,
        text TEXT NOT NULL
    );
    CREATE INDEX reported_lines_by_report ON reported_lines (report);
    -- What servers measure about themselves, as JSON.
    CREATE TABLE readings (
        kind TEXT NOT NULL,
        name TEXT NOT NULL,
        second BIGINT NOT NULL,
        data TEXT NOT NULL,
        PRIMARY KEY (kind, second, name)
    );
", "
    -- The journal's buckets are assigned differently. Every migration begins by folding it.
    DELETE FROM journal;
"];

/// The rest of format 2. It is a script of its own, since a save may be of that format and lack these tables.
pub(crate) const REALM_TABLES: &str = "
    -- Whoever changes a realm's records or parcels locks its row here. `counter` is the last number that it gave out.
    CREATE TABLE realms (realm TEXT PRIMARY KEY, counter BIGINT NOT NULL);
    CREATE TABLE records (
        realm TEXT NOT NULL,
        kind TEXT NOT NULL,
        key TEXT NOT NULL,
        list TEXT,
        rank BIGINT NOT NULL,
        tie BIGINT NOT NULL,
        version BIGINT NOT NULL,
        data TEXT NOT NULL,
        PRIMARY KEY (realm, kind, key)
    );
    CREATE INDEX records_in_order ON records (realm, kind, list, rank, tie, key);
    -- `recipient` is the id of an account, or of a world.
    CREATE TABLE parcels (
        realm TEXT NOT NULL,
        number BIGINT NOT NULL,
        recipient TEXT NOT NULL,
        is_for_world BIGINT NOT NULL,
        kind TEXT NOT NULL,
        version BIGINT NOT NULL,
        data TEXT NOT NULL,
        PRIMARY KEY (realm, number)
    );
    CREATE INDEX parcels_by_recipient ON parcels (realm, recipient, number);
";

/// The tables that the migrations create. Any other tables in the database must be left alone.
pub(crate) const TABLES: [&str; 21] = [
    "accounts",
    "actions",
    "addresses",
    "certificates",
    "characters",
    "former_names",
    "journal",
    "likenesses",
    "moves",
    "news",
    "parcels",
    "readings",
    "realms",
    "records",
    "reported_lines",
    "reports",
    "snapshots",
    "state",
    "tickrealm",
    "tokens",
    "worlds",
];

/// The database's format version, or 0 if it has no tables.
pub(crate) fn format_of(sql: &mut dyn Connection, migrations: &[&str]) -> Result<usize> {
    let tables = sql.tables()?;
    if tables.is_empty() {
        return Ok(0);
    } else if !tables.iter().any(|it| it == "tickrealm") {
        return Err(StoreError::Invalid(
            "the database holds something other than a Tickrealm save, and was left untouched"
                .to_owned(),
        ));
    }
    let row = sql.first("SELECT format FROM tickrealm", &[])?;
    let (found, known) = (
        row.map(|mut row| row.int()).transpose()?.unwrap_or(0).cast_signed(),
        migrations.len() as i64,
    );
    match found {
        ..=0 => Err(StoreError::Damaged("it does not say which format it is".to_owned())),
        _ if found > known => Err(StoreError::NewerFormat { found, known }),
        _ => Ok(found as usize),
    }
}

fn lacks_realm_tables(sql: &mut dyn Connection) -> Result<bool> {
    Ok(!sql.tables()?.iter().any(|it| it == "realms"))
}

/// Runs the migrations that the database lacks. Call it inside a transaction.
pub(crate) fn migrate(sql: &mut dyn Connection, migrations: &[&str]) -> Result {
    let format = format_of(sql, migrations)?;
    if (1..migrations.len()).contains(&format) {
        // Migrations change only the rows, so changes left in a journal would later overwrite them with old data.
        Journal::fold_all(sql)?;
    }
    migrations[format..].iter().try_for_each(|script| sql.script(script))?;
    if migrations.len() > 1 && lacks_realm_tables(sql)? {
        sql.script(REALM_TABLES)?;
    }
    for table in sql.tables()?.iter().filter(|it| TABLES.contains(&it.as_str())) {
        sql.restrict_to_owner(table)?;
        if table == "likenesses" && format == 1 {
            confusables::register_all(sql)?;
        }
    }
    sql.run("UPDATE tickrealm SET format = $1", values![migrations.len() as u64]).map(drop)
}
