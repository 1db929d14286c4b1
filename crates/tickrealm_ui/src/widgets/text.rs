//! Styles of text.

use std::sync::Arc;

use bevy_egui::egui::{
    self, Align2, Color32, FontId, Painter, Pos2, Rect, RichText, Ui,
    emath::GuiRounding,
    text::{Galley, LayoutJob, TextWrapping},
    vec2,
};
use tickrealm_core::IntoPhrase;

use crate::HudContext;

/// The title of a window, for `ui.label`. It translates `text`.
pub fn heading(ui: &Ui, text: impl IntoPhrase) -> RichText {
    RichText::new(ui.tr(text)).heading().color(ui.palette().accent)
}

/// Small, dim text, for `ui.label`. It translates `text`.
pub fn caption(ui: &Ui, text: impl IntoPhrase) -> RichText {
    RichText::new(ui.tr(text)).small().color(ui.palette().dim_text)
}

/// One line that ends in "…" if it is wider than `max_width`. It does not translate `text`.
///
/// Paint it, or give it to `ui.label`, which shows the whole of a shortened text in a tooltip.
pub fn truncated_text(
    painter: &Painter,
    text: impl ToString,
    size: f32,
    color: Color32,
    max_width: f32,
) -> Arc<Galley> {
    let mut job = LayoutJob::simple_singleline(text.to_string(), FontId::proportional(size), color);
    job.wrap = TextWrapping::truncate_at_width(max_width);
    painter.layout_job(job)
}

/// Paints text with a black outline, so that it can be read on any background, and returns where it is. It does
/// not translate `text`.
pub fn outlined_text(
    painter: &Painter,
    at: Pos2,
    align: Align2,
    text: impl ToString,
    size: f32,
    color: Color32,
) -> Rect {
    let galley = painter.layout_no_wrap(text.to_string(), FontId::proportional(size), color);
    paint_outlined(painter, at, align, &galley, color)
}

/// [`outlined_text`] in the font of headings. It is made smaller if it is wider than `max_width`.
pub(crate) fn outlined_heading(
    painter: &Painter,
    at: Pos2,
    align: Align2,
    text: String,
    (size, max_width): (f32, f32),
    color: Color32,
) -> Rect {
    let family = egui::TextStyle::Heading.resolve(&painter.ctx().global_style()).family;
    let lay_out =
        |size| painter.layout_no_wrap(text.clone(), FontId::new(size, family.clone()), color);
    let galley = lay_out((size * max_width / lay_out(size).size().x).clamp(8.0, size).floor());
    paint_outlined(painter, at, align, &galley, color)
}

pub(super) fn paint_outlined(
    painter: &Painter,
    at: Pos2,
    align: Align2,
    galley: &Arc<Galley>,
    color: Color32,
) -> Rect {
    let corner =
        align.anchor_size(at, galley.size()).min.round_to_pixels(painter.pixels_per_point());
    let rect = Rect::from_min_size(corner, galley.size());
    // On a large screen a point is several pixels, and an outline that wide would detach from the text.
    let reach = (2.0 / painter.pixels_per_point()).min(1.0);
    for offset in [vec2(1.0, 1.0), vec2(-1.0, 0.0), vec2(0.0, -1.0), vec2(1.0, 0.0), vec2(0.0, 1.0)]
    {
        painter.galley_with_override_text_color(
            rect.min + offset * reach,
            galley.clone(),
            Color32::from_black_alpha(color.a()),
        );
    }
    painter.galley(rect.min, galley.clone(), color);
    rect
}

/// `number` with its sign, even if that is a plus.
pub(crate) fn signed(ui: &Ui, number: i32) -> String {
    format!("{}{}", if number < 0 { "" } else { "+" }, ui.number(number))
}

/// A field for one line of text, high enough for a finger where that is needed. Add it with `ui.add`.
pub fn text_field<'a>(ui: &egui::Ui, text: &'a mut String) -> egui::TextEdit<'a> {
    let field = egui::TextEdit::singleline(text);
    if ui.is_touch_layout() { field.margin(egui::Margin::symmetric(8, 14)) } else { field }
}
