use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Area, Tile};

/// A rectangle of tiles on one floor. Unlike an [`Area`], it may have any size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[serde(from = "(Tile, Tile)", into = "(Tile, Tile)")]
pub struct TileRect {
    min: Tile,
    max: Tile,
}

impl TileRect {
    /// The rectangle with these opposite corners, on the floor of the first.
    pub fn between(a: Tile, b: Tile) -> Self {
        Self {
            min: Tile { x: a.x.min(b.x), z: a.z.min(b.z), ..a },
            max: Tile { x: a.x.max(b.x), z: a.z.max(b.z), ..a },
        }
    }

    /// Its south-west tile.
    pub fn south_west(self) -> Tile {
        self.min
    }

    /// Its north-east tile.
    pub fn north_east(self) -> Tile {
        self.max
    }

    /// The floor that it is on.
    pub fn floor(self) -> i16 {
        self.min.floor
    }

    /// Its tiles from west to east, and from south to north.
    pub fn size(self) -> IVec2 {
        ivec2(self.max.x - self.min.x + 1, self.max.z - self.min.z + 1)
    }

    /// How many tiles it has.
    pub fn count(self) -> u64 {
        self.size().as_u64vec2().element_product()
    }

    /// Its tiles, row by row from the south-west.
    pub fn tiles(self) -> impl Iterator<Item = Tile> {
        let Self { min, max } = self;
        (min.z..=max.z).flat_map(move |z| (min.x..=max.x).map(move |x| Tile { x, z, ..min }))
    }

    /// Whether `tile` is in it.
    pub fn contains(self, tile: Tile) -> bool {
        self.overlaps(tile.into())
    }

    /// Whether it shares a tile with `other`.
    pub fn overlaps(self, other: Self) -> bool {
        self.floor() == other.floor()
            && (self.min.x <= other.max.x && other.min.x <= self.max.x)
            && (self.min.z <= other.max.z && other.min.z <= self.max.z)
    }

    /// With `tiles` more on each side.
    #[must_use]
    pub fn grown(self, tiles: i32) -> Self {
        Self::between(self.min.offset(-tiles, -tiles), self.max.offset(tiles, tiles))
    }

    /// The smallest rectangle on its floor that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self::between(
            Self::between(self.min, other.min).min,
            Self::between(self.max, other.max).max,
        )
    }

    /// The same size, with `corner` as its south-west tile.
    #[must_use]
    pub fn moved_to(self, corner: Tile) -> Self {
        Self::between(corner, corner.offset(self.max.x - self.min.x, self.max.z - self.min.z))
    }

    /// The same `x` and `z` on `floor`.
    #[must_use]
    pub fn on_floor(self, floor: i16) -> Self {
        self.moved_to(self.min.on_floor(floor))
    }
}

impl From<Tile> for TileRect {
    fn from(tile: Tile) -> Self {
        Self::between(tile, tile)
    }
}

impl From<Area> for TileRect {
    fn from(area: Area) -> Self {
        Self::between(area.corner, area.far_corner())
    }
}

impl From<(Tile, Tile)> for TileRect {
    fn from((a, b): (Tile, Tile)) -> Self {
        Self::between(a, b)
    }
}

impl From<TileRect> for (Tile, Tile) {
    fn from(rect: TileRect) -> Self {
        (rect.min, rect.max)
    }
}
