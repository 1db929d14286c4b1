//! Estimates how many players a world can hold, from the time that its ticks take.

use std::collections::VecDeque;

/// A world takes this many however slow it is, since its players are hardly the cause then.
pub(super) const LEAST_CAPACITY: usize = 100;
/// The share of a tick that a full world takes to run it and write its updates.
const FULL_LOAD: f64 = 0.75;
/// Below this share, much of a tick may be work that more players would not add to.
const BUSY_LOAD: f64 = 0.65;
/// Long enough to hold two ticks that save, which are the slow ones.
const LATEST: Window = Window { ticks: 8, outliers: 1 };
/// Nobody is put out again, so a quiet stretch must not let in more than the busy ticks before it had room for.
const REMEMBERED: Window = Window { ticks: 100, outliers: 9 };

/// How far to look back, and how many of the slowest ticks there do not count.
struct Window {
    ticks: usize,
    outliers: usize,
}

#[derive(Clone, Copy)]
struct Sample {
    load: f64,
    /// How many players would have made this tick full.
    capacity: usize,
}

/// A world's ticks, newest first.
#[derive(Clone, Default)]
pub(super) struct Capacity(VecDeque<Sample>);

impl Capacity {
    /// Notes a tick that took the share `load` of its time.
    pub(super) fn note(&mut self, players: usize, load: f64) {
        if players < LEAST_CAPACITY / 2 {
            return self.0.clear();
        }
        self.0.push_front(Sample { load, capacity: (players as f64 * FULL_LOAD / load) as usize });
        self.0.truncate(REMEMBERED.ticks);
    }

    /// How many may be in the world now. That grows as a world fills, since the first players bear its fixed costs.
    pub(super) fn room(&self) -> usize {
        let latest = self.least(LATEST, 0.0).unwrap_or(0);
        latest.min(self.least(REMEMBERED, BUSY_LOAD).unwrap_or(latest)).max(LEAST_CAPACITY)
    }

    /// Whether its ticks take so long that [`room`](Self::room) will hardly grow.
    pub(super) fn is_busy(&self) -> bool {
        [LATEST, REMEMBERED].into_iter().any(|it| self.least(it, BUSY_LOAD).is_some())
    }

    fn least(&self, window: Window, least_load: f64) -> Option<usize> {
        let samples = self.0.iter().take(window.ticks).filter(|it| it.load >= least_load);
        let mut capacities: Vec<_> = samples.map(|it| it.capacity).collect();
        capacities.sort_unstable();
        capacities.get(window.outliers).copied()
    }
}
