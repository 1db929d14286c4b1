//! Actors' intents, and the systems that carry them out.

mod custom_movement;
mod effects;
mod energy;
mod intent;
mod movement;
mod pace;
mod screen;
mod verbs;
mod wander;

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;

pub(crate) use self::movement::{LastTurn, Movement};
pub use self::{
    custom_movement::{CustomMovement, Passenger, Steering, record_arrival},
    energy::{RunEnergy, RunEnergySettings, RunLoad, SetRunning},
    intent::{Focus, Follow, Intent, Interact, Walk, target_for},
    movement::{Trail, tiles_crossed},
    pace::{Immobile, MOVE, Pace},
    screen::{CloseScreen, DeclareScreen, OpenScreen, ScreenCommands, Screens},
    verbs::{Attempt, DeclareVerb, Interacted, Offer, Progress, Verb, VerbContext, Verbs},
    wander::Wander,
};

/// Walking and running. Full run energy is 10,000.
#[derive(Resource, Clone, Copy, Debug, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MovementSettings {
    /// How many tiles a walking player, or any mob, moves in a tick. Default 1.
    pub walk_steps: u8,
    /// How many tiles a running player moves in a tick, from `walk_steps` to 8. Default 2.
    pub run_steps: u8,
    /// The energy spent on a tick of running with no load, up to 10,000. Default 60.
    pub run_cost: u32,
    /// What the heaviest load adds to `run_cost`, up to 10,000. Default 67.
    pub load_cost: u32,
    /// The energy regained on a tick without running, up to 10,000. Agility adds to it. Default 15.
    pub rest_gain: u32,
    /// How load and agility affect the cost and the gain.
    pub exertion: RunEnergySettings,
    /// A bank, shop, trade or conversation closes when the player is more than this many tiles from what opened it.
    /// Default 2.
    pub screen_tiles: u8,
    /// The most player routes searched in one tick. Further players wait for the next tick. Default 4,000.
    pub routes_per_tick: u32,
    /// The most routes searched in one tick for mobs that a behavior tree sends somewhere. Default 200.
    pub mob_routes_per_tick: u32,
    /// Ticks after which a wandering mob that cannot walk home is teleported there. Default 500.
    pub stray_ticks: u32,
}

impl Default for MovementSettings {
    fn default() -> Self {
        Self {
            walk_steps: 1,
            run_steps: 2,
            run_cost: 60,
            load_cost: 67,
            rest_gain: 15,
            exertion: default(),
            screen_tiles: 2,
            routes_per_tick: 4_000,
            mob_routes_per_tick: 200,
            stray_ticks: 500,
        }
    }
}

impl Settings for MovementSettings {
    fn check(&self, check: &mut Check) {
        check.within("walk_steps", self.walk_steps, 1..=8);
        check.within("run_steps", self.run_steps, self.walk_steps..=8);
        check.within("run_cost", self.run_cost, 0..=RunEnergy::FULL);
        check.within("load_cost", self.load_cost, 0..=RunEnergy::FULL);
        check.within("rest_gain", self.rest_gain, 0..=RunEnergy::FULL);
        check.at_least("routes_per_tick", self.routes_per_tick, 1);
        check.at_least("mob_routes_per_tick", self.mob_routes_per_tick, 1);
        check.within("screen_tiles", self.screen_tiles, 1..=32);
        self.exertion.check(check);
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_settings::<MovementSettings>("movement").add_plugins((
        intent::plugin,
        verbs::plugin,
        screen::plugin,
        movement::plugin,
        energy::plugin,
        wander::plugin,
        pace::plugin,
        effects::plugin,
    ));
}
