//! Messages between worlds. A world receives its own messages too, so a single world works without a host.

use std::{
    any::{TypeId, type_name},
    collections::BTreeMap,
    fmt::Display,
    time::Duration,
};

use bevy::prelude::*;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tickrealm_core::{LaunchError, prelude::*, wire::RealmLink};
use tickrealm_net::prelude::*;
use tickrealm_net::systems::SYNC;

use super::WorldDirectory;
use crate::systems::CHAT;
use crate::{Account, ConnectedAccounts, login::LoggedIn};

/// How often each world announces its players again, since messages can be lost.
const ROLL_CALL_INTERVAL: Duration = Duration::from_secs(20);
/// A world or player that has not been announced for this long is taken to be gone.
const PRESENCE_TIMEOUT: Duration = Duration::from_secs(50);
/// Keeps a message small enough for one PostgreSQL notification.
const NAMES_PER_MESSAGE: usize = 80;

/// As JSON. With its escapes and its envelope, it must fit in one PostgreSQL notification.
const MAX_MESSAGE_BYTES: usize = 3_500;
const MAX_MESSAGES_PER_FRAME: usize = 1_000;

/// What hosts carry between worlds.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(missing_docs, reason = "only the host sees it")]
pub enum BusMessage {
    Present { world: String, names: Vec<String> },
    Absent { world: String, name: String },
    Closed { world: String },
    RollCall,
    Kick { name: String, reason: Phrase },
    Changed(Account),
    Declared { name: String, from: String, to: Destination, json: String },
}

/// The worlds that a declared message is for.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(missing_docs, reason = "only the host sees it")]
pub enum Destination {
    All,
    Realm(String),
    World(String),
}

/// On a server, the event that a [declared message](DeclareWorldMessage) has arrived. It is triggered between ticks.
#[derive(Event, Debug)]
#[non_exhaustive]
pub struct FromWorldBus<M: Send + Sync + 'static> {
    /// The name of the world that sent it.
    pub world: String,
    /// What it sent.
    pub message: M,
}

/// Declares messages between worlds.
pub trait DeclareWorldMessage {
    /// Lets worlds send each other `M` through the [`WorldBus`]. Observe [`FromWorldBus<M>`] to receive it.
    ///
    /// It travels as JSON. It cannot hold an `Id` or an `EntityId`, since those mean nothing in another world.
    fn declare_world_message<M: Serialize + DeserializeOwned + Send + Sync + 'static>(
        &mut self,
        name: &'static str,
    ) -> &mut Self;
}

impl DeclareWorldMessage for App {
    fn declare_world_message<M: Serialize + DeserializeOwned + Send + Sync + 'static>(
        &mut self,
        name: &'static str,
    ) -> &mut Self {
        let trigger: Trigger = |world, from, json| {
            world.trigger(FromWorldBus::<M> { world: from, message: serde_json::from_str(json)? });
            Ok(())
        };
        let mut bus = self.world_mut().get_resource_or_init::<WorldBus>();
        let is_type_taken = bus.names.insert(TypeId::of::<M>(), name).is_some();
        if bus.triggers.insert(name, trigger).is_some() || is_type_taken {
            LaunchError::declared_twice(self.world_mut(), "world message", name);
        }
        self
    }
}

type Trigger = fn(&mut World, String, &str) -> serde_json::Result<()>;

/// Sends messages to the worlds of every server that shares this one's database.
///
/// A message can be lost, as when a world is restarting, so never send items or anything else that must arrive. One
/// may have 3,500 bytes as JSON, and a world may send 1,000 in a frame.
#[derive(Resource)]
pub struct WorldBus {
    pub(crate) world: String,
    realm: String,
    incoming: Vec<BusMessage>,
    /// Messages for the host to carry to other worlds. `None` if there is no host.
    outgoing: Option<Vec<BusMessage>>,
    names: BTreeMap<TypeId, &'static str>,
    triggers: BTreeMap<&'static str, Trigger>,
    sent_in_frame: usize,
}

impl Default for WorldBus {
    fn default() -> Self {
        Self {
            world: "main".to_owned(),
            realm: String::new(),
            incoming: Vec::new(),
            outgoing: None,
            names: default(),
            triggers: default(),
            sent_in_frame: 0,
        }
    }
}

impl WorldBus {
    /// The name of this world.
    pub fn world_name(&self) -> &str {
        &self.world
    }

