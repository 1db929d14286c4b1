use std::f32::consts::FRAC_PI_2;

use bevy::input::{
    mouse::{MouseScrollUnit, MouseWheel},
    touch::TouchPhase,
};

use super::*;

/// The middle of the minimap, in a window of 1280 by 720.
const MINIMAP: Vec2 = vec2(1194.0, 86.0);
const CLAY: [u8; 3] = [0xcc, 0x66, 0x33];
const YARD: &str = r##"(
    grounds: {"clay": (color: "#cc6633")},
    models: {"fir": (parts: [(shape: Cone, size: (1.4, 3, 1.4), at: (0, 1.5, 0), color: "#008000")])},
    props: {"fir": (name: "Fir", model: "fir")},
    npcs: {"hermit": (name: "Hermit", model: "fir")},
    legends: {"yard": (
        tiles: {'c': (ground: "clay"), 'T': (spawn: "fir"), 'h': (spawn: "hermit")},
        edges: {'|': (wall: "wall")},
    )},
    maps: {"yard": (origin: (6, 0), legend: "yard", edges: true, rows: ["             ", " c c|c   T   ", "             "])},
    regions: {"pit": (name: "Clay Pit", from: (4, -12), to: (10, -8))},
)"##;

/// Where the minimap has a place that is so many tiles east and north of the player, with north up.
fn on_minimap(east: f32, north: f32) -> Vec2 {
    MINIMAP + vec2(east, -north) * 4.0
}

impl Screen {
    fn turn_camera(&mut self, yaw: f32) {
        let world = self.app.world_mut();
        world.query::<&mut OrbitCamera>().single_mut(world).unwrap().yaw = yaw;
        self.frames(2);
    }
}

#[test]
fn the_minimap_shows_ground_walls_and_trees_and_turns_with_the_camera() {
    let mut screen = Screen::open(YARD);
    let color = |east, north| screen.picture_at(on_minimap(east, north)).unwrap();
    assert_eq!(color(6.0, 0.0), CLAY);
    assert_ne!(color(-6.0, 0.0), CLAY);
    assert!(color(7.55, 0.0).iter().all(|&it| it > 200), "a wall is pale");
    assert!(matches!(color(10.0, 0.0), [0, 100..=255, 0]), "a tree has the colour of its crown");

    // Looking west, east is behind.
    screen.turn_camera(FRAC_PI_2);
    assert_eq!(screen.picture_at(MINIMAP + vec2(0.0, 24.0)), Some(CLAY));
    assert!(screen.place_of("N").center().distance(MINIMAP + vec2(70.0, 0.0)) < 2.0);
    screen.click_on("N");
    screen.ticks(3);
    assert_eq!((screen.camera().yaw, screen.at()), (0.0, tile(0, 0)));
}

#[test]
fn the_minimap_fills_its_rim_and_keeps_within_it() {
    let mut screen = Screen::open("");
    for size in [vec2(1280.0, 720.0), vec2(3840.0, 2160.0)] {
        screen.resize(size);
        let scale =
            screen.world().resource::<InterfacePreferences>().scale_in(size, FormFactor::Desktop);
        for tile in Area::around(tile(0, 0), 19).tiles() {
            let offset = vec2(tile.x as f32 + 0.13, tile.z as f32 + 0.31) * 4.0;
            let is_land = screen
                .picture_at(Vec2::X * size.x + (vec2(-86.0, 86.0) + offset) * scale)
                .is_some();
            assert!(
                is_land == (offset.length() < 68.0) || (68.0..74.0).contains(&offset.length()),
                "{offset} at {size}"
            );
        }
    }
}

