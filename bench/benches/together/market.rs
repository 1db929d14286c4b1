//! New orders that meet a book of 10,000, and one of 100,000. All are for one item.

use std::path::Path;

use bevy::prelude::*;
use tickrealm::{core::Dice, prelude::*, social::MarketScreen};
use tickrealm_bench::{Report, Stage, in_turns};

use crate::{open, settle, use_ability};

const ORDERS_EACH: usize = 32;
const BUYERS: usize = 50;
const ROUNDS: usize = 30;
const HIGHEST_PRICE: u32 = 10_000;

const CONTENT: &str = r#"(
    settings: (market: (orders: 32, tax_percent: 2), realm: (waiting: 5000)),
    grounds: {"grass": ()},
    terrains: {"field": (seed: 1, origin: (0, 0), size: (9, 9), bands: [(ground: "grass")])},
    items: {"coins": (name: "Coins", stackable: true), "ore": (name: "Ore", stackable: true)},
    players: {"player": (name: "Trader", start: (0, 0), carries: [(item: "coins", count: 9000000), (item: "ore", count: 99)])},
    abilities: {"trade": (name: "Trade", on_bar: [], then: [OpenMarket])},
)"#;

fn ore(stage: &Stage) -> Id<Item> {
    stage.server.world().resource::<Content>().id("ore").expect("it is defined")
}

/// Has players place orders to sell, so many that `orders` are still open at the end. Only the buyers then stay.
fn fill(orders: usize, folder: &Path) -> Stage {
    let (sellers, mut dice) = ((orders + BUYERS * ROUNDS).div_ceil(ORDERS_EACH), Dice::new(1));
    let mut stage = open(
        ContentSource::default().with_file("game.ron", CONTENT),
        &format!("book{orders}"),
        BUYERS + sellers,
        folder,
    );
    let (trade, ore) = (use_ability(&stage, "trade"), ore(&stage));
    stage.clients.iter_mut().for_each(|it| _ = it.act(&trade));
    (0..3).for_each(|_| settle(&mut stage));
    for _ in 0..ORDERS_EACH {
        stage.clients[BUYERS..]
            .iter_mut()
            .for_each(|it| _ = it.act(&MarketAction::Sell(ore, 1, dice.roll(100..=HIGHEST_PRICE))));
        (0..2).for_each(|_| settle(&mut stage));
    }
    settle(&mut stage);
    assert_eq!(count_orders(&mut stage, true), sellers * ORDERS_EACH);
    stage.clients.truncate(BUYERS);
    let mut players = stage.server.world_mut().query::<&Player>();
    while players.iter(stage.server.world()).count() > BUYERS {
        settle(&mut stage);
    }
    stage
}

fn count_orders(stage: &mut Stage, is_open: bool) -> usize {
    let world = stage.server.world_mut();
    world
        .query::<&MarketScreen>()
        .iter(world)
        .flat_map(|it| &it.orders)
        .filter(|it| it.is_open == is_open)
        .count()
}

/// Each buyer takes the cheapest order. This is the tick, and the commit in which they are matched.
fn buy(stage: &mut Stage) {
    let order = MarketAction::Buy(ore(stage), 1, HIGHEST_PRICE);
    stage.clients.iter_mut().for_each(|it| _ = it.act(&order));
    settle(stage);
}

pub(crate) fn matching(report: Report, folder: &Path) -> Report {
    let [mut small, mut large] = [10_000, 100_000].map(|it| fill(it, folder));
    let times = in_turns(ROUNDS, [&mut || buy(&mut small), &mut || buy(&mut large)]);
    for stage in [&mut small, &mut large] {
        settle(stage);
        assert_eq!(count_orders(stage, false), BUYERS * ROUNDS, "not all were filled");
    }
    let [small, large] = times.map(|it| it.median() / BUYERS as u32);
    report.micros("order_among_10k_us", small).micros("order_among_100k_us", large).ratio(
        "matching_growth",
        large,
        small,
    )
}
