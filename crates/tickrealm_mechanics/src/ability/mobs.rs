//! The abilities that a mob uses in a fight.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_combat::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use super::order::Order;
use crate::{Casting, prelude::*};

/// The abilities of a mob. Whenever its attack is due in a fight, it uses the first of these that it can, in place of
/// that attack. It aims at its foe or at its foe's tile, and with `aim: Friend` at itself.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct MobAbilities(pub(super) Vec<Id<Ability>>);

impl Section for MobAbilities {
    type Of = Blueprint;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        if check.id().and_then(|id| check.content().group_of(id)) == Some("players") {
            check.fail("", "only mobs have `abilities`");
            check.suggest("give each ability `on_bar: []` to put it on every player's bar");
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    app.declare_section::<MobAbilities>("abilities").declare_system(
        SystemSpec::tick(
            TickStage::MobAct,
            "abilities.choose_for_mobs",
            "Has fighting mobs use their abilities.",
        )
        .priority(-10),
        choose,
    );
}

fn choose(
    world: &mut World,
    mobs: &mut QueryState<(Entity, &Intent, &CombatState, &FromBlueprint), Without<Casting>>,
) {
    let (content, now) = (world.resource::<Content>().clone(), world.resource::<CurrentTick>().0);
    if content.iter::<MobAbilities>().next().is_none() {
        return;
    }
    let abilities_of = content.lookup::<MobAbilities>();
    let able =
        mobs.iter(world).filter(|it| it.1.target().is_some() && abilities_of(it.3.0).is_some());
    let able = world.resource::<TurnOrder>().sort(Side::Mobs, able.map(|it| it.0));
    let due = able.into_iter().filter_map(|mob| {
        let (_, Intent::Interact(fight), state, blueprint) = mobs.get_manual(world, mob).ok()?
        else {
            return None;
        };
        let abilities = abilities_of(blueprint.0)?;
        (fight.verb == ATTACK && state.next_attack() <= now).then_some((
            mob,
            fight.target,
            abilities,
        ))
    });
    for (mob, foe, abilities) in due.collect::<Vec<_>>() {
        let tile = world
            .resource::<EntityIndex>()
            .get(foe)
            .and_then(|it| world.get::<Location>(it))
            .copied();
        let order = |&ability: &Id<Ability>| {
            let aim = content.get::<Ability>(ability).map(Ability::aim);
            let target =
                if aim == Some(super::Aim::Friend) { EntityId::of(world, mob) } else { foe };
            Order {
                ability,
                context: EffectContext::targeting(target)
                    .with_tile(tile.filter(|_| aim == Some(super::Aim::Tile))),
            }
        };
        let is_possible = |it: &Order| {
            it.is_ready(world, mob) && it.is_in_range(world, mob) && it.check(world, mob).is_ok()
        };
        let chosen = abilities.0.iter().map(order).find(is_possible);
        if chosen.is_some_and(|it| it.begin(world, mob).is_ok()) {
            CombatState::start_cooldown(world, mob);
        }
    }
}
