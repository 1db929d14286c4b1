//! A client with no `App`, so that one process can run thousands.

use std::{
    any::TypeId,
    sync::{Arc, Mutex, PoisonError},
};

use bevy::{platform::collections::HashMap, prelude::*};
use serde::{Serialize, de::DeserializeOwned};
use smallvec::SmallVec;
use tickrealm_content::prelude::*;
use tickrealm_core::{DeclaredActions, prelude::*};

use crate::{
    Farewell, Link,
    client::{MAX_ENTITIES, apply_welcome, unreadable_frame},
    encoded::EncodedComponents,
    protocol::{self, Protocol, ToClient, ToServer, TypeNumber},
};

/// What the [`LightClient`]s of one game share: its declarations, and the content that the server sends.
pub struct LightClientKit {
    protocol: Protocol,
    actions: DeclaredActions,
    kept: Vec<(TypeId, TypeNumber)>,
    /// A client's world, used only to load content, and the text that was last loaded into it.
    loader: Mutex<(World, String)>,
}

impl LightClientKit {
    /// Takes the declarations from `client`, which must be a launched client app of the game.
    pub fn new(mut client: App) -> Self {
        let world = std::mem::take(client.world_mut());
        Self {
            protocol: world.resource::<Protocol>().clone(),
            actions: world.resource::<DeclaredActions>().clone(),
            kept: default(),
            loader: Mutex::new((world, default())),
        }
    }

    /// Makes clients store the component `C`. They skip all components that are not listed this way.
    #[must_use]
    pub fn keeping<C: Component>(mut self) -> Self {
        let number = self.protocol.components.iter().position(|it| it.type_id == TypeId::of::<C>());
        self.kept.extend(number.map(|number| (TypeId::of::<C>(), number as TypeNumber)));
        self
    }

    fn keeps(&self, number: TypeNumber) -> bool {
        self.kept.iter().any(|it| it.1 == number)
    }

    fn number_of<C: Component>(&self) -> Option<TypeNumber> {
        self.kept.iter().find(|it| it.0 == TypeId::of::<C>()).map(|it| it.1)
    }

    fn content(&self, text: &str, clocks: Clocks) -> Result<Content, Farewell> {
        let (world, loaded) = &mut *self.loader.lock().unwrap_or_else(PoisonError::into_inner);
        if loaded != text {
            apply_welcome(world, text, clocks)?;
            text.clone_into(loaded);
        }
        Ok(world.resource::<Content>().clone())
    }
}

/// A client that stores its view as the encoded bytes it received, and decodes them only on demand.
pub struct LightClient {
    kit: Arc<LightClientKit>,
    link: Link,
    content: Content,
    clocks: Clocks,
    character: Option<EntityId>,
    entities: HashMap<EntityId, EncodedComponents<32>>,
    messages: Vec<(TypeNumber, SmallVec<[u8; 16]>)>,
    last_serial: u32,
}

impl LightClient {
    /// Joins over `link`, whose other end a world has been given.
    pub fn new(kit: Arc<LightClientKit>, link: Link) -> Self {
        let client = Self {
            kit,
            link,
            content: default(),
            clocks: default(),
            character: None,
            entities: default(),
            messages: Vec::new(),
            last_serial: 0,
        };
        client.send(&ToServer::Hello(client.kit.protocol.manifest.clone()));
        client
    }

    fn send(&self, record: &ToServer) {
        let mut frame = Vec::new();
        protocol::write(&mut frame, record);
        // If the link has closed, `receive` reports why.
        _ = self.link.send(frame);
    }

    /// Sends `action` and returns its serial, or `None` if no such action is declared.
    pub fn act<A: Serialize + 'static>(&mut self, action: &A) -> Option<u32> {
        let number =
            protocol::number_of(&self.kit.protocol.action_names, self.kit.actions.name_of::<A>()?)?;
        self.last_serial = self.last_serial.wrapping_add(1);
        self.send(&ToServer::Action(number, self.last_serial, &postcard::to_stdvec(action).ok()?));
        Some(self.last_serial)
    }

    /// Applies the next frame, if one has arrived. Returns whether there was one.
    pub fn receive(&mut self) -> Result<bool, Farewell> {
        self.messages.clear();
        let Some(frame) = self.link.receive()? else { return Ok(false) };
        let mut selected = EntityId::default();
        for record in protocol::records(&frame) {
            match record.map_err(unreadable_frame)? {
                ToClient::Welcome { content, clocks } => {
                    (self.content, self.clocks) = (self.kit.content(content, clocks)?, clocks)
                }
                ToClient::Control(id) => self.character = Some(id),
                ToClient::Select(_) if self.entities.len() > MAX_ENTITIES => {
                    return Err(unreadable_frame(()));
                }
                ToClient::Select(id) => selected = id,
                ToClient::Set(number, bytes) if self.kit.keeps(number) => {
                    self.entities.entry(selected).or_default().set(number, Some(bytes));
                }
                ToClient::Unset(number) => {
                    self.entities.entry(selected).and_modify(|it| _ = it.set(number, None));
                }
                ToClient::Leave(id) => _ = self.entities.remove(&id),
                ToClient::Message(number, bytes) => self.messages.push((number, bytes.into())),
                ToClient::Tick(_)
                | ToClient::Set(..)
                | ToClient::Catalog(..)
                | ToClient::Translation(..) => {}
            }
        }
        Ok(true)
    }

    /// The messages of type `M` in the frame that was last received.
    pub fn messages<M: Message + DeserializeOwned>(&self) -> impl Iterator<Item = M> {
        let is_wanted = |number: TypeNumber| {
            self.kit
                .protocol
                .messages
                .get(usize::from(number))
                .is_some_and(|it| it.type_id == TypeId::of::<M>())
        };
        self.messages
            .iter()
            .filter(move |it| is_wanted(it.0))
            .filter_map(|it| postcard::from_bytes(&it.1).ok())
    }

    /// The name of each message in the frame that was last received.
    pub fn message_names(&self) -> impl Iterator<Item = &'static str> {
        let names = &self.kit.protocol.message_names;
        self.messages.iter().filter_map(|it| names.get(usize::from(it.0)).copied())
    }

    /// The component `C` of an entity in view, if the kit keeps it.
    pub fn get<C: Component + DeserializeOwned>(&self, id: EntityId) -> Option<C> {
        postcard::from_bytes(self.entities.get(&id)?.get(self.kit.number_of::<C>()?)?).ok()
    }

    /// The entities in view that have at least one of the kit's kept components, in no particular order.
    pub fn entities(&self) -> impl Iterator<Item = EntityId> {
        self.entities.keys().copied()
    }

    /// See [`Link::stop_reading`].
    pub fn stop_reading(&self) {
        self.link.stop_reading();
    }

    /// The player's character, once there is one.
    pub fn character(&self) -> Option<EntityId> {
        self.character
    }

    /// The server's public content.
    pub fn content(&self) -> &Content {
        &self.content
    }

    /// The server's rates.
    pub fn clocks(&self) -> Clocks {
        self.clocks
    }
}
