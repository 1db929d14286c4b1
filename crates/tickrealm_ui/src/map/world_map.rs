//! The map of the player's floor, with north up.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, FontId, Painter, Sense, Ui};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_tiles::prelude::*;

use super::view::{LEGEND, View, map_position_of, tile_centre};
use crate::systems::{CLOSE_SETTINGS, VIRTUAL_KEYBOARD};
use crate::{
    client_spec,
    guidance::Guidance,
    layout::BLOCK_WORLD_INPUT,
    prelude::*,
    settings::SettingsPage,
    splash::paint_whole_window,
    style::BACKDROP,
    widgets::{caption, close_button, heading, outlined_text, window_frame},
};

/// The zoom range, in egui points per tile.
const SCALES: RangeInclusive<f32> = 2.0..=16.0;
const ZOOM_PER_NOTCH: f32 = 1.2;
const NOTCHES_PER_CLICK: f32 = 2.0;
const POINTS_PER_SECOND: f32 = 500.0;
/// A narrower map has its legend under its buttons.
const ONE_ROW_WIDTH: f32 = 720.0;
/// How far down a region's name is moved to find room, in the order of trying.
const LABEL_SHIFTS: [f32; 7] = [0.0, -25.0, 25.0, -45.0, 45.0, -65.0, 65.0];
const MAX_SIZE: egui::Vec2 = egui::vec2(1100.0, 700.0);
/// The part of the window that the map leaves free for the buttons and a margin.
const RESERVED_SPACE: egui::Vec2 = egui::vec2(36.0, 90.0);

/// The world map is open while this resource exists.
#[derive(Resource, Clone, Copy)]
pub(crate) struct WorldMapWindow {
    /// `None` follows the player, until the map is panned.
    centre: Option<Vec2>,
    scale: f32,
    /// Input that is not yet applied: a pan in points east and north, and a zoom in wheel notches.
    pending_input: (Vec2, f32),
}

