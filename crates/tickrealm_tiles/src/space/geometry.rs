use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// How far from 0 a coordinate may be. A tile beyond it could be saved or sent, but not read back.
const MAX_COORDINATE: i32 = 1_000_000;

/// A square of the map. Content writes it `(x, z)` or `(x, z, floor)`.
///
/// When it is read from content or the network, `x` and `z` must be within a million of 0.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Reflect,
)]
#[serde(try_from = "Coordinates", into = "Coordinates")]
pub struct Tile {
    /// East.
    pub x: i32,
    /// North.
    pub z: i32,
    /// Up. The ground floor is 0.
    pub floor: i16,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Tile")]
struct Coordinates(i32, i32, #[serde(default)] i16);

impl TryFrom<Coordinates> for Tile {
    type Error = String;

    fn try_from(Coordinates(x, z, floor): Coordinates) -> Result<Self, String> {
        let tile = Self { x, z, floor };
        if !tile.is_in_bounds() {
            return Err(format!("coordinates must be from -{MAX_COORDINATE} to {MAX_COORDINATE}"));
        }
        Ok(tile)
    }
}

impl From<Tile> for Coordinates {
    fn from(tile: Tile) -> Self {
        Self(tile.x, tile.z, tile.floor)
    }
}

impl Tile {
    /// The tile that content writes as these two or three numbers.
    pub fn from_numbers(numbers: &[i64]) -> Option<Self> {
        let (x, z, floor) = match *numbers {
            [x, z] => (x, z, 0),
            [x, z, floor] => (x, z, floor),
            _ => return None,
        };
        Some(Self::new(x.try_into().ok()?, z.try_into().ok()?).on_floor(floor.try_into().ok()?))
    }

    /// A tile of the ground floor.
    pub const fn new(x: i32, z: i32) -> Self {
        Self { x, z, floor: 0 }
    }

    /// The same `x` and `z` on `floor`.
    #[must_use]
    pub const fn on_floor(self, floor: i16) -> Self {
        Self { floor, ..self }
    }

    /// The tile `east` and `north` of this one.
    #[must_use]
    pub const fn offset(self, east: i32, north: i32) -> Self {
        Self { x: self.x + east, z: self.z + north, floor: self.floor }
    }

    /// The neighbour in a direction.
    #[must_use]
    pub fn step(self, heading: impl Into<Heading>) -> Self {
        let (east, north) = heading.into().delta();
        self.offset(east, north)
    }

    /// The steps to `other` over open ground, or `u32::MAX` if it is on another floor.
    #[inline]
    pub fn distance(self, other: Self) -> u32 {
        let steps = self.x.abs_diff(other.x).max(self.z.abs_diff(other.z));
        if self.floor == other.floor { steps } else { u32::MAX }
    }

    /// The nearest tile that is in bounds.
    pub(crate) fn clamped(self) -> Self {
        let clamp = |it: i32| it.clamp(-MAX_COORDINATE, MAX_COORDINATE);
        Self { x: clamp(self.x), z: clamp(self.z), ..self }
    }

    /// Whether it is within a million of 0, as every tile of a map is.
    pub fn is_in_bounds(self) -> bool {
        self == self.clamped()
    }
}

/// One of the eight directions of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[expect(missing_docs, reason = "the points of the compass")]
pub enum Heading {
    West,
    East,
    South,
    North,
    SouthWest,
    SouthEast,
    NorthWest,
    NorthEast,
}

impl Heading {
    /// In the order in which routes prefer them.
    pub const ALL: [Self; 8] = [
        Self::West,
        Self::East,
        Self::South,
        Self::North,
        Self::SouthWest,
        Self::SouthEast,
        Self::NorthWest,
        Self::NorthEast,
    ];

    /// The change in `x` and `z`.
    pub const fn delta(self) -> (i32, i32) {
        [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)][self as usize]
    }

    /// The heading with the signs of `east` and `north`, unless both are 0.
    pub fn along(east: i32, north: i32) -> Option<Self> {
        use Heading::*;
        const BY_SIGNS: [[Option<Heading>; 3]; 3] = [
            [Some(SouthWest), Some(South), Some(SouthEast)],
            [Some(West), None, Some(East)],
            [Some(NorthWest), Some(North), Some(NorthEast)],
        ];
        BY_SIGNS[(north.signum() + 1) as usize][(east.signum() + 1) as usize]
    }

    pub(crate) fn between(from: Tile, to: Tile) -> Option<Self> {
        Self::along(to.x - from.x, to.z - from.z)
    }
}

/// One of the four sides of a tile.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Reflect,
)]
pub enum Edge {
    /// The side toward lower `z`.
    #[default]
    South,
    /// The side toward lower `x`.
    West,
    /// The side toward higher `z`.
    North,
    /// The side toward higher `x`.
    East,
}

