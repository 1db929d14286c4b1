use std::{any::TypeId, collections::BTreeMap, sync::Arc};

use bevy::{platform::collections::HashMap, prelude::*};
use tickrealm_core::{composed, prelude::*};

use crate::{Section, TextFile, media::MediaFiles, parse::Parsed, schema::Schema};

/// A game's definitions. It is cheap to clone. On a client it is empty until the server has answered.
#[derive(Resource, Clone, Default)]
pub struct Content {
    pub(crate) schema: Arc<Schema>,
    pub(crate) tables: Arc<Tables>,
    /// For each type of section, its value in each definition of its kind.
    pub(crate) sections: Arc<HashMap<TypeId, Vec<Option<Parsed>>>>,
    pub(crate) media: Arc<MediaFiles>,
    pub(crate) public_text: Arc<str>,
}

/// The definitions of each kind, sorted by id. A handle is a place in one of these.
#[derive(Default)]
pub(crate) struct Tables(pub(crate) BTreeMap<&'static str, Vec<Row>>);

pub(crate) struct Row {
    pub(crate) id: String,
    pub(crate) group: &'static str,
    /// A hash of its text.
    pub(crate) mark: u64,
}

impl Tables {
    pub(crate) fn rows(&self, kind: &str) -> &[Row] {
        self.0.get(kind).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn index(&self, kind: &str, id: &str) -> Option<u32> {
        let found = self.rows(kind).binary_search_by(|row| row.id.as_str().cmp(id));
        found.ok().map(|index| index as u32)
    }
}

impl Content {
    /// The handle of the definition that files call `id`.
    pub fn id<K: ContentKind>(&self, id: &str) -> Option<Id<K>> {
        let find = |id: &str| self.tables.index(K::NAME, id);
        find(id).or_else(|| find(&composed(id))).map(Id::from_index)
    }

    /// Like [`id`](Self::id), for an id that someone typed. The refusal suggests what they meant.
    pub fn find<K: ContentKind>(&self, id: &str) -> Verdict<Id<K>> {
        self.id(id).ok_or_else(|| {
            let known: Vec<_> = self.tables.rows(K::NAME).iter().map(|row| &*row.id).collect();
            let help =
                crate::error::closest(id, &known).map(|meant| format!(" Did you mean `{meant}`?"));
            Refusal::new(format!("There is no {} `{id}`.{}", K::NAME, help.unwrap_or_default()))
        })
    }

    /// What files call the definition, or `"?"` for a handle that is not from this content.
    pub fn id_text<K: ContentKind>(&self, id: Id<K>) -> &str {
        let row = self.tables.rows(K::NAME).get(id.index());
        row.map_or("?", |row| &row.id)
    }

    /// The section `S` of a definition, if it has one.
    pub fn get<S: Section>(&self, id: Id<S::Of>) -> Option<&S> {
        self.parsed(TypeId::of::<S>(), id.index())?.downcast_ref()
    }

    /// The file `id`, as it was read.
    pub fn file<F: TextFile>(&self, id: Id<F>) -> Option<&F> {
        self.parsed(TypeId::of::<F>(), id.index())?.downcast_ref()
    }

    /// Every definition that has the section `S`, in the order of their ids.
    pub fn iter<S: Section>(&self) -> impl Iterator<Item = (Id<S::Of>, &S)> {
        let count = self.tables.rows(S::Of::NAME).len() as u32;
        (0..count).map(Id::from_index).filter_map(|id| Some((id, self.get(id)?)))
    }

    /// Everything but the secret sections, as one RON document for [`load_public`](crate::load_public).
    pub fn public_text(&self) -> &str {
        &self.public_text
    }

    pub(crate) fn parsed(&self, section: TypeId, index: usize) -> Option<&Parsed> {
        self.sections.get(&section)?.get(index)?.as_ref()
    }
}
