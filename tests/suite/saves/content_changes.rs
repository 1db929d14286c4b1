//! A save meets content that has been edited since.

use super::*;

const RUBY: &str = r#"(items: {"ruby": (name: "Ruby", value: 900)})"#;

/// A save in which Ada has logged out with two rubies, leaving a third on the ground.
fn with_rubies() -> Save {
    let save = Save::new();
    let mut game = save.run(&field_game(RUBY));
    let ada = game.join("Ada");
    game.give(ada, "ruby", 3);
    game.use_item(ada, "items.drop", "ruby");
    game.log_out(ada);
    save
}

fn yard(row: &str, health: u32) -> Game {
    field_game(&format!(
        r#"(
            mobs: {{"hen": (name: "Hen of {health}", combat: (health: {health}, respawn: 20))}},
            legends: {{"yard": (tiles: {{'h': (spawn: "hen"), '#': (spawn: "boulder")}})}},
            maps: {{"yard": (origin: (2, 2), legend: "yard", rows: ["{row}"])}},
        )"#
    ))
}

fn places_of<C: Component>(game: &TestGame, client: TestClient) -> Vec<Tile> {
    game.in_view::<C>(client).iter().map(|it| it.get::<Position>().unwrap().tile()).collect()
}

#[test]
fn a_renamed_item_is_the_same_item() {
    let save = with_rubies();
    let renamed = r#"(settings: (renames: {"item": {"ruby": "garnet"}}), items: {"garnet": (name: "Garnet")})"#;
    let mut game = save.run(&field_game(renamed));
    let ada = game.join("Ada");

    assert_eq!((game.carried(ada, "garnet"), game.piles(ada, "garnet").len()), (2, 1));
    assert_eq!(game.server().resource::<LoadReport>().missing_content(), []);
    assert_eq!(audit(game.server()), []);
}

#[test]
fn a_removed_item_is_reported_and_waits_until_it_is_defined_again() {
    let save = with_rubies();
    let mut game = save.run(&field_game(""));
    let ada = game.join("Ada");
    assert_eq!(
        game.server().resource::<LoadReport>().missing_content(),
        [("item", "ruby".to_owned())]
    );
    assert!(game.seen::<Inventory>(ada).is_empty());
    assert_eq!(game.refused(ada, Reclaim), "There is nothing that you can reclaim.");
    game.log_out(ada);

    let mut game = save.run(&field_game(RUBY));
    let ada = game.join("Ada");
    game.send(ada, Reclaim);
    assert_eq!((game.carried(ada, "ruby"), game.piles(ada, "ruby").len()), (2, 1));
}

#[test]
fn a_saved_world_gains_and_loses_what_its_map_does() {
    let save = Save::new();
    let mut game = save.run(&yard("h#h ", 5));
    let ada = game.join_at("Ada", tile(5, 2));
    let [slain, kept] = [0, 1].map(|at| *game.in_view::<Mob>(ada)[at].get::<EntityId>().unwrap());
    game.entity(kept).get_mut::<Health>().unwrap().current = 2;
    game.entity(slain).get_mut::<Health>().unwrap().current = 0;
    game.until(10, |game| game.on_server::<Mob>(slain).is_none());
    game.log_out(ada);

    let mut game = save.run(&yard("h  #", 5));
    let ada = game.join("Ada");
    assert_eq!(game.on_server::<Health>(kept).unwrap().current, 2);
    game.ticks(25);
    assert_eq!(
        [places_of::<Mob>(&game, ada), places_of::<Prop>(&game, ada)],
        [[tile(2, 2)], [tile(5, 2)]]
    );
    assert_eq!(game.at(ada).distance(tile(5, 2)), 1, "she wakes beside the new boulder, not in it");
}

#[test]
fn an_edited_blueprint_reaches_what_was_made_from_it() {
    let save = Save::new();
    let mut game = save.run(&yard("h", 5));
    let ada = game.join("Ada");
    let hen = game.nearest(ada, "hen").unwrap();
    stop(game);

    let game = save.run(&yard("h", 8));
    assert_eq!(game.on_server::<Name>(hen).unwrap().as_str(), "Hen of 8");
    assert_eq!(game.on_server::<Health>(hen).unwrap().max, 8);
}

#[test]
fn a_reload_brings_back_an_item_that_the_save_alone_knew_and_saves_new_ones_by_id() {
    let save = with_rubies();
    let mut game = save.run(&field_game(""));
    let ada = game.join("Ada");
    let both = r#"(items: {"ruby": (name: "Ruby"), "acorn": (name: "Acorn")})"#;
    game.reload(both);
    assert_eq!(game.server().resource::<LoadReport>().missing_content(), []);
    game.send(ada, Reclaim);
    game.give(ada, "acorn", 1);
    game.log_out(ada);

    let mut game = save.run(&field_game(both));
    let ada = game.join("Ada");
    assert_eq!((game.carried(ada, "ruby"), game.carried(ada, "acorn")), (2, 1));
}

#[test]
fn a_headstone_that_was_built_over_while_its_owner_was_away_is_moved() {
    let save = Save::new();
    let mut game = save.run(&field_game(""));
    let ada = game.join("Ada");
    lose_five_gems(&mut game, ada);
    game.log_out(ada);

    let pond = r#"(maps: {"pond": (origin: (6, 0), legend: "plain", rows: ["~"])})"#;
    let mut game = save.run(&field_game(pond));
    let ada = game.join("Ada");
    assert_eq!(game.tile_of(headstone(&game, ada).0).distance(GRAVE), 1);
}
