use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    task::Waker,
    time::Duration,
};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{TranslationSettings, prelude::*};
use tickrealm_core::{
    DeclaredActions,
    prelude::*,
    wire::{ActionQueue, EncodedAction, PromptActions},
};

use super::{IncomingTap, languages::ClientLanguage, ready_list::ReadyList, view::View};
use crate::{
    Farewell, Link, SendGuard,
    protocol::{self, Protocol, ToClient, ToServer},
};

/// The bytes read from one link per update. The rest stays queued, so one client cannot stall the server.
const BYTES_READ_AT_ONCE: usize = 8 << 10;
/// A catalogue is large and a request for one is small, so the rest wait for later frames.
const CATALOGS_PER_FRAME: usize = 4;
const GREETING_TIMEOUT: Duration = Duration::from_secs(60);

/// Identifies one client's link for as long as it lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ConnectionId(u64);

/// The clients of a world. A client that sends unreadable data is told so and disconnected.
#[derive(Resource, Default)]
pub struct Connections {
    open: BTreeMap<ConnectionId, Connection>,
    opened: u64,
    arrivals: Vec<ConnectionId>,
    closures: Vec<ConnectionId>,
    receipt: Option<SendGuard>,
    ready_list: ReadyList,
    inbox: Vec<(ConnectionId, Vec<u8>)>,
    /// The clients that have asked for another language, and wait for its catalogue.
    language_requests: BTreeSet<ConnectionId>,
    /// The clients whose character may not have their language yet.
    language_changes: Vec<ConnectionId>,
}

struct Connection {
    link: Link,
    stage: Stage,
    /// Waking this puts the connection on the ready list, so that its link is read in the next frame.
    waker: Waker,
    language: ClientLanguage,
}

enum Stage {
    Greeting { waited: Duration },
    AwaitingCharacter,
    Playing(View),
}

impl Connections {
    /// Adds a client, who must greet the world within a minute.
    pub fn open(&mut self, link: Link) -> ConnectionId {
        self.opened += 1;
        let id = ConnectionId(self.opened);
        let (stage, waker) =
            (Stage::Greeting { waited: Duration::ZERO }, self.ready_list.waker(id));
        waker.wake_by_ref();
        self.open.insert(id, Connection { link, stage, waker, language: default() });
        id
    }

    /// The clients that have finished the handshake since the last call. Answer each with
    /// [`admit`](Self::admit) or [`close`](Self::close).
    pub fn take_arrivals(&mut self) -> Vec<ConnectionId> {
        let mut arrivals = std::mem::take(&mut self.arrivals);
        arrivals.retain(|id| self.open.contains_key(id));
        arrivals
    }

    /// The connections that have ended since the last call, whichever side ended them.
    pub fn take_closures(&mut self) -> Vec<ConnectionId> {
        std::mem::take(&mut self.closures)
    }

    /// Gives a client its character, whose view it is sent from now on.
    pub fn admit(&mut self, id: ConnectionId, character: EntityId) {
        if let Some(connection) = self.open.get_mut(&id) {
            connection.stage = Stage::Playing(View::new(character));
            self.language_changes.push(id);
        }
    }

    /// Disconnects a client.
    pub fn close(&mut self, id: ConnectionId, farewell: Farewell) {
        if let Some(connection) = self.open.remove(&id) {
            connection.link.close(farewell);
            self.closures.push(id);
        }
    }

    /// Disconnects every client.
    pub fn close_all(&mut self, farewell: &Farewell) {
        self.close_failing(|_, _| Err(farewell.clone()));
    }

    /// Attaches `receipt` to every frame of the next send.
    #[doc(hidden)]
    pub fn attach_send_guard(&mut self, receipt: SendGuard) {
        self.receipt = Some(Arc::new((self.receipt.take(), receipt)));
    }

    /// The bytes that wait to be written, for all clients together.
    pub fn backlog(&self) -> usize {
        self.open.values().map(|it| it.link.backlog()).sum()
    }

    /// The link of each client that has a character.
    pub(crate) fn players(&self) -> impl Iterator<Item = (EntityId, &Link)> {
        self.open.values().filter_map(|it| match &it.stage {
            Stage::Playing(view) => Some((view.character(), &it.link)),
            _ => None,
        })
    }

    pub(super) fn take_language_changes(&mut self) -> Vec<(EntityId, Catalog)> {
        let changed = self.language_changes.drain(..).filter_map(|id| self.open.get(&id));
        let playing = changed.filter_map(|it| match &it.stage {
            Stage::Playing(view) => Some((view.character(), it.language.catalog.clone())),
            _ => None,
        });
        playing.collect()
    }

    pub(super) fn views(&mut self) -> impl Iterator<Item = (&mut View, &Link)> {
        self.open.values_mut().filter_map(|it| match &mut it.stage {
            Stage::Playing(view) => Some((view, &it.link)),
            _ => None,
        })
    }

    pub(super) fn take_receipt(&mut self) -> Option<SendGuard> {
        self.receipt.take()
    }

    /// Calls `check` on each connection, and closes those for which it returns an error.
    fn close_failing(
        &mut self,
        mut check: impl FnMut(ConnectionId, &mut Connection) -> Result<(), Farewell>,
    ) {
        let failed: Vec<_> = self
            .open
            .iter_mut()
            .filter_map(|(&id, connection)| Some((id, check(id, connection).err()?)))
            .collect();
        for (id, farewell) in failed {
            self.close(id, farewell);
        }
    }
}

