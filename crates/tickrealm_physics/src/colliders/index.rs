//! Which scenery stands on which chunk, so that a chunk that comes or goes costs only its own.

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
    /// It is kept up only while there is ground, so a game of walkers pays nothing.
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
