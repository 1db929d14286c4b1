use std::{collections::BTreeMap, time::Duration};

use serde_json::json;

use crate::{Result, say, say_json};

#[derive(Default)]
pub(super) struct Report {
    accepted: BTreeMap<&'static str, u64>,
    refused: BTreeMap<&'static str, u64>,
    /// How many accepted actions took each number of milliseconds.
    latencies: BTreeMap<u128, u64>,
    disconnects: BTreeMap<String, u64>,
    pub(super) deaf: u32,
    /// They are not among the disconnects.
    pub(super) deaf_dropped: u32,
}

impl Report {
    /// Forgets the actions so far, but no disconnect.
    pub(super) fn start_afresh(&mut self) {
        *self = Self { disconnects: std::mem::take(&mut self.disconnects), ..Self::default() };
    }

    pub(super) fn answered(&mut self, kind: &'static str, accepted: bool, latency: Duration) {
        if accepted {
            *self.accepted.entry(kind).or_default() += 1;
            *self.latencies.entry(latency.as_millis()).or_default() += 1;
        } else {
            *self.refused.entry(kind).or_default() += 1;
        }
    }

    pub(super) fn disconnected(&mut self, reason: &str) {
        *self.disconnects.entry(reason.to_owned()).or_default() += 1;
    }

    fn totals(&self) -> (u64, u64) {
        (self.accepted.values().sum(), self.disconnects.values().sum())
    }

    pub(super) fn brief(&self) -> String {
        let (accepted, disconnects) = self.totals();
        format!("{accepted} actions, {disconnects} disconnects")
    }

    fn latency(&self, percentile: u64) -> u128 {
        let (wanted, mut seen) = ((self.totals().0 * percentile).div_ceil(100), 0);
        let reached = self.latencies.iter().find(|(_, count)| {
            seen += **count;
            seen >= wanted
        });
        reached.map_or(0, |(&milliseconds, _)| milliseconds)
    }

    pub(super) fn print(&self, bots: u32, ticks: f64, as_json: bool) -> Result {
        let ((accepted, disconnects), [median, slow, slowest]) =
            (self.totals(), [50, 99, 100].map(|it| self.latency(it)));
        let ticks_per_action = f64::from(bots - self.deaf) * ticks / accepted as f64;
        if as_json {
            return say_json(json!({
                "bots": bots, "ticks": ticks.round() as u64, "accepted": self.accepted, "refused": self.refused, "ticks_per_action": ticks_per_action,
                "latency_ms": {"p50": median, "p99": slow, "max": slowest}, "disconnects": disconnects, "disconnect_reasons": self.disconnects,
                "deaf": self.deaf, "deaf_dropped": self.deaf_dropped,
            }));
        }
        say(format!(
            "{bots} bots for {ticks:.0} ticks: an accepted action every {ticks_per_action:.1} ticks each"
        ))?;
        for (kind, count) in &self.accepted {
            say(format!(
                "  {kind:<7}{count:>9} accepted{:>8} refused",
                self.refused.get(kind).unwrap_or(&0)
            ))?;
        }
        say(format!("Latency: median {median} ms, 99th percentile {slow} ms, most {slowest} ms"))?;
        if self.deaf > 0 {
            say(format!("Dropped for not reading: {} of {}", self.deaf_dropped, self.deaf))?;
        }
        say(format!("Disconnects: {disconnects}"))?;
        self.disconnects.iter().try_for_each(|(reason, count)| say(format!("  {count} × {reason}")))
    }
}
