use std::collections::VecDeque;

use bevy::prelude::*;
use tickrealm_content::{load_public, prelude::*};
use tickrealm_core::{
    prelude::*,
    wire::{OutgoingActions, Spelling},
};

use crate::{
    Farewell, Link,
    pace::Pacer,
    protocol::{self, Number, Protocol, ToClient, ToServer},
};

/// A server that sends more is not believed.
pub(crate) const MOST_ENTITIES: usize = 200_000;

/// A client's end of the link to a world. Insert it to join; remove it to leave.
#[derive(Resource, Debug)]
pub struct ServerLink {
    link: Link,
    has_greeted: bool,
    inbox: Vec<Vec<u8>>,
    farewell: Option<Farewell>,
    character: Option<EntityId>,
    /// The replica of the link before, which goes when the new one starts to come.
    has_old_replica: bool,
    traffic: Traffic,
    is_hurried: bool,
}

/// What a [`ServerLink`] has carried, not counting what its transport adds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// Bytes from the server.
    pub bytes_in: u64,
    /// Bytes to the server.
    pub bytes_out: u64,
    /// Frames from the server.
    pub frames_in: u64,
    /// Frames to the server.
    pub frames_out: u64,
    /// The serial of the last action that was sent, as its [`Answered`] will give it.
    pub last_action: u32,
}

impl ServerLink {
    /// Joins over `link`, whose other end a world has been given.
    pub fn new(link: Link) -> Self {
        Self {
            link,
            has_greeted: false,
            inbox: Vec::new(),
            farewell: None,
            character: None,
            has_old_replica: true,
            traffic: default(),
            is_hurried: false,
        }
    }

    /// What it has carried so far.
    pub fn traffic(&self) -> Traffic {
        self.traffic
    }

    /// Has the actions that wait go out at the end of this frame, and not with the next send.
    pub fn hurry(&mut self) {
        self.is_hurried = true;
    }
}

/// How a client stands with its server.
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConnectionStatus {
    /// It has no character yet.
    #[default]
    Connecting,
    /// It has a [`LocalPlayer`].
    Playing,
    /// The link has ended.
    Closed(Farewell),
}

/// The last 200 [`Notice`]s that a client has had, oldest first.
#[derive(Resource, Debug, Default)]
pub struct NoticeLog(VecDeque<String>);

impl NoticeLog {
    const LINES: usize = 200;

    /// The lines, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }
}

