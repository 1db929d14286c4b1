use bevy::prelude::*;
use bevy_egui::egui::{self, Sense, Ui};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_items::prelude::*;

use crate::{
    prelude::*,
    widgets::{self, Quantity, caption, heading, sized_button},
};

/// The room for the button that closes the bank.
const BESIDE_SEARCH: f32 = 48.0;
/// Below this width, the two checkboxes get a row of their own.
const NARROW: f32 = 460.0;

#[derive(Resource, Clone, Default)]
struct BankView {
    /// The open tab. Tab 0 shows everything.
    tab: u8,
    search: String,
    as_notes: bool,
}

pub(super) fn plugin(app: &mut App) {
    app.declare_item_choices::<BankScreen>(|hud, held, stack| {
        let verbs = [phrase!("verb" => "Deposit {count}"), phrase!("verb" => "Deposit all")];
        Quantity::choices(hud, verbs, stack, |count| BankAction::Deposit(held, count))
    });
    app.init_resource::<BankView>()
        .declare_panel(Panel::screen("ui.bank", "Shows the bank.").with_inventory(), show);
}

fn show(ui: &mut Ui, hud: &mut Hud, _: &BankScreen) {
    let Some(bank) = hud.player.get::<Bank>() else { return };
    let (mut view, entries) = (hud.world.resource::<BankView>().clone(), bank.entries());
    ui.set_width(ui.screen_width(500.0));
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 10.0;
        ui.label(heading(ui, "Bank"));
        ui.label(caption(
            ui,
            phrase!(
                "{used} of {count} slots",
                used = bank.stacks().count(),
                count = bank.capacity()
            ),
        ));
        ui.add(
            widgets::text_field(ui, &mut view.search)
                .hint_text(ui.tr("Search"))
                .desired_width((ui.available_width() - BESIDE_SEARCH).clamp(40.0, 180.0))
                .char_limit(40),
        );
    });
    egui::ScrollArea::horizontal().show(ui, |ui| {
        ui.horizontal(|ui| show_tabs(ui, hud, &entries, &mut view.tab));
    });
    widgets::scroll_area(ui, "vault", 236.0, |ui| show_items(ui, hud, &entries, &view));
    let is_narrow = ui.available_width() < NARROW;
    let notes = |ui: &mut Ui, view: &mut BankView| {
        ui.checkbox(&mut view.as_notes, ui.tr("Withdraw as notes"))
    };
    ui.horizontal_wrapped(|ui| {
        Quantity::picker(ui, hud);
        if !is_narrow {
            notes(ui, &mut view);
        }
    });
    ui.horizontal_wrapped(|ui| {
        for (label, action) in [
            (phrase!("Deposit pack"), BankAction::DepositCarried),
            (phrase!("Deposit gear"), BankAction::DepositWorn),
        ] {
            if ui.button(ui.tr(label)).clicked() {
                hud.act(action);
            }
        }
        if is_narrow {
            ui.end_row();
            notes(ui, &mut view);
        }
        let mut keeps = bank.keeps_placeholders();
        if ui.checkbox(&mut keeps, ui.tr("Keep placeholders")).changed() {
            hud.act(BankAction::KeepPlaceholders(keeps));
        }
    });
    hud.queue(|world| world.insert_resource(view));
}

fn show_tabs(ui: &mut Ui, hud: &mut Hud, entries: &[(Stack, u8)], open: &mut u8) {
    let palette = ui.palette();
    for tab in 0..=hud.world.resource::<ItemSettings>().bank_tabs {
        let title = egui::RichText::new(if tab == 0 { ui.tr("All") } else { tab.to_string() });
        let is_used = tab == 0 || entries.iter().any(|entry| entry.1 == tab);
        let title = title.color(if is_used { palette.accent } else { palette.dim_text });
        let button = sized_button(ui, [46.0, 24.0], title, tab == *open)
            .on_hover_text(ui.tr("Drag an item here to file it"));
        if button.clicked() {
            *open = tab;
        }
        if let Some(item) = button.dnd_release_payload::<Id<Item>>() {
            hud.act(BankAction::MoveToTab(*item, tab));
        }
    }
}

fn show_items(ui: &mut Ui, hud: &mut Hud, entries: &[(Stack, u8)], view: &BankView) {
    let (search, content) = (view.search.trim().to_lowercase(), hud.content);
    let catalog = hud.world.resource::<Catalog>();
    let is_shown = |stack: Stack, tab| match search.is_empty() {
        true => view.tab == 0 || view.tab == tab,
        false => catalog.tr(Item::name_of(stack.item, content)).to_lowercase().contains(&search),
    };
    // An item with data is filed with others of its kind.
    let tab_of = |item| entries.iter().find(|it| it.0.item == item).map_or(0, |it| it.1);
    let unique = hud.player.get::<Bank>().into_iter().flat_map(|it| it.unique_items());
    let unique = unique.map(|(_, it)| (it.stack(), tab_of(it.item), Some(it)));
    let all = entries.iter().map(|&(stack, tab)| (stack, tab, None)).chain(unique);
    widgets::grid(ui, 9, all.filter(|it| is_shown(it.0, it.1)), |ui, (stack, _, unique)| {
        let response = widgets::slot(ui, hud, Some(stack), Sense::click_and_drag());
        if let Some(item) = unique {
            let verb = phrase!("verb" => "Withdraw {count}", count = 1);
            let choice = Choice::action(
                verb,
                Item::name_of(item.item, content),
                BankAction::WithdrawUnique(item.key()),
            );
            return widgets::unique_item_actions(
                &response,
                hud,
                stack,
                Some(&item.data),
                None,
                |_| vec![choice],
            );
        }
        widgets::drag(&response, hud, stack, stack.item);
        if let Some(item) = response.dnd_release_payload::<Id<Item>>() {
            hud.act(BankAction::MoveBefore(*item, stack.item));
        }
        let withdraw = |count| BankAction::Withdraw(Stack { count, noted: view.as_notes, ..stack });
        widgets::item_actions(&response, hud, stack, None, |hud| {
            Quantity::choices(
                hud,
                [phrase!("verb" => "Withdraw {count}"), phrase!("verb" => "Withdraw all")],
                stack,
                withdraw,
            )
        });
    });
}
