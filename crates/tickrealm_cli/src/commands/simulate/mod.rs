//! `tickrealm simulate`: measures game balance by having a character fight or gather under the game's own rules.

mod arena;
mod loadout;
mod statistics;

use std::path::PathBuf;

use tickrealm::prelude::*;

use self::{arena::Arena, loadout::Loadout};
use crate::commands::{GameFactory, Result, print_json, print_line};

#[derive(clap::Args)]
pub(crate) struct Simulate {
    /// The id of a mob to fight, or of a resource to gather from
    target: String,
    /// The game's folder [default: the starter game]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    #[command(flatten)]
    loadout: Loadout,
    /// How much play to simulate
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..=6_000), value_name = "N")]
    minutes: u32,
    /// The same seed gives the same figures
    #[arg(long, default_value_t = 1, value_name = "N")]
    seed: u64,
    /// Prints the report as one line of JSON
    #[arg(long)]
    json: bool,
}

impl Simulate {
    pub(crate) fn run(self, factory: &GameFactory) -> Result {
        let content = self.folder.as_ref().map_or_else(starter_content, ContentSource::folder);
        let arena = Arena::open(factory, content, self.seed)?;
        let report = arena.simulate(&self.target, &self.loadout, self.minutes)?;
        if self.json {
            print_json(report)
        } else {
            report.lines().into_iter().try_for_each(print_line)
        }
    }
}
