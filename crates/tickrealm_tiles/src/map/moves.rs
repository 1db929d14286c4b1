//! Works out which of a blueprint's things an edit of the maps has moved where. A map gives them no names.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::{Place, drawn::DrawnMap};
use crate::prelude::*;

/// For each blueprint.
const MOST_LAYOUTS: usize = 100;
/// Past this many pairs of places, things are paired in order and not by distance.
const MOST_PAIRS: usize = 1_000_000;

/// Which thing stands at each place.
pub(super) type Layout = BTreeMap<Place, EntityId>;

#[derive(Resource, Default, Serialize, Deserialize)]
pub(super) struct History {
    origins: BTreeMap<Id<DrawnMap>, Tile>,
    /// The earlier layouts of each blueprint, the latest last, each under the hash of all its places.
    layouts: BTreeMap<Id<Blueprint>, Vec<(u64, Layout)>>,
}

fn hash(places: &BTreeSet<Place>) -> u64 {
    let mut bytes = Vec::new();
    tickrealm_core::wire::encode_into(places, &mut bytes);
    xxh3_64(&bytes)
}

impl History {
    /// Notes where the maps are. For each thing on one whose origin has changed, it gives the tile that the
    /// thing would have come from.
    pub(super) fn follow_origins(
        &mut self,
        content: &Content,
    ) -> BTreeMap<(Id<Blueprint>, Tile), Tile> {
        let mut sources = BTreeMap::new();
        for (id, map) in content.iter::<DrawnMap>() {
            let Some(old) = self.origins.insert(id, map.origin).filter(|&it| it != map.origin)
            else {
                continue;
            };
            for ((tile, blueprint), ..) in map.spawns(content) {
                let source = tile.offset(old.x - map.origin.x, old.z - map.origin.z);
                sources.insert((blueprint, tile), source.on_floor(old.floor));
            }
        }
        sources
    }

    pub(super) fn note(
        &mut self,
        blueprint: Id<Blueprint>,
        places: &BTreeSet<Place>,
        layout: Layout,
    ) {
        let (layouts, hash) = (self.layouts.entry(blueprint).or_default(), hash(places));
        layouts.retain(|it| it.0 != hash);
        layouts.extend((!layout.is_empty()).then_some((hash, layout)));
        layouts.drain(..layouts.len().saturating_sub(MOST_LAYOUTS));
    }

    /// Who stood where when the blueprint last had just these places.
    pub(super) fn recall(
        &self,
        blueprint: Id<Blueprint>,
        places: &BTreeSet<Place>,
    ) -> Option<&Layout> {
        let hash = hash(places);
        self.layouts.get(&blueprint)?.iter().find(|it| it.0 == hash).map(|it| &it.1)
    }
}

/// A layout in the making, in which each place and each thing is used once.
pub(super) struct Assignment {
    vacant: BTreeSet<Place>,
    used: BTreeSet<EntityId>,
    pub(super) layout: Layout,
}

impl Assignment {
    pub(super) fn new(places: BTreeSet<Place>) -> Self {
        Self { vacant: places, used: BTreeSet::new(), layout: Layout::new() }
    }

    /// Takes up each offer whose place and thing are both still free.
    pub(super) fn offer(&mut self, offers: impl IntoIterator<Item = (Place, EntityId)>) {
        for (place, id) in offers {
            if self.vacant.contains(&place) && self.used.insert(id) {
                self.vacant.remove(&place);
                self.layout.insert(place, id);
            }
        }
    }

    /// Gives the places that are left to the things of `before` that are left. `is_new` says which may be moved to.
    pub(super) fn move_rest(&mut self, before: &Layout, is_new: impl Fn(&Place) -> bool) {
        let things: Vec<_> = before.iter().filter(|(_, id)| !self.used.contains(id)).collect();
        let places: Vec<_> = self.vacant.iter().copied().filter(is_new).collect();
        let shift =
            |(&(from, _), to): (&(&Place, _), &Place)| (to.0.x - from.0.x, to.0.z - from.0.z);
        let shifts: BTreeSet<_> = things.iter().zip(&places).map(shift).collect();
        // A row or a column that is put in moves many things alike, perhaps nearer to each other's places.
        if (things.len() == places.len() && shifts.len() == 1)
            || things.len() * places.len() > MOST_PAIRS
        {
            return self.offer(places.into_iter().zip(things.iter().map(|it| *it.1)));
        }
        let mut pairs: Vec<_> = (things.iter())
            .flat_map(|&(from, &id)| places.iter().map(move |&to| (from.0.distance(to.0), to, id)))
            .collect();
        pairs.sort_unstable();
        self.offer(pairs.into_iter().map(|(_, place, id)| (place, id)));
    }
}
