//! Joins the `server` example, or another server: `cargo run --example client -- ADDR`.

use std::env;

use bevy::prelude::*;
use tickrealm::{
    net::socket::{Dialer, Trust},
    prelude::*,
};

fn main() -> Result {
    // The content comes from the server, so only the plugins must match.
    let game = Game::new(|app| {
        app.add_plugins(GamePlugins::default());
    });
    let trust = Trust::new(env::temp_dir().join("tickrealm-example/known_servers"));
    let server = Server::new(
        Dialer::new(trust),
        env::args().nth(1).as_deref().unwrap_or("127.0.0.1").parse()?,
    );
    App::new().add_plugins((DefaultPlugins, JoinPlugin::new(game, server), ClientPlugins)).run();
    Ok(())
}
