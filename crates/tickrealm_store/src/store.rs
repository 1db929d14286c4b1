use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
    time::SystemTime,
};

use bevy::log::info;

use crate::{
    Database, Result, StoreError,
    database::Kind,
    schema::{self, MIGRATIONS},
    sql::{self, Access, Connection},
};

/// One connection to a [`Database`]. After a failure it connects again when next used.
pub struct Store {
    pub(crate) database: Database,
    pub(crate) connection: Option<Box<dyn Connection>>,
}

/// Keeps other servers off an SQLite file for as long as it is held, or its process lives.
#[derive(Debug)]
pub struct ServerLock {
    _file: Option<File>,
}

impl ServerLock {
    pub(crate) fn take(database: &Database) -> Result<Self> {
        let Kind::Sqlite(path) = &database.0 else { return Ok(Self { _file: None }) };
        let lock = fs::canonicalize(path).unwrap_or(path.clone()).with_added_extension("lock");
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
            // SQLite would play the old save's log into the new one.
            let log = crate::backup::with_suffix(path, "-wal");
            if log.metadata().is_ok_and(|it| it.len() > 0) {
                return Err(StoreError::Damaged(format!(
                    "{database} is gone, but {} is not; put the one back, or delete the other",
                    log.display()
                )));
            }
            build_file(path, |store| {
                store.transaction(Access::Write, |sql| schema::migrate(sql, migrations))
            })?;
        }
        let mut store = Self { database: database.clone(), connection: None };
        let format = match &database.0 {
            Kind::Sqlite(path) => check_file(path, migrations)?,
            _ => store.sql(|sql| schema::format_of(sql, migrations))?,
        };
        if format == 0 && !may_create {
            return Err(missing());
        } else if format < migrations.len() {
            store.migrate(format, migrations)?;
        }
        if let Kind::Sqlite(_) = database.0 {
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
        })
    }

    /// A new name for a file that keeps what is about to be replaced.
    pub(crate) fn spare_path(&self, why: &str) -> PathBuf {
        let beside = if let Kind::Sqlite(path) = &self.database.0 {
            path.clone()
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
        Ok(Self {
            database: self.database.clone(),
            connection: Some(sql::connect(&self.database)?),
        })
    }

    /// What it is connected to.
    pub fn database(&self) -> &Database {
        &self.database
    }

    pub(crate) fn sql<T>(
        &mut self,
        work: impl FnOnce(&mut dyn Connection) -> Result<T>,
    ) -> Result<T> {
        let kept = self.connection.take().and_then(|mut it| it.is_alive().then_some(it));
        let mut connection = kept.map_or_else(|| sql::connect(&self.database), Ok)?;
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
        let file =
            if let Kind::Sqlite(path) = &self.database.0 { Some(path.clone()) } else { None };
        self.sql(|sql| {
            // SQLite would go on committing to a file that has been deleted, and report no fault.
            file.iter()
                .try_for_each(|path| path.metadata().map(drop).map_err(StoreError::file(path)))?;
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

/// The format of a file that is sound. Nothing is written to it, not even what its log holds.
fn check_file(path: &Path, migrations: &[&str]) -> Result<usize> {
    let empty = || {
        StoreError::Damaged(format!(
            "{} is empty; restore a backup, or delete it to start a new game",
            path.display()
        ))
    };
    // SQLite would delete the log of such a file.
    if path.metadata().is_ok_and(|it| it.len() == 0) {
        return Err(empty());
    }
    let mut sql = sql::inspect_file(path)?;
    let format = schema::format_of(&mut *sql, migrations)?;
    let verdict = sql.first("PRAGMA quick_check(1)", &[])?.map(|mut row| row.text()).transpose()?;
    match verdict.filter(|it| it != "ok") {
        Some(fault) => Err(StoreError::Damaged(fault)),
        None if format == 0 => Err(empty()),
        None => Ok(format),
    }
}

/// Makes an SQLite file that only its owner can read. It appears at `path` whole, or not at all.
pub(crate) fn build_file(path: &Path, fill: impl FnOnce(&mut Store) -> Result) -> Result {
    let draft = path.with_added_extension(format!("{}.new", uuid::Uuid::new_v4().simple()));
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| options.write(true).create_new(true).open(&draft))
        .map_err(StoreError::file(path))?;
    let built =
        fill(&mut Store { database: Database::sqlite(&draft), connection: None }).and_then(|()| {
            match path.exists() {
                true => Err(StoreError::Taken(path.display().to_string())),
                false => fs::rename(&draft, path).map_err(StoreError::file(path)),
            }
        });
    _ = fs::remove_file(&draft);
    built
}
