use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    platform::collections::HashMap,
    prelude::*,
};
use serde::{Deserialize, Serialize};
use uuid::Uuid;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::prelude::*;

/// An entity's number, the same on the server and on every client, and never used again.
///
/// State, actions and messages refer to entities by it. Spawn an entity with the default value, or with
/// any entity kind, and it gets the next number. A server replicates exactly the entities that have one.
#[derive(
    Component,
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
)]
#[require(EntityUuid)]
#[component(on_add = enrol, on_remove = strike_off)]
pub struct EntityId(u64);

impl EntityId {
    /// The id of `entity`, or one that names nothing if it has none.
    pub fn of(world: &World, entity: Entity) -> Self {
        world.get(entity).copied().unwrap_or_default()
    }
}

/// An entity's identity outside its world. Only servers know it; on a client it is nil.
///
/// Unless one is given at spawn, it follows from the world's seed and the [`EntityId`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct EntityUuid(pub Uuid);

/// Finds entities by id. An entity leaves it the moment it is despawned or [retired](Retire).
#[derive(Resource, Debug, Default, Serialize, Deserialize)]
pub struct EntityIndex {
    last_id: u64,
    #[serde(skip)]
    by_id: HashMap<EntityId, Entity>,
    #[serde(skip)]
    by_uuid: HashMap<EntityUuid, Entity>,
}

impl EntityIndex {
    /// The entity with this id. A client knows only those in view.
    pub fn get(&self, id: EntityId) -> Option<Entity> {
        self.by_id.get(&id).copied()
    }

    /// The entity with this UUID, on a server.
    pub fn by_uuid(&self, uuid: EntityUuid) -> Option<Entity> {
        self.by_uuid.get(&uuid).copied()
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<EntityIndex>()
        .declare_state_resource::<EntityIndex>("core.entities")
        .declare_state::<EntityUuid>("core.uuid");
}

/// Ids that a client makes up for itself start here, clear of the server's.
const FIRST_LOCAL_ID: u64 = 1 << 63;

fn enrol(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let role = *world.resource::<Role>();
    let seed = world.resource::<Random>().seed();
    let (mut id, mut uuid) = identity(&world, entity);

    let mut index = world.resource_mut::<EntityIndex>();
    if id == EntityId::default() {
        index.last_id += 1;
        id.0 = match role {
            Role::Server => index.last_id,
            Role::Client => FIRST_LOCAL_ID + index.last_id,
        };
    }
    index.by_id.insert(id, entity);
    if role == Role::Server {
        if uuid.0.is_nil() {
            let bits = xxh3_128_with_seed(&id.0.to_le_bytes(), seed);
            uuid.0 = uuid::Builder::from_custom_bytes(bits.to_le_bytes()).into_uuid();
        }
        index.by_uuid.insert(uuid, entity);
    }

    if let Some(mut stored) = world.get_mut(entity) {
        *stored = id;
    }
    if let Some(mut stored) = world.get_mut(entity) {
        *stored = uuid;
    }
}

fn strike_off(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let (id, uuid) = identity(&world, entity);
    let mut index = world.resource_mut::<EntityIndex>();
    index.by_id.remove(&id);
    index.by_uuid.remove(&uuid);
    world.commands().trigger(Despawned { entity, id });
}

fn identity(world: &World, entity: Entity) -> (EntityId, EntityUuid) {
    (EntityId::of(world, entity), world.get(entity).copied().unwrap_or_default())
}
