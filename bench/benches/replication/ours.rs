use std::{sync::Arc, time::Duration};

use bevy::prelude::*;
use tickrealm::{
    net::{LightClient, LightClientKit, SendThreads},
    prelude::*,
};
use tickrealm_bench::advance;

use crate::scene::{CLIENTS, Label, Place, Scene};

const TICK: Duration = Duration::from_millis(100);

pub(crate) struct Ours {
    server: App,
    entities: Vec<Entity>,
    clients: Vec<LightClient>,
}

fn located(place @ Place { x, z }: Place) -> (Place, Location) {
    (place, Location { x, z, floor: 0 })
}

impl Ours {
    pub(crate) fn new(scene: &Scene) -> Self {
        let game = Game::new(|app| {
            let clocks = "(settings: (clocks: (step_hz: 10, tick_ms: 100, send_hz: 10)))";
            let content = ContentSource::default().with_file("clocks.ron", clocks);
            app.add_plugins((CorePlugin::default(), ContentPlugin::new(content), NetPlugin))
                .insert_resource(SendThreads(1))
                .replicate::<Place>("place", Audience::Everyone)
                .replicate::<Label>("label", Audience::Everyone);
        });
        let [mut server, client] =
            [Role::Server, Role::Client].map(|it| game.headless_app(it).expect("it launches"));
        let (kit, world) =
            (Arc::new(LightClientKit::new(client).keeping::<Place>()), server.world_mut());
        let spawn = |(number, &place)| {
            world.spawn((EntityId::default(), located(place), Scene::label(number))).id()
        };
        let entities: Vec<_> = scene.places.iter().enumerate().map(spawn).collect();

        let connect = |_| {
            let (near, far) = Link::pair();
            (world.resource_mut::<Connections>().open(far), LightClient::new(kit.clone(), near))
        };
        let (connections, clients): (Vec<_>, _) = (0..CLIENTS).map(connect).unzip();
        advance(&mut server, Duration::ZERO);
        for (connection, &entity) in connections.into_iter().zip(&entities) {
            let character = EntityId::of(server.world(), entity);
            server.world_mut().resource_mut::<Connections>().admit(connection, character);
        }
        Self { server, entities, clients }
    }

    /// Returns how long the server's frame took.
    pub(crate) fn send(&mut self, scene: &Scene, movers: &[usize]) -> Duration {
        for &mover in movers {
            self.server
                .world_mut()
                .entity_mut(self.entities[mover])
                .insert(located(scene.places[mover]));
        }
        let time = advance(&mut self.server, TICK);
        self.clients.iter_mut().for_each(|it| while it.receive().expect("it is not dropped") {});
        time
    }

    pub(crate) fn view(&self, client: usize) -> Vec<Place> {
        let client = &self.clients[client];
        let mut places: Vec<_> = client.entities().filter_map(|id| client.get(id)).collect();
        places.sort();
        places
    }
}
