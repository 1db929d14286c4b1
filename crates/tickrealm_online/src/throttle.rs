use std::time::Duration;

/// A rate limiter that allows a burst, and then a steady rate. `now` may be any time counted from a fixed start.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TokenBucket {
    /// When the bucket will be full again.
    full_at: Duration,
}

/// The size and refill rate of a [`TokenBucket`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rate {
    pub(crate) burst: u32,
    pub(crate) every: Duration,
}

impl TokenBucket {
    pub(crate) fn allows(self, now: Duration, rate: Rate) -> bool {
        self.full_at.saturating_sub(now) + rate.every <= rate.every * rate.burst
    }

    /// Takes one token if there is one, and returns whether there was.
    pub(crate) fn spend(&mut self, now: Duration, rate: Rate) -> bool {
        let allowed = self.allows(now, rate);
        if allowed {
            self.full_at = self.full_at.max(now) + rate.every;
        }
        allowed
    }
}

#[cfg(feature = "host")]
impl TokenBucket {
    pub(crate) fn refund(&mut self, rate: Rate) {
        self.full_at = self.full_at.saturating_sub(rate.every);
    }

    pub(crate) fn is_full(self, now: Duration) -> bool {
        self.full_at <= now
    }
}
