use std::{
    fs::{File, TryLockError},
    path::PathBuf,
    sync::Arc,
    time::SystemTime,
};

use bevy::log::info;

use crate::{
    Database, Result, StoreError,
    database::Kind,
    file::{OpenedFile, build_file, check_file, check_no_leftovers, follow_links},
    schema::{self, MIGRATIONS},
    sql::{self, Access, Connection},
};

/// One connection to a [`Database`]. After a failure it connects again when next used.
pub struct Store {
    pub(crate) database: Database,
    pub(crate) connection: Option<Box<dyn Connection>>,
    pub(crate) file: Option<Arc<OpenedFile>>,
    /// Set only by tests.
    pub(crate) loses_next_reply: bool,
}

/// Stops other servers from using an SQLite file, until it is dropped or its process exits.
#[derive(Debug)]
pub struct ServerLock {
    _file: Option<File>,
}

impl ServerLock {
    pub(crate) fn take(database: &Database) -> Result<Self> {
        let Kind::Sqlite(path) = &database.0 else { return Ok(Self { _file: None }) };
        let lock = follow_links(path)?.with_added_extension("lock");
        let file = File::create(&lock).map_err(StoreError::file(&lock))?;
        match file.try_lock() {
            Ok(()) => Ok(Self { _file: Some(file) }),
            Err(TryLockError::WouldBlock) => Err(StoreError::InUse(database.to_string())),
            Err(TryLockError::Error(error)) => Err(StoreError::file(&lock)(error)),
        }
    }
}

impl Store {
    /// Opens a save that exists. One of an older format is backed up, and then migrated.
    pub fn open(database: &Database) -> Result<Self> {
        Self::open_with(database, MIGRATIONS, false)
    }

    /// Like [`open`](Self::open), but makes the save if there is none.
    pub fn create(database: &Database) -> Result<Self> {
        Self::open_with(database, MIGRATIONS, true)
    }

    pub(crate) fn unconnected(database: Database) -> Self {
        Self { database, connection: None, file: None, loses_next_reply: false }
    }

    pub(crate) fn open_with(
        database: &Database,
        migrations: &[&str],
        may_create: bool,
    ) -> Result<Self> {
        let missing = || StoreError::Missing(format!("save in {database}"));
        if let Kind::Sqlite(path) = &database.0
            && !path.try_exists().map_err(StoreError::file(path))?
        {
            may_create.then_some(()).ok_or_else(missing)?;
            let path = &follow_links(path)?;
            check_no_leftovers(path)?;
            build_file(path, |store| {
                store.transaction(Access::Write, |sql| schema::migrate(sql, migrations))
            })?;
        }
        let mut store = Self::unconnected(database.clone());
        let format = match &database.0 {
            Kind::Sqlite(path) => {
                store.file = Some(Arc::new(OpenedFile::new(path)?));
                check_file(path, migrations)?
            }
            _ => store.sql(|sql| schema::format_of(sql, migrations))?,
        };
        if format == 0 && !may_create {
            return Err(missing());
        } else if format < migrations.len() {
            store.migrate(format, migrations)?;
        }
        if let Kind::Sqlite(path) = &database.0
            && (may_create || !path.metadata().is_ok_and(|it| it.permissions().readonly()))
        {
            store.sql(|sql| sql.run("PRAGMA journal_mode = WAL", &[]))?;
        }
        Ok(store)
    }

    fn migrate(&mut self, format: usize, migrations: &[&str]) -> Result {
        let _lock = (format > 0).then(|| self.exclude_servers()).transpose()?;
        if format > 0 && !matches!(self.database.0, Kind::Memory(_)) {
            let path = self.backup_path(&format!("format-{format}"));
            self.copy_to_file(&path, &migrations[..format])?;
            info!(backup = %path.display(), "migrating the save from format {format} to {}", migrations.len());
        }
        self.run_migrations(migrations)?;
        if format > 0 {
            // Reconnect, since the prepared statements refer to the old columns.
            self.connection = Some(self.connect()?);
        }
        Ok(())
    }

    fn run_migrations(&mut self, migrations: &[&str]) -> Result {
        let is_shared = self.database.is_shared();
        self.transaction(Access::Write, |sql| {
            if is_shared {
                // Two servers may start at once, so take a lock. Its number is arbitrary.
                sql.script("SELECT pg_advisory_xact_lock(7439)")?;
            }
            schema::migrate(sql, migrations)
        })
    }

