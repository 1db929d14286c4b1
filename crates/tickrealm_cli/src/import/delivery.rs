//! Puts an import's files in a game's folder: all of them or none, and never over a user's edits.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use tickrealm::content::decode_text;
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

use super::{Destination, about, read_bytes, read_text};
use crate::{Maker, Result, picture::launch};

/// Holds the hash of each file as an import left it, by which edits are told.
const LEDGER: &str = ".imported";

/// What happens to a file that the user has changed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum IfEdited {
    /// The import is refused.
    Refuse,
    /// It is meant to be edited, and stays.
    Keep,
    /// The new contents were made from it, and have its edits.
    Amend,
}

#[derive(Default)]
pub(super) struct Delivery(Vec<(String, Vec<u8>, IfEdited)>);

/// Paths from the game's folder.
#[derive(Default)]
pub(super) struct Delivered {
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

/// Whether `old` has anything that is neither in `new` nor in what an import wrote, whose hash is `known`.
fn is_edited(name: &str, old: &[u8], new: &[u8], known: Option<&String>) -> bool {
    let is_known = |bytes: &[u8]| known == Some(&hash(bytes));
    if old == new || is_known(old) {
        return false;
    }
    // Git and editors change the line ends and the encoding of text, and that is no edit.
    let is_text = [".ron", ".mapping", ".gltf"].iter().any(|it| name.ends_with(it));
    let plain = |bytes| Some(decode_text(bytes).ok()?.replace("\r\n", "\n"));
    let Some(text) = is_text.then(|| plain(old)).flatten() else { return true };
    !is_known(text.as_bytes())
        && !is_known(text.replace('\n', "\r\n").as_bytes())
        && plain(new) != Some(text)
}

impl Delivery {
    pub(super) fn add(&mut self, path: String, contents: impl Into<Vec<u8>>, if_edited: IfEdited) {
        self.0.push((path, contents.into(), if_edited));
    }

    /// Writes the files, and takes them back unless the game then loads.
    pub(super) fn deliver(self, to: &Destination, maker: &Maker) -> Result<Delivered> {
        // Without a ledger every file counts as edited, which loses nothing.
        let ledger = read_text(&to.folder.join(LEDGER)).unwrap_or_default();
        let mut ledger: BTreeMap<String, String> =
            serde_json::from_str(&ledger).unwrap_or_default();
        let (mut delivered, mut writes) = (Delivered::default(), Vec::new());
        for (name, contents, if_edited) in self.0 {
            let path = to.folder.join(&name);
            let old = path.exists().then(|| read_bytes(&path)).transpose()?;
            match old.filter(|old| is_edited(&name, old, &contents, ledger.get(&name))) {
                None => {}
                Some(_) if if_edited == IfEdited::Amend => {}
                Some(old) if to.force => {
                    let mut spares = (1..=u32::MAX).map(|count| format!("{name}.{count}.bak"));
                    let spare = spares.find(|it| !to.folder.join(it).exists());
                    let spare = spare.ok_or("there is no name left for a copy")?;
                    writes.push((to.folder.join(&spare), old));
                    delivered.backups.push(spare);
                }
                Some(_) if if_edited == IfEdited::Keep => {
                    delivered.kept.push(name);
                    continue;
                }
                Some(_) => {
                    return Err(about(
                        &path,
                        "has changes that no import made, so nothing was imported. \
                         Use --force to replace it and keep a copy, or --id for another name",
                    ));
                }
            }
            ledger.insert(name.clone(), hash(&contents));
            delivered.written.push(name);
            writes.push((path, contents));
        }
        writes.push((to.folder.join(LEDGER), serde_json::to_vec_pretty(&ledger)?));

        let mut undo = Undo::default();
        let outcome = writes.iter().try_for_each(|(path, contents)| undo.write(path, contents));
        let outcome = outcome.and_then(|()| {
            launch(maker, Some(&to.folder)).map(drop).map_err(|faults| {
                format!("nothing was imported, since the game would not load:\n{faults}").into()
            })
        });
        if outcome.is_err() {
            undo.restore()?;
        }
        outcome.map(|()| delivered)
    }
}

/// What was there before.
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
            fs::create_dir_all(folder).map_err(|error| about(folder, error))?;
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
                None => fs::remove_file(&path).map_err(|error| about(&path, error))?,
            }
        }
        self.new_folders.iter().rev().for_each(|it| _ = fs::remove_dir(it));
        Ok(())
    }
}

/// In one step, so that a running game never reads half a file.
fn replace(path: &Path, contents: &[u8]) -> Result {
    let draft = path.with_file_name(format!(".importing-{}", std::process::id()));
    fs::write(&draft, contents).and_then(|()| fs::rename(&draft, path)).map_err(|error| {
        _ = fs::remove_file(&draft);
        about(path, error)
    })
}
