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
    pace::Pacer,
    protocol::{self, AGREE_NUMBERS, Protocol, ToClient},
};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Connections>()
        .declare_settings::<ViewSettings>("view")
        .declare_system(
            SystemSpec::once("net.watch", "Starts following replicated components.")
                .only_on(Role::Server)
                .requires(LOAD_CONTENT)
                .after(AGREE_NUMBERS),
            start_watching,
        )
        .declare_system(
            SystemSpec::frame(Phase::Network, "net.receive", "Takes frames off the links.")
                .only_on(Role::Server),
            connections::receive,
        )
        .declare_system(
            SystemSpec::frame(
                Phase::Network,
                "net.sync",
                "Greets clients and queues their actions.",
            )
            .only_on(Role::Server)
            .after("net.receive"),
            connections::sync,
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
        let for_everyone = route_messages(world, &mut mirror);
        world.resource_mut::<Connections>().send_to_players(|view, backlog, frame| {
            protocol::write(frame, &ToClient::Tick(tick));
            let header = frame.len();
            view.write_changes(&mirror, settings, backlog, frame);
            frame.extend_from_slice(&for_everyone);
            if frame.len() == header {
                frame.clear();
            }
        });
        mirror.forget_changes();
    });
}

/// Returns the records that go to every player.
fn route_messages(world: &mut World, mirror: &mut Mirror) -> Vec<u8> {
    let mut for_everyone = Vec::new();
    for message in world.resource_mut::<Outbox>().drain() {
        let Some(number) =
            protocol::number_of(&world.resource::<Protocol>().message_names, message.name)
        else {
            continue;
        };
        let record = ToClient::Message(number, &message.bytes);
        match message.to {
            Recipients::Player(player) => {
                mirror.attach(EntityId::of(world, player), Audience::Owner, &record)
            }
            Recipients::Viewers(entity) => {
                mirror.attach(EntityId::of(world, entity), Audience::Everyone, &record)
            }
            Recipients::Everyone => protocol::write(&mut for_everyone, &record),
        }
    }
    for_everyone
}
