//! Prints the systems of a server and of a client in running order, without opening a window.

use bevy::{
    log::LogPlugin,
    prelude::*,
    render::{RenderPlugin, settings::WgpuSettings},
    winit::WinitPlugin,
};
use tickrealm::{core::launch, prelude::*};

fn main() -> Result {
    let game = Game::new(|app| {
        app.add_plugins(GamePlugins::new(starter_content()));
    });
    let server = game.headless_app(Role::Server)?;
    println!("Server\n{}", server.world().resource::<SystemRegistry>());

    let no_gpu = RenderPlugin {
        render_creation: WgpuSettings { backends: None, ..default() }.into(),
        ..default()
    };
    let mut client = App::new();
    client.add_plugins(DefaultPlugins.set(no_gpu).disable::<WinitPlugin>().disable::<LogPlugin>());
    game.add_to(&mut client, Role::Client);
    client.add_plugins(ClientPlugins).finish();
    launch(client.world_mut())?;
    println!("Client\n{}", client.world().resource::<SystemRegistry>());
    Ok(())
}
