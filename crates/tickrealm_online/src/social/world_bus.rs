//! Messages between worlds. A world receives its own messages too, so a single world works without a host.

use std::{collections::BTreeMap, time::Duration};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;
use tickrealm_net::prelude::*;

use super::{Channel, ChatLine, Contacts};
use crate::{Account, ConnectedAccounts, login::LoggedIn};

/// How often each world announces its players again, since messages can be lost.
const ROLL_CALL_INTERVAL: Duration = Duration::from_secs(20);
/// A world or player that has not been announced for this long is taken to be gone.
const PRESENCE_TIMEOUT: Duration = Duration::from_secs(50);
/// Keeps a message small enough for one PostgreSQL notification.
const NAMES_PER_MESSAGE: usize = 80;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum BusMessage {
    Present { world: String, names: Vec<String> },
    Absent { world: String, name: String },
    Closed { world: String },
    RollCall,
    Whisper { from: String, to: String, text: String },
    Broadcast(String),
    Kick { name: String, reason: String },
    Changed(Account),
}

#[derive(Resource)]
pub(crate) struct WorldBus {
    pub(crate) world: String,
    pub(crate) incoming: Vec<BusMessage>,
    /// Messages for the host to carry to other worlds. `None` if there is no host.
    pub(crate) outgoing: Option<Vec<BusMessage>>,
}

impl WorldBus {
    /// The bus of a world that is not connected to any other.
    pub(crate) fn new(world: &str) -> Self {
        Self { world: world.to_owned(), incoming: Vec::new(), outgoing: None }
    }

    pub(crate) fn post(&mut self, message: BusMessage) {
        self.outgoing.iter_mut().for_each(|outgoing| outgoing.push(message.clone()));
        self.incoming.push(message);
    }

    /// Handles the messages that have arrived.
    pub(crate) fn handle_incoming(world: &mut World) {
        let now = world.resource::<Time<Real>>().elapsed();
        for message in std::mem::take(&mut world.resource_mut::<Self>().incoming) {
            handle_message(world, message, now);
        }
    }

    pub(crate) fn announce_login(&mut self, name: &str) {
        self.post(BusMessage::Present { world: self.world.clone(), names: vec![name.to_owned()] });
    }

    pub(crate) fn announce_logout(&mut self, name: String) {
        self.post(BusMessage::Absent { world: self.world.clone(), name });
    }
}

/// The worlds and players of every server, each with the time at which it was last announced.
#[derive(Resource, Default)]
pub(crate) struct Directory {
    /// The world of each player, by case-folded name.
    players: BTreeMap<String, (String, Duration)>,
    worlds: BTreeMap<String, Duration>,
}

impl Directory {
    pub(crate) fn world_of(&self, folded_name: &str) -> Option<&str> {
        self.players.get(folded_name).map(|(world, _)| &**world)
    }

    pub(crate) fn has_world(&self, name: &str) -> bool {
        self.worlds.contains_key(name)
    }

    pub(crate) fn worlds(&self) -> impl Iterator<Item = &String> {
        self.worlds.keys()
    }
}

pub(super) fn plugin(app: &mut App) {
    let spec = SystemSpec::frame(
        Phase::Network,
        "online.bulletins",
        "Handles messages from this world and from other worlds.",
    )
    .essential();
    app.insert_resource(WorldBus::new("main"))
        .init_resource::<Directory>()
        .declare_system(spec.only_on(Role::Server).after("net.sync").before("online.chat"), listen)
        .declare_command("players", "Lists who is in each world.", list_players)
        .declare_command("kick PLAYER [REASON]", "Disconnects a player, in whichever world.", kick)
        .declare_command("broadcast TEXT", "Tells everyone in every world.", broadcast);
}

fn listen(world: &mut World, mut last_roll_call: Local<Option<Duration>>) {
    let now = world.resource::<Time<Real>>().elapsed();
    match *last_roll_call {
        None => world.resource_mut::<WorldBus>().post(BusMessage::RollCall),
        Some(last) if now - last >= ROLL_CALL_INTERVAL => {
            answer_roll_call(world);
            let mut directory = world.resource_mut::<Directory>();
            directory.players.retain(|_, (_, heard)| now - *heard < PRESENCE_TIMEOUT);
            directory.worlds.retain(|_, heard| now - *heard < PRESENCE_TIMEOUT);
        }
        Some(_) => {}
    }
    last_roll_call.take_if(|last| now - *last >= ROLL_CALL_INTERVAL);
    last_roll_call.get_or_insert(now);
    WorldBus::handle_incoming(world);
}

