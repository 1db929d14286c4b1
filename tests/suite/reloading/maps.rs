use super::*;

fn strip_of(row: &str) -> String {
    format!(r#"(maps: {{"strip": (origin: (4, 0), legend: "plain", rows: ["{row}"])}})"#)
}

#[test]
fn a_map_gains_and_loses_things_on_both_sides() {
    let (mut game, ada) = TestGame::start(&strip_of("#.#"));
    let kept = game.nearest(ada, "boulder").unwrap();

    game.reload(&strip_of("#~.#"));
    let boulders = game.in_view::<Prop>(ada);
    let places: Vec<_> = boulders.iter().map(|it| it.get::<Position>().unwrap().tile()).collect();
    assert_eq!(places, [tile(4, 0), tile(7, 0)]);
    assert_eq!(game.nearest(ada, "boulder"), Some(kept));
    for world in [game.server(), game.client(ada)] {
        let walkable = [4, 5, 6, 7].map(|x| world.resource::<Collision>().is_walkable(tile(x, 0)));
        assert_eq!(walkable, [false, false, true, false]);
    }
}

#[test]
fn stranded_players_and_headstones_move_to_the_spawn_and_dropped_items_are_held() {
    let (mut game, ada) = TestGame::start(&strip_of("...."));
    game.teleport(ada, tile(4, 0));
    game.give(ada, "gem", 8);
    game.die(ada);
    game.teleport(ada, tile(5, 0));
    game.use_item(ada, "items.drop", "gem");
    let [bob, cy] = [("Bob", 6), ("Cy", 7)].map(|(name, x)| game.join_at(name, tile(x, 0)));

    game.reload(&strip_of("~~#."));
    assert_eq!([ada, bob, cy].map(|it| game.at(it)), [tile(0, 0), tile(0, 0), tile(7, 0)]);
    let stone = *game.in_view::<HeadstoneItems>(ada)[0].get::<EntityId>().unwrap();
    assert_eq!(game.tile_of(stone), tile(0, 0));
    game.interact(ada, "combat.recover", stone);
    game.send(ada, Reclaim);
    assert_eq!(game.carried(ada, "gem"), 8);
}

#[test]
fn a_spawn_that_is_built_over_gives_way_to_a_free_tile() {
    let (mut game, ada) = TestGame::start("");
    game.reload(r##"(maps: {"rock": (origin: (0, 0), legend: "plain", rows: ["#"])})"##);
    let refuge = game.at(ada);
    assert_eq!(refuge.distance(tile(0, 0)), 1);
    assert_eq!(game.on_server(game.id_of(ada)), Some(&Home(refuge)));
}

#[test]
fn an_edited_spawner_starts_afresh() {
    let nest = |count: u8| {
        format!(
            r#"(props: {{"nest": (name: "Nest", spawner: (spawn: "rat", count: {count}, radius: 3))}})"#
        )
    };
    let (mut game, ada) = TestGame::start(&nest(2));
    game.spawn("nest", tile(5, 5));
    assert_eq!(game.in_view::<Mob>(ada).len(), 2);
    game.reload(&nest(5));
    assert_eq!(game.in_view::<Mob>(ada).len(), 5);
}
