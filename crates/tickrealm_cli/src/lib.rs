//! The `tickrealm` command as a library, so that a game with plugins of its own keeps every subcommand:
//!
//! ```no_run
//! use bevy::prelude::*;
//! use tickrealm::prelude::*;
//!
//! fn my_plugin(app: &mut App) {
//!     app.declare_command("ping", "Answers.", |_: In<Invocation>| Ok("Pong.".to_owned()));
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     tickrealm_cli::run(|app, content| {
//!         app.add_plugins((GamePlugins::new(content), my_plugin));
//!     })
//! }
//! ```

mod admin;
mod agent;
mod bots;
mod certificate;
mod check;
mod completions;
mod connect;
mod home;
mod import;
mod new;
mod output;
mod picture;
mod replay;
mod saves;
mod serve;
mod simulate;
#[cfg(feature = "window")]
mod window;

use std::{error::Error, path::Path, process::ExitCode, sync::Arc};

use bevy::prelude::App;
use clap::Parser;
use tickrealm::{net::SendThreads, prelude::*};

use self::output::{remark, say, say_json};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// Plays and hosts online RPGs that run on ticks and tiles.
#[derive(Parser)]
#[command(name = "tickrealm", version)]
enum Command {
    /// Writes a small game to start from
    New(new::New),
    /// Reports the problems in a game's content, and fails if there are any
    Check(check::Check),
    /// Measures a fight or a gathering spot: time to kill, chance of dying, XP and loot an hour
    Simulate(simulate::Simulate),
    /// Prints a script that lets a shell complete these commands
    Completions(completions::Completions),
    /// Plays alone, keeping your progress
    #[cfg(feature = "window")]
    Play(window::Play),
    /// Runs a server
    Serve(serve::Serve),
    /// Repeats what `serve --record` recorded, and fails unless the state comes out the same
    Replay(replay::Replay),
    /// Joins a server
    #[cfg(feature = "window")]
    Join(window::Join),
    /// Fills a server with bots, and reports how it served them
    Bots(bots::Bots),
    /// Lets a program play, through JSON lines on standard input and output
    Agent(agent::Agent),
    /// Logs in as an operator and runs commands
    Admin(admin::Admin),
    /// Draws a game's map, with its collision and spawns, as a PNG
    Map(picture::Picture),
    /// Reads in a Tiled map, a glTF model or an exported save
    #[command(subcommand)]
    Import(import::Import),
    #[command(flatten)]
    Saves(saves::SaveCommand),
}

/// Makes the game for some content.
#[derive(Clone)]
struct Maker(Arc<dyn Fn(&mut App, ContentSource) + Send + Sync>);

impl Maker {
    /// The game in `folder`, or else the starter game.
    fn server(&self, folder: Option<&Path>) -> Game {
        self.with(folder.map_or_else(starter_content, ContentSource::folder))
    }

    /// Like [`server`](Self::server), but a folder is reloaded when its files are saved.
    fn watching(&self, folder: Option<&Path>) -> Game {
        self.with(folder.map_or_else(starter_content, ContentSource::folder).watched())
    }

    fn on_threads(&self, threads: Option<u16>) -> Self {
        let maker = self.clone();
        Self(Arc::new(move |app, content| {
            (maker.0)(app, content);
            threads.inspect(|&it| _ = app.insert_resource(SendThreads(it.into())));
        }))
    }

    /// A client is sent its content.
    fn client(&self) -> Game {
        self.with(ContentSource::default())
    }

    fn with(&self, content: ContentSource) -> Game {
        let maker = self.clone();
        Game::new(move |app| (maker.0)(app, content.clone()))
    }
}

/// Runs the subcommand that the program's arguments name. `add_plugins` sets up each server world and each
/// client, and is given the content that the user asked for.
///
/// It returns success, or prints an error and returns 1. After `--help` or `--version` it exits the process
/// with 0, and after arguments that it cannot read with 2.
pub fn run(add_plugins: impl Fn(&mut App, ContentSource) + Send + Sync + 'static) -> ExitCode {
    let maker = Maker(Arc::new(add_plugins));
    let outcome = match Command::parse() {
        Command::New(new) => new.run(),
        Command::Check(check) => check.run(&maker),
        Command::Simulate(simulate) => simulate.run(&maker),
        Command::Completions(completions) => completions.run(),
        #[cfg(feature = "window")]
        Command::Play(play) => play.run(&maker),
        #[cfg(feature = "window")]
        Command::Join(join) => join.run(&maker),
        Command::Serve(serve) => serve.run(&maker),
        Command::Replay(replay) => replay.run(&maker),
        Command::Bots(bots) => bots.run(&maker),
        Command::Agent(agent) => agent.run(&maker),
        Command::Admin(admin) => admin.run(&maker),
        Command::Import(import) => import.run(&maker),
        Command::Saves(command) => command.run(),
        Command::Map(picture) => picture.run(&maker),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    remark(&format!("error: {error}"));
    ExitCode::FAILURE
}
