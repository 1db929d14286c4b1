//! Which button does what.

use std::{collections::BTreeMap, fmt};

use bevy::prelude::*;
use leafwing_input_manager::prelude::*;
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, value::StrDeserializer},
};

use crate::prelude::*;

/// What a player can do with a button. Sticks, the wheel and touch need no binding.
#[derive(
    Actionlike,
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Reflect,
    Serialize,
    Deserialize,
)]
#[non_exhaustive]
pub enum Control {
    /// Does the first of the listed choices, as a left click does.
    Choose,
    /// Opens the menu of all choices, as a right click does.
    OpenMenu,
    /// Closes what is open, or drops the target.
    Cancel,
    /// Targets the next nearby entity.
    NextTarget,
    /// Targets the previous nearby entity.
    PreviousTarget,
    /// Switches the keyboard or gamepad between navigating the HUD and controlling the world.
    UseHud,
    /// Jumps, or leaves a vehicle.
    Jump,
    /// Switches between running and walking.
    ToggleRun,
    /// Starts a line of chat.
    Chat,
    /// Opens or closes the map of the world.
    WorldMap,
    /// While held, those nearby hear the player's microphone, if they have switched voice on.
    Talk,
    /// Opens or closes the list of debug tools.
    DebugTools,
    /// Moves away from the camera.
    MoveForward,
    /// Moves toward the camera.
    MoveBack,
    /// Moves left.
    MoveLeft,
    /// Moves right.
    MoveRight,
    /// While held, the mouse turns the camera.
    DragCamera,
    /// Raises the camera.
    CameraUp,
    /// Lowers the camera.
    CameraDown,
    /// Swings the camera left.
    CameraLeft,
    /// Swings the camera right.
    CameraRight,
    /// Moves the camera in, or scrolls up.
    ZoomIn,
    /// Moves the camera out, or scrolls down.
    ZoomOut,
}

type DefaultBinding =
    (Control, &'static str, Option<KeyCode>, Option<MouseButton>, Option<GamepadButton>);

const DEFAULT_BINDINGS: &[DefaultBinding] = {
    use Control::*;
    use GamepadButton as Pad;
    use KeyCode as Key;
    &[
        (Choose, "Choose", Some(Key::KeyE), Some(MouseButton::Left), Some(Pad::South)),
        (OpenMenu, "List choices", Some(Key::KeyQ), Some(MouseButton::Right), Some(Pad::West)),
        (Cancel, "Close", Some(Key::Escape), None, Some(Pad::East)),
        (NextTarget, "Next target", Some(Key::Tab), None, Some(Pad::RightTrigger)),
        (PreviousTarget, "Previous target", Some(Key::Backquote), None, Some(Pad::LeftTrigger)),
        (UseHud, "Use the HUD", Some(Key::KeyF), None, Some(Pad::Select)),
        (Jump, "Jump", Some(Key::Space), None, Some(Pad::North)),
        (ToggleRun, "Run or walk", Some(Key::KeyR), None, Some(Pad::LeftThumb)),
        (Chat, "Chat", Some(Key::Enter), None, None),
        (WorldMap, "World map", Some(Key::KeyM), None, Some(Pad::Start)),
        (Talk, "Push to talk", Some(Key::KeyV), None, Some(Pad::RightThumb)),
        (DebugTools, "Debug tools", Some(Key::F3), None, None),
        (MoveForward, "Move forward", Some(Key::KeyW), None, Some(Pad::DPadUp)),
        (MoveBack, "Move back", Some(Key::KeyS), None, Some(Pad::DPadDown)),
        (MoveLeft, "Move left", Some(Key::KeyA), None, Some(Pad::DPadLeft)),
        (MoveRight, "Move right", Some(Key::KeyD), None, Some(Pad::DPadRight)),
        (DragCamera, "Drag the camera", None, Some(MouseButton::Middle), None),
        (CameraUp, "Camera up", Some(Key::ArrowUp), None, None),
        (CameraDown, "Camera down", Some(Key::ArrowDown), None, None),
        (CameraLeft, "Camera left", Some(Key::ArrowLeft), None, None),
        (CameraRight, "Camera right", Some(Key::ArrowRight), None, None),
        (ZoomIn, "Zoom in", Some(Key::PageUp), None, Some(Pad::RightTrigger2)),
        (ZoomOut, "Zoom out", Some(Key::PageDown), None, Some(Pad::LeftTrigger2)),
    ]
};

impl Control {
    /// Every control, with the label that players see.
    pub fn all() -> impl Iterator<Item = (Self, &'static str)> {
        DEFAULT_BINDINGS.iter().map(|&(control, label, ..)| (control, label))
    }
}

/// A button of any device. It displays as the name that players know, such as "Page up".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceButton {
    /// A key, identified by its physical position and not by the keyboard layout.
    Key(KeyCode),
    /// A mouse button.
    Mouse(MouseButton),
    /// A gamepad button.
    Gamepad(GamepadButton),
}

