use std::time::Duration;

/// A rate limiter that allows a burst, and then a steady rate. `now` may be any time counted from a fixed start.
#[derive(Clone, Copy, Debug, Default)]
pub struct TokenBucket {
    /// When the bucket will be full again.
    full_at: Duration,
}

/// The size and refill rate of a [`TokenBucket`].
#[derive(Clone, Copy, Debug)]
pub struct Rate {
    /// How many tokens it holds.
    pub burst: u32,
    /// How long one token takes to come back.
    pub every: Duration,
}

impl TokenBucket {
    /// Whether it has a token.
    pub fn allows(self, now: Duration, rate: Rate) -> bool {
        self.full_at.saturating_sub(now) + rate.every <= rate.every * rate.burst
    }

    /// Takes one token if there is one, and returns whether there was.
    pub fn spend(&mut self, now: Duration, rate: Rate) -> bool {
        let allowed = self.allows(now, rate);
        if allowed {
            self.full_at = self.full_at.max(now) + rate.every;
        }
        allowed
    }

    /// Gives one token back.
    pub fn refund(&mut self, rate: Rate) {
        self.full_at = self.full_at.saturating_sub(rate.every);
    }

    /// Whether it has all its tokens.
    pub fn is_full(self, now: Duration) -> bool {
        self.full_at <= now
    }
}
