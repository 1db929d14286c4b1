use std::collections::VecDeque;

use bevy::prelude::*;
use tickrealm_content::load_public;
use tickrealm_core::{prelude::*, wire::OutgoingActions};

use crate::{
    Link, LinkError,
    pace::Pacer,
    protocol::{self, Number, Protocol, ToClient, ToServer},
};

/// A client's end of the link. Insert it to join a server; remove it to leave.
#[derive(Resource, Debug)]
pub struct ServerLink {
    link: Link,
    /// Taken when the handshake is sent.
    name: Option<String>,
    inbox: Vec<Vec<u8>>,
    failure: Option<LinkError>,
    character: Option<EntityId>,
}

impl ServerLink {
    /// Joins over `link`, as the character `name`.
    pub fn new(link: Link, name: impl Into<String>) -> Self {
        Self { link, name: Some(name.into()), inbox: Vec::new(), failure: None, character: None }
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
    /// The link has ended, for this reason.
    Closed(String),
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
    loop {
        match server.link.receive() {
            Ok(Some(frame)) => server.inbox.push(frame),
            Ok(None) => return,
            Err(error) => return server.failure = Some(error),
        }
    }
}

fn sync(world: &mut World) {
    let Some(mut server) = world.get_resource_mut::<ServerLink>() else {
        return;
    };
    let (frames, failure) = (std::mem::take(&mut server.inbox), server.failure);
    let applied = frames.iter().try_for_each(|frame| apply_frame(world, frame));
    let lost = failure.map(|error| format!("The connection was lost: {error}."));
    if let Some(reason) = applied.err().or(lost) {
        world.remove_resource::<ServerLink>();
        world.insert_resource(ConnectionStatus::Closed(reason));
    }
}

fn garbled<E>(_: E) -> String {
    "The server sent something that this client cannot read.".to_owned()
}

fn numbered<T: Copy>(table: &[T], number: Number) -> Result<T, String> {
    table.get(usize::from(number)).copied().ok_or_else(|| garbled(()))
}

/// An error is the reason for closing the link.
fn apply_frame(world: &mut World, frame: &[u8]) -> Result<(), String> {
    let mut selected = Entity::PLACEHOLDER;
    let mut entered = Vec::new();
    for record in protocol::records(frame) {
        let protocol = world.resource::<Protocol>();
        match record.map_err(garbled)? {
            ToClient::Goodbye(reason) => return Err(reason.to_owned()),
            ToClient::Welcome { content, clocks } => welcome(world, content, clocks)?,
            ToClient::Control(id) => {
                world.resource_mut::<ServerLink>().character = Some(id);
                world.insert_resource(ConnectionStatus::Playing);
            }
            ToClient::Tick(tick) => world.insert_resource(tick),
            ToClient::Select(id) => {
                selected = world.resource::<EntityIndex>().get(id).unwrap_or_else(|| {
                    let entity = world.spawn(id).id();
                    entered.push(entity);
                    entity
                });
            }
            ToClient::Set(number, bytes) => {
                let component = numbered(&protocol.components, number)?;
                let mut entity = world.get_entity_mut(selected).map_err(garbled)?;
                (component.insert)(&mut entity, bytes).map_err(garbled)?;
            }
            ToClient::Unset(number) => {
                let component = numbered(&protocol.components, number)?;
                (component.remove)(&mut world.get_entity_mut(selected).map_err(garbled)?);
            }
            ToClient::Leave(id) => {
                if let Some(entity) = world.resource::<EntityIndex>().get(id) {
                    world.entity_mut(entity).retire();
                }
            }
            ToClient::Message(number, bytes) => {
                (numbered(&protocol.messages, number)?.deliver)(world, bytes).map_err(garbled)?;
            }
        }
    }
    announce(world, entered);
    Ok(())
}

fn welcome(world: &mut World, content: &str, clocks: Clocks) -> Result<(), String> {
    load_public(world, content.to_owned()).map_err(|errors| {
        let messages: Vec<_> = errors.into_iter().map(|error| error.message).collect();
        format!("The server's content does not fit this client: {}.", messages.join("; "))
    })?;
    world.insert_resource(clocks);
    Ok(())
}

fn announce(world: &mut World, entered: Vec<Entity>) {
    let character = world.resource::<ServerLink>().character;
    for entity in entered {
        let Ok(mut entity) = world.get_entity_mut(entity) else {
            continue;
        };
        if entity.get().copied() == character {
            entity.insert(LocalPlayer);
        } else if entity.contains::<Player>() {
            entity.insert(RemotePlayer);
        }
        entity.trigger(|entity| Spawned { entity });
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
    if !pacer.may_send(world) {
        return;
    }
    let actions = std::mem::take(&mut world.resource_mut::<OutgoingActions>().0);
    let Some(mut server) = world.get_resource_mut::<ServerLink>() else {
        return;
    };
    let name = server.name.take();
    let protocol = world.resource::<Protocol>();

    let mut frame = Vec::new();
    if let Some(name) = &name {
        let manifest = protocol.manifest.clone();
        protocol::write(&mut frame, &ToServer::Hello { manifest, name });
    }
    for action in actions {
        if let Some(number) = protocol::number_of(&protocol.action_names, action.name) {
            protocol::write(&mut frame, &ToServer::Action(number, &action.bytes));
        }
    }
    if !frame.is_empty() {
        pacer.note_send(world);
        let mut server = world.resource_mut::<ServerLink>();
        server.failure = server.link.send(frame).err();
    }
}
