//! The loading screen, which covers the world while it is being built.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, FontId, Rect, Ui, vec2};
use tickrealm_core::prelude::*;
use tickrealm_presentation::prelude::*;

use crate::{
    names,
    prelude::*,
    splash::{self, Logo},
    style::MARGIN,
    widgets::paint_bar,
};

pub(crate) fn plugin(app: &mut App) {
    app.declare_panel(Panel::overlay("ui.loading", "Shows how far the world has loaded."), show);
}

fn show(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let Some(fraction) = hud.world.get_resource().and_then(Loading::progress) else { return };
    let (whole, middle) = (ui.max_rect(), ui.max_rect().center());
    // An `Area`, so that it blocks clicks on what is behind it.
    let cover =
        egui::Area::new("loading".into()).order(egui::Order::Foreground).fixed_pos(whole.min);
    let layer =
        cover.show(ui.ctx(), |ui| ui.allocate_rect(whole, egui::Sense::click())).response.layer_id;
    let painter = ui.ctx().layer_painter(layer);
    let palette = ui.palette();
    let plate =
        Rect::from_center_size(middle - vec2(0.0, 10.0), vec2(whole.width().min(400.0), 112.0));
    if splash::paint_background(&painter) {
        // The text could not be read on some pictures.
        painter.rect_filled(plate, 5, palette.sunken.gamma_multiply(0.9));
    }
    if let Some(logo) = Logo::get(ui.ctx(), plate.width()) {
        logo.paint(&painter, plate.center_top() - vec2(0.0, MARGIN + logo.size.y / 2.0));
    }
    let write = |down, text: String, size, color| {
        painter.text(
            middle + vec2(0.0, down),
            Align2::CENTER_CENTER,
            text,
            FontId::proportional(size),
            color,
        );
    };
    write(-36.0, ui.tr("Building the world"), 26.0, palette.accent);
    paint_bar(
        &painter,
        Rect::from_center_size(middle, vec2(plate.width() - 40.0, 14.0)),
        fraction,
        palette.accent,
        palette.raised,
    );
    write(26.0, ui.tr(names::percent(fraction)), 15.0, palette.dim_text);
}
