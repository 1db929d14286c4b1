//! One square of the map, copied so that another thread can build it.

use bevy::prelude::*;
use tickrealm_art::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::{Ground, Surface, Wall, prelude::*};

use crate::material::linear;

pub(super) const SIDE: i32 = 16;
/// With a border of one tile.
const SPAN: i32 = SIDE + 2;
/// How far the water surface lies below the land, as a fraction of the ground's `depth`.
pub(super) const WATER_LEVEL_FRACTION: f32 = 0.5;

/// How far the water of `tile`, if it has any, lies below the map's height.
pub(crate) fn water_drop(tile: Tile, map: &WorldMap, content: &Content) -> f32 {
    let look = map.surface(tile).and_then(|it| content.get::<GroundLook>(it.ground));
    look.map_or(0.0, |look| look.depth * WATER_LEVEL_FRACTION)
}

/// Coordinates count tiles east and north from the chunk's south-west tile.
pub(super) struct ChunkData {
    pub(super) origin: Tile,
    pub(super) content: Content,
    pub(super) walls: Vec<(IVec2, IVec2, Id<Wall>)>,
    /// The height of its floor. Above 0, its ground is a deck with air under it.
    pub(super) level: f32,
    surfaces: Vec<Option<Surface>>,
}

/// The ground at a corner of a tile, the middle of an edge, or the middle of a tile.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct GroundVertex {
    pub(super) point: Vec3,
    /// How far below `point` the bed of the water is.
    pub(super) sunk: f32,
    /// The mean colour of the dry grounds that touch it and are not `sharp`.
    pub(super) blend: Option<LinearRgba>,
}

pub(super) fn square(from: i32, side: i32) -> impl Iterator<Item = IVec2> + Clone {
    (0..side * side).map(move |at| ivec2(at % side, at / side) + from)
}

impl ChunkData {
    pub(super) fn new(origin: Tile, map: &WorldMap, content: &Content) -> Self {
        let tile = |at: IVec2| origin.offset(at.x, at.y);
        let edges = square(0, SIDE)
            .flat_map(|at| [(at, Edge::South, IVec2::X), (at, Edge::West, IVec2::Y)]);
        Self {
            origin,
            content: content.clone(),
            level: map.level(origin),
            walls: edges
                .filter_map(|(at, edge, along)| Some((at, at + along, map.wall(tile(at), edge)?)))
                .collect(),
            surfaces: square(-1, SPAN).map(|at| map.surface(tile(at))).collect(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.walls.is_empty() && self.surfaces.iter().all(Option::is_none)
    }

    pub(super) fn tile(&self, at: IVec2) -> Tile {
        self.origin.offset(at.x, at.y)
    }

    fn surface(&self, at: IVec2) -> Option<Surface> {
        self.surfaces[((at.y + 1) * SPAN + at.x + 1) as usize]
    }

    pub(super) fn ground(&self, at: IVec2) -> Option<Id<Ground>> {
        Some(self.surface(at)?.ground)
    }

    pub(super) fn look(&self, at: IVec2) -> Option<&GroundLook> {
        self.content.get(self.ground(at)?)
    }

    /// The look of the water that a tile is, or that it is a bridge over.
    pub(super) fn water(&self, at: IVec2) -> Option<&GroundLook> {
        let look = self.look(at)?;
        look.spans.map_or(Some(look), |it| self.content.get(it)).filter(|it| it.depth > 0.0)
    }

    /// The south-west corner of a tile, as [`WorldMap::corner_height`] has it.
    pub(super) fn corner(&self, at: IVec2) -> Vec3 {
        let heights = square(-1, 2).filter_map(|step| Some(self.surface(at + step)?.height));
        let (height, tile) =
            (heights.clone().sum::<f32>() / heights.count().max(1) as f32, self.tile(at));
        vec3(tile.x as f32, self.level + height, -tile.z as f32)
    }

    /// Takes a point of a model that is centred on a tile to the world, sheared to the slope.
    pub(super) fn slope(&self, at: IVec2) -> impl Fn(Vec3) -> Vec3 + use<> {
        let [a, b, c, d] =
            [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|it| self.corner(at + it));
        move |point| {
            let (east, north) = (point.x + 0.5, 0.5 - point.z);
            a.lerp(b, east).lerp(c.lerp(d, east), north) + Vec3::Y * point.y
        }
    }

    /// `halves` counts in half tiles.
    pub(super) fn vertex(&self, halves: IVec2) -> GroundVertex {
        let touching = square(-1, 2).map(|step| (halves + step) >> 1);
        let corners = square(0, 2).map(|step| self.corner((halves + step) >> 1));
        let depths = touching.clone().filter_map(|at| Some(self.water(at)?.depth));
        let wetness = depths.clone().count() as f32 / 4.0;
        let soft =
            touching.filter_map(|at| self.look(at)).filter(|it| !it.sharp && it.depth == 0.0);
        let sum = soft.clone().map(|it| linear(it.color)).reduce(|sum, next| sum + next);
        GroundVertex {
            point: corners.sum::<Vec3>() / 4.0,
            // This makes the shore pass through the middles of edges, and cut across the corners of tiles.
            sunk: depths.fold(0.0, f32::max) * (3.0 * wetness - 0.9).max(0.0),
            blend: sum.map(|sum| sum / soft.count() as f32),
        }
    }
}
