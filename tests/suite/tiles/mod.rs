//! The map, and getting about on it.

mod maps;
mod occupancy;
mod passages;
mod placing;
mod plain_search;
mod reach;
mod routes;
mod running;
mod spawning;
mod walking;

use crate::support::*;

/// A closed room from (3, -1) to (4, 1), with a door on the west side of (3, 0).
const HUT: &str = r#"(maps: {"hut": (origin: (3, -1), legend: "plain", edges: true, rows: [
    "+-+-+",
    "|. .|",
    "+ + +",
    "D. .|",
    "+ + +",
    "|. .|",
    "+-+-+",
])})"#;

/// Sends `action`, and returns where the player is after each of `ticks`.
fn trace<A: Serialize + Send + 'static>(
    game: &mut TestGame,
    client: TestClient,
    action: A,
    ticks: u32,
) -> Vec<(i32, i32)> {
    game.act(client, action);
    let step = |_| {
        game.tick();
        (game.at(client).x, game.at(client).z)
    };
    (0..ticks).map(step).collect()
}
