use super::*;

#[test]
fn a_crate_is_pushed_along_and_its_tile_and_its_picture_follow() {
    let mut yard = Yard::new("");
    let box_ = yard.put("crate", tile(2, 0));
    assert_near(yard.place_of(box_).translation, vec3(2.5, 0.0, -0.5), 0.02);

    yard.go(EAST, 45);
    let rest = yard.place_of(box_).translation;
    assert!(rest.x > 4.0 && rest.x > yard.feet().x, "{rest}");
    assert_eq!(yard.tile_of(box_), WorldMap::tile_under(rest, 0));
    assert_near(yard.sees::<Transform>(yard.ada, box_).unwrap().translation, rest, 0.01);
}

#[test]
fn a_body_far_from_every_player_stops_in_the_air_and_later_goes_on_as_it_was() {
    let mut yard = Yard::new("");
    let (ada, box_) = (yard.ada, yard.put("crate", tile(5, 0)));
    yard.entity(box_).insert(Velocity::linear(vec3(1.0, 40.0, 0.0)));
    yard.teleport(ada, tile(150, 0));
    yard.steps(2);
    let (frozen, velocity) = (yard.place_of(box_), *yard.on_server::<Velocity>(box_).unwrap());
    assert!(frozen.translation.y > 1.0 && velocity.linear.y > 20.0);

    yard.ticks(10);
    assert_eq!(yard.place_of(box_), frozen);
    let ground_at = |yard: &mut Yard, x| {
        let down = Ray3d::new(vec3(x, 0.5, 3.5), Dir3::NEG_Y);
        yard.server_mut()
            .run_system_once(move |probe: Probe| probe.ray(down, 1.0, 0).is_some())
            .unwrap()
    };
    assert_eq!(
        [5.5, 150.5].map(|x| ground_at(&mut yard, x)),
        [false, true],
        "its ground has gone too"
    );

    yard.character(ada).insert(Position::new(tile(0, 0)));
    while yard.place_of(box_) == frozen {
        yard.step();
        assert!(yard.now().0 < 40);
    }
    assert_near(
        yard.on_server::<Velocity>(box_).unwrap().linear,
        velocity.linear - Vec3::Y * 0.75,
        0.1,
    );
    yard.ticks(12);
    assert!(
        yard.place_of(box_).translation.y.abs() < 0.9
            && yard.on_server::<RigidBodyDisabled>(box_).is_none()
    );
}

#[test]
fn rays_and_shapes_find_ground_walls_scenery_and_bodies() {
    let mut yard = Yard::new(
        r#"(maps: {"wall": (origin: (-3, 0), legend: "plain", edges: true, rows: ["   ", "|. ", "   "])})"#,
    );
    let ids = [yard.put("boulder", tile(4, 0)), yard.put("crate", tile(0, 3))];
    let [boulder, box_] = ids.map(|id| yard.entity(id).id());
    let look = move |probe: Probe| {
        let ray = |x, z, way| Ray3d::new(vec3(x, 0.5, z), way);
        let seen = |hit: Option<tickrealm::physics::ProbeHit>| {
            hit.map(|it| (it.entity, (it.distance * 100.0).round() as i32, it.normal.round()))
        };
        assert_eq!(seen(probe.ray(ray(1.5, -0.5, Dir3::NEG_Y), 9.0, 0)), Some((None, 50, Vec3::Y)));
        assert_eq!(
            seen(probe.ray(ray(-1.0, -0.5, Dir3::NEG_X), 9.0, 0)),
            Some((None, 192, Vec3::X))
        );
        assert_eq!(
            seen(probe.ray(ray(1.5, -0.5, Dir3::X), 9.0, 0)),
            Some((Some(boulder), 260, Vec3::NEG_X))
        );
        assert_eq!(seen(probe.ray(ray(1.5, -0.5, Dir3::X), 2.0, 0)), None);
        assert_eq!(seen(probe.ray(ray(1.5, -0.5, Dir3::X), 9.0, 1)), None);
        let ball = Collider::ball(0.3);
        assert_eq!(
            seen(probe.sweep(&ball, ray(0.5, -1.5, Dir3::NEG_Z), 9.0, 0)),
            Some((Some(box_), 130, Vec3::Z))
        );
        assert_eq!(probe.overlapping(&ball, vec3(1.1, 0.1, -3.5), 0), [box_]);
    };
    yard.server_mut().run_system_once(look).unwrap();
}

