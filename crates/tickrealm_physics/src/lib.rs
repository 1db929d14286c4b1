//! Runs Rapier in [`Phase::Physics`], once each fixed step, on servers and clients alike.
//!
//! Tiles decide the rules of walking and sight. Rapier is for what tiles cannot do, such as loose props.
//! Use its components as usual. To run before or after it, name the system [`RAPIER`]:
//!
//! ```
//! use bevy::prelude::*;
//! use tickrealm_core::{launch, prelude::*};
//! use tickrealm_physics::prelude::*;
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, TransformPlugin, CorePlugin::default(), PhysicsPlugin))
//!     .declare_system(
//!         SystemSpec::step(Phase::Physics, "my_game.read_contacts", "Reads contacts.").after(RAPIER).priority(1),
//!         || {},
//!     );
//! launch(app.world_mut()).unwrap();
//!
//! let registry = app.world().resource::<SystemRegistry>();
//! assert_eq!(registry.get(RAPIER).unwrap().phase(), Phase::Physics);
//! ```

use bevy::{prelude::*, transform::systems::mark_dirty_trees};
use bevy_rapier3d::{plugin::RapierTransformPropagateSet, prelude::*};
use tickrealm_core::prelude::*;

/// What most plugins need.
pub mod prelude {
    pub use crate::{PhysicsPlugin, RAPIER};
}

/// The name of Rapier's work in the system registry.
pub const RAPIER: &str = "rapier.step";

/// Adds Rapier. It needs Bevy's `TransformPlugin`.
#[derive(Debug, Default)]
pub struct PhysicsPlugin;

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct RapierSystems;

impl Plugin for PhysicsPlugin {
    fn build(&self, app: &mut App) {
        let own_sets = (PhysicsSet::SyncBackend, PhysicsSet::StepSimulation, PhysicsSet::Writeback);
        app.add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_schedule(FixedPostUpdate))
            .configure_sets(FixedPostUpdate, own_sets.in_set(RapierSystems))
            // Rapier propagates transforms without this, and so would miss a parent that has just moved.
            .add_systems(
                FixedPostUpdate,
                mark_dirty_trees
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
                    "physics.match_step",
                    "Gives Rapier the length of the step.",
                ),
                match_step,
            );
    }
}

fn match_step(mut mode: ResMut<TimestepMode>, time: Res<Time>) {
    let substeps = match *mode {
        TimestepMode::Fixed { substeps, .. } => substeps,
        _ => 1,
    };
    *mode = TimestepMode::Fixed { dt: time.delta_secs(), substeps };
}