pub(super) fn receive(
    mut connections: ResMut<Connections>,
    mut tap: Option<ResMut<IncomingTap>>,
    time: Res<Time<Real>>,
) {
    let Connections { open, ready_list, inbox, .. } = &mut *connections;
    let mut ended = Vec::new();
    for id in ready_list.take_ready() {
        let read =
            open.get_mut(&id).map(|it| it.read(time.delta(), |frame| inbox.push((id, frame))));
        ended.extend(read.and_then(Result::err).map(|farewell| (id, farewell)));
    }
    if let Some(tap) = &mut tap {
        tap.frames.extend_from_slice(inbox);
        tap.ended.extend(ended.iter().map(|it| it.0));
    }
    ended.into_iter().for_each(|(id, farewell)| connections.close(id, farewell));
}

impl Connection {
    fn read(&mut self, elapsed: Duration, mut keep: impl FnMut(Vec<u8>)) -> Result<(), Farewell> {
        if let Stage::Greeting { waited } = &mut self.stage {
            *waited += elapsed;
            if *waited > GREETING_TIMEOUT {
                return Err(Farewell::retry("The client did not greet the world within a minute."));
            }
            self.waker.wake_by_ref();
        }
        let mut bytes = 0;
        while bytes < BYTES_READ_AT_ONCE {
            match self.link.next_or_wake(&self.waker) {
                Ok(Some((frame, _))) => {
                    bytes += frame.len();
                    keep(frame);
                }
                Ok(None) => return Ok(()),
                Err(farewell) if bytes == 0 => return Err(farewell),
                Err(_) => break,
            }
        }
        self.waker.wake_by_ref();
        Ok(())
    }
}

pub(super) fn sync(
    mut connections: ResMut<Connections>,
    mut queues: Query<&mut ActionQueue>,
    mut prompt: ResMut<PromptActions>,
    mut tap: Option<ResMut<IncomingTap>>,
    declared: Res<DeclaredActions>,
    protocol: Res<Protocol>,
    (content, translation): (Res<Content>, Res<TranslationSettings>),
    (clocks, mut announced_clocks): (Res<Clocks>, Local<Option<Clocks>>),
    limits: Res<ActionLimits>,
    index: Res<EntityIndex>,
) {
    let unreadable = || Farewell::stop("The client sent something that the server cannot read.");
    let welcome = |connection: &mut Connection| {
        let mut frame = Vec::new();
        let welcome = ToClient::Welcome { content: content.public_text(), clocks: *clocks };
        protocol::write(&mut frame, &welcome);
        connection.language.choose(&content, &translation, &mut frame);
        connection.link.send(frame)
    };
    if announced_clocks.replace(*clocks) != Some(*clocks) || content.is_changed() {
        connections.close_failing(|_, connection| match connection.stage {
            Stage::Greeting { .. } => Ok(()),
            _ => welcome(connection),
        });
        connections.language_changes = connections.open.keys().copied().collect();
    }
    let (mut arrivals, mut language_requests) = (Vec::new(), Vec::new());
    let mut handle = |id, connection: &mut Connection, record: ToServer| {
        match (record, &mut connection.stage) {
            (ToServer::Hello(manifest), Stage::Greeting { .. }) => {
                protocol.manifest.check_compatible(&manifest).map_err(Farewell::stop)?;
                welcome(connection)?;
                connection.stage = Stage::AwaitingCharacter;
                arrivals.push(id);
            }
            (ToServer::Action(number, serial, bytes), Stage::Playing(view)) => {
                let name =
                    *protocol.action_names.get(usize::from(number)).ok_or_else(unreadable)?;
                if let Some(character) = index.get(view.character())
                    && let Ok(mut queue) = queues.get_mut(character)
                {
                    let action = EncodedAction { name, serial, bytes: bytes.to_vec() };
                    if declared.is_prompt(name) {
                        prompt.push(character, action);
                    } else {
                        queue.push(action, &limits);
                        view.awaits_reply = true;
                    }
                }
            }
            (ToServer::Action(..), Stage::AwaitingCharacter) => {}
            (ToServer::Languages(wanted), stage) => {
                language_requests.extend((!matches!(stage, Stage::Greeting { .. })).then_some(id));
                connection.language.set_wanted(wanted);
            }
            _ => return Err(unreadable()),
        }
        Ok(())
    };
    for (id, frame) in std::mem::take(&mut connections.inbox) {
        let Some(connection) = connections.open.get_mut(&id) else { continue };
        let handled = protocol::records(&frame)
            .try_for_each(|record| handle(id, connection, record.map_err(|_| unreadable())?));
        if let Err(farewell) = handled {
            tap.iter_mut().for_each(|it| it.ended.push(id));
            connections.close(id, farewell);
        }
    }
    connections.arrivals.append(&mut arrivals);

    connections.language_requests.extend(language_requests);
    for _ in 0..CATALOGS_PER_FRAME {
        let Some(id) = connections.language_requests.pop_first() else { break };
        if let Some(connection) = connections.open.get_mut(&id) {
            let mut frame = Vec::new();
            connection.language.choose(&content, &translation, &mut frame);
            // If the link has closed, `receive` reports why.
            _ = connection.link.send(frame);
            connections.language_changes.push(id);
        }
    }
}
