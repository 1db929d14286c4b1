mod connections;
mod frame;
mod languages;
mod mirror;
mod ready_list;
mod record;
mod selection;
mod send;
mod tap;
mod tracker;
mod view;
mod visible_set;
mod zones;

use bevy::prelude::*;
use tickrealm_content::{LOAD_CONTENT, prelude::*};
use tickrealm_core::prelude::*;

pub use self::{
    connections::{ConnectionId, Connections},
    send::SendThreads,
    tap::IncomingTap,
    view::{RemoteView, ViewSettings},
};
use crate::protocol::NUMBER_DECLARATIONS;
use crate::systems::{RECEIVE, SEND, SYNC};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Connections>()
        .init_resource::<SendThreads>()
        .declare_settings::<ViewSettings>("view")
        .declare_system(
            SystemSpec::once("net.watch", "Starts tracking changes to replicated components.")
                .in_stage(LaunchStage::Setup)
                .essential()
                .only_on(Role::Server)
                .requires(LOAD_CONTENT)
                .after(NUMBER_DECLARATIONS),
            send::start_watching,
        )
        .declare_system(
            SystemSpec::frame(Phase::Network, RECEIVE, "Reads the frames that clients have sent.")
                .essential()
                .only_on(Role::Server),
            connections::receive,
        )
        .declare_system(
            SystemSpec::frame(Phase::Network, SYNC, "Greets clients and queues their actions.")
                .essential()
                .only_on(Role::Server)
                .after(RECEIVE),
            connections::sync,
        )
        .declare_system(
            SystemSpec::frame(
                Phase::PostRender,
                SEND,
                "Sends each client what changed in its view.",
            )
            .essential()
            .only_on(Role::Server),
            send::send,
        );
}
