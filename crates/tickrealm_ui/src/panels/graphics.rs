use bevy::prelude::*;
use bevy_egui::egui::Ui;
use tickrealm_core::prelude::*;
use tickrealm_presentation::prelude::*;

use crate::{
    prelude::*,
    widgets::{caption, tabs},
};

const PRESETS: [(Quality, &str, &str); 4] = [
    (Quality::Automatic, translatable("Automatic"), translatable("What suits this device.")),
    (
        Quality::Low,
        translatable("Low"),
        translatable("No shadows, grass or smooth edges, and few lights."),
    ),
    (
        Quality::Medium,
        translatable("Medium"),
        translatable("Shadows, smooth edges, and grass near you."),
    ),
    (
        Quality::High,
        translatable("High"),
        translatable("Sharper shadows, glow, and more grass, lights and particles."),
    ),
];

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::settings("ui.graphics", "Chooses the graphics quality.", "Graphics")
            .order(-8)
            .only_with::<Quality>(),
        show,
    );
}

fn show(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let Some(&chosen) = hud.world.get_resource::<Quality>() else { return };
    for (quality, name, meaning) in PRESETS {
        if ui.radio(quality == chosen, ui.tr(name)).clicked() {
            hud.queue(move |world| world.insert_resource(quality));
        }
        ui.indent(name, |ui| ui.label(caption(ui, meaning)));
    }

    let Some(&chosen) = hud.world.get_resource::<WorldResolution>() else { return };
    ui.add_space(8.0);
    ui.colored_label(ui.palette().accent, ui.tr("Resolution of the world"));
    let shares = [None, Some(50), Some(75), Some(100)];
    let resolutions =
        shares.map(|it| it.map_or(WorldResolution::Automatic, WorldResolution::Percent));
    let titles =
        shares.map(|it| it.map_or(phrase!("Automatic"), |it| phrase!("{percent}%", percent = it)));
    let open = resolutions.iter().position(|&it| it == chosen).unwrap_or(shares.len());
    if let Some(at) = tabs(ui, titles, shares.len(), open) {
        hud.queue(move |world| world.insert_resource(resolutions[at]));
    }
    ui.label(caption(ui, "Lower is faster. Text and panels stay sharp."));
}
