use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, Stroke, TextureHandle, Ui};
use tickrealm_art::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_presentation::facets;

use crate::{prelude::*, raster, widgets::caption};

const PORTRAIT: f32 = 200.0;
const SWATCH: [f32; 2] = [30.0, 26.0];

/// The cache key of a portrait: a model, its hair and its colours.
type PortraitKey = (Look, Option<Id<Model>>, Appearance);

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::settings("ui.appearance", "Chooses the character's look.", "Look")
            .order(-7)
            .only_with::<AppearanceSettings>(),
        show,
    );
}

fn show(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let AppearanceSettings { colors, hairstyles, .. } = hud.world.resource();
    let chosen = hud.player.get::<Appearance>().cloned().unwrap_or_default();
    if colors.is_empty() && hairstyles.is_empty() {
        ui.label(caption(ui, "This game has no looks to choose from."));
    }
    let worn = chosen.hairstyle.or(hairstyles.first().map(|it| it.1));
    ui.horizontal_wrapped(|ui| {
        for (name, model) in hairstyles {
            if ui.add(egui::Button::new(ui.tr(name)).selected(worn == Some(*model))).clicked() {
                hud.act(Restyle::Hairstyle(*model));
            }
        }
    });
    let layout = match ui.available_width() < 2.0 * PORTRAIT {
        true => egui::Layout::top_down(egui::Align::Min),
        false => egui::Layout::left_to_right(egui::Align::Min),
    };
    ui.with_layout(layout, |ui| {
        show_portrait(ui, hud, &chosen, worn);
        ui.vertical(|ui| show_colors(ui, hud, &chosen));
    });
}

/// The settings window covers the character, so the page shows a portrait.
fn show_portrait(ui: &mut Ui, hud: &Hud, chosen: &Appearance, hair: Option<Id<Model>>) {
    let Some(look) = hud.player.get().map(|&Visual(model)| Look::of(model)) else { return };
    let fittings = look.fittings(hud.content);
    if fittings.gltf.is_some() {
        return;
    }
    let (slot, key) = (ui.id().with("portrait"), (look, hair, chosen.clone()));
    let kept = ui
        .data(|data| data.get_temp::<(PortraitKey, TextureHandle)>(slot))
        .filter(|it| it.0 == key);
    let picture = kept.map(|it| it.1).unwrap_or_else(|| {
        let head = fittings.sockets.iter().find(|it| it.slot == EquipmentSlot::Head);
        let hair = hair.zip(head).map(|(hair, head)| (Look::of(hair), head.transform()));
        let mut all = Vec::new();
        for (look, place) in [(look, Transform::IDENTITY)].into_iter().chain(hair) {
            for mut part in look.parts(hud.content) {
                part.color = part.dye.and_then(|dye| chosen.color(dye)).or(part.color);
                all.extend(facets(&part).map(|mut facet| {
                    facet.corners = facet.corners.map(|corner| place * corner);
                    facet
                }));
            }
        }
        let view = Quat::from_euler(EulerRot::XYZ, 0.15, 0.45, 0.0);
        ui.ctx().load_texture("portrait", raster::draw(all, view, 2 * PORTRAIT as usize), default())
    });
    ui.image((picture.id(), egui::Vec2::splat(PORTRAIT)));
    ui.data_mut(|data| data.insert_temp(slot, (key, picture)));
}

fn dye_name(dye: Dye) -> Phrase {
    match dye {
        Dye::Skin => phrase!("dye" => "Skin"),
        Dye::Hair => phrase!("dye" => "Hair"),
        Dye::Top => phrase!("dye" => "Top"),
        Dye::Legs => phrase!("dye" => "Legs"),
        Dye::Hands => phrase!("dye" => "Hands"),
        Dye::Feet => phrase!("dye" => "Feet"),
        _ => phrase!("Other"),
    }
}

fn show_colors(ui: &mut Ui, hud: &mut Hud, chosen: &Appearance) {
    for (&dye, offered) in &hud.world.resource::<AppearanceSettings>().colors {
        ui.label(caption(ui, dye_name(dye)));
        ui.horizontal_wrapped(|ui| {
            for &color @ Rgb([red, green, blue]) in offered {
                let is_chosen = chosen.colors.get(&dye) == Some(&color);
                let mut swatch = egui::Button::new("").fill(Color32::from_rgb(red, green, blue));
                if is_chosen {
                    swatch = swatch.stroke(Stroke::new(3.0, ui.palette().text));
                }
                if ui.add_sized(SWATCH.map(|it| ui.target_height(it)), swatch).clicked() {
                    hud.act(Restyle::Color(dye, color));
                }
            }
        });
    }
}
