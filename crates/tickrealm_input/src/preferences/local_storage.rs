//! Keeps preferences in a browser's local storage, with paths as keys.

use std::{
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use web_sys::Storage;

pub(super) fn user_folder() -> Option<PathBuf> {
    Some("tickrealm".into())
}

fn storage() -> io::Result<Storage> {
    let storage = web_sys::window().and_then(|it| it.local_storage().ok()?);
    storage.ok_or_else(|| ErrorKind::PermissionDenied.into())
}

fn text(path: &Path) -> io::Result<String> {
    let text = storage()?.get_item(&path.to_string_lossy()).ok().flatten();
    text.ok_or_else(|| ErrorKind::NotFound.into())
}

pub(super) fn exists(path: &Path) -> bool {
    text(path).is_ok()
}

pub(super) fn read(path: &Path) -> io::Result<Vec<u8>> {
    text(path).map(String::into_bytes)
}

pub(super) fn write(path: &Path, text: &str) -> io::Result<()> {
    storage()?.set_item(&path.to_string_lossy(), text).map_err(|_| ErrorKind::StorageFull.into())
}

pub(super) fn copy(from: &Path, to: &Path) -> io::Result<()> {
    write(to, &text(from)?)
}

pub(super) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    copy(from, to)?;
    storage()?.remove_item(&from.to_string_lossy()).map_err(|_| ErrorKind::PermissionDenied.into())
}
