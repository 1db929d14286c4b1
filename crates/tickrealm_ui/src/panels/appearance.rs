use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, Stroke, Ui};
use tickrealm_art::prelude::*;
use tickrealm_core::prelude::*;

use crate::{prelude::*, theme::*};

const SWATCH: [f32; 2] = [30.0, 26.0];

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::settings("ui.appearance", "Chooses the character's look.", "Look").order(-7),
        show,
    );
}

fn show(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let AppearanceSettings { colors, hairstyles, .. } = hud.world.resource();
    let chosen = hud.player.get::<Appearance>().cloned().unwrap_or_default();
    if colors.is_empty() && hairstyles.is_empty() {
        ui.label(note("This game has no looks to choose from."));
    }
    ui.horizontal_wrapped(|ui| {
        let worn = chosen.hairstyle.or(hairstyles.first().map(|it| it.1));
        for (name, model) in hairstyles {
            if ui.add(egui::Button::new(name).selected(worn == Some(*model))).clicked() {
                hud.act(Restyle::Hairstyle(*model));
            }
        }
    });
    for (&dye, offered) in colors {
        ui.label(note(format!("{dye:?}")));
        ui.horizontal_wrapped(|ui| {
            for &color @ Rgb([red, green, blue]) in offered {
                let is_chosen = chosen.colors.get(&dye) == Some(&color);
                let mut swatch = egui::Button::new("").fill(Color32::from_rgb(red, green, blue));
                if is_chosen {
                    swatch = swatch.stroke(Stroke::new(3.0, PARCHMENT));
                }
                if ui.add_sized(SWATCH, swatch).clicked() {
                    hud.act(Restyle::Color(dye, color));
                }
            }
        });
    }
}
