//! A common interface to SQLite and PostgreSQL. Statements are written once, with `$1` for a parameter, `{now}` for
//! the database's clock in milliseconds, and `{lock}` to lock the selected rows for a later write.

#[cfg(feature = "postgres")]
mod postgres;
mod sqlite;

use std::time::Duration;

use uuid::Uuid;

#[cfg(feature = "postgres")]
pub(crate) use self::postgres::{Listener, describe};
pub(crate) use self::sqlite::{inspect_file, read_memory, write_memory};
use crate::{Database, Result, StoreError, database::Kind};

#[derive(Clone, Debug, PartialEq, Hash)]
pub(crate) enum Value {
    Null,
    Int(i64),
    Text(String),
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

impl From<u64> for Value {
    fn from(number: u64) -> Self {
        Self::Int(number.cast_signed())
    }
}

impl From<Duration> for Value {
    fn from(time: Duration) -> Self {
        // The cap is large enough to mean forever, and small enough to add to the clock without overflow.
        Self::Int(time.as_millis().min(1 << 50) as i64)
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Int(truth.into())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<&String> for Value {
    fn from(text: &String) -> Self {
        Self::Text(text.clone())
    }
}

impl From<Uuid> for Value {
    fn from(uuid: Uuid) -> Self {
        Self::Text(uuid.to_string())
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

macro_rules! values {
    ($($value:expr),* $(,)?) => { &[$($crate::sql::Value::from($value)),*] };
}
pub(crate) use values;

/// The columns of one row, taken in order.
pub(crate) struct Row(pub(crate) std::vec::IntoIter<Value>);

impl Row {
    fn wrong_type<T>() -> Result<T> {
        Err(StoreError::Damaged("a column holds the wrong type of value".to_owned()))
    }

    pub(crate) fn maybe_int(&mut self) -> Result<Option<u64>> {
        match self.0.next() {
            Some(Value::Int(number)) => Ok(Some(number.cast_unsigned())),
            Some(Value::Null) => Ok(None),
            _ => Self::wrong_type(),
        }
    }

    pub(crate) fn maybe_text(&mut self) -> Result<Option<String>> {
        match self.0.next() {
            Some(Value::Text(text)) => Ok(Some(text)),
            Some(Value::Null) => Ok(None),
            _ => Self::wrong_type(),
        }
    }

    pub(crate) fn int(&mut self) -> Result<u64> {
        self.maybe_int()?.map_or_else(Self::wrong_type, Ok)
    }

    pub(crate) fn text(&mut self) -> Result<String> {
        self.maybe_text()?.map_or_else(Self::wrong_type, Ok)
    }

    /// The version of a piece of state. One that is too large is too new for any game.
    pub(crate) fn version(&mut self) -> Result<u32> {
        Ok(self.int()?.try_into().unwrap_or(u32::MAX))
    }

    pub(crate) fn uuid(&mut self) -> Result<Uuid> {
        self.maybe_uuid()?.map_or_else(Self::wrong_type, Ok)
    }

    pub(crate) fn maybe_uuid(&mut self) -> Result<Option<Uuid>> {
        self.maybe_text()?.map(|it| it.parse().or_else(|_| Self::wrong_type())).transpose()
    }
}

/// What a transaction is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    /// Reading from a consistent snapshot.
    Read,
    Write,
    /// Writing data that is read from another database.
    Restore,
    /// Writing data that is read from a consistent snapshot of this database.
    Copy,
}

pub(crate) trait Connection: Send {
    fn begin(&mut self, access: Access) -> Result;
    /// Runs statements that have no parameters.
    fn script(&mut self, sql: &str) -> Result;
    fn run(&mut self, sql: &str, parameters: &[Value]) -> Result<Vec<Row>>;
    /// The names of the database's tables.
    fn tables(&mut self) -> Result<Vec<String>>;
    /// Hides the rows of `table` from the database's other users.
    fn restrict_to_owner(&mut self, _table: &str) -> Result {
        Ok(())
    }
    /// False if the connection was lost while it was idle.
    fn is_alive(&mut self) -> bool {
        true
    }
}

pub(crate) fn connect(database: &Database) -> Result<Box<dyn Connection>> {
    Ok(match &database.0 {
        Kind::Sqlite(path) => Box::new(sqlite::open_file(path)?),
        Kind::Memory(name) => Box::new(sqlite::open_memory(*name)?),
        #[cfg(feature = "postgres")]
        Kind::Postgres(target) => Box::new(postgres::Postgres::new(target)?),
    })
}

impl dyn Connection + '_ {
    pub(crate) fn first(&mut self, sql: &str, parameters: &[Value]) -> Result<Option<Row>> {
        Ok(self.run(sql, parameters)?.into_iter().next())
    }

    /// Runs `sql` in batches, with `{rows}` replaced by a list of rows. Each row takes `width` of the `values`.
    pub(crate) fn run_many(&mut self, sql: &str, width: usize, mut values: &[Value]) -> Result {
        // Only a few batch sizes are used, so that few statements need preparing.
        for count in [128, 16, 1] {
            let chunks = values.chunks_exact(count * width);
            values = chunks.remainder();
            let row = |row: usize| {
                format!(
                    "({})",
                    (1..=width)
                        .map(|at| format!("${}", row * width + at))
                        .collect::<Vec<_>>()
                        .join(",")
                )
            };
            let mut statement = None;
            for chunk in chunks {
                self.run(
                    statement.get_or_insert_with(|| {
                        sql.replace("{rows}", &(0..count).map(row).collect::<Vec<_>>().join(","))
                    }),
                    chunk,
                )?;
            }
        }
        Ok(())
    }
}
