//! Plays the game in `assets/`, or in another folder: `cargo run --example play -- FOLDER`. A saved file
//! takes effect at once.

use std::env;

use bevy::prelude::*;
use tickrealm::prelude::*;

fn main() -> AppExit {
    let folder = env::args_os()
        .nth(1)
        .unwrap_or_else(|| concat!(env!("CARGO_MANIFEST_DIR"), "/assets").into());
    let game = Game::new(move |app| {
        app.add_plugins(GamePlugins::new(ContentSource::folder(&folder).watched()));
    });
    App::new().add_plugins((DefaultPlugins, SinglePlayerPlugin::new(game), ClientPlugins)).run()
}
