//! Buttons that keep their size in every language.

use bevy::prelude::World;
use bevy_egui::egui::{
    Align2, Atom, Button, Color32, FontId, Rect, Response, RichText, Sense, StrokeKind, TextStyle,
    Ui, Vec2, vec2,
};
use tickrealm_art::Look;
use tickrealm_content::Content;
use tickrealm_core::{IntoPhrase, Phrase};

use super::{
    icon::paint_icon,
    text::{caption, truncated_text},
};
use crate::{
    Hud, HudContext,
    icons::Icons,
    style::{FINGER, WHOLE_TEXTURE},
};

const ICON_TAB_HEIGHT: f32 = 35.0;
const ROW_ICON: f32 = 28.0;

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
    in_rows(ui, titles.len(), max_per_row, |ui, at, width| {
        sized_button(ui, [width, 24.0], &titles[at], at == open)
    })
}

/// Lays out `count` buttons of equal width in even rows. Returns the index of the clicked one.
fn in_rows(
    ui: &mut Ui,
    count: usize,
    max_per_row: usize,
    mut button: impl FnMut(&mut Ui, usize, f32) -> Response,
) -> Option<usize> {
    let per_row = count.div_ceil(count.div_ceil(max_per_row.max(1)).max(1)).max(1);
    let (span, gap) = (ui.available_width(), ui.spacing().item_spacing.x);
    let mut clicked = None;
    for row in (0..count).step_by(per_row).map(|first| first..count.min(first + per_row)) {
        ui.horizontal(|ui| {
            let width = (span + gap) / row.len() as f32 - gap;
            for at in row {
                if button(ui, at, width).clicked() {
                    clicked = Some(at);
                }
            }
        });
    }
    clicked
}

pub(crate) struct TabButton {
    pub(crate) title: Phrase,
    /// The id of a model.
    pub(crate) icon: Option<&'static str>,
    /// Whether a hint draws attention to it.
    pub(crate) is_pointed_at: bool,
}

/// [`tabs`] with an icon over each title.
pub(crate) fn icon_tabs(
    ui: &mut Ui,
    world: &World,
    buttons: &[TabButton],
    max_per_row: usize,
    open: usize,
) -> Option<usize> {
    in_rows(ui, buttons.len(), max_per_row, |ui, at, width| {
        let TabButton { title, icon, is_pointed_at } = &buttons[at];
        let button = Button::new("").selected(at == open);
        let response = ui.add_sized([width, ui.target_height(ICON_TAB_HEIGHT)], button);
        let (painter, palette, rect) = (ui.painter(), ui.palette(), response.rect);
        let color = if at == open { palette.strong_text() } else { palette.text };
        let text = truncated_text(painter, ui.tr(title), 11.0, color, width - 2.0);
        let side = rect.height() - 12.0;
        let look = icon.and_then(|it| world.resource::<Content>().id(it)).map(Look::of);
        let texture = look.and_then(|it| world.resource::<Icons>().get(it, side, world, ui.ctx()));
        let middle = match texture {
            Some(texture) => {
                let place = Align2::CENTER_TOP.anchor_size(rect.center_top(), Vec2::splat(side));
                painter.image(texture, place, WHOLE_TEXTURE, Color32::WHITE);
                rect.center_bottom() - vec2(0.0, 7.5)
            }
            None => rect.center(),
        };
        painter.galley(middle - text.size() / 2.0, text.clone(), color);
        if *is_pointed_at && at != open {
            let pulse = 0.6 + 0.4 * (5.0 * ui.input(|it| it.time)).sin() as f32;
            painter.rect_stroke(
                rect,
                3,
                (3.0, palette.accent.gamma_multiply(pulse)),
                StrokeKind::Middle,
            );
        }
        if text.elided { response.on_hover_text(text.text()) } else { response }
    })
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
    indented_row(ui, 0.0, name, remark, is_chosen, is_available)
}

/// A [`row`] that starts with an icon, if it is given one.
pub fn row_with_icon(
    ui: &mut Ui,
    hud: &Hud,
    icon: Option<Look>,
    name: impl IntoPhrase,
    remark: impl IntoPhrase,
    is_chosen: bool,
    is_available: bool,
) -> Response {
    let response = indented_row(
        ui,
        icon.map_or(0.0, |_| ROW_ICON - 6.0),
        name,
        remark,
        is_chosen,
        is_available,
    );
    if let Some(icon) = icon {
        let place = Align2::LEFT_CENTER
            .anchor_size(response.rect.left_center() + vec2(3.0, 0.0), Vec2::splat(ROW_ICON));
        paint_icon(
            ui.painter(),
            hud,
            icon,
            place,
            Color32::WHITE.gamma_multiply(if is_available { 1.0 } else { 0.4 }),
        );
    }
    response
}

fn indented_row(
    ui: &mut Ui,
    indent: f32,
    name: impl IntoPhrase,
    remark: impl IntoPhrase,
    is_chosen: bool,
    is_available: bool,
) -> Response {
    let (palette, width) = (ui.palette(), ui.available_width());
    let color = |is_bright: bool| if is_bright { palette.text } else { palette.dim_text };
    let (name, remark) = (ui.tr(name), caption(ui, remark).color(color(is_chosen)));
    let margins = 2.0 * (ui.spacing().button_padding.x + ui.spacing().icon_spacing);
    let room = width - indent - margins - width_of(ui, remark.text(), &TextStyle::Small);

    let title = RichText::new(&name).color(color(is_available));
    let button = match indent > 0.0 {
        true => Button::new((
            Atom::custom(ui.next_auto_id().with("icon"), vec2(indent, ROW_ICON - 4.0)),
            title,
        )),
        false => Button::new(title),
    };
    let response = ui
        .add(button.right_text(remark).selected(is_chosen).truncate().min_size(vec2(width, 24.0)));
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
