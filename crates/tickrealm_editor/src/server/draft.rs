//! The game's files as the builders have changed them, and the journal from which a restart restores that.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};
use tickrealm_content::FileChange;

use super::text_format::TextFormat;
use crate::Splice;

/// A file's index in the [`Draft`]. It never changes.
pub(super) type FileId = usize;

#[derive(Default)]
pub(super) struct DraftFile {
    pub(super) path: String,
    pub(super) text: String,
    /// Whether it is outside the folder, and so can only be read.
    pub(super) is_fixed: bool,
    /// What the disk held when the two were last brought together. No bytes stand for no file.
    pub(super) base: Arc<[u8]>,
    pub(super) base_text: String,
    format: TextFormat,
    pub(super) is_unsaved: bool,
    /// Newer bytes from the disk, which could not be merged.
    pub(super) conflict: Option<Arc<[u8]>>,
    is_in_journal: bool,
}

impl DraftFile {
    pub(super) fn set_base(&mut self, bytes: Arc<[u8]>) {
        (self.format, self.base_text) = TextFormat::decode(&bytes);
        (self.base, self.conflict) = (bytes, None);
        self.compare();
    }

    pub(super) fn compare(&mut self) {
        self.is_unsaved = !self.is_fixed && self.text != self.base_text;
    }

    fn bytes(&self) -> Arc<[u8]> {
        if self.is_unsaved { self.format.encode(&self.text).into() } else { self.base.clone() }
    }
}

#[derive(Serialize, Deserialize)]
enum Record {
    Base(String, Vec<u8>),
    Splice(String, Splice),
}

#[derive(Default)]
pub(super) struct Draft {
    /// The RON files.
    pub(super) files: Vec<DraftFile>,
    /// Scripts, catalogues and media, by path.
    pub(super) others: BTreeMap<String, Arc<[u8]>>,
    /// The records that have yet to be appended to the journal.
    pub(super) journal: Vec<u8>,
}

pub(super) fn is_ron(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|it| it.1.eq_ignore_ascii_case("ron"))
}

impl Draft {
    /// The draft that `journal` records. A last record that a crash has cut short is left out.
    pub(super) fn restore(mut journal: &[u8]) -> Self {
        let mut draft = Self::default();
        while let Ok((record, rest)) = postcard::take_from_bytes(journal) {
            match record {
                Record::Base(path, bytes) if is_ron(&path) => {
                    let file = draft.file_at(&path);
                    let file = &mut draft.files[file];
                    file.set_base(bytes.into());
                    file.text = file.base_text.clone();
                }
                Record::Splice(path, splice)
                    if draft
                        .find(&path)
                        .is_some_and(|it| splice.apply(&mut draft.files[it].text)) => {}
                _ => break,
            }
            journal = rest;
        }
        draft.files.iter_mut().for_each(DraftFile::compare);
        draft
    }

    pub(super) fn find(&self, path: &str) -> Option<FileId> {
        self.files.iter().position(|it| !it.is_fixed && it.path == path)
    }

    /// The file of the folder at `path`. One that is not there yet is empty.
    pub(super) fn file_at(&mut self, path: &str) -> FileId {
        self.find(path).unwrap_or_else(|| {
            self.files.push(DraftFile { path: path.to_owned(), ..DraftFile::default() });
            self.files.len() - 1
        })
    }

    /// Whether a new file may take `path`. Some systems ignore case, and Windows keeps a few names for devices.
    pub(super) fn is_free(&self, path: &str) -> bool {
        let stem = path
            .rsplit('/')
            .next()
            .and_then(|it| it.split('.').next())
            .unwrap_or_default()
            .to_lowercase();
        let is_device = ["con", "prn", "aux", "nul", "com", "lpt"]
            .contains(&stem.trim_end_matches(char::is_numeric));
        let is_taken = |it: &DraftFile| {
            !(it.is_fixed || (it.text.is_empty() && it.base.is_empty()))
                && it.path.eq_ignore_ascii_case(path)
        };
        !is_device && !self.files.iter().any(is_taken)
    }

    /// Replaces the files that are outside the folder.
    pub(super) fn set_fixed(&mut self, texts: Vec<(String, String)>) {
        self.files.iter_mut().filter(|it| it.is_fixed).for_each(|it| it.text.clear());
        for (path, text) in texts {
            match self.files.iter_mut().find(|it| it.is_fixed && it.path == path) {
                Some(file) => file.text = text,
                None => self.files.push(DraftFile {
                    path,
                    text,
                    is_fixed: true,
                    ..DraftFile::default()
                }),
            }
        }
    }

    pub(super) fn apply(&mut self, file: FileId, splice: &Splice) {
        let file = &mut self.files[file];
        if splice.old == splice.new {
            return;
        } else if !std::mem::replace(&mut file.is_in_journal, true) {
            append(&mut self.journal, &Record::Base(file.path.clone(), file.base.to_vec()));
        }
        assert!(splice.apply(&mut file.text), "a splice is made from the text that it changes");
        append(&mut self.journal, &Record::Splice(file.path.clone(), splice.clone()));
        file.is_unsaved = true;
    }

    /// A whole journal that gives the present draft.
    pub(super) fn compact_journal(&mut self) -> Vec<u8> {
        self.journal.clear();
        let mut journal = Vec::new();
        for file in &mut self.files {
            file.is_in_journal = file.is_unsaved;
            if file.is_unsaved {
                append(&mut journal, &Record::Base(file.path.clone(), file.base.to_vec()));
                for splice in super::merge::difference(&file.base_text, &file.text) {
                    append(&mut journal, &Record::Splice(file.path.clone(), splice));
                }
            }
        }
        journal
    }

    /// Every file of the folder, as it would be saved.
    pub(super) fn contents(&self) -> impl Iterator<Item = (String, Arc<[u8]>)> {
        let own =
            self.files.iter().filter(|it| !it.is_fixed).map(|it| (it.path.clone(), it.bytes()));
        own.filter(|it| !it.1.is_empty()).chain(self.others.clone())
    }

    pub(super) fn unsaved(&self) -> impl Iterator<Item = &DraftFile> {
        self.files.iter().filter(|it| it.is_unsaved)
    }

    pub(super) fn changes(&self) -> Vec<FileChange> {
        self.unsaved()
            .map(|it| FileChange {
                path: it.path.clone(),
                before: it.base.clone(),
                after: it.bytes(),
            })
            .collect()
    }
}

fn append(journal: &mut Vec<u8>, record: &Record) {
    *journal = postcard::to_extend(record, std::mem::take(journal)).expect("a vector has room");
}
