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

#[cfg(not(target_family = "wasm"))]
mod commands;

use std::process::ExitCode;

use bevy::prelude::App;
use tickrealm::prelude::ContentSource;

/// Runs the subcommand that the program's arguments name. `add_plugins` sets up each server world and each
/// client, and is given the content that the user asked for.
///
/// It returns success, or prints an error and returns 1. After `--help` or `--version` it exits the process
/// with 0, and after arguments that it cannot read with 2.
///
/// In a browser, where `web build` puts the same program, it starts the client.
pub fn run(add_plugins: impl Fn(&mut App, ContentSource) + Send + Sync + 'static) -> ExitCode {
    cfg_select! {
        target_family = "wasm" => {
            tickrealm_web::run(add_plugins);
            ExitCode::SUCCESS
        }
        _ => { commands::run(add_plugins) }
    }
}
