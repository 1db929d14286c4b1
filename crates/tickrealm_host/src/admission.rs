//! Decides when players who have logged in enter a world, so that their arrival makes no tick late.

use std::{collections::VecDeque, time::Duration};

use bevy::log::info;
use tickrealm_core::prelude::*;
use tickrealm_net::prelude::*;
use tickrealm_online::{
    Account, Rate, TokenBucket,
    wire::{BusMessage, QueuePlace, encode},
};

use crate::{
    LoginLimits,
    capacity::{Capacity, LEAST_CAPACITY},
};

/// How often waiting players are told their place, and how much longer that is for each place further back.
const TELL_EVERY: (Duration, Duration) = (Duration::from_secs(1), Duration::from_micros(500));

/// Refused clients keep trying, and would fill the log. A metric counts every refusal.
const LOGGED_REFUSALS: Rate = Rate { burst: 10, every: Duration::from_secs(10) };

/// How full a world is.
#[derive(Clone, Copy)]
pub(super) struct Occupancy {
    pub(super) players: usize,
    /// These include the players who are on their way in.
    pub(super) connections: usize,
    room: usize,
    is_busy: bool,
}

impl Occupancy {
    pub(super) fn new(players: usize, connections: usize, capacity: &Capacity) -> Self {
        Self { players, connections, room: capacity.room(), is_busy: capacity.is_busy() }
    }

    /// Whether a newcomer would wait for long. The last places fill slowly, so they do not count.
    fn is_full(self) -> bool {
        self.is_busy && self.players >= LEAST_CAPACITY.max(self.room * 95 / 100)
    }
}

struct Waiting {
    link: Link,
    account: Account,
    tell_at: Duration,
}

/// The players who wait to enter one world. Times count from any fixed start.
pub(super) struct AdmissionQueue {
    waiting: VecDeque<Waiting>,
    most_players: usize,
    rate: Rate,
    admissions: TokenBucket,
    logged_refusals: TokenBucket,
}

