//! Finds each definition in the draft's text.

use std::{collections::BTreeMap, ops::Range};

use serde::Deserialize;
use tickrealm_content::{ContentGroup, RonPart, read_ron, ron_parts};
use tickrealm_core::normalize_nfc;

use super::draft::{Draft, FileId};
use crate::DefinitionKey;

/// A piece of a file's text.
#[derive(Clone, Debug)]
pub(super) struct Span {
    pub(super) file: FileId,
    pub(super) range: Range<usize>,
}

impl Span {
    pub(super) fn text<'a>(&self, draft: &'a Draft) -> &'a str {
        &draft.files[self.file].text[self.range.clone()]
    }

    pub(super) fn is_fixed(&self, draft: &Draft) -> bool {
        draft.files[self.file].is_fixed
    }

    pub(super) fn read<'a, T: Deserialize<'a>>(&self, draft: &'a Draft) -> Option<T> {
        read_ron(self.text(draft))
    }

    /// The key and the value of each of its parts.
    pub(super) fn parts(&self, draft: &Draft) -> Option<Vec<(Self, Self)>> {
        let within = |range| Self { file: self.file, range };
        let parts = ron_parts(&draft.files[self.file].text, self.range.clone())?;
        Some(parts.into_iter().map(|RonPart { key, value }| (within(key), within(value))).collect())
    }
}

pub(super) struct Definition {
    pub(super) key: DefinitionKey,
    pub(super) kind: &'static str,
    pub(super) value: Span,
    /// The value of the group that it is in, and its number there.
    pub(super) group: (Span, usize),
    /// Its own fields first, and then those of the definition that it extends.
    fields: Vec<(String, Span)>,
}

impl Definition {
    pub(super) fn field(&self, name: &str) -> Option<&Span> {
        self.fields.iter().find(|it| it.0 == name).map(|it| &it.1)
    }

    pub(super) fn read<'a, T: Deserialize<'a>>(&self, name: &str, draft: &'a Draft) -> Option<T> {
        self.field(name)?.read(draft)
    }

    /// Whether all of it is in the game's folder.
    pub(super) fn is_own(&self, draft: &Draft) -> bool {
        !self.value.is_fixed(draft) && self.fields.iter().all(|it| !it.1.is_fixed(draft))
    }
}

#[derive(Default)]
pub(super) struct Index {
    /// By kind and id.
    definitions: BTreeMap<(&'static str, String), Definition>,
    /// Each group in the folder's files, with its name and its count of definitions. `settings` is among them.
    pub(super) groups: Vec<(String, Span, usize)>,
    /// A file whose definitions cannot be found, for a syntax error.
    pub(super) broken: Option<FileId>,
}

impl Index {
    pub(super) fn of(draft: &Draft, groups: &[ContentGroup]) -> Self {
        let mut index = Self::default();
        let mut files: Vec<_> = (0..draft.files.len()).collect();
        files.sort_by_key(|&it| draft.files[it].is_fixed);
        for file in files {
            let text = &draft.files[file].text;
            let is_blank =
                ron::Deserializer::from_str(text).is_ok_and(|it| it.remainder().is_empty());
            if !is_blank
                && index.add_file(Span { file, range: 0..text.len() }, draft, groups).is_none()
            {
                index.broken = Some(file);
            }
        }
        index
    }

    fn add_file(&mut self, whole: Span, draft: &Draft, groups: &[ContentGroup]) -> Option<()> {
        for (name, group) in whole.parts(draft)? {
            let (name, entries) = (name.text(draft), group.parts(draft).unwrap_or_default());
            if !whole.is_fixed(draft) {
                self.groups.push((name.to_owned(), group.clone(), entries.len()));
            }
            let Some(kind) = groups.iter().find(|it| it.name == name).map(|it| it.kind) else {
                continue;
            };
            for (number, (id, value)) in entries.into_iter().enumerate() {
                let id = normalize_nfc(&id.read::<String>(draft)?).into_owned();
                let fields = value.parts(draft).unwrap_or_default().into_iter();
                let (key, group) = (DefinitionKey::new(name, &id), (group.clone(), number));
                let definition = self.definitions.entry((kind, id)).or_insert(Definition {
                    key,
                    kind,
                    value,
                    group,
                    fields: Vec::new(),
                });
                for (name, value) in fields {
                    if definition.field(name.text(draft)).is_none() {
                        definition.fields.push((name.text(draft).to_owned(), value));
                    }
                }
            }
        }
        Some(())
    }

    pub(super) fn get(&self, kind: &'static str, id: &str) -> Option<&Definition> {
        self.definitions.get(&(kind, id.to_owned()))
    }

    pub(super) fn find(&self, key: &DefinitionKey) -> Result<&Definition, String> {
        self.all().find(|it| it.key == *key).ok_or_else(|| {
            format!("There is no {:?} among the {}.", key.id, key.group.escape_debug())
        })
    }

    /// In the order of their kinds and ids.
    pub(super) fn all(&self) -> impl Iterator<Item = &Definition> {
        self.definitions.values()
    }

    pub(super) fn of_kind(&self, kind: &str) -> impl Iterator<Item = &Definition> {
        self.all().filter(move |it| it.kind == kind)
    }

    /// `stem` with the lowest number that gives an id which is not taken.
    pub(super) fn unused_id(&self, kinds: &[&'static str], stem: &str) -> String {
        let mut ids = (1..).map(|number| format!("{stem}_{number}"));
        ids.find(|id| kinds.iter().all(|kind| self.get(kind, id).is_none())).unwrap_or_default()
    }
}
