use bevy::prelude::*;
use tickrealm_core::prelude::*;

use crate::{DeviceButton, input_spec, prelude::*};

/// Insert this to bind a control to the next button that is released on a device. `Escape`, or a button of
/// another device, cancels. While this resource exists, no control counts as pressed.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Resource)]
pub struct Rebinding {
    /// The control to rebind.
    pub control: Control,
    /// The device whose button is replaced.
    pub device: Device,
    is_done: bool,
}

impl Rebinding {
    /// Waits for a button of `device`.
    pub fn new(control: Control, device: Device) -> Self {
        Self { control, device, is_done: false }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_system(
        input_spec("input.rebind", "Binds a control to the next button released.")
            .before(READ_DEVICES),
        rebind,
    );
}

/// [`Rebinding`] is removed one frame late, so that the HUD does not take the click that ended it for a click
/// that starts another.
fn rebind(
    mut commands: Commands,
    mut rebinding: If<ResMut<Rebinding>>,
    mut bindings: ResMut<Bindings>,
    (keys, mouse, touches): (
        Res<ButtonInput<KeyCode>>,
        Res<ButtonInput<MouseButton>>,
        Res<Touches>,
    ),
    pads: Query<&Gamepad>,
) {
    if rebinding.is_done {
        return commands.remove_resource::<Rebinding>();
    }
    let released = (keys.get_just_released().map(|&it| (Device::Keyboard, DeviceButton::Key(it))))
        .chain(mouse.get_just_released().map(|&it| (Device::Mouse, DeviceButton::Mouse(it))))
        .chain(
            pads.iter()
                .flat_map(Gamepad::get_just_released)
                .map(|&it| (Device::Gamepad, DeviceButton::Gamepad(it))),
        )
        .next();
    rebinding.is_done = released.is_some() || touches.any_just_released();
    if let Some((device, button)) = released
        && device == rebinding.device
        && button != DeviceButton::Key(KeyCode::Escape)
    {
        bindings.bind(rebinding.control, button);
    }
}
