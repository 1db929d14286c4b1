//! What lies in a window. Clients who stand on one tile share the work.

use tickrealm_core::prelude::*;

use super::zones::{Member, Window, Zone};

#[derive(Default)]
pub(super) struct Survey<'a> {
    window: Option<Window>,
    pub(super) members: Vec<&'a Member>,
    /// The players at the edge of a crowd, of whom some are left out.
    fringe: Vec<&'a Member>,
    /// In a crowd, `members` has one player more than a client is shown besides its own.
    pub(super) is_crowded: bool,
}

fn counts(member: &Member) -> bool {
    member.is_player && !member.is_private
}

impl<'a> Survey<'a> {
    pub(super) fn update(
        &mut self,
        window: Option<Window>,
        zones: impl Iterator<Item = &'a Zone>,
        most_players: usize,
    ) {
        if std::mem::replace(&mut self.window, window) == window {
            return;
        }
        self.members.clear();
        self.is_crowded = false;
        let Some(window) = window else { return };
        for zone in zones {
            // With no branch to guess, this is several times as fast as a filter.
            let mut count = self.members.len();
            self.members.extend(&zone.members);
            for member in &zone.members {
                self.members[count] = member;
                count += usize::from(window.holds(member));
            }
            self.members.truncate(count);
        }
        if self.members.len() > most_players {
            self.thin(window, most_players + 1);
        }
    }

    /// Shrinks the view to the `room` nearest players, taken by id where they are equally near. The last of
    /// those ends up last of all.
    fn thin(&mut self, window: Window, mut room: usize) {
        let mut rings = vec![0; usize::from(window.radius) + 1];
        for member in self.members.iter().filter(|it| counts(it)) {
            rings[window.distance(member) as usize] += 1;
        }
        let is_overfull = rings.iter().sum::<usize>() > room;
        let fills_up = |&ring: &usize| {
            let is_full = ring >= room;
            room -= if is_full { 0 } else { ring };
            is_full
        };
        let Some(edge) = rings.iter().position(fills_up).map(|edge| edge as u32) else { return };

        self.fringe.clear();
        self.members.retain(|&member| {
            let is_fringe = window.distance(member) == edge && counts(member);
            self.fringe.extend(is_fringe.then_some(member));
            (window.distance(member) <= edge || !is_overfull) && !is_fringe
        });
        self.fringe.select_nth_unstable_by_key(room - 1, |it| it.id);
        self.members.extend(&self.fringe[..room]);
        self.is_crowded = true;
    }

    /// What `viewer` is shown, if they may see it.
    pub(super) fn seen_by(&self, viewer: EntityId) -> impl Iterator<Item = &'a Member> {
        let own = self.fringe.iter().filter(|_| self.is_crowded);
        let is_counted = || self.members.iter().any(|it| it.id == viewer && counts(it));
        let (shown, own) = match self.is_crowded && !is_counted() {
            true => (self.members.len() - 1, own.copied().find(|it| it.id == viewer)),
            false => (self.members.len(), None),
        };
        self.members[..shown].iter().copied().chain(own)
    }
}
