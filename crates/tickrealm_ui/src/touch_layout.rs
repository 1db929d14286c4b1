//! The HUD for fingers. A bar of tabs runs along the bottom, and a tab opens a sheet above it. A window takes the room
//! that is left: above the sheet on an upright screen, and beside it on a wide one.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Area, Context, Rect, Ui, vec2};
use tickrealm_core::prelude::*;

use crate::{
    context::{store, stored},
    panel::DeclaredPanel,
    panels::LOG,
    style::{FINGER, GAP, MARGIN},
    tabs::Tab,
    widgets::{self, SLOT_SIZE, window_frame, window_padding},
};

const MIN_TAB_WIDTH: f32 = 64.0;
/// The most rows of slots in the sheet of an upright screen, and its columns on a wide one.
const SHEET_SLOTS: f32 = 5.0;
/// The most that the sheet takes of an upright screen's height.
const SHEET_SHARE: f32 = 0.34;
const MAX_SHEET_WIDTH: f32 = 440.0;
const MAX_WINDOW_SIZE: egui::Vec2 = vec2(560.0, 720.0);
/// The width that a scroll bar takes.
pub(crate) const SCROLL_BAR: f32 = 6.0;

/// The name of the panel in the sheet, while that is open.
#[derive(Resource, Default)]
pub(crate) struct OpenSheet(pub(crate) Option<&'static str>);

/// Where the parts go in this frame. It is kept in egui's context, and only in this layout.
#[derive(Clone, Copy)]
pub(crate) struct TouchAreas {
    /// `None` while the bar is hidden.
    bar: Option<Rect>,
    pub(crate) sheet: Rect,
    /// The room for a screen or the settings.
    pub(crate) window: Rect,
    /// What the bar and the sheet leave of the world.
    pub(crate) free: Rect,
    /// Whether the window is a screen that is used with the inventory.
    has_inventory: bool,
    pub(crate) has_window: bool,
}

/// Beside a screen that is used with the inventory, there are only that, which is the first tab, and the chat.
fn tabs<'a>(shown: &[&'a DeclaredPanel], has_inventory: bool) -> Vec<Tab<'a>> {
    let mut tabs = Tab::all(shown);
    tabs.truncate(if has_inventory { 1 } else { tabs.len() });
    let log = shown.iter().find(|it| it.panel.name == LOG);
    tabs.extend(log.map(|&log| Tab { title: translatable("Chat"), pages: vec![log] }));
    tabs
}

fn tabs_per_row(width: f32) -> usize {
    (((width + GAP) / (MIN_TAB_WIDTH + GAP)) as usize).max(1)
}

impl TouchAreas {
    pub(crate) fn get(context: &Context) -> Option<Self> {
        stored::<Option<Self>>(context).flatten()
    }

    pub(crate) fn set(context: &Context, areas: Option<Self>) {
        store(context, areas);
    }

    pub(crate) fn new(context: &Context, tabs: usize, is_sheet_open: bool) -> Self {
        let whole = context.content_rect().shrink(MARGIN);
        let bar_height = tabs.div_ceil(tabs_per_row(whole.width())) as f32 * (FINGER + GAP);
        let bar = (tabs > 0).then(|| whole.with_min_y(whole.bottom() - bar_height + GAP));
        let above = whole.with_max_y(whole.bottom() - bar_height);

        let slots = SHEET_SLOTS * (SLOT_SIZE + egui::Vec2::splat(GAP));
        let frame = 2.0 * window_padding(context);
        // A keyboard must not make an upright screen count as wide.
        let is_upright = context.viewport_rect().aspect_ratio() < 1.0;
        let size = match is_upright {
            true => vec2(
                MAX_SHEET_WIDTH,
                (slots.y + frame).min(SHEET_SHARE * context.viewport_rect().height()),
            ),
            false => vec2(slots.x + frame + SCROLL_BAR, 2.0 * slots.y),
        };
        let sheet = Align2::RIGHT_BOTTOM.align_size_within_rect(size.min(above.size()), above);
        let free = match (is_sheet_open, is_upright) {
            (false, _) => above,
            (true, true) => above.with_max_y(sheet.top() - GAP),
            (true, false) => above.with_max_x(sheet.left() - GAP),
        };
        let window =
            Align2::CENTER_BOTTOM.align_size_within_rect(free.size().min(MAX_WINDOW_SIZE), free);
        Self { bar, sheet, window, free, has_inventory: false, has_window: false }
    }

    /// The width inside the frame of a window.
    pub(crate) fn window_width(self, context: &Context) -> f32 {
        self.window.width() - 2.0 * window_padding(context) - SCROLL_BAR
    }
}

/// Works out the areas of this frame.
pub(crate) fn arrange(
    context: &Context,
    world: &mut World,
    shown: &[&DeclaredPanel],
    screen: Option<&DeclaredPanel>,
    has_window: bool,
) {
    let has_inventory = screen.is_some_and(|it| it.panel.uses_inventory);
    let (tabs, mut open) = (tabs(shown, has_inventory), world.resource_mut::<OpenSheet>());
    let names = || tabs.iter().map(Tab::name);
    open.0 = names().find(|&it| Some(it) == open.0).or(names().next().filter(|_| has_inventory));
    let count = if context.text_edit_focused() { 0 } else { tabs.len() };
    let mut areas = TouchAreas {
        has_inventory,
        has_window,
        ..TouchAreas::new(context, count, open.0.is_some())
    };
    // Two tabs fit under a sheet that is beside the window, which then gets the whole height.
    if let Some(bar) =
        areas.bar.as_mut().filter(|_| has_inventory && areas.window.right() < areas.sheet.left())
    {
        (bar.min.x, areas.window.max.y) = (areas.sheet.left(), bar.bottom());
    }
    TouchAreas::set(context, Some(areas));
}

pub(crate) fn show_tabs(
    context: &Context,
    world: &mut World,
    shown: &[&DeclaredPanel],
    areas: TouchAreas,
) {
    let (tabs, open) = (tabs(shown, areas.has_inventory), world.resource::<OpenSheet>().0);
    let open = tabs.iter().position(|it| Some(it.name()) == open);
    if let Some(bar) = areas.bar {
        Area::new("tab_bar".into()).fixed_pos(bar.min).fade_in(false).show(context, |ui| {
            ui.set_width(bar.width());
            let per_row = tabs_per_row(bar.width());
            if let Some(at) =
                Tab::show_buttons(&tabs, ui, world, per_row, open.unwrap_or(tabs.len()))
            {
                world.resource_mut::<OpenSheet>().0 = (open != Some(at)).then(|| tabs[at].name());
            }
        });
    }
    // The log is an overlay, and shows its own sheet.
    if let Some(tab) = open.map(|at| &tabs[at]).filter(|it| it.name() != LOG) {
        show_sheet(context, areas, |ui, height| {
            widgets::fixed_scroll_area(ui, tab.name(), height, |ui| tab.show(ui, world));
        });
    }
}

/// `contents` is given the height that it should have.
pub(crate) fn show_sheet(
    context: &Context,
    areas: TouchAreas,
    contents: impl FnOnce(&mut Ui, f32),
) {
    let inside = areas.sheet.shrink(window_padding(context));
    let area = Area::new("sheet".into()).pivot(Align2::RIGHT_BOTTOM).fade_in(false);
    let shown = area.fixed_pos(areas.sheet.right_bottom()).show(context, |ui| {
        window_frame(ui, 1.0, |ui| {
            ui.set_width(inside.width());
            contents(ui, inside.height());
        });
    });
    context.move_to_top(shown.response.layer_id);
}
