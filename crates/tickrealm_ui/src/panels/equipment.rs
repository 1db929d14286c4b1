use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, FontId, Sense, Ui};
use tickrealm_combat::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_items::prelude::*;

use crate::{
    prelude::*,
    theme::*,
    widgets::{self, DAMAGE_KINDS},
};

const SLOTS: [(Slot, &str); 11] = [
    (Slot::Head, "Head"),
    (Slot::Cape, "Cape"),
    (Slot::Neck, "Neck"),
    (Slot::Ammunition, "Ammo"),
    (Slot::Weapon, "Weapon"),
    (Slot::Body, "Body"),
    (Slot::Shield, "Shield"),
    (Slot::Ring, "Ring"),
    (Slot::Hands, "Hands"),
    (Slot::Legs, "Legs"),
    (Slot::Feet, "Feet"),
];

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::tab("ui.equipment", "Shows what is worn, and its bonuses.", "Gear").order(-60),
        show,
    );
}

fn show(ui: &mut Ui, hud: &mut Hud, equipment: &Equipment) {
    widgets::grid(ui, 4, SLOTS, |ui, (slot, label)| {
        let response = widgets::slot(ui, hud, equipment.worn(slot), Sense::click());
        if let Some(stack) = equipment.worn(slot) {
            let remove =
                Choice::action("Remove", Item::name_of(stack.item, hud.content), Unequip(slot));
            widgets::item_actions(&response, hud, stack, None, |_| vec![remove]);
        } else {
            ui.painter().text(
                response.rect.center(),
                Align2::CENTER_CENTER,
                label,
                FontId::proportional(11.0),
                DIM_TEXT,
            );
        }
    });

    let bonuses = Bonuses::of(equipment, hud.content);
    egui::Grid::new("bonuses").spacing([16.0, 0.0]).show(ui, |ui| {
        for title in ["", "Attack", "Defence"] {
            ui.label(caption(title));
        }
        ui.end_row();
        let by_kind = DAMAGE_KINDS.map(|kind| {
            (format!("{kind:?}"), vec![bonuses.attack.against(kind), bonuses.defence.against(kind)])
        });
        let others =
            widgets::other_bonuses(&bonuses).map(|(name, bonus)| (name.to_owned(), vec![bonus]));
        for (name, figures) in by_kind.into_iter().chain(others) {
            ui.label(caption(name));
            for figure in figures {
                ui.label(format!("{figure:+}"));
            }
            ui.end_row();
        }
    });
}
