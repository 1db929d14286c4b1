//! Measures the gym's speed, with random actions that are not masked.

use std::time::{Duration, Instant};

use serde::Serialize;
use tickrealm::core::Dice;

use super::{
    episode::Outcome,
    pool::{Order, Pool},
};

#[derive(Serialize)]
pub(super) struct Report {
    worlds: usize,
    threads: usize,
    steps: u64,
    ticks: u64,
    resets: u64,
    seconds: f64,
    /// With the time of resets counted.
    steps_per_second: f64,
    steps_per_second_between_resets: f64,
    /// The time spent resetting, divided by the number of resets.
    ms_per_reset: f64,
}

pub(super) fn run(pool: &mut Pool, rounds: u32) -> Result<Report, String> {
    let (mut dice, mut resets, mut ticks) = (Dice::new(1), 0, 0);
    let (mut resetting, mut stepping) = (Duration::ZERO, Duration::ZERO);
    let mut latest: Vec<Option<Outcome>> = (0..pool.worlds()).map(|_| None).collect();
    for _ in 0..rounds {
        let reset_if_over = |outcome: &Option<Outcome>| {
            outcome.as_ref().is_none_or(Outcome::is_last).then(|| {
                resets += 1;
                Order::Reset(resets)
            })
        };
        let orders: Vec<_> = latest.iter().map(reset_if_over).collect();
        if orders.iter().any(Option::is_some) {
            let started = Instant::now();
            let fresh = pool.run(orders)?;
            resetting += started.elapsed();
            latest = fresh.into_iter().zip(latest).map(|(new, old)| new.or(old)).collect();
        }

        let choose = |outcome: &Outcome| {
            let open: Vec<_> = (0..outcome.mask.len()).filter(|&it| outcome.mask[it]).collect();
            dice.pick(&open).copied().map(Order::Step)
        };
        let total = |all: &[Option<Outcome>]| -> u64 {
            all.iter().flatten().map(|it| u64::from(it.ticks)).sum()
        };
        let (orders, before) = (latest.iter().flatten().map(choose).collect(), total(&latest));
        let started = Instant::now();
        latest = pool.run(orders)?;
        stepping += started.elapsed();
        ticks += total(&latest) - before;
    }
    let (steps, seconds) =
        (u64::from(rounds) * pool.worlds() as u64, (stepping + resetting).as_secs_f64());
    Ok(Report {
        worlds: pool.worlds(),
        threads: pool.threads(),
        steps,
        ticks,
        resets,
        seconds,
        steps_per_second: steps as f64 / seconds,
        steps_per_second_between_resets: steps as f64 / stepping.as_secs_f64(),
        ms_per_reset: resetting.as_secs_f64() * 1e3 / resets as f64,
    })
}
