//! The conditions and effects that behavior trees use to make mobs choose and drop targets.

use bevy::{platform::collections::HashMap, prelude::*};
use serde::Deserialize;
use tickrealm_content::{prelude::*, retain_matching};
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use super::{Aggression, MobCombat, tolerance::AggressionTolerance};
use crate::{Hit, attack::check_can_attack, prelude::*};

const CELL_TILES: i32 = 16;
const NOTICE_RANGE: &str = "notice_range";
const MAX_NOTICE_TILES: i32 = 32;

fn combat_of<'a>(world: &'a World, mob: EntityRef) -> Option<&'a MobCombat> {
    world.resource::<Content>().of_entity(mob)
}

fn target_of<'a>(world: &'a World, mob: EntityRef) -> Option<EntityRef<'a>> {
    let target = mob.get::<Intent>()?.target()?;
    Some(world.entity(world.resource::<EntityIndex>().get(target)?))
}

pub(crate) fn is_beyond_leash(world: &World, mob: EntityRef, target: EntityRef) -> bool {
    let owner = mob
        .get::<Owner>()
        .and_then(|it| world.get::<Position>(world.resource::<EntityIndex>().get(it.0)?));
    let home = owner.map(|at| at.tile()).or(mob.get::<Home>().map(|home| home.0));
    let distance = home.zip(target.get::<Position>()).map(|(home, at)| at.distance(home));
    distance
        .zip(combat_of(world, mob))
        .is_some_and(|(distance, it)| distance > u32::from(it.leash) + u32::from(it.reach))
}

/// Condition: the subject has no target, and is not dying.
#[derive(Deserialize)]
struct IsIdle;

impl Condition for IsIdle {
    fn holds(&self, _: &World, mob: EntityRef) -> bool {
        mob.get::<Intent>().is_some_and(|it| it.target().is_none()) && !mob.contains::<Dying>()
    }

    fn narrow(&self, world: &World, mobs: &mut Vec<Entity>) {
        retain_matching::<&Intent>(world, mobs, |intent| intent.target().is_none());
    }
}

/// Condition: the subject is a mob whose `combat` has `aggression`.
#[derive(Deserialize)]
struct IsAggressive;

impl Condition for IsAggressive {
    fn holds(&self, world: &World, mob: EntityRef) -> bool {
        combat_of(world, mob).is_some_and(|it| it.aggression.is_some())
    }

    fn narrow(&self, world: &World, mobs: &mut Vec<Entity>) {
        let combat = world.resource::<Content>().lookup::<MobCombat>();
        retain_matching::<&FromBlueprint>(world, mobs, |from| {
            combat(from.0).is_some_and(|it| it.aggression.is_some())
        });
    }
}

/// Condition: the subject is a mob whose target is further from the mob's home than its `leash` plus its `reach`.
#[derive(Deserialize)]
struct TargetBeyondLeash;

impl Condition for TargetBeyondLeash {
    fn holds(&self, world: &World, mob: EntityRef) -> bool {
        target_of(world, mob).is_some_and(|target| is_beyond_leash(world, mob, target))
    }

    fn narrow(&self, world: &World, mobs: &mut Vec<Entity>) {
        retain_matching::<&Intent>(world, mobs, |intent| intent.target().is_some());
        mobs.retain(|&mob| self.holds(world, world.entity(mob)));
    }
}

/// Effect: the subject stops what it is doing, such as attacking.
#[derive(Deserialize)]
struct DropTarget;

impl Effect for DropTarget {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        plan.then(|mob| _ = mob.insert(Intent::Idle));
        Ok(())
    }
}

/// Effect: the subject, a mob, attacks a random one of the players that its `aggression` notices. A mob without
/// `aggression` uses the default values. If it notices nobody, nothing happens.
#[derive(Deserialize)]
struct AttackNearbyPlayer;

