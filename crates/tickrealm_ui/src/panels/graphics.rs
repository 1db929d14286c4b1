use bevy::prelude::*;
use bevy_egui::egui::Ui;
use tickrealm_core::prelude::*;
use tickrealm_presentation::prelude::*;

use crate::{
    prelude::*,
    widgets::{caption, picker},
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

    let Some(mut chosen) = hud.world.get_resource::<WorldResolution>().copied() else { return };
    ui.add_space(8.0);
    ui.colored_label(ui.palette().accent, ui.tr("Resolution of the world"));
    let shares =
        [50, 75, 100].map(|it| (WorldResolution::Percent(it), phrase!("{percent}%", percent = it)));
    let choices = [(WorldResolution::Automatic, phrase!("Automatic"))].into_iter().chain(shares);
    if picker(ui, choices, 4, &mut chosen) {
        hud.queue(move |world| world.insert_resource(chosen));
    }
    ui.label(caption(ui, "Lower is faster. Text and panels stay sharp."));
}
