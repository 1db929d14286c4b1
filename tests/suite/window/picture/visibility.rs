use std::any::TypeId;

use bevy::camera::{primitives::Aabb, visibility::VisibleEntities};

use super::*;

#[test]
fn a_mesh_gets_its_bounds_and_is_seen_in_the_frame_in_which_the_camera_turns_to_it() {
    let mut screen = Screen::open("");
    let camera = screen.all::<OrbitCamera>()[0].id();
    let world = screen.app.world_mut();
    world.get_mut::<OrbitCamera>(camera).unwrap().pitch = 0.15;
    let mesh = Mesh3d(world.resource_mut::<Assets<Mesh>>().add(Cuboid::default()));
    let behind = world.spawn((mesh, Transform::from_xyz(0.5, 1.0, 30.0))).id();
    let is_seen = |screen: &Screen| {
        let seen = screen.world().get::<VisibleEntities>(camera).unwrap();
        seen.get(TypeId::of::<Mesh3d>()).contains(&behind)
    };
    screen.frames(2);
    assert_eq!(screen.world().get::<Aabb>(behind).unwrap().half_extents, Vec3A::splat(0.5));
    assert!(!is_seen(&screen));

    screen.app.world_mut().get_mut::<OrbitCamera>(camera).unwrap().yaw = std::f32::consts::PI;
    screen.frames(1);
    assert!(is_seen(&screen));
}

/// How full the health bar is, if there is one.
fn health_bar(screen: &Screen) -> Option<f32> {
    let boxes = screen.box_sizes();
    let whole = boxes.iter().position(|it| it.abs_diff_eq(vec2(42.0, 6.0), 0.01))?;
    Some(boxes[whole + 1].x / 42.0)
}

#[test]
fn the_hurt_show_a_health_bar_and_the_hidden_show_neither_that_nor_their_model() {
    let mut screen = Screen::open("");
    let id = screen.game.spawn("dummy", tile(-2, 1));
    screen.ticks(2);
    assert_eq!(health_bar(&screen), None);

    screen.game.entity(id).get_mut::<Health>().unwrap().current = 2_250;
    screen.ticks(2);
    let dummy = screen.world().resource::<EntityIndex>().get(id).unwrap();
    let has_model = |screen: &Screen| screen.meshes_of(dummy).into_iter().any(is_shown);
    assert!(has_model(&screen) && (health_bar(&screen).unwrap() - 0.25).abs() < 0.01);

    screen.app.world_mut().entity_mut(dummy).insert(Visibility::Hidden);
    screen.ticks(1);
    assert_eq!((has_model(&screen), health_bar(&screen)), (false, None));
}
