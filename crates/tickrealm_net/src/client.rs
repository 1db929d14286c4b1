use std::collections::VecDeque;

use bevy::prelude::*;
use tickrealm_content::{LanguageName, prelude::*, wire::load_public};
use tickrealm_core::{
    prelude::*,
    wire::{OutgoingActions, SerdeContext},
};

use crate::systems::{LOG_NOTICES, RECEIVE, SEND, SYNC};
use crate::{
    Farewell, Link,
    pace::Pacer,
    protocol::{self, Protocol, ToClient, ToServer, TypeNumber},
};

/// The most entities that a client accepts. A server that sends more is treated as faulty.
pub(crate) const MAX_ENTITIES: usize = 200_000;

/// A client's end of the link to a world. Insert it to join; remove it to leave.
#[derive(Resource, Debug)]
pub struct ServerLink {
    link: Link,
    has_greeted: bool,
    inbox: Vec<Vec<u8>>,
    farewell: Option<Farewell>,
    character: Option<EntityId>,
    /// The previous link's entities are still there. They are despawned when this link's first frame arrives.
    has_old_replica: bool,
    traffic: Traffic,
    /// The languages that the server was last told.
    languages: Vec<String>,
    sends_this_frame: bool,
}

/// What a [`ServerLink`] has carried, not counting what its transport adds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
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
    /// The serial of the last action that was sent, as its [`ActionAnswered`] will give it.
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
            languages: Vec::new(),
            sends_this_frame: false,
        }
    }

    /// Ends a client's link, and despawns all that the server has sent.
    pub fn leave(world: &mut World) {
        world.remove_resource::<Self>();
        world.insert_resource(ConnectionStatus::Connecting);
        despawn_replica(world);
    }

    /// What it has carried so far.
    pub fn traffic(&self) -> Traffic {
        self.traffic
    }

    /// Sends the queued actions at the end of this frame, without waiting for the next scheduled send.
    pub fn hurry(&mut self) {
        self.sends_this_frame = true;
    }
}

/// The state of a client's connection to its server.
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Resource)]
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

/// On a client, the languages that its player reads, as tags such as `de-AT`, first choice first. The server gives it
/// the best that the game has. The HUD sets this; without one it is empty, which gives the game's default language.
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Resource)]
pub struct PreferredLanguages(pub Vec<String>);

/// On a client, the languages that the game has.
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Resource)]
pub struct AvailableLanguages(pub Vec<LanguageName>);

/// The last 200 [`Notice`]s that a client has received, oldest first.
#[derive(Resource, Debug, Default, Reflect)]
#[reflect(Resource)]
pub struct NoticeLog(VecDeque<String>);

impl NoticeLog {
    const LINES: usize = 200;

    /// The lines, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }
}

