//! What a player sees at the market.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_realm::prelude::*;

use super::{
    DayPrices, MarketSettings, OrderSide,
    book::{Book, Order},
    not_traded,
    orders::orders_of,
    prices::PriceHistory,
};
use crate::{
    counter::{Counter, declare_counter},
    players::uuid_of,
    screens::{RealmScreen, declare_realm_screen},
};

const MAX_FOUND: u32 = 10;
const MAX_SEARCH_CHARS: usize = 40;
/// The best prices are summed from this many orders, and this many are shown.
const DEPTH: (u32, usize) = (30, 5);

/// A player who has the market open, and what they see of it.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
#[non_exhaustive]
pub struct MarketScreen {
    /// Their own orders, oldest first.
    pub orders: Vec<OrderView>,
    /// What they have searched for.
    pub search: String,
    /// The first 10 items that were found.
    pub found: Vec<MarketListing>,
    /// The item that they are looking at.
    pub chosen: Option<ItemMarket>,
}

/// One of a player's own orders.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub struct OrderView {
    /// What actions name it by.
    pub number: u64,
    /// Whether it buys or sells.
    pub side: OrderSide,
    /// What.
    pub item: Id<Item>,
    /// Its limit, for one unit.
    pub price: u32,
    /// How many it is for.
    pub count: u32,
    /// How many have been traded.
    pub filled: u32,
    /// Whether it can still be matched.
    pub is_open: bool,
    /// What collecting it would give, after tax.
    pub to_collect: Vec<Stack>,
}

/// An item that a search has found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub struct MarketListing {
    /// Which item.
    pub item: Id<Item>,
    /// The most that anyone offers to pay.
    pub best_buy: Option<u32>,
    /// The least that anyone asks.
    pub best_sell: Option<u32>,
}

/// The market for one item.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub struct ItemMarket {
    /// Which item.
    pub item: Id<Item>,
    /// The best prices that buyers offer, each with how many are wanted.
    pub buys: Vec<(u32, u64)>,
    /// The best prices that sellers ask, each with how many are on offer.
    pub sells: Vec<(u32, u64)>,
    /// What it last sold for.
    pub last_price: Option<u32>,
    /// The last 30 days with trades, oldest first.
    pub history: Vec<DayPrices>,
}

impl From<Order> for OrderView {
    fn from(mut order: Order) -> Self {
        let _tax = order.proceeds.take(order.currency, order.uncollected.tax);
        let Order { number, side, item, price, wanted: count, filled, is_open, .. } = order;
        Self {
            number,
            side,
            item,
            price,
            count,
            filled,
            is_open,
            to_collect: order.proceeds.iter().map(|it| it.0).collect(),
        }
    }
}

fn levels(orders: &[Order]) -> Vec<(u32, u64)> {
    let level = |same: &[Order]| {
        (same[0].price, same.iter().map(|it| u64::from(it.wanted - it.filled)).sum())
    };
    orders.chunk_by(|one, other| one.price == other.price).take(DEPTH.1).map(level).collect()
}

impl RealmScreen for MarketScreen {
    fn load(&self, world: &World, player: Entity) -> RealmTask<Self> {
        let (owner, asked, content) =
            (uuid_of(world, player), self.clone(), world.resource::<Content>().clone());
        let settings = *world.resource::<MarketSettings>();
        RealmTask::new(move |realm| {
            let currency = settings.currency(&content).ok_or_else(Refusal::unavailable)?;
            let mut screen = Self {
                orders: orders_of(realm, owner)?.into_iter().map(OrderView::from).collect(),
                search: asked.search.clone(),
                ..default()
            };
            if let Some(&ItemMarket { item, .. }) = asked.chosen.as_ref() {
                let book = Book::new(item, currency, &content);
                let (buys, sells) = (
                    levels(&book.best(realm, OrderSide::Buy, DEPTH.0)?),
                    levels(&book.best(realm, OrderSide::Sell, DEPTH.0)?),
                );
                let PriceHistory { last_price, days: history, .. } =
                    PriceHistory::of(realm, &book, item)?;
                screen.chosen = Some(ItemMarket { item, buys, sells, last_price, history });
                return Ok(screen);
            }
            let items = if asked.search.is_empty() {
                PriceHistory::active_items(realm, MAX_FOUND)?
            } else {
                asked.found.iter().map(|it| it.item).collect()
            };
            for item in items.into_iter().filter(|&it| settings.trades(it, &content)) {
                let mut best = |side| {
                    Ok::<_, Refusal>(
                        Book::new(item, currency, &content)
                            .best(realm, side, 1)?
                            .first()
                            .map(|it| it.price),
                    )
                };
                screen.found.push(MarketListing {
                    item,
                    best_buy: best(OrderSide::Buy)?,
                    best_sell: best(OrderSide::Sell)?,
                });
            }
            Ok(screen)
        })
    }

