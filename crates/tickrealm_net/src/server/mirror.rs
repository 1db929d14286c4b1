//! The encoded form of every replicated entity, indexed by zone. A change is encoded here once, however many clients
//! see it.

use std::ops::Range;

use bevy::prelude::*;
use smallvec::SmallVec;
use tickrealm_core::prelude::*;

use super::{
    record::{Clearance, Delta, EntityRecord, FULL, Placement, tier_index},
    zones::{Layer, Member, Slot, Zones},
};
use crate::protocol::{self, EncodedId, Protocol, ToClient, TypeNumber};

#[derive(Default)]
pub(super) struct Mirror {
    pub(super) zones: Zones,
    /// Indexed by slot, as are `ids` and `delta_numbers`.
    pub(super) records: Vec<EntityRecord>,
    pub(super) ids: Vec<EncodedId>,
    /// The place of each entity's delta in `deltas`, counted from 1. It is 0 for one that has none.
    delta_numbers: Vec<u32>,
    deltas: Vec<Delta>,
    /// For each tier, an `Unset` record for every component that the tier may hold.
    pub(super) unsets: [Vec<u8>; FULL as usize],
    /// By the index of an `Entity`. An entry counts only if its record names that entity.
    slots: Vec<Slot>,
    new: Vec<Slot>,
    /// Slots of removed entities. Views may still refer to them, so they become `free` only after the next send.
    gone: Vec<Slot>,
    free: Vec<Slot>,
    scratch: Vec<u8>,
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

    #[inline]
    pub(super) fn slot_of(&self, entity: Entity) -> Option<Slot> {
        let slot = *self.slots.get(entity.index_u32() as usize)?;
        (self.records.get(slot as usize)?.entity == Some(entity)).then_some(slot)
    }

    #[inline]
    pub(super) fn record(&self, slot: Slot) -> &EntityRecord {
        &self.records[slot as usize]
    }

    /// The tile of an entity that has one.
    pub(super) fn location(&self, slot: Slot) -> Option<Location> {
        let index = self.record(slot).index;
        let (zone, &Member { x, z, .. }) =
            (&self.zones[index.zone as usize], self.zones.member(index));
        (zone.layer != Layer::Everywhere).then_some(Location { x, z, floor: zone.at.floor })
    }

    #[inline]
    pub(super) fn has_delta(&self, slot: Slot) -> bool {
        self.delta_numbers[slot as usize] != 0
    }

    /// Writes the changes and messages that some tiers of an entity have had since the last send.
    #[inline]
    pub(super) fn write_deltas(&self, out: &mut Vec<u8>, slot: Slot, tiers: Range<Clearance>) {
        let Some(place) = self.delta_numbers[slot as usize].checked_sub(1) else { return };
        for tier in tiers.filter_map(|it| self.deltas[place as usize].records.get(it.into())) {
            out.extend_from_slice(tier);
        }
    }

    /// Whether nothing has happened since the last send.
    pub(super) fn is_unchanged(&self) -> bool {
        !self.zones.has_changed() && self.deltas.is_empty()
    }

    /// Stores a component, or removes it for `None`.
    pub(super) fn update(
        &mut self,
        entity: Entity,
        tier: usize,
        number: TypeNumber,
        bytes: Option<&[u8]>,
    ) {
        let Some(slot) = self.slot_of(entity) else { return };
        let record = &mut self.records[slot as usize];
        if record.state.get_mut(tier).set(number, bytes) && !record.is_new {
            let (id, mut buffer) = (self.ids[slot as usize], [0; 16]);
            let delta = self.delta_mut(slot, tier);
            if delta.is_empty() {
                delta.extend_from_slice(id.select_record());
            }
            delta.extend_from_slice(protocol::change_header(number, bytes, &mut buffer));
            delta.extend_from_slice(bytes.unwrap_or_default());
        }
    }

