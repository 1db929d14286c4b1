use super::*;

fn trader(town: &mut Town, name: &str, world: usize, goods: &[(&str, u32)]) -> Who {
    let who = town.join_with(name, world, goods);
    town.uses(who, OPEN_MARKET, "exchange");
    who
}

fn orders(town: &Town, who: Who) -> Vec<OrderView> {
    town.seen::<MarketScreen>(who).orders.clone()
}

/// Cancels all orders, and returns the gems and coins that the player then has.
fn cash_out(town: &mut Town, who: Who) -> [u32; 2] {
    orders(town, who).into_iter().for_each(|it| town.does(who, MarketAction::Cancel(it.number)));
    ["gem", "coins"].map(|it| town.owned(who, it))
}

on_both! {
    fn orders_match_by_price_then_time_in_part_across_worlds_and_while_their_owner_is_away(database) {
        let events = telling(&["market_buy", "market_sell"], "{event.count} {event.coins}");
        let mut town = Town::new(database, &events, &[]);
        let gem = town.id("gem");
        for (name, price) in [("Ada", 100), ("Bob", 100), ("Cy", 80), ("Dee", 130)] {
            let seller = trader(&mut town, name, MAIN, &[("gem", 3)]);
            town.does(seller, MarketAction::Sell(gem, 3, price));
        }
        town.crash(MAIN);
        let eve = trader(&mut town, "Eve", EAST, &[("coins", 1_000)]);
        town.does(eve, MarketAction::Buy(gem, 7, 120));
        assert_eq!(cash_out(&mut town, eve), [7, 1_000 - 3 * 80 - 4 * 100]);
        town.assert_told(eve, "market_buy 7 640");

        town.does(eve, MarketAction::Look(gem));
        let shown = town.seen::<MarketScreen>(eve).chosen.clone().unwrap();
        assert_eq!((shown.sells, shown.last_price), (vec![(100, 2), (130, 3)], Some(100)));
        assert_eq!(shown.history.iter().map(|it| (it.units, it.low, it.high, it.mean())).collect::<Vec<_>>(), [(7, 80, 100, 91)]);
        for (name, after_tax) in [("Ada", [0, 270]), ("Bob", [2, 90]), ("Cy", [0, 216]), ("Dee", [3, 0])] {
            let seller = trader(&mut town, name, EAST, &[]);
            assert_eq!(cash_out(&mut town, seller), after_tax, "{name}");
        }
        assert_eq!((town.totals()["gem"], town.totals()["coins"]), (12, 1_000 - 64));
    }

    fn a_match_that_races_a_cancellation_or_a_crash_happens_whole_or_not_at_all(database) {
        let mut town = Town::new(database, "", &[]);
        let (gem, ada) = (town.id("gem"), trader(&mut town, "Ada", MAIN, &[("gem", 10)]));
        let mut bob = trader(&mut town, "Bob", EAST, &[("coins", 100)]);
        for (step, crashes) in (0..4).flat_map(|it| [(it, false), (it, true)]) {
            town.does(ada, MarketAction::Sell(gem, 1, 9));
            town.game(bob).act(bob.1, MarketAction::Buy(gem, 1, 9));
            town.ticks(step);
            if crashes {
                town.crash(EAST);
                bob = trader(&mut town, "Bob", EAST, &[]);
            }
            let ([kept, earned], [bought, left]) = (cash_out(&mut town, ada), cash_out(&mut town, bob));
            assert_eq!((kept + bought, earned + left, earned), (10, 100, 9 * bought));
        }
        assert!((1..8).contains(&town.owned(bob, "gem")) && town.totals()["gem"] == 10);
    }
}

#[test]
fn a_waiting_buyer_sets_the_price_and_can_collect_a_part() {
    let mut town = Town::new(Backend::Sqlite, "", &[]);
    let (gem, ada) = (town.id("gem"), trader(&mut town, "Ada", MAIN, &[("coins", 500)]));
    let bob = trader(&mut town, "Bob", EAST, &[("gem", 2)]);
    town.does(ada, MarketAction::Buy(gem, 5, 100));
    town.does(bob, MarketAction::Sell(gem, 2, 1));
    town.settle();
    let order = orders(&town, ada).remove(0);
    assert_eq!((order.filled, order.is_open), (2, true));
    assert_eq!(town.answer(bob, MarketAction::Cancel(order.number)), "That is no longer there.");
    town.does(ada, MarketAction::Collect(order.number));
    assert_eq!((town.owned(ada, "gem"), town.owned(ada, "coins")), (2, 0));
    assert_eq!([ada, bob].map(|it| cash_out(&mut town, it)), [[2, 300], [0, 180]]);
}

#[test]
fn a_search_finds_what_can_be_traded_with_its_best_prices() {
    let mut town = Town::new(Backend::Sqlite, "", &[]);
    let ada = trader(&mut town, "Ada", MAIN, &[("berry", 2), ("coins", 9)]);
    town.does(ada, MarketAction::Sell(town.id("berry"), 2, 7));
    town.does(ada, MarketAction::Buy(town.id("berry"), 1, 8));
    for (text, found) in
        [("ERR", vec![(town.id("berry"), Some(8), Some(7))]), ("keeps", vec![]), ("%", vec![])]
    {
        town.does(ada, MarketAction::Search(text.into()));
        let listed = town
            .seen::<MarketScreen>(ada)
            .found
            .iter()
            .map(|it| (it.item, it.best_buy, it.best_sell));
        assert_eq!(listed.collect::<Vec<_>>(), found, "nobody trades with themselves");
    }
}

#[test]
fn an_order_that_is_unfit_or_over_the_limit_is_refused_without_loss() {
    let veto = r#"vetoes: {"no": (forbids: ["market.sell"], when: [Is("event.price > 900")], says: "Too dear.")}"#;
    let mut town = Town::new(Backend::Sqlite, veto, &[MAKE_CUP]);
    town.set::<MarketSettings>(|it| it.orders = 1);
    let ada = trader(&mut town, "Ada", MAIN, &[("gem", 3), ("keepsake", 1), ("coins", 50)]);
    town.cast(ada, 0);
    town.uses(ada, OPEN_MARKET, "exchange");
    let [gem, keepsake, coins, cup] = ["gem", "keepsake", "coins", "cup"].map(|it| town.id(it));
    town.does(ada, MarketAction::Sell(gem, 1, 5));
    for (action, refusal) in [
        (MarketAction::Sell(gem, 1, 5), "You can have at most 1 orders."),
        (MarketAction::Sell(gem, 3, 5), "You need 3 × Gem."),
        (MarketAction::Sell(cup, 1, 5), "An item that is one of a kind"),
        (MarketAction::Sell(gem, 1, 901), "Too dear."),
        (MarketAction::Sell(keepsake, 1, 5), "That cannot be traded."),
        (MarketAction::Buy(coins, 1, 1), "That cannot be traded."),
        (MarketAction::Buy(Id::from_index(9_999), 1, 1), "That cannot be traded."),
        (MarketAction::Buy(gem, 0, 5), "The count times the price"),
        (MarketAction::Buy(gem, 65_536, 65_536), "The count times the price"),
        (MarketAction::Buy(gem, 2, 26), "You need 52 × Coins."),
    ] {
        let answer = town.answer(ada, action);
        assert!(answer.starts_with(refusal), "{answer}");
    }
    assert_eq!(cash_out(&mut town, ada), [3, 50]);
    town.does(ada, Walk(tile(5, 5)));
    assert_eq!(town.answer(ada, MarketAction::Buy(gem, 1, 1)), "You are not at the market.");
}
