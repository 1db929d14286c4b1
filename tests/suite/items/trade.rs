use tickrealm::items::TradeStep;

use super::*;

const ASK: &str = "items.ask_to_trade";

/// Ada offers her bread, and Bob 30 of his 50 coins.
fn haggling() -> (TestGame, TestClient, TestClient) {
    let (mut game, ada) = TestGame::start("");
    let bob = game.join_at("Bob", tile(1, 0));
    game.give(ada, "bread", 1);
    game.give(bob, "coins", 50);
    game.interact(ada, ASK, game.id_of(bob));
    game.interact(bob, ASK, game.id_of(ada));
    game.act(ada, TradeAction::Offer(game.held(ada, "bread"), 1));
    game.send(bob, TradeAction::Offer(game.held(bob, "coins"), 30));
    (game, ada, bob)
}

fn acceptance(game: &TestGame, client: TestClient) -> TradeAction {
    TradeAction::Accept(game.seen::<Trading>(client).revision)
}

fn accept<const N: usize>(game: &mut TestGame, clients: [TestClient; N]) {
    for client in clients {
        game.send(client, acceptance(game, client));
    }
}

fn goods(game: &TestGame, client: TestClient) -> (u32, u32) {
    (game.carried(client, "bread"), game.carried(client, "coins"))
}

#[test]
fn goods_change_hands_once_both_have_accepted_both_screens() {
    let (mut game, ada, bob) = haggling();
    assert_eq!(game.seen::<Trading>(ada).partner_offer, [game.stack("coins", 30)]);

    accept(&mut game, [ada, bob, ada]);
    assert_eq!(game.seen::<Trading>(bob).step, TradeStep::Confirm);
    assert_eq!([goods(&game, ada), goods(&game, bob)], [(1, 0), (0, 50)]);
    let retract = TradeAction::Retract(game.stack("coins", 1));
    assert_eq!(game.refused(bob, retract), "The offers can no longer change.");

    accept(&mut game, [bob]);
    assert_eq!([goods(&game, ada), goods(&game, bob)], [(0, 30), (1, 20)]);
    for client in [ada, bob] {
        assert!(!game.has::<Trading>(client));
        assert_eq!(game.messages::<Notice>(client), [Notice("The trade is done.".into())]);
    }
}

#[test]
fn a_changed_offer_voids_acceptances_both_given_and_on_their_way() {
    let (mut game, ada, bob) = haggling();
    let stale = acceptance(&game, ada);
    game.send(ada, stale);

    game.send(bob, TradeAction::Retract(game.stack("coins", 29)));
    assert!(!game.seen::<Trading>(ada).accepted);

    assert_eq!(game.refused(ada, stale), "The trade has changed. Look it over again.");
    assert!(!game.seen::<Trading>(bob).partner_accepted);
}

#[test]
fn accepting_twice_is_refused() {
    let (mut game, ada, _) = haggling();
    accept(&mut game, [ada]);
    let again = acceptance(&game, ada);
    assert_eq!(game.refused(ada, again), "You have already accepted.");
}

#[test]
fn a_double_click_does_not_accept_the_second_screen() {
    let (mut game, ada, bob) = haggling();
    accept(&mut game, [bob]);

    game.act(ada, acceptance(&game, ada));
    accept(&mut game, [ada]);
    let trading = game.seen::<Trading>(ada);
    assert_eq!((trading.step, trading.accepted), (TradeStep::Confirm, false));
}

#[test]
fn what_is_on_offer_cannot_be_dropped_eaten_or_banked() {
    let (mut game, ada, bob) = haggling();
    for verb in ["items.drop", "combat.consume"] {
        let action = game.item_use(ada, verb, "bread");
        assert_eq!(game.refused(ada, action), "That is on offer in a trade.");
    }

    visit_bank(&mut game, ada);
    assert!(!game.has::<Trading>(bob), "going to the bank calls the trade off");
}

