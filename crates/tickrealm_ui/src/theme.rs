//! The HUD's colours and type: dark wood, parchment and brass.

use bevy_egui::egui::{self, Color32, Context, FontId, RichText, Stroke, TextStyle};

pub(crate) const MARGIN: f32 = 8.0;

pub(crate) const WOOD: Color32 = Color32::from_rgb(0x2c, 0x25, 0x1f);
pub(crate) const HOLLOW: Color32 = Color32::from_rgb(0x1d, 0x18, 0x14);
pub(crate) const RAISED: Color32 = Color32::from_rgb(0x47, 0x3c, 0x31);
pub(crate) const TRIM: Color32 = Color32::from_rgb(0x7a, 0x63, 0x3d);
pub(crate) const PARCHMENT: Color32 = Color32::from_rgb(0xee, 0xe3, 0xc8);
pub(crate) const FADED: Color32 = Color32::from_rgb(0xa3, 0x97, 0x80);
pub(crate) const BRASS: Color32 = Color32::from_rgb(0xf2, 0xc6, 0x5a);
pub(crate) const GOOD: Color32 = Color32::from_rgb(0x8c, 0xd0, 0x6c);
pub(crate) const BAD: Color32 = Color32::from_rgb(0xf0, 0x7a, 0x62);
pub(crate) const BLOOD: Color32 = Color32::from_rgb(0xb0, 0x32, 0x2a);
pub(crate) const MOSS: Color32 = Color32::from_rgb(0x4c, 0x8a, 0x38);
pub(crate) const SLATE: Color32 = Color32::from_rgb(0x3a, 0x6c, 0xa8);

pub(crate) fn frame() -> egui::Frame {
    egui::Frame::new().fill(WOOD).stroke(Stroke::new(1.5, TRIM)).corner_radius(6).inner_margin(8)
}

pub(crate) fn heading(text: impl Into<String>) -> RichText {
    RichText::new(text).heading().color(BRASS)
}

pub(crate) fn note(text: impl Into<String>) -> RichText {
    RichText::new(text).small().color(FADED)
}

/// A glyph is missing for a frame when it is first drawn, and the whole HUD is when the font's texture
/// grows. So the usual ones are made at the start.
fn make_glyphs(context: &Context) {
    let glyphs: String = (' '..='~').collect();
    for size in [11.0, 12.0, 13.0, 14.0, 15.0, 16.0, 18.0, 28.0] {
        // Each glyph is made anew for each fraction of a pixel that it starts on.
        context.fonts_mut(|fonts| {
            fonts.layout_no_wrap(
                format!("{glyphs}i").repeat(8),
                FontId::proportional(size),
                PARCHMENT,
            )
        });
    }
}

pub(crate) fn apply(context: &Context) {
    make_glyphs(context);
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        for (text, size) in [
            (TextStyle::Small, 12.0),
            (TextStyle::Body, 14.0),
            (TextStyle::Button, 14.0),
            (TextStyle::Heading, 18.0),
        ] {
            style.text_styles.insert(text, FontId::proportional(size));
        }
        style.spacing.item_spacing = egui::vec2(4.0, 4.0);
        style.spacing.button_padding = egui::vec2(8.0, 3.0);
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.25;

        let visuals = &mut style.visuals;
        (visuals.window_fill, visuals.extreme_bg_color) = (WOOD, HOLLOW);
        visuals.window_stroke = Stroke::new(1.0, TRIM);
        visuals.selection.bg_fill = TRIM;
        visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke.color = RAISED;
        for (state, fill) in [
            (&mut widgets.noninteractive, WOOD),
            (&mut widgets.inactive, RAISED),
            (&mut widgets.hovered, RAISED.lerp_to_gamma(TRIM, 0.5)),
            (&mut widgets.active, TRIM),
        ] {
            (state.bg_fill, state.weak_bg_fill, state.fg_stroke.color) = (fill, fill, PARCHMENT);
        }
    });
}
