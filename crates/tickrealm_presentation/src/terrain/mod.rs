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
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

pub(crate) use self::chunk_data::water_drop;
use self::chunk_data::{ChunkData, SIDE};
use crate::systems::BUILD_TERRAIN;
use crate::{
    client_spec, facets::Triangles, graphics::GraphicsDetail, material::ShapeMaterials, prelude::*,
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
    mut chunks: Local<HashMap<Tile, Chunk>>,
    (mut meshes, mut loading): (ResMut<Assets<Mesh>>, ResMut<Loading>),
    player: Single<&Position, With<LocalPlayer>>,
    (map, content, materials, detail): (
        Res<WorldMap>,
        Res<Content>,
        Res<ShapeMaterials>,
        Res<GraphicsDetail>,
    ),
) {
    let centre =
        Tile::new(player.x.div_euclid(SIDE), player.z.div_euclid(SIDE)).on_floor(player.floor);
    let is_stale = |key: &Tile| map.is_changed() || key.distance(centre) > u32::from(RADIUS) + 1;
    for stale in chunks.extract_if(|key, _| is_stale(key)).filter_map(|(_, it)| it.shown) {
        commands.entity(stale).despawn();
    }

    for chunk in chunks.values_mut() {
        if let Some(layers) = chunk.task.as_mut().and_then(check_ready) {
            chunk.task = None;
            let root =
                show(&mut commands, layers.map(|it| Some(Mesh3d(meshes.add(it?)))), &materials);
            chunk.shown.replace(root).into_iter().for_each(|old| commands.entity(old).despawn());
        }
    }

    let mut busy = chunks.values().filter(|it| it.task.is_some()).count();
    let (wanted, mut ready) = (Area::around(centre, RADIUS).tiles_from(centre), 0);
    for &key in &wanted {
        let chunk = chunks.entry(key).or_default();
        let is_fine = key.distance(centre) < detail.fine_chunks + u32::from(chunk.is_fine)
            && detail.fine_chunks > 0;
        let is_due = chunk.shown.is_none() || chunk.is_fine != is_fine;
        if is_due && chunk.task.is_none() && busy < MAX_TASKS {
            let data =
                ChunkData::new(Tile { x: key.x * SIDE, z: key.z * SIDE, ..key }, &map, &content);
            chunk.task =
                Some(AsyncComputeTaskPool::get().spawn(async move { build(&data, is_fine) }));
            (chunk.is_fine, busy) = (is_fine, busy + 1);
        }
        ready += usize::from(!is_due && chunk.task.is_none());
    }
    loading.set_ground_progress(ready, wanted.len(), chunks[&centre].shown.is_some());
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
    materials: &ShapeMaterials,
) -> Entity {
    let root = commands.spawn((Transform::default(), Visibility::default())).id();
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
