//! Collision shapes that are too thin to hold a tile.

use super::*;

const OPEN: [&str; 3] = ["....", "....", "...."];

/// The plan of a map with one collision object, and the tiles that have a wall to their south or west.
fn with_shape(object: &str) -> (Vec<String>, Vec<(i32, i32, Edge)>) {
    let home = Home::new();
    let body = format!(r#"<objectgroup name="Collision"><object {object}</object></objectgroup>"#);
    home.put("yard.tmx", tmx(&body));
    home.import("map", "yard.tmx");
    home.edit("game/maps/yard.mapping", "border: Low", "border: Flat");
    let report = home.import("map", "yard.tmx");
    let (game, _) = home.enter();
    let walls = walls(&game);
    assert_eq!(report["walls"], walls.len());
    (plan(&game, 4, 3), walls)
}

fn walls(game: &Harness) -> Vec<(i32, i32, Edge)> {
    let collision = game.server().resource::<Collision>();
    let tiles = (0..=4).flat_map(|x| (0..=3).map(move |z| (x, z)));
    let edges = tiles.flat_map(|(x, z)| [(x, z, Edge::South), (x, z, Edge::West)]);
    edges.filter(|&(x, z, edge)| collision.wall(Tile::new(x, z), edge) != Blocks::Nothing).collect()
}

#[test]
fn a_line_on_the_grid_is_a_wall_between_open_tiles() {
    use Edge::{South, West};
    let across = vec![(0, 2, South), (1, 2, South)];
    for (object, expected) in [
        (r#"y="16"><polyline points="0,0 32,0"/>"#, across.clone()),
        (r#"y="16"><polyline points="33,1 1,-2"/>"#, across.clone()),
        (r#"y="15" width="32" height="2">"#, across.clone()),
        (r#"y="16"><polygon points="0,0 32,0"/>"#, across),
        (r#"x="32"><polyline points="0,0 0,32"/>"#, vec![(2, 1, West), (2, 2, West)]),
        (r#"x="32" rotation="90"><polyline points="0,0 16,0"/>"#, vec![(2, 2, West)]),
        (
            r#"y="16"><polyline points="0,0 16,0 16,16 32,16"/>"#,
            vec![(0, 2, South), (1, 1, South), (1, 1, West)],
        ),
        // A neighbouring map may lie beyond the rim.
        (r#"x="64"><polyline points="0,0 0,16"/>"#, vec![(4, 2, West)]),
    ] {
        assert_eq!(with_shape(object), (OPEN.map(String::from).into(), expected), "{object}");
    }
}

#[test]
fn a_shape_off_the_grid_blocks_the_tiles_that_it_crosses_and_no_more() {
    for (object, expected) in [
        (r#"y="24"><polyline points="0,0 32,0"/>"#, ["....", "##..", "...."]),
        (r#"y="26" width="48" height="4">"#, ["....", "###.", "...."]),
        (r#"x="16" y="16"><polygon points="0,0 32,0 32,16 0,16"/>"#, ["....", ".##.", "...."]),
        (r#"x="18" y="18" width="3" height="3">"#, ["....", ".#..", "...."]),
        (r#"y="-16" width="128" height="64"><capsule/>"#, ["####", "####", ".###"]),
    ] {
        assert_eq!(with_shape(object), (expected.map(String::from).into(), vec![]), "{object}");
    }
}

#[test]
fn a_line_along_the_edge_of_a_tile_is_a_wall_that_players_walk_round() {
    let home = Home::new();
    let rail = r#"<tileset firstgid="10" tilewidth="16" tileheight="16">
        <tile id="0"><objectgroup><object y="16"><polyline points="0,0 16,0"/></object></objectgroup></tile>
    </tileset><objectgroup><object name="start" x="8" y="8"/></objectgroup>"#;
    home.put("yard.tmx", tmx(&(rail.to_owned() + &layer("", "10,10,10,0, 0,0,0,0, 0,0,0,0"))));
    assert_eq!(home.import("map", "yard.tmx")["blocked"], 0);

    let (mut game, ada) = home.enter();
    assert_eq!(walls(&game), [0, 1, 2].map(|x| (x, 2, Edge::South)));
    game.act(ada, Walk(Tile::new(0, 1)));
    game.tick_until(20, |it| it.seen::<Position>(ada).tile().x >= 2);
    game.tick_until(20, |it| it.seen::<Position>(ada).tile() == Tile::new(0, 1));
}

#[test]
fn a_shape_that_stops_nothing_is_reported() {
    let body = r#"<objectgroup name="Collision"><object id="7" x="900" width="16" height="16"/></objectgroup>"#;
    assert!(ignored(&plan_of(body).1).contains("the collision of object 7 `Collision`: it is off"));
}
