//! The date and time. They enter a world as an input, so that a recording can hold them.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use web_time::{SystemTime, UNIX_EPOCH};

use crate::prelude::*;

/// Where a server reads the time.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub enum WallClock {
    /// The machine's clock, with what it showed as this frame began, in seconds since 1970. This is the default.
    System(u64),
    /// A clock that shows this many milliseconds since 1970, and that only ticks move on.
    Simulated(u64),
    /// A clock that stands at this many seconds since 1970.
    Fixed(u64),
}

impl WallClock {
    /// What it shows, in seconds since 1970.
    pub fn seconds(self) -> u64 {
        match self {
            Self::System(seconds) | Self::Fixed(seconds) => seconds,
            Self::Simulated(milliseconds) => milliseconds / 1_000,
        }
    }
}

/// On a server, the time of the running tick in seconds since 1970, UTC.
///
/// It never goes back. If the [`WallClock`] does, it stands still until the clock has caught up.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Resource)]
pub struct RealTime(pub u64);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<RealTime>()
        .declare_state_resource::<RealTime>("core.real_time")
        .declare_command(
            "resetclock",
            "Takes the world's time back to the machine's, after that was set too far ahead.",
            reset,
        )
        .declare_system(
            SystemSpec::frame(Phase::Input, "core.read_clock", "Reads the machine's clock.")
                .only_on(Role::Server),
            read_clock,
        )
        .declare_system(
            SystemSpec::tick(TickStage::World, "core.real_time", "Takes the time of this tick.")
                .priority(-1_000),
            advance,
        );
    app.world_mut().get_resource_or_insert_with(|| WallClock::System(0));
}

fn read_clock(mut clock: ResMut<WallClock>) {
    if let WallClock::System(seconds) = &mut *clock {
        *seconds = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |it| it.as_secs());
    }
}

fn advance(mut now: ResMut<RealTime>, mut clock: ResMut<WallClock>, clocks: Res<Clocks>) {
    if let WallClock::Simulated(milliseconds) = &mut *clock {
        *milliseconds += u64::from(clocks.tick_ms);
    }
    now.set_if_neq(RealTime(now.0.max(clock.seconds())));
}

fn reset(_: In<Invocation>, mut now: ResMut<RealTime>, clock: Res<WallClock>) -> Verdict<String> {
    let lead = now.0.saturating_sub(clock.seconds());
    now.0 = clock.seconds();
    Ok(format!("The world's time went back by {lead} seconds."))
}
