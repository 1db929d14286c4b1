//! Notices what is done to a server's SQLite file behind its back. SQLite itself reports none of it.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use crate::{
    Result, Store, StoreError,
    file::{OpenedFile, follow_links},
    sql::{self, values},
};

/// What has become of the file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileFault {
    /// It or its log has lost its path. Connections that are open still reach all of it.
    Displaced,
    /// Another file's bytes have been written into it.
    Overwritten,
}

/// Watches the file of a running server.
pub struct FileWatch {
    /// SQLite deletes the log when its last connection closes.
    _connection: Store,
    file: Arc<OpenedFile>,
    /// Written once, and so never in the log: a new connection reads it from the file itself.
    stamp: String,
    modified: Option<SystemTime>,
}

impl Store {
    /// `None` unless the save is an SQLite file.
    #[doc(hidden)]
    pub fn watch_file(&self) -> Result<Option<FileWatch>> {
        let Some(file) = self.file.clone() else { return Ok(None) };
        let (mut store, stamp) = (self.reconnect()?, uuid::Uuid::new_v4().to_string());
        store.sql(|sql| {
            sql.script("CREATE TABLE IF NOT EXISTS serving (stamp TEXT); DELETE FROM serving")?;
            sql.run("INSERT INTO serving VALUES ($1)", values![&stamp])?;
            sql.run("PRAGMA wal_checkpoint(PASSIVE)", &[])
        })?;
        file.include_log()?;
        Ok(Some(FileWatch { _connection: store, file, stamp, modified: None }))
    }

    /// Moves a file that has been overwritten out of the way, so that no server starts on it.
    #[doc(hidden)]
    pub fn set_overwritten_aside(&mut self, watch: &FileWatch) -> Result<PathBuf> {
        // It is damaged already, and the log may hold something that can be picked out of it.
        _ = self.settle();
        let (file, aside) = (follow_links(watch.file.path())?, self.spare_path("overwritten"));
        fs::rename(&file, &aside).map_err(StoreError::file(&file))?;
        Ok(aside)
    }
}

impl FileWatch {
    /// It reads the file only when that has been written to.
    pub fn fault(&mut self) -> Option<FileFault> {
        if self.file.check().is_err() {
            return Some(FileFault::Displaced);
        }
        let found = self.file.path().metadata().ok()?;
        if found.modified().ok() == self.modified {
            return None;
        }
        // SQLite would delete the log of an empty file.
        match (found.len() > 0).then(|| read_stamp(self.file.path())) {
            Some(Ok(Some(stamp))) if stamp == self.stamp => self.modified = found.modified().ok(),
            Some(Err(StoreError::Database(_))) => {}
            _ => return Some(FileFault::Overwritten),
        }
        None
    }

    /// While this is set, connections that are open may write to the file although it has lost its path.
    pub fn set_being_rescued(&self, is_being_rescued: bool) {
        self.file.set_being_rescued(is_being_rescued);
    }
}

fn read_stamp(path: &Path) -> Result<Option<String>> {
    let mut sql = sql::inspect_file(path)?;
    if !sql.tables()?.iter().any(|it| it == "serving") {
        return Ok(None);
    }
    sql.first("SELECT stamp FROM serving", &[])?.map(|mut row| row.text()).transpose()
}
