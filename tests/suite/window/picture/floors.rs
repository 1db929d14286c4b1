//! Stacked floors, and land with heights of its own.

use tickrealm::{
    presentation::ShownFloors,
    tiles::{MapCell, Surface},
};

use super::*;

/// A bridge on floor 1 runs east over the road at `x` = 4, from a bank on each side. A loft stands to the north.
const BRIDGE: &str = r#"(
    legends: {"span": (tiles: {
        '.': (ground: "grass"), 'u': (spawn: "onto"), 'd': (ground: "grass", spawn: "off"), 'k': (ground: "grass", spawn: "keeper"),
    })},
    maps: {
        "banks": (origin: (1, 4), legend: "span", rows: ["       ", "  u u  ", "       "],
            heights: ["1.75 1.75 1.75 0 1.75 1.75 1.75", "1.75 1.75 1.75 . 1.75 1.75 1.75", "1.75 1.75 1.75 0 1.75 1.75 1.75"]),
        "deck": (origin: (2, 5, 1), legend: "span", rows: ["d...d"]),
        "loft": (origin: (-5, 3, 1), legend: "span", rows: ["..k", "...", "..."]),
    },
    props: {"onto": (name: "Ramp", warp: (to: Floors(1))), "off": (name: "Ramp", warp: (to: Floors(-1)))},
    npcs: {"keeper": (name: "Keeper")},
    roofs: {"loft": (from: (-5, 3, 1), to: (-3, 5), color: "@aa0000", gable: "@ffffff")},
)"#;

fn open() -> Screen {
    Screen::open(&BRIDGE.replace('@', "#"))
}

fn top_floor(screen: &Screen) -> i16 {
    *screen.world().resource::<ShownFloors>().end()
}

#[test]
fn a_floor_is_drawn_above_the_street_and_hidden_from_under_it() {
    let mut screen = open();
    let keeper = screen
        .all::<Npc>()
        .into_iter()
        .find(|it| it.get::<Position>().unwrap().floor == 1)
        .unwrap()
        .id();
    let is_drawn = |screen: &Screen| {
        let roof = screen.all::<tickrealm::presentation::ShownRoof>()[0];
        (is_shown(screen.world().entity(keeper)), is_shown(roof), screen.shows("Keeper"))
    };
    assert_eq!(place(screen.world().entity(keeper)).translation.y, 1.75);
    assert_eq!((top_floor(&screen), is_drawn(&screen)), (1, (true, true, true)));

    // Under the loft, and then behind it.
    for at in [tile(-4, 4), tile(-4, 6)] {
        screen.put_ada(at);
        assert_eq!(
            (top_floor(&screen), is_drawn(&screen)),
            (0, (false, false, false)),
            "at {at:?}"
        );
    }
}

#[test]
fn from_an_upper_floor_one_sees_those_in_the_street_but_cannot_click_them() {
    let mut screen = open();
    screen.put_ada(tile(-5, 5).on_floor(1));
    screen.load();
    let bob = screen.all::<RemotePlayer>()[0];
    assert!(is_shown(bob) && screen.shows("Bob"));
    assert_eq!((place(bob).translation.y, place(screen.ada()).translation.y), (0.0, 1.75));

    screen.point_at(tile(-6, 6), 1.0);
    assert_eq!(screen.world().resource::<PointerTarget>().entities, []);
    screen.point_at(tile(-4, 4).on_floor(1), 0.0);
    screen.click(MouseButton::Left);
    screen.until(|it| it.at() == tile(-4, 4).on_floor(1));
}

#[test]
fn a_bridge_is_walked_over_and_under() {
    let mut screen = open();
    let mut walk = |from, legs: &[(Tile, Tile)]| {
        screen.put_ada(from);
        let mut heights = Vec::new();
        for &(goal, end) in legs {
            screen.app.world_mut().act(Walk(goal));
            screen.until(|it| it.at() == end);
            screen.ticks(3);
            heights.push(place(screen.ada()).translation.y);
        }
        heights
    };
    let [middle, far] = [tile(4, 5), tile(6, 5)];
    let over = walk(
        tile(2, 5),
        &[
            (tile(3, 5), tile(3, 5).on_floor(1)),
            (middle.on_floor(1), middle.on_floor(1)),
            (far.on_floor(1), far),
        ],
    );
    assert_eq!(over, [1.75; 3]);
    assert!(walk(tile(4, 3), &[(middle, middle), (tile(4, 7), tile(4, 7))])[0] < 1.0);
}

#[test]
fn what_stands_on_land_that_is_raised_goes_up_with_it_and_only_that_land_is_built_again() {
    let mut screen = Screen::open("");
    let id = screen.game.spawn("dummy", tile(5, 5));
    screen.ticks(2);
    let meshes =
        |screen: &Screen| screen.all::<Mesh3d>().iter().map(EntityRef::id).collect::<Vec<_>>();
    let (before, grass) = (meshes(&screen), screen.game.id("grass"));
    let cells: Vec<_> = Area::around(tile(5, 5), 2)
        .tiles()
        .map(|it| MapCell::Tile(it, Some(Surface::new(grass, 2.0)), None))
        .collect();
    WorldMap::edit(screen.app.world_mut(), &cells, &[]);
    let rebuilt = (0..10_000).find_map(|_| {
        screen.frames(1);
        meshes(&screen).into_iter().find(|it| !before.contains(it))
    });
    // Or the ground would be missing for a frame.
    let id_of_mesh = screen.world().get::<Mesh3d>(rebuilt.unwrap()).unwrap().id();
    let events = screen.world().resource::<Messages<AssetEvent<Mesh>>>();
    assert!(events.get_cursor().read(events).any(|it| it.is_added(id_of_mesh)));
    screen.load();

    let dummy = screen.world().resource::<EntityIndex>().get(id).unwrap();
    assert_eq!(place(screen.world().entity(dummy)).translation.y, 2.0);
    assert_eq!(meshes(&screen).iter().filter(|it| !before.contains(it)).count(), 1);
    screen.point_at(tile(6, 4), 0.0);
    assert_eq!(screen.world().resource::<PointerTarget>().tile, Some(tile(6, 4)));
}
