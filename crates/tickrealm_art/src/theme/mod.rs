//! The look of a game's window, login screen and HUD.

#[cfg(feature = "decoders")]
mod files;

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

#[cfg(feature = "decoders")]
pub use self::files::{check_font, decode_picture};
use crate::Rgb;

const PICTURES: [&str; 3] = ["png", "jpg", "jpeg"];
const FONTS: [&str; 3] = ["ttf", "otf", "ttc"];

/// The game's own name and look. Clients get it before they log in. Pictures are PNG or JPEG files.
#[derive(Resource, Clone, Debug, Default, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Theme {
    /// The window's title, of up to 80 characters. It heads the login screen if there is no `logo`.
    pub title: Option<String>,
    /// The window's icon on Windows and X11, of at most 1,024 pixels a side. Other systems take it from the app's
    /// package.
    pub icon: Option<Id<Media>>,
    /// A picture that is shown above the login form and while the world loads, of at most 2,048 pixels a side. It
    /// shrinks to fit.
    pub logo: Option<Id<Media>>,
    /// A picture that covers the window behind the login form and while the world loads, of at most 4,096 pixels a
    /// side. It is cropped to the window's shape.
    pub login_picture: Option<Id<Media>>,
    /// A part of the world to show behind the login form, if there is no `login_picture`.
    pub scene: Option<ThemeScene>,
    /// The HUD's colours.
    pub colors: ThemeColors,
    /// The HUD's fonts.
    pub fonts: ThemeFonts,
    /// The background of each window of the HUD.
    pub frame: Option<ThemeFrame>,
    /// The mouse pointer.
    pub cursor: Option<ThemeCursor>,
}

/// The place that the camera circles while a player logs in.
///
/// To draw it, clients are sent the game's public content before they log in.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Reflect)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ThemeScene {
    /// The tile in the middle.
    pub at: Tile,
    /// The hour of the day, from 0 to 24. Without it, the hour at which a world starts.
    pub hour: Option<f32>,
}

/// The colours of the HUD.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Reflect)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ThemeColors {
    /// Behind the contents of windows and menus.
    pub window: Rgb,
    /// Empty slots, text fields and the empty part of bars.
    pub sunken: Rgb,
    /// Buttons and filled slots.
    pub raised: Rgb,
    /// Rims, and what is selected.
    pub border: Rgb,
    /// The outer line of windows and bars.
    pub outline: Rgb,
    /// Text.
    pub text: Rgb,
    /// Captions, and what is not available.
    pub dim_text: Rgb,
    /// Headings and names.
    pub accent: Rgb,
    /// Text for what is met or gained.
    pub good: Rgb,
    /// Text for errors and for what is missing.
    pub bad: Rgb,
    /// Health and hits.
    pub red: Rgb,
    /// Energy and progress.
    pub green: Rgb,
    /// Prayer and misses.
    pub blue: Rgb,
}

impl Default for ThemeColors {
    fn default() -> Self {
        Self {
            window: Rgb([0x33, 0x28, 0x20]),
            sunken: Rgb([0x1d, 0x18, 0x14]),
            raised: Rgb([0x4e, 0x3e, 0x2f]),
            border: Rgb([0x8a, 0x6c, 0x3c]),
            outline: Rgb([0x12, 0x0d, 0x0a]),
            text: Rgb([0xf6, 0xec, 0xd4]),
            dim_text: Rgb([0xb8, 0xaa, 0x8e]),
            accent: Rgb([0xf2, 0xc6, 0x5a]),
            good: Rgb([0x92, 0xe8, 0xb8]),
            bad: Rgb([0xf0, 0x7a, 0x62]),
            red: Rgb([0xb0, 0x32, 0x2a]),
            green: Rgb([0x4c, 0x8a, 0x38]),
            blue: Rgb([0x3a, 0x6c, 0xa8]),
        }
    }
}

/// The fonts of the HUD, as lists of TTF, OTF or TTC files. Each character is drawn in the first font that has it.
#[derive(Clone, Debug, Default, Deserialize, Reflect)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ThemeFonts {
    /// Tried before the built-in fonts, also for headings.
    pub text: Vec<Id<Media>>,
    /// Tried first, for headings only.
    pub headings: Vec<Id<Media>>,
    /// Tried after the built-in font, for writing systems that it lacks.
    pub fallback: Vec<Id<Media>>,
}

/// A picture that is cut in nine. Its corners keep their size, and its edges and middle stretch.
#[derive(Clone, Copy, Debug, Deserialize, Reflect)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ThemeFrame {
    /// The picture, of at most 1,024 pixels a side.
    pub picture: Id<Media>,
    /// The size of a corner in the picture, in pixels.
    pub corner: u16,
}

/// The mouse pointer.
#[derive(Clone, Copy, Debug, Deserialize, Reflect)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ThemeCursor {
    /// The picture, of at most 128 pixels a side.
    pub picture: Id<Media>,
    /// The pixel that points, from the top left. Default `(0, 0)`.
    #[serde(default)]
    pub hotspot: (u16, u16),
}

impl Theme {
    /// The scene, unless a picture takes its place.
    pub fn shown_scene(&self) -> Option<ThemeScene> {
        self.scene.filter(|_| self.login_picture.is_none())
    }

    /// Its pictures, each with the most pixels that a side of it may have.
    pub fn pictures(&self) -> impl Iterator<Item = (Id<Media>, u32)> {
        let (frame, cursor) = (self.frame.map(|it| it.picture), self.cursor.map(|it| it.picture));
        [
            (self.icon, 1_024),
            (self.logo, 2_048),
            (self.login_picture, 4_096),
            (frame, 1_024),
            (cursor, 128),
        ]
        .into_iter()
        .filter_map(|(picture, max_side)| Some((picture?, max_side)))
    }
}

impl ThemeFonts {
    /// All of them.
    pub fn iter(&self) -> impl Iterator<Item = Id<Media>> {
        self.text.iter().chain(&self.headings).chain(&self.fallback).copied()
    }
}

impl Settings for Theme {
    const BEFORE_LOGIN: bool = true;

    fn check(&self, check: &mut Check) {
        if let Some(title) = &self.title {
            check.translatable(title);
            if plain_text(title, 80).is_err() {
                check.fail("title", "`title` must be one line of 1 to 80 characters");
            }
        }
        check.within("hour", self.scene.and_then(|it| it.hour).unwrap_or(0.0), 0.0..=24.0);
        let content = check.content();
        let pictures = self.pictures().map(|(id, _)| (id, PICTURES));
        for (id, extensions) in pictures.chain(self.fonts.iter().map(|id| (id, FONTS))) {
            let path = content.id_text(id);
            let is_known = |it: &str| extensions.iter().any(|known| it.eq_ignore_ascii_case(known));
            if content.get::<Media>(id).is_some() && !path.rsplit('.').next().is_some_and(is_known)
            {
                check.fail(
                    &format!("{path:?}"),
                    format!("this file must end in .{}", extensions.join(", .")),
                );
            }
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_media(&FONTS).declare_settings::<Theme>("theme");
    #[cfg(feature = "decoders")]
    app.declare_review("theme", files::review_theme);
}
