//! Files that a save has committed and not yet moved into place. They count as the game's, so that a crash in the
//! middle of a save never shows a mix of old files and new.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::ContentFolder;

pub(super) fn committed_folder(root: &Path) -> PathBuf {
    root.join(ContentFolder::WORK).join("committed")
}

/// The staged file that stands for the one at `path`, unless that has been changed since.
pub(crate) fn replacement(root: &Path, path: &Path) -> Option<PathBuf> {
    let staged = committed_folder(root).join(path);
    let changed = |file: &Path| file.metadata().and_then(|it| it.modified()).ok();
    (Some(changed(&staged)?) >= changed(&root.join(path))).then_some(staged)
}

/// The path, from the game's folder, of each staged file.
pub(crate) fn paths(root: &Path) -> Vec<PathBuf> {
    let folder = committed_folder(root);
    let files = WalkDir::new(&folder).into_iter().flatten().filter(|it| it.file_type().is_file());
    files.filter_map(|it| Some(it.path().strip_prefix(&folder).ok()?.to_owned())).collect()
}
