use std::time::Duration;

use serde::{Deserialize, Serialize};
use uuid::Uuid;
use web_time::SystemTime;

use crate::sql::Value;

const FRACTION_BITS: u32 = 30;
/// The lowest bits tell worlds apart, so that two rows seldom have the same stamp.
const STEP: u64 = 1 << 10;

/// When something happened. It is exact to the second, and within one world it keeps the order of events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Stamp(pub u64);

impl Stamp {
    /// Later than any other.
    pub const END: Self = Self(i64::MAX as u64);

    /// The first of this second since 1970.
    pub fn at_second(second: u64) -> Self {
        Self(second.min(Self::END.second()) << FRACTION_BITS)
    }

    /// By this machine's clock.
    pub fn now() -> Self {
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Self(Self::at_second(time.as_secs()).0 + u64::from(time.subsec_nanos()))
    }

    /// That much earlier.
    #[must_use]
    pub fn before(self, time: Duration) -> Self {
        Self(self.0.saturating_sub(Self::at_second(time.as_secs()).0))
    }

    /// In seconds since 1970.
    pub fn second(self) -> u64 {
        self.0 >> FRACTION_BITS
    }

    /// Moves on to a stamp of `world` in `second`, or just past this one if that is later.
    pub(crate) fn advance(&mut self, second: u64, world: Uuid) -> Self {
        let own = world.as_u64_pair().1 % STEP;
        self.0 = ((self.0 / STEP + 1) * STEP).max(Self::at_second(second).0).saturating_add(own);
        *self
    }
}

impl From<Stamp> for Value {
    fn from(stamp: Stamp) -> Self {
        stamp.min(Stamp::END).0.into()
    }
}

/// Which of `seconds`, newest first, to drop so that fewer are kept the older they are. The `newest` are all kept.
/// Each tier is a period and a reach: within that reach, the first of each period is kept.
pub fn thin_out(seconds: &[u64], now: u64, newest: usize, tiers: &[(u64, u64)]) -> Vec<usize> {
    let is_kept = |at: usize| {
        tiers.iter().any(|&(period, reach)| {
            now.saturating_sub(seconds[at]) <= reach
                && seconds.get(at + 1).is_none_or(|older| older / period != seconds[at] / period)
        })
    };
    (newest..seconds.len()).filter(|&at| !is_kept(at)).collect()
}
