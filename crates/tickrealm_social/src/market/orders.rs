//! Placing, collecting and cancelling orders.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::{Goods, prelude::*};
use tickrealm_online::AccountErased;
use tickrealm_realm::{hand_over, prelude::*};

use super::{
    MarketSettings, OrderSide,
    book::{Book, Fills, Order},
    not_traded,
    prices::PriceHistory,
};
use crate::players::{about_items, announce, permit, tell, uuid_of};

const MARKET: Cause = Cause::new("market");

/// The numbers of a character's orders. Its key is their id.
#[derive(Default, Serialize, Deserialize)]
struct Trader(Vec<u64>);

impl Stored for Trader {
    const KIND: &str = "social.trader";
}

impl Record for Trader {}

pub(super) fn orders_of(realm: &mut RealmTransaction, owner: EntityUuid) -> Verdict<Vec<Order>> {
    let Trader(numbers) = realm.get(&owner.0.to_string())?.unwrap_or_default();
    numbers.into_iter().filter_map(|it| realm.get(&it.to_string()).transpose()).collect()
}

#[derive(Serialize, Deserialize)]
enum MarketNews {
    Placed { side: OrderSide, item: Id<Item>, units: u32, price: u32 },
    Completed { side: OrderSide, item: Id<Item> },
    Collected { side: OrderSide, item: Id<Item>, currency: Id<Item>, fills: Fills },
}

impl Stored for MarketNews {
    const KIND: &str = "social.market_news";
}

impl Parcel for MarketNews {
    fn unpack(&self, items: &mut Transaction, recipient: Entity, goods: Vec<Goods>) -> Verdict {
        let &Self::Collected { currency, fills: Fills { mut tax, .. }, .. } = self else {
            return Ok(());
        };
        for mut goods in goods {
            if tax > 0 && goods.stack().item == currency {
                let paid = goods.split(tax.try_into().unwrap_or(u32::MAX));
                tax -= u64::from(paid.stack().count);
                items.destroy(Cause::new("market tax"), paid);
            }
            hand_over(items, recipient, goods)?;
        }
        Ok(())
    }

    fn arrive(self, world: &mut World, recipient: Option<Entity>) {
        let (Some(player), content) = (recipient, world.resource::<Content>().clone()) else {
            return;
        };
        match self {
            Self::Placed { side, item, units, price } => announce(
                world,
                player,
                "market_order",
                about_order(&content, side, Stack::new(item, units), price),
            ),
            Self::Completed { side, item } => {
                let text = match side {
                    OrderSide::Buy => phrase!("Your order to buy {item} is complete."),
                    OrderSide::Sell => phrase!("Your order to sell {item} is complete."),
                };
                tell(world, player, text.with("item", phrase!(Item::name_of(item, &content))));
            }
            Self::Collected {
                side, item, fills: Fills { units: units @ 1.., coins, tax }, ..
            } => {
                let context = about_items(&content, item, units)
                    .with_number("coins", coins.cast_signed())
                    .with_number("tax", tax.cast_signed());
                announce(
                    world,
                    player,
                    if side == OrderSide::Buy { "market_buy" } else { "market_sell" },
                    context,
                );
            }
            Self::Collected { .. } => {}
        }
    }
}

fn about_order(content: &Content, side: OrderSide, stack: Stack, price: u32) -> EffectContext {
    about_items(content, stack.item, stack.count)
        .with_number("price", price)
        .with_number("buys", side == OrderSide::Buy)
}

pub(super) fn plugin(app: &mut App) {
    app.declare_parcel::<MarketNews>()
        .add_observer(erase_orders)
        .declare_guarded(&["market.buy", "market.sell"])
        // Event `market_order`: the subject placed an order at the market. `price` is for one unit, and `buys` is 1 for
        //   an order to buy.
        .declare_event("market_order", &["item", "count", "price", "buys"])
        // Event `market_buy`: the subject collected items that they had bought at the market. `coins` is what they
        //   paid.
        .declare_event("market_buy", &["item", "count", "coins", "tax"])
        // Event `market_sell`: the subject collected the coins of a sale at the market. `coins` is the sum before
        //   `tax`.
        .declare_event("market_sell", &["item", "count", "coins", "tax"]);
}

fn erase_orders(erased: On<AccountErased>, mut commands: Commands) {
    let owner = erased.0;
    let task = RealmTask::new(move |realm| {
        for order in orders_of(realm, owner)? {
            realm.remove::<Order>(&order.number.to_string())?;
            realm.discard(order.held)?;
            realm.discard(order.proceeds)?;
        }
        realm.remove::<Trader>(&owner.0.to_string())
    });
    commands.queue(move |world: &mut World| task.queue(world));
}

