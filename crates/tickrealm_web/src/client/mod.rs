//! The program's side of the page.

mod canvas;
mod login;
mod page;
mod single_player;
mod socket;
mod typing;

use std::sync::Arc;

use bevy::{
    app::PanicHandlerPlugin,
    asset::AssetMetaCheck,
    prelude::*,
    tasks::{IoTaskPool, Task},
    winit::WinitSettings,
};
use tickrealm::{core::LaunchError, net::MediaDownloader, prelude::*, ui::PlatformUi};

/// Starts the client in the page. `add_plugins` sets up a game from some content, as for `tickrealm_cli::run`.
///
/// It joins the server that the page came from, or plays alone if the page came with content.
pub fn run(add_plugins: impl Fn(&mut App, ContentSource) + Send + Sync + 'static) {
    std::panic::set_hook(Box::new(|panic| page::crash(&panic.to_string())));
    let add_plugins = Arc::new(add_plugins);
    let game_of = |content: ContentSource| Game::new(move |app| add_plugins(app, content.clone()));

    let window = Window {
        title: String::new(),
        canvas: Some("#game".to_owned()),
        fit_canvas_to_parent: true,
        // The page decides, so that the browser keeps keys such as F5.
        prevent_default_event_handling: false,
        ..default()
    };
    let mut app = App::new();
    app.add_plugins(
        DefaultPlugins
            .set(WindowPlugin { primary_window: Some(window), ..default() })
            .set(AssetPlugin { meta_check: AssetMetaCheck::Never, ..default() })
            .disable::<PanicHandlerPlugin>(),
    );
    match bundled_content() {
        Some(content) => {
            if let Err(error) = single_player::start(&mut app, game_of(content)) {
                return page::refuse_save(&error);
            }
        }
        None => {
            let Ok(address) = page::server_address().parse() else {
                return page::crash("The page's address cannot be used for a socket.");
            };
            let server = Server::new(socket::BrowserTransport, address);
            app.add_plugins((JoinPlugin::new(game_of(default()), server), socket::plugin))
                .insert_resource(MediaDownloader(download));
        }
    }
    let mut platform = PlatformUi::default();
    (platform.has_login_screen, platform.has_keyboard) = (true, true);
    app.add_plugins((ClientPlugins, canvas::plugin, login::plugin, typing::plugin))
        .insert_resource(platform)
        .insert_resource(if page::is_handheld() {
            FormFactor::Handheld
        } else {
            FormFactor::Desktop
        })
        .add_systems(Last, report_exit)
        // Every frame then waits for the page, which keeps them coming in a hidden tab.
        .insert_resource(WinitSettings::continuous());
    app.run();
}

fn bundled_content() -> Option<ContentSource> {
    let files = page::take_content()?;
    Some(files.iter().fold(default(), |source, it| source.with_file(it.path(), it.bytes())))
}

fn download(media: Media) -> Task<Option<Vec<u8>>> {
    IoTaskPool::get().spawn(async move {
        let bytes = page::fetch_media(&media.file_name()).await.ok()?;
        Some(js_sys::Uint8Array::new(&bytes).to_vec())
    })
}

fn spec(phase: Phase, name: &'static str, description: &'static str) -> SystemSpec {
    SystemSpec::frame(phase, name, description).only_on(Role::Client).essential()
}

/// Bevy would only stop drawing.
fn report_exit(mut exits: MessageReader<AppExit>, error: Option<Res<LaunchError>>) {
    if exits.read().next().is_some() {
        page::crash(&error.map(|it| it.to_string()).unwrap_or_default());
    }
}