#[test]
fn only_what_is_carried_and_tradeable_can_be_offered() {
    let (mut game, ada, bob) = haggling();
    game.send(bob, TradeAction::Offer(game.held(bob, "coins"), u32::MAX));
    assert_eq!(game.seen::<Trading>(bob).offer, [game.stack("coins", 50)]);

    game.give(ada, "keepsake", 1);
    let offer = TradeAction::Offer(game.held(ada, "keepsake"), 1);
    assert_eq!(game.refused(ada, offer), "That cannot be traded.");
}

#[test]
fn a_trade_with_no_room_on_one_side_moves_nothing() {
    let (mut game, ada, bob) = haggling();
    game.fill_inventory(bob);

    accept(&mut game, [ada, bob, ada, bob]);
    assert_eq!([goods(&game, ada), goods(&game, bob)], [(1, 0), (0, 50)]);
    assert_eq!(game.last_notice(ada), "The trade is off: one of you has too little room.");
}

#[test]
fn a_disconnect_at_the_last_moment_settles_for_both_or_for_neither() {
    // What Ada has, and how many coins left the world with Bob.
    for (head_start, kept, gone) in [(0, (0, 30), 20), (1, (1, 0), 50)] {
        let (mut game, ada, bob) = haggling();
        accept(&mut game, [ada, bob, bob]);
        let confirm = acceptance(&game, ada);

        game.disconnect(bob);
        game.ticks(head_start);
        game.send(ada, confirm);

        let flows = game.server().resource::<Ledger>().iter();
        let coins = flows.filter(|&(item, ..)| item == game.id("coins"));
        let destroyed: u64 = coins.map(|(.., flow)| flow.destroyed).sum();
        assert_eq!((goods(&game, ada), destroyed), (kept, gone));
        assert!(!game.has::<Trading>(ada));
        assert_eq!(audit(game.server()), []);
    }
}

#[test]
fn walking_off_dying_or_dawdling_calls_a_trade_off_for_both() {
    let endings: [fn(&mut TestGame, TestClient); 3] = [
        |game, bob| game.send(bob, Walk(tile(5, 0))),
        |game, bob| game.set_health(bob, 0),
        |game, _| {
            game.settings::<ItemSettings>().trade_idle_ticks = 5;
            game.ticks(5);
        },
    ];
    for end in endings {
        let (mut game, ada, bob) = haggling();
        end(&mut game, bob);
        assert!(!game.has::<Trading>(ada) && !game.has::<Trading>(bob));
        assert_eq!((goods(&game, ada), game.times_told(ada, "The trade is off.")), ((1, 0), 1));
    }
}

#[test]
fn a_request_lapses_and_fighters_cannot_trade() {
    let (mut game, ada) = TestGame::start("");
    let bob = game.join_at("Bob", tile(1, 0));
    game.interact(ada, ASK, game.id_of(bob));
    assert_eq!(game.last_notice(bob), "Ada would like to trade with you.");

    game.ticks(50);
    game.interact(bob, ASK, game.id_of(ada));
    assert!(!game.has::<Trading>(bob));

    let dummy = game.spawn("dummy", tile(-1, 0));
    game.interact(ada, ATTACK, dummy);
    let answer = Interact::new(ASK, game.id_of(bob));
    assert_eq!(game.refused(ada, answer), "There is no trading in the middle of a fight.");
}

#[test]
fn a_request_is_told_once_and_not_at_all_by_someone_who_is_ignored() {
    let (mut game, ada) = TestGame::start("");
    let [bob, cy] = [("Bob", 1), ("Cy", -1)].map(|(name, x)| game.join_at(name, tile(x, 0)));
    game.send(ada, ContactAction::Ignore("BOB".to_owned()));
    for asker in [bob, cy, bob, cy] {
        game.interact(asker, ASK, game.id_of(ada));
    }
    assert_eq!(
        ["Bob", "Cy"]
            .map(|it| game.times_told(ada, &format!("{it} would like to trade with you."))),
        [0, 1]
    );
}