impl Effect for AttackNearbyPlayer {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let candidates = noticed_players(plan.world(), plan.subject()).unwrap_or_default();
        if !candidates.is_empty() {
            plan.then(move |mob| {
                if let Some(&victim) =
                    mob.resource_mut::<Random>().stream("combat.aggression").pick(&candidates)
                {
                    mob.insert(Intent::Interact(Interact::new(ATTACK, victim)));
                }
            });
        }
        Ok(())
    }

    fn narrow(&self, world: &World, mobs: &mut Vec<Entity>) {
        if Stat::is_in_use(world, NOTICE_RANGE) {
            return;
        }
        let (combat, cells) =
            (world.resource::<Content>().lookup::<MobCombat>(), world.resource::<PlayerCells>());
        retain_matching::<(&FromBlueprint, &Position, Option<&Footprint>)>(
            world,
            mobs,
            |(from, at, size)| {
                let range = combat(from.0).map_or(0, |it| it.aggression.unwrap_or_default().range);
                let here = Area::new(at.tile(), size.copied().unwrap_or_default());
                cells
                    .near(here, range.into())
                    .any(|(_, there)| here.distance(there) <= range.into())
            },
        );
    }
}

fn noticed_players(world: &World, mob: EntityRef) -> Option<Vec<EntityId>> {
    let Aggression { range, needs_sight, any_level } =
        combat_of(world, mob)?.aggression.unwrap_or_default();
    let (here, &CombatLevel(level)) = (area_of(mob)?, mob.get()?);
    let now = world.resource::<CurrentTick>().0;
    let settings = world.resource::<CombatSettings>();
    let tolerance = u64::from(settings.tolerance_ticks);
    // The stat counts on both sides: on a mob it sharpens its senses, and on a player it gives them away.
    let has_stat = Stat::is_in_use(world, NOTICE_RANGE);
    let stat =
        |it| if has_stat { Scope::new(world, it).modified(NOTICE_RANGE, 0.0) as i32 } else { 0 };
    let range = i32::from(range).saturating_add(stat(mob));
    let notices = |player| {
        let reach = u32::try_from(range.saturating_add(stat(player)).min(MAX_NOTICE_TILES)).ok()?;
        let there = area_of(player)
            .filter(|&there| here.distance(there) <= reach && !player.contains::<Private>())?;
        let is_too_strong = player.get::<CombatLevel>()?.0
            > level.saturating_mul(settings.aggression_level_factor)
            && !any_level
            && !CombatZone::around(player, world.resource()).player_combat;
        let is_tolerated = player
            .get::<AggressionTolerance>()
            .is_some_and(|it| now.saturating_sub(it.since) >= tolerance);
        let is_hidden = needs_sight && !world.resource::<Collision>().sees(there, here);
        let is_ignored =
            is_too_strong || is_tolerated || is_hidden || is_beyond_leash(world, mob, player);
        (!is_ignored && check_can_attack(world, mob, player).is_ok())
            .then(|| player.get().copied())?
    };
    let nearby =
        world.resource::<PlayerCells>().near(here, if has_stat { MAX_NOTICE_TILES } else { range });
    Some(nearby.filter_map(|(player, _)| notices(world.get_entity(player).ok()?)).collect())
}

/// The living players up to `tiles` from `subject`, other than itself.
fn players_within<'a>(
    world: &'a World,
    subject: EntityRef<'a>,
    tiles: u8,
) -> impl Iterator<Item = EntityRef<'a>> {
    area_of(subject).into_iter().flat_map(move |here| {
        let is_near = move |player: &EntityRef| {
            area_of(*player).is_some_and(|there| here.distance(there) <= tiles.into())
        };
        let nearby = world.resource::<PlayerCells>().near(here, tiles.into());
        nearby
            .map(|it| it.0)
            .filter(move |&it| it != subject.id())
            .filter_map(|it| world.get_entity(it).ok())
            .filter(is_near)
    })
}

/// Condition: a living player other than the subject is within this many tiles, up to 255, as in `PlayerWithin(5)`.
#[derive(Deserialize)]
#[serde(transparent)]
struct PlayerWithin(u8);

