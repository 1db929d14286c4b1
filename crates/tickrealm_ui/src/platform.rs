//! What surrounds the HUD, such as a web page.

use bevy::prelude::*;
use bevy_egui::{
    EguiContext, EguiInput, PrimaryEguiContext,
    egui::{SafeAreaInsets, epaint::MarginF32},
};
use tickrealm_core::prelude::*;

use crate::client_spec;

/// What the platform shows by itself, so that the HUD need not. The web client sets it.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub struct PlatformUi {
    /// Whether it has a login screen.
    pub has_login_screen: bool,
    /// Whether it has a keyboard for typing by touch.
    pub has_keyboard: bool,
    /// How much a notch or a keyboard covers of the window's top, right, bottom and left, in logical pixels.
    pub covered: [f32; 4],
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<PlatformUi>().declare_system(
        client_spec(Phase::Input, "ui.safe_area", "Keeps the HUD clear of notches and keyboards."),
        set_safe_area,
    );
}

fn set_safe_area(
    platform: Res<PlatformUi>,
    egui: Single<(&mut EguiContext, &mut EguiInput), With<PrimaryEguiContext>>,
) {
    let (mut context, mut input) = egui.into_inner();
    let zoom = context.get_mut().zoom_factor();
    let [top, right, bottom, left] = platform.covered.map(|it| it / zoom);
    input.0.safe_area_insets = Some(SafeAreaInsets(MarginF32 { left, right, top, bottom }));
}
