use bevy::{platform::collections::HashMap, prelude::*};
use serde::{Deserialize, Serialize};

use super::{Area, Edge, Grid, Tile, entrances::Entrances};

bitflags::bitflags! {
    /// What is on a tile. A wall is recorded on the tiles on both sides of it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub(crate) struct Flags: u16 {
        const WALL_SOUTH = 1 << 0;
        const WALL_WEST = 1 << 1;
        const WALL_NORTH = 1 << 2;
        const WALL_EAST = 1 << 3;
        const SIGHT_WALL_SOUTH = 1 << 4;
        const SIGHT_WALL_WEST = 1 << 5;
        const SIGHT_WALL_NORTH = 1 << 6;
        const SIGHT_WALL_EAST = 1 << 7;
        const NO_GROUND = 1 << 8;
        const OBJECT = 1 << 9;
        const OPAQUE = 1 << 10;
        /// Any actor, which stops mobs.
        const ACTOR = 1 << 11;
        /// An actor that stops players too.
        const SOLID_ACTOR = 1 << 12;
        const WARP = 1 << 13;
        /// Any scenery, whether or not it is in the way.
        const SCENERY = 1 << 14;
    }
}

/// Beyond the map there is no ground.
impl Default for Flags {
    fn default() -> Self {
        Self::NO_GROUND
    }
}

impl Flags {
    pub(crate) const UNWALKABLE: Self = Self::NO_GROUND.union(Self::OBJECT);
    const WALLS: Self =
        Self::WALL_SOUTH.union(Self::WALL_WEST).union(Self::WALL_NORTH).union(Self::WALL_EAST);

    /// A wall on `edge`.
    pub(crate) const fn wall(edge: Edge) -> Self {
        Self::from_bits_retain(Self::WALL_SOUTH.bits() << edge as u16)
    }

    /// A wall on `edge` that blocks sight.
    pub(crate) const fn sight_wall(edge: Edge) -> Self {
        Self::from_bits_retain(Self::SIGHT_WALL_SOUTH.bits() << edge as u16)
    }
}

/// What an object or wall stops. Players can walk through a mob or NPC only if it blocks `Nothing`.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect,
)]
#[reflect(Component)]
#[non_exhaustive]
pub enum Blocks {
    /// It is no obstacle.
    #[default]
    Nothing,
    /// It stops walking, but is low enough to see and shoot over.
    Walking,
    /// It stops walking, sight and shots.
    WalkingAndSight,
}

impl Blocks {
    fn pick(self, walking: Flags, sight: Flags) -> Flags {
        match self {
            Self::Nothing => Flags::empty(),
            Self::Walking => walking,
            Self::WalkingAndSight => walking | sight,
        }
    }

    pub(crate) fn as_object(self) -> Flags {
        self.pick(Flags::OBJECT, Flags::OPAQUE)
    }

    /// The flags that a wall sets on the two tiles that it separates.
    pub(crate) fn as_wall(self, tile: Tile, edge: Edge) -> [(Tile, Flags); 2] {
        [(tile, edge), (tile.step(edge), edge.opposite())]
            .map(|(tile, edge)| (tile, self.pick(Flags::wall(edge), Flags::sight_wall(edge))))
    }
}

/// What stands in the way, on every tile. The map and the entities on it keep this up to date.
#[derive(Resource, Debug, Default)]
pub struct Collision {
    pub(super) grid: Grid<Flags>,
    /// A bitmask copy of the grid for pathfinding. It is updated whenever the grid changes.
    pub(super) entrances: Entrances,
    /// How many times a flag has been set on a tile beyond the first. Counting them lets obstacles overlap.
    extra_marks: HashMap<(Tile, Flags), u32>,
}

impl Collision {
    /// Sets whether the ground of `tile` is walkable. No tile is walkable at first.
    pub fn set_ground(&mut self, tile: Tile, walkable: bool) {
        self.grid.get_mut(tile).set(Flags::NO_GROUND, !walkable);
        self.update_entrances(tile, Flags::NO_GROUND);
    }

    /// Adds a permanent obstacle. For a removable one, spawn an entity with a `Position` and [`Blocks`].
    pub fn add_object(&mut self, area: Area, blocks: Blocks) {
        for tile in area.tiles() {
            self.mark(tile, blocks.as_object());
        }
    }

    /// Adds a permanent wall on one edge of `tile`.
    pub fn add_wall(&mut self, tile: Tile, edge: Edge, blocks: Blocks) {
        for (tile, flags) in blocks.as_wall(tile, edge) {
            self.mark(tile, flags);
        }
    }

    /// Whether `tile` has walkable ground and no object.
    pub fn is_walkable(&self, tile: Tile) -> bool {
        !self.has(tile, Flags::UNWALKABLE)
    }

    /// What the walls and shut doors on one edge of `tile` stop.
    pub fn wall(&self, tile: Tile, edge: Edge) -> Blocks {
        match (self.has(tile, Flags::wall(edge)), self.has(tile, Flags::sight_wall(edge))) {
            (false, _) => Blocks::Nothing,
            (true, false) => Blocks::Walking,
            (true, true) => Blocks::WalkingAndSight,
        }
    }

    /// Whether `tile` is walkable and holds no scenery at all.
    pub fn is_clear(&self, tile: Tile) -> bool {
        !self.has(tile, Flags::UNWALKABLE | Flags::SCENERY | Flags::WARP)
    }

    /// Whether any scenery stands on `tile`, in the way or not.
    pub fn has_scenery(&self, tile: Tile) -> bool {
        self.has(tile, Flags::SCENERY)
    }

    /// Whether a warp is on `tile`.
    pub fn has_warp(&self, tile: Tile) -> bool {
        self.has(tile, Flags::WARP)
    }

    #[inline]
    pub(crate) fn has(&self, tile: Tile, any: Flags) -> bool {
        self.grid.get(tile).intersects(any)
    }

    /// Whether `tile` is on or near the map. Marking any other tile allocates memory that is never freed.
    pub(crate) fn covers(&self, tile: Tile) -> bool {
        self.grid.covers(tile)
    }

    /// Makes it [cover](Self::covers) `tile`.
    pub(crate) fn extend_to(&mut self, tile: Tile) {
        self.grid.get_mut(tile);
    }

    pub(crate) fn mark(&mut self, tile: Tile, flags: Flags) {
        let marked = self.grid.get_mut(tile);
        for flag in marked.intersection(flags) {
            *self.extra_marks.entry((tile, flag)).or_default() += 1;
        }
        marked.insert(flags);
        self.update_entrances(tile, flags);
    }

    pub(crate) fn unmark(&mut self, tile: Tile, flags: Flags) {
        for flag in flags {
            match self.extra_marks.get_mut(&(tile, flag)) {
                None => self.grid.get_mut(tile).remove(flag),
                Some(1) => _ = self.extra_marks.remove(&(tile, flag)),
                Some(count) => *count -= 1,
            }
        }
        self.update_entrances(tile, flags);
    }

    fn update_entrances(&mut self, tile: Tile, changed: Flags) {
        if changed.intersects(Flags::UNWALKABLE | Flags::WALLS) {
            let flags = self.grid.get(tile);
            let is_open = |edge| !flags.intersects(Flags::UNWALKABLE | Flags::wall(edge));
            self.entrances.set(tile, is_open);
        }
    }
}
