//! Backing up and restoring. A backup is always an SQLite save, whichever database it was taken from.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use crate::{
    Database, Result, Store, StoreError,
    database::Kind,
    file::{build_file, check_file, copy_owner, create_private, follow_links, with_suffix},
    journal::Journal,
    rows,
    schema::{self, MIGRATIONS},
    sql::{Access, Row, values},
    store::ServerLock,
    tables::{Digests, copy_tables, digest_tables},
};

impl Store {
    /// Writes a consistent snapshot of the whole database to a new file. Servers may keep running.
    pub fn back_up(&mut self, path: &Path) -> Result {
        self.copy_to_file(path, MIGRATIONS).map(drop)
    }

    /// Like [`back_up`](Self::back_up). It then opens the file again, checks it, and compares all its rows with those that
    /// were copied. `recount` is given the realm, key and RON of each row of state, record and parcel in it.
    #[doc(hidden)]
    pub fn back_up_checked(
        &mut self,
        path: &Path,
        recount: &mut dyn FnMut(&str, &str, &str),
    ) -> Result {
        let copied = self.copy_to_file(path, MIGRATIONS)?;
        Self::check_backup(path, &copied, recount).inspect_err(|_| _ = fs::remove_file(path))
    }

    pub(crate) fn check_backup(
        path: &Path,
        copied: &Digests,
        recount: &mut dyn FnMut(&str, &str, &str),
    ) -> Result {
        check_file(path, MIGRATIONS)?;
        Self::unconnected(Database::sqlite(path)).transaction(Access::Read, |sql| {
            let found = digest_tables(sql)?;
            if let Some((table, _)) = copied.iter().find(|(table, digest)| found.get(*table) != Some(digest)) {
                return Err(StoreError::Database(format!("the table `{table}` of the backup is not what was copied")));
            }
            for realm in sql.run("SELECT DISTINCT realm FROM worlds WHERE status <> 'saved'", &[])?.iter_mut().map(Row::text) {
                let realm = realm?;
                let newer = Journal::overlay_of(sql, &realm)?;
                let keepers = "SELECT id FROM worlds WHERE realm = $1 UNION SELECT account FROM characters WHERE realm = $1";
                for keeper in sql.run(keepers, values![&realm])?.iter_mut().map(Row::uuid) {
                    let keeper = keeper?;
                    let mut rows = rows::of(sql, &realm, keeper)?;
                    newer.apply_to_rows(keeper, &mut rows);
                    rows.iter().for_each(|row| recount(&realm, &row.key, &row.data));
                }
                let shared = "SELECT kind, data FROM records WHERE realm = $1 UNION ALL SELECT kind, data FROM parcels WHERE realm = $1";
                for mut row in sql.run(shared, values![&realm])? {
                    recount(&realm, &row.text()?, &row.text()?);
                }
            }
            Ok(())
        })
    }

    /// Backs up to a new file beside the save, with `why` in its name, and returns the path. With PostgreSQL the
    /// file is in the working folder. An in-memory database is not backed up.
    pub fn back_up_beside(&mut self, why: &str) -> Result<Option<PathBuf>> {
        if let Kind::Memory(_) = self.database.0 {
            return Ok(None);
        }
        let path = self.backup_path(why);
        self.back_up(&path)?;
        Ok(Some(std::path::absolute(&path).unwrap_or(path)))
    }

    pub(crate) fn copy_to_file(&mut self, path: &Path, migrations: &[&str]) -> Result<Digests> {
        if path.exists() {
            return Err(StoreError::Taken(path.display().to_string()));
        }
        let mut digests = Digests::new();
        build_file(path, |copy| {
            copy.transaction(Access::Write, |to| {
                schema::migrate(to, migrations)?;
                self.transaction(Access::Read, |from| copy_tables(from, to)).map(|it| digests = it)
            })
        })?;
        Ok(digests)
    }