impl fmt::Display for DeviceButton {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match *self {
            Self::Key(key) => format!("{key:?}").replace("Key", "").replace("Digit", ""),
            Self::Mouse(button) => format!("{button:?}"),
            Self::Gamepad(GamepadButton::LeftTrigger) => "LeftBumper".to_owned(),
            Self::Gamepad(GamepadButton::RightTrigger) => "RightBumper".to_owned(),
            Self::Gamepad(button) => {
                format!("{button:?}").replace("DPad", "Pad").replace("Trigger2", "Trigger")
            }
        };
        name.char_indices().try_for_each(|(at, letter)| match letter.is_uppercase() && at > 0 {
            true => write!(f, " {}", letter.to_lowercase()),
            false => write!(f, "{letter}"),
        })
    }
}

/// The buttons of one control, at most one on each device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Binding {
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<KeyCode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mouse: Option<MouseButton>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gamepad: Option<GamepadButton>,
}

impl Binding {
    /// Its button on `device`.
    pub fn on(self, device: Device) -> Option<DeviceButton> {
        match device {
            Device::Keyboard => self.key.map(DeviceButton::Key),
            Device::Mouse => self.mouse.map(DeviceButton::Mouse),
            Device::Gamepad => self.gamepad.map(DeviceButton::Gamepad),
            Device::Touch => None,
        }
    }

    fn copy_button(&mut self, device: Device, from: Self) {
        match device {
            Device::Keyboard => self.key = from.key,
            Device::Mouse => self.mouse = from.mouse,
            _ => self.gamepad = from.gamepad,
        }
    }
}

/// The bindings that differ from the defaults. They are saved in the preferences file `bindings`.
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bindings(#[serde(deserialize_with = "known_controls")] BTreeMap<Control, Binding>);

/// `None` for a control that only a later release has.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ControlName(Option<Control>);

impl<'de> Deserialize<'de> for ControlName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NameVisitor;

        impl de::Visitor<'_> for NameVisitor {
            type Value = ControlName;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("the name of a control")
            }

            fn visit_str<E: de::Error>(self, name: &str) -> Result<ControlName, E> {
                Ok(ControlName(Control::deserialize(StrDeserializer::<E>::new(name)).ok()))
            }
        }

        deserializer.deserialize_identifier(NameVisitor)
    }
}

fn known_controls<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<Control, Binding>, D::Error> {
    let all = BTreeMap::<ControlName, Binding>::deserialize(deserializer)?;
    Ok(all.into_iter().filter_map(|(name, binding)| Some((name.0?, binding))).collect())
}

impl Bindings {
    /// The buttons of `control`.
    pub fn get(&self, control: Control) -> Binding {
        let defaults = DEFAULT_BINDINGS
            .iter()
            .find(|it| it.0 == control)
            .map(|&(_, _, key, mouse, gamepad)| Binding { key, mouse, gamepad });
        self.0.get(&control).copied().or(defaults).unwrap_or_default()
    }

    /// Binds `button` to `control`. If another control already has that button, the two swap buttons.
    pub fn bind(&mut self, control: Control, button: DeviceButton) {
        let (device, new) = match button {
            DeviceButton::Key(key) => (Device::Keyboard, Binding { key: Some(key), ..default() }),
            DeviceButton::Mouse(mouse) => {
                (Device::Mouse, Binding { mouse: Some(mouse), ..default() })
            }
            DeviceButton::Gamepad(gamepad) => {
                (Device::Gamepad, Binding { gamepad: Some(gamepad), ..default() })
            }
        };
        let conflicting =
            Control::all().map(|it| it.0).find(|&it| self.get(it).on(device) == Some(button));
        for (control, from) in
            conflicting.map(|it| (it, self.get(control))).into_iter().chain([(control, new)])
        {
            let mut binding = self.get(control);
            binding.copy_button(device, from);
            self.0.insert(control, binding);
        }
    }

    pub(crate) fn input_map(&self) -> InputMap<Control> {
        let mut map = InputMap::default();
        for (control, _) in Control::all() {
            let Binding { key, mouse, gamepad } = self.get(control);
            map.insert_one_to_many(control, key)
                .insert_one_to_many(control, mouse)
                .insert_one_to_many(control, gamepad);
        }
        map
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_preferences::<Bindings>("bindings");
}
