//! Merges the input of every device into one [`Controls`] resource each frame.

use std::hash::Hash;

use bevy::{
    input::mouse::{AccumulatedMouseMotion, AccumulatedMouseScroll},
    platform::collections::HashSet,
    prelude::*,
    window::PrimaryWindow,
};
use leafwing_input_manager::{
    buttonlike::ButtonValue,
    plugin::InputManagerSystem,
    prelude::{updating::CentralInputStore, *},
};
use tickrealm_core::prelude::*;

use crate::{
    DeviceButton, Rebinding, bindings::CustomControls, input_spec, prelude::*, touch::TouchGesture,
};

/// The system that fills [`Controls`].
pub const READ_DEVICES: &str = "input.read";

const DEAD_ZONE: f32 = 0.2;
const NOTCHES_PER_SECOND: f32 = 8.0;
/// Pressing the key of one of these makes the keyboard the active device. Movement keys do not, because mouse
/// players use them too.
const TARGETING_CONTROLS: [Control; 5] = [
    Control::Choose,
    Control::OpenMenu,
    Control::NextTarget,
    Control::PreviousTarget,
    Control::UseHud,
];

/// A kind of input device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum Device {
    /// Aims with the cursor.
    #[default]
    Mouse,
    /// Aims while a finger is down.
    Touch,
    /// Has no pointer, so it cycles through nearby targets.
    Keyboard,
    /// Cycles through nearby targets, as the keyboard does.
    Gamepad,
}

/// The player's input in this frame, merged from all devices.
#[derive(Resource, Clone, Debug, Default, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct Controls {
    /// The device that was last used to aim.
    pub device: Device,
    /// Where the mouse is in the window, or where a touch began.
    pub pointer: Option<Vec2>,
    /// The movement input: x is right and y is forward. Its length is at most 1.
    pub travel: Vec2,
    /// The rate at which to turn the camera, right and up.
    pub look: Vec2,
    /// The pixels by which the camera is dragged.
    pub drag: Vec2,
    /// The zoom input, in mouse wheel notches. Positive zooms in.
    pub zoom: f32,
    held: HashSet<Control>,
    pub(crate) just_pressed: HashSet<Control>,
}

impl Controls {
    /// Whether a button of `control` is down.
    pub fn pressed(&self, control: Control) -> bool {
        self.held.contains(&control)
    }

    /// Whether a button of `control` went down in this frame, or a gesture for it was made.
    pub fn just_pressed(&self, control: Control) -> bool {
        self.just_pressed.contains(&control)
    }

    /// Consumes a press, so that later systems do not see it. Returns whether there was one.
    pub fn take(&mut self, control: Control) -> bool {
        self.just_pressed.remove(&control)
    }

    fn axis(&self, less: Control, more: Control) -> f32 {
        f32::from(self.pressed(more)) - f32::from(self.pressed(less))
    }
}

/// Which devices a HUD is using. The world ignores those.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct HudFocus {
    /// The pointer is over the HUD, or dragging something of it.
    pub pointer: bool,
    /// The player is typing. Set it by the end of a frame, for the next.
    pub keyboard: bool,
    /// The keyboard or a gamepad is navigating the HUD.
    pub buttons: bool,
}

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins(InputManagerPlugin::<Control>::default())
        .init_resource::<HudFocus>()
        .init_resource::<Controls>()
        .add_systems(
            PreUpdate,
            (
                apply_bindings,
                hold_quick_presses::<MouseButton>,
                hold_quick_presses::<KeyCode>,
                hold_quick_gamepad_presses,
                suppress_typed_keys,
            )
                .chain()
                .after(InputManagerSystem::Unify)
                .before(InputManagerSystem::Update),
        )
        .declare_system(
            input_spec(READ_DEVICES, "Merges keyboard, mouse, gamepad and touch."),
            read_devices,
        );
    app.world_mut().spawn((Name::new("Controls"), InputMap::<Control>::default()));
}

