//! Decides when players who have logged in enter a world, so that their arrival makes no tick late.

use std::{collections::VecDeque, time::Duration};

use tickrealm_core::prelude::*;
use tickrealm_net::prelude::*;
use tickrealm_online::{
    Account, Rate, TokenBucket,
    wire::{BusMessage, QueuePlace, encode},
};

use crate::LoginLimits;

/// A world takes this many however slow it is, since its players are hardly the cause then.
const LEAST_CAPACITY: usize = 100;
/// The share of a tick that a full world takes to run it and write its updates.
const FULL_LOAD: f64 = 0.75;
const SAMPLES: usize = 5;
/// How often waiting players are told their place, and how much longer that is for each place further back.
const TELL_EVERY: (Duration, Duration) = (Duration::from_secs(1), Duration::from_micros(500));

/// How many players a world could hold, judged by its latest ticks.
#[derive(Clone, Default)]
pub(super) struct Capacity(VecDeque<usize>);

impl Capacity {
    /// Notes a tick that took the share `load` of its time.
    pub(super) fn note(&mut self, players: usize, load: f64) {
        if players < LEAST_CAPACITY / 2 {
            return self.0.clear();
        }
        self.0.push_front((players as f64 * FULL_LOAD / load) as usize);
        self.0.truncate(SAMPLES);
    }

    /// The middle estimate, so that one slow tick does not count. `None` while too few play to tell.
    pub(super) fn estimate(&self) -> Option<usize> {
        let mut samples = Vec::from(self.0.clone());
        samples.sort_unstable();
        samples.get(samples.len() / 2).map(|&it| it.max(LEAST_CAPACITY))
    }
}

/// How full a world is.
#[derive(Clone, Copy)]
pub(super) struct Occupancy {
    pub(super) players: usize,
    /// These include the players who are on their way in.
    pub(super) connections: usize,
    pub(super) capacity: Option<usize>,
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
}

impl AdmissionQueue {
    pub(super) fn new(limits: LoginLimits) -> Self {
        let per_second = limits.admissions_per_second.max(1);
        Self {
            waiting: VecDeque::new(),
            most_players: limits.players_per_world as usize,
            rate: Rate {
                burst: per_second.div_ceil(4),
                every: Duration::from_secs(1) / per_second,
            },
            admissions: TokenBucket::default(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.waiting.len()
    }

    /// Queues a player, or refuses them and returns false if the world is full. A second login of an account takes the
    /// place of the first.
    pub(super) fn join(&mut self, link: Link, account: Account, occupancy: Occupancy) -> bool {
        let newcomer = Waiting { link, account, tell_at: Duration::ZERO };
        if let Some(earlier) =
            self.waiting.iter_mut().find(|it| it.account.id == newcomer.account.id)
        {
            let earlier = std::mem::replace(earlier, newcomer);
            earlier.link.close(Farewell::stop("You have logged in from somewhere else."));
        } else if occupancy.players
            >= self.most_players.min(occupancy.capacity.unwrap_or(usize::MAX))
        {
            newcomer.link.close(Farewell::retry("The world is full. Try again in a moment."));
            return false;
        } else {
            self.waiting.push_back(newcomer);
        }
        true
    }

    /// Takes the next player, if they may enter now.
    pub(super) fn next(&mut self, now: Duration, occupancy: Occupancy) -> Option<(Link, Account)> {
        let room = self.most_players.min(occupancy.capacity.unwrap_or(LEAST_CAPACITY));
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

    /// Plays 300 ticks in which 5,000 want in, and each player takes `cost` of a tick. Returns the players, the highest
    /// load and how many were refused.
    fn flood(cost: impl Fn(usize) -> f64) -> (usize, f64, usize) {
        let (mut queue, mut capacity) =
            (AdmissionQueue::new(LoginLimits::default()), Capacity::default());
        let (mut links, mut entering) = (Vec::new(), VecDeque::from([0; 2]));
        let (mut occupancy, mut highest) =
            (Occupancy { players: 0, connections: 0, capacity: None }, 0_f64);
        for tick in 0..300 {
            for number in (links.len()..5_000).take(100) {
                let (near, far) = Link::pair();
                queue.join(far, Account::named(&format!("p{number}")).unwrap(), occupancy);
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
            highest = highest.max(cost(occupancy.players));
            capacity.note(occupancy.players, cost(occupancy.players));
            occupancy.capacity = capacity.estimate();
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
    fn a_world_with_room_takes_all_and_a_slow_one_still_takes_some() {
        assert!(matches!(flood(|players| 0.01 + players as f64 / 20_000.0), (5_000, _, 0)));
        assert_eq!(flood(|_| 3.0).0, LEAST_CAPACITY);
    }
}
