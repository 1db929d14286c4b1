//! The colliders of one square of the map.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_tiles::{Ground, Wall, prelude::*};

pub(super) const SIDE: i32 = 16;
pub(super) const WALL_THICKNESS: f32 = 0.16;
/// How far a wall reaches into the ground, so that no slope leaves a gap under it.
pub(super) const FOOTING_DEPTH: f32 = 1.0;
/// The height of the invisible walls that keep bodies out of water and inside the map.
const BARRIER_HEIGHT: f32 = 12.0;

/// The height of an obstacle that has no shape of its own. Both heights are above the default jump.
pub(super) fn default_height(blocks: Blocks) -> Option<f32> {
    match blocks {
        Blocks::Nothing => None,
        Blocks::Walking => Some(1.3),
        _ => Some(2.5),
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct WallHeight {
    /// How high it is for physics, from 0.05 to 100 tiles. Without it, the height depends on `blocks`: 2.5 for
    /// `WalkingAndSight`, 1.3 for `Walking`, and none for `Nothing`.
    height: Option<f32>,
}

impl Section for WallHeight {
    type Of = Wall;

    fn check(&self, check: &mut Check) {
        check.within("height", self.height.unwrap_or(1.0), 0.05..=100.0);
    }
}

/// The corner of the chunk that holds `tile`.
pub(super) fn chunk_of(tile: Tile) -> Tile {
    Tile { x: tile.x - tile.x.rem_euclid(SIDE), z: tile.z - tile.z.rem_euclid(SIDE), ..tile }
}

/// The chunk under each corner of `area`, which must be no larger than a chunk.
pub(super) fn chunks_under(area: Area) -> [Tile; 4] {
    let (near, far) = (area.corner, area.far_corner());
    [near, far, Tile { x: far.x, ..near }, Tile { z: far.z, ..near }].map(chunk_of)
}

/// The world position of a chunk's local origin.
pub(super) fn origin_of(chunk: Tile) -> Vec3 {
    vec3(chunk.x as f32, 0.0, -chunk.z as f32)
}

/// The data that a background thread needs to build a chunk's colliders, in the chunk's local space.
#[derive(Default)]
pub(super) struct ChunkGeometry {
    corners: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    /// The centre of each box's base, and its size.
    boxes: Vec<(Vec3, Vec3)>,
}

impl ChunkGeometry {
    pub(super) fn of(chunk: Tile, map: &WorldMap, content: &Content) -> Self {
        let square = |side: i32| Area::new(chunk, Footprint::new(side as u8, side as u8)).tiles();
        let is_open = |tile| {
            let ground = map.surface(tile).and_then(|it| content.get::<Ground>(it.ground));
            ground.is_some_and(|ground| ground.walkable)
        };
        let corner = |tile: Tile| {
            vec3((tile.x - chunk.x) as f32, map.corner_height(tile), (chunk.z - tile.z) as f32)
        };
        let mut geometry = Self { corners: square(SIDE + 1).map(corner).collect(), ..default() };
        for tile in square(SIDE) {
            let row = SIDE as u32 + 1;
            let first = (tile.z - chunk.z) as u32 * row + (tile.x - chunk.x) as u32;
            let point = |index: u32| geometry.corners[index as usize];
            let (south_west, south_east, north_west) =
                (point(first), point(first + 1), point(first + row));
            if is_open(tile) {
                geometry.triangles.extend([
                    [first, first + 1, first + row + 1],
                    [first, first + row + 1, first + row],
                ]);
            } else if Heading::ALL.iter().any(|&heading| is_open(tile.step(heading))) {
                geometry
                    .boxes
                    .push((south_east.midpoint(north_west), vec3(1.0, BARRIER_HEIGHT, 1.0)));
            }
            for (edge, end, width, length) in [
                (Edge::South, south_east, 1.0, WALL_THICKNESS),
                (Edge::West, north_west, WALL_THICKNESS, 1.0),
            ] {
                let height = map.wall(tile, edge).and_then(|wall| {
                    content
                        .get::<WallHeight>(wall)?
                        .height
                        .or(default_height(content.get::<Wall>(wall)?.blocks))
                });
                geometry.boxes.extend(
                    height.map(|height| (south_west.midpoint(end), vec3(width, height, length))),
                );
            }
        }
        geometry
    }

    pub(super) fn into_colliders(self) -> Vec<Collider> {
        let flags = TriMeshFlags::FIX_INTERNAL_EDGES;
        let ground = Collider::trimesh_with_flags(self.corners, self.triangles, flags).ok();
        let walls = (!self.boxes.is_empty()).then(|| standing_boxes(self.boxes));
        ground.into_iter().chain(walls).collect()
    }
}

/// A compound collider of boxes, each given as the centre of its base and its size. There must be at least one.
pub(super) fn standing_boxes(boxes: impl IntoIterator<Item = (Vec3, Vec3)>) -> Collider {
    let part = |(foot, size): (Vec3, Vec3)| {
        let shape = Collider::cuboid(size.x / 2.0, (size.y + FOOTING_DEPTH) / 2.0, size.z / 2.0);
        (foot + Vec3::Y * (size.y - FOOTING_DEPTH) / 2.0, Quat::IDENTITY, shape)
    };
    Collider::compound(boxes.into_iter().map(part).collect())
}
