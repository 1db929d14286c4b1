//! The player's preferences for the HUD itself.

use std::ops::RangeInclusive;

use bevy::{prelude::*, window::PrimaryWindow};
use bevy_egui::{
    EguiContext, PrimaryEguiContext,
    egui::{self, Ui},
};
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;

use crate::{
    language,
    prelude::*,
    widgets::{self, caption},
};

const SCALE_RANGE: RangeInclusive<u16> = 50..=400;
const SCALE_PRESETS: [u16; 7] = [75, 100, 125, 150, 200, 250, 300];
/// The smallest area, in egui points, in which the parts of the HUD do not overlap.
const MIN_HUD_SIZE: Vec2 = vec2(1024.0, 600.0);
/// The same in the layout for touch.
const MIN_TOUCH_HUD_SIZE: Vec2 = vec2(356.0, 300.0);
/// In a large window, the automatic scale keeps at least this area, in egui points.
const AUTO_SCALE_SIZE: Vec2 = vec2(1440.0, 810.0);

/// The player's HUD preferences. They are saved in the preferences file `interface`.
#[derive(Resource, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default)]
#[non_exhaustive]
pub struct InterfacePreferences {
    /// In percent, from 50 to 400. With `None`, the default, it grows with the window.
    #[serde(deserialize_with = "percent")]
    pub scale: Option<u16>,
    /// Whose names show over their heads.
    pub name_plates: NamePlates,
    /// The tag of a language, such as `de`. With `None`, the default, it is the system's.
    pub language: Option<String>,
    /// How the HUD is arranged.
    pub layout: HudLayout,
    /// Whether hints are shown, and a quest is suggested to a player who has none. Default true.
    pub hints: bool,
}

impl Default for InterfacePreferences {
    fn default() -> Self {
        Self { scale: None, name_plates: default(), language: None, layout: default(), hints: true }
    }
}

/// How the HUD is arranged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub enum HudLayout {
    /// As suits the [`FormFactor`].
    #[default]
    Automatic,
    /// For a mouse, with the side panel and the log always open.
    Desktop,
    /// For fingers, with large buttons and a bar of tabs.
    Touch,
}

impl HudLayout {
    pub(crate) fn is_touch(self, form: FormFactor) -> bool {
        self == Self::Touch || (self == Self::Automatic && form == FormFactor::Handheld)
    }
}

/// Whose names show over their heads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub enum NamePlates {
    /// The names of other players and of nearby NPCs.
    #[default]
    Everyone,
    /// Only the names of other players.
    Players,
    /// No names.
    Nobody,
}

fn percent<'de, D: Deserializer<'de>>(from: D) -> Result<Option<u16>, D::Error> {
    match Option::deserialize(from)? {
        Some(scale) if !SCALE_RANGE.contains(&scale) => Err(D::Error::custom(format!(
            "`scale` must be from {} to {}",
            SCALE_RANGE.start(),
            SCALE_RANGE.end()
        ))),
        scale => Ok(scale),
    }
}

impl InterfacePreferences {
    /// The scale for a window of this logical size, capped so that the HUD fits. 1 is 100%.
    pub fn scale_in(&self, window: Vec2, form: FormFactor) -> f32 {
        let is_touch = self.layout.is_touch(form);
        let automatic = (((window / AUTO_SCALE_SIZE).min_element() * 4.0).floor() / 4.0).max(1.0);
        let wanted = self.scale.map_or(automatic, |percent| f32::from(percent) / 100.0);
        wanted.min(max_scale_in(window, is_touch)).max(f32::from(*SCALE_RANGE.start()) / 100.0)
    }
}

/// The largest scale at which the HUD fits. It goes in steps of 5%, because each new scale rasterizes all
/// glyphs again.
fn max_scale_in(window: Vec2, is_touch: bool) -> f32 {
    let least = if is_touch { MIN_TOUCH_HUD_SIZE } else { MIN_HUD_SIZE };
    ((window / least).min_element() * 20.0).floor() / 20.0
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_preferences::<InterfacePreferences>("interface").declare_panel(
        Panel::settings(
            "ui.interface",
            "Sets the HUD's scale and layout, name plates and hints.",
            "Interface",
        )
        .order(-9),
        show,
    );
}

pub(crate) fn apply_scale(
    mut egui: Single<&mut EguiContext, With<PrimaryEguiContext>>,
    window: Single<&Window, With<PrimaryWindow>>,
    (settings, form): (Res<InterfacePreferences>, Res<FormFactor>),
) {
    egui.get_mut().set_zoom_factor(settings.scale_in(window.size(), *form));
}

fn show(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let palette = ui.palette();
    let mut settings = hud.world.resource::<InterfacePreferences>().clone();
    let zoom = ui.ctx().zoom_factor();
    let room = ui.ctx().viewport_rect().size() * zoom;
    let largest = max_scale_in(vec2(room.x, room.y).round(), ui.is_touch_layout());

    ui.colored_label(palette.accent, ui.tr("Scale"));
    ui.horizontal_wrapped(|ui| {
        for scale in [None].into_iter().chain(SCALE_PRESETS.map(Some)) {
            let (text, width) = match scale {
                Some(percent) => (ui.tr(phrase!("{percent}%", percent = percent)), 51.0),
                None => (ui.tr("Automatic"), 88.0),
            };
            let is_chosen = settings.scale == scale;
            let fits = scale.is_none_or(|it| f32::from(it) / 100.0 <= largest);
            let size = egui::vec2(width, ui.target_height(24.0));
            let button =
                ui.add_enabled(fits, egui::Button::new(text).selected(is_chosen).min_size(size));
            if button.on_disabled_hover_text(ui.tr("The window is too small for this")).clicked() {
                settings.scale = scale;
            }
        }
    });
    let percent = (zoom * 100.0).round() as u32;
    ui.label(caption(
        ui,
        phrase!("It is {percent}% now. Automatic grows with the window.", percent = percent),
    ));

    ui.add_space(8.0);
    ui.colored_label(palette.accent, ui.tr("Name plates"));
    let kinds = [
        (NamePlates::Everyone, phrase!("Players and people")),
        (NamePlates::Players, phrase!("Players")),
        (NamePlates::Nobody, phrase!("Nobody")),
    ];
    let per_row = (ui.available_width() / 140.0) as usize;
    widgets::picker(ui, kinds, per_row, &mut settings.name_plates);

    ui.add_space(8.0);
    ui.colored_label(palette.accent, ui.tr("Layout"));
    let layouts = [
        (HudLayout::Automatic, phrase!("Automatic")),
        (HudLayout::Desktop, phrase!("For a mouse")),
        (HudLayout::Touch, phrase!("For touch")),
    ];
    widgets::picker(ui, layouts, 3, &mut settings.layout);

    ui.add_space(8.0);
    ui.checkbox(&mut settings.hints, ui.tr("Show hints"));

    if language::has_choice(hud.world) {
        ui.add_space(8.0);
        ui.colored_label(palette.accent, ui.tr("Language"));
        language::language_picker(ui, hud.world, &mut settings.language);
    }
    hud.queue(move |world| _ = world.resource_mut::<InterfacePreferences>().set_if_neq(settings));
}
