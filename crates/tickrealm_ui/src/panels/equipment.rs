use bevy::prelude::*;
use bevy_egui::egui::{self, Sense, Ui};
use tickrealm_combat::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_items::{WornItemData, prelude::*};

use crate::{
    names,
    prelude::*,
    widgets::{self, SLOT_SIZE, signed, stat_figure, truncated_text},
};

/// The most that each column of the bonuses may take, for the table to fit the side panel.
const COLUMN_WIDTHS: [f32; 3] = [96.0, 40.0, 48.0];

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::tab("ui.equipment", "Shows what is worn, and its bonuses.", "Gear")
            .icon("icon_gear")
            .order(-60),
        show,
    );
}

fn show(ui: &mut Ui, hud: &mut Hud, equipment: &Equipment) {
    let palette = ui.palette();
    widgets::grid(ui, 4, EquipmentSlot::shown(hud.content), |ui, (slot, label)| {
        let response = widgets::slot(ui, hud, equipment.worn(slot), Sense::click());
        if let Some(stack) = equipment.worn(slot) {
            let remove =
                Choice::action("Remove", Item::name_of(stack.item, hud.content), Unequip(slot));
            let data = hud.player.get::<WornItemData>().and_then(|it| it.get(&slot.index()));
            widgets::unique_item_actions(&response, hud, stack, data, None, |_| vec![remove]);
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

    // A bonus that is also among the stats has its whole value there.
    let (mut bonuses, mut stats) = (Bonuses::of(equipment, hud.content), Vec::new());
    for &(id, amount) in hud.player.get::<Stats>().into_iter().flat_map(|it| it.iter()) {
        match bonuses.stat_mut(hud.content.id_text(id)) {
            Some(bonus) => *bonus = amount as i16,
            None => stats.extend(hud.content.get::<Stat>(id).map(|stat| (stat, amount))),
        }
    }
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
        for (stat, amount) in stats {
            show_name(ui, phrase!(&stat.name), COLUMN_WIDTHS[0]);
            ui.label(stat_figure(ui, stat, amount));
            ui.end_row();
        }
    });
}
