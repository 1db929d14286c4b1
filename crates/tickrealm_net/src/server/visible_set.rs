//! Finds the entities in a view area. Clients who stand on the same tile share the result.

use tickrealm_core::prelude::*;

use super::zones::{Member, ViewArea, Zone};

#[derive(Default)]
pub(super) struct VisibleSet<'a> {
    area: Option<ViewArea>,
    pub(super) members: Vec<&'a Member>,
    /// In a crowd, the players at the cut-off distance. Only some of them are shown.
    edge_players: Vec<&'a Member>,
    /// Whether the player limit was reached. `members` then holds one player more than the limit, to allow for the
    /// viewer's own character.
    pub(super) is_crowded: bool,
}

fn counts_toward_limit(member: &Member) -> bool {
    member.is_player && !member.is_private
}

impl<'a> VisibleSet<'a> {
    pub(super) fn update(
        &mut self,
        area: Option<ViewArea>,
        zones: impl Iterator<Item = &'a Zone>,
        max_players: usize,
    ) {
        if std::mem::replace(&mut self.area, area) == area {
            return;
        }
        self.members.clear();
        self.is_crowded = false;
        let Some(area) = area else { return };
        for zone in zones {
            // This loop has no branch to mispredict, which makes it several times as fast as a filter.
            let mut count = self.members.len();
            self.members.extend(&zone.members);
            for member in &zone.members {
                self.members[count] = member;
                count += usize::from(area.contains(member));
            }
            self.members.truncate(count);
        }
        if self.members.len() > max_players {
            self.keep_nearest_players(area, max_players + 1);
        }
    }

    /// Shrinks the view to the nearest `limit` players, breaking ties by id. The last player to make the cut ends up
    /// last in `members`.
    fn keep_nearest_players(&mut self, area: ViewArea, mut limit: usize) {
        let mut rings = vec![0; usize::from(area.radius) + 1];
        for member in self.members.iter().filter(|it| counts_toward_limit(it)) {
            rings[area.distance(member) as usize] += 1;
        }
        let is_overfull = rings.iter().sum::<usize>() > limit;
        let fills_up = |&ring: &usize| {
            let is_full = ring >= limit;
            limit -= if is_full { 0 } else { ring };
            is_full
        };
        let Some(edge) = rings.iter().position(fills_up).map(|edge| edge as u32) else { return };

        self.edge_players.clear();
        self.members.retain(|&member| {
            let is_edge_player = area.distance(member) == edge && counts_toward_limit(member);
            self.edge_players.extend(is_edge_player.then_some(member));
            (area.distance(member) <= edge || !is_overfull) && !is_edge_player
        });
        self.edge_players.select_nth_unstable_by_key(limit - 1, |it| it.id);
        self.members.extend(&self.edge_players[..limit]);
        self.is_crowded = true;
    }

    /// The members in `viewer`'s view, before access rules are applied.
    pub(super) fn seen_by(&self, viewer: EntityId) -> impl Iterator<Item = &'a Member> {
        let own = self.edge_players.iter().filter(|_| self.is_crowded);
        let is_counted =
            || self.members.iter().any(|it| it.id == viewer && counts_toward_limit(it));
        let (shown, own) = match self.is_crowded && !is_counted() {
            true => (self.members.len() - 1, own.copied().find(|it| it.id == viewer)),
            false => (self.members.len(), None),
        };
        self.members[..shown].iter().copied().chain(own)
    }
}
