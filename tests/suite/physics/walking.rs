use super::*;

/// Scenery from x = 2 to 8 that has `collider`, whose origin is at x = 5.
fn obstacle(collider: &str) -> Yard {
    let mut yard = Yard::new(&format!(
        r#"(props: {{"it": (name: "It", size: (6, 3), blocks: Nothing, collider: {collider})}})"#
    ));
    yard.put("it", tile(2, -1));
    yard
}

fn ledge(height: f32) -> Yard {
    obstacle(&format!(
        "Parts([(shape: Box, size: (6, {height}, 3), at: (0, {}, 0))])",
        height / 2.0
    ))
}

/// It rises by `height` from x = 2 to 8.
fn slope(height: f32) -> Yard {
    let points = format!("[(-3, 0, 2), (-3, 0, -2), (3, {height}, 2), (3, {height}, -2)]");
    obstacle(&format!("Mesh(points: {points}, triangles: [(0, 2, 1), (1, 2, 3)])"))
}

/// Three tiles from (0, 0) eastward, with `edge` at x = 2.
fn lane(edge: char) -> Yard {
    Yard::new(&format!(
        r#"(maps: {{"lane": (legend: "plain", edges: true, rows: ["       ", " . .{edge}. ", "       "])}})"#
    ))
}

#[test]
fn a_character_walks_at_its_speed_and_its_tile_follows() {
    let mut yard = Yard::new("");
    yard.go(NORTH, 60);
    assert_near(yard.feet(), vec3(0.5, 0.0, -9.5), 0.1);
    assert_eq!(yard.at(yard.ada), tile(0, 9));
}

#[test]
fn a_gentle_slope_is_climbed_and_stood_on() {
    let mut yard = slope(3.0);
    yard.go(EAST, 35);
    let feet = yard.feet();
    assert!((4.0..6.0).contains(&feet.x), "{feet}");
    assert_near(feet, vec3(feet.x, (feet.x - 2.0) / 2.0, -0.5), 0.1);
    yard.steps(60);
    assert_eq!(yard.feet(), feet);
}

#[test]
fn a_steep_slope_is_not_climbed_even_by_jumping() {
    let mut yard = slope(12.0);
    for _ in 0..20 {
        yard.steering().jump = true;
        yard.hold(EAST, 6);
        assert!(yard.feet().y < 2.0, "{}", yard.feet());
    }
    yard.go(EAST, 20);
    assert!((1.6..2.0).contains(&yard.feet().x) && yard.feet().y < 0.35, "{}", yard.feet());
}

#[test]
fn a_low_step_is_walked_up_and_a_high_one_must_be_jumped() {
    let mut low = ledge(0.3);
    low.go(EAST, 25);
    assert_near(low.feet(), vec3(4.2, 0.3, -0.5), 0.2);
    assert!((low.feet().y - 0.3).abs() < 0.03);

    let mut high = ledge(0.7);
    high.go(EAST, 25);
    assert_near(high.feet(), vec3(1.7, 0.0, -0.5), 0.05);
    high.steering().jump = true;
    high.go(EAST, 20);
    assert!(high.feet().x > 3.0 && (high.feet().y - 0.7).abs() < 0.03, "{}", high.feet());

    high.go(NORTH, 30);
    assert!(high.feet().y.abs() < 0.03, "it falls off the side: {}", high.feet());
}

#[test]
fn a_jump_goes_as_high_as_content_says_and_only_from_the_ground() {
    let mut yard = Yard::new("");
    let heights = (0..60).map(|_| {
        yard.steering().jump = true;
        yard.step();
        yard.feet().y
    });
    let highest = heights.fold(0.0, f32::max);
    assert!((highest - 1.0).abs() < 0.05, "{highest}");
}

#[test]
fn a_wall_stops_a_character_and_a_low_one_can_be_jumped() {
    for (edge, is_passed) in [('|', false), (':', true)] {
        let mut yard = lane(edge);
        yard.go(EAST, 30);
        assert_near(yard.feet(), vec3(1.6, 0.0, -0.5), 0.03);
        yard.steering().jump = true;
        yard.go(EAST, 30);
        assert_eq!(yard.feet().x > 3.0, is_passed, "{edge}");
    }
}

#[test]
fn a_character_slides_along_what_it_meets_at_an_angle() {
    let mut yard = ledge(3.0);
    yard.go(vec2(1.0, 0.25), 30);
    assert!((yard.feet().x - 1.68).abs() < 0.03 && yard.feet().z < -1.3, "{}", yard.feet());
}

