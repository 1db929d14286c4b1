use super::*;

const CROWD: &str = r#"(mobs: {
    "bee": (name: "Bee", combat: (max_hit: 0, leash: 20, aggression: (range: 10, any_level: true))),
    "bouncer": (name: "Bouncer", blocks: Walking, combat: ()),
})"#;

#[test]
fn players_walk_through_each_other_and_through_ordinary_mobs() {
    let (mut game, ada) = TestGame::start("");
    game.join_at("Bob", tile(1, 0));
    game.spawn("rat", tile(2, 0));
    assert_eq!(trace(&mut game, ada, Walk(tile(3, 0)), 3), [(1, 0), (2, 0), (3, 0)]);
}

#[test]
fn a_solid_mob_holds_a_player_up_until_it_is_gone() {
    let (mut game, ada) = TestGame::start(CROWD);
    let bouncer = game.spawn("bouncer", tile(2, 0));
    assert_eq!(trace(&mut game, ada, Walk(tile(3, 0)), 3), [(1, 0); 3]);

    game.entity(bouncer).retire();
    game.ticks(2);
    assert_eq!(game.at(ada), tile(3, 0));
}

#[test]
fn two_mobs_never_take_one_tile() {
    let (mut game, ada) = TestGame::start(CROWD);
    // The first two head for the same tile in the same tick.
    let bees =
        [(2, 1), (2, -1), (4, 0), (5, 3)].map(|(x, z)| game.spawn("bee", ARENA.offset(x, z)));
    game.act(ada, CombatAction::Retaliate(false));
    game.teleport(ada, ARENA);

    for _ in 0..8 {
        let mut tiles = bees.map(|bee| game.tile_of(bee)).to_vec();
        tiles.push(ARENA);
        tiles.sort();
        tiles.dedup();
        assert_eq!(tiles.len(), 5);
        game.tick();
    }
    assert_eq!(game.tile_of(bees[0]), ARENA.offset(1, 0));
}

#[test]
fn overlapping_objects_block_a_tile_until_both_are_gone() {
    let (mut game, _) = TestGame::start("");
    let boulders = [(); 2].map(|()| game.spawn("boulder", tile(1, 0)));

    let is_walkable = boulders.map(|boulder| {
        game.entity(boulder).retire();
        game.server().resource::<Collision>().is_walkable(tile(1, 0))
    });
    assert_eq!(is_walkable, [false, true]);
}

#[test]
fn how_often_players_change_places_in_the_turn_order_is_a_setting() {
    let (mut game, _) = TestGame::start("(settings: (actions: (reshuffle_ticks: (1, 1))))");
    game.join("Bob");
    let first = |game: &TestGame| game.server().resource::<TurnOrder>().of(Side::Players).next();
    let before = first(&game);
    game.until(20, |game| first(game) != before);
}
