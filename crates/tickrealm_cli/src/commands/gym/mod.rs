//! `tickrealm gym`: steps seeded worlds for a learner, with no wall clock. `docs/gym.md` describes its JSON lines.

mod benchmark;
mod episode;
mod moves;
mod observation;
mod pool;
mod surroundings;

use std::{
    io::{self, BufRead, Read},
    num::NonZeroUsize,
    path::PathBuf,
    thread,
};

use serde_json::json;
use tickrealm::{gym::GymTask, prelude::*};

use self::{episode::Setting, pool::Pool};
use crate::commands::{GameFactory, Result, output::print, print_json, print_line};

const MAX_LINE_BYTES: usize = 64 << 10;

#[derive(clap::Args)]
pub(crate) struct Gym {
    /// The id of one of the game's `gym_tasks`. Without it, they are listed
    #[arg(long, value_name = "ID")]
    task: Option<String>,
    /// The game's folder [default: the starter game]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// How many worlds are stepped together
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1_024), value_name = "N")]
    worlds: u16,
    /// How many threads share them. Results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Adds a hash of the world's whole state to each result, which is slow
    #[arg(long)]
    hashes: bool,
    /// Takes this many random steps in each world, and reports the speed
    #[arg(long, requires = "task", value_parser = clap::value_parser!(u32).range(1..), value_name = "STEPS")]
    benchmark: Option<u32>,
}

impl Gym {
    pub(crate) fn run(self, factory: &GameFactory) -> Result {
        let game = factory.server(self.folder.as_deref());
        let first = game.headless_app(Role::Server)?;
        let content = first.world().resource::<Content>();
        let Some(id) = &self.task else { return list(content) };
        let setting = Setting::new(game, first.world(), id, self.hashes)?;
        drop(first);

        let threads = self.threads.or(thread::available_parallelism().ok()).map_or(1, Into::into);
        let hello = json!({
            "version": env!("CARGO_PKG_VERSION"),
            "task": id,
            "description": setting.task.description,
            "worlds": self.worlds,
            "actions": setting.task.actions.iter().map(|it| &it.name).collect::<Vec<_>>(),
            "observations": observation::describe(&setting),
        });
        let mut pool = Pool::new(setting, self.worlds.into(), threads);
        if let Some(steps) = self.benchmark {
            return print_json(benchmark::run(&mut pool, steps)?);
        }
        print_json(hello)?;
        serve(&mut pool)
    }
}

fn list(content: &Content) -> Result {
    if content.ids::<GymTask>().is_empty() {
        return Err("this game defines no `gym_tasks`".into());
    }
    let mut tasks = content.iter::<GymTask>();
    tasks
        .try_for_each(|(id, it)| print_line(format!("{}: {}", content.id_text(id), it.description)))
}

/// Answers each line of input, until that ends.
fn serve(pool: &mut Pool) -> Result {
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    loop {
        line.clear();
        if input.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let results = if line.len() > MAX_LINE_BYTES {
            if !line.ends_with(b"\n") {
                input.skip_until(b'\n')?;
            }
            Err(format!("a line is over the limit of {MAX_LINE_BYTES} bytes"))
        } else {
            let orders = serde_json::from_slice(&line).map_err(|error| {
                format!(r#"expected a list such as [{{"reset": 1}}, {{"step": 0}}, null]: {error}"#)
            });
            orders.and_then(|orders| pool.run(orders))
        };
        match results {
            Ok(results) => print(format!("{{\"results\":{}}}\n", serde_json::to_string(&results)?)),
            Err(error) => print_json(json!({"error": error})),
        }?;
    }
}
