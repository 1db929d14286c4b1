//! Times of the day or the week at which a trigger fires.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{CalendarSettings, prelude::*};
use tickrealm_core::prelude::*;

use crate::trigger::Trigger;

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

/// The real times at which a trigger fires, in the time zone of the setting `calendar`.
#[derive(Clone, Copy, Deserialize)]
pub(crate) enum Timetable {
    /// Every so many minutes, counted from midnight of a Monday, as in `Minutes(15)`.
    Minutes(u32),
    /// Each day at an hour from 0 to 23 and a minute, as in `Daily(18, 30)`.
    Daily(u8, u8),
    /// Each week on a day, at an hour and a minute, as in `Weekly(Saturday, 18, 0)`.
    Weekly(Weekday, u8, u8),
}

/// A day of the real week.
#[derive(Clone, Copy, Deserialize)]
pub(crate) enum Weekday {
    /// The day on which the term `weekday` is 1.
    Monday,
    /// The day on which `weekday` is 2.
    Tuesday,
    /// The day on which `weekday` is 3.
    Wednesday,
    /// The day on which `weekday` is 4.
    Thursday,
    /// The day on which `weekday` is 5.
    Friday,
    /// The day on which `weekday` is 6.
    Saturday,
    /// The day on which `weekday` is 7.
    Sunday,
}

impl Timetable {
    pub(crate) fn check(self, check: &mut Check) {
        match self {
            Self::Minutes(minutes) => check.at_least("Minutes", minutes, 1),
            Self::Daily(hour, minute) | Self::Weekly(_, hour, minute) => {
                if hour > 23 || minute > 59 {
                    check.fail("at", "the hour is from 0 to 23, and the minute from 0 to 59");
                }
            }
        }
    }

    /// The latest of its times that has come, in seconds since 1970.
    pub(crate) fn latest(self, world: &World) -> i64 {
        let time = |hour: u8, minute: u8| i64::from(hour) * HOUR + i64::from(minute) * MINUTE;
        let (period, offset) = match self {
            Self::Minutes(minutes) => (i64::from(minutes.max(1)) * MINUTE, 0),
            Self::Daily(hour, minute) => (DAY, time(hour, minute)),
            Self::Weekly(day, hour, minute) => (7 * DAY, day as i64 * DAY + time(hour, minute)),
        };
        let now = *world.resource::<RealTime>();
        let local = world.resource::<CalendarSettings>().seconds_since_monday(now);
        now.0.cast_signed() - (local - offset).rem_euclid(period)
    }
}

/// The latest time of each timetable that has been dealt with for an entity. It only rises, so no time counts twice,
/// whatever the clock does.
#[derive(Component, Default, Serialize, Deserialize)]
pub(crate) struct TimesKept(BTreeMap<Id<Trigger>, i64>);

impl TimesKept {
    /// Notes `time` for `subject`, and returns whether the trigger is due. For a player it is due at first sight too.
    pub(crate) fn note(
        world: &mut World,
        subject: Entity,
        trigger: Id<Trigger>,
        time: i64,
    ) -> bool {
        let last = world.get::<Self>(subject).and_then(|it| it.0.get(&trigger).copied());
        let Some(mut subject) =
            world.get_entity_mut(subject).ok().filter(|_| last.is_none_or(|last| last < time))
        else {
            return false;
        };
        subject.entry::<Self>().or_default().get_mut().0.insert(trigger, time);
        last.is_some() || subject.contains::<Player>()
    }
}
