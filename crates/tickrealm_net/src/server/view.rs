//! What one client knows of, and the records that bring it up to date.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use super::{
    mirror::Mirror,
    record::{Clearance, FULL, PUBLIC},
    survey::Survey,
    zones::{Cover, Layer, Member, Slot, Window},
};
use crate::protocol::{ToClient, write};

/// How far a player sees, in tiles.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ViewSettings {
    /// Actors, ground items and all else that is no [`Scenery`]. Default 15.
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

/// What enters a view in one send, at most. A larger burst is spread over several.
const ENTRY_BYTES: usize = 64 << 10;
const LAYERS: [Layer; 3] = [Layer::Actors, Layer::Scenery, Layer::Everywhere];

pub(super) struct View {
    character: EntityId,
    is_introduced: bool,
    /// Its client has acted since the last send, and so waits for an answer.
    pub(super) is_awaited: bool,
    layers: [LayerView; LAYERS.len()],
}

#[derive(Default)]
struct LayerView {
    /// What `known` was worked out for.
    window: Option<Window>,
    cover: Cover,
    known: Vec<(Slot, Clearance)>,
    /// Something in sight has yet to be sent.
    is_behind: bool,
    is_crowded: bool,
}

impl View {
    pub(super) fn new(character: EntityId) -> Self {
        Self { character, is_introduced: false, is_awaited: false, layers: default() }
    }

    pub(super) fn character(&self) -> EntityId {
        self.character
    }

    /// Whether it has something to be sent even if nothing happens.
    pub(super) fn is_owed(&self) -> bool {
        !self.is_introduced || self.layers.iter().any(|it| it.is_behind)
    }
}

/// Writes one thread's part of a send, client by client.
pub(super) struct Scribe<'a> {
    mirror: &'a Mirror,
    settings: ViewSettings,
    has_new_settings: bool,
    surveys: [Survey<'a>; LAYERS.len()],
    /// By slot: what the client in hand had. All 0 between clients.
    had: Vec<Clearance>,
    known: Vec<(Slot, Clearance)>,
    leaves: Vec<u8>,
    updates: Vec<u8>,
}

impl<'a> Scribe<'a> {
    pub(super) fn new(mirror: &'a Mirror, settings: ViewSettings, has_new_settings: bool) -> Self {
        Self {
            mirror,
            settings,
            has_new_settings,
            surveys: default(),
            had: vec![0; mirror.records.len()],
            known: Vec::new(),
            leaves: Vec::new(),
            updates: Vec::new(),
        }
    }

    /// The records for a client whose character is `at`, and for whom `backlog` bytes wait already. All
    /// leaving comes first, since an entity may have moved from one layer to another.
    pub(super) fn write(
        &mut self,
        view: &mut View,
        at: Option<Location>,
        backlog: usize,
    ) -> [&[u8]; 2] {
        self.leaves.clear();
        self.updates.clear();
        if !std::mem::replace(&mut view.is_introduced, true) {
            write(&mut self.leaves, &ToClient::Control(view.character));
        }
        let (ViewSettings { actors, scenery, .. }, zones) = (self.settings, &self.mirror.zones);
        for (layer, seen) in LAYERS.into_iter().zip(&mut view.layers) {
            let window = match layer {
                Layer::Actors => at.map(|centre| Window { centre, radius: actors }),
                Layer::Scenery => at.map(|at| Window { centre: coarse(at), radius: scenery }),
                Layer::Everywhere => Some(default()),
            };
            let has_moved = std::mem::replace(&mut seen.window, window) != window;
            seen.cover.update(layer, window, zones);
            let is_unsettled =
                has_moved || seen.is_behind || seen.is_crowded || self.has_new_settings;
            if is_unsettled || seen.cover.zones(zones).any(|zone| zone.is_stirred) {
                self.write_afresh(layer, seen, view.character, ENTRY_BYTES.saturating_sub(backlog));
            } else {
                self.write_news(seen, view.character);
            }
        }
        [&self.leaves, &self.updates]
    }

    /// For a client that knows of just what is in its window.
    fn write_news(&mut self, seen: &LayerView, viewer: EntityId) {
        let (mirror, window) = (self.mirror, seen.window.unwrap_or_default());
        for zone in seen.cover.zones(&mirror.zones).filter(|zone| zone.has_news) {
            for member in zone.members.iter().filter(|it| it.has_news && window.holds(it)) {
                let clearance = clearance_of(mirror, member, viewer);
                write_entity(&mut self.updates, mirror, member, clearance, clearance);
            }
        }
    }

    /// No more entities enter once the updates are `budget` bytes long.
    fn write_afresh(
        &mut self,
        layer: Layer,
        seen: &mut LayerView,
        viewer: EntityId,
        budget: usize,
    ) {
        let (mirror, survey) = (self.mirror, &mut self.surveys[layer as usize]);
        let most_players =
            if layer == Layer::Scenery { usize::MAX } else { self.settings.players.into() };
        survey.update(seen.window, seen.cover.zones(&mirror.zones), most_players);
        (seen.is_behind, seen.is_crowded) = (false, survey.is_crowded);

        seen.known.iter().for_each(|&(slot, clearance)| self.had[slot as usize] = clearance);
        self.known.clear();
        survey.seen_by(viewer).for_each(|member| {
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

/// Most steps leave this the same, and so cost nothing for scenery.
fn coarse(at: Location) -> Location {
    let snap = |value: i32| (value & !7) + 4;
    Location { x: snap(at.x), z: snap(at.z), ..at }
}

#[inline]
fn clearance_of(mirror: &Mirror, member: &Member, viewer: EntityId) -> Clearance {
    let access = member.is_guarded.then(|| mirror.record(member.slot).access.as_ref()).flatten();
    let usual = if member.id == viewer { FULL } else { PUBLIC };
    access.map_or(usual, |access| access.clearance(viewer))
}

/// Takes a client that `had` some of an entity's shares, or none, to its `clearance`.
#[inline]
fn write_entity(
    out: &mut Vec<u8>,
    mirror: &Mirror,
    member: &Member,
    had: Clearance,
    clearance: Clearance,
) {
    if (had, clearance) != (PUBLIC, PUBLIC) {
        write_shares(out, mirror, member, had, clearance);
    } else if member.has_news {
        out.extend_from_slice(&mirror.news[member.news.start as usize..member.news.end as usize]);
    }
}

fn write_shares(
    out: &mut Vec<u8>,
    mirror: &Mirror,
    member: &Member,
    had: Clearance,
    clearance: Clearance,
) {
    if had == clearance && !member.has_news {
        return;
    }
    let shares = &mirror.record(member.slot).shares;
    let shown = &shares[..clearance.into()];
    if had != clearance || shown.iter().any(|share| !share.changes.is_empty()) {
        write(out, &ToClient::Select(member.id));
        for (level, share) in (0..had.max(clearance)).zip(shares) {
            out.extend_from_slice(match (level < had, level < clearance) {
                (true, true) => &share.changes,
                (false, _) => share.state.records(),
                (true, false) => &mirror.unsets[usize::from(level)],
            });
        }
    }
    if member.has_news {
        shown.iter().for_each(|share| out.extend_from_slice(&share.messages));
    }
}
