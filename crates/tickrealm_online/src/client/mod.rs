//! A client's side of logging in.

#[cfg(not(target_family = "wasm"))]
mod headless;
mod login;

use bevy::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_net::prelude::*;
use tickrealm_net::systems::{LOG_NOTICES, SYNC};

#[cfg(not(target_family = "wasm"))]
pub use self::headless::{ClientError, HeadlessClient};
pub use self::login::{Login, Server};
use crate::{Game, greeting::Standbys};

/// Makes this `App` a client of a server elsewhere. Add it after Bevy's `DefaultPlugins`.
///
/// The HUD then shows a login screen. To do without one, insert a [`Login`].
pub struct JoinPlugin {
    game: Game,
    server: Server,
}

impl JoinPlugin {
    /// Joins `server`, which must run the same plugins as `game`. The content comes from the server.
    pub fn new(game: Game, server: Server) -> Self {
        Self { game, server }
    }
}

impl Plugin for JoinPlugin {
    fn build(&self, app: &mut App) {
        self.game.add_to(app, Role::Client);
        app.insert_resource(self.server.clone());
    }
}

pub(crate) fn plugin(app: &mut App) {
    let spec = SystemSpec::frame(
        Phase::Network,
        "online.log_in",
        "Logs in, and again when the link is lost.",
    );
    app.replicate_message::<Standbys>("online.standbys")
        .declare_system(spec.only_on(Role::Client).after(SYNC).before(LOG_NOTICES), poll_login);
}

fn poll_login(
    mut commands: Commands,
    mut login: If<ResMut<Login>>,
    mut status: ResMut<ConnectionStatus>,
    mut notices: MessageWriter<Notice>,
    mut standbys: MessageReader<Standbys>,
    catalog: Res<Catalog>,
) {
    standbys.read().for_each(|it| login.add_standbys(it));
    if let ConnectionStatus::Closed(farewell) = status.clone() {
        *status = ConnectionStatus::Connecting;
        // A new login has nothing to do with how the last one ended.
        if login.has_link() {
            notices.write(Notice(catalog.tr(farewell.phrase())));
            login.lost(farewell);
        }
    }
    let was_hopping = login.is_hopping();
    match login.poll() {
        Ok(Some(link)) => commands.insert_resource(ServerLink::new(link)),
        Ok(None) => {
            let refusal = login.last_failure().filter(|_| was_hopping && !login.is_hopping());
            notices.write_batch(refusal.map(|it| Notice(catalog.tr(it.phrase()))));
        }
        Err(farewell) => {
            *status = ConnectionStatus::Closed(farewell);
            commands.remove_resource::<Login>();
        }
    }
}
