use std::{
    collections::HashMap,
    net::IpAddr,
    num::NonZeroU32,
    sync::Mutex,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;
use tickrealm_net::prelude::*;

use crate::lock;
use tickrealm_online::{Rate, TokenBucket};

/// The limits of logging in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LoginLimits {
    /// Wrong passwords and tokens from one address, loopback too, and wrong passwords for one account from
    /// addresses that are not its usual ones. Default 10.
    pub guesses_per_minute: u32,
    /// New accounts from one address. Loopback is exempt. Default 5.
    pub registrations_per_hour: u32,
    /// Logins of one account over the network, hops included. Default 60.
    pub logins_per_minute: u32,
    /// Passwords that wait to be hashed. Default 128.
    pub queued_logins: u16,
    /// Players in one world. A world also takes no more than it can serve on time. Default 20,000.
    pub players_per_world: u32,
    /// Players who enter one world. The rest wait in a queue. Default 200.
    pub admissions_per_second: NonZeroU32,
    /// How long a token lasts. Default 604,800, which is a week.
    pub token_seconds: u32,
    /// How often the accounts of online players are read again, in case a change was missed. Default 20.
    pub recheck_seconds: u16,
}

impl Default for LoginLimits {
    fn default() -> Self {
        Self {
            guesses_per_minute: 10,
            registrations_per_hour: 5,
            logins_per_minute: 60,
            recheck_seconds: 20,
            queued_logins: 128,
            players_per_world: 20_000,
            admissions_per_second: const { NonZeroU32::new(200).unwrap() },
            token_seconds: 7 * 24 * 60 * 60,
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum ThrottleKey {
    GuessesFrom(IpAddr),
    GuessesAt(String),
    FirstGuessesAt(String),
    Registrations(IpAddr),
    Logins(String),
}

pub(super) struct Throttles {
    pub(super) limits: LoginLimits,
    started: Instant,
    buckets: Mutex<HashMap<ThrottleKey, TokenBucket>>,
}

impl Throttles {
    pub(super) fn new(limits: LoginLimits) -> Self {
        Self { limits, started: Instant::now(), buckets: Mutex::default() }
    }

    fn rule(&self, what: &ThrottleKey) -> (Rate, &'static str) {
        let per = |count: u32, seconds| Rate {
            burst: count,
            every: Duration::from_secs(seconds) / count.max(1),
        };
        match what {
            ThrottleKey::Registrations(_) => (
                per(self.limits.registrations_per_hour, 3_600),
                translatable(
                    "Too many accounts have been made from your address (the limit `registrations_per_hour`).",
                ),
            ),
            ThrottleKey::Logins(_) => (
                per(self.limits.logins_per_minute, 60),
                translatable(
                    "This account is logging in too often (the limit `logins_per_minute`).",
                ),
            ),
            _ => (
                per(self.limits.guesses_per_minute, 60),
                translatable(
                    "Too many wrong logins; wait a minute (the limit `guesses_per_minute`).",
                ),
            ),
        }
    }

    pub(super) fn check(&self, what: &ThrottleKey) -> Result<(), Farewell> {
        let ((rate, refusal), bucket) = (self.rule(what), lock(&self.buckets).get(what).copied());
        bucket
            .unwrap_or_default()
            .allows(self.started.elapsed(), rate)
            .then_some(())
            .ok_or_else(|| Farewell::stop(refusal))
    }

    pub(super) fn is_unspent(&self, what: &ThrottleKey) -> bool {
        lock(&self.buckets).get(what).is_none_or(|it| it.is_full(self.started.elapsed()))
    }

    pub(super) fn spend(&self, what: &ThrottleKey) -> Result<(), Farewell> {
        let ((rate, refusal), now, mut buckets) =
            (self.rule(what), self.started.elapsed(), lock(&self.buckets));
        if buckets.len() == buckets.capacity() {
            buckets.retain(|_, it| !it.is_full(now));
        }
        buckets
            .entry(what.clone())
            .or_default()
            .spend(now, rate)
            .then_some(())
            .ok_or_else(|| Farewell::stop(refusal))
    }

    pub(super) fn refund(&self, what: ThrottleKey) {
        let (rate, _) = self.rule(&what);
        lock(&self.buckets).entry(what).and_modify(|it| it.refund(rate));
    }
}
