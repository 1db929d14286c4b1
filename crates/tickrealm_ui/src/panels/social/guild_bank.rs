use bevy::prelude::*;
use bevy_egui::egui::Ui;
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_social::{BankEntry, GuildBankScreen, prelude::*};

use super::{with_form, withdrawal_grid};
use crate::{
    prelude::*,
    widgets::{self, Quantity, caption, heading},
};

#[derive(Resource, Clone, Default)]
struct ShowsHistory(bool);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<ShowsHistory>()
        .declare_panel(
            Panel::screen("ui.guild_bank", "Shows a guild's bank, and its history.")
                .with_inventory(),
            show,
        )
        .declare_item_choices::<GuildBankScreen>(|hud, held, stack| {
            let verbs = [phrase!("verb" => "Deposit {count}"), phrase!("verb" => "Deposit all")];
            Quantity::choices(hud, verbs, stack, |count| GuildAction::Deposit(held, count))
        });
}

fn show(ui: &mut Ui, hud: &mut Hud, bank: &GuildBankScreen) {
    ui.set_width(ui.screen_width(440.0));
    ui.label(heading(ui, "Guild bank"));
    let used = phrase!(
        "{used} of {count} slots",
        used = bank.goods.len(),
        count = hud.world.resource::<GuildSettings>().bank_slots
    );
    with_form(hud, |hud, ShowsHistory(shows_history)| {
        widgets::picker(ui, [(false, used), (true, phrase!("History"))], 2, shows_history);
        widgets::scroll_area(ui, if *shows_history { "history" } else { "goods" }, 188.0, |ui| {
            match shows_history {
                true => bank.history.iter().for_each(|entry| show_entry(ui, hud, entry, bank.time)),
                false => withdrawal_grid(
                    ui,
                    hud,
                    bank.goods.iter(),
                    (GuildAction::Withdraw, GuildAction::WithdrawUnique),
                ),
            }
        });
    });
    ui.horizontal_wrapped(|ui| Quantity::picker(ui, hud));
}

fn show_entry(ui: &mut Ui, hud: &Hud, entry: &BankEntry, now: u64) {
    let (text, color) = match entry.change < 0 {
        true => (phrase!("{player} took {count} × {item}"), ui.palette().bad),
        false => (phrase!("{player} put in {count} × {item}"), ui.palette().good),
    };
    let text = text
        .with("player", &entry.player)
        .with("count", entry.change.unsigned_abs())
        .with("item", phrase!(Item::name_of(entry.item, hud.content)));
    let age = match now.saturating_sub(entry.time) / 60 {
        minutes @ ..120 => phrase!("{count} minute ago" | "{count} minutes ago", count = minutes),
        minutes @ ..2_880 => {
            phrase!("{count} hour ago" | "{count} hours ago", count = minutes / 60)
        }
        minutes => phrase!("{count} day ago" | "{count} days ago", count = minutes / 1_440),
    };
    ui.horizontal_wrapped(|ui| {
        ui.colored_label(color, ui.tr(text));
        ui.label(caption(ui, age));
    });
}
