//! The player's language and the game's colours, wherever egui draws.

use bevy_egui::egui::{Color32, Context, Id, Painter, Ui};
use tickrealm_art::{Rgb, theme::ThemeColors};
use tickrealm_core::{PhraseValue, prelude::*};

use crate::{style::FINGER, touch_layout::TouchAreas};

/// The [colours of the game's theme](ThemeColors), for egui.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "`ThemeColors` describes the same fields")]
pub struct Palette {
    pub window: Color32,
    pub sunken: Color32,
    pub raised: Color32,
    pub border: Color32,
    pub outline: Color32,
    pub text: Color32,
    pub dim_text: Color32,
    pub accent: Color32,
    pub good: Color32,
    pub bad: Color32,
    pub red: Color32,
    pub green: Color32,
    pub blue: Color32,
}

impl Palette {
    /// The colour of text, with more contrast to the window. In the default theme it is white.
    pub fn strong_text(self) -> Color32 {
        let [red, green, blue] = [0, 1, 2].map(|channel: usize| {
            let (text, window) = (f32::from(self.text[channel]), f32::from(self.window[channel]));
            (text + (text - window) / 4.0) as u8
        });
        Color32::from_rgb(red, green, blue)
    }

    /// The palette for text with a black outline or backdrop, as over the world. A light theme has dark text, which
    /// this lightens.
    #[must_use]
    pub fn on_black(mut self) -> Self {
        self.window = Color32::BLACK;
        for color in
            [&mut self.text, &mut self.dim_text, &mut self.accent, &mut self.good, &mut self.bad]
        {
            if color.intensity() < 0.5 {
                *color = color.lerp_to_gamma(Color32::WHITE, 0.6);
            }
        }
        self
    }

    /// Darkens a light `color` that is not the theme's own, if it would be lost on a light window.
    pub(crate) fn on_window(self, color: Color32) -> Color32 {
        if self.window.intensity() > 0.5 { color.lerp_to_gamma(Color32::BLACK, 0.6) } else { color }
    }
}

impl From<ThemeColors> for Palette {
    fn from(colors: ThemeColors) -> Self {
        let convert = |Rgb([red, green, blue])| Color32::from_rgb(red, green, blue);
        Self {
            window: convert(colors.window),
            sunken: convert(colors.sunken),
            raised: convert(colors.raised),
            border: convert(colors.border),
            outline: convert(colors.outline),
            text: convert(colors.text),
            dim_text: convert(colors.dim_text),
            accent: convert(colors.accent),
            good: convert(colors.good),
            bad: convert(colors.bad),
            red: convert(colors.red),
            green: convert(colors.green),
            blue: convert(colors.blue),
        }
    }
}

/// Adds the HUD's language, colours and layout to egui's `Ui`, `Painter` and `Context`.
pub trait HudContext {
    /// The context that holds them.
    fn hud_context(&self) -> &Context;

    /// `text` in the player's language.
    fn tr(&self, text: impl IntoPhrase) -> String {
        stored::<Catalog>(self.hud_context()).unwrap_or_default().tr(text)
    }

    /// `number` as the player's language writes it.
    fn number(&self, number: impl Into<PhraseValue>) -> String {
        stored::<Catalog>(self.hud_context()).unwrap_or_default().number(number)
    }

    /// The game's colours.
    fn palette(&self) -> Palette {
        stored(self.hud_context()).unwrap_or_else(|| ThemeColors::default().into())
    }

    /// Whether the HUD is laid out for fingers, as on a phone.
    fn is_touch_layout(&self) -> bool {
        TouchAreas::get(self.hud_context()).is_some()
    }

    /// The height for something to click: `usual`, or that of a finger if that is needed and more.
    fn target_height(&self, usual: f32) -> f32 {
        if self.is_touch_layout() { usual.max(FINGER) } else { usual }
    }

    /// The width for the contents of a [screen](crate::Panel::screen): `wanted`, or as much as a phone has room for.
    fn screen_width(&self, wanted: f32) -> f32 {
        let context = self.hud_context();
        TouchAreas::get(context).map_or(wanted, |it| wanted.min(it.window_width(context)))
    }
}

impl HudContext for Context {
    fn hud_context(&self) -> &Context {
        self
    }
}

impl HudContext for Ui {
    fn hud_context(&self) -> &Context {
        self.ctx()
    }
}

impl HudContext for Painter {
    fn hud_context(&self) -> &Context {
        self.ctx()
    }
}

pub(crate) fn stored<T: Clone + 'static>(context: &Context) -> Option<T> {
    context.data(|data| data.get_temp(Id::NULL))
}

pub(crate) fn store<T: Clone + Send + Sync + 'static>(context: &Context, value: T) {
    context.data_mut(|data| data.insert_temp(Id::NULL, value));
}
