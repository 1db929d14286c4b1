//! Collects what has changed in a world. It runs on the tick thread, and only copies bytes.

use std::{collections::BTreeMap, ops::Range};

use bevy::{
    ecs::change_detection::Tick,
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use tickrealm_core::{
    prelude::*,
    wire::{ChangeFeed, DeclaredState, Storage},
};

/// The changes of one commit. An entity's keeper is what it is saved with: a character, or the world (the default
/// id).
#[derive(Default)]
pub(super) struct Snapshot {
    pub(super) tick: u64,
    pub(super) changes: Vec<Change>,
    bytes: Vec<u8>,
    /// Keeper and entity.
    pub(super) despawned: Vec<(EntityId, EntityId)>,
    pub(super) arrived: Vec<EntityId>,
    pub(super) departed: Vec<(EntityId, u64)>,
}

pub(super) struct Change {
    pub(super) keeper: EntityId,
    pub(super) entity: EntityId,
    pub(super) key: &'static str,
    /// The value's range in the snapshot's bytes, or `None` if it was removed.
    bytes: Option<Range<usize>>,
}

impl Snapshot {
    pub(super) fn push_change(
        &mut self,
        keeper: EntityId,
        entity: EntityId,
        key: &'static str,
        bytes: Option<&[u8]>,
    ) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(bytes.unwrap_or_default());
        self.changes.push(Change {
            keeper,
            entity,
            key,
            bytes: bytes.map(|_| start..self.bytes.len()),
        });
    }

    pub(super) fn bytes_of(&self, change: &Change) -> Option<&[u8]> {
        change.bytes.clone().map(|place| &self.bytes[place])
    }
}

#[derive(Resource, Default)]
pub(super) struct Recorder {
    feeds: Vec<(&'static str, ChangeFeed)>,
    resources: BTreeMap<&'static str, Option<Vec<u8>>>,
    /// The keeper of each entity that has rows.
    keepers: HashMap<EntityId, EntityId>,
    /// The characters that this world has claimed.
    characters: HashSet<EntityId>,
    captured_on: Option<Tick>,
    last_size: (usize, usize),
    pub(super) next: Snapshot,
}

impl Recorder {
    pub(super) fn install(world: &mut World) {
        let mut recorder = Self::default();
        for (&key, part) in world.resource::<DeclaredState>().clone().iter() {
            if let Storage::Component { watch, .. } = part.storage {
                recorder.feeds.push((key, watch(world)));
            }
        }
        world.insert_resource(recorder);
        world.add_observer(|gone: On<Despawned>, mut recorder: If<ResMut<Self>>| {
            recorder.delete_rows(gone.id)
        });
    }

    /// Starts tracking an entity whose rows are already in the database.
    pub(super) fn track(&mut self, entity: EntityId, keeper: EntityId) {
        self.keepers.insert(entity, keeper);
        if entity == keeper {
            self.characters.insert(entity);
        }
    }

    pub(super) fn has_character(&self, id: EntityId) -> bool {
        self.characters.contains(&id)
    }

    /// Makes the next commit delete the entity's rows.
    pub(super) fn delete_rows(&mut self, entity: EntityId) {
        self.next.despawned.extend(self.keepers.remove(&entity).map(|keeper| (keeper, entity)));
    }

    /// Makes the next commit write all of an entity's state, and stops tracking it. Despawning it then keeps its
    /// rows.
    pub(super) fn unload(&mut self, entity: EntityRef, keeper: EntityId, parts: &DeclaredState) {
        let Some(&id) = entity.get::<EntityId>() else { return };
        if self.keepers.get(&id).is_some_and(|&it| it != keeper) {
            self.delete_rows(id);
        }
        self.keepers.remove(&id);
        self.characters.remove(&id);
        for (&key, part) in parts.iter() {
            if let Storage::Component { get, .. } = part.storage {
                self.next.push_change(keeper, id, key, get(entity).as_deref());
            }
        }
    }

    pub(super) fn capture(&mut self, world: &World) -> Snapshot {
        let mut snapshot =
            Snapshot { tick: world.resource::<CurrentTick>().0, ..std::mem::take(&mut self.next) };
        // The last snapshot was about as large, and growing a list copies it.
        snapshot.changes.reserve(self.last_size.0 * 9 / 8);
        snapshot.bytes.reserve(self.last_size.1 * 9 / 8);
        let index = world.resource::<EntityIndex>();
        for &mut (key, ref mut feed) in &mut self.feeds {
            let mut removed = HashSet::new();
            feed(world, &mut |_, entity, bytes| {
                let has_row = || index.get(entity).is_some() && self.keepers.contains_key(&entity);
                if bytes.is_none() && !(has_row() && removed.insert(entity)) {
                    return;
                }
                let keeper = *self.keepers.entry(entity).or_insert_with(|| {
                    let belonging =
                        index.get(entity).filter(|&it| world.get::<Belonging>(it).is_some());
                    let owner = belonging.and_then(|it| world.get::<Owner>(it));
                    owner
                        .map(|owner| owner.0)
                        .filter(|owner| self.characters.contains(owner))
                        .unwrap_or_default()
                });
                snapshot.push_change(keeper, entity, key, bytes);
            });
        }
        let now = world.read_change_tick();
        let since = self.captured_on.replace(now);
        for (&key, part) in world.resource::<DeclaredState>().iter() {
            if let Storage::Resource { get, last_changed, .. } = part.storage
                && last_changed(world)
                    .zip(since)
                    .is_none_or(|(changed, since)| !since.is_newer_than(changed, now))
                && let bytes = get(world)
                && self.resources.get(key) != Some(&bytes)
            {
                snapshot.push_change(default(), default(), key, bytes.as_deref());
                self.resources.insert(key, bytes);
            }
        }
        self.last_size = (snapshot.changes.len(), snapshot.bytes.len());
        snapshot
    }
}
