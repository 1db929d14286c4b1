use super::*;

const DELAY: Duration = Duration::from_millis(150);

#[test]
fn with_150_ms_of_delay_the_character_answers_in_the_same_frame_and_ends_where_the_server_has_it() {
    let ledge = r#"(props: {"it": (name: "It", size: (3, 3), blocks: Nothing, collider: Parts([(shape: Box, size: (3, 0.6, 3), at: (0, 0.3, 0))]))})"#;
    let mut yard = Yard::of(yard(ledge), DELAY);
    yard.put("it", tile(3, -1));
    let (ada, start) = (yard.ada, yard.drawn());

    // This frame is too short to hold a step.
    yard.steering().direction = EAST;
    yard.frame(ada, Duration::from_millis(4));
    assert!(yard.drawn().x > start.x);
    yard.steps(4);
    assert!(
        yard.drawn().x > start.x + 0.4 && yard.feet() == start,
        "the server has yet to hear of it"
    );

    let mut path = vec![yard.drawn()];
    for step in 0..60 {
        yard.steering().jump = step == 6;
        yard.hold(if step < 30 { EAST } else { vec2(0.6, 0.8) }, 1);
        path.push(yard.drawn());
    }
    assert!(path.iter().any(|at| (at.y - 0.62).abs() < 0.02), "it lands on the ledge");
    // A correction would show as a step back, or one longer than its speed allows.
    assert!(
        path.windows(2)
            .all(|it| it[1].x >= it[0].x - 0.001 && (it[1] - it[0]).xz().length() < 0.16),
        "{path:?}"
    );

    yard.hold(Vec2::ZERO, 5);
    let foreseen = yard.drawn();
    assert!(yard.feet().distance(foreseen) > 0.3);
    yard.steps(30);
    assert_near(yard.feet(), foreseen, 0.001);
    assert_near(yard.drawn(), yard.feet(), 0.001);
}

#[test]
fn a_wall_that_only_the_server_knows_of_is_corrected_for() {
    let mut yard = Yard::of(yard(""), DELAY);
    yard.server_mut().spawn((Collider::cuboid(0.5, 5.0, 5.0), Transform::from_xyz(3.5, 0.0, 0.0)));
    yard.hold(EAST, 25);
    assert!(yard.drawn().x > 3.2, "{}", yard.drawn());

    yard.go(EAST, 10);
    assert_near(yard.feet(), vec3(2.68, 0.0, -0.5), 0.03);
    assert_near(yard.drawn(), yard.feet(), 0.001);
}

#[test]
fn a_client_predicts_with_sound_numbers_whatever_the_server_sends() {
    let mut yard = Yard::new("");
    let (ada, step) = (yard.ada, Clocks::default().step());
    let own = yard.replica(ada).id();
    let replication = yard.client(ada).resource::<tickrealm::core::wire::Replication>().clone();
    yard.steering().direction = EAST;
    for bad in [f32::NAN, f32::MAX, f32::NEG_INFINITY] {
        let stride = postcard::to_stdvec(&([bad; 6], true, bad, 0_u32)).unwrap();
        let movement = postcard::to_stdvec(&[bad; 8]).unwrap();
        for (name, bytes) in [("physics.stride", stride), ("physics.free_movement", movement)] {
            let insert = replication.components[name].insert;
            insert(&mut yard.client_mut(ada).entity_mut(own), &bytes).unwrap();
        }
        (0..3).for_each(|_| yard.frame(ada, step));

        let drawn = yard.seen::<Transform>(ada);
        assert!(drawn.is_finite() && drawn.translation.length() < 1e8, "{bad} gave {drawn:?}");
    }
}

#[test]
fn a_client_whose_clock_runs_fast_goes_no_faster() {
    let mut yard = Yard::new("");
    let (ada, step) = (yard.ada, Clocks::default().step());
    yard.steering().direction = EAST;
    for _ in 0..60 {
        yard.frame(ada, 2 * step);
        yard.step();
    }
    assert!((8.5..9.6).contains(&yard.feet().x), "{}", yard.feet());
}

#[test]
fn a_character_whose_client_falls_silent_in_a_jump_still_lands() {
    let mut yard = Yard::new("");
    let (ada, id) = (yard.ada, yard.id_of(yard.ada));
    yard.steering().jump = true;
    yard.hold(EAST, 8);
    assert!(yard.feet().y > 0.3);
    yard.client(ada).resource::<SystemRegistry>().get("net.send").unwrap().set_enabled(false);
    yard.steps(40);
    assert!(
        yard.on_server::<CharacterMotion>(id)
            .is_some_and(|it| it.grounded && it.velocity == Vec3::ZERO)
    );
}

#[test]
fn after_a_stall_of_the_link_inputs_do_not_go_on_lagging() {
    let mut yard = Yard::new("");
    let ada = yard.ada;
    for (is_linked, steps) in [(true, 5), (false, 50), (true, 60)] {
        let registry = yard.client(ada).resource::<SystemRegistry>();
        registry.get("net.send").unwrap().set_enabled(is_linked);
        yard.hold(EAST, steps);
    }
    // The server's patience is 12 steps, and a send waits for up to 4.
    yard.hold(NORTH, 20);
    assert!(yard.feet().z < -0.7, "{}", yard.feet());
    yard.go(NORTH, 1);
    assert_near(yard.drawn(), yard.feet(), 0.001);
}

#[test]
fn another_player_sees_the_character_move_and_passes_through_it() {
    let mut yard = Yard::new("");
    let (bob, id) = (yard.join_at("Bob", tile(2, 0)), yard.id_of(yard.ada));
    yard.go(EAST, 30);
    assert_near(yard.feet(), vec3(5.0, 0.0, -0.5), 0.1);
    assert_near(yard.sees::<Transform>(bob, id).unwrap().translation, yard.feet(), 0.001);
    assert!(yard.sees::<CharacterMotion>(bob, id).is_none());
}
