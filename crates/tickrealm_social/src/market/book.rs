//! Orders, and how a new one is matched with those that wait.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_realm::prelude::*;

/// How many waiting orders are read at first, and the most that one new order is matched with.
const PAGES: [u32; 2] = [4, 200];

/// Whether an order buys or sells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
pub enum OrderSide {
    /// It buys.
    Buy,
    /// It sells.
    Sell,
}

impl OrderSide {
    pub(super) fn other(self) -> Self {
        if self == Self::Buy { Self::Sell } else { Self::Buy }
    }

    /// The best price has the lowest rank.
    fn rank(self, price: u32) -> i64 {
        if self == Self::Buy { -i64::from(price) } else { price.into() }
    }
}

/// The orders for one item, in one currency.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Book(pub(super) String);

impl Book {
    pub(super) fn new(item: Id<Item>, currency: Id<Item>, content: &Content) -> Self {
        Self(format!("{} for {}", content.id_text(item), content.id_text(currency)))
    }

    fn list(&self, side: OrderSide) -> String {
        format!("{} {}", if side == OrderSide::Buy { "buy" } else { "sell" }, self.0)
    }

    /// The best `most` open orders of one side.
    pub(super) fn best(
        &self,
        realm: &mut RealmTransaction,
        side: OrderSide,
        most: u32,
    ) -> Verdict<Vec<Order>> {
        Ok(realm
            .list(&self.list(side), i64::MIN..=i64::MAX, most)?
            .into_iter()
            .map(|it| it.1)
            .collect())
    }
}

/// Its key is its number.
#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    pub(super) number: u64,
    pub(super) owner: EntityUuid,
    pub(super) side: OrderSide,
    pub(super) book: Book,
    pub(super) item: Id<Item>,
    pub(super) currency: Id<Item>,
    pub(super) price: u32,
    pub(super) wanted: u32,
    pub(super) filled: u32,
    pub(super) is_open: bool,
    /// The items to sell, or the coins to buy with.
    pub(super) held: Cargo,
    /// What its owner can collect.
    pub(super) proceeds: Cargo,
    pub(super) uncollected: Fills,
}

/// The sum of some matches.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Fills {
    pub(super) units: u32,
    /// Before tax.
    pub(super) coins: u64,
    /// It is still among the proceeds, and is destroyed as they are collected.
    pub(super) tax: u64,
}

impl Stored for Order {
    const KIND: &str = "social.order";
}

impl Record for Order {
    fn place(&self) -> Option<ListPlace> {
        self.is_open.then(|| ListPlace {
            list: self.book.list(self.side),
            rank: self.side.rank(self.price),
            tie: self.number.cast_signed(),
        })
    }

    fn cargo(&self) -> Vec<&Cargo> {
        vec![&self.held, &self.proceeds]
    }

    fn holder(&self, _: &str) -> (Option<EntityUuid>, String) {
        (Some(self.owner), "market order".to_owned())
    }
}

/// One match of a new order.
pub(super) struct Match {
    pub(super) units: u32,
    pub(super) price: u32,
    /// The owner of the waiting order, if this has completed it.
    pub(super) completes: Option<EntityUuid>,
}

impl Order {
    pub(super) fn save(&self, realm: &mut RealmTransaction) -> Verdict {
        realm.put(&self.number.to_string(), self)
    }

    pub(super) fn close(&mut self) {
        self.proceeds.add(std::mem::take(&mut self.held));
        self.is_open = false;
    }

    /// Matches it with the waiting orders of others, each at that order's price, and saves those. If more would match than
    /// may be read, it is closed, so that no two orders wait that could have traded.
    pub(super) fn match_up(
        &mut self,
        realm: &mut RealmTransaction,
        tax: impl Fn(u32) -> u32,
    ) -> Verdict<Vec<Match>> {
        let (side, mut matches) = (self.side.other(), Vec::new());
        for most in PAGES {
            let waiting = realm.list::<Self>(
                &self.book.list(side),
                i64::MIN..=side.rank(self.price),
                most,
            )?;
            let is_all = waiting.len() < most as usize;
            for (_, mut other) in waiting {
                if self.is_open && other.is_open && other.owner != self.owner {
                    let price = other.price;
                    let units = if side == OrderSide::Sell {
                        trade(self, &mut other, price, tax(price))
                    } else {
                        trade(&mut other, self, price, tax(price))
                    };
                    other.save(realm)?;
                    matches.push(Match {
                        units,
                        price,
                        completes: (!other.is_open).then_some(other.owner),
                    });
                }
            }
            if is_all || !self.is_open {
                return Ok(matches);
            }
        }
        self.close();
        Ok(matches)
    }
}

/// Returns how many units changed hands.
fn trade(buy: &mut Order, sell: &mut Order, price: u32, tax: u32) -> u32 {
    let units = (buy.wanted - buy.filled).min(sell.wanted - sell.filled);
    let times = |each: u32| u64::from(units) * u64::from(each);
    buy.proceeds.add(sell.held.take(sell.item, units.into()));
    sell.proceeds.add(buy.held.take(buy.currency, times(price)));
    buy.proceeds.add(buy.held.take(buy.currency, times(buy.price - price)));
    sell.uncollected.tax += times(tax);
    for order in [buy, sell] {
        order.filled += units;
        order.uncollected.units += units;
        order.uncollected.coins += times(price);
        if order.filled == order.wanted {
            order.close();
        }
    }
    units
}
