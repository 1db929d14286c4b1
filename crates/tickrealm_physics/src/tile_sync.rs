//! Keeps the tile and the transform of a free body in sync. The tile follows the transform, except on a teleport.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;
use tickrealm_net::prelude::*;
use tickrealm_tiles::{MapChanges, MapCursor, prelude::*, record_arrival};

use crate::{
    colliders::{character_groups, floor_groups},
    prelude::*,
    server_step,
};

/// A body this far under the ground has fallen through it.
const MAX_SINK_DEPTH: f32 = 3.0;

/// An entity whose transform decides its tile. It holds the tile that physics last set, so a [`Position`] that differs
/// from it means a teleport.
#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
#[require(Streamed)]
pub(crate) struct FreeBody(pub(crate) Option<Tile>);

/// The first warp that a player has touched since the latest tick. They may have passed it by the next tick.
#[derive(Component)]
struct CrossedWarp(Tile);

pub(crate) fn plugin(app: &mut App) {
    app.declare_unhashed_state::<FreeBody>("physics.adrift")
        .declare_system(
            SystemSpec::tick(
                TickStage::World,
                "physics.find_tiles",
                "Updates the tile of each free body from its transform.",
            )
            .priority(-150)
            .skip_when_empty::<With<FreeBody>>(),
            find_tiles,
        )
        .declare_system(
            server_step(
                Phase::Logic,
                "physics.teleport",
                "Moves free bodies that game logic has teleported.",
            )
            .priority(2)
            .skip_when_empty::<With<FreeBody>>(),
            teleport,
        )
        .declare_system(
            server_step(
                Phase::Physics,
                "physics.find_warps",
                "Records the warps that freely moving players cross.",
            )
            .priority(20)
            .skip_when_empty::<With<CharacterMotion>>(),
            find_warps,
        );
}

fn find_warps(
    mut commands: Commands,
    players: Query<(Entity, &Position, &CharacterMotion), Without<CrossedWarp>>,
    collision: Res<Collision>,
) {
    for (player, at, stride) in &players {
        let under = WorldMap::tile_under(stride.position, at.floor);
        if under != at.tile() && collision.has_warp(under) {
            commands.entity(player).insert(CrossedWarp(under));
        }
    }
}

fn find_tiles(
    mut commands: Commands,
    mut bodies: Query<
        (Entity, &mut FreeBody, &Position, &Transform, Option<&Footprint>, Option<&CrossedWarp>),
        Without<RigidBodyDisabled>,
    >,
    (map, mut cursor): (Res<WorldMap>, Local<MapCursor>),
) {
    let changes = map.changes(&mut cursor);
    for (entity, mut free_body, at, &Transform { translation, .. }, size, crossed) in &mut bodies {
        if crossed.is_some() {
            commands.entity(entity).remove::<CrossedWarp>();
        }
        if free_body.0 != Some(at.tile()) {
            continue;
        }
        let under = WorldMap::tile_under(translation, at.floor);
        let ground = map.surface(under).filter(|_| translation.is_finite());
        let has_sunk =
            ground.is_none_or(|it| translation.y < map.level(under) + it.height - MAX_SINK_DEPTH);
        // An edit may have put ground or a wall where the body is. The middle of its tile is clear of both.
        if has_sunk || (matches!(changes, MapChanges::Areas(_)) && changes.touch(under)) {
            free_body.0 = None;
            continue;
        }
        let Footprint { width, length, .. } = size.copied().unwrap_or_default();
        let to_corner = vec3(1.0 - f32::from(width), 0.0, f32::from(length) - 1.0) / 2.0;
        let tile =
            crossed.map_or(WorldMap::tile_under(translation + to_corner, at.floor), |it| it.0);
        if tile != at.tile() {
            free_body.0 = Some(tile);
            commands
                .entity(entity)
                .queue(move |mut it: EntityWorldMut| record_arrival(&mut it, tile));
        }
    }
}

fn teleport(
    mut commands: Commands,
    mut bodies: Query<(
        Entity,
        (&mut FreeBody, &mut Streamed, &mut Transform),
        (&Position, Option<&Footprint>, Option<&Facing>, Has<Player>),
        (Option<&mut Velocity>, Option<&mut CharacterMotion>),
    )>,
    map: Res<WorldMap>,
) {
    for (entity, (mut free_body, mut streamed, mut transform), place, (velocity, stride)) in
        &mut bodies
    {
        let (at, size, facing, is_player) = place;
        if free_body.0 == Some(at.tile()) {
            continue;
        }
        let area = Area::new(at.tile(), size.copied().unwrap_or_default());
        *transform = map.stance(area, facing.copied().unwrap_or_default());
        let mut entity = commands.entity(entity);
        if free_body.0.replace(at.tile()).is_some() {
            entity.remove::<Riding>();
        }
        entity.remove::<CrossedWarp>();
        streamed.teleport();
        entity.insert(if is_player { character_groups(at.floor) } else { floor_groups(at.floor) });
        if let Some(mut velocity) = velocity {
            *velocity = Velocity::zero();
        }
        if let Some(mut stride) = stride {
            stride.teleport_to(transform.translation);
        }
    }
}
