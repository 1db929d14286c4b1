//! The countdown to a restart. It is kept in the database, so that every server follows it.

use tickrealm_core::prelude::*;
use tickrealm_host::Worlds;
use tickrealm_store::{
    Store,
    wire::{Reading, Stamp},
};

use crate::{Result, time::Time};

const READING: &str = "restart";
/// Players are told again when so many seconds are left.
const REMINDERS: [u64; 8] = [1_800, 600, 300, 120, 60, 30, 10, 5];

/// Sets the time of the restart, or cancels it.
pub(crate) fn plan(store: &mut Store, at: Option<Time>) -> Result {
    let data = serde_json::to_string(&at.map(|it| (Stamp::now(), it.0))).unwrap_or_default();
    Ok(store.put_reading(READING, &Reading { name: String::new(), second: 0, data })?)
}

/// When the latest restart was ordered, and for when.
pub(crate) fn planned(store: &mut Store) -> Result<Option<(Stamp, Time)>> {
    let plan =
        store.readings(READING, 0)?.pop().and_then(|it| serde_json::from_str(&it.data).ok()?);
    Ok(plan.map(|(ordered, at)| (ordered, Time(at))))
}

pub(crate) struct Countdown {
    worlds: Worlds,
    started: Stamp,
    /// The time that players were last told of, and how many seconds were left then.
    told: Option<(Time, u64)>,
}

impl Countdown {
    pub(crate) fn new(worlds: Worlds) -> Self {
        Self { worlds, started: Stamp::now(), told: None }
    }

    /// Returns whether the time has come.
    pub(crate) fn run(&mut self, store: &mut Store) -> Result<bool> {
        // A server that has started since the order needs no restart.
        let Some((_, at)) = planned(store)?.filter(|it| it.0 > self.started) else {
            if self.told.take().is_some() {
                self.tell(&phrase!("The restart is called off."));
            }
            return Ok(false);
        };
        let left = at.0.saturating_sub(Time::now().0);
        let is_due =
            |(told, before)| told != at || REMINDERS.iter().any(|it| (left..before).contains(it));
        if left > 0 && self.told.is_none_or(is_due) {
            self.told = Some((at, left));
            self.tell(&match left {
                ..120 => phrase!(
                    "The server restarts in {count} second."
                        | "The server restarts in {count} seconds.",
                    count = left
                ),
                _ => phrase!(
                    "The server restarts in {count} minute."
                        | "The server restarts in {count} minutes.",
                    count = (left + 30) / 60
                ),
            });
        }
        Ok(left == 0)
    }

    fn tell(&self, text: &Phrase) {
        for name in self.worlds.running() {
            let text = text.clone();
            // A world that is down has no players.
            _ = self.worlds.with(&name, |world| world.resource_mut::<Outbox>().tell_everyone(text));
        }
    }
}
