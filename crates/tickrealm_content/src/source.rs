use std::{
    ffi::OsStr,
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use bevy::prelude::*;
use walkdir::WalkDir;

use crate::ContentError;

const MAX_FILE_BYTES: usize = 16 << 20;

/// Where a game's content comes from: a folder, files held in memory, or both, merged.
///
/// Files are UTF-8, or UTF-16 with a byte order mark, and hold at most 16 MiB each.
#[derive(Resource, Clone, Debug, Default)]
pub struct ContentSource {
    folder: Option<PathBuf>,
    files: Vec<(String, Vec<u8>)>,
}

/// A decoded file.
pub(crate) struct File {
    pub(crate) path: String,
    pub(crate) text: String,
}

impl ContentSource {
    /// Every `.ron` file in `folder` and below it. Names that start with a dot are passed over.
    pub fn folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), files: Vec::new() }
    }

    /// Adds a file from memory. Errors call it `path`.
    #[must_use]
    pub fn with_file(mut self, path: impl Into<String>, contents: impl AsRef<[u8]>) -> Self {
        self.files.push((path.into(), contents.as_ref().to_vec()));
        self
    }

    pub(crate) fn read(&self, errors: &mut Vec<ContentError>) -> Vec<File> {
        let on_disk = self.folder.iter().flat_map(|folder| find_files(folder, errors));
        let on_disk: Vec<_> = on_disk.collect();
        let read = on_disk.iter().map(|path| (path.display().to_string(), read_bounded(path)));
        let held = self.files.iter().cloned().map(|(path, bytes)| (path, Ok(bytes)));

        let mut files = Vec::new();
        for (path, bytes) in read.chain(held) {
            match bytes.map_err(unreadable).and_then(decode) {
                Ok(text) => files.push(File { path, text }),
                Err(message) => errors.push(ContentError::about_file(path, message)),
            }
        }
        files
    }
}

fn unreadable(error: impl ToString) -> String {
    format!("cannot be read: {}", error.to_string())
}

fn find_files(folder: &Path, errors: &mut Vec<ContentError>) -> Vec<PathBuf> {
    let is_hidden = |name: &OsStr| name.as_encoded_bytes().starts_with(b".");
    let is_ron = |path: &Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ron"));
    let mut paths = Vec::new();
    let mut failures = Vec::new();
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    for entry in
        walk.into_iter().filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name()))
    {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_ron(entry.path()) => {
                paths.push(entry.into_path());
            }
            Ok(_) => {}
            // Some editors lock a file with a hidden link that leads nowhere.
            Err(error)
                if error.depth() > 0
                    && error.path().and_then(Path::file_name).is_some_and(is_hidden) => {}
            Err(error) => {
                let path = error.path().unwrap_or(folder).display().to_string();
                let message = error.io_error().map_or(unreadable(&error), unreadable);
                failures.push(ContentError::about_file(path, message));
            }
        }
    }
    if paths.is_empty() && failures.is_empty() {
        let folder = folder.display().to_string();
        failures.push(ContentError::about_file(folder, "holds no `.ron` files".into()));
    }
    errors.append(&mut failures);
    paths
}

/// Stops one byte past the limit, so that a huge file is refused quickly.
fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let limit = MAX_FILE_BYTES as u64 + 1;
    fs::File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn decode(bytes: Vec<u8>) -> Result<String, String> {
    if bytes.len() > MAX_FILE_BYTES {
        let limit = MAX_FILE_BYTES >> 20;
        return Err(format!("is larger than the limit of {limit} MiB"));
    }
    decode_text(&bytes)
}

/// The text of a file as people save it: UTF-8, with or without a byte order mark, or UTF-16 with one.
pub fn decode_text(bytes: &[u8]) -> Result<String, String> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd_byte) = bytes.as_chunks();
        let units: Vec<_> = pairs.iter().copied().map(unit).collect();
        let text = String::from_utf16(&units).ok();
        text.filter(|_| odd_byte.is_empty())
            .ok_or_else(|| "starts as UTF-16 but is damaged; save it as UTF-8".to_owned())
    };
    match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => {
            str::from_utf8(rest).map(str::to_owned).map_err(|error| {
                let line = rest[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
                format!("is not UTF-8 text at line {line}; save it as UTF-8")
            })
        }
    }
}
