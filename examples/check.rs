//! Checks a game's content without opening a window: `cargo run --example check -- FOLDER`.

use std::{env, process::ExitCode};

use tickrealm::prelude::*;

fn main() -> ExitCode {
    let folder = env::args_os().nth(1).unwrap_or_else(|| "assets".into());
    let game = Game::new(move |app| {
        app.add_plugins(GamePlugins::new(ContentSource::folder(&folder)));
    });
    match game.headless_app(Role::Server) {
        Ok(app) => {
            let content = app.world().resource::<Content>();
            let (items, blueprints) =
                (content.iter::<Item>().count(), content.iter::<Blueprint>().count());
            println!("No faults in {items} items, {blueprints} blueprints and the rest.");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
