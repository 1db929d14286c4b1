//! Finds the entities in a view area. Clients who stand on the same tile share the result.

use super::{
    mirror::Mirror,
    zones::{Member, Slot, ViewArea, Zone},
};

#[derive(Default)]
pub(super) struct VisibleSet {
    area: Option<ViewArea>,
    /// Those that everyone here sees alike.
    pub(super) common: Vec<Slot>,
    /// Their public deltas.
    pub(super) delta: Vec<u8>,
    /// Those that have access rules.
    ruled: Vec<Slot>,
    /// Set if the player limit was reached.
    pub(super) crowd: Option<Crowd>,
    members: Vec<Member>,
    with_delta: Vec<Slot>,
}

/// Players do not count toward their own limit, so whoever is among the nearest sees one more.
pub(super) struct Crowd {
    nearest: Vec<Slot>,
    next_nearest: Slot,
    /// The players at the cut-off distance who are not among the nearest.
    left_out: Vec<Slot>,
}

fn counts_toward_limit(member: &Member) -> bool {
    member.is_player && !member.is_private
}

/// Fills `out` with the `items` that pass `test`. With no branch to mispredict, it is several times as fast as a filter.
#[inline]
fn select<T: Copy>(out: &mut [T], items: &[T], mut test: impl FnMut(&T) -> bool) -> usize {
    items.iter().fold(0, |count, item| {
        out[count] = *item;
        count + usize::from(test(item))
    })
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
        let (area, most) =
            (area.unwrap_or_default(), zones.iter().map(|it| it.members.len()).sum());
        self.members.resize(self.members.len().max(most), Member::default());
        let mut count = zones.iter().fold(0, |count, zone| {
            count + select(&mut self.members[count..], &zone.members, |it| area.contains(it))
        });
        self.crowd = None;
        if count > max_players {
            self.members.truncate(count);
            self.crowd = keep_nearest_players(&mut self.members, mirror, area, max_players);
            count = self.members.len();
        }

        let members = &self.members[..count];
        self.ruled.clear();
        self.common.clear();
        self.common.extend(members.iter().map(|it| it.slot));
        if members.iter().any(|it| it.has_access_rules) {
            let mut rules = members.iter().map(|it| it.has_access_rules);
            self.ruled.extend(self.common.extract_if(.., |_| rules.next() == Some(true)));
        }
        self.with_delta.resize(self.with_delta.len().max(count), 0);
        let has_delta = |&slot: &Slot| mirror.delta_numbers[slot as usize] != 0;
        let count = select(&mut self.with_delta, &self.common, has_delta);
        self.delta.clear();
        for &slot in &self.with_delta[..count] {
            self.delta.extend_from_slice(mirror.delta(slot, 0));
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

/// Shrinks the view to the nearest `limit` players, breaking ties by id. Returns `None` if there are no more than that.
fn keep_nearest_players(
    members: &mut Vec<Member>,
    mirror: &Mirror,
    area: ViewArea,
    limit: usize,
) -> Option<Crowd> {
    let mut rings = vec![0; usize::from(area.radius) + 1];
    let distances: Vec<_> = members.iter().map(|it| area.distance(it)).collect();
    for (member, &distance) in members.iter().zip(&distances) {
        rings[distance as usize] += usize::from(counts_toward_limit(member));
    }
    let (is_overfull, mut room) = (rings.iter().sum::<usize>() > limit + 1, limit);
    let overflows = |&ring: &usize| room.checked_sub(ring).map(|left| room = left).is_none();
    let edge = rings.iter().position(overflows)? as u32;

    let mut distances = distances.into_iter();
    let reach = if is_overfull { edge } else { u32::MAX };
    let mut near = members.clone();
    let count = select(&mut near, members, |_| distances.next().is_some_and(|it| it <= reach));
    members.clear();
    let mut edge_players = Vec::new();
    for &member in &near[..count] {
        match area.distance(&member) == edge && counts_toward_limit(&member) {
            true => edge_players.push((mirror.ids[member.slot as usize].decode(), member)),
            false => members.push(member),
        }
    }
    let (shown, next, left_out) = edge_players.select_nth_unstable_by_key(room, |it| it.0);
    members.extend(shown.iter().map(|it| it.1));
    Some(Crowd {
        nearest: members.iter().filter(|it| counts_toward_limit(it)).map(|it| it.slot).collect(),
        next_nearest: next.1.slot,
        left_out: left_out.iter().map(|it| it.1.slot).collect(),
    })
}
