//! Reports what is wrong with a game's content.

mod gltf;

use std::path::PathBuf;

use serde::Serialize;
use tickrealm::{
    content::{ContentError, load_public, review},
    core::LaunchError,
    prelude::*,
};

use crate::{GameFactory, Result, print_json, print_line};

/// The kind of the problems that keep a game from starting.
const LOAD: &str = "load";

#[derive(clap::Args)]
pub(crate) struct Check {
    /// The game's folder [default: the starter game]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Leaves out a kind of problem, such as `quests`; may be repeated
    #[arg(long = "skip", value_name = "KIND")]
    skipped: Vec<String>,
    /// Prints the report as one line of JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Problem {
    kind: &'static str,
    file: String,
    line: usize,
    column: usize,
    message: String,
    help: String,
    #[serde(skip)]
    shown: String,
}

impl Problem {
    fn new(kind: &'static str, error: &ContentError) -> Self {
        let ContentError { file, line, column, message, help, .. } = error.clone();
        Self { kind, file, line, column, message, help, shown: error.to_string() }
    }
}

impl Check {
    pub(crate) fn run(self, factory: &GameFactory) -> Result {
        let problems = self.problems(factory)?;
        let loads = problems.iter().all(|it| it.kind != LOAD);
        self.print(&problems, loads)?;
        let count = match problems.len() {
            0 => return Ok(()),
            1 => "1 problem".to_owned(),
            many => format!("{many} problems"),
        };
        let outlook = if loads {
            "the game starts all the same"
        } else {
            "more may show once the game loads"
        };
        Err(format!("{count} in {}; {outlook}", self.game()).into())
    }

    fn game(&self) -> String {
        self.folder.as_ref().map_or("the starter game".to_owned(), |it| it.display().to_string())
    }

    fn problems(&self, factory: &GameFactory) -> Result<Vec<Problem>> {
        let launched =
            factory.server(self.folder.as_deref()).headless_app_with(Role::Server, |app| {
                app.declare_review("models", gltf::review_models);
                Ok::<_, LaunchError>(())
            });
        let server = match launched {
            Ok(server) => server,
            Err(error) => return Ok(self.load_problems(&error)),
        };
        // A game may give its clients other plugins than its server.
        let mut client = factory.client().headless_app(Role::Client)?;
        let sent = server.world().resource::<Content>().public_text().to_owned();
        if let Err(errors) = load_public(client.world_mut(), sent) {
            return Ok(errors.iter().map(|it| Problem::new(LOAD, it)).collect());
        }
        let mut found = review(server.world());
        if let Some(kind) = self.skipped.iter().find(|it| !found.contains_key(it.as_str())) {
            let kinds = found.into_keys().collect::<Vec<_>>().join(", ");
            return Err(format!("`{kind}` cannot be skipped; these can: {kinds}").into());
        }
        found.retain(|kind, _| self.skipped.iter().all(|it| it != kind));
        let all = found.iter().flat_map(|(kind, all)| all.iter().map(|it| Problem::new(kind, it)));
        Ok(all.collect())
    }

    fn load_problems(&self, error: &LaunchError) -> Vec<Problem> {
        let mut problems: Vec<_> = error.causes().map(|it| Problem::new(LOAD, it)).collect();
        // An error that belongs to no particular file, such as a missing player definition.
        if problems.is_empty() {
            problems.push(Problem {
                kind: LOAD,
                file: self.game(),
                line: 0,
                column: 0,
                message: error.to_string(),
                help: "add what is missing to one of the game's files".to_owned(),
                shown: format!("error: {error}"),
            });
        }
        problems
    }

    fn print(&self, problems: &[Problem], loads: bool) -> Result {
        if self.json {
            let report = serde_json::json!({"ok": problems.is_empty(), "loads": loads, "problems": problems});
            print_json(report)
        } else if problems.is_empty() {
            print_line(format!("No problems in {}.", self.game()))
        } else {
            problems.iter().flat_map(|it| it.shown.lines().chain([""])).try_for_each(print_line)
        }
    }
}
