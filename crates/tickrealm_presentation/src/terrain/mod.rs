//! Streams the ground around the player, in square chunks that are built in background tasks.

mod chunk_data;
mod ground;
mod props;

use bevy::{
    light::NotShadowCaster,
    platform::collections::HashMap,
    prelude::*,
    tasks::{AsyncComputeTaskPool, Task, futures::check_ready},
};
use tickrealm_content::prelude::*;
use tickrealm_core::{FloorStacks, prelude::*};
use tickrealm_input::Viewpoint;
use tickrealm_tiles::{MapCursor, prelude::*};

pub(crate) use self::chunk_data::water_drop;
use self::chunk_data::{ChunkData, SIDE};
use crate::systems::BUILD_TERRAIN;
use crate::{
    ShownFloors, client_spec, facets::Triangles, graphics::GraphicsDetail,
    material::ShapeMaterials, prelude::*,
};

/// In chunks. One more ring is kept, so that walking back and forth over a border rebuilds nothing.
const RADIUS: u8 = 3;
/// How many chunks may be building at once. It also bounds what one frame sends to the GPU.
const MAX_TASKS: usize = 6;

#[derive(Default)]
struct Layers {
    /// What casts no shadow.
    ground: Triangles,
    water: Triangles,
    walls: Triangles,
}

#[derive(Default)]
struct Chunk {
    shown: Option<Entity>,
    /// Whether what is shown, or being made, has fine edges and cover.
    is_fine: bool,
    /// Whether the map has changed since. The old chunk is shown until the new one is ready.
    is_stale: bool,
    task: Option<Task<[Option<Mesh>; 3]>>,
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_system(
        client_spec(
            Phase::Render,
            BUILD_TERRAIN,
            "Builds the ground, water, plants and walls near the player.",
        ),
        stream,
    );
}

fn stream(
    mut commands: Commands,
    (mut chunks, mut cursor): (Local<HashMap<Tile, Chunk>>, Local<MapCursor>),
    (mut meshes, mut loading): (ResMut<Assets<Mesh>>, ResMut<Loading>),
    mut roots: Query<&mut Visibility>,
    (viewpoint, stacks, shown_floors): (Viewpoint, Res<FloorStacks>, Res<ShownFloors>),
    (map, content, materials, detail): (
        Res<WorldMap>,
        Res<Content>,
        Res<ShapeMaterials>,
        Res<GraphicsDetail>,
    ),
) {
    let Some(here) = viewpoint.tile() else { return };
    let centre = Tile { x: here.x.div_euclid(SIDE), z: here.z.div_euclid(SIDE), ..here };
    let distance = |key: Tile| key.on_floor(centre.floor).distance(centre);
    let floors = *shown_floors.start()..=*stacks.around(here.floor).end();
    let is_far = |key: Tile| distance(key) > u32::from(RADIUS) + 1 || !floors.contains(&key.floor);
    for far in chunks.extract_if(|&key, _| is_far(key)).filter_map(|(_, it)| it.shown) {
        commands.entity(far).despawn();
    }

    let changes = map.changes(&mut cursor);
    for (&key, chunk) in chunks.iter_mut() {
        let visibility = if shown_floors.contains(&key.floor) {
            Visibility::Inherited
        } else {
            Visibility::Hidden
        };
        chunk.is_stale |= changes.touch(area_of_chunk(key));
        if let Some(layers) = chunk.task.as_mut().and_then(check_ready) {
            chunk.task = None;
            let layers = layers.map(|it| Some(Mesh3d(meshes.add(it?))));
            let root = show(&mut commands, layers, visibility, &materials);
            chunk.shown.replace(root).into_iter().for_each(|old| commands.entity(old).despawn());
        } else if let Some(mut root) = chunk.shown.and_then(|it| roots.get_mut(it).ok()) {
            root.set_if_neq(visibility);
        }
    }

    let mut busy = chunks.values().filter(|it| it.task.is_some()).count();
    let near = Area::around(centre, RADIUS).tiles_from(centre).into_iter();
    let wanted: Vec<_> =
        near.flat_map(|key| floors.clone().map(move |it| key.on_floor(it))).collect();
    let mut ready = 0;
    for &key in &wanted {
        let chunk = chunks.entry(key).or_default();
        let is_fine =
            distance(key) < detail.fine_chunks + u32::from(chunk.is_fine) && detail.fine_chunks > 0;
        let is_due = chunk.shown.is_none() || chunk.is_fine != is_fine || chunk.is_stale;
        if is_due && chunk.task.is_none() && busy < MAX_TASKS {
            let data = ChunkData::new(area_of_chunk(key).corner, &map, &content);
            (chunk.is_fine, chunk.is_stale) = (is_fine, false);
            // Most of an upper floor is air.
            if data.is_empty() {
                let root = show(&mut commands, default(), default(), &materials);
                chunk
                    .shown
                    .replace(root)
                    .into_iter()
                    .for_each(|old| commands.entity(old).despawn());
            } else {
                chunk.task =
                    Some(AsyncComputeTaskPool::get().spawn(async move { build(&data, is_fine) }));
                busy += 1;
            }
        }
        ready += usize::from(!is_due && chunk.task.is_none());
    }
    let has_ground =
        viewpoint.free().is_some() || chunks.get(&centre).is_some_and(|it| it.shown.is_some());
    loading.set_ground_progress(ready, wanted.len(), has_ground);
}

fn area_of_chunk(key: Tile) -> Area {
    Area::new(
        Tile { x: key.x * SIDE, z: key.z * SIDE, ..key },
        Footprint::new(SIDE as u8, SIDE as u8),
    )
}

fn build(data: &ChunkData, is_fine: bool) -> [Option<Mesh>; 3] {
    let mut layers = Layers::default();
    ground::add_ground(data, is_fine, &mut layers);
    props::add_walls(data, &mut layers.walls);
    if is_fine {
        props::scatter_cover(data, &mut layers.ground);
    }
    [layers.ground, layers.water, layers.walls].map(Triangles::into_mesh)
}

fn show(
    commands: &mut Commands,
    meshes: [Option<Mesh3d>; 3],
    visibility: Visibility,
    materials: &ShapeMaterials,
) -> Entity {
    let root = commands.spawn((Transform::default(), visibility)).id();
    let styles = [(&materials.solid, false), (&materials.water, false), (&materials.solid, true)];
    for (mesh, (material, casts_shadow)) in meshes.into_iter().zip(styles) {
        if let Some(mesh) = mesh {
            commands
                .spawn((mesh, material.clone(), ChildOf(root)))
                .insert_if(NotShadowCaster, || !casts_shadow);
        }
    }
    root
}
