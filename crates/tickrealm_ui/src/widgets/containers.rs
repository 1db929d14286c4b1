//! Widgets that hold others.

use bevy_egui::egui::{self, Align2, Area, Context, Frame, Rect, Stroke, Ui, Vec2};

use super::{items::SLOT_SIZE, window_frame::window_frame};
use crate::{
    HudContext,
    context::{store, stored},
    style::SHADOW,
    touch_layout::TouchAreas,
};

/// The most that a region which scrolls takes of a phone's room for a window.
const SCROLL_SHARE: f32 = 0.4;

/// Shows a framed window at `offset` from a side, a corner or the centre of the screen, and returns where it is.
/// `name` tells it from other windows, and is not shown.
pub fn anchored_window(
    context: &Context,
    name: &str,
    align: Align2,
    offset: Vec2,
    contents: impl FnOnce(&mut Ui),
) -> Rect {
    let area = Area::new(egui::Id::new(name)).anchor(align, offset).fade_in(false);
    area.show(context, |ui| window_frame(ui, 1.0, contents)).response.rect
}

/// The plain frame of menus and other small popups.
pub fn popup_frame(ui: &Ui) -> Frame {
    let palette = ui.palette();
    Frame::new()
        .fill(palette.window)
        .stroke(Stroke::new(1.5, palette.border))
        .corner_radius(3)
        .inner_margin(4)
        .shadow(SHADOW)
}

/// Calls `cell` for each of `cells`, in rows that are `columns` [slots](super::slot) wide. On a phone, rows are as
/// wide as there is room for.
pub fn grid<T>(
    ui: &mut Ui,
    columns: usize,
    cells: impl IntoIterator<Item = T>,
    mut cell: impl FnMut(&mut Ui, T),
) {
    let gap = ui.spacing().item_spacing.x;
    let fitting = ((ui.available_width() + gap) / (SLOT_SIZE.x + gap)) as usize;
    let columns = if ui.is_touch_layout() { fitting } else { columns }.max(1);
    ui.set_min_width(columns as f32 * (SLOT_SIZE.x + gap) - gap);
    let spare = ui.available_width() - columns as f32 * SLOT_SIZE.x;
    let spread = ui
        .is_touch_layout()
        .then(|| (spare / (columns.max(2) - 1) as f32).floor().clamp(gap, 3.0 * gap));
    let mut cells = cells.into_iter().peekable();
    while cells.peek().is_some() {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = spread.unwrap_or(gap);
            cells.by_ref().take(columns).for_each(|it| cell(ui, it));
        });
    }
}

/// A region that scrolls, of a fixed `height` or less on a small screen. `name` tells it from others in the same panel,
/// and is not shown.
pub fn scroll_area(ui: &mut Ui, name: &str, height: f32, contents: impl FnOnce(&mut Ui)) {
    let most =
        TouchAreas::get(ui.ctx()).map(|it| (it.window.height() * SCROLL_SHARE).max(SLOT_SIZE.y));
    fixed_scroll_area(ui, name, most.map_or(height, |most| height.min(most)), contents);
}

pub(crate) fn fixed_scroll_area(
    ui: &mut Ui,
    name: &str,
    height: f32,
    contents: impl FnOnce(&mut Ui),
) {
    let area = egui::ScrollArea::vertical().id_salt(name).auto_shrink(false);
    show_scrolling(ui, area.min_scrolled_height(height).max_height(height), contents);
}

/// Whether the innermost region that is being drawn has more than it can show.
#[derive(Clone, Copy, Default)]
pub(super) struct Overflows(pub(super) bool);

/// Shows `area`, and tells the slots in it whether a swipe should scroll it.
pub(crate) fn show_scrolling(ui: &mut Ui, area: egui::ScrollArea, contents: impl FnOnce(&mut Ui)) {
    let outer = stored::<Overflows>(ui.ctx()).unwrap_or_default();
    let shown = area.show(ui, |ui| {
        store(ui.ctx(), ui.data(|it| it.get_temp::<Overflows>(ui.id())).unwrap_or_default());
        contents(ui);
        ui.id()
    });
    let overflows = Overflows(shown.content_size.y > shown.inner_rect.height() + 1.0);
    ui.data_mut(|it| it.insert_temp(shown.inner, overflows));
    store(ui.ctx(), outer);
}
