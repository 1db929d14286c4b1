use super::*;

/// Runs `ticks`, and returns those, counted from 1, on which the player was told something.
fn told_on(game: &mut TestGame, client: TestClient, ticks: u32) -> Vec<u32> {
    game.record::<Notice>(client, ticks).into_iter().map(|(tick, _)| tick).collect()
}

#[test]
fn area_triggers_fire_on_crossing_the_border_by_any_means() {
    let (mut game, ada) = TestGame::start(
        r#"(triggers: {
            "first": (on: Enter("arena"), once: true, then: [Tell("First")]),
            "in": (on: Enter("arena"), then: [Tell("In")]),
            "out": (on: Leave("arena"), then: [Tell("Out")]),
        })"#,
    );
    game.walk(ada, tile(23, 0));
    game.walk(ada, tile(19, 0));
    game.teleport(ada, ARENA);
    assert_eq!(["First", "In", "Out"].map(|text| game.times_told(ada, text)), [1, 2, 1]);

    let bob = game.join_at("Bob", ARENA);
    assert_eq!(game.times_told(bob, "First"), 1, "once is for each character");
}

#[test]
fn event_triggers_fire_for_the_player_concerned() {
    let (mut game, ada) = TestGame::start(
        r#"(triggers: {
            "praise": (on: LevelUp("cooking"), then: [Signal("praised")]),
            "prize": (on: Signal("praised"), then: [GiveItem(item: "gem"), Teleport(9, 9)]),
            "pity": (on: Die, then: [Tell("Alas")]),
        })"#,
    );
    let bob = game.join("Bob");
    game.train_to(ada, "magic", 2);
    game.train_to(ada, "cooking", 2);
    game.die(bob);

    assert_eq!([game.carried(ada, "gem"), game.carried(bob, "gem")], [1, 0]);
    assert_eq!(game.at(ada), tile(9, 9));
    assert_eq!([game.times_told(ada, "Alas"), game.times_told(bob, "Alas")], [0, 1]);
}

#[test]
fn a_timer_trigger_fires_once_its_time_is_up() {
    let (mut game, ada) = TestGame::start(
        r#"(triggers: {
            "set": (on: Join, then: [StartTimer("tea", 5)]),
            "ring": (on: Timer("tea"), then: [Tell("Tea")]),
        })"#,
    );
    assert_eq!(told_on(&mut game, ada, 12), [5]);
}

#[test]
fn a_periodic_trigger_fires_while_its_conditions_hold() {
    let (mut game, ada) = TestGame::start(
        r#"(triggers: {"drum": (every: 3, when: [InRegion("arena")], then: [Tell("Boom")])})"#,
    );
    assert!(told_on(&mut game, ada, 7).is_empty());
    game.teleport(ada, ARENA);
    assert_eq!(told_on(&mut game, ada, 7), [3, 6]);
}

#[test]
fn a_trigger_whose_effects_are_refused_is_not_used_up() {
    let (mut game, ada) = TestGame::start(
        r#"(triggers: {"toll": (every: 1, once: true, then: [TakeItem(item: "coins", count: 2)])})"#,
    );
    game.give(ada, "coins", 1);
    game.give(ada, "coins", 9);
    game.ticks(3);
    assert_eq!(game.carried(ada, "coins"), 8);
}

#[test]
fn an_object_with_no_outcome_that_holds_says_so() {
    let (mut game, ada) = TestGame::start(
        r#"(props: {"well": (name: "Well", use_verb: "Wish at", on_use: [
            (when: [HasItem(item: "coins")], then: [Tell("Plink.")]),
        ])})"#,
    );
    let well = game.spawn("well", tile(1, 0));
    assert_eq!(game.refused(ada, Interact::new(USE_OBJECT, well)), "Nothing happens.");
}
