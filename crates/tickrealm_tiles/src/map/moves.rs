//! Works out where a map edit has moved each entity of a blueprint. This must be inferred, because maps do not name the
//! entities that they place.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::{Place, drawn::DrawnMap};
use crate::prelude::*;

/// How many earlier layouts are remembered for each blueprint.
const MAX_LAYOUTS: usize = 100;
/// Above this many pairs of places, entities are matched in order instead of by distance.
const MAX_PAIRS: usize = 1_000_000;

/// Which entity stands at each place.
pub(super) type Layout = BTreeMap<Place, EntityId>;

#[derive(Resource, Default, Serialize, Deserialize)]
pub(super) struct LayoutHistory {
    spans: BTreeMap<Id<DrawnMap>, MapBounds>,
    /// The earlier layouts of each blueprint, oldest first. Each is keyed by the hash of all its places.
    layouts: BTreeMap<Id<Blueprint>, Vec<(u64, Layout)>>,
}

fn hash(places: &BTreeSet<Place>) -> u64 {
    let mut bytes = Vec::new();
    tickrealm_core::wire::encode_into(places, &mut bytes);
    xxh3_64(&bytes)
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct MapBounds {
    origin: Tile,
    size: (i32, i32),
}

impl MapBounds {
    /// How far east and north of the origin a place is, if it is on the map.
    fn offset(self, (tile, _): Place) -> Option<(i32, i32)> {
        let (east, north) = (tile.x - self.origin.x, tile.z - self.origin.z);
        let is_within = (0..self.size.0).contains(&east) && (0..self.size.1).contains(&north);
        (is_within && tile.floor == self.origin.floor).then_some((east, north))
    }

    fn places(self, all: &BTreeSet<Place>) -> Vec<(Place, (i32, i32))> {
        all.iter().filter_map(|&it| Some((it, self.offset(it)?))).collect()
    }
}

/// A map that has been moved, or has gained or lost rows or columns.
pub(super) struct MapEdit {
    before: MapBounds,
    after: MapBounds,
}

impl MapEdit {
    /// Pairs a blueprint's `old` places with the `new` places that this edit turned them into.
    pub(super) fn moves(
        &self,
        old: &BTreeSet<Place>,
        new: &BTreeSet<Place>,
    ) -> Vec<(Place, Place)> {
        let Self { before, after } = *self;
        let (old, new) = (before.places(old), after.places(new));
        let growth = (after.size.0 - before.size.0, after.size.1 - before.size.1);
        // Rows and columns keep their order. Each one is shifted either by the map's whole growth or not at all.
        let is_pushed = |(from, to): (&(Place, (i32, i32)), &(Place, (i32, i32)))| {
            [0, growth.0].contains(&(to.1.0 - from.1.0))
                && [0, growth.1].contains(&(to.1.1 - from.1.1))
        };
        if old.len() == new.len() && old.iter().zip(&new).all(is_pushed) {
            return old.iter().zip(&new).map(|(from, to)| (from.0, to.0)).collect();
        } else if before.origin == after.origin {
            return Vec::new();
        }
        let along = |((_, facing), (east, north)): (Place, (i32, i32))| {
            (
                (before.origin.offset(east, north), facing),
                (after.origin.offset(east, north), facing),
            )
        };
        old.into_iter().map(along).collect()
    }
}

impl LayoutHistory {
    /// Records the origin and size of each map, and returns an edit for each map that has changed.
    pub(super) fn update_bounds(&mut self, content: &Content) -> Vec<MapEdit> {
        let edits = content.iter::<DrawnMap>().filter_map(|(id, map)| {
            let (origin, size) = map.span();
            let after = MapBounds { origin, size: size.into() };
            let before = self.spans.insert(id, after).filter(|&it| it != after)?;
            Some(MapEdit { before, after })
        });
        edits.collect()
    }

    pub(super) fn record(
        &mut self,
        blueprint: Id<Blueprint>,
        places: &BTreeSet<Place>,
        layout: Layout,
    ) {
        let (layouts, hash) = (self.layouts.entry(blueprint).or_default(), hash(places));
        layouts.retain(|it| it.0 != hash);
        layouts.extend((!layout.is_empty()).then_some((hash, layout)));
        layouts.drain(..layouts.len().saturating_sub(MAX_LAYOUTS));
    }

    /// The layout from the last time that the blueprint had exactly these places.
    pub(super) fn recall(
        &self,
        blueprint: Id<Blueprint>,
        places: &BTreeSet<Place>,
    ) -> Option<&Layout> {
        let hash = hash(places);
        self.layouts.get(&blueprint)?.iter().find(|it| it.0 == hash).map(|it| &it.1)
    }
}

/// A layout under construction, in which each place and each entity is used at most once.
pub(super) struct Assignment {
    vacant: BTreeSet<Place>,
    used: BTreeSet<EntityId>,
    pub(super) layout: Layout,
}

impl Assignment {
    pub(super) fn new(places: BTreeSet<Place>) -> Self {
        Self { vacant: places, used: BTreeSet::new(), layout: Layout::new() }
    }

    /// Assigns each pair whose place and entity are both still free.
    pub(super) fn assign(&mut self, pairs: impl IntoIterator<Item = (Place, EntityId)>) {
        for (place, id) in pairs {
            if self.vacant.contains(&place) && self.used.insert(id) {
                self.vacant.remove(&place);
                self.layout.insert(place, id);
            }
        }
    }

    /// Assigns the unused entities of `before` to the vacant places that `is_new` accepts.
    pub(super) fn move_rest(&mut self, before: &Layout, is_new: impl Fn(&Place) -> bool) {
        let things: Vec<_> = before.iter().filter(|(_, id)| !self.used.contains(id)).collect();
        let places: Vec<_> = self.vacant.iter().copied().filter(is_new).collect();
        let shift =
            |(&(from, _), to): (&(&Place, _), &Place)| (to.0.x - from.0.x, to.0.z - from.0.z);
        let shifts: BTreeSet<_> = things.iter().zip(&places).map(shift).collect();
        // If all entities moved by the same offset, match them in order. Matching by distance could swap them.
        if (things.len() == places.len() && shifts.len() == 1)
            || things.len() * places.len() > MAX_PAIRS
        {
            return self.assign(places.into_iter().zip(things.iter().map(|it| *it.1)));
        }
        let mut pairs: Vec<_> = (things.iter())
            .flat_map(|&(from, &id)| places.iter().map(move |&to| (from.0.distance(to.0), to, id)))
            .collect();
        pairs.sort_unstable();
        self.assign(pairs.into_iter().map(|(_, place, id)| (place, id)));
    }
}
