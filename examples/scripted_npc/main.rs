//! The starter game with one more character, whose whole mind is `gambler.rhai`. She stands by the well.

use bevy::prelude::*;
use tickrealm::prelude::*;

fn main() -> AppExit {
    let content = starter_content()
        .with_file("gambler.ron", include_str!("gambler.ron"))
        .with_file("gambler.rhai", include_str!("gambler.rhai"));
    let game = Game::new(move |app| {
        app.add_plugins(GamePlugins::new(content.clone()));
    });
    App::new().add_plugins((DefaultPlugins, SinglePlayerPlugin::new(game), ClientPlugins)).run()
}
