//! Logins and trades, as they meet commits and crashes.

use super::*;

/// Ada offers a gem and Bob 30 of his 50 coins. That is committed, and only Ada's last word is missing.
fn about_to_trade(game: &mut TestGame) -> (TestClient, TestClient) {
    let (ada, bob) = (game.join("Ada"), game.join_at("Bob", tile(1, 0)));
    game.give(ada, "gem", 1);
    game.give(bob, "coins", 50);
    game.interact(ada, "items.ask_to_trade", game.id_of(bob));
    game.interact(bob, "items.ask_to_trade", game.id_of(ada));
    game.act(ada, TradeAction::Offer(game.held(ada, "gem"), 1));
    game.send(bob, TradeAction::Offer(game.held(bob, "coins"), 30));
    for client in [ada, bob, bob] {
        accept(game, client);
    }
    commit(game);
    (ada, bob)
}

fn accept(game: &mut TestGame, client: TestClient) {
    game.send(client, TradeAction::Accept(game.seen::<Trading>(client).revision));
}

const TRADED: [(u32, u32); 2] = [(0, 30), (1, 20)];
const UNTRADED: [(u32, u32); 2] = [(1, 0), (0, 50)];

/// The gems and coins that `name` logs in with.
fn goods(game: &mut TestGame, name: &str) -> (u32, u32) {
    let client = game.join(name);
    (game.carried(client, "gem"), game.carried(client, "coins"))
}

/// A save that is committed to only for a login, a logout, or when the test says.
fn seldom_saved() -> Save {
    let mut save = Save::new();
    save.lease_request.options.interval = HOUR;
    save
}

#[test]
fn logging_in_again_at_once_gets_the_newest_inventory() {
    let save = seldom_saved();
    let mut game = save.run(&field_game(""));
    let mut ada = game.join("Ada");
    for ticks_away in 0..3 {
        game.give(ada, "gem", 1);
        game.disconnect(ada);
        game.ticks(ticks_away);
        ada = game.join("Ada");
        assert_eq!(game.carried(ada, "gem"), ticks_away + 1);
    }
    assert_eq!((count_of::<Player>(&mut game), audit(game.server())), (1, vec![]));
}

#[test]
fn a_crash_undoes_both_sides_of_a_trade_unless_one_side_has_logged_out() {
    for (logs_out, expected) in [(false, UNTRADED), (true, TRADED)] {
        let (save, rules) = (seldom_saved(), field_game(""));
        let mut game = save.run(&rules);
        let (ada, _) = about_to_trade(&mut game);
        accept(&mut game, ada);
        assert_eq!(game.carried(ada, "coins"), 30);
        if logs_out {
            game.log_out(ada);
        }

        let mut game = save.run(&rules);
        game.tick();
        assert_eq!(["Ada", "Bob"].map(|name| goods(&mut game, name)), expected);
        assert_eq!(count_of::<Trading>(&mut game), 0);
    }
}

#[test]
fn a_disconnect_as_the_other_confirms_is_saved_for_both_or_for_neither() {
    for (head_start, expected) in [(0, TRADED), (1, UNTRADED)] {
        let (save, rules) = (seldom_saved(), field_game(""));
        let mut game = save.run(&rules);
        let (ada, bob) = about_to_trade(&mut game);
        let confirm = TradeAction::Accept(game.seen::<Trading>(ada).revision);
        game.disconnect(bob);
        game.ticks(head_start);
        game.send(ada, confirm);

        let mut game = save.run(&rules);
        assert_eq!(["Ada", "Bob"].map(|name| goods(&mut game, name)), expected);
    }
}

#[test]
fn a_trade_in_a_world_that_has_lost_one_of_its_characters_is_never_committed() {
    let (save, rules) = (seldom_saved(), field_game(""));
    let mut frozen = save.run(&rules);
    let (ada, _) = about_to_trade(&mut frozen);
    accept(&mut frozen, ada);
    save.sql().execute_batch("UPDATE worlds SET lease_until = 1").unwrap();

    let in_other_world = goods(&mut save.run_world(&rules, "other"), "Ada");
    assert_eq!(Saves::flush(frozen.server_mut()), Err(StoreError::Fenced));
    assert_eq!([in_other_world, goods(&mut save.run(&rules), "Bob")], UNTRADED);
}
