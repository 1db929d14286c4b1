//! Which button does what.

use std::{collections::BTreeMap, fmt};

use bevy::prelude::*;
use leafwing_input_manager::prelude::*;
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, value::StrDeserializer},
};

use tickrealm_core::{LaunchError, prelude::*};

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
    /// One that a plugin has [declared](DeclareControl::declare_control), by a name with a prefix, such as
    /// `"my_game.wave"`.
    #[serde(skip)]
    Custom(&'static str),
}

/// Adds controls. Where there are none, as on a server, the declaration does nothing.
pub trait DeclareControl {
    /// Adds [`Control::Custom`] with this `name`. Players see it as `label` in the settings, where they can change its
    /// `buttons`, of which it has at most one on each device.
    fn declare_control(
        &mut self,
        name: &'static str,
        label: &'static str,
        buttons: &[DeviceButton],
    ) -> &mut Self;
}

#[derive(Resource, Clone, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Resource)]
pub(crate) struct CustomControls(BTreeMap<&'static str, (&'static str, Binding)>);

#[derive(Debug, thiserror::Error)]
#[error("the control `{0}` is declared twice, or is not named like `my_game.wave`")]
struct BadControl(&'static str);

impl DeclareControl for App {
    fn declare_control(
        &mut self,
        name: &'static str,
        label: &'static str,
        buttons: &[DeviceButton],
    ) -> &mut Self {
        let mut binding = Binding::default();
        for (device, only) in buttons.iter().map(|&it| Binding::only(it)) {
            binding.copy_button(device, only);
        }
        let mut declared = self.world_mut().get_resource_or_init::<CustomControls>();
        // The name is written to the preferences as an identifier.
        let is_valid = name.contains('.')
            && name.chars().all(|it| it.is_ascii_alphanumeric() || "._".contains(it));
        if declared.0.insert(name, (label, binding)).is_some() || !is_valid {
            LaunchError::raise(self.world_mut(), BadControl(name));
        }
        self
    }
}

type DefaultBinding =
    (Control, &'static str, Option<KeyCode>, Option<MouseButton>, Option<GamepadButton>);

const DEFAULT_BINDINGS: &[DefaultBinding] = {
    use Control::*;
    use GamepadButton as Pad;
    use KeyCode as Key;
    &[
        (
            Choose,
            translatable("Choose"),
            Some(Key::KeyE),
            Some(MouseButton::Left),
            Some(Pad::South),
        ),
        (
            OpenMenu,
            translatable("List choices"),
            Some(Key::KeyQ),
            Some(MouseButton::Right),
            Some(Pad::West),
        ),
        (Cancel, translatable("Close"), Some(Key::Escape), None, Some(Pad::East)),
        (NextTarget, translatable("Next target"), Some(Key::Tab), None, Some(Pad::RightTrigger)),
        (
            PreviousTarget,
            translatable("Previous target"),
            Some(Key::Backquote),
            None,
            Some(Pad::LeftTrigger),
        ),
        (UseHud, translatable("Use the HUD"), Some(Key::KeyF), None, Some(Pad::Select)),
        (Jump, translatable("Jump"), Some(Key::Space), None, Some(Pad::North)),
        (ToggleRun, translatable("Run or walk"), Some(Key::KeyR), None, Some(Pad::LeftThumb)),
        (Chat, translatable("Chat"), Some(Key::Enter), None, None),
        (WorldMap, translatable("World map"), Some(Key::KeyM), None, Some(Pad::Start)),
        (Talk, translatable("Push to talk"), Some(Key::KeyV), None, Some(Pad::RightThumb)),
        (DebugTools, translatable("Debug tools"), Some(Key::F3), None, None),
        (MoveForward, translatable("Move forward"), Some(Key::KeyW), None, Some(Pad::DPadUp)),
        (MoveBack, translatable("Move back"), Some(Key::KeyS), None, Some(Pad::DPadDown)),
        (MoveLeft, translatable("Move left"), Some(Key::KeyA), None, Some(Pad::DPadLeft)),
        (MoveRight, translatable("Move right"), Some(Key::KeyD), None, Some(Pad::DPadRight)),
        (DragCamera, translatable("Drag the camera"), None, Some(MouseButton::Middle), None),
        (CameraUp, translatable("Camera up"), Some(Key::ArrowUp), None, None),
        (CameraDown, translatable("Camera down"), Some(Key::ArrowDown), None, None),
        (CameraLeft, translatable("Camera left"), Some(Key::ArrowLeft), None, None),
        (CameraRight, translatable("Camera right"), Some(Key::ArrowRight), None, None),
        (ZoomIn, translatable("Zoom in"), Some(Key::PageUp), None, Some(Pad::RightTrigger2)),
        (ZoomOut, translatable("Zoom out"), Some(Key::PageDown), None, Some(Pad::LeftTrigger2)),
    ]
};

impl Control {
    /// Every built-in control, with the label that players see.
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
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
    fn only(button: DeviceButton) -> (Device, Self) {
        match button {
            DeviceButton::Key(key) => (Device::Keyboard, Self { key: Some(key), ..default() }),
            DeviceButton::Mouse(mouse) => (Device::Mouse, Self { mouse: Some(mouse), ..default() }),
            DeviceButton::Gamepad(gamepad) => {
                (Device::Gamepad, Self { gamepad: Some(gamepad), ..default() })
            }
        }
    }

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
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(from = "SavedBindings", into = "SavedBindings")]
pub struct Bindings {
    changed: BTreeMap<Control, Binding>,
    /// A copy of the resource, which a system keeps up to date.
    pub(crate) custom: CustomControls,
}

impl PartialEq for Bindings {
    fn eq(&self, other: &Self) -> bool {
        self.changed == other.changed
    }
}

impl Eq for Bindings {}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Bindings")]
struct SavedBindings(BTreeMap<ControlName, Binding>);

impl From<SavedBindings> for Bindings {
    fn from(saved: SavedBindings) -> Self {
        let known = saved.0.into_iter().filter_map(|(name, binding)| Some((name.0?, binding)));
        Self { changed: known.collect(), custom: default() }
    }
}

impl From<Bindings> for SavedBindings {
    fn from(bindings: Bindings) -> Self {
        Self(
            bindings
                .changed
                .into_iter()
                .map(|(it, binding)| (ControlName(Some(it)), binding))
                .collect(),
        )
    }
}

/// `None` for a control that only a later release has.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ControlName(Option<Control>);

impl Serialize for ControlName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Some(Control::Custom(name)) => serializer.serialize_unit_variant("Control", 0, name),
            Some(control) => control.serialize(serializer),
            None => serializer.serialize_unit(),
        }
    }
}

