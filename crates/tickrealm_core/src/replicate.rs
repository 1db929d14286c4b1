use std::{
    any::{TypeId, type_name},
    borrow::Cow,
    collections::BTreeMap,
};

use bevy::{platform::collections::HashMap, prelude::*};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    Catalog, IntoPhrase, LaunchError, Notice,
    changes::{ChangeFeed, watch, watch_with},
    state::{encode, encode_into},
};

/// Who is sent a replicated component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Audience {
    /// Everyone who has the entity in view.
    Everyone,
    /// Only the entity itself, if it is a player, or the player that its [`Owner`](crate::Owner) names.
    Owner,
    /// The same player as for [`Owner`](Self::Owner), and the entity's [`ChosenViewers`](crate::ChosenViewers).
    Chosen,
}

/// Declares what a server sends to its clients. Both sides must declare the same names.
pub trait Replicate {
    /// Keeps clients' copies of `C` up to date, on every entity that has an [`EntityId`](crate::EntityId).
    fn replicate<C: Component + Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
        audience: Audience,
    ) -> &mut Self;

    /// Like [`replicate`](Self::replicate), but clients get only what [`Redact`] leaves of it.
    fn replicate_redacted<C: Redact + Component + Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
        audience: Audience,
    ) -> &mut Self;

    /// Lets the server send `M` through the [`Outbox`]. Clients read it with a `MessageReader`.
    fn replicate_message<M: Message + Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
    ) -> &mut Self;
}

/// A component of which clients may see only a part.
pub trait Redact: Clone {
    /// What clients are sent.
    fn redacted(&self) -> Cow<'_, Self>;
}

impl Replicate for App {
    fn replicate_redacted<C: Redact + Component + Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
        audience: Audience,
    ) -> &mut Self {
        let mut replication =
            self.replicate::<C>(name, audience).world_mut().resource_mut::<Replication>();
        if let Some(component) = replication.components.get_mut(name) {
            component.watch =
                |world| watch_with(world, |it: &C, bytes| encode_into(&it.redacted(), bytes));
        }
        self
    }

    fn replicate<C: Component + Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
        audience: Audience,
    ) -> &mut Self {
        let component = ReplicatedComponent {
            audience,
            watch: watch::<C>,
            insert: |entity, bytes| {
                entity.insert(postcard::from_bytes::<C>(bytes)?);
                Ok(())
            },
            remove: |entity| _ = entity.remove::<C>(),
            type_id: TypeId::of::<C>(),
            to_json: |entity| serde_json::to_value(entity.get::<C>()?).ok(),
        };
        add_component(self.world_mut(), name, component);
        self
    }

    fn replicate_message<M: Message + Serialize + DeserializeOwned>(
        &mut self,
        name: &'static str,
    ) -> &mut Self {
        let message = ReplicatedMessage {
            type_id: TypeId::of::<M>(),
            to_json: |bytes| serde_json::to_value(postcard::from_bytes::<M>(bytes).ok()?).ok(),
            deliver: |world, bytes| {
                world.write_message(postcard::from_bytes::<M>(bytes)?);
                Ok(())
            },
        };
        add_message(self.add_message::<M>().world_mut(), name, message);
        self
    }
}

fn add_component(world: &mut World, name: &'static str, component: ReplicatedComponent) {
    if world.get_resource_or_init::<Replication>().components.insert(name, component).is_some() {
        LaunchError::declared_twice(world, "replicated component", name);
    }
}

fn add_message(world: &mut World, name: &'static str, message: ReplicatedMessage) {
    let mut outbox = world.get_resource_or_init::<Outbox>();
    let type_taken = outbox.names.insert(message.type_id, name).is_some();
    let mut replication = world.get_resource_or_init::<Replication>();
    if replication.messages.insert(name, message).is_some() || type_taken {
        LaunchError::declared_twice(world, "replicated message", name);
    }
}

/// Everything declared through [`Replicate`], by name.
#[derive(Resource, Clone, Default)]
#[non_exhaustive]
pub struct Replication {
    /// The components.
    pub components: BTreeMap<&'static str, ReplicatedComponent>,
    /// The messages.
    pub messages: BTreeMap<&'static str, ReplicatedMessage>,
}

