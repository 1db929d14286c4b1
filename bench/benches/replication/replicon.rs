//! The peer, with real clients that acknowledge what they get. Working out who sees what is left to a game
//! there, and is not timed.

use std::time::Duration;

use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*, state::app::StatesPlugin};
use bevy_replicon::{
    prelude::*,
    server::visibility::{
        client_visibility::ClientVisibility, filters_mask::FilterBit, registry::FilterRegistry,
    },
    shared::replication::registry::ReplicationRegistry,
    test_app::{ServerTestAppExt, TestClientEntity},
};
use tickrealm_bench::timed;

use crate::scene::{CLIENTS, Label, Place, Scene};

pub(crate) struct Replicon {
    server: App,
    entities: Vec<Entity>,
    clients: Vec<App>,
    in_view: FilterBit,
}

fn app() -> App {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        StatesPlugin,
        RepliconPlugins.set(ServerPlugin::new(PostUpdate)),
    ))
    .replicate::<Place>()
    .replicate::<Label>()
    .finish();
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    app
}

impl Replicon {
    pub(crate) fn new(scene: &Scene) -> Self {
        let mut server = app();
        let in_view =
            server.world_mut().resource_scope(|world, mut filters: Mut<FilterRegistry>| {
                world.resource_scope(|world, mut registry: Mut<ReplicationRegistry>| {
                    filters.register_scope::<Entity>(
                        world,
                        &mut registry,
                        ScopeLifetime::WhileVisible,
                    )
                })
            });
        let mut clients: Vec<_> = (0..CLIENTS).map(|_| app()).collect();
        clients.iter_mut().for_each(|client| server.connect_client(client));
        let spawn = |(number, &place)| {
            server.world_mut().spawn((Replicated, place, Scene::label(number))).id()
        };
        let entities = scene.places.iter().enumerate().map(spawn).collect();
        Self { server, entities, clients, in_view }
    }

    /// Returns how long the server's frame took.
    pub(crate) fn send(&mut self, scene: &Scene, movers: &[usize]) -> Duration {
        let world = self.server.world_mut();
        for &mover in movers {
            *world.get_mut(self.entities[mover]).expect("it has a place") = scene.places[mover];
        }
        for (client, app) in self.clients.iter().enumerate() {
            let visibility =
                world.get_mut::<ClientVisibility>(**app.world().resource::<TestClientEntity>());
            let mut visibility = visibility.expect("it is let in");
            for (number, &entity) in self.entities.iter().enumerate() {
                visibility.set(entity, self.in_view, scene.sees(client, number));
            }
        }
        let time = timed(|| self.server.update()).0;
        for client in &mut self.clients {
            self.server.exchange_with_client(client);
            client.update();
            self.server.exchange_with_client(client);
        }
        time
    }

    pub(crate) fn view(&mut self, client: usize) -> Vec<Place> {
        let world = self.clients[client].world_mut();
        let mut places: Vec<_> = world.query::<&Place>().iter(world).copied().collect();
        places.sort();
        places
    }
}
