//! Converts between content handles and ids for saves and for agents' JSON, and applies renames.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_core::{
    prelude::*,
    wire::{ContentNames, SerdeContext, StatePart},
};

use crate::{handles::SharedHandles, prelude::*};

/// For each kind of definition, maps old ids that saves may still hold to their current ids, as in
/// `renames: {"item": {"loaf": "bread"}}`.
#[derive(Resource, Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub(crate) struct Renames(BTreeMap<String, BTreeMap<String, String>>);

impl Renames {
    pub(crate) const KEY: &str = "renames";

    pub(crate) fn get(&self, kind: &str, old: &str) -> Option<&str> {
        self.0.get(kind)?.get(old).map(String::as_str)
    }

    pub(crate) fn insert(&mut self, kind: &str, old: &str, new: String) {
        self.0.entry(kind.to_owned()).or_default().insert(old.to_owned(), new);
    }

    /// Each kind, old id and new id.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &str, &str)> {
        let kinds = self.0.iter();
        kinds.flat_map(|(kind, all)| all.iter().map(move |(old, new)| (&**kind, &**old, &**new)))
    }
}

impl Settings for Renames {
    fn check(&self, check: &mut Check) {
        let tables = &check.content().tables;
        let kinds: Vec<_> = tables.0.keys().copied().collect();
        for (kind, renames) in &self.0 {
            check.one_of("kind", kind, &kinds);
            let (ids, mut taken) = (tables.ids(kind), BTreeSet::new());
            for (old, new) in renames.iter().filter(|_| !ids.is_empty()) {
                if tables.index(kind, new).is_none() {
                    check.one_of(kind, new, &ids);
                } else if tables.index(kind, old).is_some() {
                    check.fail(old, format!("`{old}` is still defined, so it cannot be renamed"));
                } else if !taken.insert(new) {
                    check.fail(old, format!("only one id can be renamed to `{new}`"));
                }
            }
        }
    }
}

impl Content {
    /// The ids that are defined, for a [`SerdeContext`](tickrealm_core::wire::Spelling).
    #[doc(hidden)]
    pub fn names(&self) -> Arc<dyn ContentNames> {
        self.tables.clone()
    }

    /// The id that a save writes for `id`. Unlike [`id_text`](Self::id_text), it knows those that content no longer defines.
    pub fn saved_id_text<K: ContentKind>(&self, id: Id<K>) -> String {
        let former = || self.handles.lock().id(K::NAME, u32::try_from(id.index()).ok()?).cloned();
        let defined = self.tables.id(K::NAME, id.index()).map(str::to_owned);
        defined.or_else(former).unwrap_or_else(|| format!("#{}", id.index()))
    }

    /// The definition that `id` has been renamed to. Loaded state keeps an old id where renaming would
    /// collide with the new one, as among a map's keys. A plugin can use this to merge the two entries.
    pub fn renamed<K: ContentKind>(&self, id: Id<K>) -> Option<Id<K>> {
        if self.tables.row(id).is_some() {
            return None;
        }
        let handles = self.handles.lock();
        let old = handles.id(K::NAME, u32::try_from(id.index()).ok()?)?;
        self.id(handles.renames.get(K::NAME, old)?)
    }
}

/// Resolves the content ids in one world's save. An id that is no longer defined gets a handle with no
/// definition and is saved back unchanged, so nothing is lost if its definition returns.
pub struct SavedNames {
    handles: SharedHandles,
    /// Kinds and ids that are not to be renamed.
    not_renamed: Vec<(String, String)>,
}

impl SavedNames {
    /// For the content that `world` has loaded, and whatever it reloads.
    pub fn new(world: &World) -> Self {
        Self::of(world.resource())
    }

    /// For `content`, and whatever replaces it in a reload.
    pub fn of(content: &Content) -> Self {
        Self { handles: content.handles.clone(), not_renamed: Vec::new() }
    }

    /// Each kind and id that was read and is not defined.
    pub fn missing(&self) -> Vec<(&'static str, String)> {
        self.handles.lock().missing.iter().cloned().collect()
    }

    /// Reads one row of state. If a rename would make one of its entries replace another, the row keeps the old id.
    pub fn read(
        &self,
        spelling: &SerdeContext,
        part: &StatePart,
        version: u32,
        text: &str,
    ) -> Result<Vec<u8>, String> {
        let bytes = spelling.scope(|| part.from_text(version, text))?;
        let count = |text: &str, id: &str| text.matches(&format!("{id:?}")).count();
        let renamed: Vec<_> = {
            let handles = self.handles.lock();
            let used = handles.renames.iter().filter(|it| text.contains(it.1));
            used.map(|(kind, old, new)| [kind, old, new].map(str::to_owned)).collect()
        };
        if renamed.is_empty() {
            return Ok(bytes);
        }
        let result = spelling.scope(|| part.to_text(&bytes))?;
        let uses = |text: &str, new: &str| {
            let olds = renamed.iter().filter(|it| it[2] == new);
            count(text, new) + olds.map(|it| count(text, &it[1])).sum::<usize>()
        };
        let colliding = renamed.iter().filter(|it| uses(&result, &it[2]) < uses(text, &it[2]));
        let not_renamed: Vec<_> = colliding.map(|it| (it[0].clone(), it[1].clone())).collect();
        if not_renamed.is_empty() {
            return Ok(bytes);
        }
        let content = Arc::new(Self { handles: self.handles.clone(), not_renamed });
        SerdeContext { content: Some(content), ..spelling.clone() }
            .scope(|| part.from_text(version, text))
    }
}

impl ContentNames for SavedNames {
    fn index(&self, kind: &'static str, name: &str) -> Option<u32> {
        let mut handles = self.handles.lock();
        let keeps_old_id = self.not_renamed.iter().any(|it| (&*it.0, &*it.1) == (kind, name));
        let renamed = handles.renames.get(kind, name).filter(|_| !keeps_old_id).map(str::to_owned);
        let name = renamed.as_deref().unwrap_or(name);
        if handles.get(kind, name).is_none() {
            warn!(kind, id = ?name, "the save uses content that is not defined; it is kept as it is");
            handles.missing.insert((kind, name.to_owned()));
        }
        Some(handles.get_or_add(kind, name))
    }

    fn name(&self, kind: &'static str, index: u32) -> Option<String> {
        // A plugin may have stored an invalid handle from a client. That must not keep the world from being saved.
        Some(self.handles.lock().id(kind, index).cloned().unwrap_or_else(|| format!("#{index}")))
    }
}

/// The ids that are defined now, and those that have been renamed to one.
pub(crate) struct CurrentNames(pub(crate) Content);

impl ContentNames for CurrentNames {
    fn index(&self, kind: &'static str, name: &str) -> Option<u32> {
        let Content { tables, handles, .. } = &self.0;
        tables
            .index(kind, name)
            .or_else(|| tables.index(kind, handles.lock().renames.get(kind, name)?))
    }

    fn name(&self, kind: &'static str, index: u32) -> Option<String> {
        self.0.tables.name(kind, index)
    }
}
