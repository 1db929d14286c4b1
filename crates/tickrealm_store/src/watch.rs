//! Detects a running server's SQLite file being moved, deleted or overwritten. SQLite reports none of these.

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

/// What has happened to the save file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileFault {
    /// The file or its write-ahead log was moved, deleted or replaced. Open connections can still read all the
    /// data.
    Displaced,
    /// Another file's bytes have been written into it.
    Overwritten,
}

/// Watches the file of a running server.
pub struct FileWatch {
    /// Kept open because SQLite deletes the write-ahead log when its last connection closes.
    _connection: Store,
    file: Arc<OpenedFile>,
    /// A random id that identifies the file. It is written once and checkpointed, so a new connection reads it from
    /// the file itself and never from the write-ahead log.
    stamp: String,
    modified: Option<SystemTime>,
}

impl Store {
    /// Starts watching the save file. Returns `None` unless the save is an SQLite file.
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
        // The file is already damaged, so a checkpoint does no harm, and the log may hold recoverable data.
        _ = self.checkpoint();
        let (file, aside) = (follow_links(watch.file.path())?, self.backup_path("overwritten"));
        fs::rename(&file, &aside).map_err(StoreError::file(&file))?;
        Ok(aside)
    }
}

impl FileWatch {
    /// Checks the file. Its contents are read only if its modification time has changed.
    pub fn fault(&mut self) -> Option<FileFault> {
        if self.file.check().is_err() {
            return Some(FileFault::Displaced);
        }
        let found = self.file.path().metadata().ok()?;
        if found.modified().ok() == self.modified {
            return None;
        }
        // Opening an empty file would make SQLite delete its write-ahead log.
        match (found.len() > 0).then(|| read_stamp(self.file.path())) {
            Some(Ok(Some(stamp))) if stamp == self.stamp => self.modified = found.modified().ok(),
            Some(Err(StoreError::Database(_))) => {}
            _ => return Some(FileFault::Overwritten),
        }
        None
    }

    /// While this is set, open connections may write to the file even though it was moved or deleted.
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
