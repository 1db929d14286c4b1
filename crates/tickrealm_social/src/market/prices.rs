//! What each item has sold for.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_realm::prelude::*;

use super::book::{Book, Match, Order};

const DAYS_KEPT: usize = 30;
/// The list of all items, those with the latest orders first.
const ACTIVE: &str = "active";

/// The trades in one item on one day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub struct DayPrices {
    /// The days since 1970, in UTC.
    pub day: u64,
    /// How many were sold.
    pub units: u64,
    /// What they were sold for, together.
    pub coins: u64,
    /// The lowest price.
    pub low: u32,
    /// The highest price.
    pub high: u32,
}

impl DayPrices {
    /// The mean price, rounded down.
    pub fn mean(self) -> u64 {
        self.coins / self.units.max(1)
    }
}

/// Its key is the name of its book.
#[derive(Serialize, Deserialize)]
pub(super) struct PriceHistory {
    latest_order: u64,
    pub(super) item: Id<Item>,
    pub(super) last_price: Option<u32>,
    /// The last 30 days with trades, oldest first.
    pub(super) days: Vec<DayPrices>,
}

impl Stored for PriceHistory {
    const KIND: &str = "social.prices";
}

impl Record for PriceHistory {
    fn place(&self) -> Option<ListPlace> {
        Some(ListPlace { list: ACTIVE.to_owned(), rank: -self.latest_order.cast_signed(), tie: 0 })
    }
}

impl PriceHistory {
    pub(super) fn of(realm: &mut RealmTransaction, book: &Book, item: Id<Item>) -> Verdict<Self> {
        Ok(realm.get(&book.0)?.unwrap_or(Self {
            latest_order: 0,
            item,
            last_price: None,
            days: Vec::new(),
        }))
    }

    pub(super) fn active_items(realm: &mut RealmTransaction, most: u32) -> Verdict<Vec<Id<Item>>> {
        Ok(realm
            .list::<Self>(ACTIVE, i64::MIN..=i64::MAX, most)?
            .into_iter()
            .map(|it| it.1.item)
            .collect())
    }

    pub(super) fn record(
        realm: &mut RealmTransaction,
        order: &Order,
        matches: &[Match],
    ) -> Verdict {
        let (mut history, day) = (Self::of(realm, &order.book, order.item)?, realm.now() / 86_400);
        for &Match { units, price, .. } in matches {
            // Another server's clock may be a little behind.
            if history.days.last().is_none_or(|it| it.day < day) {
                history.days.push(DayPrices { day, units: 0, coins: 0, low: price, high: price });
            }
            if let Some(today) = history.days.last_mut() {
                today.units = today.units.saturating_add(units.into());
                today.coins = today.coins.saturating_add(u64::from(units) * u64::from(price));
                (today.low, today.high) = (today.low.min(price), today.high.max(price));
            }
            history.last_price = Some(price);
        }
        history.days.drain(..history.days.len().saturating_sub(DAYS_KEPT));
        history.latest_order = order.number;
        realm.put(&order.book.0, &history)
    }
}
