//! Experience, and the ways to earn it without fighting.

mod fires;
mod gathering;
mod levels;
mod new_skill;
mod recipes;

use crate::support::*;

const USE_STATION: &str = "skills.use_station";

/// Runs `ticks`, and returns those, counted from 1, on which the player earned experience.
fn successes(game: &mut TestGame, client: TestClient, ticks: u32) -> Vec<u32> {
    game.record::<XpGained>(client, ticks).into_iter().map(|(tick, _)| tick).collect()
}
