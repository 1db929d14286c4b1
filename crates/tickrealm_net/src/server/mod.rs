mod connections;
mod mirror;
mod ready_list;
mod record;
mod send;
mod view;
mod visible_set;
mod wiretap;
mod zones;

use bevy::prelude::*;
use tickrealm_content::{LOAD_CONTENT, prelude::*};
use tickrealm_core::prelude::*;

pub use self::{
    connections::{ConnectionId, Connections},
    send::SendThreads,
    view::ViewSettings,
    wiretap::IncomingTap,
};
use crate::protocol::NUMBER_DECLARATIONS;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Connections>()
        .init_resource::<SendThreads>()
        .declare_settings::<ViewSettings>("view")
        .declare_system(
            SystemSpec::once("net.watch", "Starts tracking changes to replicated components.")
                .essential()
                .only_on(Role::Server)
                .requires(LOAD_CONTENT)
                .after(NUMBER_DECLARATIONS),
            send::start_watching,
        )
        .declare_system(
            SystemSpec::frame(
                Phase::Network,
                "net.receive",
                "Reads the frames that clients have sent.",
            )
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
