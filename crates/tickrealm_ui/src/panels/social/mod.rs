//! The panels for playing together, and the parts that they share.

mod duel;
mod guild;
mod guild_bank;
mod house;
mod instance;
mod leaderboards;
mod mail;
mod market;
mod market_item;
mod party;

use bevy::prelude::*;
use bevy_egui::egui::{self, Sense, Ui};
use serde::Serialize;
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_items::{UniqueItem, UniqueItemKey, prelude::*};

use crate::{
    names,
    prelude::*,
    widgets::{self, Quantity, caption},
};

const MAX_NAME_CHARS: usize = 16;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((
        party::plugin,
        instance::plugin,
        house::plugin,
        duel::plugin,
        guild::plugin,
        guild_bank::plugin,
        mail::plugin,
        market::plugin,
        leaderboards::plugin,
    ));
}

/// A page of the tab that has the friends list.
fn social_page(
    name: &'static str,
    description: &'static str,
    title: &'static str,
    order: i32,
) -> Panel {
    Panel::tab(name, description, "Social").icon("icon_social").page(title).order(order)
}

/// Lets `draw` change the resource `R`, which holds what the player has typed and chosen.
fn with_form<R: Resource + Clone>(hud: &mut Hud, draw: impl FnOnce(&mut Hud, &mut R)) {
    let mut form = hud.world.resource::<R>().clone();
    draw(hud, &mut form);
    hud.queue(|world| world.insert_resource(form));
}

fn button(ui: &mut Ui, label: impl IntoPhrase) -> bool {
    ui.button(ui.tr(label)).clicked()
}

fn button_if(ui: &mut Ui, is_enabled: bool, label: impl IntoPhrase) -> bool {
    ui.add_enabled(is_enabled, egui::Button::new(ui.tr(label))).clicked()
}

/// A button for what cannot be undone. The first click only asks whether the player is sure.
fn careful_button(ui: &mut Ui, label: Phrase) -> bool {
    const SECONDS: f64 = 4.0;
    let (key, now) = (ui.id().with(label.source()), ui.input(|it| it.time));
    let is_armed = ui.data(|it| it.get_temp::<f64>(key)).is_some_and(|since| now < since + SECONDS);
    let text = if is_armed {
        egui::RichText::new(ui.tr("Really?")).color(ui.palette().bad)
    } else {
        ui.tr(label).into()
    };
    let is_clicked = ui.button(text).clicked();
    if is_clicked {
        ui.data_mut(|it| it.insert_temp(key, if is_armed { f64::MIN } else { now }));
    }
    is_clicked && is_armed
}

/// A field that is as wide as there is room for. It translates `hint`.
fn field(ui: &mut Ui, text: &mut String, hint: Phrase, most: usize) -> egui::Response {
    ui.add(
        widgets::text_field(ui, text)
            .hint_text(ui.tr(hint))
            .char_limit(most)
            .desired_width(f32::INFINITY),
    )
}

/// A field for a name, with buttons that each send an action about it.
fn name_form<A: Serialize + Send + 'static>(
    ui: &mut Ui,
    hud: &mut Hud,
    name: &mut String,
    buttons: &[(Phrase, fn(String) -> A)],
) {
    field(ui, name, phrase!("A player's name"), MAX_NAME_CHARS);
    ui.horizontal_wrapped(|ui| {
        for (label, action) in buttons {
            if button_if(ui, !name.trim().is_empty(), label) {
                hud.act(action(std::mem::take(name).trim().to_owned()));
            }
        }
    });
}

/// Returns whether the player has accepted or declined.
fn invitation(ui: &mut Ui, text: Phrase) -> Option<bool> {
    ui.colored_label(ui.palette().accent, ui.tr(text));
    widgets::tabs(ui, [phrase!("Accept"), phrase!("Decline")], 2, 2).map(|at| at == 0)
}

/// Slots for `goods`, which can be taken out with the actions that `take` and `take_unique` make.
fn withdrawal_grid<'a, A: Serialize + Clone + Send + Sync + 'static>(
    ui: &mut Ui,
    hud: &mut Hud,
    goods: impl Iterator<Item = (Stack, Option<&'a ItemData>)>,
    (take, take_unique): (fn(Id<Item>, u32) -> A, fn(UniqueItemKey) -> A),
) {
    widgets::grid(ui, 8, goods, |ui, (stack, data)| {
        let response = widgets::slot(ui, hud, Some(stack), Sense::click());
        widgets::unique_item_actions(&response, hud, stack, data, None, |hud| {
            let verbs = [phrase!("verb" => "Withdraw {count}"), phrase!("verb" => "Withdraw all")];
            match data {
                None => Quantity::choices(hud, verbs, stack, |count| take(stack.item, count)),
                Some(data) => {
                    let key = UniqueItem { item: stack.item, data: data.clone() }.key();
                    let verb = verbs[0].clone().with("count", 1);
                    vec![Choice::action(
                        verb,
                        Item::name_of(stack.item, hud.content),
                        take_unique(key),
                    )]
                }
            }
        });
    });
}

/// Names an item in words, so that one with a similar icon cannot pass for another.
fn describe_item(ui: &mut Ui, hud: &Hud, stack: Stack, data: Option<&ItemData>) {
    ui.label(ui.tr(names::counted(stack, hud.content)));
    for line in data.into_iter().flat_map(|it| it.describe(stack.item, hud.content)) {
        ui.label(caption(ui, line));
    }
}

/// The time until `tick`, as minutes and seconds.
fn clock_until(hud: &Hud, tick: u64) -> String {
    let ticks = tick.saturating_sub(hud.world.resource::<CurrentTick>().0);
    let seconds =
        ticks.saturating_mul(hud.world.resource::<Clocks>().tick_ms.into()).div_ceil(1_000);
    format!("{}:{:02}", seconds / 60, seconds % 60)
}
