//! A spatial index of entities. Each zone stores, contiguously, all that a view needs to know about most of its
//! members.

use bevy::{platform::collections::HashMap, prelude::*};
use tickrealm_core::prelude::*;

/// An entity's index in the mirror's tables. It is reused once no view refers to it.
pub(super) type Slot = u32;

/// Each layer has its own view distance.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layer {
    Actors,
    Scenery,
    /// Entities with no location, all in one zone.
    Everywhere,
}

impl Layer {
    /// The zone that contains a tile, in zone coordinates. Zones are 16 tiles across, and 32 for scenery, which is seen
    /// from further away.
    #[inline]
    pub(super) fn zone_at(self, Location { x, z, floor }: Location) -> Location {
        let bits = if self == Self::Scenery { 5 } else { 4 };
        Location { x: x >> bits, z: z >> bits, floor }
    }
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

    /// The same as a distance within the radius, in fewer instructions.
    #[inline]
    pub(super) fn contains(self, &Member { x, z, .. }: &Member) -> bool {
        let radius = i32::from(self.radius);
        let is_near = |one: i32, other: i32| {
            one.wrapping_sub(other.wrapping_sub(radius)).cast_unsigned()
                <= 2 * radius.cast_unsigned()
        };
        is_near(x, self.centre.x) & is_near(z, self.centre.z)
    }

    /// The first and the last of the zones that it overlaps.
    fn span(self, layer: Layer) -> [Location; 2] {
        let radius = i32::from(self.radius);
        [(-radius, self.floors.0), (radius, self.floors.1)].map(|(reach, floor)| {
            let Location { x, z, .. } = self.centre;
            layer.zone_at(Location {
                x: x.saturating_add(reach),
                z: z.saturating_add(reach),
                floor,
            })
        })
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Member {
    pub(super) slot: Slot,
    pub(super) x: i32,
    pub(super) z: i32,
    pub(super) is_player: bool,
    /// Whether its record has an `Access`, which must be consulted to know who sees what.
    pub(super) has_access_rules: bool,
    pub(super) is_private: bool,
}

pub(super) struct Zone {
    pub(super) layer: Layer,
    pub(super) at: Location,
    pub(super) members: Vec<Member>,
    /// Whether a member has come, gone, moved or had its access rules changed since the last send.
    has_changed: bool,
    with_delta: Vec<Member>,
}

/// Where a [`Member`] is stored: the index of its zone, and its index within that zone.
#[derive(Clone, Copy)]
pub(super) struct MemberIndex {
    pub(super) zone: u32,
    offset: u32,
}

/// One number hashes faster than four.
#[inline]
fn key_of(layer: Layer, Location { x, z, floor }: Location) -> u128 {
    [layer as i32, floor.into(), x, z]
        .into_iter()
        .fold(0, |key, it| key << 32 | u128::from(it.cast_unsigned()))
}

/// Zones are never removed, so their indices stay valid.
#[derive(Default, Deref)]
pub(super) struct Zones {
    #[deref]
    all: Vec<Zone>,
    numbers: HashMap<u128, u32>,
    /// The zones in which something has happened since the last send.
    touched: Vec<u32>,
}

impl Zones {
    #[inline]
    pub(super) fn member(&self, index: MemberIndex) -> &Member {
        &self.all[index.zone as usize].members[index.offset as usize]
    }

    pub(super) fn has_changed(&self) -> bool {
        !self.touched.is_empty()
    }

    fn touch(&mut self, number: u32) -> &mut Zone {
        let zone = &mut self.all[number as usize];
        if !zone.has_changed && zone.with_delta.is_empty() {
            self.touched.push(number);
        }
        zone
    }

    /// Has every view that the member is in look at it afresh.
    pub(super) fn note_change(&mut self, index: MemberIndex) {
        self.touch(index.zone).has_changed = true;
    }

    pub(super) fn note_delta(&mut self, index: MemberIndex) {
        let zone = self.touch(index.zone);
        zone.with_delta.push(zone.members[index.offset as usize]);
    }

    pub(super) fn finish_send(&mut self) {
        for number in self.touched.drain(..) {
            let zone = &mut self.all[number as usize];
            zone.has_changed = false;
            zone.with_delta.clear();
        }
    }

    pub(super) fn add(&mut self, layer: Layer, at: Location, member: Member) -> MemberIndex {
        let at = layer.zone_at(at);
        let zone = *self.numbers.entry(key_of(layer, at)).or_insert_with(|| {
            let (members, has_changed, with_delta) = default();
            self.all.push(Zone { layer, at, members, has_changed, with_delta });
            self.all.len() as u32 - 1
        });
        let members = &mut self.all[zone as usize].members;
        members.push(member);
        let index = MemberIndex { zone, offset: members.len() as u32 - 1 };
        self.note_change(index);
        index
    }

    /// `new` must be in the same zone.
    pub(super) fn replace(&mut self, index: MemberIndex, new: Member) {
        if *self.member(index) != new {
            self.all[index.zone as usize].members[index.offset as usize] = new;
            self.note_change(index);
        }
    }

    /// Removes a member by swapping the zone's last one into its place. Returns the slot of the one that moved.
    pub(super) fn remove(&mut self, index: MemberIndex) -> Option<Slot> {
        self.note_change(index);
        let members = &mut self.all[index.zone as usize].members;
        members.swap_remove(index.offset as usize);
        members.get(index.offset as usize).map(|it| it.slot)
    }
}

/// The zones that a view area overlaps. Neighbours share the result.
#[derive(Default)]
pub(super) struct OverlappedZones<'a> {
    span: Option<[Location; 2]>,
    pub(super) zones: Vec<&'a Zone>,
    pub(super) has_changed: bool,
}

impl<'a> OverlappedZones<'a> {
    pub(super) fn update(&mut self, layer: Layer, area: Option<ViewArea>, zones: &'a Zones) {
        let span = area.map(|it| it.span(layer));
        if std::mem::replace(&mut self.span, span) == span {
            return;
        }
        self.zones.clear();
        if let Some([low, high]) = span {
            for floor in low.floor..=high.floor {
                for z in low.z..high.z + 1 {
                    let find = |x| zones.numbers.get(&key_of(layer, Location { x, z, floor }));
                    let row = (low.x..high.x + 1).filter_map(find);
                    self.zones.extend(row.map(|&number| &zones[number as usize]));
                }
            }
        }
        self.has_changed = self.zones.iter().any(|it| it.has_changed);
    }

    pub(super) fn with_delta(&self) -> impl Iterator<Item = &'a Member> {
        self.zones.iter().flat_map(|it| &it.with_delta)
    }
}
