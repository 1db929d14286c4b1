//! What one client knows of, and the records that bring it up to date.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use super::mirror::{Layer, Mirror, Record, Zone, ZoneIndex};
use crate::protocol::{ToClient, write};

/// How far a player sees, in tiles.
#[derive(Resource, Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ViewSettings {
    /// Actors, ground items and all else that is no [`Scenery`]. Default 15.
    pub actors: u16,
    /// [`Scenery`], give or take 4 tiles. Default 44.
    pub scenery: u16,
    /// In a crowd the view of actors shrinks until at most this many other players show. Default 250.
    pub players: u16,
}

impl Default for ViewSettings {
    fn default() -> Self {
        Self { actors: 15, scenery: 44, players: 250 }
    }
}

impl Settings for ViewSettings {
    fn check(&self, check: &mut Check) {
        check.within("actors", self.actors, 1..=128);
        check.within("scenery", self.scenery, 4..=128);
    }
}

/// What enters a view in one send, at most. A larger burst is spread over several.
const ENTRY_BYTES: usize = 64 << 10;

pub(super) struct View {
    character: EntityId,
    introduced: bool,
    layers: [LayerView; 3],
}

struct LayerView {
    layer: Layer,
    /// The centre and radius for which `known` was worked out.
    window: Option<(Location, u16)>,
    /// Sorted by id, each with the client's clearance for it.
    known: Vec<(EntityId, u8)>,
    /// Something in sight has yet to be sent.
    is_behind: bool,
}

/// One client's part of one send.
struct Flush<'a> {
    index: &'a ZoneIndex,
    viewer: EntityId,
    most_players: usize,
    /// No more entities enter once `updates` is this long.
    budget: usize,
    leaves: &'a mut Vec<u8>,
    updates: Vec<u8>,
}

impl View {
    pub(super) fn new(character: EntityId) -> Self {
        let layers = [Layer::Actors, Layer::Scenery, Layer::Everywhere].map(|layer| LayerView {
            layer,
            window: None,
            known: Vec::new(),
            is_behind: false,
        });
        Self { character, introduced: false, layers }
    }

    pub(super) fn character(&self) -> EntityId {
        self.character
    }

    pub(super) fn write_changes(
        &mut self,
        mirror: &Mirror,
        settings: ViewSettings,
        backlog: usize,
        frame: &mut Vec<u8>,
    ) {
        if !std::mem::replace(&mut self.introduced, true) {
            write(frame, &ToClient::Control(self.character));
        }
        let placement = mirror.index.records.get(&self.character).map(|it| &it.placement);
        let at = placement.filter(|it| it.layer != Layer::Everywhere).map(|it| it.location);

        // All leaving comes first, since an entity may have moved from one layer to another.
        let budget = ENTRY_BYTES.saturating_sub(backlog);
        let mut flush = Flush {
            index: &mirror.index,
            viewer: self.character,
            most_players: settings.players.into(),
            budget,
            leaves: frame,
            updates: Vec::new(),
        };
        for view in &mut self.layers {
            let window = match view.layer {
                Layer::Actors => at.map(|at| (at, settings.actors)),
                Layer::Scenery => at.map(|at| (coarse(at), settings.scenery)),
                Layer::Everywhere => Some(default()),
            };
            view.refresh(window, &mut flush);
        }
        flush.leaves.append(&mut flush.updates);
    }
}

/// Most steps leave this the same, and so cost nothing for scenery.
fn coarse(at: Location) -> Location {
    let snap = |value: i32| (value & !7) + 4;
    Location { x: snap(at.x), z: snap(at.z), ..at }
}

struct Sighting<'a> {
    id: EntityId,
    record: &'a Record,
    distance: u32,
    clearance: u8,
}

impl LayerView {
    fn refresh(&mut self, window: Option<(Location, u16)>, flush: &mut Flush) {
        let (layer, index, viewer) = (self.layer, flush.index, flush.viewer);
        let zones = || window.into_iter().flat_map(|(at, radius)| Zone::around(layer, at, radius));
        if window == self.window
            && !self.is_behind
            && !zones().any(|zone| index.touched.contains(&zone))
        {
            return;
        }
        (self.window, self.is_behind) = (window, false);

        let (centre, radius) = window.unwrap_or_default();
        let sight = |&id: &EntityId| {
            let record = &index.records[&id];
            let (at, clearance) = (record.placement.location, record.placement.clearance(viewer));
            let distance = at.x.abs_diff(centre.x).max(at.z.abs_diff(centre.z));
            (distance <= radius.into() && clearance > 0).then_some(Sighting {
                id,
                record,
                distance,
                clearance,
            })
        };
        let mut visible: Vec<_> =
            zones().flat_map(|zone| index.members(zone)).filter_map(sight).collect();
        visible.sort_unstable_by_key(|it| it.id);
        thin_crowd(&mut visible, viewer, flush.most_players);

        let mut before = std::mem::take(&mut self.known).into_iter().peekable();
        for Sighting { id, record, clearance, .. } in visible {
            while let Some((gone, _)) = before.next_if(|known| known.0 < id) {
                write(flush.leaves, &ToClient::Leave(gone));
            }
            let had = before.next_if(|known| known.0 == id).map_or(0, |known| known.1);
            if had == 0 && id != viewer && flush.updates.len() >= flush.budget {
                self.is_behind = true;
                continue;
            }
            write_entity(&mut flush.updates, id, record, had, clearance);
            self.known.push((id, clearance));
        }
        for (gone, _) in before {
            write(flush.leaves, &ToClient::Leave(gone));
        }
    }
}

/// Shrinks the view until it holds at most `most` other players. Those on the viewer's own tile are
/// taken by id.
fn thin_crowd(visible: &mut Vec<Sighting>, viewer: EntityId, most: usize) {
    let is_other = |it: &Sighting| it.record.placement.is_player && it.id != viewer;
    if visible.len() <= most {
        return;
    }
    let mut distances: Vec<_> =
        visible.iter().filter(|it| is_other(it)).map(|it| it.distance).collect();
    if distances.len() > most {
        let radius = distances.select_nth_unstable(most).1.saturating_sub(1);
        let mut shown = 0;
        visible.retain(|it| {
            shown += usize::from(it.distance <= radius && is_other(it));
            it.distance <= radius && (!is_other(it) || shown <= most)
        });
    }
}

/// Takes a client that `had` some of an entity's shares, or none, to its `clearance`.
fn write_entity(out: &mut Vec<u8>, id: EntityId, record: &Record, had: u8, clearance: u8) {
    let shown = &record.shares[..clearance.into()];
    if had != clearance || shown.iter().any(|share| !share.changes.is_empty()) {
        write(out, &ToClient::Select(id));
        for (level, share) in (0..).zip(&record.shares) {
            match (level < had, level < clearance) {
                (true, true) => out.extend_from_slice(&share.changes),
                (false, true) => {
                    share.components.iter().for_each(|(_, set)| out.extend_from_slice(set))
                }
                (true, false) => share
                    .components
                    .iter()
                    .for_each(|&(number, _)| write(out, &ToClient::Unset(number))),
                (false, false) => {}
            }
        }
    }
    shown.iter().for_each(|share| out.extend_from_slice(&share.messages));
}
