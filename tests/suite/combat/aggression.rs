use super::*;

const PESTS: &str = r#"(
    mobs: {
        "gnat": (name: "Gnat", levels: {"defence": 4}, combat: (health: 2, max_hit: 0, aggression: ())),
        "boss": (name: "Boss", combat: (max_hit: 0, aggression: (any_level: true))),
        "owl": (name: "Owl", combat: (max_hit: 0, aggression: (any_level: true, needs_sight: true))),
    },
)"#;

/// Whether a new `mob` at `at` goes for anyone.
fn goes_for_anyone(game: &mut TestGame, mob: &str, at: Tile) -> bool {
    let mob = game.spawn(mob, at);
    game.tick();
    let has_target = game.target_of(mob).is_some();
    game.entity(mob).retire();
    has_target
}

#[test]
fn an_aggressive_mob_notices_players_within_five_tiles() {
    let (mut game, _) = TestGame::start(PESTS);
    assert!(goes_for_anyone(&mut game, "boss", tile(-5, 5)));
    assert!(!goes_for_anyone(&mut game, "boss", tile(6, 0)));
    assert!(!goes_for_anyone(&mut game, "rat", tile(1, 0)));
}

#[test]
fn a_mob_may_need_to_see_its_prey() {
    let (mut game, _) = TestGame::start(PESTS);
    game.spawn("boulder", tile(2, 0));
    assert!(!goes_for_anyone(&mut game, "owl", tile(4, 0)));
    assert!(goes_for_anyone(&mut game, "owl", tile(0, 4)));
}

#[test]
fn players_of_over_twice_its_level_are_left_alone_except_by_bosses_and_in_the_wilds() {
    let (mut game, ada) = TestGame::start(PESTS);
    game.train_to(ada, "hitpoints", 13);
    assert_eq!(game.seen::<CombatLevel>(ada), &CombatLevel(4));
    assert!(goes_for_anyone(&mut game, "gnat", tile(4, 0)));

    game.train_to(ada, "hitpoints", 17);
    assert_eq!(game.seen::<CombatLevel>(ada), &CombatLevel(5));
    assert!(!goes_for_anyone(&mut game, "gnat", tile(4, 0)));
    assert!(goes_for_anyone(&mut game, "boss", tile(4, 0)));

    game.teleport(ada, WILDS);
    assert!(goes_for_anyone(&mut game, "gnat", WILDS.offset(4, 0)));
}

#[test]
fn mobs_tolerate_a_player_who_stays_until_that_player_has_left_two_squares() {
    let (mut game, ada) = TestGame::start(PESTS);
    game.settings::<CombatSettings>().tolerance_ticks = 20;
    let mut is_bothered_at = |x, wait| {
        game.teleport(ada, tile(x, 0));
        game.ticks(wait);
        goes_for_anyone(&mut game, "boss", tile(x, 4))
    };

    assert!(is_bothered_at(0, 0));
    assert!(!is_bothered_at(10, 20));
    assert!(is_bothered_at(11, 0), "a new square restarts the count");
    assert!(!is_bothered_at(0, 20), "the first square is remembered");
}

#[test]
fn a_spawner_scatters_mobs_that_wander_about_their_homes() {
    let (mut game, ada) = TestGame::start(
        r#"(
            mobs: {"sheep": (name: "Sheep", wander: (radius: 2), combat: ())},
            props: {"fold": (name: "Fold", spawner: (spawn: "sheep", count: 4, radius: 2))},
            legends: {"farm": (tiles: {'F': (spawn: "fold")})},
            maps: {"farm": (origin: (6, 6), legend: "farm", rows: ["F"])},
        )"#,
    );
    let flock: Vec<EntityId> =
        game.in_view::<Mob>(ada).iter().map(|it| *it.get().unwrap()).collect();
    assert_eq!(flock.len(), 4);

    let mut furthest = 0;
    for _ in 0..80 {
        game.tick();
        for &sheep in &flock {
            let &Home(home) = game.on_server(sheep).unwrap();
            assert!(home.distance(tile(6, 6)) <= 2);
            furthest = furthest.max(game.tile_of(sheep).distance(home));
        }
    }
    assert_eq!(furthest, 2);
}
