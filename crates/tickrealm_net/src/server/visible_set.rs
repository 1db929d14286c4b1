//! Finds the entities in a view area. Clients who stand on the same tile share the result.

use super::{
    mirror::Mirror,
    record::PUBLIC,
    selection::Selection,
    view::Seen,
    zones::{Member, Slot, ViewArea, Zone},
};

#[derive(Default)]
pub(super) struct VisibleSet {
    area: Option<ViewArea>,
    /// Those that everyone here sees alike.
    pub(super) common: Vec<Seen>,
    /// Their public deltas.
    pub(super) delta: Vec<u8>,
    /// Those that have access rules.
    ruled: Vec<Slot>,
    /// Set if the player limit was reached.
    pub(super) crowd: Option<Crowd>,
    members: Selection<Member>,
    with_delta: Selection<Seen>,
}

/// Players do not count toward their own limit, so whoever is among the nearest sees one more.
pub(super) struct Crowd {
    nearest: Vec<Slot>,
    next_nearest: Slot,
    /// The players at the cut-off distance who are not among the nearest.
    left_out: Vec<Slot>,
}

/// Where a view reaches its limit of players.
#[derive(Clone, Copy)]
struct CutOff {
    distance: u16,
    /// How many players at that distance still fit.
    room: usize,
    /// Whether the view ends there. It does not if the one player too many may be the viewer.
    is_overfull: bool,
}

fn counts_toward_limit(member: &Member) -> bool {
    member.is_player & !member.is_private
}

impl VisibleSet {
    pub(super) fn update(
        &mut self,
        mirror: &Mirror,
        area: Option<ViewArea>,
        zones: &[&Zone],
        max_players: usize,
    ) {
        if std::mem::replace(&mut self.area, area) == area {
            return;
        }
        let area = area.unwrap_or_default();
        let cut_off = CutOff::find(zones, area, max_players);
        let radius = cut_off.filter(|it| it.is_overfull).map_or(area.radius, |it| it.distance);
        self.members.clear();
        for zone in zones {
            self.members.add(&zone.members, |it| ViewArea { radius, ..area }.contains(it));
        }
        let thinned = cut_off.map(|it| it.break_ties(&self.members, mirror, area));
        let members = thinned.as_ref().map_or(&self.members[..], |it| &it.0);

        self.ruled.clear();
        self.common.clear();
        self.common.extend(members.iter().map(|it| Seen::new(it.slot, PUBLIC)));
        if members.iter().any(|it| it.has_access_rules) {
            let mut rules = members.iter().map(|it| it.has_access_rules);
            let ruled = self.common.extract_if(.., |_| rules.next() == Some(true));
            self.ruled.extend(ruled.map(Seen::slot));
        }
        self.crowd = thinned.map(|it| it.1);
        self.delta.clear();
        for it in self.with_delta.clear().add(&self.common, |it| mirror.has_delta(it.slot())) {
            mirror.write_deltas(&mut self.delta, it.slot(), 0..PUBLIC);
        }
    }

    /// Those in view that are not `common`, before access rules are applied. `own` is the viewer's character.
    pub(super) fn others(&self, own: Option<Slot>) -> impl Iterator<Item = Slot> {
        let extra = self.crowd.as_ref().zip(own).and_then(|(crowd, own)| {
            let is_counted = own == crowd.next_nearest || crowd.nearest.contains(&own);
            if is_counted {
                Some(crowd.next_nearest)
            } else {
                crowd.left_out.contains(&own).then_some(own)
            }
        });
        self.ruled.iter().copied().chain(extra)
    }
}

impl CutOff {
    /// `None` if `area` has no more than `limit` players.
    fn find(zones: &[&Zone], area: ViewArea, limit: usize) -> Option<Self> {
        if zones.iter().map(|it| it.members.len()).sum::<usize>() <= limit {
            return None;
        }
        // The last ring takes those who are out of view.
        let mut rings = vec![0; usize::from(area.radius) + 2];
        for zone in zones {
            for member in &zone.members {
                let ring = area.distance(member).min(u32::from(area.radius) + 1);
                rings[ring as usize] += usize::from(counts_toward_limit(member));
            }
        }
        rings.pop();
        let mut room = limit;
        let overflows = |&ring: &usize| room.checked_sub(ring).map(|left| room = left).is_none();
        let distance = rings.iter().position(overflows)? as u16;
        Some(Self { distance, room, is_overfull: rings.iter().sum::<usize>() > limit + 1 })
    }

    /// Of the players at the cut-off distance, keeps those with the lowest ids.
    fn break_ties(
        self,
        members: &[Member],
        mirror: &Mirror,
        area: ViewArea,
    ) -> (Vec<Member>, Crowd) {
        let (mut kept, mut tied) = (Vec::with_capacity(members.len()), Vec::new());
        for &member in members {
            match area.distance(&member) == u32::from(self.distance) && counts_toward_limit(&member)
            {
                true => tied.push((mirror.ids[member.slot as usize].decode(), member)),
                false => kept.push(member),
            }
        }
        let (shown, next, left_out) = tied.select_nth_unstable_by_key(self.room, |it| it.0);
        kept.extend(shown.iter().map(|it| it.1));
        let crowd = Crowd {
            nearest: kept.iter().filter(|it| counts_toward_limit(it)).map(|it| it.slot).collect(),
            next_nearest: next.1.slot,
            left_out: left_out.iter().map(|it| it.1.slot).collect(),
        };
        (kept, crowd)
    }
}
