//! Nothing is put on the far side of a wall, or where only a part of it fits.

use crate::support::*;

/// A sealed room from (3, 0) to (5, 2).
const CELL: &str = r#"maps: {"cell": (origin: (3, 0), legend: "plain", edges: true, rows: [
    "-------", "|. . .|", "|     |", "|. . .|", "|     |", "|. . .|", "-------",
])}"#;

fn is_in_cell(tile: Tile) -> bool {
    (3..=5).contains(&tile.x) && (0..=2).contains(&tile.z)
}

fn tiles_of<C: Component>(game: &TestGame, client: TestClient) -> Vec<Tile> {
    game.in_view::<C>(client).iter().map(|it| it.get::<Position>().unwrap().tile()).collect()
}

#[test]
fn a_spawner_and_a_summons_stay_in_their_room() {
    let (mut game, ada) = TestGame::start(&format!(
        r#"({CELL}, props: {{"nest": (name: "Nest", spawner: (spawn: "rat", count: 6, radius: 3))}},
            items: {{"horn": (name: "Horn", consume: (verb: "Blow", effects: [Spawn("rat")]))}})"#
    ));
    game.teleport(ada, tile(3, 0));
    game.spawn("nest", tile(4, 1));
    game.give(ada, "horn", 1);
    game.use_item(ada, "combat.consume", "horn");
    let rats = tiles_of::<Mob>(&game, ada);
    assert!(rats.len() == 7 && rats.iter().all(|&it| is_in_cell(it)), "{rats:?}");
}

#[test]
fn what_is_near_is_on_this_side_of_walls_fences_and_water() {
    let (game, _) = TestGame::start(&format!(
        "({})",
        CELL.replace("])}", r#"]), "moat": (origin: (-9, -3), legend: "plain", rows: ["~", "~", "~", "~", "~", "~", "~"])}"#)
    ));
    let collision = game.server().resource::<Collision>();
    assert_eq!(collision.walkable_near(tile(5, 2), 3).len(), 9);
    assert!(!collision.walkable_near(tile(2, 1), 2).into_iter().any(is_in_cell));
    assert!(collision.walkable_near(tile(-8, 0), 2).iter().all(|it| it.x > -9));
}

#[test]
fn a_landing_on_a_blocked_tile_is_not_moved_through_a_wall() {
    let (mut game, ada) = TestGame::start(&format!(
        r#"({CELL}, items: {{"scroll": (name: "Scroll", consume: (verb: "Read", effects: [Teleport(3, 0, 0)]))}})"#
    ));
    game.spawn("boulder", tile(3, 0));
    game.give(ada, "scroll", 1);
    game.use_item(ada, "combat.consume", "scroll");
    assert!(is_in_cell(game.at(ada)), "{:?}", game.at(ada));
}

#[test]
fn a_recipe_places_a_large_thing_only_where_all_of_it_fits() {
    let (mut game, ada) = TestGame::start(&format!(
        r#"({}, props: {{"table": (name: "Table", size: (2, 2))}},
            recipes: {{"table": (skill: "cooking", xp: 1, inputs: [(item: "pebble")], tools: ["gem"],
                places: (spawn: "table", lasts: (300, 300)))}})"#,
        CELL.replace("])}", r#"]), "pond": (origin: (-4, 1), legend: "plain", rows: ["~"])}"#)
    ));
    game.give(ada, "pebble", 1);
    game.give(ada, "gem", 1);
    game.join_at("Bob", tile(-9, 1));
    for (x, tables) in [(-5, 0), (2, 0), (3, 0), (-10, 0), (0, 1)] {
        game.teleport(ada, tile(x, 0));
        let action = game.item_on_item(ada, "pebble", "gem");
        game.0.act(ada, action);
        game.ticks(6);
        assert_eq!(
            (game.in_view::<Prop>(ada).len(), game.carried(ada, "pebble")),
            (tables, 1 - tables as u32),
            "{x}"
        );
    }
}

#[test]
fn a_large_spawner_in_a_corner_does_not_spawn_beyond_blocked_tiles() {
    let (mut game, ada) = TestGame::start(
        r#"(maps: {"isle": (origin: (2, 2), legend: "plain", rows: ["~~~~~~", "~....~", "~....~", "~....~", "~....~", "~~~~~~"])},
            props: {"nest": (name: "Nest", size: (2, 2), spawner: (spawn: "rat", count: 10, radius: 4))})"#,
    );
    game.spawn("nest", tile(3, 3));
    game.tick();
    let rats = tiles_of::<Mob>(&game, ada);
    let is_on_isle = |it: &Tile| (3..=6).contains(&it.x) && (3..=6).contains(&it.z);
    assert!(rats.len() == 10 && rats.iter().all(is_on_isle), "{rats:?}");
}
