use std::sync::{Arc, PoisonError, RwLock};

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    platform::collections::HashMap,
    prelude::*,
};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use uuid::Uuid;

use crate::{prelude::*, serde_context::SerdeContext};

/// An entity's network id, the same on the server and on every client. It is never reused, and a character
/// gets the same one each time it enters the same world.
///
/// State, actions and messages refer to entities by it. Spawn an entity with the default value, or with
/// any entity kind, and it gets the next number. A server replicates and saves exactly the entities that
/// have one.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect)]
#[reflect(Component)]
#[require(EntityUuid)]
#[component(on_add = register_id, on_remove = unregister_id)]
pub struct EntityId(pub(crate) u64);

impl EntityId {
    /// The id of `entity`. If it has none, the default id, which refers to no entity.
    #[inline]
    pub fn of(world: &World, entity: Entity) -> Self {
        world.get(entity).copied().unwrap_or_default()
    }
}

impl Serialize for EntityId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let uuid = || SerdeContext::current(|it| Some(it.entities.as_ref()?.uuid(*self)));
        match serializer.is_human_readable().then(uuid).flatten() {
            Some(uuid) => uuid.serialize(serializer),
            None => serializer.serialize_u64(self.0),
        }
    }
}

impl<'de> Deserialize<'de> for EntityId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match names_for_text(deserializer.is_human_readable()) {
            Some(names) => EntityUuid::deserialize(deserializer).map(|uuid| names.id(uuid)),
            None => u64::deserialize(deserializer).map(Self),
        }
    }
}

fn names_for_text(is_text: bool) -> Option<EntityNames> {
    is_text.then(|| SerdeContext::current(|it| it.entities.clone()))?
}

/// An entity's identity outside its world. Only servers know it; on a client it is nil.
///
/// Unless one is given at spawn, it is derived from the world's UUID and the [`EntityId`].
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
    Reflect,
)]
#[reflect(Component)]
#[serde(transparent)]
pub struct EntityUuid(pub Uuid);

/// Converts between a world's [`EntityId`]s and UUIDs, also for entities that no longer exist. Clones share one table.
///
/// An entity created in this world has an odd id, which is the low half of its UUID. A guest is an entity
/// that arrives with its own UUID, such as a character. Guests get even ids from the table.
#[derive(Clone, Debug)]
pub struct EntityNames {
    world: u64,
    guests: Arc<RwLock<Guests>>,
}

#[derive(Debug, Default)]
struct Guests {
    in_order: Vec<EntityUuid>,
    ids: HashMap<EntityUuid, EntityId>,
}

/// The bits of a UUID's low half that its variant leaves free.
const NUMBER_BITS: u64 = u64::MAX >> 2;

impl EntityNames {
    /// Creates the table for the world with this UUID, of which only the high half is used. `guests` are
    /// its earlier guests, in the order of their ids.
    pub fn new(world: Uuid, guests: impl IntoIterator<Item = EntityUuid>) -> Self {
        let names = Self { world: world.as_u64_pair().0, guests: default() };
        guests.into_iter().for_each(|guest| _ = names.id(guest));
        names
    }

    /// Whether the entity `uuid` was created in the world `world`.
    pub fn is_native(uuid: EntityUuid, world: Uuid) -> bool {
        uuid.0.as_u64_pair().0 == world.as_u64_pair().0
    }

    /// The UUID of `id`, or the nil UUID if `id` refers to no entity.
    pub fn uuid(&self, id: EntityId) -> EntityUuid {
        if id.0 % 2 == 1 {
            return EntityUuid(Uuid::from_u64_pair(self.world, (1 << 63) | id.0));
        }
        let guests = self.guests.read().unwrap_or_else(PoisonError::into_inner);
        let place = usize::try_from(id.0 / 2).ok().and_then(|it| it.checked_sub(1));
        place.and_then(|place| guests.in_order.get(place)).copied().unwrap_or_default()
    }

    /// The UUID of `id`, if that is a guest.
    pub fn guest(&self, id: EntityId) -> Option<EntityUuid> {
        (id.0.is_multiple_of(2) && id != default()).then(|| self.uuid(id))
    }

