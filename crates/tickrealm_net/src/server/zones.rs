//! A spatial index of entities. Each zone stores, contiguously, all that a view needs to know about most of its
//! members.

use std::ops::Range;

use bevy::{platform::collections::HashMap, prelude::*};
use tickrealm_core::prelude::*;

const ZONE_TILES: i32 = 16;

/// An entity's index in the mirror's tables. It is reused once no view refers to it.
pub(super) type Slot = u32;

/// Each layer has its own view distance.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Layer {
    Actors,
    Scenery,
    /// Entities with no location, all in one zone.
    Everywhere,
}

/// The square that a client sees of one layer.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct ViewArea {
    pub(super) centre: Location,
    pub(super) radius: u16,
    /// The lowest and the highest floor.
    pub(super) floors: (i16, i16),
}

impl ViewArea {
    #[inline]
    pub(super) fn distance(self, member: &Member) -> u32 {
        member.x.abs_diff(self.centre.x).max(member.z.abs_diff(self.centre.z))
    }

    #[inline]
    pub(super) fn contains(self, member: &Member) -> bool {
        self.distance(member) <= self.radius.into()
    }

    /// The first and the last of the zones that it overlaps.
    fn span(self) -> [Location; 2] {
        let radius = i32::from(self.radius);
        [(-radius, self.floors.0), (radius, self.floors.1)].map(|(reach, floor)| {
            let Location { x, z, .. } = self.centre;
            zone_at(Location { x: x.saturating_add(reach), z: z.saturating_add(reach), floor })
        })
    }
}

/// The zone that contains a tile, in zone coordinates.
pub(super) fn zone_at(Location { x, z, floor }: Location) -> Location {
    Location { x: x.div_euclid(ZONE_TILES), z: z.div_euclid(ZONE_TILES), floor }
}

#[derive(Clone, PartialEq)]
pub(super) struct Member {
    pub(super) id: EntityId,
    pub(super) slot: Slot,
    pub(super) x: i32,
    pub(super) z: i32,
    /// The range of the mirror's `delta` that holds its public changes and messages.
    pub(super) delta: Range<u32>,
    /// Whether any of its tiers has changes or messages.
    pub(super) has_delta: bool,
    pub(super) is_player: bool,
    /// Whether its record has an `Access`, which must be consulted to know who sees what.
    pub(super) has_access_rules: bool,
    pub(super) is_private: bool,
}

pub(super) struct Zone {
    pub(super) layer: Layer,
    pub(super) at: Location,
    pub(super) members: Vec<Member>,
    /// Since the last send, a member was added, removed or moved, or its access rules changed.
    pub(super) members_changed: bool,
    pub(super) has_delta: bool,
}

/// Where a [`Member`] is stored: the index of its zone, and its index within that zone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct MemberIndex {
    pub(super) zone: u32,
    offset: u32,
}

/// Zones are never removed, so their indices stay valid.
#[derive(Default, Deref, DerefMut)]
pub(super) struct Zones {
    #[deref]
    all: Vec<Zone>,
    numbers: HashMap<(Layer, Location), u32>,
}

impl Zones {
    pub(super) fn member(&self, index: MemberIndex) -> &Member {
        &self.all[index.zone as usize].members[index.offset as usize]
    }

    pub(super) fn member_mut(&mut self, index: MemberIndex) -> &mut Member {
        &mut self.all[index.zone as usize].members[index.offset as usize]
    }

    pub(super) fn add(&mut self, layer: Layer, at: Location, member: Member) -> MemberIndex {
        let at = zone_at(at);
        let zone = *self.numbers.entry((layer, at)).or_insert_with(|| {
            let members = Vec::new();
            self.all.push(Zone { layer, at, members, members_changed: false, has_delta: false });
            self.all.len() as u32 - 1
        });
        let Zone { members, members_changed, .. } = &mut self.all[zone as usize];
        members.push(member);
        *members_changed = true;
        MemberIndex { zone, offset: members.len() as u32 - 1 }
    }

    /// Removes a member by swapping the zone's last one into its place. Returns the slot of the one that moved.
    pub(super) fn remove(&mut self, index: MemberIndex) -> Option<Slot> {
        let Zone { members, members_changed, .. } = &mut self.all[index.zone as usize];
        members.swap_remove(index.offset as usize);
        *members_changed = true;
        members.get(index.offset as usize).map(|it| it.slot)
    }
}

/// The zones that a view area overlaps. The list is cached, and computed again only when it could differ.
#[derive(Default)]
pub(super) struct OverlappedZones {
    numbers: Vec<u32>,
    span: Option<[Location; 2]>,
    /// If some zones in the span did not exist yet, the number of zones at that time. A new zone may fill a gap.
    zone_count_if_gaps: Option<usize>,
}

impl OverlappedZones {
    pub(super) fn update(&mut self, layer: Layer, area: Option<ViewArea>, zones: &Zones) {
        let span = area.map(ViewArea::span);
        if span == self.span && self.zone_count_if_gaps.is_none_or(|count| count == zones.len()) {
            return;
        }
        (self.span, self.zone_count_if_gaps) = (span, None);
        self.numbers.clear();
        let Some([low, high]) = span else { return };
        for floor in low.floor..=high.floor {
            for (z, x) in (low.z..=high.z).flat_map(|z| (low.x..=high.x).map(move |x| (z, x))) {
                match zones.numbers.get(&(layer, Location { x, z, floor })) {
                    Some(&number) => self.numbers.push(number),
                    None => self.zone_count_if_gaps = Some(zones.len()),
                }
            }
        }
    }

    pub(super) fn zones<'a>(&self, zones: &'a Zones) -> impl Iterator<Item = &'a Zone> {
        self.numbers.iter().map(|&number| &zones[number as usize])
    }
}
