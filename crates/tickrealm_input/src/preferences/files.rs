//! Keeps preferences in files.

use std::{
    fs,
    io::{self, Read},
    path::Path,
};

pub(super) use tickrealm_core::user_folder;

pub(super) fn exists(path: &Path) -> bool {
    path.exists()
}

/// Stops one byte past the limit.
pub(super) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(super::MAX_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Writes a temporary file and renames it, so that a full disk leaves the old file intact.
pub(super) fn write(path: &Path, text: &str) -> io::Result<()> {
    let temporary = path.with_extension("new");
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(&temporary, text)?;
    fs::rename(temporary, path)
}

pub(super) fn copy(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to).map(drop)
}

pub(super) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename(from, to)
}
