//! The encoded form of every replicated entity, indexed by zone. A change is encoded here once, however many clients
//! see it.

use bevy::{
    ecs::{query::QueryData, system::SystemState},
    platform::collections::HashMap,
    prelude::*,
};
use tickrealm_core::{prelude::*, wire::ChangeFeed};

use super::{
    record::{Access, EntityRecord, FULL, Placement, Tier, tier_index},
    zones::{Layer, Member, Slot, Zones, zone_at},
};
use crate::protocol::{self, Protocol, ToClient};

#[derive(QueryData)]
struct Placed {
    id: &'static EntityId,
    location: Option<&'static Location>,
    owner: Option<&'static Owner>,
    chosen: Option<&'static ChosenViewers>,
    is_private: Has<Private>,
    is_player: Has<Player>,
    is_scenery: Has<Scenery>,
}

impl PlacedItem<'_, '_> {
    fn placement(&self) -> Placement {
        let has_access_rules = self.is_private || self.owner.is_some() || self.chosen.is_some();
        let access = || Access {
            owner: self.owner.map_or(*self.id, |owner| owner.0),
            chosen: self.chosen.cloned().unwrap_or_default(),
            is_private: self.is_private,
        };
        Placement {
            layer: match self.location {
                None => Layer::Everywhere,
                Some(_) if self.is_scenery => Layer::Scenery,
                Some(_) => Layer::Actors,
            },
            location: self.location.copied().unwrap_or_default(),
            is_player: self.is_player,
            access: has_access_rules.then(|| Box::new(access())),
        }
    }
}

type Moved = Or<(
    Added<EntityId>,
    Changed<Location>,
    Changed<Owner>,
    Changed<ChosenViewers>,
    Added<Player>,
    Added<Private>,
    Added<Scenery>,
)>;

/// Entities that lost a component on which their placement depends.
#[derive(Resource, Default)]
struct StalePlacements(Vec<EntityId>);

/// Keeps a [`Mirror`] up to date with its world.
pub(super) struct ChangeTracker {
    feeds: Vec<(usize, ChangeFeed)>,
    places: SystemState<(Query<'static, 'static, Placed>, Query<'static, 'static, Placed, Moved>)>,
}

impl ChangeTracker {
    pub(super) fn new(world: &mut World) -> Self {
        world.init_resource::<StalePlacements>();
        world.add_observer(
            |removed: On<Remove, (EntityId, Location, Owner, ChosenViewers, Private, Scenery)>,
             ids: Query<&EntityId>,
             mut stale: ResMut<StalePlacements>| {
                stale.0.extend(ids.get(removed.entity).copied());
            },
        );
        let components = world.resource::<Protocol>().components.clone();
        let feeds = components.iter().map(|it| (tier_index(it.audience), (it.watch)(world)));
        Self { feeds: feeds.collect(), places: SystemState::new(world) }
    }

    /// Encodes whatever changed in `world` since the last call.
    pub(super) fn update_mirror(&mut self, world: &mut World, mirror: &mut Mirror) {
        let stale = std::mem::take(&mut world.resource_mut::<StalePlacements>().0);
        let (world, entities) = (&*world, world.resource::<EntityIndex>());
        if let Ok((all, moved)) = self.places.get(world) {
            for id in stale {
                match entities.get(id).and_then(|entity| all.get(entity).ok()) {
                    Some(placed) => mirror.place(id, placed.placement()),
                    None => mirror.remove(id),
                }
            }
            moved.iter().for_each(|placed| mirror.place(*placed.id, placed.placement()));
        }
        for (number, (level, feed)) in (0..).zip(&mut self.feeds) {
            feed(world, &mut |id, bytes| mirror.edit(id, *level, |it| it.update(number, bytes)));
        }
    }
}

#[derive(Default)]
pub(super) struct Mirror {
    pub(super) zones: Zones,
    /// Indexed by slot, as is `ids`.
    pub(super) records: Vec<EntityRecord>,
    pub(super) ids: Vec<EntityId>,
    /// For each entity with public changes or messages since the last send: its `Select`, changes and messages.
    pub(super) delta: Vec<u8>,
    /// For each tier, an `Unset` record for every component that the tier may hold.
    pub(super) unsets: [Vec<u8>; FULL as usize],
    slots: HashMap<EntityId, Slot>,
    slots_with_delta: Vec<Slot>,
    /// Slots of removed entities. Views may still refer to them, so they become `free` only after the next send.
    gone: Vec<Slot>,
    free: Vec<Slot>,
    members_changed: bool,
}

impl Mirror {
    pub(super) fn new(protocol: &Protocol) -> Self {
        let mut mirror = Self::default();
        for (number, component) in (0..).zip(&protocol.components) {
            let unsets = &mut mirror.unsets[tier_index(component.audience)];
            protocol::write(unsets, &ToClient::Unset(number));
        }
        mirror
    }

    pub(super) fn record(&self, slot: Slot) -> &EntityRecord {
        &self.records[slot as usize]
    }

