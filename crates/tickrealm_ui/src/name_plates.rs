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

struct Plate {
    text: String,
    color: Color32,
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

fn plate_of(ui: &Ui, entity: EntityRef, head: egui::Pos2, hud: &Hud) -> Option<Plate> {
    let place =
        |entity: EntityRef| entity.get::<GlobalTransform>().map(GlobalTransform::translation);
    let (name, distance) =
        (entity.get::<Name>()?.as_str(), place(entity)?.distance(place(hud.player)?));
    let (is_player, is_skulled) = (entity.contains::<RemotePlayer>(), entity.contains::<Skulled>());
    let is_named = match hud.world.resource::<InterfacePreferences>().name_plates {
        NamePlates::Everyone => is_player || entity.contains::<Npc>(),
        NamePlates::Players => is_player,
        NamePlates::Nobody => false,
    };
    let named = || match entity.get() {
        Some(GuildTag(tag)) => format!("[{tag}] {}", ui.tr(Phrase::name_of(entity))),
        None => ui.tr(Phrase::name_of(entity)),
    };
    let text = match (is_skulled, is_named) {
        (true, true) => format!("☠ {}", named()),
        (true, false) => "☠".to_owned(),
        (false, true) => named(),
        (false, false) => return None,
    };
    let is_friend =
        |contacts: &Contacts| contacts.friends().any(|it| fold_name(it) == fold_name(name));
    let palette = ui.palette().on_black();
    let (color, opacity) = match is_player {
        _ if is_skulled => (palette.bad, 1.0),
        true if hud.player.get().is_some_and(is_friend) => (palette.good, 1.0),
        true => (OTHER_PLAYER, 1.0),
        false => (palette.accent, egui::remap_clamp(distance, NPC_FADE.0..=NPC_FADE.1, 1.0..=0.0)),
    };
    let rank = (!is_skulled, !is_player, (distance * 100.0) as u32);
    let bottom_centre = head - egui::vec2(0.0, 6.0);
    (opacity > 0.0).then_some(Plate { text, color, opacity, bottom_centre, rank })
}

fn show(ui: &mut Ui, hud: &mut Hud, _: &Player) {
    let mut plates = Vec::new();
    for_each_on_screen(ui, hud.world, |entity, _: &Actor, head, _| {
        plates.extend(
            ui.max_rect().contains(head).then(|| plate_of(ui, entity, head, hud)).flatten(),
        );
    });
    plates.sort_by(|a, b| (a.rank, &a.text).cmp(&(b.rank, &b.text)));

    let mut taken: Vec<Rect> = Vec::new();
    for Plate { text, color, opacity, bottom_centre, .. } in plates {
        let mut painter = ui.painter().clone();
        let galley = painter.layout_no_wrap(text, FontId::proportional(13.0), color);
        let rect =
            Align2::CENTER_BOTTOM.anchor_size(bottom_centre, galley.size() + egui::vec2(12.0, 3.0));
        if taken.iter().any(|it| it.intersects(rect)) {
            continue;
        }
        painter.set_opacity(opacity);
        painter.rect_filled(rect, 4, BACKDROP);
        painter.galley(rect.center() - galley.size() / 2.0, galley, color);
        taken.push(rect);
        if taken.len() == MAX_PLATES {
            return;
        }
    }
}