#[test]
fn players_people_mobs_and_items_each_have_a_dot_of_their_own_colour_and_shape() {
    let mut screen = Screen::open(YARD);
    screen.game.spawn("hermit", tile(-3, -4));
    screen.game.spawn("dummy", tile(3, 5));
    screen.give("gem", 1);
    let held = InventoryItem { slot: 0, item: screen.game.id("gem") };
    screen.app.world_mut().act(UseItem::new(held, "items.drop"));
    screen.until(|screen| screen.carried("gem") == 0);
    screen.ticks(4);

    let places = [(-6.0, 6.0), (-3.0, -4.0), (3.0, 5.0), (0.0, 0.0)];
    let dots = places.map(|(east, north)| screen.dot_at(on_minimap(east, north)).unwrap());
    assert_eq!(std::collections::HashSet::from(dots.clone().map(|it| it.0)).len(), 4);
    assert_eq!(std::collections::HashSet::from(dots.map(|it| it.1)).len(), 4);
    assert_eq!(screen.dot_at(on_minimap(5.0, -5.0)), None);
}

#[test]
fn a_click_on_the_minimap_walks_there_whichever_way_it_is_turned() {
    let mut screen = Screen::open("");
    screen.click_at(on_minimap(3.0, 5.0));
    screen.until(|screen| screen.at() == tile(3, 5));
    screen.ticks(4);

    screen.turn_camera(FRAC_PI_2);
    screen.click_at(MINIMAP - vec2(0.0, 16.0));
    screen.until(|screen| screen.at() == tile(-1, 5));
    screen.click_at(MINIMAP + 70.0);
    screen.ticks(4);
    assert_eq!(screen.at(), tile(-1, 5), "the corner is not the map");
}

#[test]
fn the_world_map_names_regions_pans_zooms_and_leaves_the_world_alone() {
    let mut screen = Screen::open(YARD);
    let camera = screen.camera();
    screen.click_on("Map");
    let place = |screen: &Screen, name| screen.place_of(name).center();
    let span = |screen: &Screen| place(screen, "Arena") - place(screen, "Clay Pit");
    // The arena's middle is 18 tiles east of the pit's, and 10 north.
    assert!(span(&screen).abs_diff_eq(vec2(18.0, -10.0) * 6.0, 1.5), "{}", span(&screen));
    let pit = place(&screen, "Clay Pit");
    assert_eq!(screen.picture_at(pit + vec2(-1.0, -10.0) * 6.0), Some(CLAY));

    screen.point(pit);
    screen.button(MouseButton::Left, ButtonState::Pressed);
    screen.frames(1);
    [20.0, 40.0].into_iter().for_each(|by| screen.point(pit + by));
    screen.button(MouseButton::Left, ButtonState::Released);
    screen.frames(2);
    assert!(place(&screen, "Clay Pit").abs_diff_eq(pit + 40.0, 1.5));

    let (unit, window, phase) = (MouseScrollUnit::Line, screen.window, TouchPhase::Moved);
    screen.send(MouseWheel { unit, x: 0.0, y: 1.0, window, phase });
    screen.frames(2);
    assert!(span(&screen).abs_diff_eq(vec2(18.0, -10.0) * 7.2, 1.5), "{}", span(&screen));
    assert!(place(&screen, "Clay Pit").abs_diff_eq(pit + 40.0, 1.5), "it zooms about the pointer");

    screen.click_on("Find me");
    let centred = place(&screen, "Clay Pit");
    assert!(centred.abs_diff_eq(pit + vec2(7.0, 10.0) * 1.2, 1.5));
    screen.press(Device::Keyboard, &[Control::CameraRight]);
    assert!(place(&screen, "Clay Pit").x < centred.x - 10.0);
    screen.ticks(2);
    assert_eq!((screen.camera(), screen.at()), (camera, tile(0, 0)));
}

#[test]
fn buttons_open_and_close_the_world_map() {
    use Control::*;
    let mut screen = Screen::open("");
    for device in [Device::Keyboard, Device::Gamepad] {
        for (control, is_open) in
            [(WorldMap, true), (WorldMap, false), (WorldMap, true), (Cancel, false)]
        {
            screen.press(device, &[control]);
            assert_eq!(screen.shows("World map"), is_open, "{device:?} {control:?}");
        }
    }
}
