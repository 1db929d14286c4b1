use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::Xxh3;

use crate::{Audience, EntityId, LaunchError, Replicate, launch::DeclaredTwice};

/// Declares what makes up a world's state, each part under a stable key. [`state_hash`] covers it.
///
/// State refers to entities by [`EntityId`] and keeps its collections in a fixed order, so it holds
/// no `Entity` and no `HashMap`.
pub trait DeclareState {
    /// The component `C` is state, on every entity that has an [`EntityId`].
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

    /// The resource `R` is state.
    fn declare_state_resource<R: Resource + Serialize + DeserializeOwned>(
        &mut self,
        key: &'static str,
    ) -> &mut Self;
}

impl DeclareState for App {
    fn declare_state<C: Component + Serialize + DeserializeOwned>(
        &mut self,
        key: &'static str,
    ) -> &mut Self {
        declare(self, key, |world| {
            let mut query = world.try_query::<(&EntityId, &C)>()?;
            let by_id: BTreeMap<_, _> = query.iter(world).collect();
            (!by_id.is_empty()).then(|| encode(&by_id))
        })
    }

    fn declare_state_resource<R: Resource + Serialize + DeserializeOwned>(
        &mut self,
        key: &'static str,
    ) -> &mut Self {
        declare(self, key, |world| world.get_resource::<R>().map(encode))
    }
}

type Encoder = fn(&World) -> Option<Vec<u8>>;

#[derive(Resource, Default)]
struct DeclaredState(BTreeMap<&'static str, Encoder>);

fn declare<'a>(app: &'a mut App, name: &'static str, encoder: Encoder) -> &'a mut App {
    let world = app.world_mut();
    let mut state = world.get_resource_or_init::<DeclaredState>();
    if state.0.insert(name, encoder).is_some() {
        let sort = "state key";
        LaunchError::raise(world, DeclaredTwice { sort, name });
    }
    app
}

/// A hash of all declared state. Worlds with the same content, seed and actions have the same hash.
pub fn state_hash(world: &World) -> u64 {
    let mut hash = Xxh3::new();
    let parts = world.get_resource::<DeclaredState>();
    for (key, encoder) in parts.into_iter().flat_map(|parts| &parts.0) {
        if let Some(bytes) = encoder(world) {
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

/// # Panics
/// If the type cannot be written in a binary format, which no input can cause.
pub(crate) fn encode_into<T: Serialize>(value: &T, bytes: &mut Vec<u8>) {
    if let Err(error) = postcard::to_io(value, bytes) {
        let name = std::any::type_name::<T>();
        panic!("`{name}` cannot be encoded ({error}); it must not use serde's `flatten`");
    }
}
