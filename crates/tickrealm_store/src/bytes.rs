//! A save as the bytes of an SQLite file, for where there are no files.

use crate::{
    Database, Result, Store, StoreError,
    database::Kind,
    file::check_integrity,
    schema::MIGRATIONS,
    sql::{read_memory, write_memory},
};

impl Store {
    /// Opens a copy, in memory, of the save whose SQLite file holds `bytes`. One of an older format is migrated.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let name = uuid::Uuid::new_v4();
        let mut store = Self::unconnected(Database(Kind::Memory(name)));
        store.connection = Some(write_memory(name, bytes)?);
        if store.sql(|sql| check_integrity(sql, MIGRATIONS))? == 0 {
            return Err(StoreError::Damaged("it is empty".to_owned()));
        }
        Self::open(&store.database)
    }

    /// The bytes of an SQLite file with the last commit of a database that is [in memory](Database::in_memory).
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        match self.database.0 {
            Kind::Memory(name) => read_memory(name),
            _ => Err(StoreError::Invalid(format!("{} is not in memory", self.database))),
        }
    }
}
