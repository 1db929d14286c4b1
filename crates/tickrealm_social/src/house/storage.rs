//! The items that a player keeps in their house.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;
use tickrealm_items::{UniqueItemKey, carried_item, prelude::*};
use tickrealm_tiles::prelude::*;

use super::{HouseSettings, check_is_home};
use crate::{
    counter::{Counter, declare_counter},
    players::{about_items, permit},
    screens::declare_passing_screen,
};

/// What a player has stored in their house. Everything stacks, as in a bank.
#[derive(Component, Clone, Debug, PartialEq, Eq, Deref, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct HouseStorage(Container);

impl Holds for HouseStorage {
    fn container(&self) -> &Container {
        &self.0
    }

    fn container_mut(&mut self) -> &mut Container {
        &mut self.0
    }
}

/// A player who has their [`HouseStorage`] open.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
pub struct HouseStorageScreen;

impl Counter for HouseStorageScreen {
    const FIELD: &str = "house_storage";
    const EFFECT: &str = "OpenHouseStorage";
    const VERB: &str = "social.open_house_storage";
    const DESCRIPTION: &str = "Opens the storage of the player's own house.";
    const LABEL: &str = translatable_verb("Open");

    fn check(world: &World, player: Entity) -> Verdict {
        check_is_home(world, player)
    }

    fn open(world: &mut World, player: Entity, anchor: Option<EntityId>) -> Verdict {
        let storage =
            HouseStorage(Container::stacking(world.resource::<HouseSettings>().storage_slots));
        world.entity_mut(player).insert_if_new(storage).open_screen(Self, anchor);
        Ok(())
    }
}

pub(super) fn plugin(app: &mut App) {
    declare_passing_screen::<HouseStorageScreen>(app, "social.house_storage_screen");
    declare_counter::<HouseStorageScreen>(app);
    app.declare_container::<HouseStorage>("social.house_storage", Audience::Owner)
        .declare_guarded(&["house.store"]);
}

pub(super) fn open(world: &mut World, player: Entity) -> Verdict {
    check_is_home(world, player).and_then(|()| HouseStorageScreen::open(world, player, None))
}

fn check_is_open(world: &World, player: Entity) -> Verdict {
    world
        .get::<HouseStorageScreen>(player)
        .map(drop)
        .ok_or(Refusal::new("Your storage is not open."))
}

pub(super) fn store(world: &mut World, player: Entity, held: InventoryItem, count: u32) -> Verdict {
    check_is_open(world, player)?;
    let stack = held.confirm(world, player)?;
    permit(
        world,
        player,
        "house.store",
        &about_items(world.resource(), stack.item, count)
            .with_item(carried_item(world, player, held.slot)),
    )?;
    world.transact_for(super::HOUSE, |items| {
        let goods = items.take_like(Inventory::of(player), held.slot, count)?;
        items.put(HouseStorage::of(player), goods.noted(false))
    })
}

pub(super) fn take(world: &mut World, player: Entity, wanted: Stack) -> Verdict {
    check_is_open(world, player)?;
    world.transact_for(super::HOUSE, |items| {
        let count = items.view(HouseStorage::of(player))?.count_plain(wanted).min(wanted.count);
        items.transfer(
            HouseStorage::of(player),
            Inventory::of(player),
            wanted.with_count(count),
            false,
        )
    })
}

pub(super) fn take_unique(world: &mut World, player: Entity, key: UniqueItemKey) -> Verdict {
    check_is_open(world, player)?;
    world.transact_for(super::HOUSE, |items| {
        let slot = key.find_in(items.view(HouseStorage::of(player))?)?;
        items.transfer_slot(HouseStorage::of(player), slot, Inventory::of(player))
    })
}
