//! The map of the player's floor, with north up.

use std::ops::RangeInclusive;

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, FontId, Painter, Sense, Ui};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_tiles::prelude::*;

use super::view::{LEGEND, View, middle_of, place_of};
use crate::{
    client_spec,
    layout::{SHIELD, is_closed},
    plaque::plaque,
    prelude::*,
    settings::SettingsPage,
    theme::*,
    widgets::outlined,
};

/// In points to a tile.
const SCALES: RangeInclusive<f32> = 2.0..=16.0;
const ZOOM_PER_NOTCH: f32 = 1.2;
const NOTCHES_PER_CLICK: f32 = 2.0;
const POINTS_PER_SECOND: f32 = 500.0;
const LARGEST: egui::Vec2 = egui::vec2(1100.0, 700.0);
/// What the land leaves of the window, for the buttons and a margin.
const SPARE: egui::Vec2 = egui::vec2(36.0, 90.0);

/// The world map shows while there is one.
#[derive(Resource, Clone, Copy)]
pub(crate) struct OpenMap {
    /// Until it is moved, it keeps to the player.
    centre: Option<Vec2>,
    scale: f32,
    /// What keys, sticks, the wheel and a pinch have asked for: points east and north, and notches.
    asked: (Vec2, f32),
}

impl OpenMap {
    pub(crate) fn toggle(world: &mut World) {
        if world.remove_resource::<Self>().is_none() {
            world.remove_resource::<SettingsPage>();
            world.insert_resource(Self { centre: None, scale: 6.0, asked: default() });
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(Panel::overlay("ui.world_map", "Shows the world map.").order(-3), show)
        .declare_system(
            client_spec(Phase::Input, "ui.steer_map", "Opens, moves and closes the world map.")
                .after("ui.keypad")
                .before("ui.close_settings")
                .before(SHIELD),
            steer,
        );
}

/// The controls of the camera work the map while it is open.
fn steer(
    mut commands: Commands,
    mut controls: ResMut<Controls>,
    map: Option<ResMut<OpenMap>>,
    _playing: Single<(), With<LocalPlayer>>,
    time: Res<Time<Real>>,
) {
    if controls.take(Control::WorldMap) || (map.is_some() && controls.take(Control::Cancel)) {
        commands.queue(OpenMap::toggle);
    } else if let Some(mut map) = map {
        let look = std::mem::take(&mut controls.look);
        map.asked =
            (look * POINTS_PER_SECOND * time.delta_secs(), std::mem::take(&mut controls.zoom));
    }
}

fn show(ui: &mut Ui, hud: &mut Hud, at: &Position) {
    let Some(mut map) = hud.world.get_resource::<OpenMap>().copied() else { return };
    let size = (ui.max_rect().size() - SPARE).min(LARGEST).max(egui::Vec2::splat(100.0));
    let area = egui::Area::new("world_map".into()).order(egui::Order::Foreground).fade_in(false);
    let mut is_open = true;
    area.anchor(Align2::CENTER_CENTER, egui::Vec2::ZERO).show(ui.ctx(), |ui| {
        ui.painter().rect_filled(ui.ctx().content_rect(), 0, VEIL);
        plaque(ui, 1.0, |ui| {
            ui.set_width(size.x);
            ui.label(heading("World map"));
            show_land(ui, hud, &mut map, size, at.floor);
            ui.horizontal(|ui| show_buttons(ui, &mut map));
            is_open = !is_closed(ui);
        });
    });
    hud.queue(move |world| match is_open {
        true => world.insert_resource(map),
        false => _ = world.remove_resource::<OpenMap>(),
    });
}

fn zoomed(scale: f32, notches: f32) -> f32 {
    (scale * ZOOM_PER_NOTCH.powf(notches)).clamp(*SCALES.start(), *SCALES.end())
}

fn show_land(ui: &mut Ui, hud: &Hud, map: &mut OpenMap, size: egui::Vec2, floor: i16) {
    let (rect, land) = ui.allocate_exact_size(size, Sense::drag());
    let centre = map.centre.or(place_of(hud.player)).unwrap_or_default();
    let mut view = View { centre, floor, middle: rect.center(), scale: map.scale, yaw: 0.0 };

    // What is under the pointer stays there.
    let (pan, notches) = std::mem::take(&mut map.asked);
    let pivot = land.hover_pos().unwrap_or(rect.center());
    let held = view.to_map(pivot);
    view.scale = zoomed(view.scale, notches);
    let shift = held - view.to_map(pivot + land.drag_delta()) + pan / view.scale;
    if shift != Vec2::ZERO {
        view.centre += shift;
        map.centre = Some(view.centre);
    }
    map.scale = view.scale;

    let painter = ui.painter_at(rect);
    let outline = [rect.left_top(), rect.right_top(), rect.right_bottom(), rect.left_bottom()];
    view.paint_land(&painter, hud, &outline);
    view.paint_dots(&painter, hud, |at| rect.contains(at));
    paint_regions(&painter, hud, view);
    view.paint_player(&painter, hud, 8.0);
    painter.rect_stroke(rect, 0, (1.5, INK), egui::StrokeKind::Inside);
    land.on_hover_cursor(egui::CursorIcon::Grab);
}

/// Larger regions are named first, and a name that would cover another is left out.
fn paint_regions(painter: &Painter, hud: &Hud, view: View) {
    let regions = hud.content.iter::<Region>().filter(|(_, it)| it.from.floor == view.floor);
    let mut regions: Vec<_> = regions
        .map(|(_, region)| {
            let corners = [region.from, Tile::new(region.to.0, region.to.1)];
            (
                egui::Rect::from_points(&corners.map(|it| view.to_screen(middle_of(it)))),
                &region.name,
            )
        })
        .collect();
    regions.sort_by(|a, b| b.0.area().total_cmp(&a.0.area()));
    let player = place_of(hud.player).map(|it| view.to_screen(it));
    let mut taken: Vec<egui::Rect> = Vec::new();
    for (region, name) in regions {
        let seen = region.expand(view.scale / 2.0).intersect(painter.clip_rect());
        let (size, color) =
            if region.width() > 100.0 { (18.0, Color32::WHITE) } else { (13.0, PARCHMENT) };
        let text = painter.layout_no_wrap(name.clone(), FontId::proportional(size), color).size();
        let mut label = egui::Rect::from_center_size(seen.center(), text + egui::vec2(14.0, 4.0));
        if let Some(player) = player.filter(|&it| label.expand(10.0).contains(it)) {
            label = label.translate(egui::vec2(0.0, player.y - 12.0 - label.bottom()));
        }
        let fits = seen.is_positive() && painter.clip_rect().contains_rect(label);
        if fits && !taken.iter().any(|it| it.intersects(label)) {
            painter.rect_filled(label, 4, VEIL);
            outlined(painter, label.center(), Align2::CENTER_CENTER, name, size, color);
            taken.push(label);
        }
    }
}

fn show_buttons(ui: &mut Ui, map: &mut OpenMap) {
    for (label, notches) in [("Zoom in", NOTCHES_PER_CLICK), ("Zoom out", -NOTCHES_PER_CLICK)] {
        if ui.button(label).clicked() {
            map.scale = zoomed(map.scale, notches);
        }
    }
    if ui.button("Find me").clicked() {
        map.centre = None;
    }
    for (name, color) in LEGEND {
        let (dot, _) = ui.allocate_exact_size(egui::vec2(18.0, 10.0), Sense::hover());
        ui.painter().circle(dot.right_center() - egui::vec2(4.0, 0.0), 3.5, color, (0.8, INK));
        ui.label(note(name));
    }
}
