//! When a skill is rolled, and how likely the roll is to succeed.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::{Dice, prelude::*};

/// A chance that grows with level: about the first number out of 256 at level 1, and the second at 99.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub struct SkillChance(pub u16, pub u16);

impl SkillChance {
    /// The chance at `level`, out of 256.
    pub fn out_of_256(self, level: u32) -> u32 {
        let (low, high, level) = (i64::from(self.0), i64::from(self.1), i64::from(level));
        (1 + (low * (99 - level) + high * (level - 1) + 49) / 98).clamp(0, 256) as u32
    }

    pub(crate) fn scaled(self, percent: u16) -> Self {
        let scale =
            |end: u16| u16::try_from(u32::from(end) * u32::from(percent) / 100).unwrap_or(u16::MAX);
        Self(scale(self.0), scale(self.1))
    }

    pub(crate) fn roll(self, level: u32, dice: &mut Dice) -> bool {
        dice.chance(self.out_of_256(level), 256)
    }
}

/// The tick of an actor's next roll. It is kept when the activity stops, so clicking again cannot roll sooner.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(storage = "SparseSet")]
struct NextRoll(#[serde(with = "deadline")] u64);

/// Call this on each tick of work. It returns true once every `period` ticks.
pub(crate) fn is_time_to_roll(actor: &mut EntityWorldMut, period: u32) -> bool {
    let now = *actor.resource::<CurrentTick>();
    let pending = actor.get::<NextRoll>().map(|next| next.0).filter(|&tick| tick >= now.0);
    let due = pending.unwrap_or(now.after(period.saturating_sub(1)));
    let next = if due == now.0 { now.after(period) } else { due };
    if pending != Some(next) {
        actor.insert(NextRoll(next));
    }
    due == now.0
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_state::<NextRoll>("skills.next_roll");
}
