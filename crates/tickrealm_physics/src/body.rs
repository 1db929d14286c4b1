//! Dynamic rigid bodies, which the server simulates and streams to clients.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{server_step, tile_sync::FreeBody};

/// Makes the entity a body that falls, slides and can be pushed. Its shape is its `collider`, or else its model.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct DynamicBody {
    /// How heavy it is. By default, a character that moves freely has a mass of 70.
    pub(crate) mass: f32,
    /// How strongly it resists sliding.
    friction: f32,
    /// How much of its speed it keeps when it bounces.
    bounce: f32,
    /// How fast it slows down and stops spinning.
    drag: f32,
}

impl Default for DynamicBody {
    fn default() -> Self {
        Self { mass: 20.0, friction: 0.5, bounce: 0.0, drag: 0.1 }
    }
}

impl Section for DynamicBody {
    type Of = Blueprint;

    fn check(&self, check: &mut Check) {
        check.within("mass", self.mass, 0.01..=100_000.0);
        check.within("friction", self.friction, 0.0..=10.0);
        check.within("bounce", self.bounce, 0.0..=1.0);
        check.within("drag", self.drag, 0.0..=100.0);
    }

    fn spawn(&self, entity: &mut EntityWorldMut, _: &Content) {
        entity.insert(*self).insert_if_new((FreeBody::default(), SavedVelocity::default()));
    }
}

/// Rapier's `Velocity`, in a form that can be saved.
#[derive(Component, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct SavedVelocity {
    linear: Vec3,
    angular: Vec3,
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_section::<DynamicBody>("body")
        .declare_shared_state::<DynamicBody>("physics.loose", Audience::Everyone)
        .declare_unhashed_state::<SavedVelocity>("physics.momentum")
        .declare_system(
            server_step(
                Phase::Logic,
                "physics.loosen",
                "Adds Rapier's components to new dynamic bodies.",
            )
            .priority(1)
            .skip_when_empty::<With<DynamicBody>>(),
            add_rigid_bodies,
        )
        .declare_system(
            server_step(
                Phase::Physics,
                "physics.note_momentum",
                "Records the velocity of bodies for saving.",
            )
            .priority(20)
            .skip_when_empty::<With<DynamicBody>>(),
            save_velocity,
        );
}

/// A body starts disabled, since neither its collider nor the ground under it is built yet.
fn add_rigid_bodies(
    mut commands: Commands,
    bodies: Query<(Entity, &DynamicBody, &SavedVelocity), Changed<DynamicBody>>,
) {
    for (entity, dynamic, &SavedVelocity { linear, angular }) in &bodies {
        commands.entity(entity).insert((
            RigidBody::Dynamic,
            RigidBodyDisabled,
            Velocity { linear, angular },
            ColliderMassProperties::Mass(dynamic.mass),
            Friction::coefficient(dynamic.friction),
            Restitution { coefficient: dynamic.bounce, combine_rule: CoefficientCombineRule::Max },
            Damping { linear_damping: dynamic.drag, angular_damping: dynamic.drag },
            Ccd::enabled(),
        ));
    }
}

fn save_velocity(mut bodies: Query<(&Velocity, &mut SavedVelocity), Changed<Velocity>>) {
    for (&Velocity { linear, angular }, mut saved) in &mut bodies {
        saved.set_if_neq(SavedVelocity { linear, angular });
    }
}

/// Copies a body's velocity into its `Velocity` component. Rapier's plugin overwrites the body from that component
/// before each step, which would otherwise undo a direct impulse.
pub(crate) fn keep_impulse(
    body: &bevy_rapier3d::rapier::dynamics::RigidBody,
    velocity: &mut Velocity,
) {
    *velocity = Velocity { linear: body.linvel(), angular: body.angvel() };
}
