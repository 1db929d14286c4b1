use super::*;

#[test]
fn on_a_server_a_child_follows_the_place_turn_and_scale_of_its_parent() {
    let mut app = bare(|_| {});
    let world = app.world_mut();
    let parent = world.spawn(Transform::default()).id();
    let child = world.spawn((ChildOf(parent), Transform::from_xyz(1.0, 0.0, 0.0))).id();
    steps(&mut app, 0);

    app.world_mut().entity_mut(parent).insert(Transform {
        translation: Vec3::Y,
        rotation: Quat::from_rotation_y(std::f32::consts::FRAC_PI_2),
        scale: Vec3::splat(3.0),
    });
    steps(&mut app, 0);
    let place = app.world().get::<GlobalTransform>(child).unwrap().translation();
    assert!(place.abs_diff_eq(Vec3::new(0.0, 1.0, -3.0), 0.001), "{place}");
}

#[test]
fn a_client_sees_a_streamed_body_turn() {
    let (mut game, ada) = TestGame::start("");
    let body = game.server_mut().spawn(Streamed::default()).id();
    let body = EntityId::of(game.server(), body);
    for angle in [1.0, 2.0] {
        let rotation = Quat::from_rotation_y(angle);
        game.entity(body).insert(Transform::from_rotation(rotation));
        game.ticks(3);
        let seen = game.sees::<Transform>(ada, body).unwrap().rotation;
        assert!(seen.abs_diff_eq(rotation, 0.001), "{seen} is not {rotation}");
    }
}
