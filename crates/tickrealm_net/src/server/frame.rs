//! Puts together the frame that brings one client up to date.

use bevy::prelude::*;
use tickrealm_core::{FloorStacks, prelude::*};

use super::{
    ViewSettings,
    mirror::Mirror,
    record::{Clearance, FULL, PUBLIC},
    selection::Selection,
    view::{LAYERS, LayerView, Seen, View},
    visible_set::VisibleSet,
    zones::{Layer, OverlappedZones, Slot, ViewArea},
};
use crate::protocol::{ToClient, write};

/// The most bytes of newly visible entities in one send. A larger burst is spread over several sends.
const ENTRY_BYTES: usize = 64 << 10;

/// What all the frames of one send share.
pub(super) struct SendPass<'a> {
    pub(super) mirror: &'a Mirror,
    pub(super) settings: ViewSettings,
    pub(super) stacks: &'a FloorStacks,
    pub(super) has_new_settings: bool,
    pub(super) header: Vec<u8>,
    pub(super) for_everyone: Vec<u8>,
}

impl SendPass<'_> {
    fn max_players(&self, layer: Layer) -> usize {
        if layer == Layer::Scenery { usize::MAX } else { self.settings.players.into() }
    }
}

/// The client whose frame is being written.
#[derive(Clone, Copy)]
pub(super) struct Viewer {
    pub(super) character: EntityId,
    pub(super) slot: Option<Slot>,
    pub(super) at: Option<Location>,
    /// The bytes that are queued for it already.
    pub(super) backlog: usize,
}

impl Viewer {
    fn clearance(self, mirror: &Mirror, slot: Slot) -> Clearance {
        let usual = if Some(slot) == self.slot { FULL } else { PUBLIC };
        mirror.record(slot).access.as_ref().map_or(usual, |it| it.clearance(self.character))
    }
}

/// Writes one thread's part of a send, client by client.
pub(super) struct FrameWriter<'a> {
    pass: &'a SendPass<'a>,
    overlapped: [OverlappedZones<'a>; LAYERS.len()],
    visible_sets: [VisibleSet; LAYERS.len()],
    /// By slot: the clearance that the current client had at the last send. All 0 between clients.
    had: Vec<Clearance>,
    seen_now: Vec<Seen>,
    differing: Selection<Seen>,
    /// The parts of the frame, in order. Leaves come first, since an entity may have moved to another layer.
    leaves: Vec<u8>,
    entries: Vec<u8>,
    /// Whether it has the delta of each layer's visible set.
    has_common_delta: [bool; LAYERS.len()],
    deltas: Vec<u8>,
}

impl<'a> FrameWriter<'a> {
    pub(super) fn new(pass: &'a SendPass<'a>) -> Self {
        let (overlapped, visible_sets, seen_now, leaves, entries, has_common_delta, deltas) =
            default();
        let had = vec![0; pass.mirror.records.len()];
        Self {
            pass,
            overlapped,
            visible_sets,
            had,
            seen_now,
            differing: default(),
            leaves,
            entries,
            has_common_delta,
            deltas,
        }
    }

