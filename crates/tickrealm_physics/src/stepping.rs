//! Puts Rapier in the fixed step.

use bevy::{prelude::*, transform::systems::mark_dirty_trees};
use bevy_rapier3d::{plugin::RapierTransformPropagateSet, prelude::*};
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::{prelude::*, propagate_transforms};

use crate::setup::TimestepOwner;

/// The name of Rapier's work in the system registry.
pub const RAPIER: &str = "rapier.step";

/// Settings for physics.
#[derive(Resource, Clone, Copy, Debug, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PhysicsSettings {
    /// Downward acceleration, in tiles per second squared. Default 20.
    pub gravity: f32,
}

impl Default for PhysicsSettings {
    fn default() -> Self {
        Self { gravity: 20.0 }
    }
}

impl Settings for PhysicsSettings {
    fn check(&self, check: &mut Check) {
        check.within("gravity", self.gravity, 0.1..=100.0);
    }
}

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct RapierSystems;

pub(crate) fn plugin(app: &mut App) {
    let own_sets = (PhysicsSet::SyncBackend, PhysicsSet::StepSimulation, PhysicsSet::Writeback);
    app.declare_settings::<PhysicsSettings>("physics")
        .configure_sets(FixedPostUpdate, own_sets.in_set(RapierSystems))
        .configure_sets(
            FixedPostUpdate,
            RapierTransformPropagateSet.run_if(resource_equals(Role::Client)),
        )
        .add_systems(
            FixedPostUpdate,
            (
                // Rapier propagates transforms without this, and so would miss a parent that has just moved.
                mark_dirty_trees.run_if(resource_equals(Role::Client)),
                propagate_transforms.run_if(resource_equals(Role::Server)),
            )
                .in_set(PhysicsSet::SyncBackend)
                .before(RapierTransformPropagateSet),
        )
        .declare_engine_work(
            SystemSpec::step(Phase::Physics, RAPIER, "Steps Rapier's bodies."),
            RapierSystems,
        )
        .declare_system(
            SystemSpec::step(
                Phase::Physics,
                "physics.configure",
                "Gives Rapier the step's length, and gravity.",
            ),
            configure,
        );
}

fn configure(
    mut mode: ResMut<TimestepMode>,
    mut configuration: Single<&mut RapierConfiguration, With<DefaultRapierContext>>,
    settings: Res<PhysicsSettings>,
    (time, owner): (Res<Time>, Res<TimestepOwner>),
) {
    if *owner == TimestepOwner::App {
        return;
    }
    let substeps = match *mode {
        TimestepMode::Fixed { substeps, .. } => substeps,
        _ => 1,
    };
    *mode = TimestepMode::Fixed { dt: time.delta_secs(), substeps };
    configuration.gravity = Vec3::NEG_Y * settings.gravity;
}
