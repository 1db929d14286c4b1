//! Which button does what.

use std::collections::BTreeMap;

use bevy::prelude::*;
use leafwing_input_manager::prelude::*;
use serde::{Deserialize, Serialize};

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
    /// Takes the first choice.
    Choose,
    /// Lists every choice.
    OpenMenu,
    /// Closes what is open, or drops the target.
    Cancel,
    /// Targets the next thing that is near.
    NextTarget,
    /// Targets the one before.
    PreviousTarget,
    /// Has the keys or the gamepad work the HUD, or the world again.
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

type Usual = (Control, &'static str, Option<KeyCode>, Option<MouseButton>, Option<GamepadButton>);

const USUAL: &[Usual] = {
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
    /// Each one, with what players see it called.
    pub fn all() -> impl Iterator<Item = (Self, &'static str)> {
        USUAL.iter().map(|&(control, label, ..)| (control, label))
    }
}

/// A button of any device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Button {
    /// By its place on the keyboard, whatever the layout.
    Key(KeyCode),
    /// Of the mouse.
    Mouse(MouseButton),
    /// Of a gamepad.
    Pad(GamepadButton),
}

/// The buttons of one control, at most one on each device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Binding {
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<KeyCode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mouse: Option<MouseButton>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pad: Option<GamepadButton>,
}

impl Binding {
    /// Its button on `device`.
    pub fn on(self, device: Device) -> Option<Button> {
        match device {
            Device::Keyboard => self.key.map(Button::Key),
            Device::Mouse => self.mouse.map(Button::Mouse),
            Device::Gamepad => self.pad.map(Button::Pad),
            Device::Touch => None,
        }
    }

    fn copy(&mut self, device: Device, from: Self) {
        match device {
            Device::Keyboard => self.key = from.key,
            Device::Mouse => self.mouse = from.mouse,
            _ => self.pad = from.pad,
        }
    }
}

/// The bindings that differ from the usual ones. They are kept as the preferences `bindings`.
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bindings(BTreeMap<Control, Binding>);

impl Bindings {
    /// The buttons of `control`.
    pub fn get(&self, control: Control) -> Binding {
        let usual = USUAL
            .iter()
            .find(|it| it.0 == control)
            .map(|&(_, _, key, mouse, pad)| Binding { key, mouse, pad });
        self.0.get(&control).copied().or(usual).unwrap_or_default()
    }

    /// Gives `button` to `control`. A control that had it gets the one that it replaces.
    pub fn bind(&mut self, control: Control, button: Button) {
        let (device, new) = match button {
            Button::Key(key) => (Device::Keyboard, Binding { key: Some(key), ..default() }),
            Button::Mouse(mouse) => (Device::Mouse, Binding { mouse: Some(mouse), ..default() }),
            Button::Pad(pad) => (Device::Gamepad, Binding { pad: Some(pad), ..default() }),
        };
        let rival =
            Control::all().map(|it| it.0).find(|&it| self.get(it).on(device) == Some(button));
        for (control, from) in
            rival.map(|it| (it, self.get(control))).into_iter().chain([(control, new)])
        {
            let mut binding = self.get(control);
            binding.copy(device, from);
            self.0.insert(control, binding);
        }
    }

    pub(crate) fn input_map(&self) -> InputMap<Control> {
        let mut map = InputMap::default();
        for (control, _) in Control::all() {
            let Binding { key, mouse, pad } = self.get(control);
            map.insert_one_to_many(control, key)
                .insert_one_to_many(control, mouse)
                .insert_one_to_many(control, pad);
        }
        map
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_preferences::<Bindings>("bindings");
}