fn answer_roll_call(world: &mut World) {
    let names: Vec<_> =
        world.query_filtered::<&Name, With<LoggedIn>>().iter(world).map(Name::to_string).collect();
    let mut bus = world.resource_mut::<WorldBus>();
    for names in names.chunks(NAMES_PER_MESSAGE).chain(names.is_empty().then_some(&[][..])) {
        let present = BusMessage::Present { world: bus.world.clone(), names: names.to_vec() };
        bus.post(present);
    }
}

fn handle_message(world: &mut World, message: BusMessage, now: Duration) {
    let mut directory = world.resource_mut::<Directory>();
    match message {
        BusMessage::Present { world, names } => {
            directory
                .players
                .extend(names.iter().map(|name| (fold_name(name), (world.clone(), now))));
            directory.worlds.insert(world, now);
        }
        BusMessage::Absent { world, name } => {
            if directory.world_of(&fold_name(&name)) == Some(&world) {
                directory.players.remove(&fold_name(&name));
            }
        }
        BusMessage::Closed { world } => {
            directory.players.retain(|_, (place, _)| *place != world);
            directory.worlds.remove(&world);
        }
        BusMessage::RollCall => answer_roll_call(world),
        BusMessage::Whisper { from, to, text } => whisper(world, from, &to, text),
        BusMessage::Broadcast(text) => world.resource_mut::<Outbox>().to_everyone(Notice(text)),
        BusMessage::Kick { name, reason } => {
            ConnectedAccounts::disconnect(world, &name, &Farewell::stop(reason))
        }
        BusMessage::Changed(account) => ConnectedAccounts::update(world, &account),
    }
}

fn whisper(world: &mut World, from: String, to: &str, text: String) {
    let (is_here, to) = (
        world.resource::<Directory>().world_of(&fold_name(to))
            == Some(&world.resource::<WorldBus>().world),
        fold_name(to),
    );
    let mut players = world.query_filtered::<(Entity, &Name, &Contacts), With<LoggedIn>>();
    let listener =
        is_here.then(|| players.iter(world).find(|(_, name, _)| fold_name(name) == to)).flatten();
    if let Some((player, name, _)) = listener.filter(|(.., contacts)| !contacts.ignores(&from)) {
        let line =
            ChatLine { channel: Channel::Private(name.to_string()), from, speaker: None, text };
        super::chat::tell_privately(world, player, line);
    }
}

fn list_players(_: In<Invocation>, directory: Res<Directory>) -> Verdict<String> {
    const MAX_LISTED: usize = 100;
    let line = |world: &String| {
        let names: Vec<_> = directory
            .players
            .iter()
            .filter(|(_, (place, _))| place == world)
            .map(|(name, _)| &**name)
            .collect();
        format!("{world} ({}): {}\n", names.len(), names[..names.len().min(MAX_LISTED)].join(", "))
    };
    Ok(directory
        .worlds()
        .map(line)
        .reduce(|all, line| all + &line)
        .unwrap_or("No world has answered yet.".to_owned()))
}

fn kick(
    In(mut call): In<Invocation>,
    mut bus: ResMut<WorldBus>,
    directory: Res<Directory>,
) -> Verdict<String> {
    let name: String = call.word()?;
    directory
        .world_of(&fold_name(&name))
        .ok_or_else(|| Refusal::new(format!("{name} is not online.")))?;
    let answer = format!("{name} is kicked.");
    bus.post(BusMessage::Kick {
        name,
        reason: format!("An operator has kicked you. {}", call.rest()).trim().to_owned(),
    });
    Ok(answer)
}

fn broadcast(In(mut call): In<Invocation>, mut bus: ResMut<WorldBus>) -> Verdict<String> {
    let text = Some(call.rest()).filter(|it| !it.is_empty()).ok_or_else(|| call.usage_error())?;
    bus.post(BusMessage::Broadcast(format!("Announcement: {text}")));
    Ok("It is announced.".to_owned())
}
