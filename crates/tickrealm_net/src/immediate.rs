//! Messages that do not wait for the next send, such as speech.

use std::{
    any::{TypeId, type_name},
    collections::BTreeMap,
};

use bevy::{ecs::system::SystemParam, prelude::*};
use serde::Serialize;
use tickrealm_core::prelude::*;

use crate::{
    prelude::*,
    protocol::{self, Protocol, ToClient, TypeNumber},
};

/// A client with this many bytes queued gets no immediate messages, so they never overflow and close its link.
const MAX_BACKLOG: usize = 32 << 10;

/// The records that wait for the end of the frame, by character.
#[derive(Resource, Default)]
struct PendingFrames(BTreeMap<EntityId, Vec<u8>>);

/// Sends messages from a server in this frame, ahead of the `Outbox`. They are dropped for a client that already has 32
/// KiB queued.
#[derive(SystemParam)]
pub struct ImmediateSender<'w> {
    pending: ResMut<'w, PendingFrames>,
    protocol: Res<'w, Protocol>,
}

impl ImmediateSender<'_> {
    /// Sends `message`, which `replicate_message` must have declared, to each of `players`.
    pub fn send<M: Message + Serialize>(
        &mut self,
        players: impl IntoIterator<Item = EntityId>,
        message: &M,
    ) {
        let number = self.protocol.messages.iter().position(|it| it.type_id == TypeId::of::<M>());
        let Some(number) = number else {
            return error!("`{}` needs `replicate_message` to be sent", type_name::<M>());
        };
        let (mut bytes, mut record) = (Vec::new(), Vec::new());
        protocol::write(&mut bytes, message);
        protocol::write(&mut record, &ToClient::Message(number as TypeNumber, &bytes));
        for player in players {
            self.pending.0.entry(player).or_default().extend_from_slice(&record);
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<PendingFrames>().declare_system(
        SystemSpec::frame(
            Phase::PostRender,
            "net.express",
            "Sends the messages that do not wait for the next send, such as speech.",
        )
        .essential()
        .only_on(Role::Server),
        send,
    );
}

fn send(mut pending: ResMut<PendingFrames>, connections: Res<Connections>) {
    let mut frames = std::mem::take(&mut pending.0);
    if frames.is_empty() {
        return;
    }
    for (character, link) in connections.players() {
        if let Some(frame) = frames.remove(&character).filter(|_| link.backlog() < MAX_BACKLOG) {
            // If the link has closed, `receive` reports why.
            _ = link.send(frame);
        }
    }
}
