use std::time::Duration;

/// Allows a burst, and then a steady rate. Time is whatever its user counts from a fixed start.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Allowance {
    /// When all that was spent will have been earned back.
    full_at: Duration,
}

/// How much an [`Allowance`] allows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rate {
    pub(crate) burst: u32,
    pub(crate) every: Duration,
}

impl Allowance {
    pub(crate) fn allows(self, now: Duration, rate: Rate) -> bool {
        self.full_at.saturating_sub(now) + rate.every <= rate.every * rate.burst
    }

    /// Spends one, if there is one.
    pub(crate) fn spend(&mut self, now: Duration, rate: Rate) -> bool {
        let allowed = self.allows(now, rate);
        if allowed {
            self.full_at = self.full_at.max(now) + rate.every;
        }
        allowed
    }
}

#[cfg(feature = "host")]
impl Allowance {
    pub(crate) fn refund(&mut self, rate: Rate) {
        self.full_at = self.full_at.saturating_sub(rate.every);
    }

    pub(crate) fn is_full(self, now: Duration) -> bool {
        self.full_at <= now
    }
}
