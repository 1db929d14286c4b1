//! Turns the registry's stopwatches into time per frame.

use std::{collections::VecDeque, time::Duration};

use bevy::prelude::*;
use tickrealm_core::prelude::*;

use super::{LastRun, tool_spec};

/// The tool that fills the [`Profile`].
pub const PROFILER: &str = "debug.profiler";

/// Figures that changed any faster could not be read.
const PERIOD: Duration = Duration::from_millis(500);

/// Where this client's frames go, while [`PROFILER`] is on. The engine's own work is not timed.
#[derive(Resource, Clone, Debug, Default)]
#[non_exhaustive]
pub struct Profile {
    /// Up to [`Self::FRAMES`] of the latest frames, oldest first.
    pub frames: VecDeque<FrameCost>,
    /// Each system that ran in the last half second, the dearest first.
    pub systems: Vec<SystemCost>,
}

/// The time that one frame took.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FrameCost {
    /// All of it, with the engine's work and any wait for the screen.
    pub whole: Duration,
    /// That of the registry's systems, added up over all threads.
    pub systems: Duration,
}

/// The time that one system takes in a frame.
#[derive(Clone, Debug)]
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
struct Tally {
    /// In the registry's order.
    systems: Vec<Count>,
    frames: u32,
    time: Duration,
}

#[derive(Clone, Copy, Default)]
struct Count {
    ever: Duration,
    lately: Duration,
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
    mut tally: Local<Tally>,
    mut last_run: Local<LastRun>,
    (registry, time): (Res<SystemRegistry>, Res<Time<Real>>),
) {
    let totals = registry.iter().map(|entry| entry.timing().unwrap_or_default().total);
    if last_run.was_interrupted(&time) {
        // What ran while the tool was off does not belong to this frame.
        let systems = totals.map(|ever| Count { ever, ..default() }).collect();
        (*tally, *profile) = (Tally { systems, ..default() }, default());
        return;
    }

    let mut systems = Duration::ZERO;
    for (count, ever) in tally.systems.iter_mut().zip(totals) {
        let spent = ever - count.ever;
        *count = Count { ever, lately: count.lately + spent, peak: count.peak.max(spent) };
        systems += spent;
    }
    if profile.frames.len() == Profile::FRAMES {
        profile.frames.pop_front();
    }
    profile.frames.push_back(FrameCost { whole: time.delta(), systems });

    tally.frames += 1;
    tally.time += time.delta();
    if tally.time >= PERIOD {
        profile.systems = tally.close_period(&registry);
    }
}

impl Tally {
    fn close_period(&mut self, registry: &SystemRegistry) -> Vec<SystemCost> {
        let mut costs = Vec::new();
        for (count, entry) in self.systems.iter_mut().zip(registry.iter()) {
            if !count.lately.is_zero() {
                let (name, mean) = (entry.name().to_owned(), count.lately / self.frames);
                costs.push(SystemCost { name, phase: entry.phase(), mean, peak: count.peak });
            }
            *count = Count { ever: count.ever, ..default() };
        }
        (self.frames, self.time) = default();
        costs.sort_by_key(|cost| std::cmp::Reverse(cost.mean));
        costs
    }
}
