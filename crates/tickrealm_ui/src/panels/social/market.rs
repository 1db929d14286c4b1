use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_social::{MarketListing, MarketScreen, OrderSide, OrderView, prelude::*};

use super::{button, button_if, market_item, with_form};
use crate::{
    names,
    prelude::*,
    widgets::{self, caption, heading},
};

/// A search is sent once the player has stopped typing for this many seconds.
const TYPING_PAUSE: f64 = 0.5;

#[derive(Resource, Clone, Default)]
pub(super) struct MarketForm {
    pub(super) shows_orders: bool,
    pub(super) search: String,
    typed_at: Option<f64>,
    /// The item that `count` and `price` are for, and whether the player has changed them.
    pub(super) order_for: Option<(Id<Item>, bool)>,
    pub(super) count: u32,
    pub(super) price: u32,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<MarketForm>()
        .declare_panel(
            Panel::screen("ui.market", "Shows the market, and the player's orders.")
                .with_inventory(),
            show,
        )
        .declare_item_choices::<MarketScreen>(|hud, _, stack| {
            vec![Choice::new(
                phrase!("verb" => "Look up"),
                Item::name_of(stack.item, hud.content),
                move |world| {
                    world.resource_mut::<MarketForm>().shows_orders = false;
                    world.act(MarketAction::Look(stack.item));
                },
            )]
        });
}

fn show(ui: &mut Ui, hud: &mut Hud, market: &MarketScreen) {
    ui.set_width(ui.screen_width(440.0));
    ui.label(heading(ui, "Market"));
    let orders = phrase!(
        "Your orders ({used} of {count})",
        used = market.orders.len(),
        count = hud.world.resource::<MarketSettings>().orders
    );
    with_form(hud, |hud, form: &mut MarketForm| {
        widgets::picker(
            ui,
            [(false, phrase!("Buy and sell")), (true, orders)],
            2,
            &mut form.shows_orders,
        );
        match &market.chosen {
            _ if form.shows_orders => {
                widgets::scroll_area(ui, "orders", 270.0, |ui| show_orders(ui, hud, &market.orders))
            }
            Some(chosen) => market_item::show(ui, hud, chosen, form),
            None => show_search(ui, hud, market, form),
        }
    });
}

fn show_search(ui: &mut Ui, hud: &mut Hud, market: &MarketScreen, form: &mut MarketForm) {
    let (now, field) =
        (ui.input(|it| it.time), super::field(ui, &mut form.search, phrase!("Search"), 40));
    if field.changed() {
        form.typed_at = Some(now);
    } else if form.typed_at.take_if(|at| now > *at + TYPING_PAUSE).is_some() {
        hud.act(MarketAction::Search(form.search.clone()));
    }
    widgets::scroll_area(ui, "found", 244.0, |ui| {
        if market.found.is_empty() {
            ui.label(caption(ui, "Search for an item, or choose one in your pack."));
        }
        for &MarketListing { item, best_buy, best_sell, .. } in &market.found {
            let [buy, sell] =
                [best_buy, best_sell].map(|it| it.map_or("–".to_owned(), |it| ui.number(it)));
            let prices = phrase!("offered {buy}, asked {sell}", buy = buy, sell = sell);
            if widgets::row(ui, Item::name_of(item, hud.content), prices, false, true).clicked() {
                hud.act(MarketAction::Look(item));
            }
        }
    });
}

fn show_orders(ui: &mut Ui, hud: &mut Hud, orders: &[OrderView]) {
    if orders.is_empty() {
        ui.label(caption(ui, "You have no orders."));
    }
    for order in orders {
        let (title, fill) = match order.side {
            OrderSide::Buy => (phrase!("Buy {item} at {price}"), ui.palette().blue),
            OrderSide::Sell => (phrase!("Sell {item} at {price}"), ui.palette().green),
        };
        let title = title
            .with("item", phrase!(Item::name_of(order.item, hud.content)))
            .with("price", order.price);
        let progress = format!("{} / {}", ui.number(order.filled), ui.number(order.count));
        widgets::gauge(ui, title, progress, order.filled as f32 / order.count as f32, fill);
        ui.horizontal_wrapped(|ui| {
            if button_if(ui, !order.to_collect.is_empty(), phrase!("Collect")) {
                hud.act(MarketAction::Collect(order.number));
            }
            if order.is_open && button(ui, phrase!("Cancel")) {
                hud.act(MarketAction::Cancel(order.number));
            }
            let goods: Vec<_> =
                order.to_collect.iter().map(|&it| ui.tr(names::counted(it, hud.content))).collect();
            ui.label(egui::RichText::new(goods.join(", ")).small());
        });
    }
}
