use bevy::prelude::*;
use bevy_egui::egui::{Sense, Ui};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_items::{TradeStep, UniqueItem, prelude::*};
use tickrealm_tiles::prelude::CloseScreen;

use crate::{
    names,
    prelude::*,
    widgets::{self, Quantity, caption, heading},
};

pub(super) fn plugin(app: &mut App) {
    app.declare_item_choices::<Trading>(|hud, held, stack| {
        let verbs = [phrase!("verb" => "Offer {count}"), phrase!("verb" => "Offer all")];
        Quantity::choices(hud, verbs, stack, |count| TradeAction::Offer(held, count))
    });
    app.declare_panel(
        Panel::screen("ui.trade", "Shows both screens of a trade.").with_inventory(),
        show,
    );
}

fn show(ui: &mut Ui, hud: &mut Hud, trade: &Trading) {
    let partner = hud
        .world
        .resource::<EntityIndex>()
        .get(trade.partner)
        .and_then(|it| hud.world.get::<Name>(it));
    let partner = partner.map_or(phrase!("They"), |name| Phrase::verbatim(name.as_str()));
    let is_final = trade.step == TradeStep::Confirm;
    ui.set_width(ui.screen_width(460.0));
    ui.label(heading(
        ui,
        if is_final {
            phrase!("Are you sure of this trade?")
        } else {
            phrase!("Trading with {partner}", partner = partner.clone())
        },
    ));
    ui.columns_const(|[own, other]| {
        for (ui, title, offer, unique, is_own) in [
            (own, phrase!("You give"), &trade.offer, &trade.unique_offer, true),
            (
                other,
                phrase!("{partner} gives", partner = partner.clone()),
                &trade.partner_offer,
                &trade.partner_unique_offer,
                false,
            ),
        ] {
            ui.label(caption(ui, &title));
            widgets::scroll_area(ui, title.source(), 188.0, |ui| match is_final {
                true => list_by_name(ui, hud, offer, unique),
                false => show_offer(ui, hud, offer, unique, is_own),
            });
        }
    });
    if !is_final {
        ui.horizontal_wrapped(|ui| Quantity::picker(ui, hud));
    }
    ui.horizontal_wrapped(|ui| {
        if ui.add_enabled(!trade.accepted, bevy_egui::egui::Button::new(ui.tr("Accept"))).clicked()
        {
            hud.act(TradeAction::Accept(trade.revision));
        }
        if ui.button(ui.tr("Decline")).clicked() {
            hud.act(CloseScreen);
        }
        if trade.accepted {
            ui.label(caption(ui, phrase!("Waiting for {partner}…", partner = partner.clone())));
        } else if trade.partner_accepted {
            ui.colored_label(
                ui.palette().good,
                ui.tr(phrase!("{partner} has accepted.", partner = partner.clone())),
            );
        }
    });
}

fn show_offer(ui: &mut Ui, hud: &mut Hud, offer: &[Stack], unique: &[UniqueItem], is_own: bool) {
    let all =
        offer.iter().map(|&it| (it, None)).chain(unique.iter().map(|it| (it.stack(), Some(it))));
    widgets::grid(ui, 4, all, |ui, (stack, unique)| {
        let response = widgets::slot(ui, hud, Some(stack), Sense::click());
        if let Some(item) = unique {
            let (verb, name) = (
                phrase!("verb" => "Take back {count}", count = 1),
                Item::name_of(item.item, hud.content),
            );
            let choice =
                is_own.then(|| Choice::action(verb, name, TradeAction::RetractUnique(item.key())));
            return widgets::unique_item_actions(
                &response,
                hud,
                stack,
                Some(&item.data),
                None,
                |_| choice.into_iter().collect(),
            );
        }
        widgets::item_actions(&response, hud, stack, None, |hud| match is_own {
            true => Quantity::choices(
                hud,
                [phrase!("verb" => "Take back {count}"), phrase!("verb" => "Take back all")],
                stack,
                |count| TradeAction::Retract(stack.with_count(count)),
            ),
            false => Vec::new(),
        });
    });
}

/// Lists the offer as text, so that an item with a similar icon cannot pass for another.
fn list_by_name(ui: &mut Ui, hud: &Hud, offer: &[Stack], unique: &[UniqueItem]) {
    if offer.is_empty() && unique.is_empty() {
        ui.colored_label(ui.palette().bad, ui.tr("Nothing at all"));
    }
    let plain = ItemData::default();
    for (stack, data) in
        offer.iter().map(|&it| (it, &plain)).chain(unique.iter().map(|it| (it.stack(), &it.data)))
    {
        ui.label(ui.tr(names::counted(stack, hud.content)));
        for line in data.describe(stack.item, hud.content) {
            ui.label(caption(ui, line));
        }
    }
}
