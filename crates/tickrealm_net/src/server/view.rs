//! What one client knows of, and the records that bring it up to date.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use super::mirror::{Layer, Mirror, Record, Share, Zone, ZoneIndex};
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
}

impl Default for ViewSettings {
    fn default() -> Self {
        Self { actors: 15, scenery: 44 }
    }
}

impl Settings for ViewSettings {
    fn check(&self, check: &mut Check) {
        check.within("actors", self.actors, 1..=128);
        check.within("scenery", self.scenery, 4..=128);
    }
}

pub(super) struct View {
    character: EntityId,
    introduced: bool,
    layers: [LayerView; 3],
}

struct LayerView {
    layer: Layer,
    /// The centre and radius for which `known` was worked out.
    window: Option<(Location, u16)>,
    /// Sorted by id. The flag says whether the client has the owner's share.
    known: Vec<(EntityId, bool)>,
}

impl View {
    pub(super) fn new(character: EntityId) -> Self {
        Self {
            character,
            introduced: false,
            layers: [Layer::Actors, Layer::Scenery, Layer::Everywhere].map(|layer| LayerView {
                layer,
                window: None,
                known: Vec::new(),
            }),
        }
    }

    pub(super) fn character(&self) -> EntityId {
        self.character
    }

    pub(super) fn write_changes(
        &mut self,
        mirror: &Mirror,
        settings: ViewSettings,
        frame: &mut Vec<u8>,
    ) {
        if !std::mem::replace(&mut self.introduced, true) {
            write(frame, &ToClient::Control(self.character));
        }
        let placement = mirror.index.records.get(&self.character).map(|it| it.placement);
        let at = placement.filter(|it| it.layer != Layer::Everywhere).map(|it| it.location);
        // All leaving comes first, since an entity may have moved from one layer to another.
        let mut updates = Vec::new();
        for view in &mut self.layers {
            let window = match view.layer {
                Layer::Actors => at.map(|at| (at, settings.actors)),
                Layer::Scenery => at.map(|at| (coarse(at), settings.scenery)),
                Layer::Everywhere => Some(default()),
            };
            view.refresh(&mirror.index, self.character, window, frame, &mut updates);
        }
        frame.append(&mut updates);
    }
}

/// Most steps leave this the same, and so cost nothing for scenery.
fn coarse(at: Location) -> Location {
    let snap = |value: i32| (value & !7) + 4;
    Location { x: snap(at.x), z: snap(at.z), ..at }
}

impl LayerView {
    fn refresh(
        &mut self,
        index: &ZoneIndex,
        viewer: EntityId,
        window: Option<(Location, u16)>,
        leaves: &mut Vec<u8>,
        updates: &mut Vec<u8>,
    ) {
        let layer = self.layer;
        let zones = || window.into_iter().flat_map(|(at, radius)| Zone::around(layer, at, radius));
        if window == self.window && !zones().any(|zone| index.touched.contains(&zone)) {
            return;
        }
        self.window = window;

        let (centre, radius) = window.unwrap_or_default();
        let in_sight = |record: &Record| {
            let at = record.placement.location;
            let distance = at.x.abs_diff(centre.x).max(at.z.abs_diff(centre.z));
            distance <= radius.into()
                && (!record.placement.private || record.placement.owner == viewer)
        };
        let mut visible: Vec<_> = zones()
            .flat_map(|zone| index.members(zone))
            .map(|id| (*id, &index.records[id]))
            .filter(|(_, record)| in_sight(record))
            .collect();
        visible.sort_unstable_by_key(|&(id, _)| id);

        let mut before = std::mem::take(&mut self.known).into_iter().peekable();
        for (id, record) in visible {
            while let Some((gone, _)) = before.next_if(|known| known.0 < id) {
                write(leaves, &ToClient::Leave(gone));
            }
            let was_owner = before.next_if(|known| known.0 == id).map(|known| known.1);
            let is_owner = record.placement.owner == viewer;
            write_entity(updates, id, record, was_owner, is_owner);
            self.known.push((id, is_owner));
        }
        for (gone, _) in before {
            write(leaves, &ToClient::Leave(gone));
        }
    }
}

/// `was_owner` is `None` for an entity that enters the view.
fn write_entity(
    out: &mut Vec<u8>,
    id: EntityId,
    record: &Record,
    was_owner: Option<bool>,
    is_owner: bool,
) {
    let Record { public, owned, .. } = record;
    let has_changes = !public.changes.is_empty() || (is_owner && !owned.changes.is_empty());
    if has_changes || was_owner != Some(is_owner) {
        write(out, &ToClient::Select(id));
        write_share(out, public, was_owner.is_some());
        match (was_owner == Some(true), is_owner) {
            (known, true) => write_share(out, owned, known),
            (true, false) => {
                for &(number, _) in &owned.components {
                    write(out, &ToClient::Unset(number));
                }
            }
            (false, false) => {}
        }
    }
    out.extend_from_slice(&public.messages);
    if is_owner {
        out.extend_from_slice(&owned.messages);
    }
}

fn write_share(out: &mut Vec<u8>, share: &Share, known: bool) {
    if known {
        out.extend_from_slice(&share.changes);
    } else {
        for (_, set) in &share.components {
            out.extend_from_slice(set);
        }
    }
}
