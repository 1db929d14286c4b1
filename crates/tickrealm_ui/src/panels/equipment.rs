use bevy::prelude::*;
use bevy_egui::egui::{self, Sense, Ui};
use tickrealm_combat::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_items::prelude::*;

use crate::{
    names,
    prelude::*,
    widgets::{self, SLOT_SIZE, signed, truncated_text},
};

const SLOTS: [(EquipmentSlot, &str); 11] = [
    (EquipmentSlot::Head, translatable("Head")),
    (EquipmentSlot::Cape, translatable("Cape")),
    (EquipmentSlot::Neck, translatable("Neck")),
    (EquipmentSlot::Ammunition, translatable("Ammo")),
    (EquipmentSlot::Weapon, translatable("Weapon")),
    (EquipmentSlot::Body, translatable("Body")),
    (EquipmentSlot::Shield, translatable("Shield")),
    (EquipmentSlot::Ring, translatable("Ring")),
    (EquipmentSlot::Hands, translatable("Hands")),
    (EquipmentSlot::Legs, translatable("Legs")),
    (EquipmentSlot::Feet, translatable("Feet")),
];

/// The most that each column of the bonuses may take, for the table to fit the side panel.
const COLUMN_WIDTHS: [f32; 3] = [96.0, 40.0, 48.0];

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::tab("ui.equipment", "Shows what is worn, and its bonuses.", "Gear").order(-60),
        show,
    );
}

fn show(ui: &mut Ui, hud: &mut Hud, equipment: &Equipment) {
    let palette = ui.palette();
    widgets::grid(ui, 4, SLOTS, |ui, (slot, label)| {
        let response = widgets::slot(ui, hud, equipment.worn(slot), Sense::click());
        if let Some(stack) = equipment.worn(slot) {
            let remove =
                Choice::action("Remove", Item::name_of(stack.item, hud.content), Unequip(slot));
            widgets::item_actions(&response, hud, stack, None, |_| vec![remove]);
        } else {
            let label = truncated_text(
                ui.painter(),
                ui.tr(label),
                11.0,
                palette.dim_text,
                SLOT_SIZE.x - 2.0,
            );
            if label.elided {
                response.clone().on_hover_text(label.text());
            }
            ui.painter().galley(
                response.rect.center() - label.size() / 2.0,
                label,
                palette.dim_text,
            );
        }
    });

    let bonuses = Bonuses::of(equipment, hud.content);
    egui::Grid::new("bonuses").spacing([16.0, 0.0]).min_row_height(18.0).show(ui, |ui| {
        let show_name = |ui: &mut Ui, name: Phrase, width: f32| {
            ui.label(truncated_text(ui.painter(), ui.tr(name), 12.0, palette.dim_text, width));
        };
        for (title, width) in [Phrase::default(), phrase!("Attack"), phrase!("Defence")]
            .into_iter()
            .zip(COLUMN_WIDTHS)
        {
            show_name(ui, title, width);
        }
        ui.end_row();
        let by_kind = names::DAMAGE_KINDS.map(|(kind, ..)| {
            (
                names::damage_kind(kind),
                vec![bonuses.attack.against(kind), bonuses.defence.against(kind)],
            )
        });
        let others = names::other_bonuses(&bonuses).map(|(name, bonus)| (name, vec![bonus]));
        for (name, figures) in by_kind.into_iter().chain(others) {
            show_name(ui, name, COLUMN_WIDTHS[0]);
            for figure in figures {
                ui.label(signed(ui, figure));
            }
            ui.end_row();
        }
    });
}