pub(super) fn place(
    world: &mut World,
    player: Entity,
    side: OrderSide,
    stack: Stack,
    price: u32,
) -> Verdict {
    let (settings, content, owner) = (
        *world.resource::<MarketSettings>(),
        world.resource::<Content>().clone(),
        uuid_of(world, player),
    );
    let Stack { item, count: wanted, .. } = stack;
    let currency = settings
        .currency(&content)
        .filter(|_| settings.trades(item, &content))
        .ok_or_else(not_traded)?;
    let Some(total) = wanted.checked_mul(price).filter(|it| (1..=Stack::MAX).contains(it)) else {
        return Err(phrase!(
            "The count times the price must be from 1 to {limit}.",
            limit = Stack::MAX
        )
        .into());
    };
    permit(
        world,
        player,
        if side == OrderSide::Buy { "market.buy" } else { "market.sell" },
        &about_order(&content, side, stack, price),
    )?;

    let task = RealmTask::new(move |realm| {
        let (key, book) = (owner.0.to_string(), Book::new(item, currency, &content));
        let mut trader = realm.get::<Trader>(&key)?.unwrap_or_default();
        if trader.0.len() >= settings.orders.into() {
            return Err(phrase!(
                "You can have at most {limit} orders. Collect or cancel one.",
                limit = settings.orders
            )
            .into());
        }
        let (number, held, proceeds) =
            (realm.next_number(), std::mem::take(realm.carried()), default());
        let mut order = Order {
            number,
            owner,
            side,
            book,
            item,
            currency,
            price,
            wanted,
            filled: 0,
            is_open: true,
            held,
            proceeds,
            uncollected: default(),
        };
        let matches = order.match_up(realm, |price| settings.tax(item, price, &content))?;
        order.save(realm)?;
        trader.0.push(number);
        realm.put(&key, &trader)?;
        PriceHistory::record(realm, &order, &matches)?;
        for other in matches.iter().filter_map(|it| it.completes) {
            realm.post(other, &MarketNews::Completed { side: side.other(), item }, default())?;
        }
        realm.post(owner, &MarketNews::Placed { side, item, units: wanted, price }, default())?;
        Ok(!order.is_open && order.filled < wanted)
    });
    let task = task.then(|world, player, is_cut_short| {
        player.filter(|_| is_cut_short).into_iter().for_each(|it| {
            tell(
                world,
                it,
                phrase!(
                    "Your order met too many others at once. Collect it, and order the rest again."
                ),
            )
        });
    });
    task.because(MARKET).start_with(world, player, |items| match side {
        OrderSide::Buy => take_plain(items, player, Stack::new(currency, total)),
        OrderSide::Sell => take_plain(items, player, stack),
    })
}

/// Notes go first. An item with data is unlike others of its kind, so it is never taken.
fn take_plain(items: &mut Transaction, player: Entity, stack: Stack) -> Verdict<Vec<Goods>> {
    let (bag, notes) = (Inventory::of(player), Stack { noted: true, ..stack });
    let noted = items.view(bag)?.count_plain(notes).min(stack.count);
    if items.view(bag)?.count_plain(stack) < stack.count - noted {
        if items.view(bag)?.unique_items().any(|it| it.1.item == stack.item) {
            return Err(Refusal::new("An item that is one of a kind cannot be sold here."));
        }
        let name = phrase!(Item::name_of(stack.item, items.content()));
        return Err(phrase!("You need {count} × {item}.", count = stack.count, item = name).into());
    }
    Ok(vec![
        items.take(bag, notes.with_count(noted))?,
        items.take(bag, stack.with_count(stack.count - noted))?,
    ])
}

pub(super) fn collect(world: &mut World, player: Entity, number: u64, cancels: bool) -> Verdict {
    let owner = uuid_of(world, player);
    let task = RealmTask::new(move |realm| {
        let order = realm.get::<Order>(&number.to_string())?.filter(|it| it.owner == owner);
        let mut order = order.ok_or(Refusal::new("That is no longer there."))?;
        if cancels {
            order.close();
        } else if order.proceeds.is_empty() {
            return Err(Refusal::new("There is nothing to collect yet."));
        }
        let (cargo, fills) =
            (std::mem::take(&mut order.proceeds), std::mem::take(&mut order.uncollected));
        if order.is_open {
            order.save(realm)?;
        } else {
            let key = owner.0.to_string();
            let mut trader = realm.get::<Trader>(&key)?.unwrap_or_default();
            trader.0.retain(|&it| it != number);
            realm.put(&key, &trader)?;
            realm.remove::<Order>(&number.to_string())?;
        }
        realm.post(
            owner,
            &MarketNews::Collected {
                side: order.side,
                item: order.item,
                currency: order.currency,
                fills,
            },
            cargo,
        )
    });
    task.because(MARKET).start(world, player)
}
