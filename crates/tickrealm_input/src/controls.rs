use std::hash::Hash;

use bevy::prelude::*;
use leafwing_input_manager::{
    buttonlike::ButtonValue,
    plugin::InputManagerSystem,
    prelude::{updating::CentralInputStore, *},
};
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{FIND_POINTED, input_spec};

/// What a player can do with a device. To rebind one, change the one `InputMap<Control>` component.
#[derive(Actionlike, Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
#[non_exhaustive]
pub enum Control {
    /// Takes the first choice under the pointer. The left button.
    Choose,
    /// Lists every choice under the pointer. The right button.
    OpenMenu,
    /// Turns the camera by a distance. The mouse, with the middle button held.
    #[actionlike(DualAxis)]
    DragCamera,
    /// Turns the camera at a rate. The arrow keys.
    #[actionlike(DualAxis)]
    TurnCamera,
    /// Moves the camera in and out. The wheel.
    #[actionlike(Axis)]
    Zoom,
    /// Switches between running and walking. `R`.
    ToggleRun,
    /// Closes whatever is open. `Escape`.
    Cancel,
}

/// Which devices a HUD is using. The world ignores those.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HudFocus {
    /// The pointer is over the HUD, or dragging something of it.
    pub pointer: bool,
    /// The player is typing.
    pub keyboard: bool,
}

pub(crate) fn plugin(app: &mut App) {
    let bindings = InputMap::default()
        .with(Control::Choose, MouseButton::Left)
        .with(Control::OpenMenu, MouseButton::Right)
        .with(Control::ToggleRun, KeyCode::KeyR)
        .with(Control::Cancel, KeyCode::Escape)
        .with_axis(Control::Zoom, MouseScrollAxis::Y)
        .with_dual_axis(Control::TurnCamera, VirtualDPad::arrow_keys())
        .with_dual_axis(
            Control::DragCamera,
            DualAxislikeChord::new(MouseButton::Middle, MouseMove::default()),
        );
    app.add_plugins(InputManagerPlugin::<Control>::default())
        .init_resource::<HudFocus>()
        .add_systems(
            PreUpdate,
            (hold_quick_presses::<MouseButton>, hold_quick_presses::<KeyCode>)
                .after(InputManagerSystem::Unify)
                .before(InputManagerSystem::Update),
        )
        .declare_system(
            input_spec("input.shortcuts", "Sends the actions that have a key.").after(FIND_POINTED),
            use_shortcuts,
        );
    app.world_mut().spawn((Name::new("Controls"), bindings));
}

/// Leafwing misses a press that is released within one slow frame.
fn hold_quick_presses<B: Buttonlike + Copy + Eq + Hash>(
    buttons: Res<ButtonInput<B>>,
    mut store: ResMut<CentralInputStore>,
) {
    for &button in buttons.get_just_pressed() {
        store.update_buttonlike(button, ButtonValue::from_pressed(true));
    }
}

fn use_shortcuts(
    mut commands: Commands,
    controls: Single<&ActionState<Control>>,
    player: Single<(&RunEnergy, Has<Attending>), With<LocalPlayer>>,
    hud: Res<HudFocus>,
) {
    let (energy, has_screen) = *player;
    if hud.keyboard {
        return;
    }
    if controls.just_pressed(&Control::ToggleRun) {
        commands.act(SetRunning(!energy.running));
    }
    if controls.just_pressed(&Control::Cancel) && has_screen {
        commands.act(CloseScreen);
    }
}
