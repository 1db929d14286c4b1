//! What crosses a link. A frame is a run of records, so encoded records can be copied into many frames.

use std::collections::HashSet;

use bevy::prelude::*;
use serde::{Deserialize, Serialize, Serializer};
use tickrealm_core::{
    prelude::*,
    wire::{DeclaredActions, ReplicatedComponent, ReplicatedMessage, Replication, encode_into},
};

const VERSION: u32 = 2;
/// How many differences a refusal lists.
const MOST_NAMED: usize = 20;

/// Components, messages and actions are numbered by their place in the [`Protocol`].
pub(crate) type Number = u16;

#[derive(Serialize, Deserialize)]
pub(crate) enum ToServer<'a> {
    Hello(Manifest),
    /// With its serial.
    Action(Number, u32, #[serde(serialize_with = "at_once")] &'a [u8]),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum ToClient<'a> {
    /// The answer to a greeting, sent again when the content is reloaded.
    Welcome {
        content: &'a str,
        clocks: Clocks,
    },
    /// This entity is the client's character.
    Control(EntityId),
    Tick(CurrentTick),
    /// The following `Set` and `Unset` are about this entity, which enters the view if it is new.
    Select(EntityId),
    Set(Number, #[serde(serialize_with = "at_once")] &'a [u8]),
    Unset(Number),
    Leave(EntityId),
    Message(Number, #[serde(serialize_with = "at_once")] &'a [u8]),
}

/// Serde would write a slice byte by byte.
fn at_once<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

pub(crate) fn write(frame: &mut Vec<u8>, record: &impl Serialize) {
    encode_into(record, frame);
}

/// The places of [`ToClient::Set`] and [`ToClient::Unset`] among the variants.
const SET: u8 = 4;
const UNSET: u8 = 5;

/// What comes before the `bytes` of a [`ToClient::Set`], or with none, all of a [`ToClient::Unset`].
#[inline]
pub(crate) fn change_header<'a>(
    number: Number,
    bytes: Option<&[u8]>,
    room: &'a mut [u8; 16],
) -> &'a [u8] {
    let header = match bytes {
        Some(bytes) => postcard::to_slice(&(SET, number, bytes.len()), room),
        None => postcard::to_slice(&(UNSET, number), room),
    };
    header.expect("three numbers take at most 14 bytes")
}

/// The number, the bytes and the whole length of the [`ToClient::Set`] that `records` start with.
#[inline]
pub(crate) fn leading_set(records: &[u8]) -> Option<(Number, &[u8], usize)> {
    // Most numbers and lengths take one byte each.
    if let [_, number @ ..0x80, length @ ..0x80, rest @ ..] = records {
        let bytes = rest.get(..usize::from(*length))?;
        return Some(((*number).into(), bytes, 3 + bytes.len()));
    }
    let ((number, bytes), rest) = postcard::take_from_bytes(records.get(1..)?).ok()?;
    Some((number, bytes, records.len() - rest.len()))
}

pub(crate) fn records<'a, R: Deserialize<'a>>(
    mut frame: &'a [u8],
) -> impl Iterator<Item = postcard::Result<R>> {
    std::iter::from_fn(move || {
        let bytes = std::mem::take(&mut frame);
        let next = (!bytes.is_empty()).then(|| postcard::take_from_bytes(bytes))?;
        Some(next.map(|(record, rest)| {
            frame = rest;
            record
        }))
    })
}

/// What one side has declared. Equal manifests give equal numbers.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Manifest {
    version: u32,
    names: Vec<String>,
}

impl Manifest {
    /// Names what keeps `client` from talking to a server with this manifest.
    pub(crate) fn accept(&self, client: &Self) -> Result<(), String> {
        if client.version != self.version {
            let (ours, theirs) = (self.version, client.version);
            return Err(format!("The server speaks protocol {ours} and the client {theirs}."));
        }
        if client.names == self.names {
            return Ok(());
        }
        let only_in = |one: &Self, other: &Self| {
            let others: HashSet<_> = other.names.iter().collect();
            let extra = one.names.iter().filter(|name| !others.contains(name));
            let extra: Vec<_> = extra
                .take(MOST_NAMED)
                .map(|name| name.escape_debug().take(80).collect::<String>())
                .collect();
            if extra.is_empty() { "nothing".to_owned() } else { extra.join(", ") }
        };
        Err(format!(
            "The plugins differ. Only the server has: {}. Only the client has: {}.",
            only_in(self, client),
            only_in(client, self),
        ))
    }
}

/// The declarations, sorted by name.
#[derive(Resource, Clone)]
pub(crate) struct Protocol {
    pub(crate) components: Vec<ReplicatedComponent>,
    pub(crate) messages: Vec<ReplicatedMessage>,
    pub(crate) message_names: Vec<&'static str>,
    pub(crate) action_names: Vec<&'static str>,
    pub(crate) manifest: Manifest,
}

pub(crate) fn number_of(names: &[&str], name: &str) -> Option<Number> {
    names.binary_search(&name).ok().map(|index| index as Number)
}

pub(crate) const AGREE_NUMBERS: &str = "net.number_declarations";

pub(crate) fn plugin(app: &mut App) {
    app.declare_system(
        SystemSpec::once(AGREE_NUMBERS, "Numbers what crosses the link, by name.").essential(),
        number_declarations,
    );
}

fn number_declarations(
    mut commands: Commands,
    replication: Res<Replication>,
    actions: Res<DeclaredActions>,
) {
    let components = replication.components.keys().map(|name| format!("component {name}"));
    let messages = replication.messages.keys().map(|name| format!("message {name}"));
    let names =
        components.chain(messages).chain(actions.names().map(|name| format!("action {name}")));
    commands.insert_resource(Protocol {
        components: replication.components.values().copied().collect(),
        messages: replication.messages.values().copied().collect(),
        message_names: replication.messages.keys().copied().collect(),
        action_names: actions.names().collect(),
        manifest: Manifest { version: VERSION, names: names.collect() },
    });
}
