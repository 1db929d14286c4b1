//! The `tickrealm` command.

use std::process::ExitCode;

use tickrealm::prelude::*;

#[cfg(not(target_family = "wasm"))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    tickrealm_cli::run(|app, content| {
        app.add_plugins(GamePlugins::new(content));
    })
}