impl Edge {
    /// Clockwise from the south.
    pub const ALL: [Self; 4] = [Self::South, Self::West, Self::North, Self::East];

    /// The side across the tile.
    #[must_use]
    pub const fn opposite(self) -> Self {
        self.turned(Self::North)
    }

    /// Rotates this side of a south-facing object to where it is when the object faces `facing`.
    #[must_use]
    pub const fn turned(self, facing: Self) -> Self {
        Self::ALL[(self as usize + facing as usize) % 4]
    }

    /// The side by which a step `east` leaves a tile.
    pub(crate) const fn along_x(east: i32) -> Self {
        if east < 0 { Self::West } else { Self::East }
    }

    /// The side by which a step `north` leaves a tile.
    pub(crate) const fn along_z(north: i32) -> Self {
        if north < 0 { Self::South } else { Self::North }
    }
}

impl From<Edge> for Heading {
    fn from(edge: Edge) -> Self {
        [Self::South, Self::West, Self::North, Self::East][edge as usize]
    }
}

/// A set of [`Edge`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
pub struct Edges(u8);

impl Edges {
    /// Whether `edge` is in the set.
    pub const fn contains(self, edge: Edge) -> bool {
        self.0 & (1 << edge as u8) != 0
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Edge> {
        Edge::ALL.into_iter().filter(move |&edge| self.contains(edge))
    }
}

impl FromIterator<Edge> for Edges {
    fn from_iter<I: IntoIterator<Item = Edge>>(edges: I) -> Self {
        Self(edges.into_iter().fold(0, |set, edge| set | 1 << edge as u8))
    }
}

/// How many tiles something covers. Anything that moves has a square footprint.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct Footprint {
    /// From west to east.
    pub width: u8,
    /// From south to north.
    pub length: u8,
}

impl Default for Footprint {
    fn default() -> Self {
        Self::new(1, 1)
    }
}

impl Footprint {
    /// `width` from west to east, `length` from south to north.
    pub const fn new(width: u8, length: u8) -> Self {
        Self { width, length }
    }
}

/// A rectangle of tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
pub struct Area {
    /// Its south-west tile.
    pub corner: Tile,
    /// Its size.
    pub size: Footprint,
}

impl From<Tile> for Area {
    fn from(tile: Tile) -> Self {
        Self::new(tile, Footprint::default())
    }
}

impl Area {
    /// The area of `size` whose south-west tile is `corner`.
    pub const fn new(corner: Tile, size: Footprint) -> Self {
        Self { corner, size }
    }

    /// The square that reaches `radius`, at most 127, from `centre` on every side.
    pub fn around(centre: Tile, radius: u8) -> Self {
        let radius = radius.min(127);
        let (side, reach) = (2 * radius + 1, i32::from(radius));
        Self::new(centre.offset(-reach, -reach), Footprint::new(side, side))
    }

    /// Every tile in it, the nearest to `start` first.
    pub fn tiles_from(self, start: Tile) -> Vec<Tile> {
        let mut tiles: Vec<_> = self.tiles().collect();
        tiles.sort_by_key(|tile| (tile.x - start.x).pow(2) + (tile.z - start.z).pow(2));
        tiles
    }

    /// Its north-east tile.
    #[inline]
    pub fn far_corner(self) -> Tile {
        let span = |tiles: u8| i32::from(tiles.max(1)) - 1;
        self.corner.offset(span(self.size.width), span(self.size.length))
    }

    /// Every tile in it.
    pub fn tiles(self) -> impl Iterator<Item = Tile> {
        let (near, far) = (self.corner, self.far_corner());
        (near.z..=far.z).flat_map(move |z| (near.x..=far.x).map(move |x| Tile { x, z, ..near }))
    }

    /// Its tile that is nearest to `tile`.
    #[inline]
    pub fn nearest(self, tile: Tile) -> Tile {
        let (near, far) = (self.corner, self.far_corner());
        Tile { x: tile.x.clamp(near.x, far.x), z: tile.z.clamp(near.z, far.z), ..near }
    }

    /// Whether `tile` is in it.
    #[inline]
    pub fn contains(self, tile: Tile) -> bool {
        self.nearest(tile) == tile
    }

    /// The steps between the nearest tiles of the two: 0 if they overlap, `u32::MAX` across floors.
    #[inline]
    pub fn distance(self, other: Self) -> u32 {
        if self.corner.floor != other.corner.floor {
            return u32::MAX;
        }
        let (east, north) = self.gap(other);
        east.unsigned_abs().max(north.unsigned_abs())
    }

    /// The offset from this area's nearest tile to the other's.
    #[inline]
    pub(crate) fn gap(self, other: Self) -> (i32, i32) {
        let ours = self.nearest(other.corner);
        let theirs = other.nearest(ours);
        (theirs.x - ours.x, theirs.z - ours.z)
    }

    pub(crate) fn at(self, corner: Tile) -> Self {
        Self { corner, ..self }
    }
}
