//! Free movement and physics: crates, a gate, a cart and a bell. All of it is content, in `yard.ron`.
//!
//! `cargo run --example sandbox` hosts the yard on loopback and plays in it. While that runs,
//! `cargo run --example sandbox -- join` adds a second player.

mod content;

use std::{env, process};

use bevy::prelude::*;
use tickrealm::{
    net::socket::{Dialer, ListenOptions, Trust},
    prelude::*,
};

const ADDRESS: &str = "127.0.0.1:7440";

fn main() -> Result {
    let game = Game::new(|app| {
        app.add_plugins(GamePlugins::new(content::yard()));
    });
    let mut app = App::new();
    game.add_to(app.add_plugins(DefaultPlugins), Role::Client);
    app.add_plugins(ClientPlugins);

    if env::args().nth(1).is_some_and(|word| word == "join") {
        let dialer =
            Dialer::new(Trust::new(env::temp_dir().join("tickrealm-example/known_servers")));
        let server = Server::new(dialer, format!("ws://{ADDRESS}").parse()?);
        let name = format!("Guest {}", process::id() % 1_000);
        app.insert_resource(Login::new(server, name, Credentials::Register(Secret::random())))
            .run();
        return Ok(());
    }
    let mut host = Host::open(game, HostOptions::default())?;
    host.worlds().start("main")?;
    let mut listen = ListenOptions::default();
    listen.address = ADDRESS.parse()?;
    host.listen(listen)?;
    app.insert_resource(host.local_login("Host")).run();
    Ok(host.shut_down()?)
}
