//! Keeps the ground built about whatever needs it, and nowhere else.

use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use bevy_rapier3d::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use super::{
    Preparation,
    chunk::{SIDE, Survey, chunk_of, chunks_under, origin_of},
    floor_groups,
};

/// In tiles about an entity: what must be there for it to move, what is built, and what is kept.
const NEEDED: i32 = 2;
const BUILT: i32 = 8;
const KEPT: i32 = 16;
const STARTS_PER_STEP: usize = 8;

/// Has the colliders of the map built within 8 tiles of the entity's [`Location`], which takes a few
/// steps. Free characters and bodies that are awake get it by themselves.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct NeedsGround;

#[derive(Resource, Default)]
pub(crate) struct StagedGround {
    chunks: HashMap<Tile, Chunk>,
    /// The chunks that have come or gone, and whose scenery is not yet seen to.
    pub(super) changed: HashSet<Tile>,
}

struct Chunk {
    colliders: Preparation<Vec<Collider>>,
    entities: Vec<Entity>,
    /// Whether its scenery is staged too.
    is_whole: bool,
}

fn chunks_about(
    &Location { x, z, floor }: &Location,
    tiles: i32,
) -> impl Iterator<Item = Tile> + use<> {
    let [low, high] = [-tiles, tiles].map(|by| chunk_of(Tile { x, z, floor }.offset(by, by)));
    let along = |from, to| (from..=to).step_by(SIDE as usize);
    along(low.x, high.x).flat_map(move |x| along(low.z, high.z).map(move |z| Tile { x, z, floor }))
}

impl StagedGround {
    /// Whether something at `place` can move without passing through what is not built yet.
    pub(crate) fn is_ready(&self, place: &Location) -> bool {
        chunks_about(place, NEEDED)
            .all(|chunk| self.chunks.get(&chunk).is_some_and(|it| it.is_whole))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    /// Whether scenery that covers `area` should have a collider.
    pub(super) fn touches(&self, area: Area) -> bool {
        chunks_under(area).iter().any(|chunk| self.chunks.contains_key(chunk))
    }

    /// Notes that all scenery is staged.
    pub(super) fn finish(&mut self) {
        self.changed.clear();
        self.chunks.values_mut().for_each(|it| it.is_whole = it.colliders.result().is_some());
    }
}

pub(super) fn stage(
    mut commands: Commands,
    mut ground: ResMut<StagedGround>,
    places: Query<&Location, With<NeedsGround>>,
    map: Res<WorldMap>,
    content: Res<Content>,
) {
    let StagedGround { chunks, changed } = &mut *ground;
    let kept: HashSet<_> = places.iter().flat_map(|place| chunks_about(place, KEPT)).collect();
    for (corner, stale) in chunks.extract_if(|corner, _| map.is_changed() || !kept.contains(corner))
    {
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
    for corner in places.iter().flat_map(|place| chunks_about(place, BUILT)) {
        if starts_left > 0 && !chunks.contains_key(&corner) {
            starts_left -= 1;
            let survey = Survey::of(corner, &map, &content);
            let colliders = Preparation::start(|| survey.into_colliders());
            chunks.insert(corner, Chunk { colliders, entities: Vec::new(), is_whole: false });
        }
    }
}
