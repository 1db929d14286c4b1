use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, Stroke, TextureHandle, Ui};
use tickrealm_art::{AppearanceScreen, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_presentation::facets;
use tickrealm_tiles::prelude::*;

use crate::{
    prelude::*,
    raster,
    style::WHOLE_TEXTURE,
    widgets::{caption, heading, picker, sized_button},
};

const PORTRAIT: f32 = 200.0;
/// On a phone the portrait is smaller, so that it stays in view while colours are chosen.
const SMALL_PORTRAIT: f32 = 130.0;
const SWATCH: [f32; 2] = [28.0, 26.0];
const SCREEN_WIDTH: f32 = 460.0;
const RADIANS_PER_POINT: f32 = 0.02;
/// How long a choice is shown before the server has confirmed it.
const PENDING_SECONDS: f64 = 3.0;

/// What a portrait was drawn from: a model, its hair, its colours and its turn.
type PortraitKey = (Look, Option<Id<Model>>, Appearance, f32);

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::settings("ui.appearance", "Chooses the character's look.", "Look")
            .order(-7)
            .only_with::<AppearanceSettings>(),
        |ui, hud, _: &Player| show(ui, hud),
    )
    .declare_panel(
        Panel::screen("ui.new_character", "Chooses that look in a window of its own."),
        show_screen,
    );
}

fn show_screen(ui: &mut Ui, hud: &mut Hud, _: &AppearanceScreen) {
    ui.set_width(ui.screen_width(SCREEN_WIDTH));
    ui.label(heading(ui, "Choose your look"));
    show(ui, hud);
    ui.separator();
    if sized_button(ui, [ui.available_width(), 30.0], ui.tr("Done"), true).clicked() {
        hud.act(CloseScreen);
    }
}

fn show(ui: &mut Ui, hud: &mut Hud) {
    let AppearanceSettings { colors, hairstyles, .. } = hud.world.resource();
    if colors.is_empty() && hairstyles.is_empty() {
        ui.label(caption(ui, "This game has no looks to choose from."));
    }
    // The server answers in the next tick, and the figure changes at once.
    let (slot, now) = (ui.id().with("pending"), ui.input(|it| it.time));
    let pending = ui.data(|it| it.get_temp::<(Appearance, f64)>(slot)).filter(|it| now < it.1);
    let before = pending.map(|it| it.0).or(hud.player.get().cloned()).unwrap_or_default();
    let mut chosen = before.clone();

    let worn = chosen.hairstyle.or(hairstyles.first().map(|it| it.1));
    if ui.available_width() < 2.0 * PORTRAIT {
        ui.horizontal_top(|ui| {
            show_portrait(ui, hud, &before, worn, SMALL_PORTRAIT);
            ui.vertical(|ui| show_hairstyles(ui, hud, &mut chosen, worn, 2));
        });
        show_colors(ui, hud, &mut chosen);
    } else {
        show_hairstyles(ui, hud, &mut chosen, worn, 6);
        ui.horizontal_top(|ui| {
            show_portrait(ui, hud, &before, worn, PORTRAIT);
            ui.vertical(|ui| show_colors(ui, hud, &mut chosen));
        });
    }
    if chosen != before {
        ui.data_mut(|it| it.insert_temp(slot, (chosen, now + PENDING_SECONDS)));
    }
}

fn show_hairstyles(
    ui: &mut Ui,
    hud: &mut Hud,
    chosen: &mut Appearance,
    mut worn: Option<Id<Model>>,
    per_row: usize,
) {
    let offered = hud
        .world
        .resource::<AppearanceSettings>()
        .hairstyles
        .iter()
        .map(|(name, model)| (Some(*model), name));
    if picker(ui, offered, per_row, &mut worn)
        && let Some(model) = worn
    {
        chosen.hairstyle = worn;
        hud.act(Restyle::Hairstyle(model));
    }
}

/// The window covers the character, so it shows a portrait, which a drag turns.
fn show_portrait(ui: &mut Ui, hud: &Hud, chosen: &Appearance, hair: Option<Id<Model>>, side: f32) {
    let Some(look) = hud.player.get().map(|&Visual(model)| Look::of(model)) else { return };
    let fittings = look.fittings(hud.content);
    if fittings.gltf.is_some() {
        return;
    }
    let (rect, response) =
        ui.allocate_exact_size(egui::vec2(side, 1.2 * side), egui::Sense::drag());
    let slot = ui.id().with("portrait");
    let kept = ui.data(|data| data.get_temp::<(PortraitKey, TextureHandle)>(slot));
    let turn =
        kept.as_ref().map_or(0.45, |it| it.0.3) + response.drag_delta().x * RADIANS_PER_POINT;
    let key = (look, hair, chosen.clone(), turn);
    let picture = kept.filter(|it| it.0 == key).map(|it| it.1).unwrap_or_else(|| {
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
        let view = Quat::from_euler(EulerRot::XYZ, 0.15, turn, 0.0);
        ui.ctx().load_texture("portrait", raster::draw(all, view, 2 * PORTRAIT as usize), default())
    });
    ui.painter().rect_filled(rect, 4, ui.palette().raised);
    let figure = egui::Rect::from_center_size(rect.center(), egui::Vec2::splat(1.1 * side));
    ui.painter().image(picture.id(), figure, WHOLE_TEXTURE, Color32::WHITE);
    ui.data_mut(|data| data.insert_temp(slot, (key, picture)));
    response.on_hover_text(ui.tr("Drag to turn"));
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

fn show_colors(ui: &mut Ui, hud: &mut Hud, chosen: &mut Appearance) {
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
                    chosen.colors.insert(dye, color);
                    hud.act(Restyle::Color(dye, color));
                }
            }
        });
    }
}
