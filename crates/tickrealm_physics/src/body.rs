//! Loose bodies, which the server moves and streams to clients.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{adrift::Adrift, server_step};

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Loose {
    pub(crate) mass: f32,
    friction: f32,
    bounce: f32,
    drag: f32,
}

impl Default for Loose {
    fn default() -> Self {
        Self { mass: 20.0, friction: 0.5, bounce: 0.0, drag: 0.1 }
    }
}

impl Section for Loose {
    type Of = Blueprint;

    fn check(&self, check: &mut Check) {
        check.within("mass", self.mass, 0.01..=100_000.0);
        check.within("friction", self.friction, 0.0..=10.0);
        check.within("bounce", self.bounce, 0.0..=1.0);
        check.within("drag", self.drag, 0.0..=100.0);
    }

    fn spawn(&self, entity: &mut EntityWorldMut, _: &Content) {
        entity.insert(*self).insert_if_new((Adrift::default(), Momentum::default()));
    }
}

/// Rapier's `Velocity`, in a form that can be saved.
#[derive(Component, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Momentum {
    linear: Vec3,
    angular: Vec3,
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_section::<Loose>("body")
        .declare_shared_state::<Loose>("physics.loose", Audience::Everyone)
        .declare_unhashed_state::<Momentum>("physics.momentum")
        .declare_system(
            server_step(Phase::Logic, "physics.loosen", "Hands new loose bodies to Rapier.")
                .priority(1)
                .skip_when_empty::<With<Loose>>(),
            loosen,
        )
        .declare_system(
            server_step(
                Phase::Physics,
                "physics.note_momentum",
                "Notes how bodies move, for the save.",
            )
            .priority(20)
            .skip_when_empty::<With<Loose>>(),
            note_momentum,
        );
}

/// A body starts asleep, since it has neither its shape nor ground to stand on.
fn loosen(mut commands: Commands, bodies: Query<(Entity, &Loose, &Momentum), Changed<Loose>>) {
    for (entity, loose, &Momentum { linear, angular }) in &bodies {
        commands.entity(entity).insert((
            RigidBody::Dynamic,
            RigidBodyDisabled,
            Velocity { linear, angular },
            ColliderMassProperties::Mass(loose.mass),
            Friction::coefficient(loose.friction),
            Restitution { coefficient: loose.bounce, combine_rule: CoefficientCombineRule::Max },
            Damping { linear_damping: loose.drag, angular_damping: loose.drag },
            Ccd::enabled(),
        ));
    }
}

fn note_momentum(mut bodies: Query<(&Velocity, &mut Momentum), Changed<Velocity>>) {
    for (&Velocity { linear, angular }, mut momentum) in &mut bodies {
        momentum.set_if_neq(Momentum { linear, angular });
    }
}

/// Rapier's plugin writes `Velocity` over its bodies before each step, which would undo a direct impulse.
pub(crate) fn keep_impulse(
    body: &bevy_rapier3d::rapier::dynamics::RigidBody,
    velocity: &mut Velocity,
) {
    *velocity = Velocity { linear: body.linvel(), angular: body.angvel() };
}
