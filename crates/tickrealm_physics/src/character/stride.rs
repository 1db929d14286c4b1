//! One step of a character, the same on the server and on the client that predicts it.

use bevy::prelude::*;
use bevy_rapier3d::{
    prelude::*,
    rapier::{
        self,
        control::{CharacterAutostep, CharacterCollision, KinematicCharacterController},
        pipeline::QueryPipeline,
    },
};
use serde::{Deserialize, Serialize};

use tickrealm_tiles::{Immobile, Pace};

use super::{bounds, inputs::MoveInput};
use crate::{colliders::character_groups, prelude::*};

/// The gap that is kept between a character and other colliders.
const SKIN: f32 = 0.02;
const MAX_FALL_SPEED: f32 = 40.0;
/// In radians a second.
const TURN_RATE: f32 = 14.0;

/// The position and velocity of a free character. On its player's client, this is the latest state from the server.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[non_exhaustive]
pub struct CharacterMotion {
    /// The position of its feet.
    #[serde(deserialize_with = "bounds::position")]
    pub position: Vec3,
    /// Its velocity before collisions, in tiles a second.
    #[serde(deserialize_with = "bounds::velocity")]
    pub velocity: Vec3,
    /// Whether it stands on something that is not too steep.
    pub grounded: bool,
    /// Radians anticlockwise from south.
    #[serde(deserialize_with = "bounds::angle")]
    pub(super) facing: f32,
    /// The sequence number of the last input that has been applied.
    pub(super) heeded: u32,
}

/// What a step depends on, besides the character.
#[derive(Clone, Copy)]
pub(super) struct StepContext {
    pub(super) gravity: f32,
    pub(super) seconds: f32,
    pub(super) floor: i16,
}

impl StepContext {
    pub(super) fn obstacles(self) -> QueryFilter<'static> {
        QueryFilter::new().groups(character_groups(self.floor)).exclude_sensors()
    }
}

/// What keeps a character from its usual speed.
pub(super) type Hindrance = (Option<&'static Pace>, Has<Immobile>);

impl FreeMovement {
    pub(super) fn hindered(&self, (pace, is_immobile): (Option<&Pace>, bool)) -> Self {
        Self {
            speed: self.speed * Pace::factor(pace, is_immobile),
            jump: if is_immobile { 0.0 } else { self.jump },
            ..*self
        }
    }

    pub(super) fn controller(&self, is_grounded: bool) -> KinematicCharacterController {
        let autostep = CharacterAutostep {
            max_height: CharacterLength::Absolute(self.step),
            min_width: CharacterLength::Absolute(self.radius),
            include_dynamic_bodies: false,
        };
        KinematicCharacterController {
            offset: CharacterLength::Absolute(SKIN),
            autostep: is_grounded.then_some(autostep),
            max_slope_climb_angle: self.slope.to_radians(),
            min_slope_slide_angle: self.slope.to_radians(),
            snap_to_ground: is_grounded.then_some(CharacterLength::Absolute(self.step)),
            ..default()
        }
    }
}

impl CharacterMotion {
    pub(super) fn at(position: Vec3) -> Self {
        Self { position, ..default() }
    }

    pub(crate) fn teleport_to(&mut self, position: Vec3) {
        *self = Self {
            facing: self.facing,
            heeded: self.heeded,
            ..Self::at(position + Vec3::Y * SKIN)
        };
    }

    pub(super) fn is_at_rest(&self) -> bool {
        self.grounded && self.velocity == Vec3::ZERO
    }

    pub(super) fn transform(&self) -> Transform {
        Transform::from_translation(self.position).with_rotation(Quat::from_rotation_y(self.facing))
    }

    pub(super) fn turn_toward(&mut self, direction_xz: Vec2, seconds: f32) {
        if direction_xz != Vec2::ZERO {
            self.facing = Vec2::from_angle(self.facing)
                .rotate_towards(direction_xz.yx(), TURN_RATE * seconds)
                .to_angle();
        }
    }

    pub(super) fn advance(
        &mut self,
        input: MoveInput,
        movement: &FreeMovement,
        StepContext { gravity, seconds, .. }: StepContext,
        scene: &QueryPipeline,
        on_touch: impl FnMut(CharacterCollision),
    ) {
        let level = self
            .velocity
            .xz()
            .move_towards(input.direction_xz() * movement.speed, movement.acceleration * seconds);
        let jumps = self.grounded && input.jump && movement.jump > 0.0;
        let rise_before =
            if jumps { (2.0 * gravity * movement.jump).sqrt() } else { self.velocity.y };
        let mut rise = (rise_before - gravity * seconds).max(-MAX_FALL_SPEED);
        // Rapier sometimes drops a step that presses into level ground. So walking uses ground snapping, not gravity.
        let is_walking = self.grounded && !jumps;
        let climb = if is_walking { 0.0 } else { rise_before.midpoint(rise) };
        let wanted = vec3(level.x, climb, level.y) * seconds;

        let start = rapier::math::Pose::from_translation(self.position);
        let controller = movement.controller(is_walking);
        let moved = controller.move_shape(
            seconds,
            scene,
            &*movement.capsule().raw,
            &start,
            wanted,
            on_touch,
        );
        // Standing still must not change the position, or it would be replicated to clients in every step.
        if !(self.is_at_rest() && moved.grounded && moved.translation.length() < SKIN / 10.0) {
            self.position += moved.translation;
        }
        self.grounded = moved.grounded && rise <= 0.0 && !self.is_on_a_cliff(movement, scene);
        if self.grounded || (wanted.y > 0.0 && moved.translation.y < wanted.y / 2.0) {
            rise = 0.0;
        }
        self.velocity = vec3(level.x, rise, level.y);
        self.turn_toward(input.direction_xz(), seconds);
    }

    /// Rapier counts any slope as ground. Without this check, a character could jump its way up a cliff.
    fn is_on_a_cliff(&self, movement: &FreeMovement, scene: &QueryPipeline) -> bool {
        let down =
            rapier::geometry::Ray::new(self.position + Vec3::Y * movement.radius, Vec3::NEG_Y);
        let below = scene.cast_ray_and_get_normal(&down, movement.height, true);
        below.is_some_and(|(_, hit)| {
            hit.time_of_impact > 0.0 && hit.normal.y.abs() < movement.slope.to_radians().cos()
        })
    }
}
