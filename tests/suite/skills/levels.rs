use super::*;

const BREWS: &str = r#"(items: {
    "tonic": (name: "Tonic", consume: (verb: "Drink", ticks: 0, effects: [Boost(skill: "foraging", flat: 2, percent: 10)])),
    "gin": (name: "Gin", consume: (verb: "Drink", ticks: 0, effects: [Boost(skill: "cooking", flat: -3), Boost(skill: "prayer", flat: -1)])),
})"#;

fn train(game: &mut TestGame, client: TestClient, skill: &str, xp: Xp) {
    let skill = game.id(skill);
    game.character(client).train(skill, xp);
    game.tick();
}

fn drink(game: &mut TestGame, client: TestClient, item: &str) {
    game.give(client, item, 1);
    game.use_item(client, "combat.consume", item);
}

#[test]
fn a_level_comes_with_the_very_tenth_that_earns_it() {
    let (mut game, ada) = TestGame::start("");
    train(&mut game, ada, "cooking", Xp::tenths(829));
    assert_eq!(
        (game.level(ada, "cooking"), game.messages::<LevelUp>(ada)),
        (Level::new(1), vec![])
    );

    train(&mut game, ada, "cooking", Xp::tenths(1));
    let [level_up] = game.messages::<LevelUp>(ada)[..] else { panic!("one level was due") };
    assert_eq!((level_up.skill, level_up.level), (game.id("cooking"), 2));
    assert_eq!(game.level(ada, "cooking"), Level::new(2));
}

#[test]
fn levels_stop_at_99_and_experience_at_200_million() {
    let (mut game, ada) = TestGame::start("");
    train(&mut game, ada, "cooking", Xp::whole(199_999_999));
    train(&mut game, ada, "cooking", Xp::MAX);
    assert_eq!(game.messages::<XpGained>(ada)[0].xp, Xp::whole(1));

    train(&mut game, ada, "cooking", Xp::whole(1));
    assert_eq!(game.messages::<XpGained>(ada), []);
    assert_eq!(game.xp(ada, "cooking"), Xp::whole(200_000_000));
    assert_eq!(game.level(ada, "cooking"), Level::new(99));
}

#[test]
fn boosts_do_not_add_up_and_all_but_prayer_drift_back() {
    let (mut game, ada) = TestGame::start(BREWS);
    game.train_to(ada, "foraging", 20);
    game.train_to(ada, "cooking", 20);
    for brew in ["tonic", "tonic", "gin"] {
        drink(&mut game, ada, brew);
    }
    let current =
        |game: &TestGame| ["foraging", "cooking", "prayer"].map(|it| game.level(ada, it).current);
    assert_eq!(current(&game), [24, 17, 0]);

    game.ticks(100);
    assert_eq!(current(&game), [23, 18, 0]);
    assert_eq!(game.level(ada, "foraging").base, 20);
}

#[test]
fn hitpoints_raise_health_and_the_combat_level() {
    let (mut game, ada) = TestGame::start("");
    assert_eq!((game.seen(ada), game.seen(ada)), (&Health::full(10), &CombatLevel(3)));

    game.train_to(ada, "hitpoints", 30);
    assert_eq!((game.seen(ada), game.seen(ada)), (&Health::full(30), &CombatLevel(8)));
}