    /// A new file name, containing `why`, for a backup of data that is about to be replaced.
    pub(crate) fn backup_path(&self, why: &str) -> PathBuf {
        let beside = if let Kind::Sqlite(path) = &self.database.0 {
            follow_links(path).unwrap_or(path.clone())
        } else {
            "tickrealm".into()
        };
        beside.with_added_extension(format!(
            "{why}.{}.db",
            SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis()
        ))
    }

    /// Takes the server lock. Fails while any server runs a world of this database.
    pub(crate) fn exclude_servers(&mut self) -> Result<ServerLock> {
        let lock = ServerLock::take(&self.database)?;
        let is_live = self.database.is_shared()
            && self
                .sql(|sql| {
                    sql.first(
                        "SELECT 1 FROM worlds WHERE holder IS NOT NULL AND lease_until >= {now}",
                        &[],
                    )
                })?
                .is_some();
        if is_live { Err(StoreError::InUse(self.database.to_string())) } else { Ok(lock) }
    }

    /// Makes this process the only server of an SQLite file, and clears any leases left by a server that died. It
    /// does nothing on PostgreSQL, which allows many servers.
    #[doc(hidden)]
    pub fn lock_for_serving(&mut self) -> Result<ServerLock> {
        let lock = ServerLock::take(&self.database)?;
        if !self.database.is_shared() {
            self.sql(|sql| sql.run("UPDATE worlds SET holder = NULL", &[]))?;
        }
        Ok(lock)
    }

    /// Checkpoints SQLite's write-ahead log once it is half full, so that no commit has to wait for a checkpoint.
    pub(crate) fn checkpoint_if_needed(&mut self) -> Result {
        const HALF_THE_LOG: u64 = 8_000;
        let Kind::Sqlite(_) = self.database.0 else { return Ok(()) };
        self.sql(|sql| {
            for mut row in sql.run("PRAGMA wal_checkpoint(NOOP)", &[])? {
                let (_is_busy, pages, copied) = (row.int()?, row.int()?, row.int()?);
                if pages >= copied + HALF_THE_LOG {
                    sql.run("PRAGMA wal_checkpoint(PASSIVE)", &[])?;
                }
            }
            Ok(())
        })
    }

    /// Checkpoints all of SQLite's write-ahead log, so that the main file alone holds the whole save.
    #[doc(hidden)]
    pub fn checkpoint(&mut self) -> Result {
        match self.database.0 {
            Kind::Sqlite(_) => {
                self.sql(|sql| sql.run("PRAGMA wal_checkpoint(TRUNCATE)", &[]).map(drop))
            }
            _ => Ok(()),
        }
    }

    /// Another connection to the same database.
    pub fn reconnect(&self) -> Result<Self> {
        Ok(Self { connection: Some(self.connect()?), ..self.connect_later() })
    }

    /// Like [`reconnect`](Self::reconnect), but it connects only when it is first used.
    #[doc(hidden)]
    pub fn connect_later(&self) -> Self {
        Self { file: self.file.clone(), ..Self::unconnected(self.database.clone()) }
    }

    fn connect(&self) -> Result<Box<dyn Connection>> {
        self.file.iter().try_for_each(|file| file.check())?;
        sql::connect(&self.database)
    }

    /// The database that this store is connected to.
    pub fn database(&self) -> &Database {
        &self.database
    }

    pub(crate) fn sql<T>(
        &mut self,
        work: impl FnOnce(&mut dyn Connection) -> Result<T>,
    ) -> Result<T> {
        // This error does not drop the connection, which may be the only remaining way to reach the data.
        self.file.iter().try_for_each(|file| file.check_for_use())?;
        let kept = self.connection.take().and_then(|mut it| it.is_alive().then_some(it));
        let mut connection = kept.map_or_else(|| self.connect(), Ok)?;
        let outcome = work(&mut *connection);
        // A failed connection is dropped, unless the database is in memory and would be lost with it.
        if !matches!(outcome, Err(StoreError::Database(_)))
            || matches!(self.database.0, Kind::Memory(_))
        {
            self.connection = Some(connection);
        }
        outcome
    }

    pub(crate) fn transaction<T>(
        &mut self,
        access: Access,
        work: impl FnOnce(&mut dyn Connection) -> Result<T>,
    ) -> Result<T> {
        let value = self.sql(|sql| {
            sql.begin(access)?;
            let outcome = work(sql).and_then(|value| sql.script("COMMIT").map(|()| value));
            if outcome.is_err() {
                // If this fails too, the transaction has already ended, or will end when the connection is dropped.
                _ = sql.script("ROLLBACK");
            }
            outcome
        })?;
        match std::mem::take(&mut self.loses_next_reply) {
            true => Err(StoreError::Database("the reply was lost".to_owned())),
            false => Ok(value),
        }
    }
}