impl WorldMapWindow {
    pub(crate) fn toggle(world: &mut World) {
        if world.remove_resource::<Self>().is_none() {
            world.remove_resource::<SettingsPage>();
            world.insert_resource(Self { centre: None, scale: 6.0, pending_input: default() });
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(Panel::overlay("ui.world_map", "Shows the world map.").order(-3), show)
        .declare_system(
            client_spec(Phase::Input, "ui.steer_map", "Opens, moves and closes the world map.")
                .after(VIRTUAL_KEYBOARD)
                .before(CLOSE_SETTINGS)
                .before(BLOCK_WORLD_INPUT),
            control_map,
        );
}

/// While the map is open, the camera controls pan and zoom the map instead.
fn control_map(
    mut commands: Commands,
    mut controls: ResMut<Controls>,
    map: Option<ResMut<WorldMapWindow>>,
    _playing: Single<(), With<LocalPlayer>>,
    time: Res<Time<Real>>,
) {
    if controls.take(Control::WorldMap) || (map.is_some() && controls.take(Control::Cancel)) {
        commands.queue(WorldMapWindow::toggle);
    } else if let Some(mut map) = map {
        let look = std::mem::take(&mut controls.look);
        map.pending_input =
            (look * POINTS_PER_SECOND * time.delta_secs(), std::mem::take(&mut controls.zoom));
    }
}

fn show(ui: &mut Ui, hud: &mut Hud, at: &Position) {
    let Some(mut map) = hud.world.get_resource::<WorldMapWindow>().copied() else { return };
    // Buttons for fingers are higher, and the legend may need a row of its own.
    let rows = ui.target_height(24.0) - 24.0
        + 22.0 * f32::from(ui.max_rect().width() - RESERVED_SPACE.x < ONE_ROW_WIDTH);
    let buttons = egui::vec2(0.0, rows);
    let size = (ui.max_rect().size() - RESERVED_SPACE - buttons)
        .min(MAX_SIZE)
        .max(egui::Vec2::splat(100.0));
    let area = egui::Area::new("world_map".into()).order(egui::Order::Foreground).fade_in(false);
    let mut is_open = true;
    area.anchor(Align2::CENTER_CENTER, egui::Vec2::ZERO).show(ui.ctx(), |ui| {
        paint_whole_window(ui.painter(), BACKDROP);
        window_frame(ui, 1.0, |ui| {
            ui.set_width(size.x);
            ui.label(heading(ui, "World map"));
            show_terrain(ui, hud, &mut map, size, at.floor);
            ui.horizontal_wrapped(|ui| show_buttons(ui, hud, &mut map));
            is_open = !close_button(ui).clicked();
        });
    });
    hud.queue(move |world| match is_open {
        true => world.insert_resource(map),
        false => _ = world.remove_resource::<WorldMapWindow>(),
    });
}

fn zoomed(scale: f32, notches: f32) -> f32 {
    (scale * ZOOM_PER_NOTCH.powf(notches)).clamp(*SCALES.start(), *SCALES.end())
}

fn show_terrain(ui: &mut Ui, hud: &Hud, map: &mut WorldMapWindow, size: egui::Vec2, floor: i16) {
    let (rect, response) = ui.allocate_exact_size(size, Sense::drag());
    let centre = map.centre.or(map_position_of(hud.player)).unwrap_or_default();
    let mut view = View { centre, floor, screen_centre: rect.center(), scale: map.scale, yaw: 0.0 };

    // Zoom around the pointer, so that the spot under it stays in place.
    let (pan, notches) = std::mem::take(&mut map.pending_input);
    let pivot = response.hover_pos().unwrap_or(rect.center());
    let held = view.to_map(pivot);
    view.scale = zoomed(view.scale, notches);
    let shift = held - view.to_map(pivot + response.drag_delta()) + pan / view.scale;
    if shift != Vec2::ZERO {
        view.centre += shift;
        map.centre = Some(view.centre);
    }
    map.scale = view.scale;

    let painter = ui.painter_at(rect);
    let outline = [rect.left_top(), rect.right_top(), rect.right_bottom(), rect.left_bottom()];
    view.paint_terrain(&painter, hud, &outline);
    view.paint_dots(&painter, hud, |at| rect.contains(at));
    view.paint_player(&painter, hud, 8.0);
    let mut taken = view.paint_quests(&painter, hud, 30.0, |at| rect.shrink(18.0).clamp(at));
    let player = map_position_of(hud.player).map(|it| view.to_screen(it));
    taken.extend(player.map(|it| egui::Rect::from_center_size(it, egui::Vec2::splat(20.0))));
    paint_regions(&painter, hud, view, taken);
    painter.rect_stroke(rect, 0, (1.5, ui.palette().outline), egui::StrokeKind::Inside);
    response.on_hover_cursor(egui::CursorIcon::Grab);
}

/// Larger regions are named first, and a name that has no room beside what is `taken` is left out.
fn paint_regions(painter: &Painter, hud: &Hud, view: View, mut taken: Vec<egui::Rect>) {
    let regions = hud.content.iter::<Region>().filter(|(_, it)| it.from.floor == view.floor);
    let mut regions: Vec<_> = regions
        .map(|(_, region)| {
            let corners = [region.from, Tile::new(region.to.0, region.to.1)];
            (
                egui::Rect::from_points(&corners.map(|it| view.to_screen(tile_centre(it)))),
                painter.tr(&region.name),
            )
        })
        .collect();
    regions.sort_by(|a, b| b.0.area().total_cmp(&a.0.area()));
    let palette = painter.palette().on_black();
    for (region, name) in regions {
        let seen = region.expand(view.scale / 2.0).intersect(painter.clip_rect());
        let (size, color) = if region.width() > 100.0 {
            (18.0, palette.strong_text())
        } else {
            (13.0, palette.text)
        };
        let text = painter.layout_no_wrap(name.clone(), FontId::proportional(size), color).size();
        let label = egui::Rect::from_center_size(seen.center(), text + egui::vec2(14.0, 4.0));
        let is_free = |label: &egui::Rect| {
            painter.clip_rect().contains_rect(*label)
                && !taken.iter().any(|it| it.intersects(*label))
        };
        let mut places = LABEL_SHIFTS.iter().map(|&down| label.translate(egui::vec2(0.0, down)));
        if let Some(label) = places.find(is_free).filter(|_| seen.is_positive()) {
            painter.rect_filled(label, 4, BACKDROP);
            outlined_text(painter, label.center(), Align2::CENTER_CENTER, name, size, color);
            taken.push(label);
        }
    }
}

fn show_buttons(ui: &mut Ui, hud: &Hud, map: &mut WorldMapWindow) {
    for (label, notches) in
        [(phrase!("Zoom in"), NOTCHES_PER_CLICK), (phrase!("Zoom out"), -NOTCHES_PER_CLICK)]
    {
        if ui.button(ui.tr(label)).clicked() {
            map.scale = zoomed(map.scale, notches);
        }
    }
    if ui.button(ui.tr("Find me")).clicked() {
        map.centre = None;
    }
    if let Some(goal) = hud.world.resource::<Guidance>().goal
        && ui.button(ui.tr("Goal")).clicked()
    {
        map.centre = Some(tile_centre(goal.tile));
    }
    if ui.max_rect().width() < ONE_ROW_WIDTH {
        ui.end_row();
    }
    for (name, dot) in LEGEND {
        let (_, place) = ui.allocate_space(egui::vec2(16.0, 10.0));
        dot.paint(
            ui.painter(),
            place.right_center() - egui::vec2(4.0, 0.0),
            3.5,
            ui.palette().outline,
        );
        ui.label(caption(ui, name));
    }
}
