use super::*;

const TOWER: &str = r#"(
    maps: {"cellar": (origin: (0, -1, -1), legend: "plain", rows: ["...", "...", "..."])},
    props: {
        "down": (name: "Ladder", stairs: (verb: "Climb down", to: Floors(-1))),
        "up": (name: "Ladder", stairs: (verb: "Climb up", to: Floors(1))),
        "there": (name: "Portal", warp: (to: At(20, 20))),
        "back": (name: "Portal", warp: (to: At(1, 0))),
    },
)"#;

#[test]
fn an_opened_door_lets_players_in_until_it_shuts_itself() {
    let (mut game, ada) = TestGame::start(HUT);
    let door = game.nearest(ada, "door").unwrap();
    let is_open = |game: &TestGame| game.sees::<Door>(ada, door).unwrap().open;

    game.interact(ada, "tiles.door", door);
    game.until(3, is_open);
    game.walk(ada, tile(4, 0));
    assert_eq!(game.until(30, |game| !is_open(game)), 18);

    assert_eq!(trace(&mut game, ada, Walk(tile(2, 0)), 3), [(3, 0); 3]);
    game.interact(ada, "tiles.door", door);
    game.walk(ada, tile(2, 0));
}

#[test]
fn stairs_lead_to_a_floor_with_its_own_ground_and_obstacles() {
    let (mut game, ada) = TestGame::start(TOWER);
    let down = game.spawn("down", tile(1, 0));

    game.interact(ada, "tiles.stairs", down);
    assert_eq!(game.at(ada), tile(0, 0).on_floor(-1));
    assert_eq!(game.nearest(ada, "down"), None);
    assert_eq!(game.refused(ada, Walk(tile(0, 1))), "You cannot walk there from here.");

    let steps = trace(&mut game, ada, Walk(tile(5, 0).on_floor(-1)), 3);
    assert_eq!(steps, [(1, 0), (2, 0), (2, 0)]);
}

#[test]
fn stairs_to_nowhere_are_refused() {
    let (mut game, ada) = TestGame::start(TOWER);
    let up = game.spawn("up", tile(1, 0));

    assert_eq!(game.refused(ada, Interact::new("tiles.stairs", up)), "The way is blocked.");
    assert_eq!(game.at(ada), tile(0, 0));
}

#[test]
fn a_warp_takes_even_a_runner_and_does_not_bounce_them_back() {
    let (mut game, ada) = TestGame::start(TOWER);
    game.spawn("there", tile(1, 0));
    game.spawn("back", tile(20, 20));

    game.act(ada, SetRunning(true));
    assert_eq!(trace(&mut game, ada, Walk(tile(6, 0)), 3), [(20, 20); 3]);
}
