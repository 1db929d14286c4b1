//! The triangles of one square of the map.

use bevy::prelude::*;
use tickrealm_art::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::Dice;
use tickrealm_tiles::prelude::*;

use crate::facets::{Triangles, linear};

pub(super) const SIDE: i32 = 16;

/// Of a ground's `depth`, how far down its water is, and its bed.
const WATER_SHARE: f32 = 0.5;
const BED_SHARE: f32 = 2.0;
const WATER_OPACITY: f32 = 0.8;
/// Anticlockwise from above, from the south-west.
const CORNERS: [(i32, i32); 4] = [(0, 0), (1, 0), (1, 1), (0, 1)];

#[derive(Default)]
pub(super) struct Chunk {
    pub(super) ground: Triangles,
    pub(super) water: Triangles,
    pub(super) walls: Triangles,
}

/// Where four tiles meet.
#[derive(Clone, Copy)]
struct Corner {
    point: Vec3,
    sunk: f32,
    /// The mean of the soft, dry ground there.
    blend: Option<LinearRgba>,
}

fn look_at(tile: Tile, map: &WorldMap, content: &Content) -> Option<GroundLook> {
    content.get(map.surface(tile)?.ground).copied()
}

/// How far the water of `tile`, if it has any, lies below the map's height.
pub(crate) fn water_drop(tile: Tile, map: &WorldMap, content: &Content) -> f32 {
    look_at(tile, map, content).map_or(0.0, |look| look.depth * WATER_SHARE)
}

impl Corner {
    fn south_west_of(tile: Tile, map: &WorldMap, content: &Content) -> Self {
        let looks = CORNERS.map(|(east, north)| look_at(tile.offset(-east, -north), map, content));
        let looks = looks.iter().flatten();
        let soft: Vec<_> = looks
            .clone()
            .filter(|it| !it.sharp && it.depth == 0.0)
            .map(|it| linear(it.color))
            .collect();
        Self {
            point: vec3(tile.x as f32, map.corner_height(tile), -tile.z as f32),
            sunk: looks.map(|it| it.depth).reduce(f32::min).unwrap_or_default() * BED_SHARE,
            blend: soft
                .iter()
                .copied()
                .reduce(|sum, next| sum + next)
                .map(|sum| sum / soft.len() as f32),
        }
    }
}

impl Chunk {
    pub(super) fn build(origin: Tile, map: &WorldMap, content: &Content) -> Self {
        let square = |side: i32| Area::new(origin, Footprint::new(side as u8, side as u8)).tiles();
        let grid: Vec<_> =
            square(SIDE + 1).map(|tile| Corner::south_west_of(tile, map, content)).collect();
        let mut chunk = Self::default();
        for tile in square(SIDE) {
            let corners = CORNERS.map(|(east, north)| {
                grid[((tile.z - origin.z + north) * (SIDE + 1) + tile.x - origin.x + east) as usize]
            });
            if let Some(look) = look_at(tile, map, content) {
                chunk.add_ground(tile, look, corners);
            }
            for (edge, end) in [(Edge::South, corners[1]), (Edge::West, corners[3])] {
                let model =
                    map.wall(tile, edge).and_then(|wall| content.get::<WallLook>(wall)?.model);
                for part in model.map(|model| Look::of(model).parts(content)).unwrap_or_default() {
                    // Sheared to the slope, so that posts stay upright and neighbours meet.
                    let (start, along) = (corners[0].point, end.point - corners[0].point);
                    let across = along.cross(Vec3::Y);
                    chunk.walls.add_part(&part, |at| {
                        start + along * (at.x + 0.5) + Vec3::Y * at.y + across * at.z
                    });
                }
            }
        }
        chunk
    }

    fn add_ground(&mut self, tile: Tile, look: GroundLook, corners: [Corner; 4]) {
        let own = linear(look.color);
        let mut dice = Dice::new(
            (u64::from(tile.x.cast_unsigned()) << 32) | u64::from(tile.z.cast_unsigned()),
        );
        let mut shade = 1.0;
        let first = dice.roll(0..=1) as usize;
        for half in [[0, 1, 2], [2, 3, 0]] {
            // Paving varies by the slab, and soft ground by the facet.
            if half[0] == 0 || !look.sharp {
                shade = 1.0 + dice.offset(6) as f32 / 100.0;
            }
            let half = half.map(|at| corners[(first + at) % 4]);
            self.ground.add(half.map(|corner| {
                let color = corner
                    .blend
                    .filter(|_| !look.sharp || look.depth > 0.0)
                    .unwrap_or(if look.depth > 0.0 { own * 0.5 } else { own });
                (corner.point - Vec3::Y * corner.sunk, (color * shade).with_alpha(1.0))
            }));
            if look.depth > 0.0 {
                let color = (own * shade).with_alpha(WATER_OPACITY);
                self.water.add(
                    half.map(|corner| (corner.point - Vec3::Y * look.depth * WATER_SHARE, color)),
                );
            }
        }
    }
}
