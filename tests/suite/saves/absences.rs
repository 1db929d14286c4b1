//! Time stands still for a character who is away, and for their headstone.

use super::*;

/// Logging out and in again takes this many ticks at most, and those may count.
const SLACK: u64 = 3;

fn time_left(game: &TestGame, client: TestClient) -> u64 {
    headstone(game, client).1.until().saturating_sub(game.now().0)
}

#[track_caller]
fn assert_stood_still(before: u64, after: u64) {
    assert!((before - SLACK..=before).contains(&after), "{before} ticks became {after}");
}

/// Ada has left five gems in a headstone of "main", and logged out. Returns the time that it had left.
fn bereaved(game: &mut TestGame) -> u64 {
    let ada = game.join("Ada");
    lose_five_gems(game, ada);
    let left = time_left(game, ada);
    game.log_out(ada);
    left
}

#[test]
fn a_timer_stands_still_while_its_character_is_away() {
    let save = Save::new();
    let mut game = save.run(&field_game(""));
    let (ada, mut timers) = (game.join("Ada"), Timers::default());
    timers.start("curse", game.now(), 20);
    game.character(ada).insert(timers);
    game.log_out(ada);
    game.ticks(40);

    let (ada, now) = (game.join("Ada"), game.now());
    assert_stood_still(
        20,
        game.character(ada).get::<Timers>().unwrap().remaining("curse", now).unwrap().into(),
    );
}

#[test]
fn a_headstone_leaves_with_its_owner_who_recovers_it_after_a_restart() {
    let (save, rules) = (Save::new(), field_game(""));
    let mut game = save.run(&rules);
    let left = bereaved(&mut game);
    assert_eq!(count_of::<Headstone>(&mut game), 0);
    game.ticks(40);
    stop(game);

    let mut game = save.run(&rules);
    let ada = game.join("Ada");
    assert_stood_still(left, time_left(&game, ada));
    game.interact(ada, "combat.recover", headstone(&game, ada).0);
    game.until(15, |game| game.carried(ada, "gem") == 8);
    game.log_out(ada);

    let ada = game.join("Ada");
    assert_eq!((game.carried(ada, "gem"), count_of::<Headstone>(&mut game)), (8, 0));
    assert_eq!(audit(game.server()), []);
}

#[test]
fn a_headstone_keeps_its_time_while_its_owner_is_in_a_world_with_another_clock() {
    let (save, rules) = (Save::new(), field_game(""));
    let [mut game, mut old] = ["main", "old"].map(|name| save.run_world(&rules, name));
    old.settings::<CurrentTick>().0 = 1_000_000;
    let mut left = bereaved(&mut game);

    for _ in 0..2 {
        for _ in 0..2 {
            let ada = old.join("Ada");
            assert_eq!((old.carried(ada, "gem"), count_of::<Headstone>(&mut old)), (3, 0));
            old.log_out(ada);
        }
        game.ticks(20);
        let ada = game.join("Ada");
        assert_stood_still(left, time_left(&game, ada));
        game.ticks(10);
        left = time_left(&game, ada);
        game.log_out(ada);
    }
}

#[test]
fn a_headstone_of_a_world_that_is_gone_waits_for_the_plugin_that_hands_it_back() {
    let (mut save, whole) = (Save::new(), field_game(""));
    let mut game = save.run(&whole);
    bereaved(&mut game);
    Saves::finish(game.server_mut()).unwrap();
    save.store.delete_world("main").unwrap();

    let bare = ContentSource::default().with_file("bare.ron", r#"(players: {"player": (name: "Tester", start: (0, 0))},
        grounds: {"grass": ()}, terrains: {"field": (seed: 1, origin: (-9, -9), size: (20, 20), bands: [(ground: "grass")])})"#);
    let peaceful = Game::new(move |app| {
        _ = app.add_plugins(rules(bare.clone()).disable::<StoryPlugin>().disable::<CombatPlugin>())
    });
    let mut game = save.run_world(&peaceful, "garden");
    let ada = game.join("Ada");
    game.log_out(ada);

    let mut game = save.run(&whole);
    let ada = game.join("Ada");
    game.send(ada, Reclaim);
    assert_eq!(game.carried(ada, "gem"), 8);
}

#[test]
fn what_a_full_overflow_cannot_take_from_a_lost_headstone_is_buried_again() {
    let (mut save, rules) = (Save::new(), field_game(""));
    let mut game = save.run(&rules);
    let ada = game.join("Ada");
    lose_five_gems(&mut game, ada);
    let (overflow, hoard) =
        (ItemOverflow::of(game.character(ada).id()), game.stack("gem", Stack::MAX - 2));
    game.server_mut().transact(|items| items.produce(Cause::new("test"), overflow, hoard)).unwrap();
    Saves::finish(game.server_mut()).unwrap();
    save.store.reset_world("main").unwrap();

    let mut game = save.run(&rules);
    let (ada, gem) = (game.join("Ada"), game.id("gem"));
    assert_eq!(
        [game.seen::<ItemOverflow>(ada).count(gem), headstone(&game, ada).1.count(gem)],
        [Stack::MAX, 3]
    );
    assert_eq!(audit(game.server()), []);
}
