//! Free movement with client-side prediction. A client sends one input for each step and applies it at once. The server
//! runs the same steps, and its result is authoritative.

mod bounds;
mod controller;
mod inputs;
mod prediction;
mod stride;

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_net::prelude::*;
use tickrealm_tiles::prelude::*;

pub(crate) use self::inputs::InputQueue;
pub use self::stride::CharacterMotion;
use crate::{colliders::character_groups, prelude::*, server_step, tile_sync::FreeBody};

const PLAYER_CONTROLLER: &str = "physics.player_controller";
pub(crate) const CHARACTER_CONTROLLER: &str = "physics.character_controller";

/// Lets a player move freely instead of from tile to tile. It is read from their blueprint at each login.
///
/// A plugin may insert, change or remove it on the server.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct FreeMovement {
    /// How fast the character moves, in tiles a second. Default 4.5.
    #[serde(deserialize_with = "bounds::non_negative")]
    pub speed: f32,
    /// Speed gained or lost in a second. Default 40.
    #[serde(deserialize_with = "bounds::non_negative")]
    pub acceleration: f32,
    /// How high a jump goes, in tiles. Default 1.
    #[serde(deserialize_with = "bounds::non_negative")]
    pub jump: f32,
    /// The highest ledge that needs no jump, in tiles, from 0 to `height`. Default 0.35.
    #[serde(deserialize_with = "bounds::non_negative")]
    pub step: f32,
    /// The steepest slope that can be walked, in degrees. Default 45.
    #[serde(deserialize_with = "bounds::non_negative")]
    pub slope: f32,
    /// The radius of the character's body, which is a capsule, in tiles. Default 0.3.
    #[serde(deserialize_with = "bounds::non_negative")]
    pub radius: f32,
    /// The height of the character's body, in tiles, from twice `radius` to 10. Default 1.6.
    #[serde(deserialize_with = "bounds::non_negative")]
    pub height: f32,
    /// The mass with which the character pushes bodies. Default 70.
    pub mass: f32,
}

impl Default for FreeMovement {
    fn default() -> Self {
        Self {
            speed: 4.5,
            acceleration: 40.0,
            jump: 1.0,
            step: 0.35,
            slope: 45.0,
            radius: 0.3,
            height: 1.6,
            mass: 70.0,
        }
    }
}

impl Section for FreeMovement {
    type Of = Blueprint;

    fn check(&self, check: &mut Check) {
        check.within("speed", self.speed, 0.1..=15.0);
        check.within("acceleration", self.acceleration, 1.0..=1_000.0);
        check.within("jump", self.jump, 0.0..=10.0);
        check.within("slope", self.slope, 0.0..=85.0);
        check.within("radius", self.radius, 0.05..=2.0);
        check.within("height", self.height, 2.0 * self.radius..=10.0);
        check.within("step", self.step, 0.0..=self.height);
        check.within("mass", self.mass, 0.01..=100_000.0);
    }
}

impl FreeMovement {
    /// The character's collider. Its origin is at the feet.
    fn capsule(&self) -> Collider {
        Collider::capsule(Vec3::Y * self.radius, Vec3::Y * (self.height - self.radius), self.radius)
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_section::<FreeMovement>("free_movement")
        .replicate::<FreeMovement>("physics.free_movement", Audience::Owner)
        .replicate::<CharacterMotion>("physics.stride", Audience::Owner)
        .add_plugins((inputs::plugin, controller::plugin, prediction::plugin))
        .declare_system(
            server_step(
                Phase::Logic,
                "physics.free_players",
                "Lets players move freely if their blueprint says so.",
            ),
            grant_free_movement,
        )
        .declare_system(
            server_step(
                Phase::Logic,
                "physics.embody",
                "Gives a physics body to players who move freely or drive, and removes it afterwards.",
            )
            .priority(1),
            update_player_bodies,
        );
}

fn grant_free_movement(
    mut commands: Commands,
    arrivals: Query<(Entity, &FromBlueprint), (With<Player>, Added<FromBlueprint>)>,
    content: Res<Content>,
) {
    for (player, blueprint) in &arrivals {
        if let Some(&movement) = content.get::<FreeMovement>(blueprint.0) {
            commands.entity(player).insert_if_new(movement);
        }
    }
}

fn update_player_bodies(
    mut commands: Commands,
    freed: Query<
        (Entity, &Position, Option<&FreeMovement>, Option<&Transform>),
        Or<(Changed<FreeMovement>, Added<Riding>)>,
    >,
    grounded: Query<
        (Entity, &Position),
        (With<Player>, With<FreeBody>, Without<FreeMovement>, Without<Riding>),
    >,
) {
    for (player, at, movement, transform) in &freed {
        let stride = CharacterMotion::at(transform.map_or(Vec3::ZERO, |it| it.translation));
        commands
            .entity(player)
            .insert_if_new((
                FreeBody::default(),
                InputQueue::default(),
                CustomMovement::with_jumping(),
                stride,
                NeedsGround,
            ))
            .insert((
                RigidBody::KinematicPositionBased,
                movement.copied().unwrap_or_default().capsule(),
                character_groups(at.floor),
            ));
    }
    for (player, &at) in &grounded {
        commands
            .entity(player)
            .remove::<(
                FreeBody,
                Streamed,
                InputQueue,
                CustomMovement,
                CharacterMotion,
                NeedsGround,
                RigidBody,
                Collider,
            )>()
            .insert(at);
    }
}