    /// The id of `uuid`. A new guest is given the next even id.
    pub fn id(&self, uuid: EntityUuid) -> EntityId {
        let (world, number) = uuid.0.as_u64_pair();
        if uuid.0.is_nil() || (world == self.world && number % 2 == 1) {
            return EntityId(number & NUMBER_BITS);
        }
        let guests = &mut *self.guests.write().unwrap_or_else(PoisonError::into_inner);
        *guests.ids.entry(uuid).or_insert_with(|| {
            guests.in_order.push(uuid);
            EntityId(2 * guests.in_order.len() as u64)
        })
    }

    /// The guests after the first `known`, in the order of their ids.
    pub fn guests_after(&self, known: usize) -> Vec<EntityUuid> {
        let guests = self.guests.read().unwrap_or_else(PoisonError::into_inner);
        guests.in_order.get(known..).unwrap_or_default().to_vec()
    }
}

/// Finds entities by id. An entity leaves it the moment it is despawned or [retired](Retire).
#[derive(Resource, Debug)]
pub struct EntityIndex {
    names: EntityNames,
    by_id: HashMap<EntityId, Entity>,
    by_uuid: HashMap<EntityUuid, Entity>,
}

impl EntityIndex {
    /// An empty index. To set a world's UUID, insert this before any entity with an id is spawned.
    #[doc(hidden)]
    pub fn new(names: EntityNames) -> Self {
        Self { names, by_id: default(), by_uuid: default() }
    }

    /// The entity with this id. A client knows only those in view.
    #[inline]
    pub fn get(&self, id: EntityId) -> Option<Entity> {
        self.by_id.get(&id).copied()
    }

    /// The entity with this UUID, on a server.
    pub fn by_uuid(&self, uuid: EntityUuid) -> Option<Entity> {
        self.by_uuid.get(&uuid).copied()
    }

    /// Every entity that has an id, in no order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (EntityId, Entity)> {
        self.by_id.iter().map(|(&id, &entity)| (id, entity))
    }

    /// The table that converts between this world's ids and UUIDs.
    #[doc(hidden)]
    pub fn names(&self) -> &EntityNames {
        &self.names
    }
}

/// How many entities have been created in this world. The next id is derived from it.
#[derive(Resource, Default, Serialize, Deserialize)]
struct CreatedCount(u64);

pub(super) fn plugin(app: &mut App) {
    let seed = app.world().resource::<Random>().seed();
    let world =
        uuid::Builder::from_custom_bytes((u128::from(seed) << 64).to_be_bytes()).into_uuid();
    app.insert_resource(EntityIndex::new(EntityNames::new(world, [])))
        .init_resource::<CreatedCount>()
        .declare_state_resource::<CreatedCount>("core.births");
}

/// Ids of a client's local entities start here, so that they cannot collide with the server's.
const FIRST_LOCAL_ID: u64 = 1 << 63;

fn register_id(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let role = *world.resource::<Role>();
    let (mut id, mut uuid) = identity(&world, entity);
    if !uuid.0.is_nil() {
        id = world.resource::<EntityIndex>().names.id(uuid);
    } else if id == EntityId::default() {
        let mut created = world.resource_mut::<CreatedCount>();
        // A damaged save may hold any count.
        id.0 =
            created.0.wrapping_mul(2) | 1 | if role == Role::Client { FIRST_LOCAL_ID } else { 0 };
        created.0 = created.0.wrapping_add(1);
    }
    let mut index = world.resource_mut::<EntityIndex>();
    index.by_id.insert(id, entity);
    if role == Role::Server {
        uuid = index.names.uuid(id);
        index.by_uuid.insert(uuid, entity);
    }
    if let Some(mut stored) = world.get_mut(entity) {
        *stored = id;
    }
    if let Some(mut stored) = world.get_mut(entity) {
        *stored = uuid;
    }
}

fn unregister_id(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let (id, uuid) = identity(&world, entity);
    let mut index = world.resource_mut::<EntityIndex>();
    index.by_id.remove(&id);
    index.by_uuid.remove(&uuid);
    world.commands().trigger(Despawned { entity, id });
}

fn identity(world: &World, entity: Entity) -> (EntityId, EntityUuid) {
    (EntityId::of(world, entity), world.get(entity).copied().unwrap_or_default())
}
