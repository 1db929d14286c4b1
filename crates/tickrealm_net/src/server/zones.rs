//! Entities by where they are. All that a view needs of most of them lies side by side in their zone.

use std::ops::Range;

use bevy::{platform::collections::HashMap, prelude::*};
use tickrealm_core::prelude::*;

const ZONE_TILES: i32 = 16;

/// An entity's place in the mirror's tables. It is given to another once every view has let go of it.
pub(super) type Slot = u32;

/// Each layer is seen from its own distance.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Layer {
    Actors,
    Scenery,
    /// Entities with no location, all in one zone.
    Everywhere,
}

/// The square that a client sees of one layer.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Window {
    pub(super) centre: Location,
    pub(super) radius: u16,
}

impl Window {
    #[inline]
    pub(super) fn distance(self, member: &Member) -> u32 {
        member.x.abs_diff(self.centre.x).max(member.z.abs_diff(self.centre.z))
    }

    #[inline]
    pub(super) fn holds(self, member: &Member) -> bool {
        self.distance(member) <= self.radius.into()
    }

    /// The first and the last of the zones that it overlaps.
    fn span(self) -> [Location; 2] {
        [-i32::from(self.radius), self.radius.into()].map(|reach| {
            let Location { x, z, floor } = self.centre;
            zone_at(Location { x: x.saturating_add(reach), z: z.saturating_add(reach), floor })
        })
    }
}

/// Where the zone of a tile is, counted in zones.
pub(super) fn zone_at(Location { x, z, floor }: Location) -> Location {
    Location { x: x.div_euclid(ZONE_TILES), z: z.div_euclid(ZONE_TILES), floor }
}

#[derive(Clone, PartialEq)]
pub(super) struct Member {
    pub(super) id: EntityId,
    pub(super) slot: Slot,
    pub(super) x: i32,
    pub(super) z: i32,
    /// Its public changes and messages, in the mirror's `news`.
    pub(super) news: Range<u32>,
    /// Whether any of its shares has some.
    pub(super) has_news: bool,
    pub(super) is_player: bool,
    /// Whether its record has an `Access`, and so must be asked who sees what.
    pub(super) is_guarded: bool,
    pub(super) is_private: bool,
}

pub(super) struct Zone {
    pub(super) layer: Layer,
    pub(super) at: Location,
    pub(super) members: Vec<Member>,
    /// Since the last send a member has come, gone or moved, or who may see one has changed.
    pub(super) is_stirred: bool,
    pub(super) has_news: bool,
}

/// Where a [`Member`] is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Seat {
    pub(super) zone: u32,
    place: u32,
}

/// Zones are never removed, so their numbers hold.
#[derive(Default, Deref, DerefMut)]
pub(super) struct Zones {
    #[deref]
    all: Vec<Zone>,
    numbers: HashMap<(Layer, Location), u32>,
}

impl Zones {
    pub(super) fn member(&self, seat: Seat) -> &Member {
        &self.all[seat.zone as usize].members[seat.place as usize]
    }

    pub(super) fn member_mut(&mut self, seat: Seat) -> &mut Member {
        &mut self.all[seat.zone as usize].members[seat.place as usize]
    }

    pub(super) fn add(&mut self, layer: Layer, at: Location, member: Member) -> Seat {
        let at = zone_at(at);
        let zone = *self.numbers.entry((layer, at)).or_insert_with(|| {
            let members = Vec::new();
            self.all.push(Zone { layer, at, members, is_stirred: false, has_news: false });
            self.all.len() as u32 - 1
        });
        let Zone { members, is_stirred, .. } = &mut self.all[zone as usize];
        members.push(member);
        *is_stirred = true;
        Seat { zone, place: members.len() as u32 - 1 }
    }

    /// Returns the entity that has moved up into the seat.
    pub(super) fn remove(&mut self, seat: Seat) -> Option<Slot> {
        let Zone { members, is_stirred, .. } = &mut self.all[seat.zone as usize];
        members.swap_remove(seat.place as usize);
        *is_stirred = true;
        members.get(seat.place as usize).map(|it| it.slot)
    }
}

/// The zones that a window overlaps. It is worked out again only when it would differ.
#[derive(Default)]
pub(super) struct Cover {
    numbers: Vec<u32>,
    span: Option<[Location; 2]>,
    /// How many zones there were, if some of the span had none.
    gaps_among: Option<usize>,
}

impl Cover {
    pub(super) fn update(&mut self, layer: Layer, window: Option<Window>, zones: &Zones) {
        let span = window.map(Window::span);
        if span == self.span && self.gaps_among.is_none_or(|count| count == zones.len()) {
            return;
        }
        (self.span, self.gaps_among) = (span, None);
        self.numbers.clear();
        let Some([low, high]) = span else { return };
        for (z, x) in (low.z..=high.z).flat_map(|z| (low.x..=high.x).map(move |x| (z, x))) {
            match zones.numbers.get(&(layer, Location { x, z, ..low })) {
                Some(&number) => self.numbers.push(number),
                None => self.gaps_among = Some(zones.len()),
            }
        }
    }

    pub(super) fn zones<'a>(&self, zones: &'a Zones) -> impl Iterator<Item = &'a Zone> {
        self.numbers.iter().map(|&number| &zones[number as usize])
    }
}
