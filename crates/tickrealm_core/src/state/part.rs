//! One type of state, type-erased. The tick thread handles it only as compact bytes. The thread that saves
//! converts those to text and back.

use std::{
    any::TypeId,
    collections::BTreeMap,
    sync::{Arc, LazyLock},
};

use bevy::{ecs::change_detection::Tick, prelude::*};
use ron::extensions::Extensions;
use serde::{Serialize, de::DeserializeOwned};

use super::{encode, encode_into};
use crate::{
    EntityId,
    changes::{ChangeFeed, watch},
};

/// How to save and restore one type of state.
#[derive(Clone)]
pub struct StatePart {
    /// Where it lives in a `World`.
    pub storage: Storage,
    /// Whether rolling a character back changes it.
    pub rolls_back: bool,
    pub(super) hashed_bytes: fn(&World) -> Option<Vec<u8>>,
    type_id: TypeId,
    write: fn(&[u8]) -> Result<String, String>,
    read: Reader,
    migrations: Vec<Migration>,
}

/// How to reach one type of state in a `World`.
#[derive(Clone, Copy)]
pub enum Storage {
    /// On entities.
    Component {
        /// Starts tracking its changes.
        watch: fn(&mut World) -> ChangeFeed,
        /// Its bytes, if the entity has it.
        get: fn(EntityRef) -> Option<Vec<u8>>,
        /// Puts it on an entity.
        insert: fn(&mut EntityWorldMut, &[u8]) -> postcard::Result<()>,
        /// Takes it off an entity.
        remove: fn(&mut EntityWorldMut),
    },
    /// In a resource.
    Resource {
        /// Its bytes, if the world has it.
        get: fn(&World) -> Option<Vec<u8>>,
        /// Its Bevy change tick, if the world has it.
        last_changed: fn(&World) -> Option<Tick>,
        /// Puts it in the world.
        insert: fn(&mut World, &[u8]) -> postcard::Result<()>,
    },
}

type Reader = fn(&str) -> Result<Vec<u8>, String>;

#[derive(Clone)]
pub(super) struct Migration {
    from: TypeId,
    to: TypeId,
    read: Reader,
    step: Arc<dyn Fn(&[u8]) -> postcard::Result<Vec<u8>> + Send + Sync>,
}

impl Migration {
    pub(super) fn new<Old: Serialize + DeserializeOwned + 'static, New: Serialize + 'static>(
        migrate: fn(Old) -> New,
    ) -> Self {
        let step = Arc::new(move |bytes: &[u8]| {
            postcard::from_bytes(bytes).map(|old| encode(&migrate(old)))
        });
        Self { from: TypeId::of::<Old>(), to: TypeId::of::<New>(), read: read::<Old>, step }
    }
}

static OPTIONS: LazyLock<ron::Options> = LazyLock::new(|| {
    ron::Options::default()
        .with_default_extension(Extensions::UNWRAP_NEWTYPES)
        .with_recursion_limit(512)
});

fn read<T: Serialize + DeserializeOwned>(text: &str) -> Result<Vec<u8>, String> {
    OPTIONS.from_str::<T>(text).map(|value| encode(&value)).map_err(|error| error.code.to_string())
}

/// Encoded components, in any order. Sorting them as bytes compiles one sort, and not one for each type.
#[derive(Default)]
struct ValuesById {
    starts: Vec<(EntityId, usize)>,
    bytes: Vec<u8>,
}

impl ValuesById {
    /// Where to append the value of `id`.
    fn start(&mut self, id: EntityId) -> &mut Vec<u8> {
        self.starts.push((id, self.bytes.len()));
        &mut self.bytes
    }

    /// The encoding of a sorted map from id to value, or `None` if there are no values.
    fn into_map_bytes(self) -> Option<Vec<u8>> {
        let ends = self.starts.iter().skip(1).map(|it| it.1).chain([self.bytes.len()]);
        let by_id: BTreeMap<_, _> =
            self.starts.iter().zip(ends).map(|(&(id, start), end)| (id, start..end)).collect();
        let mut map = encode(&by_id.len());
        for (id, range) in by_id {
            encode_into(&id, &mut map);
            map.extend_from_slice(&self.bytes[range]);
        }
        (!self.starts.is_empty()).then_some(map)
    }
}

impl StatePart {
    fn new<T: Serialize + DeserializeOwned + 'static>(
        storage: Storage,
        hashed_bytes: fn(&World) -> Option<Vec<u8>>,
    ) -> Self {
        let write = |bytes: &[u8]| {
            let value: T = postcard::from_bytes(bytes).map_err(|error| error.to_string())?;
            let mut text = String::with_capacity(16 + 8 * bytes.len().min(64));
            OPTIONS.to_writer(&mut text, &value).map(|()| text).map_err(|error| error.to_string())
        };
        Self {
            storage,
            rolls_back: true,
            hashed_bytes,
            type_id: TypeId::of::<T>(),
            write,
            read: read::<T>,
            migrations: Vec::new(),
        }
    }

    pub(super) fn component<C: Component + Serialize + DeserializeOwned>() -> Self {
        let storage = Storage::Component {
            watch: watch::<C>,
            get: |entity| entity.get::<C>().map(encode),
            insert: |entity, bytes| {
                postcard::from_bytes::<C>(bytes).map(|it| _ = entity.insert(it))
            },
            remove: |entity| _ = entity.remove::<C>(),
        };
        Self::new::<C>(storage, |world| {
            let mut query = world.try_query::<(&EntityId, &C)>()?;
            let mut values = ValuesById::default();
            for (&id, component) in query.iter(world) {
                encode_into(component, values.start(id));
            }
            values.into_map_bytes()
        })
    }

    pub(super) fn resource<R: Resource + Serialize + DeserializeOwned>() -> Self {
        let get = |world: &World| world.get_resource::<R>().map(encode);
        let insert = |world: &mut World, bytes: &[u8]| {
            postcard::from_bytes::<R>(bytes).map(|it| world.insert_resource(it))
        };
        let last_changed =
            |world: &World| world.get_resource_change_ticks::<R>().map(|it| it.changed);
        Self::new::<R>(Storage::Resource { get, last_changed, insert }, get)
    }

    pub(super) fn unhashed(self) -> Self {
        Self { hashed_bytes: |_| None, ..self }
    }

    /// Returns whether the migration takes the type that the previous one produces.
    pub(super) fn add_migration(&mut self, migration: Migration) -> bool {
        let follows = self.migrations.last().is_none_or(|last| last.to == migration.from);
        self.migrations.push(migration);
        follows
    }

    /// The current version: the number of migrations plus one.
    pub fn version(&self) -> u32 {
        self.migrations.len() as u32 + 1
    }

    /// Converts its bytes to RON, using the current [`SerdeContext`](crate::wire::SerdeContext).
    pub fn to_text(&self, bytes: &[u8]) -> Result<String, String> {
        (self.write)(bytes)
    }

    /// Parses RON of this or any earlier version, and migrates it to bytes of the current version.
    pub fn from_text(&self, version: u32, text: &str) -> Result<Vec<u8>, String> {
        let steps = version.checked_sub(1).and_then(|done| self.migrations.get(done as usize..));
        match steps {
            None => Err(format!(
                "it is of version {version}, and this game knows only up to {}",
                self.version()
            )),
            Some([]) => (self.read)(text),
            Some([.., last]) if last.to != self.type_id => {
                Err("its last migration does not give the declared type".to_owned())
            }
            Some(steps) => steps
                .iter()
                .try_fold((steps[0].read)(text)?, |bytes, it| (it.step)(&bytes))
                .map_err(|error| error.to_string()),
        }
    }
}