#[test]
fn scenery_is_solid_wherever_it_has_got_to_while_no_one_was_near() {
    let mut yard = Yard::new("");
    let ada = yard.ada;
    let [_, moved, gone] = [100, 3, 104].map(|x| yard.put("boulder", tile(x, 3)));
    yard.entity(moved).insert(Position::new(tile(102, 3)));
    yard.entity(gone).retire();
    for (stand, expected) in
        [(100, [false, true, true, false]), (0, [false; 4]), (100, [false, true, true, false])]
    {
        yard.teleport(ada, tile(stand, 0));
        yard.steps(2 * STEPS_IN_A_TICK);
        let look = |probe: Probe| {
            [3.5, 100.5, 102.5, 104.5]
                .map(|x| probe.ray(Ray3d::new(vec3(x, 4.0, -3.5), Dir3::NEG_Y), 3.0, 0).is_some())
        };
        assert_eq!(yard.server_mut().run_system_once(look).unwrap(), expected, "from {stand}");
    }
}

#[test]
fn a_body_takes_the_shape_of_its_model() {
    let stool = r#"(
        props: {"stool": (name: "Stool", model: "stool", blocks: Nothing, body: ())},
        models: {"stool": (parts: [
            (shape: Cylinder, size: (0.8, 0.2, 0.8), at: (0, 1.1, 0)),
            (shape: Box, size: (0.1, 0.5, 0.8), at: (0.3, 0.75, 0), mirror: true),
        ])},
    )"#;
    let mut yard = Yard::new(stool);
    let stool = yard.put("stool", tile(3, 0));
    assert_near(yard.place_of(stool).translation, vec3(3.5, -0.5, -0.5), 0.03);
}

#[test]
fn faulty_physics_is_refused_with_its_cause() {
    for (fields, expected) in [
        ("joint: (kind: Hinge)", "a `joint` needs a `body` beside it"),
        ("vehicle: ()", "a `vehicle` needs a `body` beside it"),
        ("body: (mass: 0)", "`mass` must be from 0.01 to 100000, not 0"),
        ("body: (), joint: (kind: Slider, axis: (0, 0, 0))", "`axis` must have a direction"),
        (
            "collider: Mesh(points: [(0, 0, 0)], triangles: [(0, 0, 1)])",
            "there is no point 1; they count from 0",
        ),
        (
            "collider: Mesh(points: [(0, NaN, 0)], triangles: [(0, 0, 0)])",
            "`points` must be from -100 to 100, not NaN",
        ),
    ] {
        let content = yard(&format!(r#"(props: {{"it": (name: "It", {fields})}})"#));
        let refused =
            Harness::try_new(move |app| _ = app.add_plugins(GamePlugins::new(content.clone())));
        let message = refused.err().unwrap().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_flat_or_empty_mesh_panics_nothing() {
    for points in ["[(0, 0, 0), (0, 0, 0), (0, 0, 0)]", "[(0, 1, 0), (1, 1, 0), (0, 1, 1)]"] {
        let mesh = format!("collider: Mesh(points: {points}, triangles: [(0, 1, 2)])");
        let mut yard = Yard::new(&format!(
            r#"(props: {{"loose": (name: "It", body: (), {mesh}), "fixed": (name: "It", {mesh})}})"#
        ));
        let loose = yard.put("loose", tile(2, 0));
        yard.put("fixed", tile(1, 0));
        yard.go(EAST, 20);
        assert!(yard.place_of(loose).translation.is_finite() && yard.feet().is_finite());
    }
}

#[test]
fn a_model_scaled_out_of_all_measure_gets_a_collider_that_is_not() {
    let mut yard = Yard::new(
        r#"(
            props: {
                "vast": (name: "It", model: "vast", blocks: Nothing, body: ()),
                "speck": (name: "It", model: "speck", blocks: Nothing, body: ()),
            },
            models: {
                "cube": (parts: [(shape: Box, size: (100, 100, 100), at: (0, 60, 0))]),
                "large": (base: "cube", scale: 100),
                "vast": (base: "large", scale: 100),
                "small": (base: "cube", scale: 0.0001),
                "speck": (base: "small", scale: 0.0001),
            },
        )"#,
    );
    for (blueprint, expected) in [("speck", 0.001), ("vast", 1_000.0)] {
        let body = yard.put(blueprint, tile(3, 0));
        let bounds = yard.on_server::<Collider>(body).unwrap().raw.compute_local_aabb();
        let width = bounds.maxs.x - bounds.mins.x;
        assert!((width / expected - 1.0).abs() < 0.01, "{blueprint}: {width}");
        assert!(yard.place_of(body).translation.is_finite());
    }
}

#[test]
fn a_reload_drops_nothing_through_the_ground_and_all_goes_on() {
    let mut yard = Yard::new("");
    let box_ = yard.put("crate", tile(2, 0));
    let (feet, rest) = (yard.feet(), yard.place_of(box_).translation);

    yard.try_reload(super::yard(r#"(items: {"ruby": (name: "Ruby")})"#)).unwrap();
    yard.steps(2 * STEPS_IN_A_TICK);
    assert_near(yard.feet(), feet, 0.05);
    assert_near(yard.place_of(box_).translation, rest, 0.05);

    yard.go(EAST, 45);
    assert!(yard.place_of(box_).translation.x > 4.0);
}
