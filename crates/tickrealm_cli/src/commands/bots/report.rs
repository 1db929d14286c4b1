//! What the bots did, and how long the server took.

use std::{collections::BTreeMap, time::Duration};

use serde_json::json;

use crate::commands::{Result, print_json, print_line};

/// A histogram: the number of accepted actions for each latency in milliseconds.
#[derive(Default)]
struct Latencies(BTreeMap<u128, u64>);

impl Latencies {
    fn add(&mut self, latency: Duration) {
        *self.0.entry(latency.as_millis()).or_default() += 1;
    }

    fn percentile(&self, percent: u64) -> u128 {
        let (wanted, mut seen) = ((self.0.values().sum::<u64>() * percent).div_ceil(100), 0);
        let reached = self.0.iter().find(|(_, count)| {
            seen += **count;
            seen >= wanted
        });
        reached.map_or(0, |(&milliseconds, _)| milliseconds)
    }
}

#[derive(Default)]
pub(super) struct Report {
    accepted: BTreeMap<&'static str, u64>,
    refused: BTreeMap<&'static str, u64>,
    latencies: Latencies,
    before_deaf: Latencies,
    /// Latencies from when bots stop reading until the server has dropped the last of them.
    during_deaf: Latencies,
    disconnects: BTreeMap<String, u64>,
    /// The furthest place in a world's queue that any was told.
    pub(super) last_in_queue: u32,
    pub(super) deaf: usize,
    /// Deaf bots that the server dropped. They are not counted in `disconnects`.
    pub(super) deaf_dropped: usize,
}

impl Report {
    /// Clears everything except the disconnects.
    pub(super) fn reset_counts(&mut self) {
        *self = Self { disconnects: std::mem::take(&mut self.disconnects), ..Self::default() };
    }

    pub(super) fn answered(&mut self, kind: &'static str, accepted: bool, latency: Duration) {
        if !accepted {
            return *self.refused.entry(kind).or_default() += 1;
        }
        *self.accepted.entry(kind).or_default() += 1;
        self.latencies.add(latency);
        if self.deaf == 0 {
            self.before_deaf.add(latency);
        } else if self.deaf_dropped < self.deaf {
            self.during_deaf.add(latency);
        }
    }

    pub(super) fn disconnected(&mut self, reason: &str) {
        *self.disconnects.entry(reason.to_owned()).or_default() += 1;
    }

    fn disconnects(&self) -> u64 {
        self.disconnects.values().sum()
    }

    pub(super) fn progress_message(&self) -> String {
        let accepted: u64 = self.accepted.values().sum();
        format!("{accepted} actions, {} disconnects", self.disconnects())
    }

    /// `accepted` has a count for each bot that is not deaf.
    pub(super) fn print(&self, accepted: &[u32], ticks: f64, as_json: bool) -> Result {
        let (bots, disconnects) = (accepted.len() + self.deaf, self.disconnects());
        let counts = || accepted.iter().copied().map(f64::from);
        let ticks_per_action = accepted.len() as f64 * ticks / counts().sum::<f64>();
        let most_ticks_per_action = ticks / counts().fold(f64::NAN, f64::min);
        let [median, slow, slowest] = [50, 99, 100].map(|it| self.latencies.percentile(it));
        let [before, during] = [&self.before_deaf, &self.during_deaf].map(|it| it.percentile(99));
        if as_json {
            return print_json(json!({
                "bots": bots,
                "ticks": ticks.round() as u64,
                "accepted": self.accepted,
                "refused": self.refused,
                "ticks_per_action": ticks_per_action,
                "most_ticks_per_action": most_ticks_per_action,
                "latency_ms": {"p50": median, "p99": slow, "max": slowest},
                "disconnects": disconnects,
                "disconnect_reasons": self.disconnects,
                "last_in_queue": self.last_in_queue,
                "deaf": self.deaf,
                "deaf_dropped": self.deaf_dropped,
                "deaf_p99_ms": (self.deaf > 0).then(|| json!({"before": before, "during": during})),
            }));
        }
        print_line(format!(
            "{bots} bots for {ticks:.0} ticks: an accepted action every {ticks_per_action:.1} ticks each, \
             and {most_ticks_per_action:.1} for the slowest"
        ))?;
        for (kind, count) in &self.accepted {
            let refused = self.refused.get(kind).unwrap_or(&0);
            print_line(format!("  {kind:<7}{count:>9} accepted{refused:>8} refused"))?;
        }
        print_line(format!(
            "Latency: median {median} ms, 99th percentile {slow} ms, most {slowest} ms"
        ))?;
        if self.deaf > 0 {
            print_line(format!("Dropped for not reading: {} of {}", self.deaf_dropped, self.deaf))?;
            print_line(format!(
                "  The others' 99th percentile: {before} ms before, {during} ms meanwhile"
            ))?;
        }
        print_line(format!("Disconnects: {disconnects}"))?;
        self.disconnects
            .iter()
            .try_for_each(|(reason, count)| print_line(format!("  {count} × {reason}")))
    }
}
