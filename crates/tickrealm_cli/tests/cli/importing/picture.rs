use super::*;

const GAME: &str = r##"(
    grounds: {"grass": (color: "#208020"), "water": (color: "#2040c0", walkable: false)},
    walls: {"fence": ()},
    legends: {"yard": (
        tiles: {'.': (ground: "grass"), '~': (ground: "water"), 'n': (ground: "grass", spawn: "nest")},
        edges: {'#': (wall: "fence")},
    )},
    maps: {
        "yard": (origin: (-2, 5), legend: "yard", edges: true, rows: ["", " ~ . .#", "", " . . .", ""]),
        "cellar": (origin: (0, 0, -1), legend: "yard", rows: ["n.."]),
    },
    players: {"player": (name: "Hero", start: (-1, 5))},
    mobs: {"rat": (name: "Rat")},
    props: {"nest": (name: "Nest", spawner: (spawn: "rat", count: 1, radius: 1))},
)"##;

fn draw(home: &Home, arguments: &[&str]) -> image::RgbImage {
    home.put("game/game.ron", GAME);
    home.run(&[&["map", "game", "--scale", "8", "--force"], arguments].concat());
    image::load_from_memory(&fs::read(home.at("map.png")).unwrap()).unwrap().into_rgb8()
}

#[test]
fn a_picture_shows_ground_collision_walls_and_the_start_with_north_at_the_top() {
    let picture = draw(&Home::new(), &[]);
    assert_eq!(picture.dimensions(), (24, 16));
    assert_eq!(picture[(4, 4)].0, [0x10, 0x20, 0x60]);
    assert_eq!(picture[(4, 12)].0, [0x20, 0x80, 0x20]);
    assert_eq!(picture[(23, 4)].0, [255, 255, 255]);
    assert_eq!(picture[(12, 12)].0, [0, 240, 255]);
}

#[test]
fn the_start_is_that_of_the_character_which_the_settings_name() {
    let home = Home::new();
    let guest = r#"(
        players: {"guest": (name: "Guest", start: (0, 6))},
        settings: (login: (character: "guest")),
    )"#;
    home.put("game/guest.ron", guest);
    let picture = draw(&home, &[]);
    assert_eq!([picture[(20, 4)].0, picture[(12, 12)].0], [[0, 240, 255], [0x20, 0x80, 0x20]]);
}

#[test]
fn a_picture_of_part_of_a_floor_shows_what_spawners_spawn() {
    let picture = draw(&Home::new(), &["--floor", "-1", "--area", "-1,0,1,0"]);
    assert_eq!(picture.dimensions(), (24, 8));
    let middles = [4, 12, 20].map(|x| picture[(x, 4)].0);
    assert_eq!(middles, [[0, 0, 0], [190, 140, 90], [255, 40, 40]]);
}

#[test]
fn a_picture_that_cannot_be_drawn_is_refused() {
    let home = Home::new();
    home.put("game/game.ron", GAME);
    assert!(home.fail(&["map", "game", "--floor", "3"]).contains("floor 3 has no map"));
    assert!(home.fail(&["map", "game", "--area", "0,0,900000,900000"]).contains("over the limit"));
    home.put("map.png", "mine");
    assert!(home.fail(&["map", "game"]).contains("exists already"));
    assert_eq!(home.text_of("map.png"), "mine");
}

#[test]
fn the_starter_game_is_drawn_by_default() {
    let home = Home::new();
    home.run(&["map", "--scale", "1", "--out", "starter.png"]);
    let picture = image::load_from_memory(&fs::read(home.at("starter.png")).unwrap()).unwrap();
    assert!(picture.into_rgb8().pixels().any(|it| it.0 == [255, 230, 0]));
}
