use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use super::LastTurn;
use crate::Pace;
use crate::prelude::*;
use crate::systems::MOVE_PLAYERS;
use crate::systems::WARP;

/// The energy that a player spends on running.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[require(RunLoad)]
#[non_exhaustive]
pub struct RunEnergy {
    /// From 0 to [`FULL`](Self::FULL).
    pub points: u32,
    /// Whether the player runs. It turns off when the points run out.
    pub running: bool,
}

impl RunEnergy {
    /// The points of a rested player.
    pub const FULL: u32 = 10_000;

    /// Run energy with the given `points`, and running turned on or off.
    pub const fn new(points: u32, running: bool) -> Self {
        Self { points, running }
    }
}

impl Default for RunEnergy {
    fn default() -> Self {
        Self::new(Self::FULL, false)
    }
}

/// The stats that change the cost of running. The plugins for items and skills keep it up to date.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect,
)]
#[reflect(Component)]
#[non_exhaustive]
pub struct RunLoad {
    /// The weight carried.
    pub kilograms: u32,
    /// A level that lowers the cost, and speeds up rest.
    pub agility: u32,
}

/// How a player's load and agility affect run energy.
#[derive(Clone, Copy, Debug, Deserialize, Reflect)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RunEnergySettings {
    /// The load that adds all of `load_cost`. Default 64.
    pub heaviest_kg: u32,
    /// The agility at which running would cost nothing. Default 300.
    pub tireless_agility: u32,
    /// The levels of agility that add 1 to `rest_gain`. Default 10.
    pub agility_per_rest: u32,
}

impl Default for RunEnergySettings {
    fn default() -> Self {
        Self { heaviest_kg: 64, tireless_agility: 300, agility_per_rest: 10 }
    }
}

impl RunEnergySettings {
    pub(crate) fn check(&self, check: &mut Check) {
        check.within("heaviest_kg", self.heaviest_kg, 1..=10_000);
        check.within("tireless_agility", self.tireless_agility, 1..=10_000);
        check.within("agility_per_rest", self.agility_per_rest, 1..=10_000);
    }
}

/// Action: run or walk from now on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SetRunning(pub bool);

pub(super) fn plugin(app: &mut App) {
    app.declare_shared_state::<RunEnergy>("tiles.run_energy", Audience::Owner)
        .declare_state::<RunLoad>("tiles.run_load")
        .declare_action("tiles.set_running", "Turns running on or off.", set_running)
        .add_observer(give_energy)
        .declare_system(
            SystemSpec::tick(
                TickStage::PlayerMove,
                "tiles.run_energy",
                "Spends and restores run energy.",
            )
            .after(MOVE_PLAYERS)
            .before(WARP),
            update_energy,
        );
}

fn give_energy(added: On<Add, Player>, mut commands: Commands, role: Res<Role>) {
    if *role == Role::Server {
        commands.entity(added.entity).try_insert_if_new(RunEnergy::default());
    }
}

fn set_running(
    In(request): In<Request<SetRunning>>,
    mut players: Query<&mut RunEnergy>,
) -> Verdict {
    let SetRunning(running) = request.action;
    let mut energy = players.get_mut(request.player).map_err(|_| Refusal::unavailable())?;
    if running && energy.points == 0 {
        return Err(Refusal::new("You are too tired to run."));
    }
    energy.running = running;
    Ok(())
}

fn update_energy(
    mut players: Query<(&mut RunEnergy, &RunLoad, &LastTurn, &Trail, Has<Pace>)>,
    settings: Res<MovementSettings>,
    now: Res<CurrentTick>,
) {
    let RunEnergySettings { heaviest_kg, tireless_agility, agility_per_rest } = settings.exertion;
    for (mut energy, load, last, trail, is_paced) in &mut players {
        let agility = load.agility.min(tireless_agility);
        // One whom a stat speeds up may take several steps at a walk.
        let is_run =
            trail.steps().len() > settings.walk_steps.into() && (energy.running || !is_paced);
        if last.moved_on == now.0 && is_run {
            let burden = settings.load_cost * load.kilograms.min(heaviest_kg) / heaviest_kg;
            let cost =
                (settings.run_cost + burden) * (tireless_agility - agility) / tireless_agility;
            energy.points = energy.points.saturating_sub(cost);
            energy.running = energy.points > 0;
        } else if energy.points < RunEnergy::FULL {
            let gain = settings.rest_gain + agility / agility_per_rest;
            energy.points = RunEnergy::FULL.min(energy.points + gain);
        }
    }
}
