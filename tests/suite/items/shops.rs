use super::*;

const GROCER: &str = r#"(
    props: {"grocer": (name: "Grocer", shop: "grocer")},
    items: {"salt": (name: "Salt", value: 3, stackable: true)},
    shops: {"grocer": (
        name: "Grocer", currency: "coins", prices: (asks: 1000, pays: 1000, change: 0),
        stock: [(item: "salt", count: 2000000000)],
    )},
)"#;

fn visit(game: &mut TestGame, client: TestClient, keeper: &str) {
    let keeper = game.spawn(keeper, game.at(client).offset(0, 1));
    game.open::<ShopScreen>(client, "items.open_shop", keeper);
}

fn stock(game: &TestGame, client: TestClient, item: &str) -> Option<u32> {
    let shelves = &game.seen::<ShopScreen>(client).stock;
    shelves.iter().find(|stack| stack.item == game.id(item)).map(|stack| stack.count)
}

#[test]
fn each_one_bought_costs_more_until_the_money_or_the_stock_runs_out() {
    let (mut game, ada) = TestGame::start("");
    game.give(ada, "coins", 400);
    visit(&mut game, ada, "stall");
    let buy = ShopAction::Buy(game.id("sword"), 99);

    game.send(ada, buy);
    assert_eq!(
        (game.carried(ada, "sword"), game.carried(ada, "coins")),
        (3, 400 - 130 - 133 - 136)
    );
    assert_eq!(game.refused(ada, buy), "You cannot afford that.");

    game.give(ada, "coins", 999);
    game.send(ada, buy);
    assert_eq!((game.carried(ada, "sword"), game.carried(ada, "coins")), (5, 1_000 - 139 - 142));
    assert_eq!(stock(&game, ada, "sword"), Some(0));
    assert_eq!(game.refused(ada, buy), "The shop has none of that.");
}

#[test]
fn each_one_sold_fetches_less_and_everyone_sees_it_on_the_shelf() {
    let (mut game, ada) = TestGame::start("");
    let bob = game.join_at("Bob", tile(5, 0));
    give_notes(&mut game, ada, "gem", 3);
    visit(&mut game, ada, "stall");
    visit(&mut game, bob, "stall");

    game.send(ada, ShopAction::Sell(game.held(ada, "gem"), 99));
    assert_eq!(slots(&game, ada), [(0, game.stack("coins", 200 + 185 + 170))]);
    assert_eq!(stock(&game, bob, "gem"), Some(3));
}

#[test]
fn an_amount_whose_price_would_wrap_buys_only_what_is_paid_for() {
    let (mut game, ada) = TestGame::start(GROCER);
    game.give(ada, "coins", 2);
    visit(&mut game, ada, "grocer");
    let buy = ShopAction::Buy(game.id("salt"), 1_431_655_766);
    assert_eq!(game.refused(ada, buy), "You cannot afford that.");

    game.give(ada, "coins", 8);
    game.send(ada, buy);
    assert_eq!((game.carried(ada, "salt"), game.carried(ada, "coins")), (3, 1));
}

#[test]
fn selling_stops_before_the_purse_overflows() {
    let (mut game, ada) = TestGame::start(GROCER);
    game.give(ada, "coins", Stack::MAX - 7);
    game.give(ada, "salt", 10);
    visit(&mut game, ada, "grocer");
    let sell = ShopAction::Sell(game.held(ada, "salt"), 10);

    game.send(ada, sell);
    assert_eq!((game.carried(ada, "salt"), game.carried(ada, "coins")), (8, Stack::MAX - 1));
    assert_eq!(game.refused(ada, sell), "You cannot carry any more money.");
}

#[test]
fn a_customer_with_no_room_is_not_charged() {
    let (mut game, ada) = TestGame::start("");
    game.give(ada, "coins", 500);
    game.fill_inventory(ada);
    visit(&mut game, ada, "stall");
    assert_eq!(game.refused(ada, ShopAction::Buy(game.id("bread"), 1)), NO_ROOM);
}

#[test]
fn no_shop_buys_coins_or_untradeables_and_a_specialist_only_its_own_lines() {
    let (mut game, ada) = TestGame::start(GROCER);
    for (keeper, item) in [("stall", "coins"), ("stall", "keepsake"), ("grocer", "gem")] {
        game.give(ada, item, 1);
        visit(&mut game, ada, keeper);
        let sell = ShopAction::Sell(game.held(ada, item), 1);
        assert_eq!(game.refused(ada, sell), "The shop does not buy that.");
    }
}

#[test]
fn stock_drifts_back_to_the_usual_from_either_side() {
    let (mut game, ada) = TestGame::start("");
    game.give(ada, "gem", 1);
    visit(&mut game, ada, "stall");
    game.act(ada, ShopAction::Sell(game.held(ada, "gem"), 1));
    game.send(ada, ShopAction::Buy(game.id("bread"), 2));

    game.until(10, |game| stock(game, ada, "bread") == Some(9));
    assert_eq!(game.until(20, |game| stock(game, ada, "bread") == Some(10)), 10);
    game.until(100, |game| stock(game, ada, "gem").is_none());
    assert_eq!((game.now().0, stock(&game, ada, "bread")), (100, Some(10)));
}
