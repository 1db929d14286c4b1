//! Keeps the ground about the player built, in square chunks.

mod chunk;

use bevy::{light::NotShadowCaster, platform::collections::HashMap, prelude::*};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

pub(crate) use self::chunk::water_drop;
use self::chunk::{Chunk, SIDE};
use crate::{client_spec, rig::Materials};

/// In chunks. One more is kept, so that pacing over a border builds nothing.
const RADIUS: u8 = 3;
/// How many are built in a frame, beyond those that touch the player's.
const BUILDS_PER_FRAME: usize = 2;

pub(crate) fn plugin(app: &mut App) {
    app.declare_system(
        client_spec(
            Phase::Render,
            "presentation.terrain",
            "Builds the ground and walls near the player.",
        ),
        stream,
    );
}

fn stream(
    mut commands: Commands,
    mut built: Local<HashMap<Tile, Entity>>,
    mut meshes: ResMut<Assets<Mesh>>,
    player: Single<&Position, With<LocalPlayer>>,
    map: Res<WorldMap>,
    content: Res<Content>,
    materials: Res<Materials>,
) {
    let centre =
        Tile::new(player.x.div_euclid(SIDE), player.z.div_euclid(SIDE)).on_floor(player.floor);
    for (_, stale) in built
        .extract_if(|chunk, _| map.is_changed() || chunk.distance(centre) > u32::from(RADIUS) + 1)
    {
        commands.entity(stale).despawn();
    }

    let mut missing = Area::around(centre, RADIUS).tiles_from(centre);
    missing.retain(|chunk| !built.contains_key(chunk));
    let urgent = missing.iter().filter(|chunk| chunk.distance(centre) <= 1).count();
    for key in missing.into_iter().take(urgent + BUILDS_PER_FRAME) {
        let chunk = Chunk::build(Tile { x: key.x * SIDE, z: key.z * SIDE, ..key }, &map, &content);
        let root = commands.spawn((Transform::default(), Visibility::default())).id();
        for (triangles, material, casts_shadow) in [
            (chunk.ground, &materials.matte, false),
            (chunk.walls, &materials.matte, true),
            (chunk.water, &materials.water, false),
        ] {
            if let Some(mesh) = triangles.into_mesh() {
                commands
                    .spawn((
                        Mesh3d(meshes.add(mesh)),
                        MeshMaterial3d(material.clone()),
                        ChildOf(root),
                    ))
                    .insert_if(NotShadowCaster, || !casts_shadow);
            }
        }
        built.insert(key, root);
    }
}
