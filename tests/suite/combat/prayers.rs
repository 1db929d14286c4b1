use super::*;

const CHAPEL: &str = r#"(
    props: {"altar": (name: "Altar", altar: ())},
    items: {"beads": (name: "Beads", equip: (slot: Neck), bonuses: (prayer: 30))},
    prayers: {
        "vigour": (name: "Vigour", level: 1, drain: 1, boosts: (strength: 5)),
        "might": (name: "Might", level: 2, drain: 1, boosts: (strength: 200)),
        "screen": (name: "Screen", level: 1, drain: 12, protects_from: Ranged),
    },
)"#;

fn pray(game: &mut TestGame, client: TestClient, prayer: &str) {
    game.send(client, SetPrayer(game.id(prayer), true));
}

fn is_on(game: &TestGame, client: TestClient, prayer: &str) -> bool {
    game.seen::<ActivePrayers>(client).contains(game.id(prayer))
}

#[test]
fn points_drain_more_slowly_with_a_bonus_and_an_altar_refills_them() {
    let (mut game, ada) = TestGame::start(CHAPEL);
    let altar = game.spawn("altar", tile(1, 0));
    game.train_to(ada, "prayer", 4);

    pray(&mut game, ada, "ward");
    assert_eq!(game.until(50, |game| !is_on(game, ada, "ward")), 4 * 60 / 12);
    let again = SetPrayer(game.id("ward"), true);
    assert_eq!(game.refused(ada, again), "You have no prayer points. Pray at an altar.");

    game.interact(ada, "combat.pray_at", altar);
    game.arm(ada, "beads", 1);
    pray(&mut game, ada, "ward");
    assert_eq!(game.until(50, |game| !is_on(game, ada, "ward")), 4 * 120 / 12);
}

#[test]
fn prayers_need_their_level_and_those_of_a_kind_exclude_each_other() {
    let (mut game, ada) = TestGame::start(CHAPEL);
    assert_eq!(game.refused(ada, SetPrayer(game.id("might"), true)), "You need level 2 Prayer.");

    game.train_to(ada, "prayer", 9);
    let prayers = ["vigour", "ward", "cling", "might", "screen"];
    prayers.iter().for_each(|prayer| pray(&mut game, ada, prayer));
    assert_eq!(prayers.map(|it| is_on(&game, ada, it)), [false, false, true, true, true]);
}

#[test]
fn a_strength_prayer_raises_the_max_hit() {
    let (mut game, ada) = TestGame::start(CHAPEL);
    let dummy = game.spawn("dummy", tile(1, 0));
    game.train_to(ada, "prayer", 9);
    game.train_to(ada, "strength", 10);

    game.act(ada, Interact::new(ATTACK, dummy));
    assert_eq!(hardest(&game.hits_on(ada, dummy, 60)), Some(2));
    pray(&mut game, ada, "might");
    assert_eq!(hardest(&game.hits_on(ada, dummy, 100)), Some(4));
}

#[test]
fn protection_stops_a_mobs_attacks_of_its_kind_only() {
    let (mut game, ada) = TestGame::start(CHAPEL);
    stand_firm(&mut game, ada);
    game.train_to(ada, "prayer", 99);
    let (ogre, victim) = (game.spawn("ogre", tile(1, 0)), game.id_of(ada));
    set_on(&mut game, ogre, ada);

    pray(&mut game, ada, "ward");
    assert_eq!(hardest(&game.hits_on(ada, victim, 40)), Some(0));
    pray(&mut game, ada, "screen");
    assert_eq!(hardest(&game.hits_on(ada, victim, 60)), Some(3));
}

#[test]
fn protection_cuts_a_players_max_hit_to_three_fifths() {
    let (mut game, ada, bob) = rivals();
    game.train_to(ada, "attack", 99);
    game.train_to(ada, "strength", 42);
    stand_firm(&mut game, bob);
    game.train_to(bob, "prayer", 99);
    pray(&mut game, bob, "ward");

    let victim = game.id_of(bob);
    game.act(ada, Interact::new(ATTACK, victim));
    assert_eq!(hardest(&game.hits_on(ada, victim, 120)), Some(5 * 3 / 5));
}

#[test]
fn burying_bones_trains_prayer_every_two_ticks() {
    let (mut game, ada) = TestGame::start("");
    game.give(ada, "bones", 9);
    for _ in 0..4 {
        game.use_item(ada, "combat.consume", "bones");
    }
    assert_eq!((game.carried(ada, "bones"), game.xp(ada, "prayer")), (7, Xp::whole(9)));
}
