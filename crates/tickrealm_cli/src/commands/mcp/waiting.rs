//! Decides when a call that waits is over.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use tickrealm::{mechanics::Casting, prelude::*};

use super::look::Sight;

const DEFAULT_SECONDS: f64 = 20.0;
/// Many hosts give up on a call after a minute.
const MAX_SECONDS: f64 = 50.0;
/// However short the wait that was asked for, the server has this long to accept or refuse.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(15);
const QUIET_TICKS: u32 = 2;
/// A server sends nothing while nothing changes, so silence for this long, or a tick more than the above, counts too.
const QUIET_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    /// Any event or change.
    News,
    /// The server's answer to an action.
    Answer,
    /// That answer, and then for the character to be idle, after a walk if there is a tile.
    Idle(Option<(i32, i32)>),
}

pub(super) struct Waiting {
    goal: Goal,
    pub(super) until: Option<String>,
    /// The serial of the action, until the server has accepted it.
    pub(super) unanswered: Option<u32>,
    began: Instant,
    longest: Duration,
    last_busy: (CurrentTick, Instant),
    tile: Option<Tile>,
    health: u32,
}

impl Waiting {
    pub(super) fn new(
        goal: Goal,
        until: Option<String>,
        seconds: Option<f64>,
    ) -> Result<Self, String> {
        let seconds = seconds.unwrap_or(DEFAULT_SECONDS);
        if !(0.0..=MAX_SECONDS).contains(&seconds) {
            return Err(format!("`seconds` must be from 0 to {MAX_SECONDS}, not {seconds}."));
        }
        let (began, longest) = (Instant::now(), Duration::from_secs_f64(seconds));
        let last_busy = (default(), began);
        Ok(Self { goal, until, unanswered: None, began, longest, last_busy, tile: None, health: 0 })
    }

    pub(super) fn is_overdue(&self) -> bool {
        self.began.elapsed() > self.longest.max(ANSWER_TIMEOUT)
    }

    /// The first line of the reply, once the wait is over. `has_news` says whether anything that is waited for has come.
    pub(super) fn ending(&mut self, sight: &Sight, has_news: bool) -> Option<&'static str> {
        let (me, now) = (sight.me, *sight.world.resource::<CurrentTick>());
        let tile = me.get::<Position>().map(|it| it.tile());
        let is_busy = std::mem::replace(&mut self.tile, tile) != tile
            || me.get::<Focus>().is_some_and(|it| it.0.is_some())
            || me.contains::<Casting>()
            || me.contains::<Dying>()
            || sight.components.contains_key("skills.making");
        if is_busy || self.unanswered.is_some() {
            self.last_busy = (now, Instant::now());
        }
        let health = me.get::<Health>().copied().unwrap_or_default();
        let was_hit = std::mem::replace(&mut self.health, health.current) > health.current;
        let silence = QUIET_TIME.max(sight.world.resource::<Clocks>().tick() * (QUIET_TICKS + 1));
        let is_idle =
            now.0 >= self.last_busy.0.after(QUIET_TICKS) || self.last_busy.1.elapsed() > silence;

        if self.unanswered.is_some() {
            None
        } else if self.goal == Goal::Answer {
            Some("Done.")
        } else if has_news && self.until.is_some() {
            Some("What you waited for has come.")
        } else if has_news && self.goal == Goal::News {
            Some("Something has happened.")
        } else if was_hit && health.current <= health.max / 2 {
            Some("You are badly hurt.")
        } else if let Goal::Idle(aim) = self.goal
            && is_idle
        {
            match aim.is_none_or(|it| Some(it) == tile.map(|at| (at.x, at.z))) {
                true => Some("You are idle again."),
                false => Some(
                    "You have stopped short of that tile. It is blocked, or too far for one walk.",
                ),
            }
        } else if self.began.elapsed() < self.longest {
            None
        } else if matches!(self.goal, Goal::Idle(_)) {
            Some("The time is up, and you are still at it.")
        } else {
            Some("The time is up.")
        }
    }
}
