//! The file of an SQLite save.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use crate::{Database, Result, Store, StoreError, schema, sql};

/// The file that a store opened. SQLite would go on committing to it after it has been deleted or replaced,
/// and report no fault.
pub struct OpenedFile {
    path: PathBuf,
    identity: (u64, u64),
    is_being_rescued: AtomicBool,
}

impl OpenedFile {
    pub(crate) fn new(path: &Path) -> Result<Self> {
        let identity = identity(path).map_err(StoreError::file(path))?;
        Ok(Self { path: path.to_owned(), identity, is_being_rescued: AtomicBool::new(false) })
    }

    /// An error if its path now leads to another file, or to none.
    pub fn check(&self) -> Result {
        if identity(&self.path).map_err(StoreError::file(&self.path))? == self.identity {
            return Ok(());
        }
        Err(StoreError::Database(format!("{} has been replaced", self.path.display())))
    }

    /// While this is set, connections that are open may write to the file although it has lost its path.
    pub fn set_being_rescued(&self, is_being_rescued: bool) {
        self.is_being_rescued.store(is_being_rescued, Relaxed);
    }

    pub(crate) fn check_for_use(&self) -> Result {
        if self.is_being_rescued.load(Relaxed) { Ok(()) } else { self.check() }
    }
}

/// It must not open the file: closing it again would release SQLite's locks.
#[cfg(unix)]
fn identity(path: &Path) -> io::Result<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().map(|it| (it.dev(), it.ino()))
}

/// Windows does not let an open file be replaced.
#[cfg(not(unix))]
fn identity(path: &Path) -> io::Result<(u64, u64)> {
    path.metadata().map(|_| (0, 0))
}

/// The file that `path` names, if it is a symbolic link. That file may be missing, but not its folder.
pub(crate) fn follow_links(path: &Path) -> Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut real = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = real.read_link() else { return Ok(real) };
        real.set_file_name("");
        real.push(target);
        if real.parent().is_some_and(|it| it != "" && !it.exists()) {
            let (path, real) = (path.display(), real.display());
            return Err(StoreError::Invalid(format!(
                "{path} is a link to {real}, whose folder is missing"
            )));
        }
    }
    Err(StoreError::Invalid(format!("{} is a loop of links", path.display())))
}

pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// A new file that only its owner can read.
pub(crate) fn create_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)
}

/// The format of a file that is sound. Nothing is written to it, not even what its log holds.
pub(crate) fn check_file(path: &Path, migrations: &[&str]) -> Result<usize> {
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
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| create_private(&draft))
        .map_err(StoreError::file(path))?;
    let built = fill(&mut Store::unconnected(Database::sqlite(&draft))).and_then(|()| {
        match path.exists() {
            true => Err(StoreError::Taken(path.display().to_string())),
            false => fs::rename(&draft, path).map_err(StoreError::file(path)),
        }
    });
    _ = fs::remove_file(&draft);
    built
}
