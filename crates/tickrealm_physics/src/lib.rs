//! What tiles cannot do: free movement, dynamic bodies, joints, vehicles and trigger volumes, on Rapier.
//!
//! Content asks for all of these, and the colliders of the map are built wherever they are needed. One
//! unit is a tile, and north is `-Z`. A plugin may use Rapier's components too, and run spatial queries with a
//! [`Probe`]:
//!
//! ```
//! use bevy::prelude::*;
//! use tickrealm_core::prelude::*;
//! use tickrealm_physics::prelude::*;
//!
//! fn mind_your_head(players: Query<(Entity, &CharacterMotion, &Location)>, probe: Probe, mut outbox: ResMut<Outbox>) {
//!     for (player, stride, place) in &players {
//!         let up = Ray3d::new(stride.position + Vec3::Y * 1.7, Dir3::Y);
//!         if probe.ray(up, 0.5, place.floor).is_some() {
//!             outbox.tell(player, "Mind your head.");
//!         }
//!     }
//! }
//!
//! let spec = SystemSpec::tick(TickStage::World, "my_game.headroom", "Warns of low beams.");
//! App::new().declare_system(spec, mind_your_head);
//! ```

mod body;
mod character;
mod colliders;
mod dormancy;
mod joint;
mod probe;
mod setup;
mod stepping;
mod systems;
mod tile_sync;
mod vehicle;
mod volume;

use bevy::prelude::*;
pub use bevy_rapier3d as rapier;
use tickrealm_core::{Needs, prelude::*};
use tickrealm_net::NetPlugin;
use tickrealm_tiles::TilesPlugin;

pub use crate::{colliders::floor_groups, prelude::*, probe::ProbeHit};

/// What most plugins need.
pub mod prelude {
    pub use crate::{
        PhysicsPlugin,
        character::{CharacterMotion, FreeMovement},
        colliders::NeedsGround,
        joint::JointBroke,
        probe::Probe,
        stepping::{PhysicsSettings, RAPIER},
        vehicle::{DRIVE, Dismount, Riding},
    };
    pub use tickrealm_tiles::{Steering, Visit, Visited};
}

/// Adds physics, and Rapier unless the app adds that itself. It needs `NetPlugin` and `TilesPlugin`.
#[derive(Debug, Default)]
pub struct PhysicsPlugin;

impl Plugin for PhysicsPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((
            setup::plugin,
            stepping::plugin,
            colliders::plugin,
            tile_sync::plugin,
            body::plugin,
            dormancy::plugin,
            joint::plugin,
            character::plugin,
            vehicle::plugin,
            volume::plugin,
        ));
    }

    fn finish(&self, app: &mut App) {
        Needs::of(self, app).plugin::<NetPlugin>().plugin::<TilesPlugin>();
        let role = app.world().get_resource::<Role>().copied().unwrap_or_default();
        // A server propagates transforms by itself.
        if role == Role::Server || Needs::of(self, app).plugin::<TransformPlugin>().are_met() {
            setup::install(app, role);
        }
    }
}

fn server_step(phase: Phase, name: &'static str, description: &'static str) -> SystemSpec {
    SystemSpec::step(phase, name, description).only_on(Role::Server)
}
