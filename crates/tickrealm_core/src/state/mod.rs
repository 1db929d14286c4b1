//! Declared state: the components and resources that are saved, and hashed to compare runs.

mod part;

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::Xxh3;

use self::part::Migration;
pub use self::part::{StatePart, Storage};
use crate::{Audience, LaunchError, Replicate};

/// Declares what makes up a world's state, each part under a stable key. It is saved, and
/// [`state_hash`] covers it.
///
/// State refers to entities by [`EntityId`](crate::EntityId) and keeps its collections in a fixed order,
/// so it holds no `Entity` and no `HashMap`. Give a field that is added later `#[serde(default)]`.
///
/// State is serialized with both postcard and RON. Postcard rules out serde's `flatten`, `tag`, `untagged`
/// and `skip_serializing_if`, and RON rules out 128-bit numbers.
pub trait DeclareState {
    /// The component `C` is state, on every entity that has an [`EntityId`](crate::EntityId).
    fn declare_state<C: Component + Serialize + DeserializeOwned>(
        &mut self,
        key: &'static str,
    ) -> &mut Self;

    /// The component `C` is state, and is [replicated](Replicate::replicate) under the same key.
    fn declare_shared_state<C: Component + Serialize + DeserializeOwned>(
        &mut self,
        key: &'static str,
        audience: Audience,
    ) -> &mut Self
    where
        Self: Replicate,
    {
        self.declare_state::<C>(key).replicate::<C>(key, audience)
    }

    /// The component `C` is saved, but physics changes it between ticks, so [`state_hash`] leaves it out.
    fn declare_unhashed_state<C: Component + Serialize + DeserializeOwned>(
        &mut self,
        key: &'static str,
    ) -> &mut Self;

    /// The resource `R` is state.
    fn declare_state_resource<R: Resource + Serialize + DeserializeOwned>(
        &mut self,
        key: &'static str,
    ) -> &mut Self;

    /// An operator's rollback of a character leaves the state under `key` as it is. That suits state which must agree
    /// with something outside the character, such as a realm record.
    ///
    /// # Panics
    /// If `key` is not declared yet.
    fn exempt_from_rollback(&mut self, key: &'static str) -> &mut Self;

    /// Adds a migration of the state under `key` from one version to the next. The first call migrates from
    /// version 1, the next from version 2, and so on. The last `New` must be the type that is declared now.
    ///
    /// # Panics
    /// If `key` is not declared yet, or `Old` is not the `New` of the call before.
    fn declare_migration<Old, New>(
        &mut self,
        key: &'static str,
        migrate: fn(Old) -> New,
    ) -> &mut Self
    where
        Old: Serialize + DeserializeOwned + 'static,
        New: Serialize + 'static;
}

impl DeclareState for App {
    fn declare_state<C: Component + Serialize + DeserializeOwned>(
        &mut self,
        key: &'static str,
    ) -> &mut Self {
        declare(self, key, StatePart::component::<C>())
    }

    fn declare_unhashed_state<C: Component + Serialize + DeserializeOwned>(
        &mut self,
        key: &'static str,
    ) -> &mut Self {
        declare(self, key, StatePart::component::<C>().unhashed())
    }

    fn declare_state_resource<R: Resource + Serialize + DeserializeOwned>(
        &mut self,
        key: &'static str,
    ) -> &mut Self {
        declare(self, key, StatePart::resource::<R>())
    }

    #[track_caller]
    fn exempt_from_rollback(&mut self, key: &'static str) -> &mut Self {
        match self.world_mut().get_resource_or_init::<DeclaredState>().0.get_mut(key) {
            Some(part) => part.rolls_back = false,
            None => panic!("declare the state `{key}` before exempting it"),
        }
        self
    }

    #[track_caller]
    fn declare_migration<Old, New>(
        &mut self,
        key: &'static str,
        migrate: fn(Old) -> New,
    ) -> &mut Self
    where
        Old: Serialize + DeserializeOwned + 'static,
        New: Serialize + 'static,
    {
        let mut state = self.world_mut().get_resource_or_init::<DeclaredState>();
        let Some(part) = state.0.get_mut(key) else {
            panic!("declare the state `{key}` before its migrations")
        };
        assert!(
            part.add_migration(Migration::new(migrate)),
            "each migration of `{key}` must take the type that the previous one returns"
        );
        self
    }
}

/// Everything declared through [`DeclareState`], by key.
#[derive(Resource, Clone, Default, Deref)]
pub struct DeclaredState(BTreeMap<&'static str, StatePart>);

impl DeclaredState {
    /// The keys that a rollback leaves alone.
    pub fn exempt_keys(&self) -> Vec<String> {
        self.iter().filter(|it| !it.1.rolls_back).map(|it| it.0.to_string()).collect()
    }
}

fn declare<'a>(app: &'a mut App, name: &'static str, part: StatePart) -> &'a mut App {
    let world = app.world_mut();
    if world.get_resource_or_init::<DeclaredState>().0.insert(name, part).is_some() {
        LaunchError::declared_twice(world, "state key", name);
    }
    app
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_unhashed_state::<Transform>("core.transform");
}

/// A hash of all declared state but that of physics. Worlds with the same content, seed and actions have the
/// same hash.
pub fn state_hash(world: &World) -> u64 {
    let mut hash = Xxh3::new();
    for (key, part) in world.get_resource::<DeclaredState>().into_iter().flat_map(|parts| &parts.0)
    {
        if let Some(bytes) = (part.hashed_bytes)(world) {
            hash.update(key.as_bytes());
            hash.update(&bytes);
        }
    }
    hash.digest()
}

pub(crate) fn encode<T: Serialize>(value: &T) -> Vec<u8> {
    let mut bytes = Vec::new();
    encode_into(value, &mut bytes);
    bytes
}

/// Appends `value` to `bytes`, in the binary encoding that the network and saves use.
///
/// # Panics
/// If the type cannot be written in a binary format, which no input can cause.
pub fn encode_into<T: Serialize>(value: &T, bytes: &mut Vec<u8>) {
    if let Err(error) = postcard::serialize_with_flavor(value, Append(bytes)) {
        let name = std::any::type_name::<T>();
        panic!("`{name}` cannot be encoded ({error}); it must not use serde's `flatten`");
    }
}

struct Append<'a>(&'a mut Vec<u8>);

impl postcard::ser_flavors::Flavor for Append<'_> {
    type Output = ();

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        // Most writes are numbers of a byte or two, for which calling `memcpy` costs more than the copy itself.
        match *bytes {
            [only] => self.0.push(only),
            [low, high] => self.0.extend([low, high]),
            [low, middle, high] => self.0.extend([low, middle, high]),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}
