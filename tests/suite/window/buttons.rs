//! The keyboard alone, and a gamepad alone.

use bevy::input::gamepad::{
    GamepadConnection, GamepadConnectionEvent, RawGamepadAxisChangedEvent,
    RawGamepadButtonChangedEvent, RawGamepadEvent,
};
use tickrealm::input::DeviceButton;

use super::*;

const HERMIT: &str = r#"(
    npcs: {"hermit": (name: "Hermit", dialogue: "hermit")},
    dialogues: {"hermit": (start: [(node: "hello")], nodes: {"hello": (says: "Well?", responses: [
        (says: "Bread.", then: [GiveItem(item: "bread")]),
        (says: "A gem.", then: [GiveItem(item: "gem")]),
    ])})},
)"#;

impl Screen {
    fn pad(&mut self) -> Entity {
        let world = self.app.world_mut();
        if let Some(pad) = world.query_filtered::<Entity, With<Gamepad>>().iter(world).next() {
            return pad;
        }
        let pad = world.spawn_empty().id();
        let connection =
            GamepadConnection::Connected { name: "Pad".into(), vendor_id: None, product_id: None };
        world.write_message(GamepadConnectionEvent::new(pad, connection));
        self.frames(1);
        pad
    }

    fn tilt(&mut self, axis: GamepadAxis, value: f32) {
        let event = RawGamepadAxisChangedEvent::new(self.pad(), axis, value);
        self.app.world_mut().write_message(RawGamepadEvent::Axis(event));
    }

    fn set(&mut self, button: DeviceButton, state: ButtonState) {
        match button {
            DeviceButton::Key(KeyCode::Tab) => self.set_key(KeyCode::Tab, Key::Tab, state),
            DeviceButton::Key(key) => self.set_key(key, Key::Dead(None), state),
            DeviceButton::Mouse(button) => self.button(button, state),
            DeviceButton::Gamepad(button) => {
                let event = RawGamepadButtonChangedEvent::new(
                    self.pad(),
                    button,
                    state.is_pressed().into(),
                );
                self.app.world_mut().write_message(RawGamepadEvent::Button(event));
            }
            other => panic!("no event is known for {other:?}"),
        }
    }

    pub(super) fn tap(&mut self, button: DeviceButton) {
        for state in [ButtonState::Pressed, ButtonState::Released] {
            self.set(button, state);
            self.frames(3);
        }
    }

    /// Taps the buttons that `device` has for `controls`, one after another.
    pub(super) fn press(&mut self, device: Device, controls: &[Control]) {
        for &control in controls {
            self.tap(self.world().resource::<Bindings>().get(control).on(device).unwrap());
        }
    }
}

fn on_each_device(ron: &str, play: impl Fn(&mut Screen, Device)) {
    for device in [Device::Keyboard, Device::Gamepad] {
        println!("with the {device:?}");
        play(&mut Screen::open(ron), device);
    }
}

#[test]
fn buttons_walk_cycle_targets_attack_and_open_the_menu() {
    use Control::*;
    on_each_device("", |screen, device| {
        screen.press(device, &[MoveForward]);
        screen.until(|screen| screen.at() == tile(0, 1));
        screen.game.spawn("rat", tile(4, 1));
        let dummy = screen.game.spawn("dummy", tile(-5, 1));
        screen.ticks(2);

        let mut cycle = |control| {
            screen.press(device, &[control]);
            screen.hovered().unwrap()
        };
        let seen = [NextTarget, NextTarget, NextTarget, NextTarget, PreviousTarget, PreviousTarget]
            .map(&mut cycle);
        assert_eq!(
            seen,
            [
                "Attack Rat",
                "Attack Dummy",
                "Trade with Bob",
                "Attack Rat",
                "Trade with Bob",
                "Attack Dummy"
            ]
        );

        screen.press(device, &[OpenMenu]);
        assert_eq!(screen.menu(), ["Attack Dummy", "Examine Dummy"]);
        screen.press(device, &[MoveBack, Choose]);
        screen.ticks(2);
        assert_eq!(screen.world().resource::<NoticeLog>().iter().last(), Some("Dummy"));
        assert_eq!((screen.menu().len(), screen.at()), (0, tile(0, 1)));

        screen.press(device, &[Choose, ToggleRun]);
        screen.until(|screen| screen.ada().get() == Some(&Focus(Some(dummy))));
        screen.until(|screen| screen.ada().get::<RunEnergy>().unwrap().running);
    });
}

#[test]
fn buttons_talk_to_whoever_is_at_hand_answer_and_close() {
    use Control::*;
    on_each_device(HERMIT, |screen, device| {
        screen.game.spawn("hermit", tile(1, 0));
        screen.ticks(2);
        for (presses, gems) in [(&[MoveBack, Choose][..], 1), (&[Cancel], 1)] {
            screen.press(device, &[Choose]);
            screen.until(|screen| screen.ada().contains::<Conversation>());
            screen.ticks(1);
            screen.press(device, presses);
            screen.until(|screen| !screen.ada().contains::<Conversation>());
            assert_eq!(
                (screen.carried("gem"), screen.carried("bread"), screen.at()),
                (gems, 0, tile(0, 0))
            );
        }
    });
}

