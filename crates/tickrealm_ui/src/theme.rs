//! The HUD's colours and fonts. The look is dark wood, parchment and brass.

use bevy_egui::egui::{self, Color32, Context, FontId, RichText, Stroke, TextStyle};

pub(crate) const MARGIN: f32 = 8.0;

pub(crate) const OUTLINE: Color32 = Color32::from_rgb(0x12, 0x0d, 0x0a);
/// The backdrop of text that is drawn over the world.
pub(crate) const BACKDROP: Color32 = Color32::from_black_alpha(215);
pub(crate) const WINDOW_FILL: Color32 = Color32::from_rgb(0x33, 0x28, 0x20);
pub(crate) const SUNKEN_FILL: Color32 = Color32::from_rgb(0x1d, 0x18, 0x14);
pub(crate) const RAISED_FILL: Color32 = Color32::from_rgb(0x4e, 0x3e, 0x2f);
pub(crate) const BORDER: Color32 = Color32::from_rgb(0x8a, 0x6c, 0x3c);
pub(crate) const TEXT: Color32 = Color32::from_rgb(0xf6, 0xec, 0xd4);
pub(crate) const DIM_TEXT: Color32 = Color32::from_rgb(0xb8, 0xaa, 0x8e);
pub(crate) const ACCENT: Color32 = Color32::from_rgb(0xf2, 0xc6, 0x5a);
pub(crate) const GOOD: Color32 = Color32::from_rgb(0x8c, 0xd0, 0x6c);
pub(crate) const BAD: Color32 = Color32::from_rgb(0xf0, 0x7a, 0x62);
pub(crate) const DARK_RED: Color32 = Color32::from_rgb(0xb0, 0x32, 0x2a);
pub(crate) const DARK_GREEN: Color32 = Color32::from_rgb(0x4c, 0x8a, 0x38);
pub(crate) const DARK_BLUE: Color32 = Color32::from_rgb(0x3a, 0x6c, 0xa8);

pub(crate) const SHADOW: egui::Shadow =
    egui::Shadow { offset: [0, 3], blur: 10, spread: 0, color: Color32::from_black_alpha(110) };

/// The frame of menus and other small popups. Windows use `window_frame`.
pub(crate) fn frame() -> egui::Frame {
    egui::Frame::new()
        .fill(WINDOW_FILL)
        .stroke(Stroke::new(1.5, BORDER))
        .corner_radius(3)
        .inner_margin(8)
        .shadow(SHADOW)
}

pub(crate) fn heading(text: impl Into<String>) -> RichText {
    RichText::new(text).heading().color(ACCENT)
}

pub(crate) fn caption(text: impl Into<String>) -> RichText {
    RichText::new(text).small().color(DIM_TEXT)
}

/// A glyph is missing for a frame when it is first drawn, and the whole HUD vanishes for a frame when the font
/// atlas grows. So the common glyphs are rasterized at the start.
pub(crate) fn preload_glyphs(context: &Context) {
    let glyphs: String = (' '..='~').collect();
    for size in [11.0, 12.0, 13.0, 14.0, 15.0, 16.0, 18.0, 28.0] {
        let font = FontId::proportional(size);
        context.fonts_mut(|fonts| fonts.layout_no_wrap(glyphs.clone(), font, TEXT));
    }
}

pub(crate) fn apply(context: &Context) {
    // The scale comes from the player's preferences, so egui's zoom keys are off.
    context.options_mut(|options| options.zoom_with_keyboard = false);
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
        style.spacing.slider_width = 180.0;
        // A scroll bar that is always visible shows that there is more content.
        style.spacing.scroll =
            egui::style::ScrollStyle { bar_inner_margin: 2.0, ..egui::style::ScrollStyle::solid() };
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.25;

        let visuals = &mut style.visuals;
        (visuals.window_fill, visuals.extreme_bg_color) = (WINDOW_FILL, SUNKEN_FILL);
        visuals.window_stroke = Stroke::new(1.0, BORDER);
        (visuals.window_corner_radius, visuals.menu_corner_radius) = (3.into(), 3.into());
        (visuals.window_shadow, visuals.popup_shadow) = (SHADOW, SHADOW);
        visuals.faint_bg_color = Color32::from_black_alpha(50);
        visuals.weak_text_color = Some(DIM_TEXT.gamma_multiply(0.8));
        visuals.slider_trailing_fill = true;
        visuals.selection.bg_fill = BORDER;
        visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
        // The font is thin, and this makes it look bolder.
        visuals.text_options.color_transfer_function =
            egui::epaint::FontColorTransferFunction::Gamma(0.55);
        // Otherwise each glyph is rasterized again for each subpixel offset.
        visuals.text_options.subpixel_binning = false;
        let widgets = &mut visuals.widgets;
        let dim = RAISED_FILL.lerp_to_gamma(BORDER, 0.5);
        for (state, fill, rim) in [
            (&mut widgets.noninteractive, WINDOW_FILL, dim),
            (&mut widgets.inactive, RAISED_FILL, dim),
            (&mut widgets.hovered, dim, ACCENT),
            (&mut widgets.active, BORDER, ACCENT),
            (&mut widgets.open, dim, BORDER),
        ] {
            (state.bg_stroke, state.corner_radius, state.expansion) =
                (Stroke::new(1.0, rim), 3.into(), 0.0);
            (state.bg_fill, state.weak_bg_fill, state.fg_stroke.color) = (fill, fill, TEXT);
        }
    });
}
