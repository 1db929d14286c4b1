//! Screens that content lays out. The server fills one in for each player, who is sent only the result.

mod camera;
mod layout;
mod open;
mod view;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{ContentText, prelude::*};
use tickrealm_core::prelude::*;

pub use self::{
    camera::{CameraShot, ScreenFade},
    open::{ContentScreen, PressButton, ShownScreens},
    view::{ScreenView, Widget},
};

/// The definition of a screen.
#[derive(Deserialize)]
pub struct ScreenLayout {
    /// The heading of its window.
    title: Option<ContentText>,
    /// What it shows, from the top. At most 500 parts are shown.
    parts: Vec<layout::Part>,
    /// With these conditions, the screen shows by itself while they hold, and cannot be closed. Without them, it shows
    /// only after `OpenScreen`.
    shown_while: Option<Conditions>,
    /// Where it is drawn. The default is `Window`.
    #[serde(default)]
    place: ScreenPlace,
}

/// Where a screen is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub enum ScreenPlace {
    /// In a window in the middle.
    #[default]
    Window,
    /// Small, at the edge of the picture. The screen needs `shown_while`.
    Corner,
}

impl ContentKind for ScreenLayout {
    const NAME: &str = "screen";
}

impl Section for ScreenLayout {
    type Of = Self;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        self.title.iter().for_each(|title| title.check(check));
        self.parts.iter().for_each(|part| part.check(check));
        if self.place == ScreenPlace::Corner && self.shown_while.is_none() {
            check.fail("Corner", "a screen in the corner needs `shown_while`");
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_content::<ScreenLayout>("screens")
        .declare_fields::<ScreenLayout>()
        .add_plugins((camera::plugin, open::plugin));
}
