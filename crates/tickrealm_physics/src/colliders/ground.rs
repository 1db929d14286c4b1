//! Builds ground colliders around the entities that need them, and removes them elsewhere.

use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use bevy_rapier3d::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::{MapCursor, prelude::*};

use super::{
    BackgroundJob,
    chunk::{ChunkGeometry, SIDE, chunk_of, chunks_under, origin_of},
    floor_groups,
};

/// Radii in tiles around an entity: ground that must exist before it moves, that is built, and that is kept.
const NEEDED_RADIUS: i32 = 2;
const BUILD_RADIUS: i32 = 8;
const KEEP_RADIUS: i32 = 16;
const STARTS_PER_STEP: usize = 8;

/// Requests the map's colliders within 8 tiles of the entity's [`Location`]. Building them takes a few steps. Free
/// characters and bodies that are awake get this component automatically.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component)]
pub struct NeedsGround;

#[derive(Resource, Default)]
pub(crate) struct GroundColliders {
    chunks: HashMap<Tile, Chunk>,
    /// The chunks that were added or removed, and whose scenery colliders have not been updated yet.
    pub(super) changed: HashSet<Tile>,
}

struct Chunk {
    colliders: BackgroundJob<Vec<Collider>>,
    entities: Vec<Entity>,
    /// Whether the colliders of its scenery exist too.
    is_complete: bool,
}

fn chunks_around(
    &Location { x, z, floor }: &Location,
    tiles: i32,
) -> impl Iterator<Item = Tile> + use<> {
    let [low, high] = [-tiles, tiles].map(|by| chunk_of(Tile { x, z, floor }.offset(by, by)));
    let along = |from, to| (from..=to).step_by(SIDE as usize);
    along(low.x, high.x).flat_map(move |x| along(low.z, high.z).map(move |z| Tile { x, z, floor }))
}

impl GroundColliders {
    /// Whether something at `place` can move without passing through what is not built yet.
    pub(crate) fn is_ready(&self, place: &Location) -> bool {
        chunks_around(place, NEEDED_RADIUS)
            .all(|chunk| self.chunks.get(&chunk).is_some_and(|it| it.is_complete))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    /// Whether scenery that covers `area` should have a collider.
    pub(super) fn touches(&self, area: Area) -> bool {
        chunks_under(area).iter().any(|chunk| self.chunks.contains_key(chunk))
    }

    /// Records that all scenery colliders are up to date.
    pub(super) fn finish(&mut self) {
        self.changed.clear();
        self.chunks.values_mut().for_each(|it| it.is_complete = it.colliders.result().is_some());
    }
}

pub(super) fn update_colliders(
    mut commands: Commands,
    mut ground: ResMut<GroundColliders>,
    places: Query<&Location, With<NeedsGround>>,
    (map, mut cursor): (Res<WorldMap>, Local<MapCursor>),
    content: Res<Content>,
) {
    let GroundColliders { chunks, changed } = &mut *ground;
    let kept: HashSet<_> =
        places.iter().flat_map(|place| chunks_around(place, KEEP_RADIUS)).collect();
    let (changes, size) = (map.changes(&mut cursor), Footprint::new(SIDE as u8, SIDE as u8));
    let is_stale = |corner| changes.touch(Area::new(corner, size)) || !kept.contains(&corner);
    for (corner, stale) in chunks.extract_if(|&corner, _| is_stale(corner)) {
        stale.entities.into_iter().for_each(|entity| commands.entity(entity).despawn());
        changed.insert(corner);
    }
    for (&corner, chunk) in chunks.iter_mut() {
        if chunk.colliders.poll() {
            let place =
                (Transform::from_translation(origin_of(corner)), floor_groups(corner.floor));
            let colliders = chunk.colliders.result().into_iter().flatten();
            chunk.entities = colliders.map(|it| commands.spawn((it.clone(), place)).id()).collect();
            changed.insert(corner);
        }
    }

    let mut starts_left = STARTS_PER_STEP;
    for corner in places.iter().flat_map(|place| chunks_around(place, BUILD_RADIUS)) {
        if starts_left > 0 && !chunks.contains_key(&corner) {
            starts_left -= 1;
            let geometry = ChunkGeometry::of(corner, &map, &content);
            let colliders = BackgroundJob::start(|| geometry.into_colliders());
            chunks.insert(corner, Chunk { colliders, entities: Vec::new(), is_complete: false });
        }
    }
}
