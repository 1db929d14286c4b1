use super::*;

fn drop_new(game: &mut TestGame, client: TestClient, item: &str) -> EntityId {
    game.give(client, item, 1);
    game.use_item(client, "items.drop", item);
    game.piles(client, item)[0]
}

#[test]
fn a_dropped_item_is_its_owners_for_100_ticks_and_gone_at_300() {
    let (mut game, ada) = TestGame::start("");
    let bob = game.join("Bob");
    let gem = drop_new(&mut game, ada, "gem");

    assert_eq!(game.refused(bob, Interact::new("items.take", gem)), "That is no longer there.");
    assert_eq!(1 + game.until(100, |game| game.piles(bob, "gem") == [gem]), 100);
    assert_eq!(game.until(300, |game| game.piles(ada, "gem").is_empty()), 200);
    assert_eq!(audit(game.server()), []);
}

#[test]
fn an_untradeable_item_never_becomes_public() {
    let (mut game, ada) = TestGame::start("");
    let bob = game.join("Bob");
    game.settings::<ItemSettings>().private_ticks = 2;
    let keepsake = drop_new(&mut game, ada, "keepsake");
    let gem = drop_new(&mut game, ada, "gem");
    game.ticks(5);

    assert_eq!((game.piles(bob, "gem"), game.piles(bob, "keepsake")), (vec![gem], vec![]));
    game.interact(ada, "items.take", keepsake);
    assert_eq!(game.carried(ada, "keepsake"), 1);
}

#[test]
fn of_two_players_who_grab_one_item_only_one_gets_it() {
    let (mut game, ada) = TestGame::start("");
    let bob = game.join("Bob");
    game.settings::<ItemSettings>().private_ticks = 0;
    let gem = drop_new(&mut game, ada, "gem");

    game.act(ada, Interact::new("items.take", gem));
    game.act(bob, Interact::new("items.take", gem));
    game.ticks(2);
    let mut outcomes = [ada, bob].map(|it| (game.carried(it, "gem"), game.last_notice(it)));
    outcomes.sort();
    assert_eq!(outcomes, [(0, "You are too late."), (1, "")]);
    assert_eq!(game.piles(ada, "gem"), []);
}

#[test]
fn a_full_tile_or_world_refuses_a_drop() {
    let (mut game, ada) = TestGame::start("");
    game.settings::<ItemSettings>().piles_per_tile = 2;
    game.settings::<ItemSettings>().piles_per_world = 3;
    game.give(ada, "gem", 1);
    let drop_gem = game.item_use(ada, "items.drop", "gem");
    let full = "There is no room on the ground here.";

    drop_new(&mut game, ada, "pebble");
    drop_new(&mut game, ada, "pebble");
    assert_eq!(game.refused(ada, drop_gem.clone()), full);

    game.walk(ada, tile(1, 0));
    let third = drop_new(&mut game, ada, "pebble");
    assert_eq!(game.refused(ada, drop_gem.clone()), full);

    game.interact(ada, "items.take", third);
    game.send(ada, drop_gem);
    assert_eq!(game.piles(ada, "gem").len(), 1);
}

#[test]
fn an_item_that_the_map_lays_out_waits_for_anyone_and_comes_back_when_taken() {
    let (mut game, ada) = TestGame::start(
        r#"(
            props: {"table": (name: "Table", lays: (item: "coins", count: 3, respawn: 10))},
            legends: {"inn": (tiles: {'t': (spawn: "table")})},
            maps: {"inn": (origin: (1, 0), legend: "inn", rows: ["t"])},
        )"#,
    );
    game.ticks(310);

    for taken in [3, 6] {
        let [coins] = game.piles(ada, "coins")[..] else { panic!("one pile was due") };
        game.interact(ada, "items.take", coins);
        assert_eq!(game.carried(ada, "coins"), taken);
        assert_eq!(game.until(20, |game| !game.piles(ada, "coins").is_empty()), 10);
    }
    assert_eq!(audit(game.server()), []);
}

#[test]
fn a_stackable_joins_its_owners_private_pile_and_renews_it() {
    let (mut game, ada) = TestGame::start("");
    let bob = game.join("Bob");
    game.settings::<ItemSettings>().private_ticks = 10;
    game.settings::<ItemSettings>().dropped_ticks = 30;
    let pile = drop_new(&mut game, ada, "coins");
    assert_ne!(drop_new(&mut game, bob, "coins"), pile);

    drop_new(&mut game, ada, "coins");
    assert_eq!(game.sees::<Pile>(ada, pile).unwrap().stack(), Some(game.stack("coins", 2)));
    assert_eq!(game.until(20, |game| game.sees::<Pile>(bob, pile).is_some()), 10);

    drop_new(&mut game, ada, "coins");
    let exposed = game.sees::<Pile>(bob, pile).unwrap().stack();
    assert_eq!(exposed, Some(game.stack("coins", 2)), "nothing private joins a public pile");
    assert_eq!(2 + game.until(30, |game| game.sees::<Pile>(ada, pile).is_none()), 20);
    assert_eq!(audit(game.server()), []);
}