/// Type-erased functions that replicate one component type.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct ReplicatedComponent {
    /// Who may be sent it.
    pub audience: Audience,
    /// Starts tracking the component's changes on a server.
    pub watch: fn(&mut World) -> ChangeFeed,
    /// Decodes it onto a client's entity.
    pub insert: fn(&mut EntityWorldMut, &[u8]) -> postcard::Result<()>,
    /// Takes it off a client's entity.
    pub remove: fn(&mut EntityWorldMut),
    /// Its type.
    pub type_id: TypeId,
    /// The component as JSON, if the entity has it and JSON can represent it.
    pub to_json: fn(EntityRef) -> Option<serde_json::Value>,
}

/// Type-erased functions that replicate one message type.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct ReplicatedMessage {
    /// Decodes it and writes it to a client's readers.
    pub deliver: fn(&mut World, &[u8]) -> postcard::Result<()>,
    /// Its type.
    pub type_id: TypeId,
    /// The message as JSON, if JSON can represent it.
    pub to_json: fn(&[u8]) -> Option<serde_json::Value>,
}

/// Messages on their way from the server to clients.
#[derive(Resource, Default)]
pub struct Outbox {
    names: HashMap<TypeId, &'static str>,
    /// `None` until the first `drain`, so that messages do not pile up in a world with no network layer.
    waiting: Option<Vec<EncodedMessage>>,
}

impl Outbox {
    /// Sends `message` to one player.
    pub fn to_player<M: Message + Serialize>(&mut self, player: Entity, message: M) {
        self.enqueue(Recipients::Player(player), &message);
    }

    /// Adds a line to one player's message log, in their language.
    pub fn tell(&mut self, player: Entity, text: impl IntoPhrase) {
        self.translated(Recipients::Player(player), text, Notice);
    }

    /// Adds a line to every player's message log, in their language.
    pub fn tell_everyone(&mut self, text: impl IntoPhrase) {
        self.translated(Recipients::Everyone, text, Notice);
    }

    /// Sends each recipient what `message` makes of `text` in their language.
    pub fn translated<M: Message + Serialize>(
        &mut self,
        to: Recipients,
        text: impl IntoPhrase,
        message: impl Fn(String) -> M + Send + Sync + 'static,
    ) {
        let text = text.into_phrase();
        self.in_each_language(to, move |catalog| message(catalog.tr(&text)));
    }

    /// Sends each recipient what `message` makes with the catalogue of their language.
    pub fn in_each_language<M: Message + Serialize>(
        &mut self,
        to: Recipients,
        message: impl Fn(&Catalog) -> M + Send + Sync + 'static,
    ) {
        if let Some(posted) = self.enqueue(to, &message(&Catalog::default())) {
            posted.translate = Some(Box::new(move |catalog| encode(&message(catalog))));
        }
    }

    /// Sends `message` to everyone who has `entity` in view.
    pub fn to_viewers<M: Message + Serialize>(&mut self, entity: Entity, message: M) {
        self.enqueue(Recipients::Viewers(entity), &message);
    }

    /// Sends `message` to every player in the world.
    pub fn to_everyone<M: Message + Serialize>(&mut self, message: M) {
        self.enqueue(Recipients::Everyone, &message);
    }

    /// Whether no messages are queued.
    #[doc(hidden)]
    pub fn is_empty(&self) -> bool {
        self.waiting.as_ref().is_none_or(Vec::is_empty)
    }

    /// Takes the queued messages. Until the network layer first calls this, messages are dropped.
    #[doc(hidden)]
    pub fn drain(&mut self) -> Vec<EncodedMessage> {
        self.waiting.replace(Vec::new()).unwrap_or_default()
    }

    fn enqueue<M: Message + Serialize>(
        &mut self,
        to: Recipients,
        message: &M,
    ) -> Option<&mut EncodedMessage> {
        let Some(&name) = self.names.get(&TypeId::of::<M>()) else {
            error!("`{}` needs `replicate_message` to be sent", type_name::<M>());
            return None;
        };
        let waiting = self.waiting.as_mut()?;
        Some(waiting.push_mut(EncodedMessage { name, to, bytes: encode(message), translate: None }))
    }
}

/// A message taken from the [`Outbox`].
#[non_exhaustive]
pub struct EncodedMessage {
    /// Its declared name.
    pub name: &'static str,
    /// Who gets it.
    pub to: Recipients,
    /// The message.
    pub bytes: Vec<u8>,
    /// Encodes it in another language, if it has text.
    pub translate: Option<Box<dyn Fn(&Catalog) -> Vec<u8> + Send + Sync>>,
}

/// Who gets a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recipients {
    /// This player.
    Player(Entity),
    /// Everyone who has this entity in view.
    Viewers(Entity),
    /// Every player.
    Everyone,
}
