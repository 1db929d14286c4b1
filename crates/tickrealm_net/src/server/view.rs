//! Which entities one client knows about, and the records that bring it up to date.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::{FloorStacks, prelude::*};

use super::{
    mirror::Mirror,
    record::{Clearance, FULL, PUBLIC},
    visible_set::VisibleSet,
    zones::{Layer, Member, OverlappedZones, Slot, ViewArea},
};
use crate::protocol::{ToClient, write};

/// How far a player sees, in tiles.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ViewSettings {
    /// For actors, ground items and everything else that is not [`Scenery`]. Default 15.
    pub actors: u16,
    /// [`Scenery`], give or take 4 tiles. Default 44.
    pub scenery: u16,
    /// In a crowd the view of actors shrinks to this many of the nearest other players. Default 250.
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

/// On a server, centres a player's view here and not on their character, as for a free camera. They see actors as far
/// away as scenery, and still get their character.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component)]
pub struct RemoteView(pub Location);

/// The most bytes of newly visible entities in one send. A larger burst is spread over several sends.
const ENTRY_BYTES: usize = 64 << 10;
const LAYERS: [Layer; 3] = [Layer::Actors, Layer::Scenery, Layer::Everywhere];

pub(super) struct View {
    character: EntityId,
    has_sent_control: bool,
    /// Its client has acted since the last send, and so waits for an answer.
    pub(super) awaits_reply: bool,
    remote: Option<Location>,
    has_new_centre: bool,
    layers: [LayerView; LAYERS.len()],
}

#[derive(Default)]
struct LayerView {
    /// The area that `known` was computed for.
    area: Option<ViewArea>,
    overlapped: OverlappedZones,
    known: Vec<(Slot, Clearance)>,
    /// Some visible entity did not fit in the last send, and has yet to be sent.
    is_behind: bool,
    is_crowded: bool,
}

impl View {
    pub(super) fn new(character: EntityId) -> Self {
        Self {
            character,
            has_sent_control: false,
            awaits_reply: false,
            remote: None,
            has_new_centre: false,
            layers: default(),
        }
    }

    pub(super) fn set_remote(&mut self, centre: Option<Location>) {
        self.has_new_centre |= std::mem::replace(&mut self.remote, centre) != centre;
    }

    pub(super) fn character(&self) -> EntityId {
        self.character
    }

    /// Whether the client must be sent something even if nothing has changed.
    pub(super) fn has_pending(&self) -> bool {
        !self.has_sent_control || self.has_new_centre || self.layers.iter().any(|it| it.is_behind)
    }
}

/// Writes one thread's part of a send, client by client.
pub(super) struct FrameWriter<'a> {
    mirror: &'a Mirror,
    settings: ViewSettings,
    stacks: &'a FloorStacks,
    has_new_settings: bool,
    visible_sets: [VisibleSet<'a>; LAYERS.len()],
    /// By slot: the clearance that the current client had at the last send. All 0 between clients.
    had: Vec<Clearance>,
    known: Vec<(Slot, Clearance)>,
    leaves: Vec<u8>,
    updates: Vec<u8>,
}

impl<'a> FrameWriter<'a> {
    pub(super) fn new(
        mirror: &'a Mirror,
        settings: ViewSettings,
        stacks: &'a FloorStacks,
        has_new_settings: bool,
    ) -> Self {
        Self {
            mirror,
            settings,
            stacks,
            has_new_settings,
            visible_sets: default(),
            had: vec![0; mirror.records.len()],
            known: Vec::new(),
            leaves: Vec::new(),
            updates: Vec::new(),
        }
    }

    /// The records for a client whose character is `at`, and who has `backlog` bytes queued already. All `Leave`
    /// records come first, since an entity may have moved from one layer to another.
    pub(super) fn write(
        &mut self,
        view: &mut View,
        at: Option<Location>,
        backlog: usize,
    ) -> [&[u8]; 2] {
        self.leaves.clear();
        self.updates.clear();
        if !std::mem::replace(&mut view.has_sent_control, true) {
            write(&mut self.leaves, &ToClient::Control(view.character));
        }
        let (ViewSettings { actors, scenery, .. }, zones) = (self.settings, &self.mirror.zones);
        let (at, is_remote) = (view.remote.or(at), view.remote.is_some());
        let floors = at.map(|at| self.stacks.around(at.floor).into_inner()).unwrap_or_default();
        // The usual delta would miss a character that is outside its own view.
        let is_irregular = std::mem::take(&mut view.has_new_centre) || is_remote;
        for (layer, seen) in LAYERS.into_iter().zip(&mut view.layers) {
            let area = match layer {
                Layer::Actors if !is_remote => {
                    at.map(|centre| ViewArea { centre, radius: actors, floors })
                }
                Layer::Actors | Layer::Scenery => {
                    at.map(|at| ViewArea { centre: snap_to_grid(at), radius: scenery, floors })
                }
                Layer::Everywhere => Some(default()),
            };
            let has_moved = std::mem::replace(&mut seen.area, area) != area;
            seen.overlapped.update(layer, area, zones);
            let needs_rescan =
                has_moved || seen.is_behind || seen.is_crowded || self.has_new_settings;
            let follows_character = is_irregular && layer == Layer::Actors;
            if needs_rescan
                || follows_character
                || seen.overlapped.zones(zones).any(|zone| zone.members_changed)
            {
                let budget = ENTRY_BYTES.saturating_sub(backlog);
                self.rescan(layer, seen, (view.character, follows_character), budget);
            } else {
                self.write_delta(seen, view.character);
            }
        }
        [&self.leaves, &self.updates]
    }

