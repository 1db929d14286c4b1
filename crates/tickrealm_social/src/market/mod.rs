//! The market: orders to buy and sell, matched by price and then by time.
//!
//! Each order is a realm record that holds its own items and coins. A new one is matched by the task that places it, so
//! the market needs no server of its own, and a crash can never leave half of a match.

mod book;
mod orders;
mod prices;
mod screen;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;

pub use self::{
    book::OrderSide,
    prices::DayPrices,
    screen::{ItemMarket, MarketListing, MarketScreen, OrderView},
};
use crate::screens::refresh;

/// The rules of the market.
#[derive(Resource, Clone, Copy, Debug, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MarketSettings {
    /// The item that is used as money. Without this, it is the item with the id `"coins"`.
    pub currency: Option<Id<Item>>,
    /// The most orders that a player may have. A complete order counts until it is collected. Default 8.
    pub orders: u8,
    /// The percentage of each unit's price that the seller pays as tax. It is rounded down for each unit, and the coins
    /// are destroyed. Default 0.
    pub tax_percent: f64,
    /// The most tax on one unit. Without this, there is no limit.
    pub most_tax: Option<u32>,
}

impl Default for MarketSettings {
    fn default() -> Self {
        Self { currency: None, orders: 8, tax_percent: 0.0, most_tax: None }
    }
}

impl Settings for MarketSettings {
    fn check(&self, check: &mut Check) {
        check.within("orders", self.orders, 1..=32);
        check.within("tax_percent", self.tax_percent, 0.0..=100.0);
    }
}

impl MarketSettings {
    /// The item that is used as money, if the game has it.
    pub fn currency(&self, content: &Content) -> Option<Id<Item>> {
        self.currency.or_else(|| content.id("coins"))
    }

    /// Whether `item` can be bought and sold.
    pub fn trades(&self, item: Id<Item>, content: &Content) -> bool {
        Stack::new(item, 1).is_tradeable(content) && Some(item) != self.currency(content)
    }

    /// The tax on one `item` that is sold for `price`.
    pub fn tax(&self, item: Id<Item>, price: u32, content: &Content) -> u32 {
        let is_free = content.get::<TaxFree>(item).is_some_and(|it| it.0);
        // In millionths, so that 7% of 100 is not rounded down from 6.999….
        let tax = u64::from(price) * (self.tax_percent * 10_000.0).round() as u64 / 1_000_000;
        if is_free { 0 } else { (tax as u32).min(self.most_tax.unwrap_or(u32::MAX)) }
    }
}

/// With `true`, the market takes no tax when the item is sold.
#[derive(Deserialize)]
#[serde(transparent)]
struct TaxFree(bool);

impl Section for TaxFree {
    type Of = Item;
}

/// Action: something done at the open market. A price is for one unit, and an order is named by its number.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum MarketAction {
    /// Lists the items whose names hold this text. With none, it lists those that had the latest orders.
    Search(String),
    /// Shows the orders and the past prices of an item.
    Look(Id<Item>),
    /// Offers to buy so many of an item, at this price or less. The coins are taken now.
    Buy(Id<Item>, u32, u32),
    /// Offers to sell so many of an item, at this price or more. They are taken now.
    Sell(Id<Item>, u32, u32),
    /// Takes what an order has earned so far.
    Collect(u64),
    /// Ends an order, and takes all that it holds.
    Cancel(u64),
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_settings::<MarketSettings>("market")
        .declare_section::<TaxFree>("tax_free")
        .declare_action(
            "social.market",
            "Searches the market, or places, collects or cancels an order.",
            handle,
        )
        .add_plugins((screen::plugin, orders::plugin));
}

fn handle(
    In(Request { player, action, .. }): In<Request<MarketAction>>,
    world: &mut World,
) -> Verdict {
    world.get::<MarketScreen>(player).ok_or(Refusal::new("You are not at the market."))?;
    match action {
        MarketAction::Search(text) => screen::search(world, player, &text),
        MarketAction::Look(item) => screen::look(world, player, item),
        MarketAction::Buy(item, count, price) => {
            orders::place(world, player, OrderSide::Buy, Stack::new(item, count), price)
        }
        MarketAction::Sell(item, count, price) => {
            orders::place(world, player, OrderSide::Sell, Stack::new(item, count), price)
        }
        MarketAction::Collect(number) => orders::collect(world, player, number, false),
        MarketAction::Cancel(number) => orders::collect(world, player, number, true),
    }?;
    refresh::<MarketScreen>(world, player);
    Ok(())
}

fn not_traded() -> Refusal {
    Refusal::new("That cannot be traded.")
}
