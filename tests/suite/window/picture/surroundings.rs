use bevy::camera::primitives::Aabb;
use tickrealm::presentation::Particle;

use super::*;

/// The first mesh whose bounds are as wanted.
fn mesh_with(screen: &Screen, is_wanted: impl Fn(&Aabb) -> bool) -> Option<EntityRef<'_>> {
    screen.all::<Mesh3d>().into_iter().find(|it| it.get::<Aabb>().is_some_and(&is_wanted))
}

#[test]
fn land_is_built_about_the_player_and_dropped_far_behind() {
    let mut screen = Screen::open(
        r#"(terrains: {"isle": (seed: 1, origin: (320, 0), size: (16, 16), bands: [(ground: "grass")])})"#,
    );
    let built = |screen: &Screen| {
        [vec2(8.0, -8.0), vec2(328.0, -8.0)]
            .map(|middle| mesh_with(screen, |it| it.center.xz().distance(middle) < 1.0).is_some())
    };
    assert_eq!(built(&screen), [true, false]);

    screen.put_ada(tile(328, 8));
    screen.load();
    assert_eq!(built(&screen), [false, true]);
}

#[test]
fn the_sky_stays_about_the_camera_and_gives_way_to_dark_fog_underground() {
    let mut screen = Screen::open(
        r#"(
            settings: (day: (ticks: 0, first_hour: 13)),
            terrains: {"cave": (seed: 1, origin: (-8, -8, -1), size: (16, 16), bands: [(ground: "grass")])},
        )"#,
    );
    let camera = screen.all::<OrbitCamera>()[0].id();
    let sky = mesh_with(&screen, |it| it.half_extents.x > 100.0).unwrap().id();
    let haze =
        |screen: &Screen| screen.world().get::<DistanceFog>(camera).unwrap().color.to_srgba().blue;
    screen.put_ada(tile(20, 20));
    let [eye, middle] = [camera, sky].map(|it| place(screen.world().entity(it)).translation);
    assert!(eye.abs_diff_eq(middle, 0.001), "{eye} {middle}");
    assert!(is_shown(screen.world().entity(sky)) && haze(&screen) > 0.8);

    screen.put_ada(tile(0, 0).on_floor(-1));
    assert!(!is_shown(screen.world().entity(sky)) && haze(&screen) < 0.1);
}

#[test]
fn smoke_rises_at_its_speed() {
    let mut screen = Screen::open(
        r#"(
            particles: {"smoke": (seconds: 5, spread: 0, speed: 0, rise: 2)},
            models: {"vent": (emits: [(particles: "smoke", per_second: 4)])},
            props: {"vent": (name: "Vent", model: "vent")},
        )"#,
    );
    screen.game.spawn("vent", tile(1, 1));
    screen.ticks(6);
    let puffs = screen.all::<Particle>().into_iter().map(|it| (it.id(), place(it).translation));
    let (newest, from) = puffs.min_by(|a, b| a.1.y.total_cmp(&b.1.y)).unwrap();

    screen.frames(20);
    let way = place(screen.world().entity(newest)).translation - from;
    assert!(way.abs_diff_eq(Vec3::Y, 0.01), "{way} in half a second");
}
