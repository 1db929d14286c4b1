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

/// Lets a mob fight, with these figures and its blueprint's `levels`.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct MobCombat {
    /// Its full health, up to 65,535.
    health: u16,
    /// The damage kind of its attacks. The default is `Crush`.
    pub(crate) hits: DamageKind,
    /// The ticks between its attacks.
    pub(crate) interval: u32,
    /// How far it attacks, from 1 to 32 tiles. The default is 1, and the setting `combat.longest_reach` caps it.
    pub(crate) reach: u8,
    /// The most damage of an attack. Without it, that is worked out from its levels.
    pub(crate) max_hit: Option<u16>,
    /// The model that flies when it attacks.
    pub(crate) projectile: Option<Id<Model>>,
    /// Its combat bonuses, written as an item's are.
    pub(crate) bonuses: Bonuses,
    /// It gives up on, and does not hit back at, a target that is more than this many tiles plus its `reach` from its
    /// home. For a summon with an owner, the distance is from the owner.
    leash: u16,
    /// The ticks until it is back after it dies.
    respawn: u32,
    /// Makes it attack players unprovoked.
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

/// Which players a mob attacks unprovoked.
#[derive(Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Aggression {
    /// How near a player must be, from 1 to 32 tiles.
    range: u8,
    /// Whether it must have a line of sight to the player.
    needs_sight: bool,
    /// Whether it attacks players of any level. Otherwise it ignores those of over `combat.aggression_level_factor`
    /// times its combat level.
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
