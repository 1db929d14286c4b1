use super::*;

on_both! {
    fn an_item_is_traced_through_a_trade_the_ground_and_the_mail(database) {
        let mut town = Town::new(database, "", &[MAKE_CUP]);
        let [ada, bob, cy] = ["Ada", "Bob", "Cy"].map(|it| town.join(it, MAIN));
        let dee = town.join("Dee", EAST);
        town.cast(ada, 0);
        town.trade([(ada, &[("cup", 1)]), (bob, &[])]);
        town.game(bob).use_item(bob.1, "items.drop", "cup");
        town.ticks(110);
        let pile = town.game(cy).piles(cy.1, "cup")[0];
        town.does(cy, Interact::new("items.take", pile));
        town.mail(cy, "Dee", "cup", 1);
        town.uses(dee, OPEN_MAIL, "post_box");
        town.does(dee, MailAction::Take(town.seen::<MailScreen>(dee).letters[0].number));

        let mut trace = town.trace(&[("item", "cup")]);
        // Two worlds' moves within one second have no order.
        trace[4..].sort();
        assert_eq!(trace, [
            "1 -/- > Ada/inventory: effect",
            "1 Ada/inventory > Bob/inventory: trade",
            "1 Bob/inventory > Bob/ground: dropped",
            "1 Bob/ground > Cy/inventory: picked up",
            "1 Cy/inventory > Cy/parcel: mail",
            "1 Cy/parcel > Dee/mailbox: mail",
            "1 Dee/mailbox > Dee/parcel: mail",
            "1 Dee/parcel > Dee/inventory: delivered",
        ]);
        let moves = town.manage("history", &[("player", "bob"), ("item", "cup")])["moves"].clone();
        let traded = &moves[2];
        assert_eq!((moves.as_array().unwrap().len(), &traded["world"]), (3, &json!("main")));
        assert!(traded["data"].as_str().unwrap().contains("maker") && traded["tile"].is_string());
        assert!(traded["time"].as_str().unwrap().starts_with("2026-01-05T12:"));
        town.totals();
    }

    fn a_search_goes_by_time_and_in_pages(database) {
        let mut town = Town::new(database, "", &[]);
        let ada = town.join("Ada", MAIN);
        for count in 1..=5 {
            town.pass_time(3_600);
            town.game(ada).give(ada.1, "coins", count);
        }
        town.settle();
        let counts = |found: &Value| found["moves"].as_array().unwrap().iter().map(|it| it["count"].as_u64().unwrap()).collect::<Vec<_>>();
        let between = [("item", "coins"), ("since", "2026-01-05 14:00"), ("until", "2026-01-05T16:30:00Z")];
        assert_eq!(counts(&town.manage("history", &between)), [4, 3, 2]);
        let first = town.manage("history", &[("player", "Ada"), ("limit", "3")]);
        let second = town.manage("history", &[("player", "Ada"), ("limit", "3"), ("until", first["next"].as_str().unwrap())]);
        assert_eq!((counts(&first), &counts(&second)[..2]), (vec![5, 4, 3], &[2, 1][..]));
        town.is_refused("history", &[("since", "last Tuesday")], "is no time");
        town.is_refused("history", &[("player", "Nobody")], "no account called");
        town.is_refused("history", &[("item", "a\0b")], "printable");
        town.is_refused("history", &[("item", "Coin")], "Did you mean `coins`?");
        town.is_refused("history", &[("limit", "10001")], "from 1 to 10000");
    }

    fn a_move_that_a_crash_undoes_is_not_in_the_history(database) {
        let mut town = Town::new(database, "", &[]);
        let ada = town.join_with("Ada", MAIN, &[("gem", 1)]);
        town.settle();
        let game = town.game(ada);
        let (jam, player) = (game.stack("jam", 1), game.character(ada.1).id());
        game.server_mut().transact(|items| items.produce(Cause::new("test"), Inventory::of(player), jam)).unwrap();
        town.crash(MAIN);
        assert_eq!(["gem", "jam"].map(|it| town.inspected("Ada", it)), [1, 0]);
        assert_eq!(town.trace(&[]), ["1 -/- > Ada/inventory: test"]);
        town.totals();
    }
}

#[test]
fn the_market_names_both_sides() {
    let mut town = Town::new(Backend::Sqlite, "", &[]);
    let (ada, bob) =
        (town.join_with("Ada", MAIN, &[("gem", 2)]), town.join_with("Bob", EAST, &[("coins", 50)]));
    [ada, bob].into_iter().for_each(|it| town.uses(it, OPEN_MARKET, "exchange"));
    town.does(ada, MarketAction::Sell(town.id("gem"), 2, 20));
    town.does(bob, MarketAction::Buy(town.id("gem"), 2, 20));
    let trace = town.trace(&[("player", "Ada")]);
    for line in [
        "2 Ada/market order > Bob/market order: market",
        "40 Bob/parcel > Ada/market order: market",
    ] {
        assert!(trace.iter().any(|it| it == line), "{trace:?}");
    }
}

#[test]
fn a_death_and_an_operators_gift_are_recorded() {
    let mut town = Town::new(Backend::Sqlite, "", &[]);
    let ada = town.join("Ada", MAIN);
    town.game(ada).character(ada.1).insert(Operator);
    town.does(ada, RunCommand("give Ada gem 9 reason: a prize".into()));
    town.game(ada).die(ada.1);
    let trace = town.trace(&[("item", "gem")]);
    assert_eq!(trace[0], "9 -/- > Ada/inventory: operator");
    assert!(trace[1].ends_with(" Ada/inventory > Ada/headstone: death"), "{trace:?}");
    let action = &town.manage("actions", &[("player", "Ada")])["actions"][0];
    assert_eq!(
        [&action["author"], &action["what"], &action["reason"]],
        ["Ada", "/give Ada gem 9", "a prize"]
    );
    town.totals();
}

#[test]
fn two_items_with_data_that_are_swapped_each_have_their_move() {
    let mut town = Town::new(Backend::Sqlite, "", &[MAKE_CUP, &MAKE_CUP.replace("Ada", "Bob")]);
    let [ada, bob] = ["Ada", "Bob"].map(|it| town.join(it, MAIN));
    town.cast(ada, 0);
    town.cast(bob, 1);
    town.trade([(ada, &[("cup", 1)]), (bob, &[("cup", 1)])]);
    let moves = town.manage("history", &[("item", "cup"), ("limit", "2")])["moves"].clone();
    for moved in moves.as_array().unwrap() {
        assert_eq!(moved["why"], "trade");
        assert!(
            moved["data"].as_str().unwrap().contains(moved["from"]["player"].as_str().unwrap())
        );
    }
}

#[test]
fn a_pile_that_is_despawned_leaves_a_trace() {
    let mut town = Town::new(Backend::Sqlite, "", &[]);
    let ada = town.join_with("Ada", MAIN, &[("gem", 1)]);
    town.game(ada).use_item(ada.1, "items.drop", "gem");
    let server = town.game(ada).server_mut();
    let pile = server.query_filtered::<Entity, With<Pile>>().single(server).unwrap();
    server.entity_mut(pile).retire();
    town.settle();
    assert_eq!(town.trace(&[("item", "gem")])[2], "1 Ada/ground > -/-: despawned");
    town.totals();
}