#[test]
fn water_scenery_and_the_edge_of_the_map_stop_a_character() {
    let mut yard = Yard::new(r#"(maps: {"pond": (origin: (3, 0), legend: "plain", rows: ["~"])})"#);
    yard.go(EAST, 30);
    assert_near(yard.feet(), vec3(2.68, 0.0, -0.5), 0.03);

    let boulder = yard.put("boulder", tile(0, 0));
    yard.go(-EAST, 30);
    assert_near(yard.feet(), vec3(1.22, 0.0, -0.5), 0.03);
    yard.entity(boulder).retire();
    yard.go(-EAST, 260);
    assert_near(yard.feet(), vec3(-31.68, 0.0, -0.5), 0.03);
}

#[test]
fn a_door_stops_a_character_until_it_is_opened() {
    let mut yard = lane('D');
    yard.go(EAST, 30);
    assert!(yard.feet().x < 2.0);
    let (ada, door) = (yard.ada, yard.nearest(yard.ada, "door").unwrap());
    yard.interact(ada, "tiles.door", door);
    yard.go(EAST, 30);
    assert!(yard.feet().x > 5.0, "{}", yard.feet());
}

#[test]
fn a_character_follows_the_hills_of_the_terrain() {
    let hills = r#"(terrains: {"hills": (seed: 3, origin: (-32, -32), size: (64, 64), scale: 14, relief: 2, layer: 1, bands: [(ground: "grass")])})"#;
    let mut yard = Yard::new(hills);
    let mut heights = Vec::new();
    for _ in 0..30 {
        yard.hold(vec2(0.8, 0.6), 6);
        let feet = yard.feet();
        let ground = yard.server().resource::<WorldMap>().ground_point(feet.x, -feet.z, 0);
        assert_near(feet, ground, 0.15);
        heights.push(feet.y);
    }
    assert!(
        heights.iter().any(|height| (height - heights[0]).abs() > 0.7) && yard.feet().x > 17.0,
        "{heights:?}"
    );
}

#[test]
fn a_click_sends_a_free_character_round_a_wall_and_steering_ends_the_errand() {
    let mut yard = lane('|');
    let ada = yard.ada;
    yard.act(ada, Walk(tile(4, 0)));
    yard.steps(5 * STEPS_IN_A_TICK);
    assert_eq!(yard.at(ada), tile(4, 0));
    assert_near(yard.drawn(), yard.feet(), 0.01);

    yard.act(ada, Walk(tile(30, 0)));
    yard.steps(2 * STEPS_IN_A_TICK);
    yard.go(NORTH, 3);
    let stopped = yard.feet();
    yard.steps(2 * STEPS_IN_A_TICK);
    assert!(yard.feet() == stopped && stopped.x < 13.0, "{stopped}");
}

#[test]
fn a_teleport_moves_the_body_and_each_floor_has_its_own_colliders() {
    let cellar = r#"(maps: {"cellar": (origin: (0, 0, -1), legend: "plain", rows: ["......"])})"#;
    let mut yard = Yard::new(cellar);
    let ada = yard.ada;
    yard.put("crate", tile(3, 0));
    yard.teleport(ada, tile(1, 0).on_floor(-1));
    yard.steps(STEPS_IN_A_TICK);
    yard.go(EAST, 60);
    assert_near(yard.feet(), vec3(5.68, 0.0, -0.5), 0.03);
    assert_eq!(yard.at(ada), tile(5, 0).on_floor(-1));
}

#[test]
fn a_character_that_is_under_a_veto_does_not_move() {
    let mut yard = Yard::new("(settings: (combat: (player_dying_ticks: 20)))");
    let (ada, start) = (yard.ada, yard.feet());
    yard.set_health(ada, 0);
    yard.go(EAST, 20);
    assert_eq!(yard.feet(), start);
    assert_near(yard.drawn(), start, 0.01);
}

#[test]
fn a_warp_takes_a_character_that_crosses_it_between_two_ticks_and_not_one_that_lands_on_it() {
    let warps = r#"(props: {
        "there": (name: "There", warp: (to: At(20, 10, 0))),
        "back": (name: "Back", warp: (to: At(2, 0, 0))),
    })"#;
    let mut yard = Yard::new(warps);
    let ada = yard.ada;
    yard.put("there", tile(2, 0));
    yard.put("back", tile(20, 10));
    // It is over the warp for 7 of a tick's 18 steps, so it sets out at each part of a tick.
    for wait in [0, 6, 12] {
        yard.teleport(ada, tile(0, 0));
        yard.steps(2 * STEPS_IN_A_TICK + wait);
        yard.steering().direction = EAST;
        let steps = (0..60).find(|_| {
            yard.step();
            yard.feet().z < -9.0
        });
        assert!(steps.is_some(), "after {wait} steps it got to {}", yard.feet());
        yard.go(Vec2::ZERO, STEPS_IN_A_TICK);
        assert_eq!(yard.at(ada).z, 10);
    }
}
