//! Items: inventories, equipment, things on the ground, loot, banks, shops and trade.
//!
//! Every move of an item is one [`Transaction`], which happens whole or not at all. The [`Ledger`]
//! counts what is created and destroyed, each by a named [`Cause`], so that [`audit`] can show that
//! nothing was lost or doubled.
//!
//! ```
//! use bevy::prelude::*;
//! use tickrealm_content::prelude::*;
//! use tickrealm_core::{launch, prelude::*};
//! use tickrealm_items::{audit, prelude::*};
//! use tickrealm_tiles::prelude::*;
//!
//! let items = r#"(items: {"plum": (name: "Plum")})"#;
//! let content = ContentPlugin::new(ContentSource::default().with_file("items.ron", items));
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, CorePlugin::default(), content, TilesPlugin, ItemsPlugin));
//! let world = app.world_mut();
//! launch(world).unwrap();
//!
//! let plum = world.resource::<Content>().id("plum").unwrap();
//! let picker = world.spawn(Inventory::with_slots(28)).id();
//! let mut pick = |count| {
//!     world.transact(|items| {
//!         let plums = items.create(Cause::new("orchard"), Stack::new(plum, count));
//!         items.put(Inventory::of(picker), plums)
//!     })
//! };
//! assert!(pick(20).is_ok());
//! assert!(pick(20).is_err(), "only 8 more would fit, so none are added");
//!
//! assert_eq!(world.get::<Inventory>(picker).unwrap().count(plum), 20);
//! assert!(audit(world).is_empty());
//! ```

mod aimed;
mod cargo;
mod commands;
mod conditions_and_effects;
mod container;
mod displaced;
mod economy;
mod equipment;
mod flows;
mod goods;
mod ground;
mod ground_spawn;
mod history;
mod holder;
mod inventory;
mod item;
mod item_data;
mod ledger;
mod loot;
mod saved;
mod slots;
pub mod systems;
mod transact;
mod transaction;
mod usage;

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::Needs;
use tickrealm_tiles::TilesPlugin;

pub use crate::{
    aimed::{carried_item, stack_context},
    cargo::CargoTally,
    economy::{Prices, Shop, TradeStep},
    equipment::{ItemStats, WornItemData},
    flows::{Flows, Transfer},
    goods::Goods,
    history::replace_containers,
    holder::Holder,
    item_data::{ItemProperty, UniqueItem, UniqueItemKey},
    ledger::{Discrepancy, LedgerTotals, audit, count_outside},
    loot::LootTable,
    prelude::*,
    saved::{LEDGER_KEY, SavedStack, saved_ledger, saved_stacks},
    slots::SlotInfo,
    usage::ItemOffer,
};

/// What most plugins need.
pub mod prelude {
    pub use crate::{
        ItemSettings, ItemsPlugin,
        cargo::Cargo,
        container::{Container, DeclareContainer, Holds},
        economy::{Bank, BankAction, BankScreen, ShopAction, ShopScreen, TradeAction, Trading},
        equipment::{Equipment, Equippable, Unequip},
        ground::{Pile, PileOwnership},
        inventory::{Inventory, ItemOverflow, Reclaim, SwapSlots},
        item::{Amount, Item, Stack},
        item_data::ItemData,
        ledger::{Cause, Ledger},
        loot::drop_loot,
        slots::EquipmentSlot,
        transact::{ItemTransactions, Transact},
        transaction::Transaction,
        usage::{
            Combination, DeclareItemUse, InventoryItem, ItemUse, ItemVerb, ItemVerbs, UseItem,
            UseItemOn, UseTarget,
        },
    };
}

/// Adds items and the economy.
#[derive(Debug, Default)]
pub struct ItemsPlugin;

impl Plugin for ItemsPlugin {
    fn build(&self, app: &mut App) {
        app.declare_settings::<ItemSettings>("items")
            .declare_content::<Item>("items")
            .declare_fields::<Item>()
            .add_plugins((
                commands::plugin,
                aimed::plugin,
                item_data::plugin,
                slots::plugin,
                ledger::plugin,
                inventory::plugin,
                usage::plugin,
                equipment::plugin,
                ground::plugin,
                ground_spawn::plugin,
                loot::plugin,
                displaced::plugin,
                economy::plugin,
                conditions_and_effects::plugin,
            ));
    }

    fn finish(&self, app: &mut App) {
        Needs::of(self, app).plugin::<TilesPlugin>();
    }
}

/// Settings for items. Times are in ticks.
#[derive(Resource, Clone, Copy, Debug, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ItemSettings {
    /// The slots in a new character's inventory. Default 28.
    pub inventory_slots: u16,
    /// The slots in a new character's bank. Default 480.
    pub bank_slots: u16,
    /// The tabs in every bank, besides the main one, from 0 to 9. Default 9.
    pub bank_tabs: u8,
    /// How long only its owner sees something on the ground. What is not tradeable stays private. Default 100.
    pub private_ticks: u32,
    /// How long loot stays on the ground. Default 200.
    pub loot_ticks: u32,
    /// How long an item that a player drops stays on the ground. Default 300.
    pub dropped_ticks: u32,
    /// The most stacks on one tile. A stackable item joins its owner's pile of the same item while that pile is
    /// private, and restarts the pile's timers. Default 128.
    pub piles_per_tile: u32,
    /// The most stacks on the ground in the whole world. Default 65,536.
    pub piles_per_world: u32,
    /// How long a trade request stays open. Default 50.
    pub trade_request_ticks: u32,
    /// How long a trade may go unchanged before it is cancelled. Default 500.
    pub trade_idle_ticks: u32,
}

impl Default for ItemSettings {
    fn default() -> Self {
        Self {
            inventory_slots: 28,
            bank_slots: 480,
            bank_tabs: Bank::LAST_TAB,
            private_ticks: 100,
            loot_ticks: 200,
            dropped_ticks: 300,
            piles_per_tile: 128,
            piles_per_world: 65_536,
            trade_request_ticks: 50,
            trade_idle_ticks: 500,
        }
    }
}

impl Settings for ItemSettings {
    fn check(&self, check: &mut Check) {
        check.within("inventory_slots", self.inventory_slots, 1..=256);
        check.within("bank_slots", self.bank_slots, 1..=10_000);
        check.within("bank_tabs", self.bank_tabs, 0..=Bank::LAST_TAB);
    }
}
