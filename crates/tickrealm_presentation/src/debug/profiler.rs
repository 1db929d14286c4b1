//! Turns the registry's stopwatches into time per frame.

use std::{collections::VecDeque, time::Duration};

use bevy::prelude::*;
use tickrealm_core::prelude::*;

use super::{LastRun, tool_spec};

/// The tool that fills the [`Profile`].
pub const PROFILER: &str = "debug.profiler";

/// How often the averages are updated. Any faster and they could not be read.
const PERIOD: Duration = Duration::from_millis(500);

/// Where this client's frame time goes, while [`PROFILER`] is on. Bevy's own work is not timed.
#[derive(Resource, Clone, Debug, Default, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct Profile {
    /// Up to [`Self::FRAMES`] of the latest frames, oldest first.
    pub frames: VecDeque<FrameCost>,
    /// Each system that ran in the last half second, the slowest first.
    pub systems: Vec<SystemCost>,
}

/// The time that one frame took.
#[derive(Clone, Copy, Debug, Reflect)]
#[non_exhaustive]
pub struct FrameCost {
    /// The whole frame, including Bevy's work and any wait for the screen.
    pub whole: Duration,
    /// The time in the registry's systems, added up over all threads.
    pub systems: Duration,
}

/// The time that one system takes in a frame.
#[derive(Clone, Debug, Reflect)]
#[non_exhaustive]
pub struct SystemCost {
    /// Its name in the registry.
    pub name: String,
    /// Its phase.
    pub phase: Phase,
    /// On average.
    pub mean: Duration,
    /// In its worst frame.
    pub peak: Duration,
}

impl Profile {
    /// How many frames are kept.
    pub const FRAMES: usize = 120;

    /// The mean time in a frame of the systems of `phase`.
    pub fn of_phase(&self, phase: Phase) -> Duration {
        self.systems.iter().filter(|it| it.phase == phase).map(|it| it.mean).sum()
    }
}

#[derive(Default)]
struct PeriodTotals {
    /// In the registry's order.
    systems: Vec<SystemTotals>,
    frames: u32,
    time: Duration,
}

#[derive(Clone, Copy, Default)]
struct SystemTotals {
    since_launch: Duration,
    in_period: Duration,
    peak: Duration,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Profile>().declare_system(
        tool_spec(PROFILER, "Measures the time of each system, phase and frame.").priority(90),
        measure,
    );
}

fn measure(
    mut profile: ResMut<Profile>,
    mut period: Local<PeriodTotals>,
    mut last_run: Local<LastRun>,
    (registry, time): (Res<SystemRegistry>, Res<Time<Real>>),
) {
    let totals = registry.iter().map(|entry| entry.timing().unwrap_or_default().total);
    if last_run.was_interrupted(&time) {
        // What ran while the tool was off does not belong to this frame.
        let systems =
            totals.map(|since_launch| SystemTotals { since_launch, ..default() }).collect();
        (*period, *profile) = (PeriodTotals { systems, ..default() }, default());
        return;
    }

    let mut systems = Duration::ZERO;
    for (count, since_launch) in period.systems.iter_mut().zip(totals) {
        let spent = since_launch - count.since_launch;
        *count = SystemTotals {
            since_launch,
            in_period: count.in_period + spent,
            peak: count.peak.max(spent),
        };
        systems += spent;
    }
    if profile.frames.len() == Profile::FRAMES {
        profile.frames.pop_front();
    }
    profile.frames.push_back(FrameCost { whole: time.delta(), systems });

    period.frames += 1;
    period.time += time.delta();
    if period.time >= PERIOD {
        profile.systems = period.close_period(&registry);
    }
}

impl PeriodTotals {
    fn close_period(&mut self, registry: &SystemRegistry) -> Vec<SystemCost> {
        let mut costs = Vec::new();
        for (count, entry) in self.systems.iter_mut().zip(registry.iter()) {
            if !count.in_period.is_zero() {
                let (name, mean) = (entry.name().to_owned(), count.in_period / self.frames);
                costs.push(SystemCost { name, phase: entry.phase(), mean, peak: count.peak });
            }
            *count = SystemTotals { since_launch: count.since_launch, ..default() };
        }
        (self.frames, self.time) = default();
        costs.sort_by_key(|cost| std::cmp::Reverse(cost.mean));
        costs
    }
}