/// While a client has this, each message from the server is added to it, by name and as JSON.
#[derive(Resource, Debug, Default)]
pub struct MessageTap(pub Vec<(&'static str, serde_json::Value)>);

pub(crate) fn plugin(app: &mut App) {
    let on_client = |phase, name, description| {
        SystemSpec::frame(phase, name, description).only_on(Role::Client)
    };
    app.init_resource::<ConnectionStatus>()
        .init_resource::<NoticeLog>()
        .init_resource::<OutgoingActions>()
        .declare_system(
            on_client(Phase::Network, "net.receive", "Takes frames off the link."),
            receive,
        )
        .declare_system(
            on_client(Phase::Network, "net.sync", "Applies frames to the replica.")
                .after("net.receive"),
            sync,
        )
        .declare_system(
            on_client(Phase::Network, "net.log_notices", "Keeps the message log.")
                .after("net.sync"),
            log_notices,
        )
        .declare_system(
            on_client(Phase::PostRender, "net.send", "Sends the player's actions."),
            send,
        );
}

fn receive(mut server: If<ResMut<ServerLink>>) {
    const MOST_FRAMES_AT_ONCE: usize = 256;
    for _ in 0..MOST_FRAMES_AT_ONCE {
        match server.link.receive() {
            Ok(Some(frame)) => {
                server.traffic.frames_in += 1;
                server.traffic.bytes_in += frame.len() as u64;
                server.inbox.push(frame);
            }
            Ok(None) => return,
            Err(farewell) => return server.farewell = Some(farewell),
        }
    }
}

fn sync(world: &mut World) {
    let Some(mut server) = world.get_resource_mut::<ServerLink>() else { return };
    let (frames, farewell) = (std::mem::take(&mut server.inbox), server.farewell.take());
    if !frames.is_empty() && std::mem::take(&mut server.has_old_replica) {
        forget_replica(world);
    }
    // Those that leave are not freed until the app's frame ends, so only entering is counted.
    let mut room = MOST_ENTITIES.saturating_sub(world.resource::<EntityIndex>().iter().len());
    let applied = frames.iter().try_for_each(|frame| apply_frame(world, frame, &mut room));
    if let Some(farewell) = applied.err().or(farewell) {
        world.remove_resource::<ServerLink>();
        world.insert_resource(ConnectionStatus::Closed(farewell));
    }
}

/// Marks what the server sent, as against what a client has spawned for itself.
#[derive(Component)]
struct Replica;

fn forget_replica(world: &mut World) {
    for entity in world.query_filtered::<Entity, With<Replica>>().iter(world).collect::<Vec<_>>() {
        world.entity_mut(entity).retire();
    }
}

pub(crate) fn garbled<E>(_: E) -> Farewell {
    Farewell::stop("The server sent something that this client cannot read.")
}

fn numbered<T: Copy>(table: &[T], number: Number) -> Result<T, Farewell> {
    table.get(usize::from(number)).copied().ok_or_else(|| garbled(()))
}

fn apply_frame(world: &mut World, frame: &[u8], room: &mut usize) -> Result<(), Farewell> {
    let mut selected = None;
    let mut entered = Vec::new();
    for record in protocol::records(frame) {
        let (protocol, index) = (world.resource::<Protocol>(), world.resource::<EntityIndex>());
        let target = selected.and_then(|id| index.get(id)).ok_or_else(|| garbled(()));
        match record.map_err(garbled)? {
            ToClient::Welcome { content, clocks } => welcome(world, content, clocks)?,
            ToClient::Control(id) => {
                world.resource_mut::<ServerLink>().character = Some(id);
                world.insert_resource(ConnectionStatus::Playing);
            }
            ToClient::Tick(tick) => world.insert_resource(tick),
            ToClient::Select(id) => {
                selected = Some(id);
                if index.get(id).is_none() {
                    *room = room.checked_sub(1).ok_or_else(|| garbled(()))?;
                    entered.push(world.spawn((id, Replica)).id());
                }
            }
            ToClient::Set(number, bytes) => (numbered(&protocol.components, number)?.insert)(
                &mut world.entity_mut(target?),
                bytes,
            )
            .map_err(garbled)?,
            ToClient::Unset(number) => {
                (numbered(&protocol.components, number)?.remove)(&mut world.entity_mut(target?))
            }
            ToClient::Leave(id) => {
                if let Some(entity) = index.get(id) {
                    world.entity_mut(entity).retire();
                }
            }
            ToClient::Message(number, bytes) => deliver(world, number, bytes)?,
        }
    }
    announce(world, entered);
    Ok(())
}

fn deliver(world: &mut World, number: Number, bytes: &[u8]) -> Result<(), Farewell> {
    let protocol = world.resource::<Protocol>();
    let (message, name) =
        (numbered(&protocol.messages, number)?, numbered(&protocol.message_names, number)?);
    if world.contains_resource::<MessageTap>() {
        let spelling = Spelling { content: Some(world.resource::<Content>().names()), ..default() };
        world
            .resource_mut::<MessageTap>()
            .0
            .extend(spelling.during(|| (message.to_json)(bytes)).map(|json| (name, json)));
    }
    (message.deliver)(world, bytes).map_err(garbled)
}

pub(crate) fn welcome(world: &mut World, content: &str, clocks: Clocks) -> Result<(), Farewell> {
    load_public(world, content.to_owned()).map_err(|errors| {
        let messages: Vec<_> = errors.into_iter().take(10).map(|error| error.message).collect();
        Farewell::stop(format!(
            "The server's content does not fit this client: {}.",
            messages.join("; ")
        ))
    })?;
    // A client steps as often as it is told to, so it is not told just anything.
    let mut clocks = clocks;
    clocks.step_hz = clocks.step_hz.min(1_000);
    world.insert_resource(clocks);
    Ok(())
}

fn announce(world: &mut World, entered: Vec<Entity>) {
    let character = world.resource::<ServerLink>().character;
    for entity in entered {
        let Some(mut entity) =
            world.get_entity_mut(entity).ok().filter(|it| it.contains::<Replica>())
        else {
            continue;
        };
        if entity.get().copied() == character {
            entity.insert(LocalPlayer);
        } else if entity.contains::<Player>() {
            entity.insert(RemotePlayer);
        }
        entity.trigger(Spawned::new);
    }
}

fn log_notices(mut notices: MessageReader<Notice>, mut log: ResMut<NoticeLog>) {
    for notice in notices.read() {
        if log.0.len() == NoticeLog::LINES {
            log.0.pop_front();
        }
        log.0.push_back(notice.0.clone());
    }
}

fn send(world: &mut World, mut pacer: Local<Pacer>) {
    let is_due = pacer.may_send(world);
    let server = world.get_resource_mut::<ServerLink>();
    if !server.is_some_and(|mut it| std::mem::take(&mut it.is_hurried)) && !is_due {
        return;
    }
    let actions = world.resource_mut::<OutgoingActions>().drain();
    let Some(mut server) = world.get_resource_mut::<ServerLink>() else { return };
    let has_greeted = std::mem::replace(&mut server.has_greeted, true);
    server.traffic.last_action = actions.last().map_or(server.traffic.last_action, |it| it.serial);

    let (protocol, mut frame) = (world.resource::<Protocol>(), Vec::new());
    if !has_greeted {
        protocol::write(&mut frame, &ToServer::Hello(protocol.manifest.clone()));
    }
    for action in actions {
        if let Some(number) = protocol::number_of(&protocol.action_names, action.name) {
            protocol::write(&mut frame, &ToServer::Action(number, action.serial, &action.bytes));
        }
    }
    if !frame.is_empty() {
        if is_due {
            pacer.note_send(world);
        }
        let mut server = world.resource_mut::<ServerLink>();
        server.traffic.frames_out += 1;
        server.traffic.bytes_out += frame.len() as u64;
        // Why a link has closed is learnt by receiving, after its last frames.
        _ = server.link.send(frame);
    }
}
