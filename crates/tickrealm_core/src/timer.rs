use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::prelude::*;

/// An entity's labelled timers. They count ticks, and each fires [`TimerFired`] when it runs out.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[require(EntityId)]
pub struct Timers(BTreeMap<String, Countdown>);

#[derive(Clone, Copy, Debug, Serialize, Deserialize, Reflect)]
struct Countdown {
    due: Due,
    period: Option<u32>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, Reflect)]
enum Due {
    At(#[serde(with = "deadline")] u64),
    Paused { remaining: u32 },
}

impl Countdown {
    fn remaining(self, now: CurrentTick) -> u32 {
        match self.due {
            Due::At(tick) => tick.saturating_sub(now.0) as u32,
            Due::Paused { remaining } => remaining,
        }
    }

    fn is_due(&self, now: CurrentTick) -> bool {
        matches!(self.due, Due::At(tick) if tick <= now.0)
    }
}

impl Timers {
    /// Fires `label` once, after `ticks`. It replaces a timer with the same label.
    pub fn start(&mut self, label: impl Into<String>, now: CurrentTick, ticks: u32) {
        let (due, period) = (Due::At(now.after(ticks)), None);
        self.0.insert(label.into(), Countdown { due, period });
    }

    /// Fires `label` every `ticks`. It replaces a timer with the same label.
    pub fn repeat(&mut self, label: impl Into<String>, now: CurrentTick, ticks: u32) {
        let (due, period) = (Due::At(now.after(ticks)), Some(ticks));
        self.0.insert(label.into(), Countdown { due, period });
    }

    /// Pauses the timer `label`, keeping its remaining ticks.
    pub fn pause(&mut self, label: &str, now: CurrentTick) {
        if let Some(timer) = self.0.get_mut(label) {
            let remaining = timer.remaining(now);
            timer.due = Due::Paused { remaining };
        }
    }

    /// Resumes the timer `label`.
    pub fn resume(&mut self, label: &str, now: CurrentTick) {
        if let Some(timer) = self.0.get_mut(label) {
            timer.due = Due::At(now.after(timer.remaining(now)));
        }
    }

    /// Removes `label` without firing it.
    pub fn cancel(&mut self, label: &str) {
        self.0.remove(label);
    }

    /// The label of each timer.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The ticks left on `label`, if there is such a timer.
    pub fn remaining(&self, label: &str, now: CurrentTick) -> Option<u32> {
        self.0.get(label).map(|timer| timer.remaining(now))
    }
}

/// One of an entity's [`Timers`] ran out. Fired in [`TickStage::World`], oldest entity first.
#[derive(EntityEvent, Clone, Debug, Reflect)]
#[non_exhaustive]
pub struct TimerFired {
    /// Whose timer it was.
    pub entity: Entity,
    /// Its label.
    pub label: String,
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_state::<Timers>("core.timers").declare_system(
        SystemSpec::tick(TickStage::World, "core.timers", "Fires timers that are due.")
            .priority(-100)
            .skip_when_empty::<With<Timers>>(),
        fire_timers,
    );
}

fn fire_timers(
    mut commands: Commands,
    now: Res<CurrentTick>,
    mut owners: Query<(Entity, &EntityId, &mut Timers)>,
) {
    let mut due: Vec<_> = owners
        .iter_mut()
        .filter(|(.., timers)| timers.0.values().any(|timer| timer.is_due(*now)))
        .collect();
    due.sort_by_key(|&(_, &id, _)| id);
    for (entity, _, mut timers) in due {
        timers.0.retain(|label, timer| {
            if !timer.is_due(*now) {
                return true;
            }
            let label = label.clone();
            commands.trigger(TimerFired { entity, label });
            timer.due = Due::At(now.after(timer.period.unwrap_or_default()));
            timer.period.is_some()
        });
    }
}
