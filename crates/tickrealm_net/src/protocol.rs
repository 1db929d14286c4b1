//! The wire format. A frame is a sequence of records, so a record can be encoded once and copied into many frames.

use std::collections::HashSet;

use bevy::prelude::*;
use serde::{Deserialize, Serialize, Serializer};
use tickrealm_core::{
    DeclaredActions,
    prelude::*,
    wire::{ReplicatedComponent, ReplicatedMessage, Replication, encode_into},
};

const VERSION: u32 = 2;
/// How many differences between two manifests are listed when a client is refused.
const MAX_LISTED_DIFFERENCES: usize = 20;

/// Identifies a type of component, message or action on the wire. It is the type's index in the [`Protocol`].
pub(crate) type TypeNumber = u16;

#[derive(Serialize, Deserialize)]
pub(crate) enum ToServer<'a> {
    Hello(Manifest),
    /// An action's type number, its serial and its encoded value.
    Action(TypeNumber, u32, #[serde(serialize_with = "serialize_as_bytes")] &'a [u8]),
    /// The languages that the player reads, first choice first. It may come before the hello, and at any time after.
    Languages(Vec<String>),
}

/// It is `Copy` because a variant that owns its data slows down the decoding of all.
#[derive(Clone, Copy, Serialize, Deserialize)]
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
    Set(TypeNumber, #[serde(serialize_with = "serialize_as_bytes")] &'a [u8]),
    Unset(TypeNumber),
    Leave(EntityId),
    Message(TypeNumber, #[serde(serialize_with = "serialize_as_bytes")] &'a [u8]),
    /// Encodes the game's languages, and the public translations of the one that the player gets.
    Catalog(#[serde(serialize_with = "serialize_as_bytes")] &'a [u8]),
    /// Replaces the bytes of the next `Message`, on clients that have this language.
    Translation(&'a str, #[serde(serialize_with = "serialize_as_bytes")] &'a [u8]),
}

/// Writes a slice in one go. By default serde would write it byte by byte.
fn serialize_as_bytes<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

pub(crate) fn write(frame: &mut Vec<u8>, record: &impl Serialize) {
    encode_into(record, frame);
}

/// Variant indices of [`ToClient`].
const SELECT: u8 = 3;
const SET: u8 = 4;
const UNSET: u8 = 5;
const LEAVE: u8 = 6;

/// An entity's id as it is on the wire. Most records of a crowd's frames are little more than that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct EncodedId {
    length: u8,
    /// Its [`ToClient::Select`].
    record: [u8; 11],
}

impl EncodedId {
    pub(crate) fn new(id: EntityId) -> Self {
        let mut record = [0; 11];
        let written = postcard::to_slice(&(SELECT, id), &mut record);
        Self { length: written.expect("two numbers take at most 11 bytes").len() as u8, record }
    }

    pub(crate) fn select_record(&self) -> &[u8] {
        &self.record[..self.length.into()]
    }

    #[inline]
    pub(crate) fn write_select(self, frame: &mut Vec<u8>) {
        // A copy of a fixed size is a few instructions.
        let end = frame.len() + usize::from(self.length);
        frame.extend_from_slice(&self.record);
        frame.truncate(end);
    }

    #[inline]
    pub(crate) fn write_leave(self, frame: &mut Vec<u8>) {
        let start = frame.len();
        self.write_select(frame);
        frame[start] = LEAVE;
    }

    pub(crate) fn decode(self) -> EntityId {
        postcard::from_bytes(&self.record[1..]).unwrap_or_default()
    }
}

/// Encodes the part of a [`ToClient::Set`] that precedes its `bytes`. For `None`, encodes a whole [`ToClient::Unset`].
#[inline]
pub(crate) fn change_header<'a>(
    number: TypeNumber,
    bytes: Option<&[u8]>,
    buffer: &'a mut [u8; 16],
) -> &'a [u8] {
    let header = match bytes {
        Some(bytes) => postcard::to_slice(&(SET, number, bytes.len()), buffer),
        None => postcard::to_slice(&(UNSET, number), buffer),
    };
    header.expect("three numbers take at most 14 bytes")
}

/// Parses the [`ToClient::Set`] at the start of `records` into its type number, its bytes and its total length.
#[inline]
pub(crate) fn first_set_record(records: &[u8]) -> Option<(TypeNumber, &[u8], usize)> {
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

/// The names that one side has declared. Two sides with equal manifests assign the same type numbers.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Manifest {
    version: u32,
    names: Vec<String>,
}

impl Manifest {
    /// Checks that `client` can talk to a server with this manifest. The error says what differs.
    pub(crate) fn check_compatible(&self, client: &Self) -> Result<(), Phrase> {
        if client.version != self.version {
            return Err(phrase!(
                "The server speaks protocol {server} and the client {client}.",
                server = self.version.to_string(),
                client = client.version.to_string()
            ));
        }
        if client.names == self.names {
            return Ok(());
        }
        let only_in = |one: &Self, other: &Self| {
            let others: HashSet<_> = other.names.iter().collect();
            let extra = one.names.iter().filter(|name| !others.contains(name));
            let extra: Vec<_> = extra
                .take(MAX_LISTED_DIFFERENCES)
                .map(|name| name.escape_debug().take(80).collect::<String>())
                .collect();
            if extra.is_empty() { phrase!("nothing") } else { Phrase::verbatim(extra.join(", ")) }
        };
        Err(phrase!(
            "The plugins differ. Only the server has: {server}. Only the client has: {client}.",
            server = only_in(self, client),
            client = only_in(client, self),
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

pub(crate) fn number_of(names: &[&str], name: &str) -> Option<TypeNumber> {
    names.binary_search(&name).ok().map(|index| index as TypeNumber)
}

pub(crate) const NUMBER_DECLARATIONS: &str = "net.number_declarations";

pub(crate) fn plugin(app: &mut App) {
    app.declare_system(
        SystemSpec::once(
            NUMBER_DECLARATIONS,
            "Gives each replicated component, message and action its number on the wire.",
        )
        .in_stage(LaunchStage::Setup)
        .essential(),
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
