use std::sync::Mutex;

use bevy::{ecs::system::NonSendMarker, prelude::*};
use tickrealm_core::{LaunchError, prelude::*};
use tickrealm_store::prelude::*;

use super::{Host, HostError, HostOptions, lock};
use tickrealm_online::{
    Game,
    wire::{SOLO_PLAYER, SOLO_WORLD},
};

/// Makes this `App` a client of a [`Host`] in the same process, so that a slow frame never slows the
/// tick. Add it after Bevy's `DefaultPlugins`. The player is an operator.
pub struct SinglePlayerPlugin {
    game: Game,
    name: String,
    options: HostOptions,
}

impl SinglePlayerPlugin {
    /// Plays `game`. Nothing is kept unless it is [`saved_in`](Self::saved_in) a database.
    pub fn new(game: Game) -> Self {
        Self { game, name: SOLO_PLAYER.to_owned(), options: default() }
    }

    /// Names the player's character.
    #[must_use]
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Keeps the player's progress in `database`.
    #[must_use]
    pub fn saved_in(mut self, database: Database) -> Self {
        self.options.database = database;
        self
    }
}

#[derive(Resource)]
struct LocalHost(Mutex<Option<Host>>);

impl Plugin for SinglePlayerPlugin {
    fn build(&self, app: &mut App) {
        self.game.add_to(app, Role::Client);
        match Host::open(self.game.clone(), self.options.clone())
            .and_then(|host| host.worlds().start(SOLO_WORLD).map(|()| host))
        {
            Ok(host) => {
                _ = app
                    .insert_resource(host.local_login(&self.name))
                    .insert_resource(LocalHost(Mutex::new(Some(host))))
            }
            Err(HostError::Launch(error)) => _ = app.insert_resource(error),
            Err(error) => LaunchError::raise(app.world_mut(), error),
        }
        let spec = SystemSpec::frame(
            Phase::PostRender,
            "online.save_on_exit",
            "Saves and stops the world when the window closes.",
        );
        app.declare_system(spec.priority(100), save_on_exit);
    }
}

/// Runs on the main thread. A world's thread may run tasks from Bevy's pool, and would deadlock waiting for itself.
fn save_on_exit(_: NonSendMarker, mut exits: ResMut<Messages<AppExit>>, host: If<Res<LocalHost>>) {
    if let Some(Err(error)) = lock(&host.0.0).take_if(|_| !exits.is_empty()).map(Host::shut_down) {
        error!("{error}");
        exits.write(AppExit::error());
    }
}
