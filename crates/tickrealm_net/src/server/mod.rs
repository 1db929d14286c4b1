mod connections;
mod mirror;
mod view;

use bevy::prelude::*;
use tickrealm_content::{LOAD_CONTENT, prelude::*};
use tickrealm_core::{prelude::*, wire::Recipients};

use self::mirror::Mirror;
pub use self::{
    connections::{ConnectionId, Connections},
    view::ViewSettings,
};
use crate::{
    Listener,
    pace::Pacer,
    protocol::{self, AGREE_NUMBERS, Protocol, ToClient},
};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Listener>()
        .init_resource::<Connections>()
        .declare_settings::<ViewSettings>("view")
        .declare_system(
            SystemSpec::once("net.watch", "Starts following replicated components.")
                .only_on(Role::Server)
                .requires(LOAD_CONTENT)
                .after(AGREE_NUMBERS),
            start_watching,
        )
        .declare_system(
            SystemSpec::frame(
                Phase::Network,
                "net.receive",
                "Greets clients and queues their actions.",
            )
            .only_on(Role::Server),
            connections::receive,
        )
        .declare_system(
            SystemSpec::frame(
                Phase::PostRender,
                "net.send",
                "Sends each client what changed in its view.",
            )
            .only_on(Role::Server),
            send,
        );
}

fn start_watching(world: &mut World) {
    let mirror = Mirror::new(world);
    world.insert_resource(mirror);
    // The first call opens the outbox.
    world.resource_mut::<Outbox>().drain();
}

fn send(world: &mut World, mut pacer: Local<Pacer>) {
    if !pacer.may_send(world) {
        return;
    }
    pacer.note_send(world);
    let tick = *world.resource::<CurrentTick>();
    let settings = *world.resource::<ViewSettings>();
    world.resource_scope(|world, mut mirror: Mut<Mirror>| {
        mirror.catch_up(world);
        route_messages(world, &mut mirror);
        world.resource_mut::<Connections>().send_to_players(|view, frame| {
            protocol::write(frame, &ToClient::Tick(tick));
            let header = frame.len();
            view.write_changes(&mirror, settings, frame);
            if frame.len() == header {
                frame.clear();
            }
        });
        mirror.forget_changes();
    });
}

fn route_messages(world: &mut World, mirror: &mut Mirror) {
    for message in world.resource_mut::<Outbox>().drain() {
        let (entity, audience) = match message.to {
            Recipients::Player(player) => (player, Audience::Owner),
            Recipients::Viewers(entity) => (entity, Audience::Everyone),
        };
        let names = &world.resource::<Protocol>().message_names;
        if let Some(&id) = world.get::<EntityId>(entity)
            && let Some(number) = protocol::number_of(names, message.name)
        {
            mirror.attach(id, audience, &ToClient::Message(number, &message.bytes));
        }
    }
}
