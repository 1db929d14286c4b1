use std::{any::TypeId, collections::BTreeMap, sync::Arc};

use bevy::{platform::collections::HashMap, prelude::*};
use tickrealm_core::{normalize_nfc, prelude::*};

use crate::{
    Languages, Media, Section, TextFile, document::FieldHashes, handles::SharedHandles,
    media::MediaFiles, parse::Parsed, schema::Schema, tables::Tables,
};

/// A game's definitions. It is cheap to clone. On a client it is empty until the server has answered.
#[derive(Resource, Clone, Default)]
pub struct Content {
    pub(crate) schema: Arc<Schema>,
    pub(crate) tables: Arc<Tables>,
    pub(crate) handles: SharedHandles,
    /// By the type of section.
    pub(crate) sections: Arc<HashMap<TypeId, Column>>,
    pub(crate) settings: Arc<BTreeMap<&'static str, Parsed>>,
    /// The hash of each field of each blueprint, by blueprint id.
    pub(crate) field_hashes: Arc<BTreeMap<String, FieldHashes>>,
    pub(crate) media: Arc<MediaFiles>,
    pub(crate) public_text: Arc<str>,
    pub(crate) login_text: Arc<str>,
    pub(crate) languages: Arc<Languages>,
    pub(crate) fingerprint: u64,
}

/// The values of one type of section.
#[derive(Default)]
pub(crate) struct Column {
    /// By handle.
    pub(crate) values: Vec<Option<Parsed>>,
    /// The handles that have a value, in the order of their ids.
    pub(crate) present: Vec<u32>,
}

impl Content {
    /// The handle of the definition that files call `id`.
    pub fn id<K: ContentKind>(&self, id: &str) -> Option<Id<K>> {
        let find = |id: &str| self.tables.index(K::NAME, id);
        find(id).or_else(|| (!id.is_ascii()).then(|| find(&normalize_nfc(id)))?).map(Id::from_index)
    }

    /// Like [`id`](Self::id), for an id that someone typed. The refusal suggests what they meant.
    pub fn find<K: ContentKind>(&self, id: &str) -> Verdict<Id<K>> {
        self.id(id).ok_or_else(|| {
            let known = self.tables.ids(K::NAME);
            let help = tickrealm_core::closest_name(id, &known)
                .map(|meant| format!(" Did you mean `{meant}`?"));
            Refusal::new(format!("There is no {} `{id}`.{}", K::NAME, help.unwrap_or_default()))
        })
    }

    /// The ids of the definitions of kind `K`, sorted.
    pub fn ids<K: ContentKind>(&self) -> Vec<&str> {
        self.tables.ids(K::NAME)
    }

    /// The name of each kind that has definitions, with their ids, sorted.
    pub fn all_ids(&self) -> impl Iterator<Item = (&'static str, Vec<&str>)> {
        self.tables.0.keys().map(|&kind| (kind, self.tables.ids(kind)))
    }

    /// The definition's id as written in files, or `"?"` for a handle that is not from this content.
    pub fn id_text<K: ContentKind>(&self, id: Id<K>) -> &str {
        self.tables.id(K::NAME, id.index()).unwrap_or("?")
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
        let column = self.sections.get(&TypeId::of::<S>());
        column.map_or(&[][..], |it| &it.present).iter().filter_map(move |&index| {
            Some((Id::from_index(index), column?.values[index as usize].as_ref()?.downcast_ref()?))
        })
    }

    /// [`get`](Self::get) as a function, which is quicker for many definitions in a row.
    pub fn lookup<'a, S: Section>(&'a self) -> impl Fn(Id<S::Of>) -> Option<&'a S> + Copy {
        let values = self.sections.get(&TypeId::of::<S>()).map_or(&[][..], |it| &it.values);
        move |id| values.get(id.index())?.as_ref()?.downcast_ref()
    }

    /// A hash of a definition's text, ignoring whitespace and comments.
    pub fn edition<K: ContentKind>(&self, id: Id<K>) -> Option<u64> {
        self.tables.row(id).map(|it| it.token_hash)
    }

    /// Everything but the secret sections, as one RON document for clients.
    pub fn public_text(&self) -> &str {
        &self.public_text
    }

    /// The part of the public text that clients get [before they log in](crate::Settings::BEFORE_LOGIN), and the
    /// contents of the media that it names.
    #[doc(hidden)]
    pub fn before_login(&self) -> (&str, Vec<(Media, Arc<[u8]>)>) {
        let paths = crate::translation::strings_in(&self.login_text);
        let file = |path: &String| {
            Some((*self.get::<Media>(self.id(path)?)?, self.media.get(path)?.clone()))
        };
        (&self.login_text, paths.iter().filter_map(file).collect())
    }

    /// The game's languages, on a server. A client has only the [`Catalog`] of its own.
    pub fn languages(&self) -> &Arc<Languages> {
        &self.languages
    }

    /// A hash of the text of all the files that it was read from.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// False on a client until its server has answered.
    pub fn is_loaded(&self) -> bool {
        !self.public_text.is_empty()
    }

    #[inline]
    pub(crate) fn parsed(&self, section: TypeId, index: usize) -> Option<&Parsed> {
        self.sections.get(&section)?.values.get(index)?.as_ref()
    }
}
