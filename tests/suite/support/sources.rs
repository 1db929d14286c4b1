//! The project's own Rust files, for tests of what every item in them must do.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// Each `.rs` file in `folder` and below it, with its text.
pub(crate) fn under(folder: &Path) -> Vec<(PathBuf, String)> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()) {
        if path.is_dir() {
            found.extend(under(&path));
        } else if path.extension().is_some_and(|it| it == "rs") {
            found.push((path.clone(), fs::read_to_string(path).unwrap()));
        }
    }
    found
}
