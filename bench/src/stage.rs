//! A whole server with its clients, stepped on one thread over links in memory.

use std::{sync::Arc, thread, time::Duration};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use tickrealm::{
    net::{LightClient, LightClientKit},
    online::{Account, ConnectedAccounts},
    prelude::*,
};

use crate::timed;

/// Each is sent the content, which waits in memory until it is read.
const JOINING_AT_ONCE: usize = 1_000;
/// One client in this many keeps its view, to be held against the server's.
const CHECKED: usize = 20;

/// Runs one frame of `app` in which `time` passes, and returns how long that took.
pub fn advance(app: &mut App, time: Duration) -> Duration {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(time));
    timed(|| app.update()).0
}

/// A server, and clients that have their characters.
pub struct Stage {
    /// The server.
    pub server: App,
    /// The clients.
    pub clients: Vec<LightClient>,
}

impl Stage {
    /// Logs `players` in to `server`, which is a launched server of `game`.
    pub fn new(game: &Game, server: App, players: usize) -> Self {
        let kit = || LightClientKit::new(game.headless_app(Role::Client).expect("it launches"));
        let (plain, keeping) = (kit(), kit().keeping::<Position>().keeping::<Player>());
        let kits = [Arc::new(plain), Arc::new(keeping)];
        let mut stage = Self { server, clients: Vec::new() };
        while stage.clients.len() < players {
            for number in (stage.clients.len()..players).take(JOINING_AT_ONCE) {
                let ((near, far), name) = (Link::pair(), format!("bot{number}"));
                ConnectedAccounts::admit(
                    stage.server.world_mut(),
                    far,
                    Account::named(&name).expect("a name"),
                );
                let kit = kits[usize::from(number % CHECKED == 0)].clone();
                stage.clients.push(LightClient::new(kit, near));
            }
            while stage.clients.iter().any(|it| it.character().is_none()) {
                stage.step_to_tick();
                stage.receive(|_| {});
                thread::sleep(Duration::from_millis(5));
            }
        }
        stage
    }

    /// Runs one frame of one fixed step, and returns how long that took.
    pub fn step(&mut self) -> Duration {
        let step = self.server.world().resource::<Clocks>().step();
        advance(&mut self.server, step)
    }

    /// The server's latest tick.
    pub fn now(&self) -> u64 {
        self.server.world().resource::<CurrentTick>().0
    }

    /// Runs frames up to and with that of the next tick, and returns how long that one took.
    pub fn step_to_tick(&mut self) -> Duration {
        let before = self.now();
        loop {
            let time = self.step();
            if self.now() != before {
                return time;
            }
        }
    }

    /// Has every client take its frames. `note` sees a client after each.
    pub fn receive(&mut self, mut note: impl FnMut(&LightClient)) {
        for client in &mut self.clients {
            while client.receive().expect("no client is dropped") {
                note(client);
            }
        }
    }

    /// The character of a client, on the server.
    pub fn character(&self, client: usize) -> EntityRef<'_> {
        let (world, id) = (self.server.world(), self.clients[client].character());
        world.entity(id.and_then(|id| world.resource::<EntityIndex>().get(id)).expect("it plays"))
    }

    /// The clients that keep their views.
    pub fn witnesses(&self) -> impl Iterator<Item = &LightClient> {
        self.clients.iter().step_by(CHECKED)
    }

    /// Panics unless the witnesses have everything where the server has it.
    pub fn check_replicas(&self) {
        let world = self.server.world();
        for client in self.witnesses() {
            assert!(client.entities().any(|id| Some(id) == client.character()));
            for id in client.entities() {
                let entity = world.resource::<EntityIndex>().get(id).expect("it is still there");
                assert_eq!(client.get::<Position>(id), world.get(entity).copied());
            }
        }
    }
}
