use std::time::Duration;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{GameTick, prelude::*};

/// The rates at which a world runs.
///
/// They may be changed at any time; a zero counts as 1.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Clocks {
    /// Fixed steps a second, for physics and free movement, from 1 to 1,000. Default 30.
    pub step_hz: u32,
    /// The length of a tick in milliseconds, at least 1. Default 600.
    pub tick_ms: u32,
    /// The most sends a second between a client and the server, each way, at least 1. A server also sends after every
    /// tick. Default 8.
    pub send_hz: u32,
    /// The most lost time that a server makes up after a stall, in milliseconds. The rest is skipped. Default 3,000.
    pub catch_up_ms: u32,
}

impl Default for Clocks {
    fn default() -> Self {
        Self { step_hz: 30, tick_ms: 600, send_hz: 8, catch_up_ms: 3_000 }
    }
}

impl Clocks {
    /// The length of a fixed step.
    pub fn step(&self) -> Duration {
        Duration::from_secs(1) / self.step_hz.clamp(1, 1_000_000)
    }

    /// The length of a tick.
    pub fn tick(&self) -> Duration {
        Duration::from_millis(self.tick_ms.max(1).into())
    }

    /// The mean time between sends at the highest rate.
    pub fn send_interval(&self) -> Duration {
        Duration::from_secs(1) / self.send_hz.max(1)
    }
}

/// The number of the running or latest tick; the first is 1. On a client, the last one that the server sent.
#[derive(
    Resource,
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Reflect,
)]
#[reflect(Resource)]
pub struct CurrentTick(pub u64);

impl CurrentTick {
    /// The number of the tick that is `ticks` away.
    pub fn after(self, ticks: u32) -> u64 {
        self.0.saturating_add(ticks.into())
    }
}

/// On a client, the tick as a number with a fraction, for countdowns. A client is sent the tick only when something
/// else changes, so this runs on between updates.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Resource)]
pub struct SmoothTick(pub f64);

/// Pauses a server while it exists: the tick number stands still, and ticks run only the systems marked
/// [`even_when_paused`](SystemSpec::even_when_paused). The string is the reason, which players who act are told.
/// It is translated as a whole, so mark it with [`translatable`](crate::translatable).
#[derive(Resource, Clone, Debug, PartialEq, Eq, Reflect)]
#[reflect(Resource)]
pub struct Paused(pub String);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<CurrentTick>()
        .init_resource::<SmoothTick>()
        .declare_system(
            SystemSpec::frame(
                Phase::Logic,
                "core.smooth_tick",
                "Estimates the tick between updates.",
            )
            .only_on(Role::Client)
            .priority(-10),
            smooth_tick,
        )
        .declare_state_resource::<CurrentTick>("core.tick")
        .declare_system(
            SystemSpec::once("core.start_clocks", "Sets the initial rates of Bevy's clocks.")
                .in_stage(LaunchStage::Finish)
                .priority(i32::MAX),
            apply_clocks,
        )
        .declare_system(
            SystemSpec::frame(
                Phase::Logic,
                "core.apply_clocks",
                "Passes changed rates on to Bevy's clocks.",
            ),
            apply_clocks,
        )
        .declare_system(
            SystemSpec::step(Phase::Logic, "core.tick", "Runs the tick when it is due.")
                .essential()
                .only_on(Role::Server)
                .priority(i32::MIN)
                .even_when_paused(),
            run_due_ticks,
        );
}

fn smooth_tick(
    mut smooth: ResMut<SmoothTick>,
    tick: Res<CurrentTick>,
    clocks: Res<Clocks>,
    time: Res<Time<Real>>,
) {
    smooth.0 = if tick.is_changed() {
        tick.0 as f64
    } else {
        smooth.0 + time.delta().div_duration_f64(clocks.tick())
    };
}

fn apply_clocks(
    clocks: Res<Clocks>,
    role: Res<Role>,
    mut fixed: ResMut<Time<Fixed>>,
    mut game_time: ResMut<Time<Virtual>>,
) {
    if !clocks.is_changed() {
        return;
    }
    fixed.set_timestep(clocks.step());
    if *role == Role::Server {
        let catch_up = Duration::from_millis(clocks.catch_up_ms.into());
        game_time.set_max_delta(catch_up.max(clocks.step()));
    }
}

/// Runs each tick in the fixed step nearest its ideal time, which is counted from the previous tick's ideal
/// time. So rounding errors never add up, even when a tick is not a whole number of steps.
fn run_due_ticks(world: &mut World, mut last_due: Local<Duration>, mut stepped: Local<Duration>) {
    let step = world.resource::<Time<Fixed>>().delta();
    let tick = world.resource::<Clocks>().tick();
    *stepped += step;
    while *last_due + tick <= *stepped + step / 2 {
        *last_due += tick;
        if !world.contains_resource::<Paused>() {
            let mut now = world.resource_mut::<CurrentTick>();
            now.0 = now.after(1);
        }
        world.run_schedule(GameTick);
    }
}
