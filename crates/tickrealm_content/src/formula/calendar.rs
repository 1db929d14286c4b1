//! The terms for the date and the time.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_core::prelude::*;
use time::UtcDateTime;

use crate::prelude::*;

const DAY: i64 = 86_400;
/// The first of January 1970 came this many days after a Monday.
const DAYS_SINCE_MONDAY: i64 = 3;

/// The time zone of the terms for the date and time, and of triggers that have `at`.
#[derive(Resource, Clone, Copy, Debug, Default, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CalendarSettings {
    /// How many minutes the game's time zone is ahead of UTC. Default 0.
    pub utc_offset_minutes: i16,
}

impl Settings for CalendarSettings {
    fn check(&self, check: &mut Check) {
        check.within("utc_offset_minutes", self.utc_offset_minutes, -1_440..=1_440);
    }
}

impl CalendarSettings {
    /// The seconds since midnight of a Monday long ago, in the game's time zone.
    pub fn seconds_since_monday(self, now: RealTime) -> i64 {
        self.local_seconds(now) + DAYS_SINCE_MONDAY * DAY
    }

    fn local_seconds(self, now: RealTime) -> i64 {
        i64::from(u32::try_from(now.0).unwrap_or(u32::MAX))
            + 60 * i64::from(self.utc_offset_minutes)
    }
}

fn seconds(scope: &Scope) -> i64 {
    scope.world().resource::<CalendarSettings>().local_seconds(*scope.world().resource())
}

fn date(scope: &Scope) -> UtcDateTime {
    UtcDateTime::from_unix_timestamp(seconds(scope)).unwrap_or(UtcDateTime::UNIX_EPOCH)
}

pub(super) fn plugin(app: &mut App) {
    app.declare_settings::<CalendarSettings>("calendar")
        // Term `now`: the real time, in seconds since 1970.
        .declare_term("now", Term::new(|it| it.world().resource::<RealTime>().0))
        // Term `today`: a number that rises by 1 at each real midnight, in the time zone of the setting `calendar`.
        .declare_term("today", Term::new(|it| seconds(it) / DAY))
        // Term `this_week`: a number that rises by 1 as each real Monday begins.
        .declare_term("this_week", Term::new(|it| (seconds(it) / DAY + DAYS_SINCE_MONDAY) / 7))
        // Term `year`: the real year.
        .declare_term("year", Term::new(|it| date(it).year()))
        // Term `month`: the real month, from 1 to 12.
        .declare_term("month", Term::new(|it| u8::from(date(it).month())))
        // Term `day`: the real day of the month, from 1 to 31.
        .declare_term("day", Term::new(|it| date(it).day()))
        // Term `weekday`: the real day of the week, from 1 for Monday to 7 for Sunday.
        .declare_term("weekday", Term::new(|it| date(it).weekday().number_from_monday()))
        // Term `hour`: the real hour, from 0 to 23, in the time zone of the setting `calendar`.
        .declare_term("hour", Term::new(|it| date(it).hour()))
        // Term `minute`: the real minute of the hour, from 0 to 59.
        .declare_term("minute", Term::new(|it| date(it).minute()));
}
