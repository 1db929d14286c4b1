mod connections;
mod doorbell;
mod mirror;
mod record;
mod send;
mod survey;
mod view;
mod wiretap;
mod zones;

use bevy::prelude::*;
use tickrealm_content::{LOAD_CONTENT, prelude::*};
use tickrealm_core::prelude::*;

pub use self::{
    connections::{ConnectionId, Connections},
    send::SendThreads,
    view::ViewSettings,
    wiretap::Wiretap,
};
use crate::protocol::AGREE_NUMBERS;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Connections>()
        .init_resource::<SendThreads>()
        .declare_settings::<ViewSettings>("view")
        .declare_system(
            SystemSpec::once("net.watch", "Starts following replicated components.")
                .essential()
                .only_on(Role::Server)
                .requires(LOAD_CONTENT)
                .after(AGREE_NUMBERS),
            send::start_watching,
        )
        .declare_system(
            SystemSpec::frame(Phase::Network, "net.receive", "Takes frames off the links.")
                .essential()
                .only_on(Role::Server),
            connections::receive,
        )
        .declare_system(
            SystemSpec::frame(
                Phase::Network,
                "net.sync",
                "Greets clients and queues their actions.",
            )
            .essential()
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
            .essential()
            .only_on(Role::Server),
            send::send,
        );
}