/// While this resource exists, the client appends each message from the server to it, by name and as JSON.
#[derive(Resource, Debug, Default)]
pub struct MessageTap(pub Vec<(&'static str, serde_json::Value)>);

pub(crate) fn plugin(app: &mut App) {
    let on_client = |phase, name, description| {
        SystemSpec::frame(phase, name, description).only_on(Role::Client)
    };
    app.init_resource::<ConnectionStatus>()
        .init_resource::<NoticeLog>()
        .init_resource::<PreferredLanguages>()
        .init_resource::<AvailableLanguages>()
        .init_resource::<OutgoingActions>()
        .declare_system(
            on_client(Phase::Network, RECEIVE, "Reads the frames that the server has sent."),
            receive,
        )
        .declare_system(
            on_client(Phase::Network, SYNC, "Applies frames to the replica.").after(RECEIVE),
            sync,
        )
        .declare_system(
            on_client(Phase::Network, LOG_NOTICES, "Keeps the message log.").after(SYNC),
            log_notices,
        )
        .declare_system(on_client(Phase::PostRender, SEND, "Sends the player's actions."), send);
}

fn receive(mut server: If<ResMut<ServerLink>>) {
    const MAX_FRAMES_AT_ONCE: usize = 256;
    for _ in 0..MAX_FRAMES_AT_ONCE {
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
        despawn_replica(world);
    }
    // Entities that leave are not freed until the app's frame ends, so they give nothing back to the budget.
    let mut entity_budget =
        MAX_ENTITIES.saturating_sub(world.resource::<EntityIndex>().iter().len());
    let applied = frames.iter().try_for_each(|frame| apply_frame(world, frame, &mut entity_budget));
    if let Some(farewell) = applied.err().or(farewell) {
        world.remove_resource::<ServerLink>();
        world.insert_resource(ConnectionStatus::Closed(farewell));
    }
}

/// Marks an entity that the server sent, as opposed to one that the client spawned for itself.
#[derive(Component)]
struct Replica;

fn despawn_replica(world: &mut World) {
    for entity in world.query_filtered::<Entity, With<Replica>>().iter(world).collect::<Vec<_>>() {
        world.entity_mut(entity).retire();
    }
}

pub(crate) fn unreadable_frame<E>(_: E) -> Farewell {
    Farewell::stop("The server sent something that this client cannot read.")
}

fn by_number<T: Copy>(table: &[T], number: TypeNumber) -> Result<T, Farewell> {
    table.get(usize::from(number)).copied().ok_or_else(|| unreadable_frame(()))
}

fn apply_frame(world: &mut World, frame: &[u8], entity_budget: &mut usize) -> Result<(), Farewell> {
    let (mut selected, mut translated) = (None, None);
    let mut entered = Vec::new();
    for record in protocol::records(frame) {
        let (protocol, index) = (world.resource::<Protocol>(), world.resource::<EntityIndex>());
        let target = selected.and_then(|id| index.get(id)).ok_or_else(|| unreadable_frame(()));
        match record.map_err(unreadable_frame)? {
            ToClient::Welcome { content, clocks } => apply_welcome(world, content, clocks)?,
            ToClient::Control(id) => {
                world.resource_mut::<ServerLink>().character = Some(id);
                world.insert_resource(ConnectionStatus::Playing);
            }
            ToClient::Tick(tick) => world.insert_resource(tick),
            ToClient::Select(id) => {
                selected = Some(id);
                if index.get(id).is_none() {
                    *entity_budget =
                        entity_budget.checked_sub(1).ok_or_else(|| unreadable_frame(()))?;
                    entered.push(world.spawn((id, Replica)).id());
                }
            }
            ToClient::Set(number, bytes) => (by_number(&protocol.components, number)?.insert)(
                &mut world.entity_mut(target?),
                bytes,
            )
            .map_err(unreadable_frame)?,
            ToClient::Unset(number) => {
                (by_number(&protocol.components, number)?.remove)(&mut world.entity_mut(target?))
            }
            ToClient::Leave(id) => {
                if let Some(entity) = index.get(id) {
                    world.entity_mut(entity).retire();
                }
            }
            ToClient::Message(number, bytes) => {
                deliver(world, number, translated.take().unwrap_or(bytes))?
            }
            ToClient::Translation(language, bytes) => {
                if language == world.resource::<Catalog>().language() {
                    translated = Some(bytes);
                }
            }
            ToClient::Catalog(bytes) => {
                let (languages, catalog): (_, Catalog) =
                    postcard::from_bytes(bytes).map_err(unreadable_frame)?;
                world.insert_resource(AvailableLanguages(languages));
                world.insert_resource(catalog);
            }
        }
    }
    finish_spawning(world, entered);
    Ok(())
}

fn deliver(world: &mut World, number: TypeNumber, bytes: &[u8]) -> Result<(), Farewell> {
    let protocol = world.resource::<Protocol>();
    let (message, name) =
        (by_number(&protocol.messages, number)?, by_number(&protocol.message_names, number)?);
    if world.contains_resource::<MessageTap>() {
        let spelling =
            SerdeContext { content: Some(world.resource::<Content>().names()), ..default() };
        world
            .resource_mut::<MessageTap>()
            .0
            .extend(spelling.scope(|| (message.to_json)(bytes)).map(|json| (name, json)));
    }
    (message.deliver)(world, bytes).map_err(unreadable_frame)
}

pub(crate) fn apply_welcome(
    world: &mut World,
    content: &str,
    clocks: Clocks,
) -> Result<(), Farewell> {
    load_public(world, content.to_owned()).map_err(|errors| {
        let messages: Vec<_> = errors.into_iter().take(10).map(|error| error.message).collect();
        Farewell::stop(phrase!(
            "The server's content does not fit this client: {errors}.",
            errors = messages.join("; ")
        ))
    })?;
    // The server sets how often the client steps, so the rate is capped in case it is absurd.
    let mut clocks = clocks;
    clocks.step_hz = clocks.step_hz.min(1_000);
    world.insert_resource(clocks);
    Ok(())
}

fn finish_spawning(world: &mut World, entered: Vec<Entity>) {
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
    if !server.is_some_and(|mut it| std::mem::take(&mut it.sends_this_frame)) && !is_due {
        return;
    }
    let actions = world.resource_mut::<OutgoingActions>().drain();
    let languages = world.resource::<PreferredLanguages>().0.clone();
    let Some(mut server) = world.get_resource_mut::<ServerLink>() else { return };
    let has_greeted = std::mem::replace(&mut server.has_greeted, true);
    server.traffic.last_action = actions.last().map_or(server.traffic.last_action, |it| it.serial);

    let mut frame = Vec::new();
    if server.languages != languages {
        server.languages.clone_from(&languages);
        protocol::write(&mut frame, &ToServer::Languages(languages));
    }
    let protocol = world.resource::<Protocol>();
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
            pacer.record_send(world);
        }
        let mut server = world.resource_mut::<ServerLink>();
        server.traffic.frames_out += 1;
        server.traffic.bytes_out += frame.len() as u64;
        // If the link has closed, `receive` reports why, after the last frames.
        _ = server.link.send(frame);
    }
}
