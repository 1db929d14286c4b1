use bevy::camera::primitives::Aabb;
use tickrealm::presentation::{Particle, ShownRoof};

use super::*;

#[test]
fn a_roof_hides_while_the_player_is_under_it_or_behind_it() {
    let mut screen = Screen::open(
        r##"(roofs: {"hut": (from: (-2, 3), to: (2, 6), color: "#aa5533", gable: "#eeeeee")})"##,
    );
    for (at, is_due) in
        [(tile(0, 0), true), (tile(0, 4), false), (tile(0, 7), false), (tile(0, 14), true)]
    {
        screen.put_ada(at);
        let [roof] = screen.all::<ShownRoof>()[..] else { panic!("one roof was due") };
        assert_eq!(is_shown(roof), is_due, "{at:?}");
    }
}

#[test]
fn clients_share_the_hour_and_lamps_shine_only_in_the_dark() {
    let mut screen = Screen::open(
        r#"(
            settings: (day: (ticks: 120, first_hour: 11)),
            models: {"lamp": (lights: [()], emits: [(particles: "hit", per_second: 20)])},
            props: {"lamp": (name: "Lamp", model: "lamp")},
        )"#,
    );
    (1..=9).for_each(|east| _ = screen.game.spawn("lamp", tile(east, 1)));
    screen.ticks(2);
    let lit = |screen: &Screen| -> Vec<_> {
        let lamps = screen.all::<PointLight>().into_iter().filter(|&it| is_shown(it));
        lamps.map(|it| place(it).translation.x).collect()
    };
    let sunlight = |screen: &Screen| {
        screen.all::<DirectionalLight>()[0].get::<DirectionalLight>().unwrap().illuminance
    };
    let by_day = sunlight(&screen);
    assert_eq!(lit(&screen), [0.0; 0]);
    assert!(!screen.all::<Particle>().is_empty());

    screen.ticks(55);
    // Someone who has only just come agrees with someone who has been counting.
    let late = screen.game.join("Cy");
    screen.ticks(1);
    let hour = *screen.world().resource::<TimeOfDay>();
    assert!(hour.is_night());
    let gap = (hour.0 - screen.game.client(late).resource::<TimeOfDay>().0).rem_euclid(24.0);
    assert!(gap.min(24.0 - gap) < 0.7, "{gap}");
    assert!(sunlight(&screen) < by_day / 2.0);
    let lit = lit(&screen);
    assert!(lit.len() == 6 && lit.iter().all(|&east| east < 7.0), "the nearest six: {lit:?}");
}

fn corners(screen: &Screen) -> usize {
    let meshes = screen.world().resource::<Assets<Mesh>>();
    screen
        .all::<Mesh3d>()
        .iter()
        .filter_map(|it| meshes.get(it.get::<Mesh3d>()?))
        .map(Mesh::count_vertices)
        .sum()
}

#[test]
fn quality_is_chosen_in_the_settings_and_kept_and_brings_cover_and_shadows() {
    let ron = r#"(
        grounds: {"lawn": (cover: [("missile", 2)])},
        terrains: {"lawn": (seed: 1, size: (8, 8), layer: 1, bands: [(ground: "lawn")])},
    )"#;
    let folder = tempfile::TempDir::new().unwrap();
    let open = || Screen::open_with(ron, PreferencesFolder(Some(folder.path().into())));
    let has_shadows = |screen: &Screen| {
        screen.all::<DirectionalLight>()[0].get::<DirectionalLight>().unwrap().shadow_maps_enabled
    };
    let mut screen = open();
    screen.load();
    let bare = corners(&screen);
    assert!(!has_shadows(&screen));

    for label in ["Settings", "Graphics", "Medium"] {
        screen.click_on(label);
    }
    screen.load();
    assert!(corners(&screen) >= bare + 64 * 2 * 36, "two boxes on each of 64 tiles");
    assert!(has_shadows(&open()));
}

#[test]
fn the_loading_screen_covers_an_arrival_and_never_a_walk() {
    let mut screen = Screen::open(
        r#"(terrains: {"cave": (seed: 1, origin: (-40, -40, -1), size: (80, 80), bands: [(ground: "grass")])})"#,
    );
    screen.load();
    screen.app.world_mut().act(Walk(tile(20, 0)));
    screen.watch(25, |it| assert_eq!(it.world().resource::<Loading>().progress(), None));
    screen.load();

    let (id, mut shares) = (screen.ada_id(), Vec::new());
    screen.game.entity(id).insert(Position::new(tile(0, 0).on_floor(-1)));
    screen.watch(2, |it| shares.extend(it.world().resource::<Loading>().progress()));
    assert!(shares[0] == 0.0 && shares.is_sorted(), "{shares:?}");
    assert!(screen.shows("Building the world"));
    screen.point(vec2(500.0, 300.0));
    assert!(screen.world().resource::<HudFocus>().pointer);
    screen.load();
    assert!(!screen.shows("Building the world"));
}

#[test]
fn water_lies_under_a_bridge_and_below_the_land() {
    let mut screen = Screen::open(
        r#"(
            grounds: {"pond": (depth: 1), "bridge": (sharp: true, spans: "pond")},
            legends: {"pond": (tiles: {'~': (ground: "pond"), '=': (ground: "bridge")})},
            maps: {"pond": (origin: (4, 4), legend: "pond", rows: ["===", "===", "==="])},
        )"#,
    );
    screen.load();
    let heights: Vec<_> = (screen.all::<Mesh3d>().iter().filter_map(|it| it.get::<Aabb>()))
        .filter(|it| it.center.xz().distance(vec2(5.5, -5.5)) < 0.1)
        .map(|it| it.max().y)
        .collect();
    assert!(heights.len() == 2 && heights.contains(&-0.5) && heights.contains(&0.0), "{heights:?}");
}

#[test]
fn the_camera_keeps_out_of_a_hill_behind_the_player() {
    let mut screen = Screen::open(
        r#"(maps: {"hill": (origin: (-1, -8), legend: "plain", height: 5, rows: ["...", "...", "..."])})"#,
    );
    let camera = screen.all::<OrbitCamera>()[0].id();
    screen.app.world_mut().get_mut::<OrbitCamera>(camera).unwrap().pitch = 0.15;
    screen.frames(2);
    let (eye, aim) = (
        place(screen.world().entity(camera)).translation,
        place(screen.ada()).translation + Vec3::Y,
    );
    let map = screen.world().resource::<WorldMap>();
    for point in (0..=8).map(|step| aim.lerp(eye, step as f32 / 8.0)) {
        assert!(point.y > map.ground_point(point.x, -point.z, 0).y, "{point}");
    }
}
