use std::{
    hint::black_box,
    time::{Duration, Instant},
};

/// Does `work`, and returns how long it took and what it made.
pub fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let start = Instant::now();
    let made = black_box(work());
    (start.elapsed(), made)
}

/// Times each of `sides` once a round, so that all meet the same noise. They take turns to go first.
pub fn in_turns<const N: usize>(rounds: usize, sides: [&mut dyn FnMut(); N]) -> [Samples; N] {
    let mut samples = [const { Samples(Vec::new()) }; N];
    for round in 0..rounds {
        for side in (round..round + N).map(|turn| turn % N) {
            samples[side].push(timed(&mut *sides[side]).0);
        }
    }
    samples
}

/// How long each run of something took. Its statistics panic if there was no run.
#[derive(Clone, Debug, Default)]
pub struct Samples(Vec<Duration>);

impl Samples {
    /// Adds a run.
    pub fn push(&mut self, time: Duration) {
        self.0.push(time);
    }

    /// The least time that `percent` of the runs kept within.
    pub fn percentile(&self, percent: usize) -> Duration {
        let rank = (self.0.len() * percent).div_ceil(100).max(1);
        *self.0.clone().select_nth_unstable(rank - 1).1
    }

    /// The run that other programs disturbed least.
    pub fn best(&self) -> Duration {
        self.percentile(0)
    }

    /// The middle run.
    pub fn median(&self) -> Duration {
        self.percentile(50)
    }

    /// The average run.
    pub fn mean(&self) -> Duration {
        self.0.iter().sum::<Duration>() / self.0.len() as u32
    }
}

impl FromIterator<Duration> for Samples {
    fn from_iter<I: IntoIterator<Item = Duration>>(times: I) -> Self {
        Self(times.into_iter().collect())
    }
}
