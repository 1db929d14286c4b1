//! Names over heads. The nearest come first, and one that would cover another is left out.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, FontId, Rect, Ui};
use tickrealm_combat::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_online::prelude::*;
use tickrealm_social::GuildTag;

use crate::{prelude::*, style::BACKDROP, widgets::for_each_on_screen};

const MAX_PLATES: usize = 20;
/// The distances from the player, in tiles, at which NPC names begin to fade and are gone.
const NPC_FADE: (f32, f32) = (8.0, 10.0);
const OTHER_PLAYER: Color32 = Color32::from_rgb(0xd6, 0xe9, 0xff);
const PADDING: egui::Vec2 = egui::vec2(12.0, 3.0);
const FONT: FontId = FontId::proportional(13.0);

struct Plate {
    entity: Entity,
    is_named: bool,
    opacity: f32,
    bottom_centre: egui::Pos2,
    /// Lower is placed first: skulled characters, since a skull is a warning, then players, then the nearest.
    rank: (bool, bool, u32),
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::overlay("ui.name_plates", "Shows the names of players and NPCs.").order(-21),
        show,
    );
}

fn plate_of(entity: EntityRef, head: egui::Pos2, from: Vec3, wanted: NamePlates) -> Option<Plate> {
    let distance = entity.get::<GlobalTransform>()?.translation().distance(from);
    let (is_player, is_skulled) = (entity.contains::<RemotePlayer>(), entity.contains::<Skulled>());
    let is_named = match wanted {
        NamePlates::Everyone => is_player || entity.contains::<Npc>(),
        NamePlates::Players => is_player,
        NamePlates::Nobody => false,
    };
    let opacity = match is_player || is_skulled {
        true => 1.0,
        false => egui::remap_clamp(distance, NPC_FADE.0..=NPC_FADE.1, 1.0..=0.0),
    };
    let rank = (!is_skulled, !is_player, (distance * 100.0) as u32);
    let bottom_centre = head - egui::vec2(0.0, 6.0);
    let plate = Plate { entity: entity.id(), is_named, opacity, bottom_centre, rank };
    ((is_named || is_skulled) && opacity > 0.0).then_some(plate)
}

fn label_of(ui: &Ui, plate: &Plate, hud: &Hud) -> (String, Color32) {
    let (entity, palette) = (hud.world.entity(plate.entity), ui.palette().on_black());
    let name = match entity.get() {
        Some(GuildTag(tag)) => format!("[{tag}] {}", ui.tr(Phrase::name_of(entity))),
        None => ui.tr(Phrase::name_of(entity)),
    };
    let is_friend = |(contacts, name): (&Contacts, &Name)| {
        contacts.friends().any(|it| fold_name(it) == fold_name(name))
    };
    match entity.contains::<Skulled>() {
        true if plate.is_named => (format!("☠ {name}"), palette.bad),
        true => ("☠".to_owned(), palette.bad),
        false if !entity.contains::<RemotePlayer>() => (name, palette.accent),
        false if hud.player.get().zip(entity.get()).is_some_and(is_friend) => (name, palette.good),
        false => (name, OTHER_PLAYER),
    }
}

fn show(ui: &mut Ui, hud: &mut Hud, player: &GlobalTransform) {
    let (wanted, mut plates) =
        (hud.world.resource::<InterfacePreferences>().name_plates, Vec::new());
    for_each_on_screen(ui, hud.world, |entity, _: &Actor, head, _| {
        if ui.max_rect().contains(head) && entity.contains::<Name>() {
            plates.extend(plate_of(entity, head, player.translation(), wanted));
        }
    });
    plates.sort_by_key(|it| (it.rank, it.entity));

    let mut taken: Vec<Rect> = Vec::new();
    for plate in plates {
        let free_rect = |text: egui::Vec2| {
            let rect = Align2::CENTER_BOTTOM.anchor_size(plate.bottom_centre, text + PADDING);
            taken.iter().all(|it| !it.intersects(rect)).then_some(rect)
        };
        // In a crowd most have no room even for one letter, and need no text.
        if free_rect(egui::vec2(0.0, FONT.size)).is_none() {
            continue;
        }
        let ((text, color), mut painter) = (label_of(ui, &plate, hud), ui.painter().clone());
        let galley = painter.layout_no_wrap(text, FONT, color);
        let Some(rect) = free_rect(galley.size()) else { continue };
        painter.set_opacity(plate.opacity);
        painter.rect_filled(rect, 4, BACKDROP);
        painter.galley(rect.center() - galley.size() / 2.0, galley, color);
        taken.push(rect);
        if taken.len() == MAX_PLATES {
            return;
        }
    }
}
