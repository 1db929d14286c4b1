//! The ids of content in saves and in agents' JSON.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_core::wire::ContentNames;

use crate::{content::Tables, prelude::*};

/// Ids that saves may still use, by kind, each with the id that it has now.
#[derive(Resource, Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub(crate) struct Renames(BTreeMap<String, BTreeMap<String, String>>);

impl Settings for Renames {
    fn check(&self, check: &mut Check) {
        let tables = &check.content().tables;
        let kinds: Vec<_> = tables.0.keys().copied().collect();
        for (kind, renames) in &self.0 {
            check.one_of("kind", kind, &kinds);
            let ids: Vec<_> = tables.rows(kind).iter().map(|row| &*row.id).collect();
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

impl ContentNames for Tables {
    fn index(&self, kind: &'static str, name: &str) -> Option<u32> {
        Tables::index(self, kind, name)
    }

    fn name(&self, kind: &'static str, index: u32) -> Option<String> {
        self.rows(kind).get(index as usize).map(|row| row.id.clone())
    }
}

impl Content {
    /// The ids that are defined, for a [`Spelling`](tickrealm_core::wire::Spelling).
    pub fn names(&self) -> Arc<dyn ContentNames> {
        self.tables.clone()
    }
}

/// The ids of one world's save. One that is no longer defined gets a handle that leads nowhere, and is
/// written back as it was, so nothing is lost if its definition returns.
pub struct SavedNames {
    tables: Arc<Tables>,
    renames: Renames,
    tombstones: Mutex<Vec<(&'static str, String)>>,
}

/// Handles from here up are tombstones.
const FIRST_TOMBSTONE: u32 = 1 << 24;

impl SavedNames {
    /// For the content that `world` has loaded.
    pub fn new(world: &World) -> Self {
        Self {
            tables: world.resource::<Content>().tables.clone(),
            renames: world.resource::<Renames>().clone(),
            tombstones: default(),
        }
    }

    /// Each kind and id that was read and is not defined.
    pub fn missing(&self) -> Vec<(&'static str, String)> {
        self.tombstones().clone()
    }

    fn tombstones(&self) -> MutexGuard<'_, Vec<(&'static str, String)>> {
        self.tombstones.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ContentNames for SavedNames {
    fn index(&self, kind: &'static str, name: &str) -> Option<u32> {
        let name =
            self.renames.0.get(kind).and_then(|it| it.get(name)).map_or(name, String::as_str);
        Some(self.tables.index(kind, name).unwrap_or_else(|| {
            let mut tombstones = self.tombstones();
            let place = tombstones.iter().position(|it| it.0 == kind && it.1 == name).unwrap_or_else(|| {
                warn!(kind, id = ?name, "the save uses content that is not defined; it is kept as it is");
                tombstones.push((kind, name.to_owned()));
                tombstones.len() - 1
            });
            FIRST_TOMBSTONE + place as u32
        }))
    }

    fn name(&self, kind: &'static str, index: u32) -> Option<String> {
        let name = match index.checked_sub(FIRST_TOMBSTONE) {
            Some(place) => self.tombstones().get(place as usize).map(|it| it.1.clone()),
            None => self.tables.name(kind, index),
        };
        // A plugin may have kept a number that a client made up. That must not stop the world's saving.
        Some(name.unwrap_or_else(|| format!("#{index}")))
    }
}
