//! The market's page about one item: its best orders, its past prices, and a new order.

use bevy::prelude::default;
use bevy_egui::egui::{self, Align2, DragValue, FontId, Sense, Ui, pos2, vec2};
use tickrealm_core::prelude::*;
use tickrealm_items::prelude::*;
use tickrealm_social::{DayPrices, ItemMarket, prelude::*};

use super::{button, button_if, market::MarketForm};
use crate::{prelude::*, widgets::caption};

const CHART_HEIGHT: f32 = 56.0;

pub(super) fn show(ui: &mut Ui, hud: &mut Hud, market: &ItemMarket, form: &mut MarketForm) {
    ui.horizontal(|ui| {
        if button(ui, phrase!("Back")) {
            hud.act(MarketAction::Search(form.search.clone()));
        }
        let name = egui::RichText::new(ui.tr(Item::name_of(market.item, hud.content)))
            .color(ui.palette().accent);
        ui.add(egui::Label::new(name).truncate());
    });
    show_order(ui, hud, market, form);
    ui.separator();
    ui.columns_const(|[buys, sells]| {
        for (ui, title, levels) in [
            (buys, phrase!("Buyers offer"), &market.buys),
            (sells, phrase!("Sellers ask"), &market.sells),
        ] {
            ui.label(caption(ui, title));
            if levels.is_empty() {
                ui.label("–");
            }
            for &(price, count) in levels {
                ui.label(ui.tr(phrase!("{count} at {price}", count = count, price = price)));
            }
        }
    });
    if let Some(price) = market.last_price {
        ui.label(caption(
            ui,
            phrase!("Last sold for {price}. The mean price of each day:", price = price),
        ));
        show_history(ui, &market.history);
    }
}

fn show_order(ui: &mut Ui, hud: &mut Hud, market: &ItemMarket, form: &mut MarketForm) {
    let (settings, item) = (hud.world.resource::<MarketSettings>(), market.item);
    // Prices come a moment after the item does.
    if form.order_for != Some((item, true)) {
        let known =
            market.sells.first().or(market.buys.first()).map(|it| it.0).or(market.last_price);
        (form.order_for, form.count, form.price) = (
            Some((item, false)),
            1,
            known.or(hud.content.get::<Item>(item).map(|it| it.value)).unwrap_or(1).max(1),
        );
    }
    ui.horizontal_wrapped(|ui| {
        for (label, value) in
            [(phrase!("How many"), &mut form.count), (phrase!("Price each"), &mut form.price)]
        {
            ui.label(caption(ui, label));
            if ui
                .add(DragValue::new(value).range(1..=Stack::MAX))
                .on_hover_text(ui.tr("Click to type a number"))
                .changed()
            {
                form.order_for = Some((item, true));
            }
        }
    });
    let carried = |item| {
        let (bag, plain) = (hud.player.get::<Inventory>(), Stack::new(item, 1));
        bag.map_or(0, |it| {
            u64::from(it.count_plain(plain))
                + u64::from(it.count_plain(Stack { noted: true, ..plain }))
        })
    };
    let (count, price) = (form.count, form.price);
    let (total, tax) = (
        u64::from(count) * u64::from(price),
        u64::from(count) * u64::from(settings.tax(item, price, hud.content)),
    );
    let (can_buy, can_sell) = (
        settings.currency(hud.content).map_or(0, carried) >= total,
        carried(item) >= u64::from(count),
    );
    ui.horizontal_wrapped(|ui| {
        let sell = if tax == 0 {
            phrase!("Sell for {total}")
        } else {
            phrase!("Sell for {total} after tax")
        };
        for (is_possible, label, action) in [
            (
                can_buy,
                phrase!("Buy for {total}", total = total),
                MarketAction::Buy(item, count, price),
            ),
            (can_sell, sell.with("total", total - tax), MarketAction::Sell(item, count, price)),
        ] {
            if button_if(ui, is_possible, label) {
                hud.act(action);
                (form.shows_orders, form.order_for) = (true, default());
            }
        }
    });
}

fn show_history(ui: &mut Ui, days: &[DayPrices]) {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), CHART_HEIGHT), Sense::hover());
    let (painter, palette, highest) =
        (ui.painter(), ui.palette(), days.iter().map(|it| it.mean()).max().unwrap_or(1).max(1));
    painter.rect_filled(rect, 3, palette.sunken);
    let scale = painter.text(
        rect.left_top() + vec2(4.0, 2.0),
        Align2::LEFT_TOP,
        ui.number(highest),
        FontId::proportional(11.0),
        palette.dim_text,
    );
    let plot = rect.shrink(4.0).with_min_x(scale.right() + 6.0);
    let width = plot.width() / days.len().max(10) as f32;
    for (before, day) in days.iter().rev().enumerate() {
        let (right, top) = (
            plot.right() - before as f32 * width,
            plot.bottom() - plot.height() * day.mean() as f32 / highest as f32,
        );
        let bar =
            egui::Rect::from_min_max(pos2(right - width + 2.0, top), pos2(right, plot.bottom()));
        painter.rect_filled(bar, 1, palette.blue);
        if response.hover_pos().is_some_and(|at| bar.x_range().contains(at.x)) {
            response.clone().on_hover_text(ui.tr(phrase!(
                "{count} sold, from {low} to {high}",
                count = day.units,
                low = day.low,
                high = day.high
            )));
        }
    }
}