    /// Sends `message` after the entity's changes, which must all have been stored.
    pub(super) fn attach(&mut self, entity: Entity, audience: Audience, message: &ToClient) {
        let Some(slot) = self.slot_of(entity) else { return };
        let mut bytes = std::mem::take(&mut self.scratch);
        bytes.clear();
        protocol::write(&mut bytes, message);
        self.delta_mut(slot, tier_index(audience)).extend_from_slice(&bytes);
        self.scratch = bytes;
    }

    fn delta_mut(&mut self, slot: Slot, tier: usize) -> &mut SmallVec<[u8; 40]> {
        let number = &mut self.delta_numbers[slot as usize];
        if *number == 0 {
            self.deltas.push(Delta { slot, records: default() });
            *number = self.deltas.len() as u32;
            self.zones.note_delta(self.records[slot as usize].index);
        }
        self.deltas[*number as usize - 1].records.get_mut(tier)
    }

    /// Forgets what has happened, now that it is sent.
    pub(super) fn finish_send(&mut self) {
        self.deltas.drain(..).for_each(|it| self.delta_numbers[it.slot as usize] = 0);
        self.new.drain(..).for_each(|it| self.records[it as usize].is_new = false);
        self.zones.finish_send();
        self.free.append(&mut self.gone);
    }

    pub(super) fn place(&mut self, entity: Entity, id: EntityId, placement: Placement) {
        let id = EncodedId::new(id);
        if self.slot_of(entity).is_some_and(|slot| self.ids[slot as usize] != id) {
            self.remove(entity);
        }
        let (known, Placement { layer, location, is_player, access }) =
            (self.slot_of(entity), placement);
        let slot = known.or_else(|| self.free.pop()).unwrap_or(self.records.len() as Slot);
        let member = Member {
            slot,
            x: location.x,
            z: location.z,
            is_player,
            has_access_rules: access.is_some(),
            is_private: access.as_ref().is_some_and(|it| it.is_private),
        };
        if known.is_some() {
            let record = &mut self.records[slot as usize];
            if record.access != access {
                record.access = access;
                self.zones.note_change(record.index);
            }
            return self.replace_member(layer, location, member);
        }
        let (index, state) = (self.zones.add(layer, location, member), default());
        let record = EntityRecord { entity: Some(entity), index, access, is_new: true, state };
        if slot as usize == self.records.len() {
            self.records.push(record);
            self.ids.push(id);
            self.delta_numbers.push(0);
        } else {
            (self.records[slot as usize], self.ids[slot as usize]) = (record, id);
        }
        let place = entity.index_u32() as usize;
        self.slots.resize(self.slots.len().max(place + 1), 0);
        self.slots[place] = slot;
        self.new.push(slot);
    }

    pub(super) fn relocate(&mut self, moves: &[(Entity, Location)]) {
        // The records are found in a loop of their own, so that the processor fetches many from memory at once.
        let slots: Vec<_> =
            moves.iter().filter_map(|&(entity, to)| Some((self.slot_of(entity)?, to))).collect();
        for (slot, to) in slots {
            let index = self.record(slot).index;
            let member = Member { x: to.x, z: to.z, ..*self.zones.member(index) };
            self.replace_member(self.zones[index.zone as usize].layer, to, member);
        }
    }

    fn replace_member(&mut self, layer: Layer, at: Location, member: Member) {
        let index = self.record(member.slot).index;
        let zone = &self.zones[index.zone as usize];
        if (zone.layer, zone.at) == (layer, layer.zone_at(at)) {
            return self.zones.replace(index, member);
        }
        self.remove_from_zone(member.slot);
        self.records[member.slot as usize].index = self.zones.add(layer, at, member);
    }

    pub(super) fn remove(&mut self, entity: Entity) {
        if let Some(slot) = self.slot_of(entity) {
            self.remove_from_zone(slot);
            let record = &mut self.records[slot as usize];
            (record.entity, record.state, record.access) = default();
            self.gone.push(slot);
        }
    }

    fn remove_from_zone(&mut self, slot: Slot) {
        let index = self.record(slot).index;
        if let Some(successor) = self.zones.remove(index) {
            self.records[successor as usize].index = index;
        }
    }
}
