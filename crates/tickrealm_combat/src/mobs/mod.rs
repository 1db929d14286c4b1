//! The `combat` section of a blueprint, which makes it a mob that fights and respawns.

mod ai;
mod respawn;
mod tolerance;

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

pub(crate) use self::{ai::is_beyond_leash, respawn::schedule_respawn};
use crate::{
    gear::{REACH_LIMIT, default_reach},
    prelude::*,
};

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct MobCombat {
    health: u16,
    pub(crate) hits: DamageKind,
    pub(crate) interval: u32,
    pub(crate) reach: u8,
    pub(crate) max_hit: Option<u16>,
    pub(crate) projectile: Option<Id<Model>>,
    pub(crate) bonuses: Bonuses,
    leash: u16,
    respawn: u32,
    aggression: Option<Aggression>,
}

impl Default for MobCombat {
    fn default() -> Self {
        Self {
            health: 1,
            hits: default(),
            interval: 4,
            reach: default_reach(),
            max_hit: None,
            projectile: None,
            bonuses: default(),
            leash: 7,
            respawn: 100,
            aggression: None,
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Aggression {
    range: u8,
    needs_sight: bool,
    /// Also attacks players far above its level, whom mobs otherwise ignore.
    any_level: bool,
}

impl Default for Aggression {
    fn default() -> Self {
        Self { range: 5, needs_sight: false, any_level: false }
    }
}

impl Section for MobCombat {
    type Of = Blueprint;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        check.at_least("health", self.health, 1);
        check.at_least("interval", self.interval, 1);
        check.within("reach", self.reach, 1..=REACH_LIMIT);
        if let Some(aggression) = self.aggression {
            check.within("range", aggression.range, 1..=32);
        }
    }

    fn spawn(&self, entity: &mut EntityWorldMut, _: &Content) {
        // A mob whose blueprint is edited keeps the damage that it has taken, but the edit never kills it.
        let mut health = Health::full(self.health.into());
        health.current = match entity.get::<Health>().filter(|it| it.current < it.max) {
            Some(old) if old.is_dead() => 0,
            Some(old) => health.max.saturating_sub(old.max - old.current).max(1),
            None => health.max,
        };
        entity.insert((Combatant, health)).insert_if_new(Wander::within(0));
    }

    fn strip(entity: &mut EntityWorldMut) {
        if entity.resource::<Content>().of_entity::<Self>(entity.as_readonly()).is_some() {
            return;
        }
        if entity.contains::<Mob>() {
            entity.insert(Health::default());
        } else {
            entity.remove::<(Combatant, Health)>();
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_section::<MobCombat>("combat").add_plugins((
        ai::plugin,
        respawn::plugin,
        tolerance::plugin,
    ));
}
