//! The ids of content in saves and in agents' JSON.

use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_core::wire::ContentNames;

use crate::{handles::SharedHandles, prelude::*};

/// Ids that saves may still use, by kind, each with the id that it has now.
#[derive(Resource, Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub(crate) struct Renames(BTreeMap<String, BTreeMap<String, String>>);

impl Renames {
    pub(crate) const KEY: &str = "renames";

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
            let ids = tables.ids(kind);
            for (old, new) in renames.iter().filter(|_| !ids.is_empty()) {
                check.one_of(kind, new, &ids);
                if ids.contains(&&**old) {
                    check.fail(old, format!("`{old}` is still defined, so it cannot be renamed"));
                } else if renames.values().filter(|it| *it == new).count() > 1 {
                    check.fail(old, format!("only one id can be renamed to `{new}`"));
                }
            }
        }
    }
}

impl Content {
    /// The ids that are defined, for a [`Spelling`](tickrealm_core::wire::Spelling).
    #[doc(hidden)]
    pub fn names(&self) -> Arc<dyn ContentNames> {
        self.tables.clone()
    }
}

/// The ids of one world's save. One that is no longer defined gets a handle that leads nowhere, and is
/// written back as it was, so nothing is lost if its definition returns.
pub struct SavedNames(SharedHandles);

impl SavedNames {
    /// For the content that `world` has loaded, and whatever it reloads.
    pub fn new(world: &World) -> Self {
        Self(world.resource::<Content>().handles.clone())
    }

    /// Each kind and id that was read and is not defined.
    pub fn missing(&self) -> Vec<(&'static str, String)> {
        self.0.lock().missing.iter().cloned().collect()
    }
}

impl ContentNames for SavedNames {
    fn index(&self, kind: &'static str, name: &str) -> Option<u32> {
        let mut handles = self.0.lock();
        let renamed = handles.renames.0.get(kind).and_then(|it| it.get(name)).cloned();
        let name = renamed.as_deref().unwrap_or(name);
        if handles.get(kind, name).is_none() {
            warn!(kind, id = ?name, "the save uses content that is not defined; it is kept as it is");
            handles.missing.insert((kind, name.to_owned()));
        }
        Some(handles.get_or_add(kind, name))
    }

    fn name(&self, kind: &'static str, index: u32) -> Option<String> {
        // A plugin may have kept a number that a client made up. That must not stop the world's saving.
        Some(self.0.lock().id(kind, index).cloned().unwrap_or_else(|| format!("#{index}")))
    }
}