    fn updated(&self, loaded: Self) -> Option<Self> {
        let item = |it: &Self| it.chosen.as_ref().map(|it| it.item);
        (self.search == loaded.search && item(self) == item(&loaded)).then_some(loaded)
    }
}

impl Counter for MarketScreen {
    const FIELD: &str = "market";
    const EFFECT: &str = "OpenMarket";
    const VERB: &str = "social.open_market";
    const DESCRIPTION: &str = "Opens the market.";
    const LABEL: &str = translatable_verb("Market");

    fn check(world: &World, _: Entity) -> Verdict {
        let currency = world.resource::<MarketSettings>().currency(world.resource());
        currency.map(drop).ok_or(Refusal::new(
            "The market has no money to trade in (the setting `market.currency`).",
        ))
    }

    fn open(world: &mut World, player: Entity, anchor: Option<EntityId>) -> Verdict {
        Self::open_and_load(world, player, anchor)
    }
}

pub(super) fn plugin(app: &mut App) {
    declare_realm_screen::<MarketScreen>(app, "social.market_screen", "social.refresh_market");
    declare_counter::<MarketScreen>(app);
}

pub(super) fn search(world: &mut World, player: Entity, text: &str) -> Verdict {
    let search =
        if text.trim().is_empty() { "" } else { plain_text(text, MAX_SEARCH_CHARS)? }.to_owned();
    Realm::count_request(world, player)?;
    let (content, settings, wanted) =
        (world.resource::<Content>(), world.resource::<MarketSettings>(), search.to_lowercase());
    let traded =
        content.iter::<Item>().filter(|it| !wanted.is_empty() && settings.trades(it.0, content));
    let named = traded.map(|(id, it)| {
        (PlayerLanguage::translate(world.entity(player), phrase!(&it.name)).to_lowercase(), id)
    });
    let mut matching: Vec<_> = named.filter(|it| it.0.contains(&wanted)).collect();
    // The shortest names are the nearest to what was typed.
    matching.sort_by(|one, other| (one.0.len(), &one.0).cmp(&(other.0.len(), &other.0)));
    let found = matching
        .into_iter()
        .take(MAX_FOUND as usize)
        .map(|it| MarketListing { item: it.1, best_buy: None, best_sell: None })
        .collect();
    let mut screen = world.get_mut::<MarketScreen>(player).ok_or_else(Refusal::unavailable)?;
    (screen.search, screen.found, screen.chosen) = (search, found, None);
    Ok(())
}

pub(super) fn look(world: &mut World, player: Entity, item: Id<Item>) -> Verdict {
    world
        .resource::<MarketSettings>()
        .trades(item, world.resource())
        .then_some(())
        .ok_or_else(not_traded)?;
    Realm::count_request(world, player)?;
    let mut screen = world.get_mut::<MarketScreen>(player).ok_or_else(Refusal::unavailable)?;
    screen.chosen = Some(ItemMarket {
        item,
        buys: Vec::new(),
        sells: Vec::new(),
        last_price: None,
        history: Vec::new(),
    });
    Ok(())
}
