use std::{path::Path, thread, time::Duration};

use rusqlite::{ErrorCode, MAIN_DB, OpenFlags, backup::Backup, config::DbConfig, types::ValueRef};
use uuid::Uuid;

use super::{Access, Connection, Row, Value};
use crate::{Result, StoreError};

const NOW: &str = "CAST(unixepoch('subsec') * 1000 AS INTEGER)";

#[doc(hidden)]
impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                Self::Damaged(error.to_string())
            }
            _ => Self::Database(error.to_string()),
        }
    }
}

fn bind(value: &Value) -> ValueRef<'_> {
    match value {
        Value::Null => ValueRef::Null,
        Value::Int(number) => ValueRef::Integer(*number),
        Value::Text(text) => ValueRef::Text(text.as_bytes()),
    }
}

/// Never creates the file, so that a save that disappears is not replaced by an empty one.
pub(super) fn open_file(path: &Path) -> Result<rusqlite::Connection> {
    prepare(open_existing(path)?)
}

/// Opens a connection that does not checkpoint the write-ahead log when it closes.
pub(crate) fn inspect_file(path: &Path) -> Result<Box<dyn Connection>> {
    let connection = open_existing(path)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    Ok(Box::new(prepare(connection)?))
}

fn open_existing(path: &Path) -> Result<rusqlite::Connection> {
    // A relative path could be mistaken for one of SQLite's special names.
    let path = std::path::absolute(path).map_err(StoreError::file(path))?;
    Ok(rusqlite::Connection::open_with_flags(
        path,
        OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
    )?)
}

pub(super) fn open_memory(name: Uuid) -> Result<rusqlite::Connection> {
    prepare(rusqlite::Connection::open(format!("file:/{name}?vfs=memdb"))?)
}

pub(crate) fn read_memory(name: Uuid) -> Result<Vec<u8>> {
    Ok(open_memory(name)?.serialize(MAIN_DB)?.to_vec())
}

/// Fills the in-memory database `name` with a file's `bytes`. It lasts while some connection to it does.
pub(crate) fn write_memory(name: Uuid, bytes: &[u8]) -> Result<Box<dyn Connection>> {
    // These two bytes ask for a write-ahead log, which a database in memory cannot have.
    let mut bytes = bytes.to_vec();
    bytes.iter_mut().skip(18).take(2).for_each(|it| *it = 1);
    let (mut file, mut shared) = (rusqlite::Connection::open_in_memory()?, open_memory(name)?);
    if !bytes.is_empty() {
        file.deserialize_read_exact(MAIN_DB, &bytes[..], bytes.len(), true)?;
    }
    Backup::new(&file, &mut shared)?.step(-1)?;
    Ok(Box::new(shared))
}

/// Polls for a lock for about 5 s. SQLite does not queue waiters, and its own timeout backs off to polling every
/// 100 ms, which can miss every gap between the transactions of a busy writer.
fn wait_for_lock(tries: i32) -> bool {
    thread::sleep(Duration::from_millis(1));
    tries < 5_000
}

fn prepare(mut connection: rusqlite::Connection) -> Result<rusqlite::Connection> {
    connection.busy_handler(Some(wait_for_lock))?;
    connection.set_prepared_statement_cache_capacity(64);
    // A cache of 8 MiB holds one commit of a busy world, and the system caches the rest. The write-ahead log is
    // checkpointed at the latest when it has 16,000 pages, which is 64 MiB.
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA cache_size = -8192; PRAGMA temp_store = MEMORY;
         PRAGMA wal_autocheckpoint = 16000; PRAGMA journal_size_limit = 134217728",
    )?;
    Ok(connection)
}

impl Connection for rusqlite::Connection {
    fn begin(&mut self, access: Access) -> Result {
        self.script(if access == Access::Read { "BEGIN" } else { "BEGIN IMMEDIATE" })
    }

    fn script(&mut self, sql: &str) -> Result {
        Ok(self.execute_batch(sql)?)
    }

    fn run(&mut self, sql: &str, parameters: &[Value]) -> Result<Vec<Row>> {
        let mut statement = self
            .prepare_cached(&sql.replace('$', "?").replace("{now}", NOW).replace("{lock}", ""))?;
        let width = statement.column_count();
        let read = |value: ValueRef| match value {
            ValueRef::Null => Ok(Value::Null),
            ValueRef::Integer(number) => Ok(Value::Int(number)),
            other => other
                .as_str()
                .map(Value::from)
                .map_err(|error| StoreError::Damaged(error.to_string())),
        };
        let rows = statement.query_and_then(
            rusqlite::params_from_iter(parameters.iter().map(bind)),
            |row| {
                (0..width)
                    .map(|at| read(row.get_ref(at)?))
                    .collect::<Result<Vec<_>>>()
                    .map(|values| Row(values.into_iter()))
            },
        );
        rows?.collect()
    }

    fn tables(&mut self) -> Result<Vec<String>> {
        self.run("SELECT name FROM sqlite_schema WHERE type = 'table'", &[])?
            .iter_mut()
            .map(Row::text)
            .collect()
    }
}
