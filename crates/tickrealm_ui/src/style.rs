//! Sets egui's style from the game's colours and fonts.

use bevy_egui::egui::{self, Color32, Context, FontId, Stroke, TextStyle};

use crate::{Palette, fonts, touch_layout::SCROLL_BAR};

pub(crate) const MARGIN: f32 = 8.0;
/// The space between widgets.
pub(crate) const GAP: f32 = 4.0;
/// The least height of what a finger must hit.
pub(crate) const FINGER: f32 = 44.0;

pub(crate) const WHOLE_TEXTURE: egui::Rect =
    egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));

/// The backdrop of text that is drawn over the world.
pub(crate) const BACKDROP: Color32 = Color32::from_black_alpha(215);

pub(crate) const SHADOW: egui::Shadow =
    egui::Shadow { offset: [0, 3], blur: 10, spread: 0, color: Color32::from_black_alpha(110) };

/// A glyph is missing for a frame when it is first drawn, and the whole HUD vanishes for a frame when the font
/// atlas grows. So the common glyphs are rasterized at the start.
pub(crate) fn preload_glyphs(context: &Context) {
    let glyphs: String = (' '..='~').collect();
    let fonts = [11.0, 12.0, 13.0, 14.0, 15.0, 16.0, 18.0].map(FontId::proportional);
    for font in fonts.into_iter().chain([TextStyle::Heading.resolve(&context.global_style())]) {
        context.fonts_mut(|fonts| fonts.layout_no_wrap(glyphs.clone(), font, Color32::PLACEHOLDER));
    }
}

pub(crate) fn apply(context: &Context, palette: Palette, has_heading_font: bool, is_touch: bool) {
    // The scale comes from the player's preferences, so egui's zoom keys are off.
    context.options_mut(|options| options.zoom_with_keyboard = false);
    let hold = if is_touch { 0.5 } else { egui::InputOptions::default().max_click_duration };
    context.options_mut(|options| options.input_options.max_click_duration = hold);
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
        if has_heading_font {
            style.text_styles.insert(TextStyle::Heading, FontId::new(19.0, fonts::headings()));
        }
        style.spacing.item_spacing = egui::Vec2::splat(GAP);
        style.spacing.button_padding = egui::vec2(8.0, 2.0);
        style.spacing.slider_width = 180.0;
        // A scroll bar that is always visible shows that there is more content.
        style.spacing.scroll =
            egui::style::ScrollStyle { bar_inner_margin: 2.0, ..egui::style::ScrollStyle::solid() };
        let usual = egui::Spacing::default();
        (style.spacing.interact_size, style.spacing.icon_width) =
            (usual.interact_size, usual.icon_width);
        if is_touch {
            (style.spacing.interact_size, style.spacing.icon_width) =
                (egui::Vec2::splat(FINGER), 22.0);
            style.spacing.button_padding.x = 14.0;
            style.spacing.scroll.bar_width = SCROLL_BAR - style.spacing.scroll.bar_inner_margin;
        }
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.25;

        let visuals = &mut style.visuals;
        (visuals.window_fill, visuals.extreme_bg_color) = (palette.window, palette.sunken);
        visuals.window_stroke = Stroke::new(1.0, palette.border);
        (visuals.window_corner_radius, visuals.menu_corner_radius) = (3.into(), 3.into());
        (visuals.window_shadow, visuals.popup_shadow) = (SHADOW, SHADOW);
        visuals.faint_bg_color = Color32::from_black_alpha(50);
        visuals.weak_text_color = Some(palette.dim_text.gamma_multiply(0.8));
        visuals.slider_trailing_fill = true;
        visuals.selection.bg_fill = palette.border;
        visuals.selection.stroke = Stroke::new(1.0, palette.strong_text());
        if palette.sunken.intensity() > 0.5 {
            // Egui's own text cursor is pale.
            visuals.text_cursor.stroke.color = palette.text;
        }
        visuals.text_options.color_transfer_function =
            egui::epaint::FontColorTransferFunction::Gamma(0.9);
        // Otherwise each glyph is rasterized again for each subpixel offset.
        visuals.text_options.subpixel_binning = false;
        let widgets = &mut visuals.widgets;
        let dim = palette.raised.lerp_to_gamma(palette.border, 0.5);
        for (state, fill, rim) in [
            (&mut widgets.noninteractive, palette.window, dim),
            (&mut widgets.inactive, palette.raised, dim),
            (&mut widgets.hovered, dim, palette.accent),
            (&mut widgets.active, palette.border, palette.accent),
            (&mut widgets.open, dim, palette.border),
        ] {
            (state.bg_stroke, state.corner_radius, state.expansion) =
                (Stroke::new(1.0, rim), 3.into(), 0.0);
            (state.bg_fill, state.weak_bg_fill, state.fg_stroke.color) = (fill, fill, palette.text);
        }
    });
}
