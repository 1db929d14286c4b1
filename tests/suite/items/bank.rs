use super::*;

fn entries(game: &TestGame, client: TestClient) -> Vec<(Stack, u8)> {
    game.seen::<Bank>(client).entries()
}

#[test]
fn everything_stacks_in_one_bank_that_every_booth_serves() {
    let (mut game, ada) = TestGame::start("");
    game.give(ada, "pebble", 5);
    game.arm(ada, "sword", 1);
    visit_bank(&mut game, ada);
    game.act(ada, BankAction::Deposit(game.held(ada, "pebble"), u32::MAX));
    game.send(ada, BankAction::DepositWorn);
    assert_eq!(entries(&game, ada), [(game.stack("pebble", 5), 0), (game.stack("sword", 1), 0)]);

    game.teleport(ada, SANCTUARY);
    visit_bank(&mut game, ada);
    game.send(ada, BankAction::Withdraw(game.stack("pebble", 2)));
    assert_eq!(game.carried(ada, "pebble"), 2);
    assert_eq!(entries(&game, ada)[0].0.count, 3);
}

#[test]
fn notes_turn_back_into_the_item_and_a_withdrawal_stops_when_full() {
    let (mut game, ada) = TestGame::start("");
    give_notes(&mut game, ada, "gem", 10);
    game.give(ada, "gem", 25);
    visit_bank(&mut game, ada);
    game.send(ada, BankAction::DepositCarried);
    assert_eq!(entries(&game, ada), [(game.stack("gem", 35), 0)]);

    let all = BankAction::Withdraw(game.stack("gem", u32::MAX));
    game.send(ada, all);
    assert_eq!((game.carried(ada, "gem"), entries(&game, ada)[0].0.count), (28, 7));
    assert_eq!(game.refused(ada, all), NO_ROOM);
}

#[test]
fn a_full_bank_takes_only_more_of_what_it_has() {
    let (mut game, ada) = TestGame::start("(settings: (items: (bank_slots: 1)))");
    game.give(ada, "gem", 2);
    game.give(ada, "bread", 1);
    visit_bank(&mut game, ada);
    game.send(ada, BankAction::DepositCarried);
    assert_eq!(entries(&game, ada), [(game.stack("gem", 2), 0)]);

    let deposit = BankAction::Deposit(game.held(ada, "bread"), 1);
    assert_eq!(game.refused(ada, deposit), "There is not enough room in your bank.");
}

#[test]
fn items_are_filed_under_tabs_and_may_keep_their_places() {
    let (mut game, ada) = TestGame::start("");
    let [gem, bread, jam] = ["gem", "bread", "jam"].map(|item| {
        game.give(ada, item, 1);
        game.stack(item, 1)
    });
    visit_bank(&mut game, ada);

    game.act(ada, BankAction::DepositCarried);
    game.act(ada, BankAction::MoveToTab(gem.item, 9));
    game.act(ada, BankAction::MoveBefore(jam.item, bread.item));
    game.act(ada, BankAction::KeepPlaceholders(true));
    game.send(ada, BankAction::Withdraw(gem));
    assert_eq!(entries(&game, ada), [(jam, 0), (bread, 0), (gem.with_count(0), 9)]);

    game.refused(ada, BankAction::MoveToTab(jam.item, 10));
    game.send(ada, BankAction::KeepPlaceholders(false));
    assert_eq!(entries(&game, ada), [(jam, 0), (bread, 0)]);
}

#[test]
fn the_bank_closes_on_walking_on_being_carried_off_and_on_being_attacked() {
    let disturbances: [fn(&mut TestGame, TestClient); 3] = [
        |game, ada| game.send(ada, Walk(tile(1, 0))),
        |game, ada| game.teleport(ada, tile(3, 0)),
        |game, ada| {
            let (rat, ada) = (game.spawn("rat", tile(1, 0)), game.id_of(ada));
            game.entity(rat).insert(Intent::Interact(Interact::new(ATTACK, ada)));
            game.tick();
        },
    ];
    for disturb in disturbances {
        let (mut game, ada) = TestGame::start("");
        game.give(ada, "gem", 1);
        visit_bank(&mut game, ada);

        disturb(&mut game, ada);
        assert!(!game.has::<BankScreen>(ada));
        assert_eq!(game.refused(ada, BankAction::DepositCarried), "You are not at a bank.");
    }
}

#[test]
fn the_number_of_tabs_and_how_far_the_bank_stays_open_are_settings() {
    let (mut game, ada) =
        TestGame::start("(settings: (items: (bank_tabs: 2), movement: (screen_tiles: 5)))");
    game.give(ada, "gem", 1);
    visit_bank(&mut game, ada);
    game.send(ada, BankAction::DepositCarried);
    game.teleport(ada, tile(5, 0));

    let file = BankAction::MoveToTab(game.id("gem"), 3);
    assert_eq!(game.refused(ada, file), "There is no such place in your bank.");
}
