use std::sync::{Arc, PoisonError, RwLock};

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    platform::collections::HashMap,
    prelude::*,
};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use uuid::Uuid;

use crate::{prelude::*, spelling::Spelling};

/// An entity's number, the same on the server and on every client. No other entity ever has it, and a
/// character has the same one each time that it comes to a world.
///
/// State, actions and messages refer to entities by it. Spawn an entity with the default value, or with
/// any entity kind, and it gets the next number. A server replicates and saves exactly the entities that
/// have one.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[require(EntityUuid)]
#[component(on_add = enrol, on_remove = strike_off)]
pub struct EntityId(u64);

impl EntityId {
    /// The id of `entity`, or one that names nothing if it has none.
    #[inline]
    pub fn of(world: &World, entity: Entity) -> Self {
        world.get(entity).copied().unwrap_or_default()
    }
}

impl Serialize for EntityId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match names_for_text(serializer.is_human_readable()) {
            Some(names) => names.uuid(*self).serialize(serializer),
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
    is_text.then(|| Spelling::current(|it| it.entities.clone()))?
}

/// An entity's identity outside its world. Only servers know it; on a client it is nil.
///
/// Unless one is given at spawn, it follows from the world and the [`EntityId`].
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
#[serde(transparent)]
pub struct EntityUuid(pub Uuid);

/// Converts between a world's numbers and UUIDs, for entities that are gone too. Clones share one table.
///
/// What is born in the world has an odd number, which is the low half of its UUID. Guests, which come
/// with a UUID of their own, get even numbers from the table.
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
    /// For the world whose UUID has this high half, and that has had these guests.
    pub fn new(world: Uuid, guests: impl IntoIterator<Item = EntityUuid>) -> Self {
        let names = Self { world: world.as_u64_pair().0, guests: default() };
        guests.into_iter().for_each(|guest| _ = names.id(guest));
        names
    }

    /// Whether the entity `uuid` was born in the world `world`.
    pub fn is_native(uuid: EntityUuid, world: Uuid) -> bool {
        uuid.0.as_u64_pair().0 == world.as_u64_pair().0
    }

    /// The UUID of `id`, which is nil if `id` names nothing.
    pub fn uuid(&self, id: EntityId) -> EntityUuid {
        if id.0 % 2 == 1 {
            return EntityUuid(Uuid::from_u64_pair(self.world, (1 << 63) | id.0));
        }
        let guests = self.guests.read().unwrap_or_else(PoisonError::into_inner);
        let place = usize::try_from(id.0 / 2).ok().and_then(|it| it.checked_sub(1));
        place.and_then(|place| guests.in_order.get(place)).copied().unwrap_or_default()
    }

    /// The number of `uuid`. A guest that is new gets one.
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

    /// The guests after the first `known`, in the order of their numbers.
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
    /// An empty one. To give a world an identity, insert this before it has any entity with an id.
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

    /// The world's numbers and UUIDs.
    #[doc(hidden)]
    pub fn names(&self) -> &EntityNames {
        &self.names
    }
}

/// How many entities have been born here.
#[derive(Resource, Default, Serialize, Deserialize)]
struct Births(u64);

pub(super) fn plugin(app: &mut App) {
    let seed = app.world().resource::<Random>().seed();
    let world =
        uuid::Builder::from_custom_bytes((u128::from(seed) << 64).to_be_bytes()).into_uuid();
    app.insert_resource(EntityIndex::new(EntityNames::new(world, [])))
        .init_resource::<Births>()
        .declare_state_resource::<Births>("core.births");
}

/// Ids that a client makes up for itself start here, clear of the server's.
const FIRST_LOCAL_ID: u64 = 1 << 63;

fn enrol(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let role = *world.resource::<Role>();
    let (mut id, mut uuid) = identity(&world, entity);
    if !uuid.0.is_nil() {
        id = world.resource::<EntityIndex>().names.id(uuid);
    } else if id == EntityId::default() {
        let mut births = world.resource_mut::<Births>();
        // A damaged save may hold any count.
        id.0 = births.0.wrapping_mul(2) | 1 | if role == Role::Client { FIRST_LOCAL_ID } else { 0 };
        births.0 = births.0.wrapping_add(1);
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