fn apply_bindings(
    mut bindings: ResMut<Bindings>,
    custom: Res<CustomControls>,
    mut map: Single<&mut InputMap<Control>>,
) {
    if bindings.is_changed() {
        bindings.bypass_change_detection().custom.clone_from(&custom);
        **map = bindings.input_map();
    }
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

fn hold_quick_gamepad_presses(
    pads: Query<(Entity, &Gamepad)>,
    mut store: ResMut<CentralInputStore>,
) {
    for (gamepad, buttons) in &pads {
        for &button in buttons.get_just_pressed() {
            store.update_buttonlike(
                SpecificGamepadButton { gamepad, button },
                ButtonValue::from_pressed(true),
            );
        }
    }
}

/// Hides a key that was typed into a text field until it is released. Otherwise the `Escape` that leaves the
/// field would also close a window.
fn suppress_typed_keys(
    keys: Res<ButtonInput<KeyCode>>,
    (hud, bindings): (Res<HudFocus>, Res<Bindings>),
    mut store: ResMut<CentralInputStore>,
    mut suppressed: Local<HashSet<KeyCode>>,
) {
    suppressed.retain(|&key| keys.pressed(key) && !keys.just_pressed(key));
    let chat = bindings.get(Control::Chat).on(Device::Keyboard);
    let is_chat = |key: &KeyCode| Some(DeviceButton::Key(*key)) == chat;
    // In a slow frame, the first letters can arrive together with the key that opens chat.
    if hud.keyboard || keys.get_just_pressed().any(is_chat) {
        let down = keys.get_pressed().chain(keys.get_just_pressed());
        suppressed.extend(down.filter(|key| hud.keyboard || !is_chat(key)));
    }
    suppressed
        .iter()
        .for_each(|&key| store.update_buttonlike(key, ButtonValue::from_pressed(false)));
}

fn read_devices(
    mut controls: ResMut<Controls>,
    mut gesture: Local<TouchGesture>,
    mut cursor_moves: MessageReader<CursorMoved>,
    (buttons, window): (Single<&ActionState<Control>>, Single<&Window, With<PrimaryWindow>>),
    (keys, clicks): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    (motion, wheel): (Res<AccumulatedMouseMotion>, Res<AccumulatedMouseScroll>),
    (pads, touches): (Query<&Gamepad>, Res<Touches>),
    (bindings, rebinding, menu): (Res<Bindings>, Option<Res<Rebinding>>, Option<Res<Menu>>),
    time: Res<Time<Real>>,
) {
    use Control::*;
    let mut now = Controls { device: controls.device, ..default() };
    if rebinding.is_none() {
        now.held.extend(buttons.get_pressed());
        now.just_pressed.extend(buttons.get_just_pressed());
    }
    let sticks = [Gamepad::left_stick, Gamepad::right_stick].map(|stick| {
        let tilt: Vec2 = pads.iter().map(stick).sum();
        tilt.normalize_or_zero() * ((tilt.length() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).clamp(0.0, 1.0)
    });
    now.travel = (sticks[0] + vec2(now.axis(MoveLeft, MoveRight), now.axis(MoveBack, MoveForward)))
        .clamp_length_max(1.0);
    now.look = sticks[1] + vec2(now.axis(CameraLeft, CameraRight), now.axis(CameraDown, CameraUp));
    now.drag = motion.delta * f32::from(now.pressed(DragCamera));
    // Clamped, because a touchpad reports pixels where a wheel reports notches.
    now.zoom = wheel.delta.y.clamp(-2.0, 2.0)
        + now.axis(ZoomOut, ZoomIn) * NOTCHES_PER_SECOND * time.delta_secs();

    let is_pressed_by_key = |control| {
        let key = bindings.get(control).on(Device::Keyboard);
        now.just_pressed(control)
            && matches!(key, Some(DeviceButton::Key(key)) if keys.just_pressed(key))
    };
    let has_moved_mouse = cursor_moves.read().count() > 0;
    if touches.iter().next().is_some() || touches.any_just_released() {
        now.device = Device::Touch;
    } else if sticks != [Vec2::ZERO; 2]
        || pads.iter().any(|pad| pad.get_just_pressed().next().is_some())
    {
        now.device = Device::Gamepad;
    } else if TARGETING_CONTROLS.into_iter().any(is_pressed_by_key) {
        now.device = Device::Keyboard;
    } else if has_moved_mouse || clicks.get_just_pressed().len() > 0 {
        now.device = Device::Mouse;
    }
    now.pointer = window.cursor_position().filter(|_| now.device == Device::Mouse);
    gesture.update(&touches, time.delta(), menu.is_some(), &mut now);
    *controls = now;
}
