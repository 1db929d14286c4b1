//! A world that is loaded goes on exactly as if it had never stopped.

use super::*;
use crate::random_play::{MARKET, follow_whim};

/// Loads a copy of what `game` is now.
#[track_caller]
fn twin_of(game: &mut TestGame, save: &mut Save, rules: &Game) -> TestGame {
    commit(game);
    let name = format!("twin{}", game.now().0);
    save.store.copy_world("main", &name, WorldStatus::Active).unwrap();
    let twin = save.run_world(rules, &name);
    assert_eq!(
        state_hash(twin.server()),
        state_hash(game.server()),
        "as loaded on {:?}",
        game.now()
    );
    twin
}

fn is_all_pending(save: &Save) -> bool {
    let any = |key, text| save.rows(key).iter().any(|row| row.contains(text));
    any("combat.state", "hits:[(")
        && any("combat.respawns", "\"rat\"")
        && any("tiles.intent", "Walk")
}

#[test]
fn a_world_saved_with_hits_routes_and_respawns_pending_goes_on_the_same_for_1000_ticks() {
    const NAMES: [&str; 2] = ["Ada", "Bob"];
    let play = |game: &mut TestGame, players: [TestClient; 2]| {
        for (seat, me) in (0..).zip(players) {
            follow_whim(game, me, 2 * game.now().0 + seat);
        }
        game.tick();
    };
    let (mut save, rules) = (Save::new(), field_game(MARKET));
    let mut game = save.run(&rules);
    let players @ [ada, bob] = NAMES.map(|name| game.join(name));
    let rat = game.nearest(ada, "rat").unwrap();
    game.entity(rat).get_mut::<Health>().unwrap().current = 0;
    game.until(10, |game| game.on_server::<Mob>(rat).is_none());
    game.act(bob, Walk(tile(9, 9)));
    game.interact(ada, ATTACK, game.nearest(ada, "troll").unwrap());

    let mut twin = twin_of(&mut game, &mut save, &rules);
    assert!(is_all_pending(&save));
    let twins = NAMES.map(|name| twin.connect(name, rules.clone()));
    game.tick();
    twin.tick();
    for tick in 1..=1_000 {
        play(&mut game, players);
        play(&mut twin, twins);
        if tick < 20 || tick % 20 == 0 {
            assert_eq!(state_hash(twin.server()), state_hash(game.server()), "after {tick} ticks");
        }
        if tick % 200 == 0 {
            // Whatever has come about since must also come back from its text.
            twin_of(&mut game, &mut save, &rules);
        }
    }
    assert_eq!(audit(twin.server()), []);
}

#[test]
fn the_starter_game_goes_on_the_same() {
    let clocks = "(settings: (clocks: (step_hz: 10, tick_ms: 100, send_hz: 10)))";
    let content = starter_content().with_file("clocks.ron", clocks);
    let (mut save, starter) =
        (Save::new(), Game::new(move |app| _ = app.add_plugins(rules(content.clone()))));
    let mut game = save.run(&starter);
    let ada = game.join("Ada");
    let townsman = *game.in_view::<Npc>(ada)[0].get().unwrap();
    game.open::<Conversation>(ada, TALK, townsman);

    let mut twin = twin_of(&mut game, &mut save, &starter);
    let twin_ada = twin.connect("Ada", starter.clone());
    for tick in 1..=60 {
        for (game, ada) in [(&mut game, ada), (&mut twin, twin_ada)] {
            if tick == 5 {
                game.act(ada, Walk(game.at(ada).offset(8, 8)));
            }
            game.tick();
        }
    }
    assert_eq!(state_hash(twin.server()), state_hash(game.server()));
    let report = twin.server().resource::<LoadReport>();
    assert!(report.unknown_keys().is_empty() && report.missing_content().is_empty());
}

#[test]
fn whoever_is_back_before_the_first_tick_takes_their_body_over_and_the_rest_are_put_away() {
    let (save, rules) = (Save::new(), field_game(""));
    let mut game = save.run(&rules);
    let [ada, bob] = ["Ada", "Bob"].map(|name| game.join(name));
    game.give(bob, "gem", 2);
    game.send(ada, Walk(tile(9, 0)));
    stop(game);

    let mut game = save.run(&rules);
    let ada = game.connect("Ada", rules.clone());
    game.tick();
    assert_eq!(count_of::<Player>(&mut game), 1);
    game.until(10, |game| game.at(ada) == tile(9, 0));
    let bob = game.join("Bob");
    assert_eq!((game.carried(bob, "gem"), audit(game.server())), (2, vec![]));
}
