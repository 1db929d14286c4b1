use super::*;

const HUNTERS: &str = r#"(mobs: {
    "giant": (name: "Giant", size: (2, 2), combat: (max_hit: 0)),
    "archer": (name: "Archer", combat: (hits: Ranged, reach: 4, max_hit: 0, projectile: "missile")),
})"#;

/// A `mob` at `from` that is after a player at (0, 0), past `boulders`.
fn hunt(mob: &str, from: Tile, boulders: &[Tile]) -> (TestGame, TestClient, EntityId) {
    let (mut game, ada) = TestGame::start(HUNTERS);
    stand_firm(&mut game, ada);
    boulders.iter().for_each(|&at| _ = game.spawn("boulder", at));
    let mob = game.spawn(mob, from);
    set_on(&mut game, mob, ada);
    (game, ada, mob)
}

fn blows_taken(game: &mut TestGame, client: TestClient, ticks: u32) -> Vec<u32> {
    let victim = game.id_of(client);
    landings(game, client, victim, ticks)
}

#[test]
fn a_mob_diagonal_to_its_target_steps_beside_it_and_strikes() {
    for (x, z) in [(1, 1), (1, -1), (-1, 1), (-1, -1)] {
        let (mut game, ada, rat) = hunt("rat", tile(x, z), &[]);
        assert_eq!(blows_taken(&mut game, ada, 1), [1]);
        assert_eq!(game.tile_of(rat), tile(0, z));
    }
}

#[test]
fn a_mob_under_its_target_steps_out_and_strikes() {
    let (mut game, ada, rat) = hunt("rat", tile(0, 0), &[]);
    assert_eq!(blows_taken(&mut game, ada, 1), [1]);
    assert_eq!(game.tile_of(rat).distance(tile(0, 0)), 1);
}

#[test]
fn one_obstacle_makes_a_safespot() {
    let (mut game, ada, rat) = hunt("rat", tile(5, 0), &[tile(1, 0)]);
    assert!(blows_taken(&mut game, ada, 12).is_empty());
    assert_eq!((game.tile_of(rat), game.target_of(rat)), (tile(2, 0), Some(game.id_of(ada))));
}

#[test]
fn a_large_mob_strikes_from_any_of_its_tiles_but_fits_no_narrow_gap() {
    let (mut game, ada, giant) = hunt("giant", tile(-5, -1), &[]);
    assert_eq!(blows_taken(&mut game, ada, 3), [3]);
    assert_eq!(game.tile_of(giant), tile(-2, -1));

    let (mut game, ada, giant) = hunt("giant", tile(-6, 0), &[tile(-2, 1), tile(-2, -1)]);
    assert!(blows_taken(&mut game, ada, 9).is_empty());
    assert_eq!(game.tile_of(giant), tile(-4, 0));
}

#[test]
fn a_ranged_mob_stops_in_range_and_needs_a_line_of_sight() {
    let (mut game, ada, archer) = hunt("archer", tile(6, 0), &[]);
    assert_eq!(blows_taken(&mut game, ada, 8), [2 + 2, 8]);
    assert_eq!(game.tile_of(archer), tile(4, 0));

    let (mut game, ada, _) = hunt("archer", tile(6, 0), &[tile(1, 0)]);
    assert!(blows_taken(&mut game, ada, 10).is_empty());
}

#[test]
fn a_mob_gives_up_at_the_end_of_its_leash_and_goes_home() {
    let (mut game, ada, rat) = hunt("rat", tile(1, 0), &[]);
    game.walk(ada, tile(-7, 0));
    game.tick();
    assert!(game.target_of(rat).is_some());

    game.walk(ada, tile(-12, 0));
    assert_eq!(game.target_of(rat), None);
    assert!(game.tile_of(rat).x >= -6);
    game.until(80, |game| game.tile_of(rat) == tile(1, 0));
}

#[test]
fn a_mob_gets_home_with_its_target_gone_and_the_way_blocked() {
    let (mut game, ada, rat) = hunt("rat", tile(6, 0), &[]);
    game.settings::<MovementSettings>().stray_ticks = 40;
    game.settings::<LoginSettings>().linger_ticks = 0;
    game.ticks(6);
    game.spawn("boulder", tile(3, 0));
    // With nobody near, the rat would lie dormant.
    game.connect("Bob", served::field_game(""));
    game.disconnect(ada);

    game.ticks(39);
    assert_eq!((game.tile_of(rat), game.target_of(rat)), (tile(2, 0), None));
    game.until(5, |game| game.tile_of(rat) == tile(6, 0));
}

#[test]
fn nobody_stays_after_a_target_that_died_or_vanished() {
    let (mut game, ada, rat) = hunt("rat", tile(1, 0), &[]);
    let bob = game.join_at("Bob", tile(0, 5));
    game.send(bob, Follow(game.id_of(ada)));
    game.die(ada);
    assert_eq!([game.target_of(rat), game.target_of(game.id_of(bob))], [None; 2]);

    game.interact(bob, ATTACK, rat);
    game.entity(rat).retire();
    game.tick();
    assert_eq!(game.target_of(game.id_of(bob)), None);
}

#[test]
fn a_slain_mob_leaves_loot_and_comes_back_whole_at_home() {
    let (mut game, ada, rat) = hunt("rat", tile(5, 0), &[]);
    game.ticks(5);
    game.interact(ada, ATTACK, rat);

    game.until(60, |game| game.sees::<Dying>(ada, rat).is_some());
    assert_eq!(game.messages::<Notice>(ada), [], "the victor needs no excuse");
    assert_eq!(game.refused(ada, Interact::new(ATTACK, rat)), "You cannot do that.");
    game.until(3, |game| game.nearest(ada, "rat").is_none());
    assert_eq!(game.tile_of(game.piles(ada, "bones")[0]), tile(1, 0));

    assert_eq!(game.until(20, |game| game.nearest(ada, "rat").is_some()), 10);
    let reborn = game.nearest(ada, "rat").unwrap();
    assert_eq!(
        (game.tile_of(reborn), game.sees(ada, reborn)),
        (tile(5, 0), Some(&Health::full(2)))
    );
}
