//! Puts an import's files in a game's folder: all of them or none, and never over a user's edits.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use tickrealm::content::decode_text;
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

use super::{Destination, file_error, read_bytes, read_text};
use crate::commands::{GameFactory, Result, picture::launch};

/// The file that records the hash of each imported file, so that later edits can be detected.
const HASHES_FILE: &str = ".imported";

/// What happens to a file that the user has changed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum IfEdited {
    /// The import is refused.
    Refuse,
    /// The file is meant to be edited, so the user's version is kept.
    Keep,
    /// The file is overwritten, since the new contents were derived from it and include its edits.
    Amend,
}

#[derive(Default)]
pub(super) struct StagedFiles(Vec<(String, Vec<u8>, IfEdited)>);

/// What happened to each file. Paths are relative to the game's folder.
#[derive(Default)]
pub(super) struct CommittedFiles {
    pub(super) written: Vec<String>,
    pub(super) kept: Vec<String>,
    pub(super) backups: Vec<String>,
}

/// Whether `folder` has any definitions.
pub(super) fn holds_game(folder: &Path) -> bool {
    let walk = WalkDir::new(folder).follow_links(true).into_iter();
    walk.filter_entry(|it| it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b"."))
        .flatten()
        .any(|it| it.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("ron")))
}

fn hash(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

/// Whether the user has edited a file: `old` matches neither `new` nor the last import, whose hash is `known`.
fn is_edited(name: &str, old: &[u8], new: &[u8], known: Option<&String>) -> bool {
    let is_known = |bytes: &[u8]| known == Some(&hash(bytes));
    if old == new || is_known(old) {
        return false;
    }
    // Git and editors may change line endings and text encoding, which does not count as an edit.
    let is_text = [".ron", ".mapping", ".gltf"].iter().any(|it| name.ends_with(it));
    let plain = |bytes| Some(decode_text(bytes).ok()?.replace("\r\n", "\n"));
    let Some(text) = is_text.then(|| plain(old)).flatten() else { return true };
    !is_known(text.as_bytes())
        && !is_known(text.replace('\n', "\r\n").as_bytes())
        && plain(new) != Some(text)
}

impl StagedFiles {
    pub(super) fn add(&mut self, path: String, contents: impl Into<Vec<u8>>, if_edited: IfEdited) {
        self.0.push((path, contents.into(), if_edited));
    }

    /// Writes the files, and rolls them back if the game then fails to load.
    pub(super) fn commit(self, to: &Destination, factory: &GameFactory) -> Result<CommittedFiles> {
        // Without recorded hashes every file counts as edited, which is the safe default.
        let hashes = read_text(&to.folder.join(HASHES_FILE)).unwrap_or_default();
        let mut hashes: BTreeMap<String, String> =
            serde_json::from_str(&hashes).unwrap_or_default();
        let (mut committed, mut writes) = (CommittedFiles::default(), Vec::new());
        for (name, contents, if_edited) in self.0 {
            let path = to.folder.join(&name);
            let old = path.exists().then(|| read_bytes(&path)).transpose()?;
            match old.filter(|old| is_edited(&name, old, &contents, hashes.get(&name))) {
                None => {}
                Some(_) if if_edited == IfEdited::Amend => {}
                Some(old) if to.force => {
                    let mut backups = (1..=u32::MAX).map(|count| format!("{name}.{count}.bak"));
                    let backup = backups.find(|it| !to.folder.join(it).exists());
                    let backup = backup.ok_or("there is no name left for a copy")?;
                    writes.push((to.folder.join(&backup), old));
                    committed.backups.push(backup);
                }
                Some(_) if if_edited == IfEdited::Keep => {
                    committed.kept.push(name);
                    continue;
                }
                Some(_) => {
                    return Err(file_error(
                        &path,
                        "has changes that no import made, so nothing was imported. \
                         Use --force to replace it and keep a copy, or --id for another name",
                    ));
                }
            }
            hashes.insert(name.clone(), hash(&contents));
            committed.written.push(name);
            writes.push((path, contents));
        }
        writes.push((to.folder.join(HASHES_FILE), serde_json::to_vec_pretty(&hashes)?));

        let mut undo = Undo::default();
        let outcome = writes.iter().try_for_each(|(path, contents)| undo.write(path, contents));
        let outcome = outcome.and_then(|()| {
            launch(factory, Some(&to.folder)).map(drop).map_err(|errors| {
                format!("nothing was imported, since the game would not load:\n{errors}").into()
            })
        });
        if outcome.is_err() {
            undo.restore()?;
        }
        outcome.map(|()| committed)
    }
}

/// The previous contents of written files, and the folders that were created, for rolling back.
#[derive(Default)]
struct Undo {
    files: Vec<(PathBuf, Option<Vec<u8>>)>,
    new_folders: Vec<PathBuf>,
}

impl Undo {
    fn write(&mut self, path: &Path, contents: &[u8]) -> Result {
        let old = path.exists().then(|| read_bytes(path)).transpose()?;
        if old.as_deref() == Some(contents) {
            return Ok(());
        }
        let is_new = |it: &&Path| !it.as_os_str().is_empty() && !it.exists();
        let folders: Vec<_> = path.ancestors().skip(1).take_while(is_new).collect();
        for folder in folders.into_iter().rev() {
            fs::create_dir_all(folder).map_err(|error| file_error(folder, error))?;
            self.new_folders.push(folder.to_owned());
        }
        replace(path, contents)?;
        self.files.push((path.to_owned(), old));
        Ok(())
    }

    fn restore(self) -> Result {
        for (path, old) in self.files.into_iter().rev() {
            match old {
                Some(old) => replace(&path, &old)?,
                None => fs::remove_file(&path).map_err(|error| file_error(&path, error))?,
            }
        }
        self.new_folders.iter().rev().for_each(|it| _ = fs::remove_dir(it));
        Ok(())
    }
}

/// Replaces a file atomically, so that a running game never reads half of it.
fn replace(path: &Path, contents: &[u8]) -> Result {
    let temporary = path.with_file_name(format!(".importing-{}", std::process::id()));
    fs::write(&temporary, contents).and_then(|()| fs::rename(&temporary, path)).map_err(|error| {
        _ = fs::remove_file(&temporary);
        file_error(path, error)
    })
}
