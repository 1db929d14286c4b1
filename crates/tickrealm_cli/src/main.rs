//! The `tickrealm` command.

use std::process::ExitCode;

use tickrealm::prelude::*;

fn main() -> ExitCode {
    tickrealm_cli::run(|app, content| {
        app.add_plugins(GamePlugins::new(content));
    })
}
