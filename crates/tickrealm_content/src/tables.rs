//! What one load defines, by handle and by id.

use std::collections::BTreeMap;

use tickrealm_core::{prelude::*, wire::ContentNames};

#[derive(Default)]
pub(crate) struct Tables(pub(crate) BTreeMap<&'static str, Table>);

/// The definitions of one kind. A handle is an index into `ids` and `rows`.
pub(crate) struct Table {
    pub(crate) ids: Vec<String>,
    /// `None` where the id is no longer defined.
    pub(crate) rows: Vec<Option<Row>>,
    /// The handles that are defined, in the order of their ids.
    pub(crate) defined: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub(crate) group: &'static str,
    /// A hash of the definition, ignoring whitespace and comments.
    pub(crate) token_hash: u64,
    /// A hash of its exact text, which is what saves of format 1 store.
    pub(crate) text_hash: u64,
    /// Whether the game's RON defines it. False for a plugin's standard content, text files and media.
    pub(crate) is_game_defined: bool,
}

impl Tables {
    pub(crate) fn row<K: ContentKind>(&self, id: Id<K>) -> Option<Row> {
        *self.0.get(K::NAME)?.rows.get(id.index())?
    }

    pub(crate) fn defined<K: ContentKind>(&self) -> impl Iterator<Item = Id<K>> {
        let handles = self.0.get(K::NAME).map_or(&[][..], |table| &table.defined);
        handles.iter().copied().map(Id::from_index)
    }

    /// The defined ids of a kind, sorted.
    pub(crate) fn ids(&self, kind: &str) -> Vec<&str> {
        let table = self.0.get(kind).into_iter();
        table.flat_map(|it| it.defined.iter().map(|&index| &*it.ids[index as usize])).collect()
    }

    pub(crate) fn id(&self, kind: &str, index: usize) -> Option<&str> {
        self.0.get(kind)?.ids.get(index).map(String::as_str)
    }

    pub(crate) fn index(&self, kind: &str, id: &str) -> Option<u32> {
        let Table { ids, defined, .. } = self.0.get(kind)?;
        let place = defined.binary_search_by(|&index| ids[index as usize].as_str().cmp(id));
        place.ok().map(|place| defined[place])
    }
}

impl ContentNames for Tables {
    fn index(&self, kind: &'static str, name: &str) -> Option<u32> {
        Tables::index(self, kind, name)
    }

    fn name(&self, kind: &'static str, index: u32) -> Option<String> {
        self.id(kind, index as usize).map(str::to_owned)
    }
}
