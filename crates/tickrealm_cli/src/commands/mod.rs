//! The subcommands.

mod admin;
mod agent;
mod bots;
mod certificate;
mod check;
mod completions;
mod connect;
mod gym;
mod home;
mod import;
mod manage;
mod mcp;
mod new;
mod output;
mod picture;
mod replay;
mod saves;
mod serve;
mod simulate;
mod translate;
#[cfg(feature = "web")]
mod web;
#[cfg(feature = "window")]
mod window;

use std::{error::Error, path::Path, process::ExitCode, sync::Arc};

use bevy::prelude::App;
use clap::Parser;
use tickrealm::{net::SendThreads, prelude::*};

use self::output::{print_json, print_line, print_stderr};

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
    /// Opens a game in the editor
    #[cfg(feature = "window")]
    Edit(window::Edit),
    /// Runs a server
    Serve(Box<serve::Serve>),
    /// Repeats what `serve --record` recorded, and fails unless the state comes out the same
    Replay(replay::Replay),
    /// Joins a server
    #[cfg(feature = "window")]
    Join(window::Join),
    /// Fills a server with bots, and reports how it served them
    Bots(bots::Bots),
    /// Lets a program play, through JSON lines on standard input and output
    Agent(agent::Agent),
    /// Lets an agent play, as an MCP server on standard input and output
    Mcp(mcp::Mcp),
    /// Steps seeded worlds as fast as they go, for reinforcement learning
    Gym(gym::Gym),
    /// Logs in as an operator and runs commands
    Admin(admin::Admin),
    /// Looks after a live game: the history of items, repairs, reports, bans, backups and restarts
    Manage(Box<manage::Manage>),
    /// Draws a game's map, with its collision and spawns, as a PNG
    Map(picture::Picture),
    /// Reads in a Tiled map, a heightmap, a glTF model or an exported save
    #[command(subcommand)]
    Import(import::Import),
    /// Lists the texts that players read, for translators
    #[command(subcommand)]
    Translate(translate::Translate),
    /// Builds the client for browsers, or a whole game for a file host
    #[cfg(feature = "web")]
    #[command(subcommand)]
    Web(web::Web),
    #[command(flatten)]
    Saves(saves::SaveCommand),
}

/// Builds a [`Game`] from some content, using the plugin setup that was passed to [`run`].
#[derive(Clone)]
struct GameFactory(Arc<dyn Fn(&mut App, ContentSource) + Send + Sync>);

impl GameFactory {
    /// The game in `folder`, or else the starter game.
    fn server(&self, folder: Option<&Path>) -> Game {
        self.with_content(folder.map_or_else(starter_content, ContentSource::folder))
    }

    /// Like [`server`](Self::server), but a folder is reloaded when its files are saved.
    fn watched_server(&self, folder: Option<&Path>) -> Game {
        self.with_content(folder.map_or_else(starter_content, ContentSource::folder).watched())
    }

    /// The game in `folder`, which operators may edit.
    fn editable_server(&self, folder: &Path) -> Game {
        let (factory, content) = (self.clone(), ContentSource::folder(folder));
        Game::new(move |app| {
            (factory.0)(app, content.clone());
            app.insert_resource(AllowEditing).declare_review("models", check::review_models);
        })
    }

    fn with_send_threads(&self, threads: Option<u16>) -> Self {
        let factory = self.clone();
        Self(Arc::new(move |app, content| {
            (factory.0)(app, content);
            threads.inspect(|&it| _ = app.insert_resource(SendThreads(it.into())));
        }))
    }

    /// A client starts with no content, since the server sends it.
    fn client(&self) -> Game {
        self.with_content(ContentSource::default())
    }

    fn with_content(&self, content: ContentSource) -> Game {
        let factory = self.clone();
        Game::new(move |app| (factory.0)(app, content.clone()))
    }
}

pub(crate) fn run(
    add_plugins: impl Fn(&mut App, ContentSource) + Send + Sync + 'static,
) -> ExitCode {
    let factory = GameFactory(Arc::new(add_plugins));
    let outcome = match Command::parse() {
        Command::New(new) => new.run(),
        Command::Check(check) => check.run(&factory),
        Command::Simulate(simulate) => simulate.run(&factory),
        Command::Completions(completions) => completions.run(),
        #[cfg(feature = "window")]
        Command::Play(play) => play.run(&factory),
        #[cfg(feature = "window")]
        Command::Join(join) => join.run(&factory),
        #[cfg(feature = "window")]
        Command::Edit(edit) => edit.run(&factory),
        Command::Serve(serve) => serve.run(&factory),
        Command::Replay(replay) => replay.run(&factory),
        Command::Bots(bots) => bots.run(&factory),
        Command::Agent(agent) => agent.run(&factory),
        Command::Mcp(mcp) => mcp.run(&factory),
        Command::Gym(gym) => gym.run(&factory),
        Command::Admin(admin) => admin.run(&factory),
        Command::Manage(manage) => manage.run(),
        Command::Import(import) => import.run(&factory),
        Command::Translate(translate) => translate.run(&factory),
        #[cfg(feature = "web")]
        Command::Web(web) => web.run(&factory),
        Command::Saves(command) => command.run(),
        Command::Map(picture) => picture.run(&factory),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    print_stderr(&format!("error: {error}"));
    ExitCode::FAILURE
}
