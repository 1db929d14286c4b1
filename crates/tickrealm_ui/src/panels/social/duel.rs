use bevy::prelude::*;
use bevy_egui::egui::Ui;
use tickrealm_core::prelude::*;
use tickrealm_social::{DuelRule, DuelScreen, DuelView, Dueling, StakeLine, prelude::*};
use tickrealm_tiles::prelude::*;

use super::{button, button_if, careful_button, clock_until, describe_item, invitation};
use crate::{
    names,
    prelude::*,
    widgets::{self, Quantity, caption, gauge, heading},
};

/// The challenger whom the player has turned down, until their challenge ends.
#[derive(Resource, Default)]
struct Declined(Option<String>);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Declined>()
        .declare_panel(
            Panel::status("ui.challenge", "Shows a challenge to a duel.").order(21),
            show_challenge,
        )
        .declare_panel(
            Panel::status("ui.dueling", "Shows the time and the rules of a duel.").order(13),
            show_fight,
        )
        .declare_panel(
            Panel::screen("ui.duel", "Shows the terms of a duel.").with_inventory(),
            show_terms,
        )
        .declare_item_choices::<DuelScreen>(|hud, held, stack| {
            let verbs = [phrase!("verb" => "Stake {count}"), phrase!("verb" => "Stake all")];
            Quantity::choices(hud, verbs, stack, |count| DuelAction::Stake(held, count))
        });
}

fn show_challenge(ui: &mut Ui, hud: &mut Hud, view: &DuelView) {
    let mut declined = hud
        .world
        .resource::<Declined>()
        .0
        .clone()
        .filter(|it| view.challenger.as_ref() == Some(it));
    if let Some(from) = view.challenger.as_ref().filter(|_| declined.is_none()) {
        match invitation(ui, phrase!("{player} challenges you to a duel.", player = from)) {
            Some(true) => hud.act(DuelAction::Challenge(from.clone())),
            Some(false) => declined = Some(from.clone()),
            None => {}
        }
    }
    hud.queue(|world| world.insert_resource(Declined(declined)));
}

fn show_fight(ui: &mut Ui, hud: &mut Hud, duel: &Dueling) {
    match hud.world.resource::<CurrentTick>().0 < duel.starts_on {
        true => gauge(ui, "Get ready", clock_until(hud, duel.starts_on), 1.0, ui.palette().blue),
        false => gauge(ui, "Fight!", clock_until(hud, duel.ends_on), 1.0, ui.palette().red),
    };
    for rule in duel.rules.iter().filter_map(|&it| hud.content.get::<DuelRule>(it)) {
        ui.label(caption(ui, &rule.name));
    }
    if careful_button(ui, phrase!("Give up")) {
        hud.act(DuelAction::Forfeit);
    }
}

fn show_terms(ui: &mut Ui, hud: &mut Hud, terms: &DuelScreen) {
    let opponent = Phrase::verbatim(&terms.opponent_name);
    ui.set_width(ui.screen_width(460.0));
    ui.label(heading(ui, phrase!("Duel with {player}", player = opponent.clone())));
    ui.horizontal_wrapped(|ui| {
        // Otherwise a box is as near to the rule before it as to its own.
        ui.spacing_mut().item_spacing.x = 16.0;
        for (id, rule) in hud.content.iter::<DuelRule>() {
            let mut is_on = terms.rules.contains(&id);
            if ui.checkbox(&mut is_on, ui.tr(&rule.name)).changed() {
                hud.act(DuelAction::SetRule(id, is_on));
            }
        }
    });
    if hud.world.resource::<DuelSettings>().stake_slots > 0 {
        ui.columns_const(|[own, other]| {
            own.label(caption(own, "You stake"));
            widgets::scroll_area(own, "own", 110.0, |ui| show_stake(ui, hud, &terms.stake, true));
            other.label(caption(other, phrase!("{player} stakes", player = opponent.clone())));
            widgets::scroll_area(other, "other", 110.0, |ui| {
                show_stake(ui, hud, &terms.opponent_stake, false)
            });
        });
        ui.horizontal_wrapped(|ui| Quantity::picker(ui, hud));
    }
    ui.horizontal_wrapped(|ui| {
        if button_if(ui, !terms.accepted && has_been_read(ui, terms.revision), phrase!("Accept")) {
            hud.act(DuelAction::Accept(terms.revision));
        }
        if button(ui, phrase!("Decline")) {
            hud.act(CloseScreen);
        }
        if terms.accepted {
            ui.label(caption(ui, phrase!("Waiting for {partner}…", partner = opponent)));
        } else if terms.opponent_accepted {
            ui.colored_label(
                ui.palette().good,
                ui.tr(phrase!("{partner} has accepted.", partner = opponent)),
            );
        }
    });
}

/// Whether `revision` has shown for long enough that a click cannot have been meant for the one before.
fn has_been_read(ui: &Ui, revision: u64) -> bool {
    const SECONDS: f64 = 1.5;
    let (key, now) = (bevy_egui::egui::Id::new("duel_revision"), ui.input(|it| it.time));
    let since = ui
        .data(|it| it.get_temp::<(u64, f64)>(key))
        .filter(|it| it.0 == revision)
        .map_or(now, |it| it.1);
    ui.data_mut(|it| it.insert_temp(key, (revision, since)));
    now >= since + SECONDS
}

fn show_stake(ui: &mut Ui, hud: &mut Hud, lines: &[StakeLine], is_own: bool) {
    if lines.is_empty() {
        ui.label(ui.tr("Nothing at all"));
    }
    for line in lines {
        if !is_own {
            describe_item(ui, hud, line.stack, line.data.as_ref());
        } else if widgets::row(
            ui,
            names::counted(line.stack, hud.content),
            Phrase::verbatim("×"),
            false,
            true,
        )
        .clicked()
        {
            hud.act(DuelAction::Unstake(line.slot, line.stack.count));
        }
    }
}
