//! The whole tick of a world, with clients on links in memory.
//!
//! Arguments: `players=N` and `ticks=N`, or one of `crowd`, `mix`, `statuses` and `history`.

mod crowd;
mod features;
mod players;
mod scene;

use std::env;

use tickrealm_bench::{Province, argument};

use self::scene::{PLAYERS, Scene, TICKS};

fn main() {
    let report = match env::args().nth(1).as_deref() {
        Some("crowd") => crowd::measure(),
        Some(name @ ("mix" | "statuses" | "history")) => features::measure(name),
        _ => {
            let province = Province::new(argument("players").unwrap_or(PLAYERS));
            Scene::new(province, |_| {}).measure(argument("ticks").unwrap_or(TICKS), |_| {})
        }
    };
    report.print();
}
