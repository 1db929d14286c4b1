//! Pools: amounts such as energy or mana, which are spent and come back over time.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_art::{Icon, Rgb};
use tickrealm_content::{FromFormula, StalePlayers, prelude::*};
use tickrealm_core::prelude::*;

use crate::{remove_all, show};

/// The definition of a pool.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Pool {
    /// What players see it called.
    pub name: String,
    /// The colour of its bar.
    pub color: Option<Rgb>,
    /// The picture beside its bar.
    #[serde(default)]
    pub icon: Icon,
}

impl ContentKind for Pool {
    const NAME: &str = "pool";
}

impl Section for Pool {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        check.translatable(&self.name);
    }
}

#[derive(Deserialize)]
struct PoolRules {
    /// How much it holds when it is full, as a formula.
    max: Formula<u32>,
    /// How much it holds at first, as a formula. Without it, the pool starts full.
    start: Option<Formula<u32>>,
    /// How much is added once in `every` ticks, as a formula. A negative amount drains the pool. Without it, nothing is
    /// added.
    #[serde(default)]
    gains: Formula<i32>,
    /// The ticks from one gain to the next. It is at least 1, which is also the default.
    every: Option<u32>,
    /// A player sees the pool's bar while these conditions hold. Without them, the bar always shows.
    #[serde(default)]
    shown_while: Conditions,
}

impl Section for PoolRules {
    type Of = Pool;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        check.at_least("every", self.every.unwrap_or(1), 1);
    }
}

/// What is in each of an entity's pools that has ever changed.
#[derive(Component, Default, Serialize, Deserialize)]
struct Pools(BTreeMap<Id<Pool>, u32>);

/// How full a pool is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub struct PoolLevel {
    /// Which pool.
    pub pool: Id<Pool>,
    /// What is in it.
    pub current: u32,
    /// What it holds when it is full.
    pub max: u32,
}

/// The pools that a player is shown.
#[derive(
    Component, Clone, Debug, Default, PartialEq, Eq, Deref, Serialize, Deserialize, Reflect,
)]
#[reflect(Component)]
pub struct ShownPools(Vec<PoolLevel>);

#[derive(Default)]
struct PendingPools(BTreeMap<(Entity, Id<Pool>), u32>);

impl Command for PendingPools {
    type Out = ();

    fn apply(self, world: &mut World) {
        self.0.into_iter().for_each(|((entity, pool), amount)| store(world, entity, pool, amount));
    }
}

fn store(world: &mut World, entity: Entity, pool: Id<Pool>, amount: u32) {
    if let Ok(mut entity) = world.get_entity_mut(entity) {
        entity.entry::<Pools>().or_default().get_mut().0.insert(pool, amount);
    }
}

fn level(scope: &Scope, pool: Id<Pool>) -> Option<PoolLevel> {
    let (rules, entity) = (scope.content().get::<PoolRules>(pool)?, scope.subject());
    // A formula of the pool that read the pool would never end.
    let inner = scope.nested()?;
    let planned = scope.draft::<PendingPools>().and_then(|it| it.0.get(&(entity.id(), pool)));
    let stored = planned.or_else(|| entity.get::<Pools>()?.0.get(&pool)).copied();
    let max = rules.max.get(&inner);
    let current = stored.or_else(|| Some(rules.start.as_ref()?.get(&inner))).unwrap_or(max);
    Some(PoolLevel { pool, current: current.min(max), max })
}

fn write(plan: &mut Plan, pool: &str, amount: FormulaValue) -> Verdict {
    let (scope, entity) = (plan.scope(), plan.subject().id());
    let level = level(&scope, scope.content().find(pool)?).ok_or_else(Refusal::unavailable)?;
    plan.draft::<PendingPools>()
        .0
        .insert((entity, level.pool), u32::from_formula(amount).min(level.max));
    Ok(())
}

pub(crate) fn plugin(app: &mut App) {
    let term = Term::of(|it, pool| level(it, pool).map(|it| it.current))
        .writable(write)
        .labelled(|content, id| Some(phrase!(&content.get::<Pool>(content.id(id)?)?.name)));
    app.declare_content::<Pool>("pools")
        .declare_fields::<Pool>()
        .declare_fields::<PoolRules>()
        // Term `pool.POOL`: how much is in a pool. `Set`, `Add` and `Spend` can change it.
        .declare_term("pool", term)
        // Term `pool_max.POOL`: how much a pool holds when it is full.
        .declare_term("pool_max", Term::of(|it, pool| level(it, pool).map(|it| it.max)))
        .declare_state::<Pools>("abilities.pools")
        .replicate::<ShownPools>("abilities.shown_pools", Audience::Owner)
        .refresh_formulas_on::<Pools>()
        .declare_system(
            SystemSpec::tick(
                TickStage::World,
                "abilities.refill_pools",
                "Adds to each pool what it gains over time.",
            ),
            refill,
        )
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "abilities.show_pools",
                "Shows players their pools.",
            )
            .priority(110),
            show_pools,
        )
        .declare_system(
            SystemSpec::once(
                "abilities.hide_pools",
                "Stops showing pools once a reload has removed the last.",
            )
            .and_on_reload()
            .only_on(Role::Server),
            |world: &mut World| {
                if world.resource::<Content>().iter::<Pool>().next().is_none() {
                    remove_all::<ShownPools>(world)
                }
            },
        );
}

fn refill(
    world: &mut World,
    holders: &mut QueryState<(&EntityId, Entity), Or<(With<Player>, With<Pools>)>>,
) {
    let (content, now) = (world.resource::<Content>().clone(), world.resource::<CurrentTick>().0);
    let is_due = |it: &PoolRules| {
        it.gains.fixed() != Some(0) && now.is_multiple_of(it.every.unwrap_or(1).into())
    };
    for (pool, rules) in content.iter::<PoolRules>().filter(|it| is_due(it.1)) {
        let mut all: Vec<_> = holders.iter(world).map(|(&id, entity)| (id, entity)).collect();
        all.sort_unstable();
        for (_, entity) in all {
            let scope = Scope::new(world, world.entity(entity));
            let Some(PoolLevel { current, max, .. }) = level(&scope, pool) else { continue };
            let new = current.saturating_add_signed(rules.gains.get(&scope)).min(max);
            if new != current {
                store(world, entity, pool, new);
            }
        }
    }
}

fn show_pools(world: &mut World) {
    let content = world.resource::<Content>().clone();
    if content.iter::<Pool>().next().is_none() {
        return;
    }
    for &player in StalePlayers::find(world).iter() {
        let scope = Scope::new(world, world.entity(player));
        let shown = content.iter::<PoolRules>().filter(|it| it.1.shown_while.holds_in(&scope));
        let levels = ShownPools(shown.filter_map(|(pool, _)| level(&scope, pool)).collect());
        show(world, player, levels);
    }
}
