//! Widgets that hold others.

use bevy_egui::egui::{self, Align2, Area, Context, Frame, Rect, Stroke, Ui, Vec2};

use super::{items::SLOT_SIZE, window_frame::window_frame};
use crate::{HudContext, style::SHADOW};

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

/// Calls `cell` for each of `cells`, in rows that are `columns` [slots](super::slot) wide.
pub fn grid<T>(
    ui: &mut Ui,
    columns: usize,
    cells: impl IntoIterator<Item = T>,
    mut cell: impl FnMut(&mut Ui, T),
) {
    let (columns, gap) = (columns.max(1), ui.spacing().item_spacing.x);
    ui.set_min_width(columns as f32 * (SLOT_SIZE.x + gap) - gap);
    let mut cells = cells.into_iter().peekable();
    while cells.peek().is_some() {
        ui.horizontal(|ui| cells.by_ref().take(columns).for_each(|it| cell(ui, it)));
    }
}

/// A region of a fixed height that scrolls. `name` tells it from others in the same panel, and is not shown.
pub fn scroll_area(ui: &mut Ui, name: &str, height: f32, contents: impl FnOnce(&mut Ui)) {
    let area = egui::ScrollArea::vertical().id_salt(name).auto_shrink(false);
    area.min_scrolled_height(height).max_height(height).show(ui, contents);
}