    /// Replaces the contents of `database` with the backup at `path`, unless a server is using the database. The
    /// old contents are kept in a file, whose path is returned.
    pub fn restore(database: &Database, path: &Path) -> Result<Option<PathBuf>> {
        if !path.exists() {
            return Err(StoreError::Missing(format!("file {}", path.display())));
        }
        // Opening the backup may migrate it, so work on a copy.
        let scratch = TempFolder(
            std::env::temp_dir().join(format!("tickrealm-restore-{}", uuid::Uuid::new_v4())),
        );
        let copy = scratch.0.join("backup.db");
        fs::create_dir(&scratch.0).map_err(StoreError::file(&scratch.0))?;
        copy_contents(path, &copy)?;
        let log = with_suffix(&follow_links(path)?, "-wal");
        if log.exists() {
            copy_contents(&log, &with_suffix(&copy, "-wal"))?;
        }
        let unusable = |why: String| {
            StoreError::Invalid(format!(
                "{} is no backup that can be restored: {why}",
                path.display()
            ))
        };
        if copy.metadata().is_ok_and(|it| it.len() == 0) {
            return Err(unusable("it is empty".to_owned()));
        }
        let mut backup = Self::open(&Database::sqlite(copy)).map_err(|error| match error {
            StoreError::Damaged(why) => unusable(why),
            other => other,
        })?;

        let Kind::Sqlite(file) = &database.0 else {
            return Self::create(database)?.replace_with(&mut backup);
        };
        if file.is_dir() {
            return Err(StoreError::Invalid(format!("{database} is a folder, and no save")));
        }
        let (file, _lock) = (&follow_links(file)?, ServerLock::take(database)?);
        let (ready, kept) = (
            file.with_added_extension(format!("{}.restored", std::process::id())),
            Self::unconnected(database.clone()).backup_path("replaced"),
        );
        backup.back_up(&ready)?;
        copy_owner(file, &ready);
        copy_owner(file, &file.with_added_extension("lock"));
        // The old file is moved without being opened, since it may be damaged.
        let had_file = file.exists();
        for suffix in ["-wal", "-shm", ""] {
            if with_suffix(file, suffix).exists() {
                fs::rename(with_suffix(file, suffix), with_suffix(&kept, suffix))
                    .map_err(StoreError::file(file))?;
            }
        }
        fs::rename(ready, file).map_err(StoreError::file(file))?;
        Ok(had_file.then_some(kept))
    }

    fn replace_with(mut self, backup: &mut Self) -> Result<Option<PathBuf>> {
        self.exclude_servers()?;
        let used = "SELECT 1 FROM worlds UNION ALL SELECT 1 FROM accounts LIMIT 1";
        let kept = match self.sql(|sql| sql.first(used, &[]))? {
            Some(_) => self.back_up_beside("replaced")?,
            None => None,
        };
        let in_use = StoreError::InUse(self.database.to_string());
        self.transaction(Access::Restore, |to| {
            // A server may have started since the check above. Deleting its world's row either locks that server
            // out or shows that its lease is live.
            let mut leases = to.run("DELETE FROM worlds RETURNING CASE WHEN holder IS NOT NULL AND lease_until >= {now} THEN 1 ELSE 0 END", &[])?;
            if leases.iter_mut().any(|row| row.int() != Ok(0)) {
                return Err(in_use);
            }
            backup.transaction(Access::Read, |from| copy_tables(from, to))
        })?;
        Ok(kept)
    }
}

/// Unlike `fs::copy`, this does not make the copy read-only when the original is.
fn copy_contents(from: &Path, to: &Path) -> Result {
    let copied = File::open(from).and_then(|mut it| io::copy(&mut it, &mut create_private(to)?));
    copied.map(drop).map_err(StoreError::file(from))
}

/// A folder that is deleted on drop.
struct TempFolder(PathBuf);

impl Drop for TempFolder {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.0);
    }
}
