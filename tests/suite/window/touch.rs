use bevy::input::touch::TouchPhase::{self, *};

use super::{hud::slot, *};

impl Screen {
    pub(super) fn finger(&mut self, id: u64, phase: TouchPhase, position: Vec2) {
        self.send(TouchInput { phase, position, window: self.window, force: None, id });
        self.frames(1);
    }

    pub(super) fn touch(&mut self, position: Vec2, frames: usize) {
        self.finger(0, Started, position);
        self.frames(frames);
        self.finger(0, Ended, position);
        self.frames(1);
    }
}

#[test]
fn a_tap_walks_and_a_long_press_lists_the_choices() {
    let mut screen = Screen::open("");
    screen.touch(screen.pixel_of(tile(2, 1), 0.0), 2);
    screen.until(|screen| screen.at() == tile(2, 1));

    let dummy = screen.game.spawn("dummy", tile(-1, 2));
    screen.ticks(6);
    let at = screen.pixel_of(tile(-1, 2), 0.15);
    screen.touch(at, 25);
    assert_eq!(screen.menu(), ["Attack Dummy", "Walk here", "Examine Dummy"]);
    screen.touch(at - Vec2::Y * 200.0, 1);
    screen.ticks(3);
    assert_eq!(
        (screen.menu().len(), screen.at()),
        (0, tile(2, 1)),
        "a tap elsewhere only closes it"
    );

    screen.touch(at, 25);
    screen.touch(at, 1);
    screen.until(|screen| screen.ada().get() == Some(&Focus(Some(dummy))));
}

#[test]
fn a_drag_turns_the_camera_a_pinch_zooms_and_neither_walks() {
    let (mut screen, middle) = (Screen::open(""), vec2(500.0, 250.0));
    for (phase, x) in [(Started, 0.0), (Moved, 50.0), (Moved, 100.0), (Ended, 100.0)] {
        screen.finger(0, phase, middle + Vec2::X * x);
    }
    let before = screen.camera();
    assert!((before.yaw + 0.6).abs() < 0.01, "{before:?}");

    for (phase, x) in [(Started, 50.0), (Moved, 100.0), (Ended, 100.0)] {
        screen.finger(1, phase, middle + Vec2::X * x);
        screen.finger(2, phase, middle - Vec2::X * x);
    }
    screen.ticks(3);
    assert!(
        (screen.camera().distance - before.distance / 2.0).abs() < 0.01,
        "{:?}",
        screen.camera()
    );
    assert_eq!((screen.camera().yaw, screen.at()), (before.yaw, tile(0, 0)));
}

#[test]
fn touches_on_the_hud_work_it_and_never_reach_the_world() {
    let mut screen = Screen::open("");
    screen.give("sword", 1);
    screen.give("gem", 1);
    screen.touch(slot(0), 1);
    screen.touch(slot(9), 1);
    screen.ticks(4);
    assert_eq!((screen.carried("sword"), screen.at()), (0, tile(0, 0)));

    screen.touch(slot(1), 40);
    assert!(screen.menu().contains(&"Drop Gem".to_owned()), "{:?}", screen.menu());
}
