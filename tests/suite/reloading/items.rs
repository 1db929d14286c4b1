use super::*;

fn ruby(fields: &str) -> String {
    format!(r#"(items: {{"ruby": (name: "Ruby", {fields})}})"#)
}

fn held(game: &TestGame, client: TestClient, item: Id<Item>) -> u32 {
    game.seen::<ItemOverflow>(client).count(item)
}

#[test]
fn a_removed_item_is_held_until_it_is_back() {
    let (mut game, ada) = TestGame::start(&ruby("equip: (slot: Ring)"));
    game.arm(ada, "ruby", 1);
    game.give(ada, "ruby", 2);
    let id = game.id("ruby");

    game.reload("()");
    assert!(game.seen::<Inventory>(ada).is_empty() && game.seen::<Equipment>(ada).is_empty());
    assert_eq!(held(&game, ada, id), 3);
    assert_eq!(game.last_notice(ada), "Some of your items have changed, and are held for you.");

    game.reload(&ruby(""));
    game.send(ada, Reclaim);
    assert_eq!(game.carried(ada, "ruby"), 3);
}

#[test]
fn a_renamed_item_stays_where_it_is() {
    let (mut game, ada) = TestGame::start(&ruby(""));
    game.give(ada, "ruby", 2);
    game.reload(r#"(settings: (renames: {"item": {"ruby": "garnet"}}), items: {"garnet": (name: "Garnet")})"#);
    assert_eq!(game.carried(ada, "garnet"), 2);
    assert_eq!(name_on_client(&game, ada, "ruby"), None);
}

#[test]
fn what_no_longer_stacks_or_cannot_be_worn_there_is_held() {
    let (mut game, ada) = TestGame::start(&ruby("stackable: true, equip: (slot: Ring)"));
    game.arm(ada, "ruby", 5);
    game.give(ada, "ruby", 40);

    game.reload(&ruby("equip: (slot: Neck)"));
    assert_eq!((game.carried(ada, "ruby"), held(&game, ada, game.id("ruby"))), (1, 44));
    assert!(game.seen::<Equipment>(ada).is_empty());
}

#[test]
fn a_shield_comes_off_when_the_weapon_needs_both_hands() {
    let (mut game, ada) = TestGame::start(&ruby("equip: (slot: Weapon)"));
    game.arm(ada, "ruby", 1);
    game.arm(ada, "shield", 1);
    game.reload(&ruby("equip: (slot: Weapon, two_handed: true)"));
    assert_eq!((held(&game, ada, game.id("shield")), held(&game, ada, game.id("ruby"))), (1, 0));
}

#[test]
fn a_changed_item_calls_off_the_trades_that_hold_it_and_no_others() {
    let (mut game, ada) = TestGame::start(&ruby("value: 900"));
    let [bob, cy, di] =
        [("Bob", 1), ("Cy", 3), ("Di", 4)].map(|(name, x)| game.join_at(name, tile(x, 0)));
    for (giver, taker, item) in [(ada, bob, "ruby"), (cy, di, "gem")] {
        game.give(giver, item, 1);
        game.interact(giver, "items.ask_to_trade", game.id_of(taker));
        game.interact(taker, "items.ask_to_trade", game.id_of(giver));
        game.send(giver, TradeAction::Offer(game.held(giver, item), 1));
    }

    game.reload(&ruby("value: 1"));
    assert_eq!([ada, bob, cy, di].map(|it| game.has::<Trading>(it)), [false, false, true, true]);
    assert_eq!((game.last_notice(bob), game.carried(ada, "ruby")), ("The trade is off.", 1));
}

#[test]
fn an_edited_shop_shows_its_new_stock_at_once() {
    let shop = |stock: &str| {
        format!(
            r#"(props: {{"grocer": (name: "Grocer", shop: "grocer")}},
            shops: {{"grocer": (name: "Grocer", currency: "coins", stock: [{stock}])}})"#
        )
    };
    let (mut game, ada) = TestGame::start(&shop(r#"(item: "jam", count: 3)"#));
    let keeper = game.spawn("grocer", tile(0, 1));
    game.open::<ShopScreen>(ada, "items.open_shop", keeper);

    game.reload(&shop(r#"(item: "jam", count: 3), (item: "gem", count: 4)"#));
    assert_eq!(game.seen::<ShopScreen>(ada).stock, [game.stack("jam", 3), game.stack("gem", 4)]);
}

#[test]
fn what_the_map_lays_out_follows_its_blueprint_and_its_item() {
    let nest = |name: &str, fields: &str| {
        format!(
            r#"(items: {{"egg": (name: "{name}")}}, props: {{"nest": (name: "Nest", {fields})}})"#
        )
    };
    let lays = r#"lays: (item: "egg", respawn: 5)"#;
    let (mut game, ada) = TestGame::start(&nest("Egg", lays));
    game.spawn("nest", tile(1, 0));
    game.ticks(2);
    let piles = |game: &TestGame| -> Vec<_> {
        game.in_view::<Pile>(ada).iter().map(|it| it.get::<Name>().unwrap().to_string()).collect()
    };

    game.reload(&nest("Blue egg", lays));
    assert_eq!(piles(&game), ["Blue egg"]);
    game.reload(&nest("Blue egg", ""));
    assert_eq!(piles(&game), [""; 0]);
}

#[test]
fn a_removed_item_that_is_picked_up_is_held() {
    let (mut game, ada) = TestGame::start(&ruby(""));
    let id = game.id("ruby");
    game.give(ada, "ruby", 1);
    game.send(ada, UseItem::new(game.held(ada, "ruby"), "items.drop"));
    game.reload("()");

    let pile = *game.in_view::<Pile>(ada)[0].get::<EntityId>().unwrap();
    game.interact(ada, "items.take", pile);
    assert!(game.seen::<Inventory>(ada).is_empty());
    assert_eq!(held(&game, ada, id), 1);
}
