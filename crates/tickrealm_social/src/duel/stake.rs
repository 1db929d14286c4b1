//! What each player has staked.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_combat::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_mechanics::prelude::*;
use tickrealm_online::LoggedIn;

use super::DuelSettings;
use crate::players::{about_tradeable, permit, tell};

const DUEL: Cause = Cause::new("duel");

/// What a player has staked on a duel.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
pub struct Stake {
    goods: Container,
    /// Once they fight: their health at the start, which they get back afterwards, and their opponent.
    pub(super) fight: Option<(u32, EntityId)>,
}

impl Holds for Stake {
    fn container(&self) -> &Container {
        &self.goods
    }

    fn container_mut(&mut self) -> &mut Container {
        &mut self.goods
    }

    fn no_room() -> Refusal {
        Refusal::new("You cannot stake any more.")
    }
}

/// One slot of a stake.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub struct StakeLine {
    /// Which slot.
    pub slot: usize,
    /// What is in it.
    pub stack: Stack,
    /// Its data, if it has any.
    pub data: Option<ItemData>,
}

pub(super) fn plugin(app: &mut App) {
    app.declare_container::<Stake>("social.stake", Audience::Owner)
        .declare_guarded(&["duel.stake"])
        .add_observer(
            |login: On<Add, LoggedIn>, mut commands: Commands, stakes: Query<(), With<Stake>>| {
                let player = login.entity;
                if stakes.contains(player) {
                    commands.queue(move |world: &mut World| {
                        tell(
                            world,
                            player,
                            phrase!("Your duel was broken off. Your stake is yours again."),
                        );
                        settle(world, player, player);
                    });
                }
            },
        );
}

pub(super) fn prepare(world: &mut World, player: Entity) {
    let goods = Container::new(world.resource::<DuelSettings>().stake_slots);
    world.entity_mut(player).insert_if_new(Stake { goods, fight: None });
}

pub(super) fn lines(world: &World, player: Entity) -> Vec<StakeLine> {
    let line =
        |it: &Container, (slot, stack)| StakeLine { slot, stack, data: it.data(slot).cloned() };
    world
        .get::<Stake>(player)
        .into_iter()
        .flat_map(|it| it.goods.iter().map(|held| line(&it.goods, held)))
        .collect()
}

pub(super) fn add(world: &mut World, player: Entity, held: InventoryItem, count: u32) -> Verdict {
    permit(world, player, "duel.stake", &about_tradeable(world, player, held, count)?)?;
    world.transact_for(DUEL, |items| {
        let goods = items.take_like(Inventory::of(player), held.slot, count)?;
        items.put(Stake::of(player), goods)
    })
}

pub(super) fn take_back(world: &mut World, player: Entity, slot: usize, count: u32) -> Verdict {
    world.transact_for(DUEL, |items| {
        let goods = items.take_like(Stake::of(player), slot, count)?;
        items.put(Inventory::of(player), goods)
    })
}

/// Gives the stake of `player` to `taker`, and gives `player` back the health that they had before the fight.
///
/// What `taker` has no room for even in their overflow goes back to `player`, or else waits for their next login.
pub(super) fn settle(world: &mut World, player: Entity, taker: Entity) {
    let pay = |world: &mut World, to| {
        world.transact_for(DUEL, |items| {
            items
                .take_all(Stake::of(player))?
                .into_iter()
                .try_for_each(|goods| items.give(to, goods))
        })
    };
    let is_paid = pay(world, taker).or_else(|_| pay(world, player)).is_ok();
    let fight = world.get_mut::<Stake>(player).and_then(|mut it| it.fight.take());
    // Poison must not follow them to where death has a price.
    fight.inspect(|it| Statuses::cure_from(world, player, it.1));
    let mut player = world.entity_mut(player);
    if let Some((before, _)) = fight {
        // This also drops the hits that are still on their way.
        player.remove::<InCombat>().insert(CombatState::default());
        player
            .get_mut::<Health>()
            .filter(|it| !it.is_dead())
            .into_iter()
            .for_each(|mut it| it.current = before.clamp(1, it.max.max(1)));
    }
    if is_paid {
        player.remove::<Stake>();
    }
}
