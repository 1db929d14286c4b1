use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use tickrealm_core::prelude::*;
use tickrealm_input::{Rebinding, prelude::*};

use crate::{
    prelude::*,
    widgets::{caption, sized_button, truncated_text},
};

pub(crate) const BINDINGS: &str = "ui.bindings";
const DEVICES: [(Device, &str); 3] = [
    (Device::Keyboard, translatable("Keyboard")),
    (Device::Mouse, translatable("Mouse")),
    (Device::Gamepad, translatable("Gamepad")),
];
const CELL: [f32; 2] = [108.0, 22.0];
const LABEL_WIDTH: f32 = 128.0;

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::settings(BINDINGS, "Changes which button does what.", "Controls").order(-10),
        show,
    );
}

fn show(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let (bindings, rebinding) =
        (hud.world.resource::<Bindings>(), hud.world.get_resource::<Rebinding>());
    let cell = [((ui.available_width() - LABEL_WIDTH) / 3.0 - 6.0).clamp(48.0, CELL[0]), CELL[1]];
    egui::Grid::new("bindings").spacing([6.0, 3.0]).show(ui, |ui| {
        if ui.button(ui.tr("Reset all")).clicked() && rebinding.is_none() {
            hud.queue(|world| world.insert_resource(Bindings::default()));
        }
        for (_, name) in DEVICES {
            ui.add_sized(cell, egui::Label::new(caption(ui, name)).truncate());
        }
        ui.end_row();
        for (control, label) in bindings.controls() {
            ui.label(truncated_text(
                ui.painter(),
                ui.tr(label),
                14.0,
                ui.palette().text,
                LABEL_WIDTH,
            ));
            for (device, _) in DEVICES {
                let is_waiting =
                    rebinding.is_some_and(|it| (it.control, it.device) == (control, device));
                let bound = bindings.get(control).on(device);
                let text = if is_waiting {
                    ui.tr("Press one…")
                } else {
                    bound.map(|it| ui.tr(it.name())).unwrap_or_default()
                };
                if sized_button(ui, cell, text, is_waiting).clicked() && rebinding.is_none() {
                    hud.queue(move |world| world.insert_resource(Rebinding::new(control, device)));
                }
            }
            ui.end_row();
        }
    });
}