    /// The frame for a client, unless there is nothing to tell it.
    pub(super) fn write(&mut self, view: &mut View, viewer: Viewer) -> Option<Vec<u8>> {
        let pass = self.pass;
        for part in [&mut self.leaves, &mut self.entries, &mut self.deltas] {
            part.clear();
        }
        self.has_common_delta = default();
        if !std::mem::replace(&mut view.has_sent_control, true) {
            write(&mut self.leaves, &ToClient::Control(viewer.character));
        }
        let ViewSettings { actors, scenery, .. } = pass.settings;
        let (at, is_remote) = (view.remote.or(viewer.at), view.remote.is_some());
        let floors = at.map(|at| pass.stacks.around(at.floor).into_inner()).unwrap_or_default();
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
            let overlapped = &mut self.overlapped[layer as usize];
            overlapped.update(layer, area, &pass.mirror.zones);
            let follows_character = is_irregular && layer == Layer::Actors;
            let is_unsettled = seen.is_behind || seen.is_crowded || pass.has_new_settings;
            if has_moved || is_unsettled || follows_character || overlapped.has_changed {
                self.rescan(layer, seen, viewer, follows_character);
            } else if let Some(area) = area {
                self.write_deltas(layer, area, viewer);
            }
        }
        let common = |layer: usize| match self.has_common_delta[layer] {
            true => &self.visible_sets[layer].delta[..],
            false => &[],
        };
        let (leaves, entries, deltas) = (&self.leaves, &self.entries, &self.deltas);
        let parts = [
            &pass.header,
            leaves,
            entries,
            common(0),
            common(1),
            common(2),
            deltas,
            &pass.for_everyone,
        ];
        parts[1..].iter().any(|part| !part.is_empty()).then(|| parts.concat())
    }

    /// The quick way, for a view that nothing has entered or left.
    fn write_deltas(&mut self, layer: Layer, area: ViewArea, viewer: Viewer) {
        let (mirror, overlapped) = (self.pass.mirror, &self.overlapped[layer as usize]);
        overlapped.with_delta().filter(|it| area.contains(it)).for_each(|member| {
            let is_plain = !member.has_access_rules && Some(member.slot) != viewer.slot;
            let clearance = if is_plain { PUBLIC } else { viewer.clearance(mirror, member.slot) };
            mirror.write_deltas(&mut self.deltas, member.slot, 0..clearance);
        });
    }

    /// Works out again which entities the client sees. One that enters gets its state and also its delta, which repeats a
    /// little, but lets neighbours share their deltas.
    fn rescan(&mut self, layer: Layer, seen: &mut LayerView, viewer: Viewer, may_be_outside: bool) {
        let (mirror, visible) = (self.pass.mirror, &mut self.visible_sets[layer as usize]);
        let max_players = self.pass.max_players(layer);
        visible.update(mirror, seen.area, &self.overlapped[layer as usize].zones, max_players);
        (seen.is_behind, seen.is_crowded) = (false, visible.crowd.is_some());

        let now = &mut self.seen_now;
        now.clone_from(&visible.common);
        let own = now.iter_mut().find(|it| Some(it.slot()) == viewer.slot).map(|own| {
            *own = Seen::new(own.slot(), FULL);
            own.slot()
        });
        let is_outside = may_be_outside
            && own.is_none()
            && visible.others(viewer.slot).all(|it| Some(it) != viewer.slot);
        let others = visible.others(viewer.slot).chain(viewer.slot.filter(|_| is_outside));
        let others = others.map(|it| Seen::new(it, viewer.clearance(mirror, it)));
        now.extend(others.filter(|it| it.clearance() != 0));
        let mut shared = visible.common.len();
        seen.is_behind = !self.write_differences(&seen.known, viewer);
        seen.known.clone_from(&self.seen_now);

        if seen.is_behind {
            shared = 0;
        } else if let Some(own) = own {
            mirror.write_deltas(&mut self.deltas, own, PUBLIC..FULL);
        }
        self.has_common_delta[layer as usize] = !seen.is_behind;
        for it in &self.seen_now[shared..] {
            mirror.write_deltas(&mut self.deltas, it.slot(), 0..it.clearance());
        }
    }

    /// Takes the client from `known` to `seen_now`. Returns false if some had to be left out of that for now.
    fn write_differences(&mut self, known: &[Seen], viewer: Viewer) -> bool {
        let (mirror, budget) = (self.pass.mirror, ENTRY_BYTES.saturating_sub(viewer.backlog));
        let (had, now, mut all_fit) = (&mut self.had[..], &mut self.seen_now, true);
        known.iter().for_each(|it| had[it.slot() as usize] = it.clearance());
        for &it in self.differing.clear().add(now, |it| had[it.slot() as usize] != it.clearance()) {
            let had = &mut had[it.slot() as usize];
            if *had != 0 || Some(it.slot()) == viewer.slot || self.entries.len() < budget {
                write_tiers(&mut self.entries, mirror, it, std::mem::replace(had, it.clearance()));
            } else {
                all_fit = false;
            }
        }
        if !all_fit {
            now.retain(|it| had[it.slot() as usize] != 0);
        }
        now.iter().for_each(|it| had[it.slot() as usize] = 0);
        let has_left = |it: &Seen| std::mem::take(&mut had[it.slot() as usize]) != 0;
        for it in self.differing.clear().add(known, has_left) {
            mirror.ids[it.slot() as usize].write_leave(&mut self.leaves);
        }
        all_fit
    }
}

/// Snaps to an 8-tile grid. Most steps leave the result unchanged, and so need no rescan of scenery.
fn snap_to_grid(at: Location) -> Location {
    let snap = |value: i32| (value & !7) + 4;
    Location { x: snap(at.x), z: snap(at.z), ..at }
}

/// Writes the state of the tiers that a client gains, and takes back those that it loses.
fn write_tiers(out: &mut Vec<u8>, mirror: &Mirror, now: Seen, had: Clearance) {
    mirror.ids[now.slot() as usize].write_select(out);
    let (state, had, has) = (&mirror.record(now.slot()).state, had.into(), now.clearance().into());
    (had..has).filter_map(|tier| state.get(tier)).for_each(|it| out.extend(it.records()));
    (has..had).for_each(|tier: usize| out.extend(&mirror.unsets[tier]));
}
