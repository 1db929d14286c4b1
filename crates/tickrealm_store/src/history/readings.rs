//! The table `readings`, in which servers tell each other and their operators how they are doing.

use crate::{
    Result, Store,
    sql::{Row, values},
};

/// What was measured about one thing at one time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    /// The thing, such as a world.
    pub name: String,
    /// In seconds since 1970.
    pub second: u64,
    /// JSON.
    pub data: String,
}

impl Store {
    /// Adds a reading, or replaces the one with its kind, name and second.
    #[doc(hidden)]
    pub fn put_reading(&mut self, kind: &str, Reading { name, second, data }: &Reading) -> Result {
        let statement = "INSERT INTO readings VALUES ($1, $2, $3, $4) ON CONFLICT (kind, second, name) DO UPDATE SET data = excluded.data";
        self.sql(|sql| sql.run(statement, values![kind, name, *second, data]).map(drop))
    }

    /// The readings of `kind` from the second `since` on, oldest first.
    #[doc(hidden)]
    pub fn readings(&mut self, kind: &str, since: u64) -> Result<Vec<Reading>> {
        let statement = "SELECT name, second, data FROM readings WHERE kind = $1 AND second >= $2 ORDER BY second, name";
        let read =
            |mut row: Row| Ok(Reading { name: row.text()?, second: row.int()?, data: row.text()? });
        self.sql(|sql| sql.run(statement, values![kind, since]))?.into_iter().map(read).collect()
    }

    /// Deletes the readings of `kind` that are older than the second `before`.
    #[doc(hidden)]
    pub fn delete_readings(&mut self, kind: &str, before: u64) -> Result {
        let statement = "DELETE FROM readings WHERE kind = $1 AND second < $2";
        self.sql(|sql| sql.run(statement, values![kind, before]).map(drop))
    }
}
