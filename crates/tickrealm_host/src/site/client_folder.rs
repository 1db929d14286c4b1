use std::{
    fs,
    path::{Path, PathBuf},
};

/// The folder of a web client: `index.html` and `icon.svg`, and all else under `client/VERSION`. The version is a hash,
/// so browsers may keep those files for good.
#[doc(hidden)]
pub struct ClientFolder {
    pub path: PathBuf,
    /// `client/VERSION`.
    pub version: String,
}

impl ClientFolder {
    /// `None` unless `path` has a page that loads a client.
    pub fn open(path: &Path) -> Option<Self> {
        let page = fs::read_to_string(path.join("index.html")).ok()?;
        let hash = page.split("\"client/").nth(1)?.get(..16).filter(|it| Self::is_hash(it))?;
        Some(Self { path: path.to_owned(), version: format!("client/{hash}") })
    }

    /// Whether `name` is a hash, as those of versions and of media are.
    pub fn is_hash(name: &str) -> bool {
        name.len() == 16 && name.bytes().all(|it| it.is_ascii_hexdigit())
    }
}
