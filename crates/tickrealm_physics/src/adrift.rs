//! Keeps the tile and the transform of a free body in agreement. The body leads, unless it is teleported.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;
use tickrealm_net::prelude::*;
use tickrealm_tiles::{drift_to, prelude::*};

use crate::{
    colliders::{character_groups, floor_groups},
    prelude::*,
    server_step,
};

/// Whatever sinks this far under the ground has slipped through it.
const DEEPEST: f32 = 3.0;

/// An entity whose transform decides its tile. It holds the tile as physics last gave it, so any other
/// [`Position`] is a teleport.
#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
#[require(Streamed)]
pub(crate) struct Adrift(pub(crate) Option<Tile>);

/// The first warp that a player has touched since the latest tick. They may be past it by the next.
#[derive(Component)]
struct Crossed(Tile);

pub(crate) fn plugin(app: &mut App) {
    app.declare_unhashed_state::<Adrift>("physics.adrift")
        .declare_system(
            SystemSpec::tick(
                TickStage::World,
                "physics.find_tiles",
                "Tells the tick which tile each free body is on.",
            )
            .priority(-150)
            .skip_when_empty::<With<Adrift>>(),
            find_tiles,
        )
        .declare_system(
            server_step(
                Phase::Logic,
                "physics.teleport",
                "Puts free bodies where the tick has sent them.",
            )
            .priority(2)
            .skip_when_empty::<With<Adrift>>(),
            teleport,
        )
        .declare_system(
            server_step(
                Phase::Physics,
                "physics.find_warps",
                "Notes the warps that free players cross.",
            )
            .priority(20)
            .skip_when_empty::<With<Stride>>(),
            find_warps,
        );
}

fn find_warps(
    mut commands: Commands,
    players: Query<(Entity, &Position, &Stride), Without<Crossed>>,
    collision: Res<Collision>,
) {
    for (player, at, stride) in &players {
        let under = WorldMap::tile_under(stride.position, at.floor);
        if under != at.tile() && collision.has_warp(under) {
            commands.entity(player).insert(Crossed(under));
        }
    }
}

fn find_tiles(
    mut commands: Commands,
    mut bodies: Query<
        (Entity, &mut Adrift, &Position, &Transform, Option<&Footprint>, Option<&Crossed>),
        Without<RigidBodyDisabled>,
    >,
    map: Res<WorldMap>,
) {
    for (entity, mut adrift, at, &Transform { translation, .. }, size, crossed) in &mut bodies {
        if crossed.is_some() {
            commands.entity(entity).remove::<Crossed>();
        }
        if adrift.0 != Some(at.tile()) {
            continue;
        }
        let under = WorldMap::tile_under(translation, at.floor);
        let ground = map.surface(under).filter(|_| translation.is_finite());
        if ground.is_none_or(|ground| translation.y < ground.height - DEEPEST) {
            adrift.0 = None;
            continue;
        }
        let Footprint { width, length, .. } = size.copied().unwrap_or_default();
        let to_corner = vec3(1.0 - f32::from(width), 0.0, f32::from(length) - 1.0) / 2.0;
        let tile =
            crossed.map_or(WorldMap::tile_under(translation + to_corner, at.floor), |it| it.0);
        if tile != at.tile() {
            adrift.0 = Some(tile);
            commands.entity(entity).queue(move |mut it: EntityWorldMut| drift_to(&mut it, tile));
        }
    }
}

fn teleport(
    mut commands: Commands,
    mut bodies: Query<(
        Entity,
        (&mut Adrift, &mut Streamed, &mut Transform),
        (&Position, Option<&Footprint>, Option<&Facing>, Has<Player>),
        (Option<&mut Velocity>, Option<&mut Stride>),
    )>,
    map: Res<WorldMap>,
) {
    for (entity, (mut adrift, mut streamed, mut transform), place, (velocity, stride)) in
        &mut bodies
    {
        let (at, size, facing, is_player) = place;
        if adrift.0 == Some(at.tile()) {
            continue;
        }
        let area = Area::new(at.tile(), size.copied().unwrap_or_default());
        *transform = map.stance(area, facing.copied().unwrap_or_default());
        let mut entity = commands.entity(entity);
        if adrift.0.replace(at.tile()).is_some() {
            entity.remove::<Riding>();
        }
        entity.remove::<Crossed>();
        streamed.teleport();
        entity.insert(if is_player { character_groups(at.floor) } else { floor_groups(at.floor) });
        if let Some(mut velocity) = velocity {
            *velocity = Velocity::zero();
        }
        if let Some(mut stride) = stride {
            stride.put(transform.translation);
        }
    }
}
