//! Death, and what follows it: a mob drops loot, and a player respawns.

use std::collections::BTreeSet;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{headstone, hits::AttackRecord, mobs, prayer::PrayerEffects, prelude::*};

const KEEPS_ALL: u32 = u32::MAX;

/// A fighter that has died. It does nothing until it is removed or respawns.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
pub struct Dying {
    #[serde(with = "deadline")]
    until: u64,
    killer: Option<EntityId>,
    /// Decided at the moment of death, before prayers are turned off.
    kept_items: u32,
}

/// A fighter's health reached 0.
#[derive(EntityEvent, Clone, Copy, Debug, Reflect)]
#[non_exhaustive]
pub struct Died {
    /// Who died.
    pub entity: Entity,
    /// Who did the most damage, and is owed the loot.
    pub killer: Option<Entity>,
}

/// A dead mob is about to drop its loot. An observer may change whose that is.
#[derive(EntityEvent, Clone, Debug, Reflect)]
#[non_exhaustive]
pub struct DroppingLoot {
    /// The mob.
    pub entity: Entity,
    /// The loot is rolled once for each of these. At first it holds the killer, or `None` if that is no player.
    pub owners: Vec<Option<EntityId>>,
}

/// A player who recently started a fight with another player, and so keeps no items on death.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct Skulled {
    #[serde(with = "deadline")]
    until: u64,
}

/// The players who have attacked this one, each with the tick until which hitting them back gives no skull.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct RecentAttackers(Vec<AttackRecord>);

impl Skulled {
    /// Skulls `attacker` for attacking the player `victim`, unless the victim attacked first.
    pub(crate) fn apply_for_attack(world: &mut World, attacker: Entity, victim: Entity) {
        if CombatZone::around(world.entity(victim), world.resource()).safe_death {
            return;
        }
        let now = *world.resource::<CurrentTick>();
        let until = now.after(world.resource::<CombatSettings>().skull_ticks);
        let (attacker_id, victim_id) = (EntityId::of(world, attacker), EntityId::of(world, victim));
        let is_retaliation =
            |&AttackRecord(id, until): &AttackRecord| id == victim_id && until > now.0;
        if world.get::<RecentAttackers>(attacker).is_some_and(|it| it.0.iter().any(is_retaliation))
        {
            return;
        }
        world.entity_mut(attacker).insert(Self { until });
        let mut victim = world.entity_mut(victim);
        let mut attackers = victim.entry::<RecentAttackers>().or_default().into_mut();
        attackers.0.retain(|&AttackRecord(id, until)| id != attacker_id && until > now.0);
        attackers.0.push(AttackRecord(attacker_id, until));
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_shared_state::<Dying>("combat.dying", Audience::Everyone)
        .declare_shared_state::<Skulled>("combat.skulled", Audience::Everyone)
        .declare_state::<RecentAttackers>("combat.provoked")
        // Event `death`: the subject died. The target is the killer.
        .declare_event("death", &[])
        // Event `kill`: the subject did the most damage to someone who died. The victim is the target, and the victim's
        //   tile is aimed at.
        .declare_event("kill", &[])
        // Event `respawn`: the subject is a player who is back from death.
        .declare_event("respawn", &[])
        .declare_veto("combat.dying", |player| match player.get::<Health>() {
            Some(health) if health.is_dead() => {
                Err(Refusal::new("You are in no state to do that."))
            }
            _ => Ok(()),
        })
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "combat.finish_dying",
                "Drops the loot of dead mobs, and respawns dead players.",
            )
            .priority(-10)
            .skip_when_empty::<With<Dying>>(),
            finish_dying,
        )
        .declare_system(
            SystemSpec::tick(TickStage::Expiry, "combat.pardon", "Removes expired skulls.")
                .skip_when_empty::<With<Skulled>>(),
            expire_skulls,
        );
}