#[test]
fn buttons_work_the_pack_and_then_the_world_again() {
    use Control::*;
    on_each_device("", |screen, device| {
        screen.give("gem", 1);
        screen.give("sword", 1);
        screen.press(device, &[UseHud, MoveBack, MoveBack, MoveRight]);
        assert_eq!(screen.hovered().unwrap(), "Wield Sword");
        screen.press(device, &[Choose, MoveLeft, OpenMenu]);
        screen.until(|screen| screen.carried("sword") == 0);
        let line = screen.menu().iter().position(|it| it == "Drop Gem").unwrap();
        screen.press(device, &vec![MoveBack; line]);
        screen.press(device, &[Choose]);
        screen.until(|screen| screen.carried("gem") == 0);
        assert_eq!(screen.at(), tile(0, 0));

        screen.press(device, &[Cancel, MoveRight]);
        screen.until(|screen| screen.at() == tile(1, 0));
    });
}

#[test]
fn the_sticks_turn_the_camera_and_walk_as_it_looks() {
    let mut screen = Screen::open("");
    screen.tilt(GamepadAxis::LeftStickY, 0.15);
    screen.tilt(GamepadAxis::RightStickX, 1.0);
    screen.until(|screen| screen.camera().yaw > 1.4);
    screen.tilt(GamepadAxis::RightStickX, 0.0);
    assert_eq!(screen.at(), tile(0, 0), "a stick that drifts moves nobody");

    screen.tilt(GamepadAxis::LeftStickY, 1.0);
    screen.until(|screen| screen.at() == tile(-4, 0));
    screen.tilt(GamepadAxis::LeftStickY, 0.0);
    screen.ticks(5);
    assert!((-5..=-4).contains(&screen.at().x));

    let distance = screen.camera().distance;
    screen.press(Device::Gamepad, &[Control::ZoomIn]);
    assert!(screen.camera().distance < distance);
}

#[test]
fn typing_in_chat_never_reaches_the_world() {
    let mut screen = Screen::open("");
    screen.game.spawn("dummy", tile(1, 0));
    screen.ticks(1);
    screen.strike(KeyCode::Enter, Key::Enter);
    for (key, letter) in
        [(KeyCode::KeyW, "w"), (KeyCode::KeyE, "e"), (KeyCode::KeyR, "r"), (KeyCode::KeyE, "e")]
    {
        screen.strike(key, Key::Character(letter.into()));
    }
    screen.strike(KeyCode::ArrowLeft, Key::ArrowLeft);
    screen.strike(KeyCode::Enter, Key::Enter);

    let heard = screen.game.record::<ChatLine>(screen.bob, 3);
    assert_eq!(heard[0].1.text, "were");
    screen.ticks(2);
    let ada = screen.ada();
    assert_eq!(
        (screen.at(), screen.camera().yaw, ada.get()),
        (tile(0, 0), 0.0, Some(&Focus(None)))
    );
    assert!(!ada.get::<RunEnergy>().unwrap().running);
}

#[test]
fn enter_can_be_bound_to_something_else_and_chat_takes_the_key_that_it_replaces() {
    let mut screen = Screen::open("");
    let mut bindings = screen.app.world_mut().resource_mut::<Bindings>();
    bindings.bind(Control::ToggleRun, DeviceButton::Key(KeyCode::Enter));
    screen.frames(1);
    screen.strike(KeyCode::Enter, Key::Enter);
    screen.until(|screen| screen.ada().get::<RunEnergy>().unwrap().running);
    assert!(!screen.world().resource::<HudFocus>().keyboard);

    screen.strike(KeyCode::KeyR, Key::Character("r".into()));
    screen.strike(KeyCode::KeyO, Key::Character("o".into()));
    screen.strike(KeyCode::Enter, Key::Enter);
    assert_eq!(screen.game.record::<ChatLine>(screen.bob, 3)[0].1.text, "o");
    screen.ticks(2);
    assert!(screen.ada().get::<RunEnergy>().unwrap().running, "sending a line is only that");
}

#[test]
fn space_goes_on_in_a_conversation_and_jumps_only_outside_one() {
    let mut screen = Screen::open(
        r#"(
            npcs: {"hermit": (name: "Hermit", dialogue: "hermit")},
            dialogues: {"hermit": (start: [(node: "hello")], nodes: {"hello": (says: "Go away.")})},
        )"#,
    );
    screen.game.spawn("hermit", tile(2, 0));
    screen.ticks(2);
    screen.click_at(screen.pixel_of(tile(2, 0), 0.15));
    screen.until(|screen| screen.shows("Go away."));

    screen.strike(KeyCode::Space, Key::Space);
    screen.until(|screen| !screen.ada().contains::<Conversation>());
    assert!(!screen.world().resource::<Steering>().jump);
    screen.strike(KeyCode::Space, Key::Space);
    assert!(screen.world().resource::<Steering>().jump);
}

#[test]
fn a_gamepad_types_on_the_screens_keyboard() {
    use Control::*;
    let mut screen = Screen::open("");
    // By way of Settings and Map, to the line of chat.
    screen.press(Device::Gamepad, &[UseHud, MoveLeft, MoveLeft, MoveLeft, Choose]);
    screen.press(Device::Gamepad, &[MoveBack, MoveRight, Choose, MoveRight, Choose]);
    screen.press(
        Device::Gamepad,
        &[MoveBack, MoveBack, MoveBack, MoveRight, MoveRight, MoveRight, Choose],
    );
    let heard = screen.game.record::<ChatLine>(screen.bob, 3);
    assert_eq!(heard[0].1.text, "we");
}
