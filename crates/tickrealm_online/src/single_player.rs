use std::{
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread::{self, JoinHandle},
    time::Instant,
};

use bevy::prelude::*;
use tickrealm_core::{LaunchError, prelude::*};
use tickrealm_net::prelude::*;

use crate::Game;

/// Makes this `App` a client of a server that runs on a thread of its own, so that a slow frame never
/// slows the tick. Add it after Bevy's `DefaultPlugins`.
pub struct SinglePlayerPlugin {
    game: Game,
    name: String,
}

impl SinglePlayerPlugin {
    /// Plays the game that `add_plugins` sets up. It is called once for each side.
    pub fn new(add_plugins: impl Fn(&mut App) + Send + Sync + 'static) -> Self {
        Self { game: Game::new(add_plugins), name: "Wanderer".to_owned() }
    }

    /// Names the player's character.
    #[must_use]
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }
}

impl Plugin for SinglePlayerPlugin {
    fn build(&self, app: &mut App) {
        let (report, launched) = mpsc::channel();
        let (keep_running, stop) = mpsc::channel();
        let game = self.game.clone();
        let thread = thread::Builder::new()
            .name("world".to_owned())
            .spawn(move || serve(&game, &report, &stop));

        self.game.add_to(app, Role::Client);
        match (thread, launched.recv()) {
            (Ok(thread), Ok(Ok(listener))) => {
                app.insert_resource(ServerLink::new(listener.connect(), &self.name))
                    .insert_resource(ServerThread(Some((keep_running, thread))));
            }
            (_, Ok(Err(error))) => _ = app.insert_resource(error),
            _ => LaunchError::raise(app.world_mut(), NoServer),
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the server did not start; the game must add `NetPlugin`")]
struct NoServer;

fn serve(game: &Game, report: &Sender<Result<Listener, LaunchError>>, stop: &Receiver<()>) {
    let mut app = match game.headless_app(Role::Server) {
        Ok(app) => app,
        Err(error) => {
            _ = report.send(Err(error));
            return;
        }
    };
    let Some(listener) = app.world().get_resource::<Listener>() else {
        return;
    };
    _ = report.send(Ok(listener.clone()));
    loop {
        let started = Instant::now();
        app.update();
        // Wakes as the next step falls due.
        let fixed = app.world().resource::<Time<Fixed>>();
        let wait = fixed.timestep().saturating_sub(fixed.overstep() + started.elapsed());
        if stop.recv_timeout(wait) != Err(RecvTimeoutError::Timeout) {
            return;
        }
    }
}

/// Stops the server when the client's `World` is dropped.
#[derive(Resource)]
struct ServerThread(Option<(Sender<()>, JoinHandle<()>)>);

impl Drop for ServerThread {
    fn drop(&mut self) {
        if let Some((keep_running, thread)) = self.0.take() {
            drop(keep_running);
            // A panic there has been reported already.
            _ = thread.join();
        }
    }
}