pub(crate) fn start_dying(world: &mut World, entity: Entity) {
    let (fighter, settings) = (world.entity(entity), world.resource::<CombatSettings>());
    let (index, is_player) = (world.resource::<EntityIndex>(), fighter.contains::<Player>());
    let ticks = if is_player { settings.player_dying_ticks } else { settings.mob_dying_ticks };
    let usually_kept = if fighter.contains::<Skulled>() { 0 } else { settings.kept_items };
    let is_safe = CombatZone::around(fighter, world.resource()).safe_death;
    let dying = Dying {
        until: world.resource::<CurrentTick>().after(ticks),
        killer: fighter.get::<CombatState>().and_then(|state| state.top_damage_dealer(index)),
        kept_items: match is_safe {
            true => KEEPS_ALL,
            false => {
                usually_kept + u32::from(PrayerEffects::of(fighter, world.resource()).keeps_item)
            }
        },
    };
    let killer = dying.killer.and_then(|id| index.get(id));

    world.entity_mut(entity).insert((dying, CombatState::default()));
    if is_player {
        world.entity_mut(entity).insert(ActivePrayers::default());
        world.resource_mut::<Outbox>().tell(entity, "You have died.");
    }
    world.trigger(Interrupted::new(entity));
    world.trigger(Died { entity, killer });
    world.flush();
    GameEvent::announce(world, entity, "death", |_| EffectContext::targeting(dying.killer));
    if let Some(killer) = killer {
        GameEvent::announce(world, killer, "kill", |world| {
            EffectContext::targeting(EntityId::of(world, entity))
                .with_tile(world.get(entity).copied())
        });
    }
}

/// A player keeps their id when they respawn, unlike a mob, so those who target them must be stopped.
pub(crate) fn stop_targeting(world: &mut World, dead_players: &BTreeSet<EntityId>) {
    world.query::<&mut Intent>().iter_mut(world).for_each(|mut intent| {
        if intent.target().is_some_and(|it| dead_players.contains(&it)) {
            *intent = Intent::Idle;
        }
    });
}

fn finish_dying(
    mut commands: Commands,
    dying_fighters: Query<(Entity, &EntityId, &Dying, Has<Player>)>,
    now: Res<CurrentTick>,
) {
    for (entity, _, &dying, is_player) in dying_fighters.iter().sort::<&EntityId>() {
        if dying.until > now.0 {
            continue;
        }
        commands.queue(move |world: &mut World| {
            let is_a_player = |id: &EntityId| {
                world
                    .resource::<EntityIndex>()
                    .get(*id)
                    .is_some_and(|it| world.entity(it).contains::<Player>())
            };
            let killer = dying.killer.filter(is_a_player);
            if is_player {
                if dying.kept_items != KEEPS_ALL {
                    headstone::take_items_on_death(world, entity, dying.kept_items, killer);
                    // A safe death must not be a way to shed a skull.
                    world.entity_mut(entity).remove::<(Skulled, RecentAttackers)>();
                }
                revive(world, entity);
                GameEvent::announce(world, entity, "respawn", |_| default());
            } else {
                let mut loot = DroppingLoot { entity, owners: vec![killer] };
                world.trigger_ref(&mut loot);
                loot.owners.into_iter().for_each(|owner| drop_loot(world, entity, owner));
                mobs::schedule_respawn(world, entity);
                world.entity_mut(entity).retire();
            }
        });
    }
}

fn revive(world: &mut World, player: Entity) {
    let home = world.get::<Home>(player).map(|home| home.0);
    let (collision, content) = (world.resource::<Collision>(), world.resource::<Content>().clone());
    let radius = world.resource::<CombatSettings>().respawn_radius;
    // Only tiles in sight of home are used, so that nobody respawns behind a wall.
    let spots: Vec<_> = (home.into_iter())
        .flat_map(|home| {
            collision.walkable_near(home, radius).into_iter().map(move |tile| (home, tile))
        })
        .filter(|&(home, tile)| {
            collision.is_clear(tile) && collision.sees(home.into(), tile.into())
        })
        .map(|(_, tile)| tile)
        .collect();
    let spot =
        world.resource_mut::<Random>().stream("combat.respawn").pick(&spots).copied().or(home);

    let mut player = world.entity_mut(player);
    let health = Health::full(player.get::<Health>().map_or(1, |health| health.max));
    player.remove::<(Dying, InCombat)>().insert((health, CombatState::default()));
    if let Some(mut energy) = player.get_mut::<RunEnergy>() {
        energy.points = RunEnergy::FULL;
    }
    if let Some(mut levels) = player.get_mut::<Levels>() {
        for (skill, _) in content.iter::<SkillInfo>() {
            let base = levels.get(skill).base;
            levels.set(skill, Level::new(base));
        }
    }
    if let Some(spot) = spot {
        player.insert(Position::new(spot));
    }
}

fn expire_skulls(
    mut commands: Commands,
    players: Query<(Entity, &Skulled)>,
    now: Res<CurrentTick>,
) {
    for (player, _) in players.iter().filter(|(_, skull)| skull.until <= now.0) {
        commands.entity(player).remove::<Skulled>();
    }
}
