//! The file of an SQLite save.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use crate::{
    Database, Result, Store, StoreError, schema,
    sql::{self, Connection},
};

/// The identity of the file that a store opened. SQLite keeps committing to a file that has been deleted or
/// replaced, and reports no error, so we check for that ourselves.
pub(crate) struct OpenedFile {
    file: TrackedPath,
    log: OnceLock<Vec<TrackedPath>>,
    is_being_rescued: AtomicBool,
}

/// A path, with the device and inode numbers of the file that it first pointed to.
struct TrackedPath(PathBuf, (u64, u64));

impl TrackedPath {
    fn new(path: PathBuf) -> Result<Self> {
        let identity = identity(&path).map_err(StoreError::file(&path))?;
        Ok(Self(path, identity))
    }

    fn check(&self) -> Result {
        if identity(&self.0).map_err(StoreError::file(&self.0))? == self.1 {
            return Ok(());
        }
        Err(StoreError::Database(format!("{} has been replaced", self.0.display())))
    }
}

impl OpenedFile {
    pub(crate) fn new(path: &Path) -> Result<Self> {
        let file = TrackedPath::new(path.to_owned())?;
        Ok(Self { file, log: OnceLock::new(), is_being_rescued: AtomicBool::new(false) })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.file.0
    }

    /// Makes `check` cover the write-ahead log too. Keep a connection open from now on, or SQLite deletes the log.
    pub(crate) fn include_log(&self) -> Result {
        let file = follow_links(self.path())?;
        let log = ["-wal", "-shm"].map(|it| TrackedPath::new(with_suffix(&file, it)));
        _ = self.log.set(log.into_iter().collect::<Result<_>>()?);
        Ok(())
    }

    /// Fails if the file has been replaced or deleted.
    pub(crate) fn check(&self) -> Result {
        self.file.check()?;
        self.log.get().into_iter().flatten().try_for_each(TrackedPath::check)
    }

    pub(crate) fn set_being_rescued(&self, is_being_rescued: bool) {
        self.is_being_rescued.store(is_being_rescued, Relaxed);
    }

    pub(crate) fn check_for_use(&self) -> Result {
        if self.is_being_rescued.load(Relaxed) { Ok(()) } else { self.check() }
    }
}

/// This must not open the file: closing it again would release SQLite's locks.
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

/// Resolves `path` if it is a symbolic link. The target file may be missing, but its folder must exist.
pub(crate) fn follow_links(path: &Path) -> Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut real = path.to_owned();
    for _ in 0..MAX_LINKS {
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

/// Refuses to create a new save at `path` while files left over from an earlier one are beside it.
pub(crate) fn check_no_leftovers(path: &Path) -> Result {
    // SQLite would replay the old save's write-ahead log into the new one.
    let log =
        Some(with_suffix(path, "-wal")).filter(|it| it.metadata().is_ok_and(|it| it.len() > 0));
    let marks = [".rescued.", ".overwritten."].map(|it| with_suffix(path, it));
    let names = marks.each_ref().map(|it| it.file_name().unwrap_or_default().to_string_lossy());
    let beside = fs::read_dir(Path::new(".").join(path).with_file_name("")).into_iter().flatten();
    let kept = beside
        .flatten()
        .map(|it| it.file_name())
        .find(|file| names.iter().any(|name| file.to_string_lossy().starts_with(&**name)));
    let gone = path.display();
    match (kept.map(|it| path.with_file_name(it)), log) {
        (Some(kept), _) => Err(StoreError::Invalid(format!(
            "{gone} is gone, but a server left {} of it; restore a save, or move that file away to start a new game",
            kept.display()
        ))),
        (None, Some(log)) => Err(StoreError::Damaged(format!(
            "{gone} is gone, but {} is not; put the one back, or delete the other",
            log.display()
        ))),
        (None, None) => Ok(()),
    }
}

/// Gives `new` the same owner as `old`, so that a restore run by root leaves a save that the server can open.
#[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has owners"))]
pub(crate) fn copy_owner(old: &Path, new: &Path) {
    #[cfg(unix)]
    if let Ok(old) = old.metadata() {
        use std::os::unix::fs::{MetadataExt, chown};
        // Only root may do this.
        _ = chown(new, Some(old.uid()), Some(old.gid()));
    }
}

/// Creates a file that only its owner can read.
pub fn create_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)
}

/// Checks a file's integrity and returns its format version. Nothing is written to the file, not even the contents
/// of its write-ahead log.
pub(crate) fn check_file(path: &Path, migrations: &[&str]) -> Result<usize> {
    let empty = || {
        StoreError::Damaged(format!(
            "{} is empty; restore a backup, or delete it to start a new game",
            path.display()
        ))
    };
    // Opening an empty file would make SQLite delete its write-ahead log.
    if path.metadata().is_ok_and(|it| it.len() == 0) {
        return Err(empty());
    }
    match check_integrity(&mut *sql::inspect_file(path)?, migrations)? {
        0 => Err(empty()),
        format => Ok(format),
    }
}

/// Checks an SQLite database's integrity, and returns its format version.
pub(crate) fn check_integrity(sql: &mut dyn Connection, migrations: &[&str]) -> Result<usize> {
    let format = schema::format_of(sql, migrations)?;
    let verdict = sql.first("PRAGMA quick_check(1)", &[])?.map(|mut row| row.text()).transpose()?;
    verdict.filter(|it| it != "ok").map_or(Ok(format), |fault| Err(StoreError::Damaged(fault)))
}

/// Creates an SQLite file that only its owner can read. It appears at `path` only once it is complete.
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
