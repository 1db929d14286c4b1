use super::*;

const TROLL: &str = r#"(mobs: {"troll": (
    name: "Troll", regeneration: (ticks: 2), combat: (health: 50, max_hit: 0),
)})"#;

#[test]
fn a_mob_mends_at_the_rate_of_its_blueprint_and_others_at_the_usual() {
    let (mut game, _) = TestGame::start(TROLL);
    let mobs = [game.spawn("troll", tile(3, 0)), game.spawn("dummy", tile(0, 3))];
    for mob in mobs {
        game.entity(mob).get_mut::<Health>().unwrap().current = 10;
    }
    game.ticks(10);
    assert_eq!(mobs.map(|it| game.on_server::<Health>(it).unwrap().current), [15, 10]);

    game.ticks(100);
    assert_eq!(mobs.map(|it| game.on_server::<Health>(it).unwrap().current), [50, 11]);
}

#[test]
fn a_fighters_own_regeneration_waits_after_damage() {
    let (mut game, ada) = TestGame::start("");
    let mut own = Regeneration::every(1);
    own.delay = 17;
    game.character(ada).insert(own);
    let ogre = game.spawn("ogre", tile(1, 0));
    game.until(40, |game| game.health(ada) < 10);
    game.entity(ogre).retire();

    let wounded = game.health(ada);
    assert_eq!(game.until(30, |game| game.health(ada) > wounded), 17);
}

#[test]
fn regeneration_that_takes_no_time_is_refused() {
    let errors = content_errors(field(&TROLL.replace("ticks: 2", "ticks: 0")));
    assert!(errors[0].message.contains("at least 1"), "{}", errors[0].message);
}