    /// Sends `message` to every world, this one included.
    pub fn broadcast<M: Serialize + 'static>(&mut self, message: &M) -> Verdict {
        self.send_declared(Destination::All, message)
    }

    /// Sends `message` to the worlds that share this one's characters, this one included.
    pub fn send_to_realm<M: Serialize + 'static>(&mut self, message: &M) -> Verdict {
        self.send_declared(Destination::Realm(self.realm.clone()), message)
    }

    /// Sends `message` to the world called `world`.
    pub fn send<M: Serialize + 'static>(&mut self, world: &str, message: &M) -> Verdict {
        self.send_declared(Destination::World(world.to_owned()), message)
    }

    fn send_declared<M: Serialize + 'static>(&mut self, to: Destination, message: &M) -> Verdict {
        let refuse = |why: &dyn Display| {
            error!("`{}` cannot be sent to another world: {why}", type_name::<M>());
            Refusal::unavailable()
        };
        let name = self.names.get(&TypeId::of::<M>());
        let name = name.ok_or_else(|| refuse(&"it needs `declare_world_message`"))?.to_string();
        let json = serde_json::to_string(message).map_err(|error| refuse(&error))?;
        if json.len() > MAX_MESSAGE_BYTES {
            return Err(phrase!(
                "That is over the limit of {limit} bytes.",
                limit = MAX_MESSAGE_BYTES
            )
            .into());
        } else if self.sent_in_frame >= MAX_MESSAGES_PER_FRAME {
            return Err(Refusal::new("The server is busy."));
        }
        self.sent_in_frame += 1;
        self.post(BusMessage::Declared { name, from: self.world.clone(), to, json });
        Ok(())
    }

    /// From now on, messages are kept for [`take_outgoing`](Self::take_outgoing).
    #[doc(hidden)]
    pub fn attach(&mut self) {
        self.outgoing.get_or_insert_default();
    }

    /// What the host has yet to carry to other worlds.
    #[doc(hidden)]
    pub fn take_outgoing(&mut self) -> Vec<BusMessage> {
        self.outgoing.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Adds a message from elsewhere.
    #[doc(hidden)]
    pub fn receive(&mut self, message: BusMessage) {
        self.incoming.push(message);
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

pub(super) fn plugin(app: &mut App) {
    let spec = SystemSpec::frame(
        Phase::Network,
        "online.bulletins",
        "Handles messages from this world and from other worlds.",
    )
    .essential();
    let naming = SystemSpec::once(
        "online.name_world",
        "Takes the names of the world and its realm from the save.",
    );
    app.init_resource::<WorldBus>()
        .init_resource::<WorldDirectory>()
        .declare_system(spec.only_on(Role::Server).after(SYNC).before(CHAT), listen)
        .declare_system(naming.only_on(Role::Server).in_stage(LaunchStage::Restore), take_names);
}

fn take_names(link: If<Res<RealmLink>>, mut bus: ResMut<WorldBus>) {
    if !link.world.is_empty() {
        (bus.world, bus.realm) = (link.world.clone(), link.realm.clone());
    }
}

fn listen(world: &mut World, mut last_roll_call: Local<Option<Duration>>) {
    let now = world.resource::<Time<Real>>().elapsed();
    match *last_roll_call {
        None => world.resource_mut::<WorldBus>().post(BusMessage::RollCall),
        Some(last) if now - last >= ROLL_CALL_INTERVAL => {
            answer_roll_call(world);
            let mut directory = world.resource_mut::<WorldDirectory>();
            directory.players.retain(|_, (_, heard)| now - *heard < PRESENCE_TIMEOUT);
            directory.worlds.retain(|_, heard| now - *heard < PRESENCE_TIMEOUT);
        }
        Some(_) => {}
    }
    last_roll_call.take_if(|last| now - *last >= ROLL_CALL_INTERVAL);
    last_roll_call.get_or_insert(now);
    world.resource_mut::<WorldBus>().sent_in_frame = 0;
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
    let mut directory = world.resource_mut::<WorldDirectory>();
    match message {
        BusMessage::Present { world, names } => {
            directory
                .players
                .extend(names.iter().map(|name| (fold_name(name), (world.clone(), now))));
            directory.worlds.insert(world, now);
        }
        BusMessage::Absent { world, name } => {
            if directory.world_of(&name) == Some(&world) {
                directory.players.remove(&fold_name(&name));
            }
        }
        BusMessage::Closed { world } => {
            directory.players.retain(|_, (place, _)| *place != world);
            directory.worlds.remove(&world);
        }
        BusMessage::RollCall => answer_roll_call(world),
        BusMessage::Declared { name, from, to, json } => {
            let bus = world.resource::<WorldBus>();
            let is_for_this_world = match to {
                Destination::All => true,
                Destination::Realm(realm) => realm == bus.realm,
                Destination::World(world) => world == bus.world,
            };
            // A world that runs another game may not know the message.
            if let Some(&trigger) = bus.triggers.get(&*name).filter(|_| is_for_this_world) {
                _ = trigger(world, from, &json)
                    .inspect_err(|error| warn!(name, %error, "a world message cannot be read"));
                world.flush();
            }
        }
        BusMessage::Kick { name, reason } => {
            ConnectedAccounts::disconnect(world, &name, &Farewell::stop(reason))
        }
        BusMessage::Changed(account) => ConnectedAccounts::update(world, &account),
    }
}
