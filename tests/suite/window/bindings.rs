use std::fs;

use tempfile::TempDir;
use tickrealm::input::DeviceButton;

use super::*;

pub(super) fn open_in(folder: &TempDir) -> Screen {
    Screen::open_with("", PreferencesFolder(Some(folder.path().into())))
}

fn key_of(screen: &Screen, control: Control) -> Option<DeviceButton> {
    screen.world().resource::<Bindings>().get(control).on(Device::Keyboard)
}

#[test]
fn a_key_is_rebound_in_the_panel_and_is_still_so_at_the_next_start() {
    use Control::*;
    let folder = TempDir::new().unwrap();
    let mut screen = open_in(&folder);
    screen.click_on("Settings");
    assert!(screen.has_drawn("ui.bindings") && fs::read_dir(&folder).unwrap().count() == 0);
    // The cursor comes to the first tab, and goes by "Reset all" to the keyboard's cell for "Choose".
    screen.press(Device::Keyboard, &[UseHud, MoveBack, MoveBack, Choose]);
    screen.tap(DeviceButton::Key(KeyCode::KeyD));
    screen.ticks(3);
    assert_eq!(
        [Choose, MoveRight].map(|it| key_of(&screen, it)),
        [KeyCode::KeyD, KeyCode::KeyE].map(|it| Some(DeviceButton::Key(it)))
    );
    assert_eq!(screen.at(), tile(0, 0));

    let mut screen = open_in(&folder);
    screen.tap(DeviceButton::Key(KeyCode::KeyE));
    screen.until(|screen| screen.at() == tile(1, 0));
}

#[test]
fn a_broken_file_of_bindings_is_reported_and_kept_and_the_usual_ones_work() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("bindings.ron"), "{\n Jump: (key: Spacebar)}").unwrap();
    let screen = open_in(&folder);
    let log = screen.world().resource::<NoticeLog>().iter().next().unwrap();
    assert!(log.contains("bindings.ron cannot be read: 2:") && log.contains("Spacebar"), "{log}");
    assert!(
        fs::read_to_string(folder.path().join("bindings.broken.ron")).unwrap().contains("Spacebar")
    );
    assert_eq!(key_of(&screen, Control::Jump), Some(DeviceButton::Key(KeyCode::Space)));
}
