//! Tells what is built from the map, such as meshes and colliders, which parts of it have changed.

use crate::{TileRect, prelude::*};

/// After this many changed areas, they are forgotten and the whole map counts as changed.
const MAX_AREAS: usize = 1 << 16;

#[derive(Debug, Default)]
pub(super) struct ChangeLog {
    build: u64,
    areas: Vec<TileRect>,
}

impl ChangeLog {
    /// The log after a change of everything.
    pub(super) fn next(&self) -> Self {
        Self { build: self.build + 1, areas: Vec::new() }
    }

    pub(super) fn add(&mut self, area: TileRect) {
        self.areas.push(area);
        if self.areas.len() > MAX_AREAS {
            *self = self.next();
        }
    }
}

/// How far a reader has followed the [changes](WorldMap::changes) of the map. Keep it in a `Local`.
#[derive(Clone, Copy, Debug, Default)]
pub struct MapCursor {
    build: u64,
    areas: usize,
}

/// The parts of the map that have changed.
#[derive(Clone, Copy, Debug)]
pub enum MapChanges<'a> {
    /// The map was built anew.
    All,
    /// These were [edited](WorldMap::edit). Each includes the tiles around it, whose slopes change with it.
    Areas(&'a [TileRect]),
}

impl MapChanges<'_> {
    /// Whether nothing has changed.
    pub fn is_empty(self) -> bool {
        matches!(self, Self::Areas([]))
    }

    /// Whether any tile of `area` has changed.
    pub fn touch(self, area: impl Into<TileRect>) -> bool {
        let area = area.into();
        match self {
            Self::All => true,
            Self::Areas(areas) => areas.iter().any(|it| it.overlaps(area)),
        }
    }
}

impl WorldMap {
    /// What has changed since the last call with `cursor`.
    pub fn changes(&self, cursor: &mut MapCursor) -> MapChanges<'_> {
        let ChangeLog { build, areas } = &self.log;
        let seen = std::mem::replace(cursor, MapCursor { build: *build, areas: areas.len() });
        areas
            .get(seen.areas..)
            .filter(|_| seen.build == *build)
            .map_or(MapChanges::All, MapChanges::Areas)
    }
}
