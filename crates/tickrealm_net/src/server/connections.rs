use std::collections::BTreeMap;

use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::{
    prelude::*,
    wire::{ActionQueue, EncodedAction},
};

use super::view::View;
use crate::{
    Link, Listener,
    protocol::{self, Protocol, ToClient, ToServer},
};

const MOST_FRAME_BYTES: usize = 64 << 10;
/// Further frames wait on the link, so one client cannot hold up a frame of the server's.
const MOST_FRAMES_AT_ONCE: usize = 64;

/// Names one client's link for as long as it lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(u64);

/// The clients of a server. A client that sends a frame over 64 KiB, or one that cannot be read, is
/// told so and dropped.
#[derive(Resource, Default)]
pub struct Connections {
    open: BTreeMap<ConnectionId, Connection>,
    opened: u64,
    arrivals: Vec<(ConnectionId, String)>,
    departures: Vec<EntityId>,
}

struct Connection {
    link: Link,
    stage: Stage,
}

enum Stage {
    Greeting,
    AwaitingCharacter,
    Playing(View),
}

impl Connections {
    /// The clients that have finished the handshake since the last call, with the names they ask for.
    /// Answer each with [`admit`](Self::admit) or [`close`](Self::close).
    pub fn take_arrivals(&mut self) -> Vec<(ConnectionId, String)> {
        let mut arrivals = std::mem::take(&mut self.arrivals);
        arrivals.retain(|(id, _)| self.open.contains_key(id));
        arrivals
    }

    /// The characters whose clients have gone since the last call.
    pub fn take_departures(&mut self) -> Vec<EntityId> {
        std::mem::take(&mut self.departures)
    }

    /// Gives a client its character, whose view it is sent from now on.
    pub fn admit(&mut self, id: ConnectionId, character: EntityId) {
        match self.open.get_mut(&id) {
            Some(connection) => connection.stage = Stage::Playing(View::new(character)),
            None => self.departures.push(character),
        }
    }

    /// Tells a client `reason`, and hangs up.
    pub fn close(&mut self, id: ConnectionId, reason: &str) {
        if let Some(connection) = self.open.remove(&id) {
            // It may be gone already.
            _ = connection.send(&ToClient::Goodbye(reason));
            if let Stage::Playing(view) = connection.stage {
                self.departures.push(view.character());
            }
        }
    }

    pub(super) fn send_to_players(&mut self, mut write: impl FnMut(&mut View, &mut Vec<u8>)) {
        self.visit(|_, connection| {
            let mut frame = Vec::new();
            if let Stage::Playing(view) = &mut connection.stage {
                write(view, &mut frame);
            }
            connection.link.send(frame).map_err(|error| error.to_string())
        });
    }

    /// Closes each connection for which `visit` gives a reason.
    fn visit(
        &mut self,
        mut visit: impl FnMut(ConnectionId, &mut Connection) -> Result<(), String>,
    ) {
        let failed: Vec<_> = self
            .open
            .iter_mut()
            .filter_map(|(&id, connection)| Some((id, visit(id, connection).err()?)))
            .collect();
        for (id, reason) in failed {
            self.close(id, &reason);
        }
    }
}

impl Connection {
    fn send(&self, record: &ToClient) -> Result<(), String> {
        let mut frame = Vec::new();
        protocol::write(&mut frame, record);
        self.link.send(frame).map_err(|error| error.to_string())
    }

    fn next_frame(&self) -> Result<Option<Vec<u8>>, String> {
        match self.link.receive().map_err(|error| error.to_string())? {
            Some(frame) if frame.len() > MOST_FRAME_BYTES => {
                Err(format!("A frame was over the limit of {} KiB.", MOST_FRAME_BYTES >> 10))
            }
            frame => Ok(frame),
        }
    }
}

pub(super) fn receive(
    mut connections: ResMut<Connections>,
    mut queues: Query<&mut ActionQueue>,
    listener: Res<Listener>,
    protocol: Res<Protocol>,
    content: Res<Content>,
    clocks: Res<Clocks>,
    limits: Res<ActionLimits>,
    index: Res<EntityIndex>,
) {
    for link in listener.accept() {
        connections.opened += 1;
        let (id, stage) = (ConnectionId(connections.opened), Stage::Greeting);
        connections.open.insert(id, Connection { link, stage });
    }

    let unreadable = || "The client sent something that the server cannot read.".to_owned();
    let mut arrivals = Vec::new();
    let mut handle = |id, connection: &mut Connection, record: ToServer| {
        match (record, &connection.stage) {
            (ToServer::Hello { manifest, name }, Stage::Greeting) => {
                protocol.manifest.accept(&manifest)?;
                let (content, clocks) = (content.public_text(), *clocks);
                connection.send(&ToClient::Welcome { content, clocks })?;
                connection.stage = Stage::AwaitingCharacter;
                arrivals.push((id, name.to_owned()));
            }
            (ToServer::Action(number, bytes), Stage::Playing(view)) => {
                let name = protocol.action_names.get(usize::from(number));
                let (name, bytes) = (*name.ok_or_else(unreadable)?, bytes.to_vec());
                if let Some(character) = index.get(view.character())
                    && let Ok(mut queue) = queues.get_mut(character)
                {
                    queue.push(EncodedAction { name, bytes }, &limits);
                }
            }
            (ToServer::Action(..), Stage::AwaitingCharacter) => {}
            _ => return Err(unreadable()),
        }
        Ok(())
    };
    connections.visit(|id, connection| {
        for _ in 0..MOST_FRAMES_AT_ONCE {
            let Some(frame) = connection.next_frame()? else {
                break;
            };
            for record in protocol::records(&frame) {
                handle(id, connection, record.map_err(|_| unreadable())?)?;
            }
        }
        Ok(())
    });
    connections.arrivals.append(&mut arrivals);
}
