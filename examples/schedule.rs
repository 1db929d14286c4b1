//! Prints the systems of a server and of a client in running order, without opening a window.

use bevy::{
    log::LogPlugin,
    prelude::*,
    render::{RenderPlugin, settings::WgpuSettings},
    winit::WinitPlugin,
};
use tickrealm::{core::launch, prelude::*};

fn main() -> Result {
    let (server, client) = read_registries(|registry| registry.to_string())?;
    println!("Server\n{server}\nClient\n{client}");
    Ok(())
}

/// What `read` finds in the registry of a hosted world, and in that of a client.
pub(crate) fn read_registries<T: Send + 'static>(read: fn(&SystemRegistry) -> T) -> Result<(T, T)> {
    let game = Game::new(|app| {
        app.add_plugins(GamePlugins::new(starter_content()));
    });
    let host = Host::open(game.clone(), HostOptions::default())?;
    host.worlds().create(&NewWorldOptions::new("example"))?;
    let of_server = host.worlds().with("example", move |world| read(world.resource()))?;
    host.shut_down()?;

    let no_gpu = RenderPlugin {
        render_creation: WgpuSettings { backends: None, ..default() }.into(),
        ..default()
    };
    let mut client = App::new();
    client
        .add_plugins(DefaultPlugins.set(no_gpu).disable::<WinitPlugin>().disable::<LogPlugin>())
        .insert_resource(SoundOutput::Silence)
        .insert_resource(PreferencesFolder(None));
    game.add_to(&mut client, Role::Client);
    client.add_plugins(ClientPlugins).finish();
    launch(client.world_mut())?;
    Ok((of_server, read(client.world().resource())))
}
