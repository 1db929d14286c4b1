//! The encoded form of every replicated entity, indexed by zone. A change is encoded here once,
//! whoever sees it.

use bevy::{
    ecs::{query::QueryData, system::SystemState},
    platform::collections::HashMap,
    prelude::*,
};
use tickrealm_core::{prelude::*, wire::ChangeFeed};

use super::{
    record::{Access, FULL, Placement, Record, Share, level_of},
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
        let is_guarded = self.is_private || self.owner.is_some() || self.chosen.is_some();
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
            access: is_guarded.then(|| Box::new(access())),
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
struct Displaced(Vec<EntityId>);

/// Keeps a [`Mirror`] up to date with its world.
pub(super) struct Watchers {
    feeds: Vec<(usize, ChangeFeed)>,
    places: SystemState<(Query<'static, 'static, Placed>, Query<'static, 'static, Placed, Moved>)>,
}

impl Watchers {
    pub(super) fn new(world: &mut World) -> Self {
        world.init_resource::<Displaced>();
        world.add_observer(
            |removed: On<Remove, (EntityId, Location, Owner, ChosenViewers, Private, Scenery)>,
             ids: Query<&EntityId>,
             mut displaced: ResMut<Displaced>| {
                displaced.0.extend(ids.get(removed.entity).copied());
            },
        );
        let components = world.resource::<Protocol>().components.clone();
        let feeds = components.iter().map(|it| (level_of(it.audience), (it.watch)(world)));
        Self { feeds: feeds.collect(), places: SystemState::new(world) }
    }

    /// Encodes whatever changed in `world` since the last call.
    pub(super) fn catch_up(&mut self, world: &mut World, mirror: &mut Mirror) {
        let displaced = std::mem::take(&mut world.resource_mut::<Displaced>().0);
        let (world, entities) = (&*world, world.resource::<EntityIndex>());
        if let Ok((all, moved)) = self.places.get(world) {
            for id in displaced {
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
    /// By slot.
    pub(super) records: Vec<Record>,
    pub(super) ids: Vec<EntityId>,
    /// For each entity that has public news: its `Select`, its changes and its messages.
    pub(super) news: Vec<u8>,
    /// For each level of share, an `Unset` of every component that it may hold.
    pub(super) unsets: [Vec<u8>; FULL as usize],
    slots: HashMap<EntityId, Slot>,
    with_news: Vec<Slot>,
    /// Views may still know of those that are `gone`.
    gone: Vec<Slot>,
    free: Vec<Slot>,
    is_stirred: bool,
}

impl Mirror {
    pub(super) fn new(protocol: &Protocol) -> Self {
        let mut mirror = Self::default();
        for (number, component) in (0..).zip(&protocol.components) {
            let unsets = &mut mirror.unsets[level_of(component.audience)];
            protocol::write(unsets, &ToClient::Unset(number));
        }
        mirror
    }

    pub(super) fn record(&self, slot: Slot) -> &Record {
        &self.records[slot as usize]
    }

    /// The tile of an entity that has one.
    pub(super) fn location(&self, id: EntityId) -> Option<Location> {
        let seat = self.record(*self.slots.get(&id)?).seat;
        let (zone, &Member { x, z, .. }) =
            (&self.zones[seat.zone as usize], self.zones.member(seat));
        (zone.layer != Layer::Everywhere).then_some(Location { x, z, floor: zone.at.floor })
    }

    /// Whether nothing has happened since the last send.
    pub(super) fn is_still(&self) -> bool {
        !self.is_stirred && self.with_news.is_empty()
    }

    /// Sends `message` along with the entity's changes.
    pub(super) fn attach(&mut self, id: EntityId, audience: Audience, message: &ToClient) {
        self.edit(id, level_of(audience), |share| {
            protocol::write(&mut share.messages, message);
            true
        });
    }

    /// Lays the public news out zone by zone, as it will be read.
    pub(super) fn publish(&mut self) {
        self.with_news.sort_by_cached_key(|&slot| self.records[slot as usize].seat);
        for &slot in &self.with_news {
            let (record, start) = (&self.records[slot as usize], self.news.len() as u32);
            let Share { changes, messages, .. } = &record.shares[0];
            if !changes.is_empty() {
                protocol::write(&mut self.news, &ToClient::Select(self.ids[slot as usize]));
            }
            self.news.extend_from_slice(changes);
            self.news.extend_from_slice(messages);
            self.zones[record.seat.zone as usize].has_news = true;
            let member = self.zones.member_mut(record.seat);
            (member.news, member.has_news) = (start..self.news.len() as u32, true);
        }
    }

    pub(super) fn forget_news(&mut self) {
        for slot in self.with_news.drain(..) {
            let record = &mut self.records[slot as usize];
            for share in &mut record.shares {
                share.changes.clear();
                share.messages.clear();
            }
            let member = self.zones.member_mut(record.seat);
            (record.has_news, member.has_news, member.news) = (false, false, 0..0);
        }
        self.zones.iter_mut().for_each(|zone| (zone.is_stirred, zone.has_news) = (false, false));
        self.news.clear();
        self.free.append(&mut self.gone);
        self.is_stirred = false;
    }

    fn edit(&mut self, id: EntityId, level: usize, edit: impl FnOnce(&mut Share) -> bool) {
        let Some(&slot) = self.slots.get(&id) else { return };
        let record = &mut self.records[slot as usize];
        if edit(&mut record.shares[level]) && !std::mem::replace(&mut record.has_news, true) {
            self.with_news.push(slot);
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
            news: 0..0,
            has_news: false,
            is_player,
            is_guarded: access.is_some(),
            is_private: access.as_ref().is_some_and(|it| it.is_private),
        };
        if known.is_none() {
            let seat = self.zones.add(layer, location, member);
            return self.enrol(
                id,
                slot,
                Record { shares: default(), access, seat, has_news: false },
            );
        }

        let record = &mut self.records[slot as usize];
        let (seat, has_same_access) = (record.seat, record.access == access);
        record.access = access;
        let zone = &self.zones[seat.zone as usize];
        if (zone.layer, zone.at) != (layer, zone_at(location)) {
            self.unseat(slot);
            self.records[slot as usize].seat = self.zones.add(layer, location, member);
        } else if *self.zones.member(seat) != member || !has_same_access {
            *self.zones.member_mut(seat) = member;
            (self.zones[seat.zone as usize].is_stirred, self.is_stirred) = (true, true);
        }
    }

    fn enrol(&mut self, id: EntityId, slot: Slot, record: Record) {
        self.slots.insert(id, slot);
        self.is_stirred = true;
        if slot as usize == self.records.len() {
            self.records.push(record);
            self.ids.push(id);
        } else {
            (self.records[slot as usize], self.ids[slot as usize]) = (record, id);
        }
    }

    fn remove(&mut self, id: EntityId) {
        if let Some(slot) = self.slots.remove(&id) {
            self.unseat(slot);
            self.records[slot as usize].shares = default();
            self.gone.push(slot);
        }
    }

    fn unseat(&mut self, slot: Slot) {
        let seat = self.record(slot).seat;
        if let Some(successor) = self.zones.remove(seat) {
            self.records[successor as usize].seat = seat;
        }
        self.is_stirred = true;
    }
}