impl AdmissionQueue {
    pub(super) fn new(limits: LoginLimits) -> Self {
        let per_second = limits.admissions_per_second.get();
        Self {
            waiting: VecDeque::new(),
            most_players: limits.players_per_world as usize,
            rate: Rate {
                burst: per_second.div_ceil(4),
                every: Duration::from_secs(1) / per_second,
            },
            admissions: TokenBucket::default(),
            logged_refusals: TokenBucket::default(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.waiting.len()
    }

    /// Queues a player, or refuses them and returns false if the world is full. A second login of an account takes the
    /// place of the first.
    pub(super) fn join(
        &mut self,
        now: Duration,
        link: Link,
        account: Account,
        occupancy: Occupancy,
    ) -> bool {
        let newcomer = Waiting { link, account, tell_at: Duration::ZERO };
        if let Some(earlier) =
            self.waiting.iter_mut().find(|it| it.account.id == newcomer.account.id)
        {
            let earlier = std::mem::replace(earlier, newcomer);
            earlier.link.close(Farewell::stop("You have logged in from somewhere else."));
        } else if occupancy.is_full() || occupancy.players >= self.most_players {
            if self.logged_refusals.spend(now, LOGGED_REFUSALS) {
                info!(name = newcomer.account.name, "refused a login, because the world is full");
            }
            newcomer.link.close(Farewell::retry("The world is full. Try again in a moment."));
            return false;
        } else {
            self.waiting.push_back(newcomer);
        }
        true
    }

    /// Takes the next player, if they may enter now.
    pub(super) fn next(&mut self, now: Duration, occupancy: Occupancy) -> Option<(Link, Account)> {
        let room = self.most_players.min(occupancy.room);
        let may_enter =
            |_: &mut _| occupancy.connections < room && self.admissions.spend(now, self.rate);
        self.waiting.pop_front_if(may_enter).map(|it| (it.link, it.account))
    }

    /// Tells those who are due their place, and forgets those who have gone.
    pub(super) fn tell_places(&mut self, now: Duration) {
        let mut place = 1;
        self.waiting.retain_mut(|it| {
            if now >= it.tell_at {
                it.tell_at = now + TELL_EVERY.0 + TELL_EVERY.1 * place;
                if it.link.send(encode(&QueuePlace(place))).is_err() {
                    return false;
                }
            }
            place += 1;
            true
        });
    }

    /// Applies a kick, a ban or another change of an account to whoever waits with it.
    pub(super) fn receive(&mut self, message: &BusMessage) {
        match message {
            BusMessage::Kick { name, reason } => {
                let name = fold_name(name);
                self.waiting.retain(|it| {
                    let is_kicked = fold_name(&it.account.name) == name;
                    is_kicked.then(|| it.link.close(Farewell::stop(reason.clone()))).is_none()
                });
            }
            BusMessage::Changed(account) => {
                let own = self.waiting.iter_mut().filter(|it| it.account.id == account.id);
                own.for_each(|it| it.account = account.clone());
            }
            _ => {}
        }
    }

    pub(super) fn close_all(&mut self, farewell: &Farewell) {
        self.waiting.drain(..).for_each(|it| it.link.close(farewell.clone()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flood(cost: impl Fn(usize) -> f64) -> (usize, f64, usize) {
        play(5_000, |players, _| cost(players))
    }

    /// Plays 300 ticks in which `logins` want in, 100 in each. `cost` gives the load from the players and the tick. Returns
    /// the players, the highest load and how many were refused.
    fn play(logins: usize, cost: impl Fn(usize, u64) -> f64) -> (usize, f64, usize) {
        let (mut queue, mut capacity) =
            (AdmissionQueue::new(LoginLimits::default()), Capacity::default());
        let (mut links, mut entering) = (Vec::new(), VecDeque::from([0; 2]));
        let (mut occupancy, mut highest) = (Occupancy::new(0, 0, &capacity), 0_f64);
        for tick in 0..300 {
            for number in (links.len()..logins).take(100) {
                let (near, far) = Link::pair();
                queue.join(
                    Duration::from_millis(600 * tick),
                    far,
                    Account::named(&format!("p{number}")).unwrap(),
                    occupancy,
                );
                links.push(near);
            }
            let before = occupancy.connections;
            for frame in 0..6 {
                while queue
                    .next(Duration::from_millis(600 * tick + 100 * frame), occupancy)
                    .is_some()
                {
                    occupancy.connections += 1;
                }
            }
            entering.push_back(occupancy.connections - before);
            occupancy.players += entering.pop_front().unwrap();
            highest = highest.max(cost(occupancy.players, tick));
            capacity.note(occupancy.players, cost(occupancy.players, tick));
            occupancy = Occupancy::new(occupancy.players, occupancy.connections, &capacity);
        }
        let is_refused =
            |link: &&Link| link.receive().is_err_and(|it| it.reason.contains("is full"));
        (occupancy.players, highest, links.iter().filter(is_refused).count())
    }

    #[test]
    fn a_flood_fills_a_world_without_making_it_late() {
        let (players, highest, refused) = flood(|players| 0.05 + players as f64 / 1_000.0);
        assert!(
            (690..=750).contains(&players) && highest < 0.8 && refused > 3_000,
            "{players}, {refused}"
        );

        let (players, highest, _) = flood(|players| (players as f64 / 2_000.0).powi(2));
        assert!(players > 1_500 && highest < 1.0, "in a crowd: {players}, {highest}");
    }

    #[test]
    fn a_world_leaves_room_for_the_ticks_that_save() {
        let saving = |tick| if tick % 4 == 0 { 1.5 } else { 1.0 };
        let (players, highest, _) =
            play(30_000, |players, tick| saving(tick) * players as f64 / 6_000.0);
        assert!(players > 2_900 && highest < 0.8, "{players}, {highest}");
    }

    #[test]
    fn a_quiet_stretch_does_not_overfill_a_world() {
        let quiet = |tick| if tick % 80 >= 60 { 0.5 } else { 1.0 };
        let (players, highest, _) =
            play(30_000, |players, tick| quiet(tick) * players as f64 / 4_000.0);
        assert!(players > 2_900 && highest < 0.8, "{players}, {highest}");
    }

    #[test]
    fn a_few_slow_ticks_turn_nobody_away() {
        let stall = |tick| if tick % 20 == 19 { 3.0 } else { 0.0 };
        let played = play(5_000, |players, tick| stall(tick) + players as f64 / 20_000.0);
        assert!(matches!(played, (5_000, _, 0)), "{played:?}");
    }

    #[test]
    fn a_world_with_many_mobs_queues_those_who_come_at_once() {
        let played = flood(|players| 0.3 + players as f64 / 20_000.0);
        assert!(matches!(played, (5_000, _, 0)), "{played:?}");
    }

    #[test]
    fn a_world_with_room_takes_all_and_a_slow_one_still_takes_some() {
        assert!(matches!(flood(|players| 0.01 + players as f64 / 20_000.0), (5_000, _, 0)));
        assert_eq!(flood(|_| 3.0).0, LEAST_CAPACITY);
    }
}
