use super::*;

#[test]
fn stackables_share_a_slot_and_all_else_takes_one_of_28() {
    let (mut game, ada) = TestGame::start("");
    game.give(ada, "coins", 1_000);
    game.give(ada, "pebble", 2);
    game.give(ada, "coins", 5);

    let pebble = game.stack("pebble", 1);
    assert_eq!(slots(&game, ada), [(0, game.stack("coins", 1_005)), (1, pebble), (2, pebble)]);
    assert_eq!(game.seen::<Inventory>(ada).free_slots(), 25);
}

#[test]
fn a_full_stack_takes_no_more_and_the_excess_stays_where_it_was() {
    let (mut game, ada) = TestGame::start("");
    game.give(ada, "coins", 10);
    game.use_item(ada, "items.drop", "coins");
    game.give(ada, "coins", Stack::MAX - 3);
    let pile = game.piles(ada, "coins")[0];

    game.interact(ada, "items.take", pile);
    assert_eq!(game.carried(ada, "coins"), Stack::MAX);
    assert_eq!(game.sees::<Pile>(ada, pile).unwrap().stack(), Some(game.stack("coins", 7)));

    assert_eq!(game.refused(ada, Interact::new("items.take", pile)), NO_ROOM);
    assert_eq!(audit(game.server()), []);
}

#[test]
fn dragging_swaps_two_slots_or_moves_to_an_empty_one() {
    let (mut game, ada) = TestGame::start("");
    game.give(ada, "gem", 1);
    game.give(ada, "coins", 9);

    game.send(ada, SwapSlots { from: game.held(ada, "gem"), to: 1 });
    game.send(ada, SwapSlots { from: game.held(ada, "coins"), to: 27 });
    assert_eq!(slots(&game, ada), [(1, game.stack("gem", 1)), (27, game.stack("coins", 9))]);

    assert_eq!(game.refused(ada, SwapSlots { from: game.held(ada, "gem"), to: 28 }), NO_ROOM);
}

#[test]
fn notes_stack_but_cannot_be_used() {
    let (mut game, ada) = TestGame::start("");
    let notes = give_notes(&mut game, ada, "bread", 5);
    assert_eq!(slots(&game, ada), [(0, notes)]);
    game.give(ada, "pebble", 1);

    let eat = game.item_use(ada, "combat.consume", "bread");
    assert_eq!(game.refused(ada, eat), "You cannot do that.");
    let combine = game.item_on_item(ada, "pebble", "bread");
    assert_eq!(game.refused(ada, combine), "That is only a note.");
}

#[test]
fn a_transaction_that_mislays_goods_does_not_happen() {
    let (mut game, ada) = TestGame::start("");
    game.give(ada, "gem", 1);
    let (bag, gem) = (Inventory::of(game.character(ada).id()), game.stack("gem", 1));

    assert!(game.server_mut().transact(|items| items.take(bag, gem).map(drop)).is_err());
    game.tick();
    assert_eq!(game.carried(ada, "gem"), 1);
}

#[test]
fn the_audit_finds_items_that_were_copied_behind_its_back() {
    let (mut game, ada) = TestGame::start("");
    let bob = game.join("Bob");
    game.give(ada, "gem", 2);

    let copy = game.seen::<Inventory>(ada).clone();
    game.character(bob).insert(copy);
    let found: Vec<_> = audit(game.server()).iter().map(|it| (it.item, it.surplus)).collect();
    assert_eq!(found, [(game.id("gem"), 2)]);
}
