//! Progress bars.

use bevy_egui::egui::{self, Align2, Color32, Painter, Rect, Response, Sense, Ui, vec2};
use tickrealm_art::Look;
use tickrealm_core::{IntoPhrase, Phrase};

use super::{
    icon::paint_icon,
    text::{outlined_text, paint_outlined, truncated_text},
};
use crate::{Hud, HudContext};

const HEIGHT: f32 = 20.0;
const ICON: f32 = 23.0;

/// Paints a bar that is filled from the left by `fraction`, from 0 to 1.
pub fn paint_bar(painter: &Painter, rect: Rect, fraction: f32, fill: Color32, background: Color32) {
    painter.rect_filled(rect, 3, background);
    if fraction > 0.0 {
        let full = rect.with_max_x(rect.left() + rect.width() * fraction.min(1.0));
        let gloss = egui::CornerRadius { nw: 3, ne: 3, ..Default::default() };
        painter.rect_filled(full, 3, fill);
        painter.rect_filled(
            full.with_max_y(full.center().y),
            gloss,
            fill.lerp_to_gamma(Color32::WHITE, 0.12),
        );
    }
}

/// A full-width progress bar that can be clicked, with `name` on the left and `value` on the right. It translates
/// `name`, and not `value`.
pub fn gauge(
    ui: &mut Ui,
    name: impl IntoPhrase,
    value: impl ToString,
    fraction: f32,
    fill: Color32,
) -> Response {
    draw_gauge(ui, (HEIGHT, 0.0), name.into_phrase(), value.to_string(), fraction, fill)
}

/// A [`gauge`] that is meant to be clicked, and so is high enough for a finger where that is needed.
pub fn gauge_button(
    ui: &mut Ui,
    name: impl IntoPhrase,
    value: impl ToString,
    fraction: f32,
    fill: Color32,
) -> Response {
    draw_gauge(
        ui,
        (ui.target_height(HEIGHT), 0.0),
        name.into_phrase(),
        value.to_string(),
        fraction,
        fill,
    )
}

/// A [`gauge`] with an icon at its left end. One that `is_button` is high enough for a finger where that is needed.
pub fn gauge_with_icon(
    ui: &mut Ui,
    hud: &Hud,
    (icon, is_button): (Option<Look>, bool),
    name: impl IntoPhrase,
    value: impl ToString,
    fraction: f32,
    fill: Color32,
) -> Response {
    let height = if is_button { ui.target_height(HEIGHT) } else { HEIGHT };
    let indent = icon.map_or(0.0, |_| ICON);
    let response =
        draw_gauge(ui, (height, indent), name.into_phrase(), value.to_string(), fraction, fill);
    if let Some(icon) = icon {
        let place = Align2::LEFT_CENTER
            .anchor_size(response.rect.left_center() - vec2(2.0, 0.0), vec2(ICON, ICON));
        paint_icon(ui.painter(), hud, icon, place, Color32::WHITE);
    }
    response
}

fn draw_gauge(
    ui: &mut Ui,
    (height, indent): (f32, f32),
    name: Phrase,
    value: String,
    fraction: f32,
    fill: Color32,
) -> Response {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::click());
    let (painter, palette, rect) =
        (ui.painter(), ui.palette(), rect.with_min_x(rect.left() + indent));
    paint_bar(painter, rect, fraction, fill, palette.sunken);
    painter.rect_stroke(rect, 3, (1.0, palette.outline), egui::StrokeKind::Inside);

    let (inner, color) = (rect.shrink2(vec2(5.0, 0.0)), palette.on_black().strong_text());
    let value =
        outlined_text(painter, inner.right_center(), Align2::RIGHT_CENTER, value, 12.0, color);
    let name = truncated_text(painter, ui.tr(name), 12.0, color, value.left() - inner.left() - 4.0);
    paint_outlined(painter, inner.left_center(), Align2::LEFT_CENTER, &name, color);
    if name.elided { response.on_hover_text(name.text()) } else { response }
}
