use std::path::PathBuf;

use serde_json::json;
use tickrealm::online::{self, Replayed};

use crate::commands::{GameFactory, Result, print_json, print_line};

#[derive(clap::Args)]
pub(crate) struct Replay {
    /// The recording
    file: PathBuf,
    /// The game's folder, as it was then [default: the starter game]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// The most threads that put a world's updates together [default: one for each core, up to 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// Prints one JSON line for each run of a world
    #[arg(long)]
    json: bool,
}

impl Replay {
    pub(crate) fn run(self, factory: &GameFactory) -> Result {
        let game = factory.with_send_threads(self.threads).server(self.folder.as_deref());
        let about = |problem: &dyn std::fmt::Display| format!("{}: {problem}", self.file.display());
        let runs = online::Replay::new(game).run(&self.file).map_err(|error| about(&error))?;
        if runs.is_empty() {
            return Err(about(&"no world is recorded in it").into());
        }
        for Replayed { world, first_tick, last_tick, hash, is_whole, .. } in runs {
            let hash = format!("{hash:016x}");
            if self.json {
                print_json(
                    json!({"world": world, "first_tick": first_tick, "last_tick": last_tick, "hash": hash, "whole": is_whole}),
                )?;
            } else {
                let rest = if is_whole { "" } else { " The recording breaks off after that." };
                print_line(format!(
                    "{world}: the same from tick {first_tick} to {last_tick}, with the hash {hash}.{rest}"
                ))?;
            }
        }
        Ok(())
    }
}
