use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use tickrealm_core::prelude::*;
use tickrealm_input::{Rebinding, prelude::*};

use crate::{prelude::*, theme::*};

const DEVICES: [(Device, &str); 3] =
    [(Device::Keyboard, "Keyboard"), (Device::Mouse, "Mouse"), (Device::Gamepad, "Gamepad")];
const CELL: [f32; 2] = [108.0, 22.0];

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::settings("ui.bindings", "Changes which button does what.", "Controls").order(-10),
        show,
    );
}

fn show(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let (bindings, rebinding) =
        (hud.world.resource::<Bindings>(), hud.world.get_resource::<Rebinding>());
    egui::Grid::new("bindings").spacing([6.0, 3.0]).show(ui, |ui| {
        if ui.button("Reset all").clicked() && rebinding.is_none() {
            hud.queue(|world| world.insert_resource(Bindings::default()));
        }
        DEVICES
            .iter()
            .for_each(|&(_, name)| _ = ui.add_sized(CELL, egui::Label::new(caption(name))));
        ui.end_row();
        for (control, label) in Control::all() {
            ui.label(label);
            for (device, _) in DEVICES {
                let is_waiting =
                    rebinding.is_some_and(|it| (it.control, it.device) == (control, device));
                let bound = bindings.get(control).on(device);
                let text = if is_waiting {
                    "Press one…".to_owned()
                } else {
                    bound.map(|it| it.to_string()).unwrap_or_default()
                };
                if ui.add_sized(CELL, egui::Button::new(text).selected(is_waiting)).clicked()
                    && rebinding.is_none()
                {
                    hud.queue(move |world| world.insert_resource(Rebinding::new(control, device)));
                }
            }
            ui.end_row();
        }
    });
}