impl<'de> Deserialize<'de> for ControlName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NameVisitor;

        impl de::Visitor<'_> for NameVisitor {
            type Value = ControlName;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("the name of a control")
            }

            fn visit_str<E: de::Error>(self, name: &str) -> Result<ControlName, E> {
                // All games share the file, so it may hold another's controls, which must be kept. It is read once.
                Ok(ControlName(match name.contains('.') {
                    true => Some(Control::Custom(name.to_owned().leak())),
                    false => Control::deserialize(StrDeserializer::<E>::new(name)).ok(),
                }))
            }
        }

        deserializer.deserialize_identifier(NameVisitor)
    }
}

impl Bindings {
    /// Every control, those of plugins too, with the label that players see.
    pub fn controls(&self) -> impl Iterator<Item = (Control, &'static str)> {
        Control::all().chain(self.custom.0.iter().map(|(&name, it)| (Control::Custom(name), it.0)))
    }

    /// The buttons of `control`.
    pub fn get(&self, control: Control) -> Binding {
        let defaults = match control {
            Control::Custom(name) => self.custom.0.get(name).map(|it| it.1),
            _ => (DEFAULT_BINDINGS.iter().find(|it| it.0 == control))
                .map(|&(_, _, key, mouse, gamepad)| Binding { key, mouse, gamepad }),
        };
        self.changed.get(&control).copied().or(defaults).unwrap_or_default()
    }

    /// Binds `button` to `control`. If another control already has that button, the two swap buttons.
    pub fn bind(&mut self, control: Control, button: DeviceButton) {
        let (device, new) = Binding::only(button);
        let conflicting =
            self.controls().map(|it| it.0).find(|&it| self.get(it).on(device) == Some(button));
        for (control, from) in
            conflicting.map(|it| (it, self.get(control))).into_iter().chain([(control, new)])
        {
            let mut binding = self.get(control);
            binding.copy_button(device, from);
            self.changed.insert(control, binding);
        }
    }

    pub(crate) fn input_map(&self) -> InputMap<Control> {
        let mut map = InputMap::default();
        for (control, _) in self.controls() {
            let Binding { key, mouse, gamepad } = self.get(control);
            map.insert_one_to_many(control, key)
                .insert_one_to_many(control, mouse)
                .insert_one_to_many(control, gamepad);
        }
        map
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<CustomControls>().declare_preferences::<Bindings>("bindings");
}
