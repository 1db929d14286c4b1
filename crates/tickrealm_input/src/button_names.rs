//! The names of buttons, for translation.

use bevy::prelude::*;
use tickrealm_core::prelude::*;

use crate::DeviceButton;

impl DeviceButton {
    /// The name that it displays as, to be translated with the context "button". Letters, digits and rare keys are
    /// not translated.
    pub fn name(self) -> Phrase {
        match self {
            Self::Key(KeyCode::Space) => phrase!("button" => "Space"),
            Self::Key(KeyCode::Enter) => phrase!("button" => "Enter"),
            Self::Key(KeyCode::Escape) => phrase!("button" => "Escape"),
            Self::Key(KeyCode::Tab) => phrase!("button" => "Tab"),
            Self::Key(KeyCode::Backspace) => phrase!("button" => "Backspace"),
            Self::Key(KeyCode::Delete) => phrase!("button" => "Delete"),
            Self::Key(KeyCode::Insert) => phrase!("button" => "Insert"),
            Self::Key(KeyCode::Home) => phrase!("button" => "Home"),
            Self::Key(KeyCode::End) => phrase!("button" => "End"),
            Self::Key(KeyCode::PageUp) => phrase!("button" => "Page up"),
            Self::Key(KeyCode::PageDown) => phrase!("button" => "Page down"),
            Self::Key(KeyCode::ArrowUp) => phrase!("button" => "Arrow up"),
            Self::Key(KeyCode::ArrowDown) => phrase!("button" => "Arrow down"),
            Self::Key(KeyCode::ArrowLeft) => phrase!("button" => "Arrow left"),
            Self::Key(KeyCode::ArrowRight) => phrase!("button" => "Arrow right"),
            Self::Key(KeyCode::ShiftLeft) => phrase!("button" => "Shift left"),
            Self::Key(KeyCode::ShiftRight) => phrase!("button" => "Shift right"),
            Self::Key(KeyCode::ControlLeft) => phrase!("button" => "Control left"),
            Self::Key(KeyCode::ControlRight) => phrase!("button" => "Control right"),
            Self::Key(KeyCode::AltLeft) => phrase!("button" => "Alt left"),
            Self::Key(KeyCode::AltRight) => phrase!("button" => "Alt right"),
            Self::Key(KeyCode::CapsLock) => phrase!("button" => "Caps lock"),
            Self::Key(KeyCode::Backquote) => phrase!("button" => "Backquote"),
            Self::Key(KeyCode::Backslash) => phrase!("button" => "Backslash"),
            Self::Key(KeyCode::BracketLeft) => phrase!("button" => "Bracket left"),
            Self::Key(KeyCode::BracketRight) => phrase!("button" => "Bracket right"),
            Self::Key(KeyCode::Comma) => phrase!("button" => "Comma"),
            Self::Key(KeyCode::Equal) => phrase!("button" => "Equal"),
            Self::Key(KeyCode::Minus) => phrase!("button" => "Minus"),
            Self::Key(KeyCode::Period) => phrase!("button" => "Period"),
            Self::Key(KeyCode::Quote) => phrase!("button" => "Quote"),
            Self::Key(KeyCode::Semicolon) => phrase!("button" => "Semicolon"),
            Self::Key(KeyCode::Slash) => phrase!("button" => "Slash"),
            Self::Mouse(MouseButton::Left) => phrase!("button" => "Left"),
            Self::Mouse(MouseButton::Right) => phrase!("button" => "Right"),
            Self::Mouse(MouseButton::Middle) => phrase!("button" => "Middle"),
            Self::Mouse(MouseButton::Back) => phrase!("button" => "Back"),
            Self::Mouse(MouseButton::Forward) => phrase!("button" => "Forward"),
            Self::Gamepad(GamepadButton::South) => phrase!("button" => "South"),
            Self::Gamepad(GamepadButton::East) => phrase!("button" => "East"),
            Self::Gamepad(GamepadButton::North) => phrase!("button" => "North"),
            Self::Gamepad(GamepadButton::West) => phrase!("button" => "West"),
            Self::Gamepad(GamepadButton::LeftTrigger) => phrase!("button" => "Left bumper"),
            Self::Gamepad(GamepadButton::LeftTrigger2) => phrase!("button" => "Left trigger"),
            Self::Gamepad(GamepadButton::RightTrigger) => phrase!("button" => "Right bumper"),
            Self::Gamepad(GamepadButton::RightTrigger2) => phrase!("button" => "Right trigger"),
            Self::Gamepad(GamepadButton::Select) => phrase!("button" => "Select"),
            Self::Gamepad(GamepadButton::Start) => phrase!("button" => "Start"),
            Self::Gamepad(GamepadButton::Mode) => phrase!("button" => "Mode"),
            Self::Gamepad(GamepadButton::LeftThumb) => phrase!("button" => "Left thumb"),
            Self::Gamepad(GamepadButton::RightThumb) => phrase!("button" => "Right thumb"),
            Self::Gamepad(GamepadButton::DPadUp) => phrase!("button" => "Pad up"),
            Self::Gamepad(GamepadButton::DPadDown) => phrase!("button" => "Pad down"),
            Self::Gamepad(GamepadButton::DPadLeft) => phrase!("button" => "Pad left"),
            Self::Gamepad(GamepadButton::DPadRight) => phrase!("button" => "Pad right"),
            _ => Phrase::verbatim(self.to_string()),
        }
    }
}