    /// The fast path, for a client that already knows exactly the entities in its view area.
    fn write_delta(&mut self, seen: &LayerView, viewer: EntityId) {
        let (mirror, area) = (self.mirror, seen.area.unwrap_or_default());
        for zone in seen.overlapped.zones(&mirror.zones).filter(|zone| zone.has_delta) {
            for member in zone.members.iter().filter(|it| it.has_delta && area.contains(it)) {
                let clearance = clearance_of(mirror, member, viewer);
                write_entity(&mut self.updates, mirror, member, clearance, clearance);
            }
        }
    }

    /// Works out again which entities the client sees. No more enter once the updates are `budget` bytes long.
    fn rescan(
        &mut self,
        layer: Layer,
        seen: &mut LayerView,
        (viewer, may_be_outside): (EntityId, bool),
        budget: usize,
    ) {
        let (mirror, visible) = (self.mirror, &mut self.visible_sets[layer as usize]);
        let max_players =
            if layer == Layer::Scenery { usize::MAX } else { self.settings.players.into() };
        visible.update(seen.area, seen.overlapped.zones(&mirror.zones), max_players);
        (seen.is_behind, seen.is_crowded) = (false, visible.is_crowded);

        seen.known.iter().for_each(|&(slot, clearance)| self.had[slot as usize] = clearance);
        self.known.clear();
        let is_outside = may_be_outside && visible.seen_by(viewer).all(|it| it.id != viewer);
        let own = is_outside.then(|| mirror.member(viewer)).flatten();
        visible.seen_by(viewer).chain(own).for_each(|member| {
            let (had, clearance) =
                (self.had[member.slot as usize], clearance_of(mirror, member, viewer));
            if clearance == 0 {
                return;
            } else if had == 0 && member.id != viewer && self.updates.len() >= budget {
                return seen.is_behind = true;
            }
            write_entity(&mut self.updates, mirror, member, had, clearance);
            self.had[member.slot as usize] = 0;
            self.known.push((member.slot, clearance));
        });
        for &(slot, _) in &seen.known {
            if std::mem::take(&mut self.had[slot as usize]) != 0 {
                write(&mut self.leaves, &ToClient::Leave(mirror.ids[slot as usize]));
            }
        }
        seen.known.clone_from(&self.known);
    }
}

/// Snaps to an 8-tile grid. Most steps leave the result unchanged, and so need no rescan of scenery.
fn snap_to_grid(at: Location) -> Location {
    let snap = |value: i32| (value & !7) + 4;
    Location { x: snap(at.x), z: snap(at.z), ..at }
}

#[inline]
fn clearance_of(mirror: &Mirror, member: &Member, viewer: EntityId) -> Clearance {
    let access =
        member.has_access_rules.then(|| mirror.record(member.slot).access.as_ref()).flatten();
    let usual = if member.id == viewer { FULL } else { PUBLIC };
    access.map_or(usual, |access| access.clearance(viewer))
}

/// Writes the records that take a client from the clearance it `had` for an entity to its new `clearance`.
#[inline]
fn write_entity(
    out: &mut Vec<u8>,
    mirror: &Mirror,
    member: &Member,
    had: Clearance,
    clearance: Clearance,
) {
    if (had, clearance) != (PUBLIC, PUBLIC) {
        write_tiers(out, mirror, member, had, clearance);
    } else if member.has_delta {
        out.extend_from_slice(
            &mirror.delta[member.delta.start as usize..member.delta.end as usize],
        );
    }
}

fn write_tiers(
    out: &mut Vec<u8>,
    mirror: &Mirror,
    member: &Member,
    had: Clearance,
    clearance: Clearance,
) {
    if had == clearance && !member.has_delta {
        return;
    }
    let tiers = &mirror.record(member.slot).tiers;
    let shown = &tiers[..clearance.into()];
    if had != clearance || shown.iter().any(|tier| !tier.changes.is_empty()) {
        write(out, &ToClient::Select(member.id));
        for (level, tier) in (0..had.max(clearance)).zip(tiers) {
            out.extend_from_slice(match (level < had, level < clearance) {
                (true, true) => &tier.changes,
                (false, _) => tier.state.records(),
                (true, false) => &mirror.unsets[usize::from(level)],
            });
        }
    }
    if member.has_delta {
        shown.iter().for_each(|tier| out.extend_from_slice(&tier.messages));
    }
}
