use bevy::input::{
    mouse::{MouseScrollUnit, MouseWheel},
    touch::TouchPhase,
};

use super::*;

#[test]
fn a_click_on_the_ground_walks_there_smoothly() {
    let mut screen = Screen::open("");
    screen.point_at(tile(3, 0), 0.0);
    assert_eq!(screen.hovered().unwrap(), "Walk here");
    screen.click(MouseButton::Left);

    let mut drawn = Vec::new();
    for _ in 0..8 {
        screen.game.tick();
        for _ in 0..FRAMES_IN_A_TICK {
            screen.frames(1);
            drawn.push(screen.ada().get::<Transform>().unwrap().translation.x);
        }
    }
    assert_eq!(screen.ada().get::<Position>().unwrap().tile(), tile(3, 0));
    assert_eq!(drawn.last(), Some(&3.5));
    assert!(drawn.windows(2).all(|pair| (0.0..0.4).contains(&(pair[1] - pair[0]))), "{drawn:?}");
}

#[test]
fn a_click_on_a_mob_attacks_it_and_the_other_button_lists_everything() {
    let mut screen = Screen::open("");
    let dummy = screen.game.spawn("dummy", tile(-2, 1));
    screen.ticks(2);
    screen.point_at(tile(-2, 1), 0.15);

    screen.click(MouseButton::Right);
    assert_eq!(screen.menu(), ["Attack Dummy", "Walk here", "Examine Dummy"]);
    // The menu opens with its first line under the pointer.
    screen.frames(2);
    screen.click(MouseButton::Left);
    screen.until(|screen| screen.ada().get() == Some(&Focus(Some(dummy))));
    assert!(screen.menu().is_empty());
}

#[test]
fn a_plain_click_on_another_player_walks_and_does_not_trade() {
    let mut screen = Screen::open("");
    screen.game.teleport(screen.bob, tile(2, 2));
    screen.ticks(2);
    screen.point_at(tile(2, 2), 0.15);
    screen.click(MouseButton::Right);
    assert_eq!(screen.menu(), ["Walk here", "Trade with Bob", "Follow Bob", "Report Bob"]);
}

#[test]
fn the_wheel_zooms_within_limits() {
    let mut screen = Screen::open("");
    screen.point_at(tile(0, 0), 0.0);
    for _ in 0..20 {
        screen.send(MouseWheel {
            unit: MouseScrollUnit::Line,
            x: 0.0,
            y: 1.0,
            window: screen.window,
            phase: TouchPhase::Moved,
        });
        screen.frames(1);
    }
    let (camera, eye) = screen
        .app
        .world_mut()
        .query::<(&OrbitCamera, &Transform)>()
        .single(screen.app.world())
        .unwrap();
    assert_eq!(camera.distance, *camera.distances.start());
    assert!(eye.translation.distance(Vec3::new(0.5, 0.0, -0.5)) < camera.distance + 1.0);
}

#[test]
fn a_box_that_is_no_number_is_left_out_of_what_can_be_clicked() {
    use bevy::math::bounding::Aabb3d;
    let sound = Aabb3d::new(Vec3::ZERO, Vec3::ONE);
    let unsound = [Vec3A::NAN, Vec3A::INFINITY].map(|max| Aabb3d { min: Vec3A::ZERO, max });
    let shape = Clickable::new(unsound.into_iter().chain([sound]));
    assert_eq!(shape.height(), Clickable::new([sound]).height());
}
