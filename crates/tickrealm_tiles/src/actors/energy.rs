use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;

use super::{MOVE_PLAYERS, Movement};
use crate::prelude::*;

/// A player's breath for running.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[require(RunLoad)]
pub struct RunEnergy {
    /// From 0 to [`FULL`](Self::FULL).
    pub points: u32,
    /// Whether the player runs. It turns off when the points run out.
    pub running: bool,
}

impl RunEnergy {
    /// The points of a rested player.
    pub const FULL: u32 = 10_000;
}

impl Default for RunEnergy {
    fn default() -> Self {
        Self { points: Self::FULL, running: false }
    }
}

/// What makes running dearer or cheaper. The plugins for items and skills keep it up to date.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RunLoad {
    /// The weight carried. Only the first 64 count.
    pub kilograms: u32,
    /// A level that lowers the cost by a 300th each, and speeds up rest.
    pub agility: u32,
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
            .before("tiles.warp"),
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
    mut players: Query<(&mut RunEnergy, &RunLoad, &Movement, &Trail)>,
    settings: Res<MovementSettings>,
    now: Res<CurrentTick>,
) {
    const HEAVIEST: u32 = 64;
    const NIMBLEST: u32 = 300;
    for (mut energy, load, movement, trail) in &mut players {
        let agility = load.agility.min(NIMBLEST);
        if movement.moved_on == now.0 && trail.steps().len() > settings.walk_steps.into() {
            let burden = settings.load_cost * load.kilograms.min(HEAVIEST) / HEAVIEST;
            let cost = (settings.run_cost + burden) * (NIMBLEST - agility) / NIMBLEST;
            energy.points = energy.points.saturating_sub(cost);
            energy.running = energy.points > 0;
        } else if energy.points < RunEnergy::FULL {
            energy.points = RunEnergy::FULL.min(energy.points + settings.rest_gain + agility / 10);
        }
    }
}
