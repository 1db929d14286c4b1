//! Indexes scenery by chunk, so that adding or removing a chunk visits only the scenery on it.

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    platform::collections::HashMap,
    prelude::*,
};
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use super::chunk::chunks_under;

#[derive(Resource, Default)]
pub(super) struct SceneryIndex {
    by_chunk: HashMap<Tile, EntityHashSet>,
    areas: EntityHashMap<Area>,
    /// The index is maintained only while ground colliders exist, so a game with only tile movement pays nothing.
    pub(super) is_current: bool,
}

impl SceneryIndex {
    pub(super) fn place(&mut self, piece: Entity, area: Area) {
        self.remove(piece);
        self.areas.insert(piece, area);
        for chunk in chunks_under(area) {
            self.by_chunk.entry(chunk).or_default().insert(piece);
        }
    }

    fn remove(&mut self, piece: Entity) {
        for chunk in self.areas.remove(&piece).into_iter().flat_map(chunks_under) {
            self.by_chunk.entry(chunk).or_default().remove(&piece);
        }
    }

    pub(super) fn on(&self, chunk: &Tile) -> impl Iterator<Item = Entity> + use<'_> {
        self.by_chunk.get(chunk).into_iter().flatten().copied()
    }
}

pub(super) fn forget(gone: On<Remove, Scenery>, mut index: ResMut<SceneryIndex>) {
    index.remove(gone.entity);
}