impl Condition for PlayerWithin {
    fn holds(&self, world: &World, subject: EntityRef) -> bool {
        players_within(world, subject, self.0).next().is_some()
    }
}

/// Effect: hits each other player in range and in sight of the subject, as in `HurtPlayers(within: 2, damage: (4, 9))`.
/// No armour or prayer stops it. It spares players in a `safe` region, and hits nobody if the subject is a player in
/// one.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct HurtPlayers {
    /// The range in tiles, up to 255.
    within: u8,
    /// The least and the most damage, which is rolled for each player.
    damage: (u16, u16),
}

impl Effect for HurtPlayers {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let (world, source, (least, most)) = (plan.world(), plan.subject(), self.damage);
        let attacker = source.id();
        let hit = move |victim, damage| Hit::new(attacker, victim, damage).as_area_damage();
        let is_exposed = |&player: &EntityRef| {
            let sees = |(from, to)| world.resource::<Collision>().sees(from, to);
            hit(player.id(), 0).check(world).is_ok()
                && area_of(player).zip(area_of(source)).is_some_and(sees)
        };
        for victim in players_within(world, source, self.within).filter(is_exposed) {
            plan.about(victim.id(), |plan| {
                plan.then(move |victim| {
                    let dice = victim.resource_mut::<Random>().into_inner().stream("combat.blasts");
                    let damage = dice.roll(least.into()..=most.into());
                    let hit = hit(victim.id(), damage);
                    victim.world_scope(|world| hit.apply(world));
                });
                Ok(())
            })?;
        }
        plan.then(|source| {
            let actor = source.id();
            source.world_scope(|world| Gesture::show(world, actor, "attack"));
        });
        Ok(())
    }
}

/// A coarse spatial grid of the living players, in turn order, so that a mob checks only those near it. Each has
/// the place that it had at the start of the tick.
#[derive(Resource, Default)]
struct PlayerCells(HashMap<Tile, Vec<(Entity, Area)>>);

impl PlayerCells {
    fn cell(tile: Tile) -> Tile {
        Tile { x: tile.x.div_euclid(CELL_TILES), z: tile.z.div_euclid(CELL_TILES), ..tile }
    }

    fn near(&self, area: Area, range: i32) -> impl Iterator<Item = (Entity, Area)> {
        let low = Self::cell(area.corner.offset(-range, -range));
        let high = Self::cell(area.far_corner().offset(range, range));
        let size = Footprint::new((high.x - low.x + 1) as u8, (high.z - low.z + 1) as u8);
        Area::new(low, size).tiles().filter_map(|cell| self.0.get(&cell)).flatten().copied()
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<PlayerCells>()
        .declare_condition::<IsIdle>("IsIdle")
        .declare_condition::<IsAggressive>("IsAggressive")
        .declare_condition::<TargetBeyondLeash>("TargetBeyondLeash")
        .declare_condition::<PlayerWithin>("PlayerWithin")
        .declare_effect::<DropTarget>("DropTarget")
        .declare_effect::<AttackNearbyPlayer>("AttackNearbyPlayer")
        .declare_effect::<HurtPlayers>("HurtPlayers")
        .declare_system(
            SystemSpec::tick(
                TickStage::World,
                "combat.index_players",
                "Indexes players by position, so that mobs can find them.",
            )
            .priority(-50),
            index_players,
        );
}

fn index_players(
    mut cells: ResMut<PlayerCells>,
    players: Query<(&Position, Option<&Footprint>), Without<Dying>>,
    order: Res<TurnOrder>,
) {
    // Cells that are in use keep their memory.
    cells.0.retain(|_, players| players.drain(..).len() > 0);
    for player in order.of(Side::Players) {
        if let Ok((at, size)) = players.get(player) {
            let area = Area::new(at.tile(), size.copied().unwrap_or_default());
            cells.0.entry(PlayerCells::cell(at.tile())).or_default().push((player, area));
        }
    }
}
