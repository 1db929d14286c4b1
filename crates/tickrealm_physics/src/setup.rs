//! Adds Rapier once all plugins are known, since the app may add its own before or after ours.

use bevy::{ecs::schedule::ScheduleLabel, prelude::*};
use bevy_rapier3d::{
    plugin::{RapierBevyComponentApply, RapierTransformPropagateSet, systems::sync_removals},
    prelude::*,
};
use tickrealm_core::{LaunchError, prelude::*};

type Rapier = RapierPhysicsPlugin<NoUserData>;

const SETS: [PhysicsSet; 3] =
    [PhysicsSet::SyncBackend, PhysicsSet::StepSimulation, PhysicsSet::Writeback];

/// Who chooses when Rapier steps, by how much, and with what gravity.
#[derive(Resource, PartialEq)]
pub(crate) enum TimestepOwner {
    Tickrealm,
    App,
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_system(
        SystemSpec::once("physics.find_rapier", "Refuses to start without Rapier.")
            .in_stage(LaunchStage::Setup),
        |world: &mut World| {
            if !world.contains_resource::<TimestepOwner>() {
                refuse(world, "`PhysicsPlugin` needs `App::finish` to be called before the launch");
            }
        },
    );
}

pub(crate) fn install(app: &mut App, role: Role) {
    // Rapier's plugin is generic over its hooks, so `is_plugin_added` could miss it. Look for its messages.
    let is_added = app.world().contains_resource::<Messages<CollisionEvent>>();
    if !is_added {
        app.add_plugins(Rapier::default().in_schedule(FixedPostUpdate));
    } else if role == Role::Server {
        move_to_fixed_step(app);
    }
    // A client only runs spatial queries, which work under any timestep.
    let is_left_alone = is_added && role == Role::Client;
    app.init_resource::<TimestepMode>().insert_resource(if is_left_alone {
        TimestepOwner::App
    } else {
        TimestepOwner::Tickrealm
    });
}

fn move_to_fixed_step(app: &mut App) {
    let mut schedules = app.world_mut().resource_mut::<Schedules>();
    let home = schedules
        .iter_mut()
        .map(|it| it.1)
        .find(|schedule| schedule.graph().system_sets.contains(RapierBevyComponentApply));
    if let Some(home) = home {
        if home.label() == FixedPostUpdate.intern() {
            return;
        }
        for set in SETS {
            home.configure_sets(set.run_if(|| false));
        }
    }
    if !app.is_plugin_added::<Rapier>() {
        let why =
            "on a server, a `RapierPhysicsPlugin` with hooks needs `.in_schedule(FixedPostUpdate)`";
        return refuse(app.world_mut(), why);
    }
    let [sync, step, writeback] = SETS;
    let inner_sets = (RapierTransformPropagateSet, RapierBevyComponentApply);
    app.configure_sets(FixedPostUpdate, inner_sets.in_set(sync.clone()))
        .configure_sets(FixedPostUpdate, (sync, step, writeback).chain())
        // A frame may have no step, and removals would be missed.
        .add_systems(PostUpdate, sync_removals);
    for set in SETS {
        app.add_systems(FixedPostUpdate, Rapier::get_systems(set));
    }
}

fn refuse(world: &mut World, why: &'static str) {
    LaunchError::raise(world, std::io::Error::other(why));
}
