use super::*;

const TONES: [u32; 4] = [400, 800, 1200, 1600];

fn with_rules(rules: &str) -> (TestGame, TestClient) {
    start(&TONES, &format!("(sound_rules: {{ {rules} }})"))
}

fn heard(game: &mut TestGame, client: TestClient) -> Vec<u32> {
    tones_in(&game.hear(client, 400), &TONES)
}

/// Each tone that starts in the next `ticks`, in order.
fn heard_in(game: &mut TestGame, client: TestClient, ticks: u32) -> Vec<u32> {
    let each = (0..ticks).flat_map(|_| {
        game.tick();
        heard(game, client)
    });
    each.collect()
}

#[test]
fn the_rule_that_asks_the_most_wins_and_one_with_no_sound_silences() {
    let (mut game, ada) = with_rules(
        r#""a": (on: Step, play: ["400"]),
        "b": (on: Step, grounds: ["grass"], play: ["800"]),
        "c": (on: Step, by: ["dummy"], play: ["1200"]),
        "d": (on: Step, by: ["dummy"], grounds: ["water"], play: ["1600"]),
        "e": (on: Step, by: ["rat"], play: []),"#,
    );
    let walkers =
        [game.id_of(ada), game.spawn("dummy", tile(1, 1)), game.spawn("rat", tile(-1, 1))];
    let steps = walkers.map(|it| tones_in(&game.cue(ada, it, "step"), &TONES));
    assert_eq!(steps, [vec![800], vec![1200], vec![]]);
}

#[test]
fn a_gesture_sounds_by_what_it_is_aimed_at_or_done_beside() {
    let (mut game, ada) = with_rules(
        r#""any": (on: Gesture("work"), play: ["400"]),
        "stove": (on: Gesture("work"), at: ["stove"], play: ["800"]),
        "dummy": (on: Gesture("work"), at: ["dummy"], play: ["1200"]),"#,
    );
    let me = game.id_of(ada);
    let work = |game: &mut TestGame| tones_in(&game.cue(ada, me, "work"), &TONES);
    let dummy = game.spawn("dummy", tile(0, 1));
    assert_eq!(peak(&game.cue(ada, me, "wave")), 0.0);

    game.teleport(ada, tile(5, 5));
    assert_eq!(work(&mut game), [400]);
    game.teleport(ada, tile(0, 0));
    game.spawn("stove", tile(1, 0));
    game.interact(ada, "combat.attack", dummy);
    assert_eq!(work(&mut game), [1200]);
    game.walk(ada, tile(1, -1));
    assert_eq!(work(&mut game), [800]);
}

#[test]
fn a_fight_is_heard_from_the_shot_to_the_fall() {
    let (mut game, ada) = with_rules(
        r#""shot": (on: Shot, projectiles: ["missile"], play: ["400"]),
        "hit": (on: Hit, by: ["rat"], play: ["800"]),
        "death": (on: Death, play: ["1200"]),
        "miss": (on: Miss, by: ["player"], play: ["1600"]),"#,
    );
    game.train_to(ada, "ranged", 60);
    game.arm(ada, "bow", 1);
    game.arm(ada, "arrow", 50);
    let rat = game.spawn("rat", tile(2, 0));
    game.interact(ada, "combat.attack", rat);
    let mut tones = heard_in(&mut game, ada, 20);
    tones.retain(|&it| it != 1600);
    assert_eq!((tones[0], &tones[tones.len() - 2..]), (400, &[800, 1200][..]), "{tones:?}");

    let dummy = game.spawn("dummy", tile(0, 2));
    game.interact(ada, "combat.attack", dummy);
    assert!(heard_in(&mut game, ada, 12).contains(&1600));
}

#[test]
fn a_door_is_heard_as_it_swings_and_not_as_it_comes_into_view() {
    let (mut game, ada) =
        with_rules(r#""open": (on: Open, play: ["400"]), "shut": (on: Shut, play: ["800"]),"#);
    let door = game.spawn("door", tile(0, 1));
    assert_eq!(peak(&game.hear(ada, 400)), 0.0);
    game.interact(ada, "tiles.door", door);
    assert_eq!(heard_in(&mut game, ada, 25), [400, 800]);
}

#[test]
fn gains_and_levels_are_heard_by_their_player_alone() {
    let (mut game, ada) = with_rules(
        r#""gain": (on: Gain, play: ["400"]),
        "coins": (on: Gain, items: ["coins"], play: ["800"]),
        "level": (on: LevelUp, play: ["1200"]),"#,
    );
    let bob = game.join("Bob");
    game.give(ada, "bread", 1);
    assert_eq!(heard(&mut game, ada), [400]);
    game.give(ada, "coins", 5);
    assert_eq!(heard(&mut game, ada), [800]);
    game.use_item(ada, "items.drop", "bread");
    game.train_to(ada, "cooking", 2);
    assert_eq!(heard(&mut game, ada), [1200]);
    assert_eq!(peak(&game.hear(bob, 400)), 0.0);
}

#[test]
fn an_effect_plays_a_sound_to_all_nearby() {
    let ron = r#"(props: {"gong": (name: "Gong", use_verb: "Strike", on_use: [(then: [PlaySound("800")])])})"#;
    let (mut game, ada) = start(&TONES, ron);
    let (bob, gong) = (game.join_at("Bob", tile(2, 0)), game.spawn("gong", tile(0, 1)));
    game.interact(ada, "story.use_object", gong);
    assert_eq!(heard_in(&mut game, bob, 3), [800]);
}
