//! The time of day. It follows from the tick, so every client of a world has the same.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

/// The cycle of day and night. The hour follows from the world's tick, so all its players have the same. The sun rises
/// at 5 and sets at 21.
#[derive(Resource, Clone, Copy, Debug, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DaySettings {
    /// The ticks in a day and its night. At 0 the hour never changes. Default 3,000.
    pub ticks: u32,
    /// The hour at which a new world starts. Default 9.
    pub first_hour: f32,
}

impl Default for DaySettings {
    fn default() -> Self {
        Self { ticks: 3_000, first_hour: 9.0 }
    }
}

impl DaySettings {
    fn hour(&self, tick: f64) -> f32 {
        let passed =
            if self.ticks == 0 { 0.0 } else { (tick / f64::from(self.ticks)).fract() as f32 };
        (self.first_hour + 24.0 * passed).rem_euclid(24.0)
    }
}

impl Settings for DaySettings {
    fn check(&self, check: &mut Check) {
        check.within("first_hour", self.first_hour, 0.0..=24.0);
    }
}

/// On a client, the hour, from 0 to 24. The sun rises at 5 and sets at 21.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Resource)]
pub struct TimeOfDay(pub f32);

impl TimeOfDay {
    const SUNRISE: f32 = 5.0;
    const SUNSET: f32 = 21.0;

    /// How far round the sun is: 0 as it rises, 1 as it sets, and 2 as it rises again.
    pub fn sun_path(self) -> f32 {
        let (since_sunrise, day) =
            ((self.0 - Self::SUNRISE).rem_euclid(24.0), Self::SUNSET - Self::SUNRISE);
        if since_sunrise < day {
            since_sunrise / day
        } else {
            1.0 + (since_sunrise - day) / (24.0 - day)
        }
    }

    /// Whether the sun is down.
    pub fn is_night(self) -> bool {
        self.sun_path() >= 1.0
    }
}

pub(crate) fn plugin(app: &mut App) {
    let hour = Term::new(|it| {
        it.world().resource::<DaySettings>().hour(it.world().resource::<CurrentTick>().0 as f64)
    });
    app.declare_settings::<DaySettings>("day")
        // Term `game_hour`: the hour of the game's cycle of day and night, from 0 to 24. The setting `day` controls it.
        .declare_term("game_hour", hour)
        .init_resource::<TimeOfDay>()
        .declare_system(
            SystemSpec::frame(Phase::Logic, "art.time_of_day", "Works out the hour.")
                .only_on(Role::Client),
            update_time_of_day,
        );
}

fn update_time_of_day(
    mut hour: ResMut<TimeOfDay>,
    tick: Res<SmoothTick>,
    settings: Res<DaySettings>,
) {
    hour.0 = settings.hour(tick.0);
}
