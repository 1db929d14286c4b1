use super::*;

const KINDLING: &str = r#"(
    props: {
        "fire": (name: "Fire", blocks: Nothing),
        "daisies": (name: "Daisies", blocks: Nothing),
    },
    recipes: {"fire": (
        skill: "cooking", xp: 40, tools: ["pebble"], inputs: [(item: "berry")],
        places: (spawn: "fire", lasts: (10, 10), leaves: "bones"),
    )},
)"#;

fn camper() -> (TestGame, TestClient, UseItemOn) {
    let (mut game, ada) = TestGame::start(KINDLING);
    game.give(ada, "pebble", 1);
    game.give(ada, "berry", 2);
    let light = game.item_on_item(ada, "pebble", "berry");
    (game, ada, light)
}

#[test]
fn the_lighter_steps_to_the_first_free_side_and_the_fire_leaves_remains() {
    let (mut game, ada, light) = camper();
    game.spawn("boulder", tile(-1, 0));

    game.act(ada, light);
    assert_eq!(game.until(9, |game| game.nearest(ada, "fire").is_some()), 4);
    assert_eq!((game.at(ada), game.carried(ada, "berry")), (tile(1, 0), 1));

    assert_eq!(game.until(20, |game| game.nearest(ada, "fire").is_none()), 10);
    assert_eq!(game.tile_of(game.piles(ada, "bones")[0]), tile(0, 0));
}

#[test]
fn two_players_on_one_tile_light_one_fire() {
    let (mut game, ada, light) = camper();
    let bob = game.join("Bob");
    game.give(bob, "pebble", 1);
    game.give(bob, "berry", 2);

    game.act(ada, light);
    game.act(bob, light);
    game.ticks(8);
    assert_eq!(game.in_view::<Prop>(ada).len(), 1);
    assert_eq!(game.carried(ada, "berry") + game.carried(bob, "berry"), 3);
}

#[test]
fn a_player_is_told_what_is_in_the_way_of_a_fire() {
    let (mut game, ada, light) = camper();
    game.spawn("daisies", tile(0, 0));
    assert_eq!(game.refused(ada, light), "You need clear ground. In the way: Daisies.");
}
