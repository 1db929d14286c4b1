//! Games that are built on different releases share one folder of preferences.

use std::fs;

use tempfile::TempDir;
use tickrealm::input::DeviceButton;

use super::{bindings::open_in, *};

#[track_caller]
fn open_files(files: &[(&str, &str)]) -> (Screen, TempDir) {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let screen = open_in(&folder);
    for (name, text) in files {
        let kept = fs::read_to_string(folder.path().join(name)).ok();
        assert_eq!(kept.as_deref(), Some(*text), "{:?}", screen.world().resource::<NoticeLog>());
    }
    (screen, folder)
}

fn warnings(screen: &Screen) -> Vec<&str> {
    screen.world().resource::<NoticeLog>().iter().filter(|it| it.contains(".ron")).collect()
}

/// Never change these texts: players have such files.
#[test]
fn the_files_of_the_first_release_open() {
    let bindings = "{
        Choose: (key: KeyD, mouse: Other(7), gamepad: RightTrigger2),
        OpenMenu: (mouse: Back), Cancel: (), NextTarget: (), PreviousTarget: (), UseHud: (), Jump: (),
        ToggleRun: (), Chat: (), WorldMap: (), Talk: (), DebugTools: (), MoveForward: (), MoveBack: (),
        MoveLeft: (), MoveRight: (), DragCamera: (), CameraUp: (), CameraDown: (), CameraLeft: (),
        CameraRight: (), ZoomIn: (), ZoomOut: (),
    }";
    let sound = "(master: 1, music: 2, effects: 3, interface: 4, voice: 5, voice_chat: true)";
    let (screen, _folder) = open_files(&[
        ("bindings.ron", bindings),
        ("graphics.ron", "Low"),
        ("interface.ron", "(scale: 75, name_plates: Players)"),
        ("sound.ron", sound),
    ]);
    let world = screen.world();

    let bindings = world.resource::<Bindings>();
    assert_eq!(
        [Device::Keyboard, Device::Mouse, Device::Gamepad]
            .map(|it| bindings.get(Control::Choose).on(it).unwrap()),
        [
            DeviceButton::Key(KeyCode::KeyD),
            DeviceButton::Mouse(MouseButton::Other(7)),
            DeviceButton::Gamepad(GamepadButton::RightTrigger2),
        ]
    );
    let keyless = Control::all().filter(|it| bindings.get(it.0).on(Device::Keyboard).is_none());
    assert!(keyless.count() >= 22, "a control has lost its name");
    assert_eq!(*world.resource::<Quality>(), Quality::Low);
    let interface = world.resource::<InterfacePreferences>();
    assert_eq!((interface.scale, interface.name_plates), (Some(75), NamePlates::Players));
    let it = world.resource::<SoundPreferences>();
    assert_eq!([it.master, it.music, it.effects, it.interface, it.voice], [1, 2, 3, 4, 5]);
    assert!(it.voice_chat);
    assert_eq!(warnings(&screen), [""; 0]);
}

#[test]
fn what_a_later_release_adds_is_passed_over() {
    let (screen, _folder) = open_files(&[
        ("bindings.ron", "{Somersault: (key: KeyZ), Jump: (key: KeyJ, pedal: 2)}"),
        ("interface.ron", "(theme: Light, scale: 75)"),
        ("sound.ron", "(surround: true, music: 7)"),
    ]);
    let world = screen.world();
    let jump = world.resource::<Bindings>().get(Control::Jump).on(Device::Keyboard);
    assert_eq!(jump, Some(DeviceButton::Key(KeyCode::KeyJ)));
    assert_eq!(world.resource::<InterfacePreferences>().scale, Some(75));
    assert_eq!(world.resource::<SoundPreferences>().music, 7);
}

#[test]
fn what_is_passed_over_is_named() {
    let (screen, _folder) = open_files(&[
        ("bindings.ron", "{Chat: (kye: KeyJ), Jmup: (), Talk: (key: Some(KeyT), mouse: None)}"),
        ("interface.ron", "(scale: 75)"),
        ("sound.ron", "(muzic: 7)"),
    ]);
    let warnings = warnings(&screen);
    assert_eq!(warnings.len(), 2, "{warnings:?}");
    for (file, names) in [("bindings.ron", ": `Chat.kye`, `Jmup`."), ("sound.ron", ": `muzic`.")] {
        assert!(warnings.iter().any(|it| it.contains(file) && it.ends_with(names)), "{warnings:?}");
    }
}

#[test]
fn a_file_is_written_only_when_one_of_its_settings_changes() {
    let (interface, sound) = ("(theme: Light, scale: 75)", "(surround: true, music: 7)");
    let (mut screen, folder) = open_files(&[("interface.ron", interface), ("sound.ron", sound)]);
    let text_of = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    screen.app.world_mut().resource_mut::<InterfacePreferences>().scale = Some(75);
    screen.app.world_mut().resource_mut::<SoundPreferences>().music = 8;
    screen.ticks(1);
    assert_eq!(text_of("interface.ron"), interface);
    assert!(text_of("sound.ron").contains("music: 8"));
}

#[test]
fn a_file_that_was_written_by_hand_is_copied_before_it_is_replaced() {
    let text = "// Quiet, for the night.\n(master: 1, tuba: 9)";
    let (mut screen, folder) = open_files(&[("sound.ron", text)]);
    for master in [2, 3] {
        screen.app.world_mut().resource_mut::<SoundPreferences>().master = master;
        screen.frames(2);
    }
    let read = |name| fs::read_to_string(folder.path().join(name)).ok();
    assert!(read("sound.ron").unwrap().contains("master: 3"));
    assert_eq!((read("sound.old.ron").as_deref(), read("sound.old-2.ron")), (Some(text), None));
}
