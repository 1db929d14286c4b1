//! What makes a blueprint a mob that fights and comes back.

mod ai;
mod tolerance;

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

pub(crate) use self::ai::is_beyond_leash;
use crate::{
    gear::{REACH_LIMIT, arms_length},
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
            reach: arms_length(),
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
    /// Exempt from ignoring players far above its level.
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
        // One that is edited keeps its wounds, and does not die of them.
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

/// Slain mobs, by the tick of their return and the id that they had.
#[derive(Resource, Default, Serialize, Deserialize)]
struct Respawns(BTreeMap<(u64, EntityId), (Id<Blueprint>, Tile)>);

/// Has `mob` come back at its home, if it has one and was not summoned.
pub(crate) fn schedule_return(world: &mut World, mob: Entity) {
    let mob = world.entity(mob);
    let combat = world.resource::<Content>().of_entity::<MobCombat>(mob);
    let due = world
        .resource::<CurrentTick>()
        .after(combat.map_or(MobCombat::default().respawn, |it| it.respawn));
    if let Ok((&id, &FromBlueprint(blueprint), &Home(home))) =
        mob.get_components::<(&EntityId, &FromBlueprint, &Home)>()
        && !mob.contains::<Summoned>()
    {
        world.resource_mut::<Respawns>().0.insert((due, id), (blueprint, home));
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Respawns>()
        .declare_section::<MobCombat>("combat")
        .declare_state_resource::<Respawns>("combat.respawns")
        .add_observer(|gone: On<tickrealm_tiles::Unplaced>, mut respawns: ResMut<Respawns>| {
            respawns.0.retain(|_, due| *due != (gone.blueprint, gone.home));
        })
        .add_plugins((ai::plugin, tolerance::plugin))
        .declare_system(
            SystemSpec::tick(TickStage::Expiry, "combat.respawn_mobs", "Brings slain mobs back."),
            respawn_mobs,
        );
}

fn respawn_mobs(mut commands: Commands, mut respawns: ResMut<Respawns>, now: Res<CurrentTick>) {
    while let Some(next) = respawns.0.first_entry().filter(|next| next.key().0 <= now.0) {
        let (blueprint, home) = next.remove();
        commands.spawn_blueprint(blueprint, (Position::new(home), Home(home)));
    }
}
