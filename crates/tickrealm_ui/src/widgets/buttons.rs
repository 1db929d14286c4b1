//! Buttons that keep their size in every language.

use bevy_egui::egui::{
    Align2, Button, Color32, FontId, Rect, Response, RichText, Sense, StrokeKind, TextStyle, Ui,
    Vec2, vec2,
};
use tickrealm_core::IntoPhrase;

use super::text::caption;
use crate::{HudContext, style::FINGER};

/// A button of exactly `size`, or as high as a finger where that is needed. Text that does not fit is shortened, and
/// shown whole in a tooltip. It does not translate `text`.
pub fn sized_button(
    ui: &mut Ui,
    size: impl Into<Vec2>,
    text: impl Into<RichText>,
    is_selected: bool,
) -> Response {
    let (size, text): (Vec2, RichText) = (size.into(), text.into());
    let size = vec2(size.x, ui.target_height(size.y));
    let whole = text.text().to_owned();
    // The text may use the whole width.
    let padding = std::mem::take(&mut ui.spacing_mut().button_padding.x);
    let response = ui.add_sized(size, Button::new(text).selected(is_selected).truncate());
    ui.spacing_mut().button_padding.x = padding;
    with_tooltip_if_wider(ui, response, whole, size.x)
}

/// Tab buttons of equal width, in even rows of at most `max_per_row`, of which the one at `open` is selected.
/// Returns the index of the clicked one. It translates `titles`.
pub fn tabs(
    ui: &mut Ui,
    titles: impl IntoIterator<Item = impl IntoPhrase>,
    max_per_row: usize,
    open: usize,
) -> Option<usize> {
    let titles: Vec<_> = titles.into_iter().map(|it| ui.tr(it)).collect();
    let per_row = titles.len().div_ceil(titles.len().div_ceil(max_per_row.max(1)).max(1)).max(1);
    let (span, gap) = (ui.available_width(), ui.spacing().item_spacing.x);
    let mut clicked = None;
    for (first, row) in (0..).step_by(per_row).zip(titles.chunks(per_row)) {
        ui.horizontal(|ui| {
            let width = (span + gap) / row.len() as f32 - gap;
            for (at, title) in (first..).zip(row) {
                if sized_button(ui, [width, 24.0], title, at == open).clicked() {
                    clicked = Some(at);
                }
            }
        });
    }
    clicked
}

/// [`tabs`] that choose one of several values, each with its title. Returns whether one was clicked.
pub fn picker<T: Copy + PartialEq>(
    ui: &mut Ui,
    choices: impl IntoIterator<Item = (T, impl IntoPhrase)>,
    max_per_row: usize,
    value: &mut T,
) -> bool {
    let (values, titles): (Vec<_>, Vec<_>) = choices.into_iter().unzip();
    let open = values.iter().position(|it| it == value).unwrap_or(values.len());
    let clicked = tabs(ui, titles, max_per_row, open);
    *value = clicked.map_or(*value, |at| values[at]);
    clicked.is_some()
}

/// A full-width button, with `name` on the left and `remark` on the right. It translates both, so pass a player's
/// name as a [`Phrase::verbatim`](tickrealm_core::Phrase::verbatim).
pub fn row(
    ui: &mut Ui,
    name: impl IntoPhrase,
    remark: impl IntoPhrase,
    is_chosen: bool,
    is_available: bool,
) -> Response {
    let (palette, width) = (ui.palette(), ui.available_width());
    let color = |is_bright: bool| if is_bright { palette.text } else { palette.dim_text };
    let (name, remark) = (ui.tr(name), caption(ui, remark).color(color(is_chosen)));
    let margins = 2.0 * (ui.spacing().button_padding.x + ui.spacing().icon_spacing);
    let room = width - margins - width_of(ui, remark.text(), &TextStyle::Small);

    let button = Button::new(RichText::new(&name).color(color(is_available))).right_text(remark);
    let response = ui.add(button.selected(is_chosen).truncate().min_size(vec2(width, 24.0)));
    with_tooltip_if_wider(ui, response, name, room)
}

/// Adds a close button at the top right of what has been drawn, so call it last.
pub fn close_button(ui: &mut Ui) -> Response {
    let corner = Align2::RIGHT_TOP.anchor_size(ui.min_rect().right_top(), vec2(24.0, 22.0));
    if !ui.is_touch_layout() {
        return ui.place(corner, Button::new("×")).on_hover_text(ui.tr("Close"));
    }
    // It is drawn no higher than a heading, and can be hit all around.
    let corner = corner.with_min_x(corner.right() - 34.0).expand2(vec2(0.0, 2.0));
    let target = Rect::from_center_size(corner.center(), Vec2::splat(FINGER));
    let response = ui.interact(target, ui.id().with("close"), Sense::click());
    let (look, painter) = (ui.style().interact(&response), ui.painter());
    painter.rect(corner, look.corner_radius, look.bg_fill, look.bg_stroke, StrokeKind::Inside);
    painter.text(
        corner.center(),
        Align2::CENTER_CENTER,
        "×",
        FontId::proportional(18.0),
        look.text_color(),
    );
    response
}

fn with_tooltip_if_wider(ui: &Ui, response: Response, text: String, room: f32) -> Response {
    match response.hovered() && width_of(ui, &text, &TextStyle::Button) > room {
        true => response.on_hover_text(text),
        false => response,
    }
}

fn width_of(ui: &Ui, text: &str, style: &TextStyle) -> f32 {
    let font = style.resolve(ui.style());
    ui.painter().layout_no_wrap(text.to_owned(), font, Color32::PLACEHOLDER).size().x
}
