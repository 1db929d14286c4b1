//! Reports what is wrong with a game's content.

mod gltf;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use serde::Serialize;
use tickrealm::{
    content::{ContentError, review, wire::load_public},
    core::LaunchError,
    prelude::*,
};

pub(super) use self::gltf::review_models;
use crate::commands::{
    GameFactory, Result, print_json, print_line,
    translate::{Coverage, coverage},
};

/// The kind of the problems that keep a game from starting.
const LOAD: &str = "load";
const SYSTEMS: &str = "systems";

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
        let (problems, translations) = self.inspect(factory)?;
        let loads = problems.iter().all(|it| it.kind != LOAD);
        self.print(&problems, &translations, loads)?;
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

    fn inspect(&self, factory: &GameFactory) -> Result<(Vec<Problem>, Vec<Coverage>)> {
        let launched =
            factory.server(self.folder.as_deref()).headless_app_with(Role::Server, |app| {
                app.declare_review("models", review_models);
                Ok::<_, LaunchError>(())
            });
        let server = match launched {
            Ok(server) => server,
            Err(error) => return Ok((self.load_problems(&error), Vec::new())),
        };
        // A game may give its clients other plugins than its server.
        let mut client = factory.client().headless_app(Role::Client)?;
        let sent = server.world().resource::<Content>().public_text().to_owned();
        if let Err(errors) = load_public(client.world_mut(), sent) {
            return Ok((errors.iter().map(|it| Problem::new(LOAD, it)).collect(), Vec::new()));
        }
        let mut found: BTreeMap<_, Vec<_>> = review(server.world())
            .into_iter()
            .map(|(kind, all)| (kind, all.iter().map(|it| Problem::new(kind, it)).collect()))
            .collect();
        let registries = [&server, &client].map(|it| it.world().resource::<SystemRegistry>());
        let unknown: BTreeSet<_> =
            registries.iter().flat_map(|it| it.unknown_orders()).map(ToString::to_string).collect();
        let help = "correct the name in `after` or `before`";
        found.insert(
            SYSTEMS,
            unknown.into_iter().map(|it| self.unlocated(SYSTEMS, it, help)).collect(),
        );
        if let Some(kind) = self.skipped.iter().find(|it| !found.contains_key(it.as_str())) {
            let kinds = found.into_keys().collect::<Vec<_>>().join(", ");
            return Err(format!("`{kind}` cannot be skipped; these can: {kinds}").into());
        }
        found.retain(|kind, _| self.skipped.iter().all(|it| it != kind));
        Ok((
            found.into_values().flatten().collect(),
            coverage(server.world(), self.folder.as_deref())?,
        ))
    }

    /// A problem that belongs to no particular file.
    fn unlocated(&self, kind: &'static str, message: String, help: &str) -> Problem {
        let (file, help, shown) = (self.game(), help.to_owned(), format!("error: {message}"));
        Problem { kind, file, line: 0, column: 0, message, help, shown }
    }

    fn load_problems(&self, error: &LaunchError) -> Vec<Problem> {
        let mut problems: Vec<_> = error.causes().map(|it| Problem::new(LOAD, it)).collect();
        if problems.is_empty() {
            let help = "add what is missing to one of the game's files";
            problems.push(self.unlocated(LOAD, error.to_string(), help));
        }
        problems
    }

    fn print(&self, problems: &[Problem], translations: &[Coverage], loads: bool) -> Result {
        if self.json {
            let ok = problems.is_empty();
            return print_json(
                serde_json::json!({"ok": ok, "loads": loads, "problems": problems, "translations": translations}),
            );
        } else if problems.is_empty() {
            print_line(format!("No problems in {}.", self.game()))?;
        }
        problems.iter().flat_map(|it| it.shown.lines().chain([""])).try_for_each(print_line)?;
        translations.iter().try_for_each(|Coverage { language, translated, total }| {
            let percent = 100 * translated / total.max(&1);
            print_line(format!(
                "{language}: {translated} of {total} texts are translated ({percent}%)."
            ))
        })
    }
}