    /// The tile of an entity that has one.
    pub(super) fn location(&self, id: EntityId) -> Option<Location> {
        let index = self.record(*self.slots.get(&id)?).index;
        let (zone, &Member { x, z, .. }) =
            (&self.zones[index.zone as usize], self.zones.member(index));
        (zone.layer != Layer::Everywhere).then_some(Location { x, z, floor: zone.at.floor })
    }

    pub(super) fn member(&self, id: EntityId) -> Option<&Member> {
        Some(self.zones.member(self.record(*self.slots.get(&id)?).index))
    }

    /// Whether nothing has happened since the last send.
    pub(super) fn is_unchanged(&self) -> bool {
        !self.members_changed && self.slots_with_delta.is_empty()
    }

    /// Sends `message` along with the entity's changes.
    pub(super) fn attach(&mut self, id: EntityId, audience: Audience, message: &ToClient) {
        self.edit(id, tier_index(audience), |tier| {
            protocol::write(&mut tier.messages, message);
            true
        });
    }

    /// Fills `delta` with the public changes and messages, zone by zone, which is the order in which views read them.
    pub(super) fn build_delta(&mut self) {
        self.slots_with_delta.sort_by_cached_key(|&slot| self.records[slot as usize].index);
        for &slot in &self.slots_with_delta {
            let (record, start) = (&self.records[slot as usize], self.delta.len() as u32);
            let Tier { changes, messages, .. } = &record.tiers[0];
            if !changes.is_empty() {
                protocol::write(&mut self.delta, &ToClient::Select(self.ids[slot as usize]));
            }
            self.delta.extend_from_slice(changes);
            self.delta.extend_from_slice(messages);
            self.zones[record.index.zone as usize].has_delta = true;
            let member = self.zones.member_mut(record.index);
            (member.delta, member.has_delta) = (start..self.delta.len() as u32, true);
        }
    }

    pub(super) fn clear_delta(&mut self) {
        for slot in self.slots_with_delta.drain(..) {
            let record = &mut self.records[slot as usize];
            for tier in &mut record.tiers {
                tier.changes.clear();
                tier.messages.clear();
            }
            let member = self.zones.member_mut(record.index);
            (record.has_delta, member.has_delta, member.delta) = (false, false, 0..0);
        }
        self.zones
            .iter_mut()
            .for_each(|zone| (zone.members_changed, zone.has_delta) = (false, false));
        self.delta.clear();
        self.free.append(&mut self.gone);
        self.members_changed = false;
    }

    fn edit(&mut self, id: EntityId, level: usize, edit: impl FnOnce(&mut Tier) -> bool) {
        let Some(&slot) = self.slots.get(&id) else { return };
        let record = &mut self.records[slot as usize];
        if edit(&mut record.tiers[level]) && !std::mem::replace(&mut record.has_delta, true) {
            self.slots_with_delta.push(slot);
        }
    }

    fn place(&mut self, id: EntityId, Placement { layer, location, is_player, access }: Placement) {
        let known = self.slots.get(&id).copied();
        let slot = known.or_else(|| self.free.pop()).unwrap_or(self.records.len() as Slot);
        let member = Member {
            id,
            slot,
            x: location.x,
            z: location.z,
            delta: 0..0,
            has_delta: false,
            is_player,
            has_access_rules: access.is_some(),
            is_private: access.as_ref().is_some_and(|it| it.is_private),
        };
        if known.is_none() {
            let index = self.zones.add(layer, location, member);
            return self.insert_record(
                id,
                slot,
                EntityRecord { tiers: default(), access, index, has_delta: false },
            );
        }

        let record = &mut self.records[slot as usize];
        let (index, has_same_access) = (record.index, record.access == access);
        record.access = access;
        let zone = &self.zones[index.zone as usize];
        if (zone.layer, zone.at) != (layer, zone_at(location)) {
            self.remove_from_zone(slot);
            self.records[slot as usize].index = self.zones.add(layer, location, member);
        } else if *self.zones.member(index) != member || !has_same_access {
            *self.zones.member_mut(index) = member;
            (self.zones[index.zone as usize].members_changed, self.members_changed) = (true, true);
        }
    }

    fn insert_record(&mut self, id: EntityId, slot: Slot, record: EntityRecord) {
        self.slots.insert(id, slot);
        self.members_changed = true;
        if slot as usize == self.records.len() {
            self.records.push(record);
            self.ids.push(id);
        } else {
            (self.records[slot as usize], self.ids[slot as usize]) = (record, id);
        }
    }

    fn remove(&mut self, id: EntityId) {
        if let Some(slot) = self.slots.remove(&id) {
            self.remove_from_zone(slot);
            self.records[slot as usize].tiers = default();
            self.gone.push(slot);
        }
    }

    fn remove_from_zone(&mut self, slot: Slot) {
        let index = self.record(slot).index;
        if let Some(successor) = self.zones.remove(index) {
            self.records[successor as usize].index = index;
        }
        self.members_changed = true;
    }
}
