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
    file::{OpenedFile, build_file, check_file, check_nothing_is_left, follow_links},
    schema::{self, MIGRATIONS},
    sql::{self, Access, Connection},
};

/// One connection to a [`Database`]. After a failure it connects again when next used.
pub struct Store {
    pub(crate) database: Database,
    pub(crate) connection: Option<Box<dyn Connection>>,
    pub(crate) file: Option<Arc<OpenedFile>>,
}

/// Keeps other servers off an SQLite file for as long as it is held, or its process lives.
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
        Self { database, connection: None, file: None }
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
            check_nothing_is_left(path)?;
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
        if format > 0 {
            let path = self.spare_path(&format!("format-{format}"));
            self.copy_to_file(&path, &migrations[..format])?;
            info!(backup = %path.display(), "migrating the save from format {format} to {}", migrations.len());
        }
        let is_shared = self.database.is_shared();
        self.transaction(Access::Write, |sql| {
            if is_shared {
                // Two servers may start at once. The number is ours, and means nothing else.
                sql.script("SELECT pg_advisory_xact_lock(7439)")?;
            }
            schema::migrate(sql, migrations)
        })?;
        if format > 0 {
            // Its prepared statements know the old columns.
            self.connection = Some(self.connect()?);
        }
        Ok(())
    }

    /// A new name for a file that keeps what is about to be replaced.
    pub(crate) fn spare_path(&self, why: &str) -> PathBuf {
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

    /// Refuses while any server runs a world of this database.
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

    /// Makes this process the one server of an SQLite file. The leases of a server that died are then void.
    /// PostgreSQL has many servers, and there it does nothing.
    #[doc(hidden)]
    pub fn lock_for_serving(&mut self) -> Result<ServerLock> {
        let lock = ServerLock::take(&self.database)?;
        if !self.database.is_shared() {
            self.sql(|sql| sql.run("UPDATE worlds SET holder = NULL", &[]))?;
        }
        Ok(lock)
    }

    /// Empties SQLite's log once it is half full, so that no commit has to wait while that is done.
    pub(crate) fn tidy(&mut self) -> Result {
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

    /// Moves all that SQLite has in its log into the file itself, so that the one file is the whole save.
    #[doc(hidden)]
    pub fn settle(&mut self) -> Result {
        match self.database.0 {
            Kind::Sqlite(_) => {
                self.sql(|sql| sql.run("PRAGMA wal_checkpoint(TRUNCATE)", &[]).map(drop))
            }
            _ => Ok(()),
        }
    }

    /// Another connection to the same database.
    pub fn reconnect(&self) -> Result<Self> {
        let connection = Some(self.connect()?);
        Ok(Self { database: self.database.clone(), connection, file: self.file.clone() })
    }

    fn connect(&self) -> Result<Box<dyn Connection>> {
        self.file.iter().try_for_each(|file| file.check())?;
        sql::connect(&self.database)
    }

    /// What it is connected to.
    pub fn database(&self) -> &Database {
        &self.database
    }

    pub(crate) fn sql<T>(
        &mut self,
        work: impl FnOnce(&mut dyn Connection) -> Result<T>,
    ) -> Result<T> {
        // The connection is kept through this error, since it may be the last way to the data.
        self.file.iter().try_for_each(|file| file.check_for_use())?;
        let kept = self.connection.take().and_then(|mut it| it.is_alive().then_some(it));
        let mut connection = kept.map_or_else(|| self.connect(), Ok)?;
        let outcome = work(&mut *connection);
        // A database in memory would go with its last connection.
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
        self.sql(|sql| {
            sql.begin(access)?;
            let outcome = work(sql).and_then(|value| sql.script("COMMIT").map(|()| value));
            if outcome.is_err() {
                // If this fails too, the transaction is over already, or goes with the connection.
                _ = sql.script("ROLLBACK");
            }
            outcome
        })
    }
}
