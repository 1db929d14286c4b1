use super::*;

const SOUTH: Vec2 = Vec2::NEG_Y;

/// Ada has taken the seat of a cart at (2, 0), which faces south.
fn seated(content: ContentSource) -> (Yard, EntityId) {
    let mut yard = Yard::of(content, Duration::ZERO);
    let (ada, cart) = (yard.ada, yard.put("cart", tile(2, 0)));
    yard.interact(ada, DRIVE, cart);
    yard.steps(STEPS_IN_A_TICK);
    assert_eq!(yard.seen::<Riding>(ada), &Riding(cart));
    (yard, cart)
}

#[test]
fn a_cart_drives_steers_backs_up_and_stops_with_its_driver_in_the_seat() {
    let (mut yard, cart) = seated(yard(""));
    assert_near(yard.place_of(cart).translation, vec3(2.5, 0.0, -0.5), 0.05);
    yard.hold(SOUTH, 45);
    let straight = yard.place_of(cart).translation;
    assert!((straight.x - 2.5).abs() < 0.2 && straight.z > 5.0, "{straight}");

    yard.go(EAST, 75);
    let turned = yard.place_of(cart);
    assert_near(turned.rotation * Vec3::Z, Vec3::X, 0.15);
    assert!(turned.translation.x > 15.0, "{turned:?}");
    assert_near(yard.feet(), turned.translation + Vec3::Y * 0.5, 0.05);
    assert_near(yard.drawn(), yard.feet(), 0.1);
    yard.steps(30);
    assert_near(yard.on_server::<Velocity>(cart).unwrap().linear, Vec3::ZERO, 0.05);
    assert_near(yard.place_of(cart).translation, turned.translation, 0.2);

    yard.go(-EAST, 45);
    let backed = yard.place_of(cart);
    assert_near(backed.rotation * Vec3::Z, Vec3::X, 0.15);
    assert!(backed.translation.x < turned.translation.x - 3.0);
}

#[test]
fn a_driver_jumps_out_beside_the_cart_and_walks_on() {
    let (mut yard, cart) = seated(yard(""));
    let (ada, bob) = (yard.ada, yard.join("Bob"));
    assert_eq!(yard.refused(bob, Interact::new(DRIVE, cart)), "You cannot do that.");
    assert_eq!(yard.refused(bob, Dismount), "You are not driving anything.");

    yard.steering().jump = true;
    yard.steps(2 * STEPS_IN_A_TICK);
    let landing = yard.feet();
    assert!(!yard.has::<Riding>(ada) && landing.y.abs() < 0.05, "{landing}");
    assert!((1.0..3.0).contains(&landing.distance(yard.place_of(cart).translation)));
    yard.go(landing.xz() * vec2(1.0, -1.0) - vec2(2.5, 0.5), 20);
    assert!(yard.feet().distance(landing) > 2.5);

    yard.interact(bob, DRIVE, cart);
    assert!(yard.has::<Riding>(bob));
}

#[test]
fn a_tile_walker_drives_by_clicks_and_is_a_walker_again_afterwards() {
    let content = ContentSource::default()
        .with_file("yard.ron", include_str!("yard.ron").replace(", free_movement: ()", ""));
    let (mut yard, cart) = seated(content);
    let ada = yard.ada;
    yard.act(ada, Walk(tile(2, -12)));
    yard.steps(8 * STEPS_IN_A_TICK);
    assert!(yard.tile_of(cart).distance(tile(2, -12)) <= 2, "{:?}", yard.tile_of(cart));

    yard.send(ada, Dismount);
    yard.tick();
    assert!(!yard.has::<CharacterMotion>(ada) && !yard.has::<StreamedPose>(ada));
    yard.walk(ada, tile(9, -9));
}

#[test]
fn the_seat_is_freed_when_the_driver_is_teleported_or_leaves_and_the_driver_when_the_cart_goes() {
    let (mut yard, cart) = seated(yard(""));
    let ada = yard.ada;
    yard.teleport(ada, tile(4, 0));
    yard.steps(STEPS_IN_A_TICK);
    assert_near(yard.feet(), vec3(4.5, 0.0, -0.5), 0.05);

    let bob = yard.join("Bob");
    yard.interact(bob, DRIVE, cart);
    assert!(yard.has::<Riding>(bob));
    yard.disconnect(bob);
    yard.ticks(2);

    yard.interact(ada, DRIVE, cart);
    assert!(yard.has::<Riding>(ada));
    yard.entity(cart).retire();
    yard.steps(2 * STEPS_IN_A_TICK);
    assert!(!yard.has::<Riding>(ada) && yard.feet().y.abs() < 0.05);
}

#[test]
fn the_vehicle_system_is_skipped_while_there_is_none() {
    let mut yard = Yard::new("");
    let runs = |yard: &Yard| {
        yard.server()
            .resource::<SystemRegistry>()
            .get("physics.vehicles")
            .unwrap()
            .timing()
            .unwrap()
            .runs
    };
    assert_eq!(runs(&yard), 0);
    yard.put("cart", tile(2, 0));
    assert!(runs(&yard) > 0);
}

#[test]
fn a_cart_is_not_boarded_over_a_fence() {
    let pen = r#"(
        legends: {"pen": (tiles: {'.': (ground: "grass")}, edges: {':': (wall: "kerb")})},
        maps: {"pen": (origin: (1, -1), legend: "pen", edges: true, rows: [
            " : : : ", ":. . .:", "       ", ":. . .:", "       ", ":. . .:", " : : : ",
        ])},
    )"#;
    let mut yard = Yard::new(pen);
    let (ada, cart) = (yard.ada, yard.put("cart", tile(2, 0)));
    yard.interact(ada, DRIVE, cart);
    yard.steps(3 * STEPS_IN_A_TICK);
    assert_eq!((yard.has::<Riding>(ada), yard.last_notice(ada)), (false, "You cannot reach that."));

    yard.teleport(ada, tile(1, 1));
    yard.interact(ada, DRIVE, cart);
    assert!(yard.has::<Riding>(ada));
}
