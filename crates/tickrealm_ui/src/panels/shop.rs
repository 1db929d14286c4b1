use bevy::prelude::*;
use bevy_egui::egui::{Align2, Sense, Ui, vec2};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_items::{Shop, prelude::*};

use crate::{
    prelude::*,
    widgets::{self, Quantity, caption, heading},
};

pub(super) fn plugin(app: &mut App) {
    app.declare_item_choices::<ShopScreen>(|hud, held, stack| {
        let verbs = [phrase!("verb" => "Sell {count}"), phrase!("verb" => "Sell all")];
        Quantity::choices(hud, verbs, stack, |count| ShopAction::Sell(held, count))
    });
    app.declare_panel(Panel::screen("ui.shop", "Shows a shop.").with_inventory(), show);
}

fn show(ui: &mut Ui, hud: &mut Hud, screen: &ShopScreen) {
    let Some(shop) = hud.content.get::<Shop>(screen.shop) else { return };
    let balance = hud.player.get::<Inventory>().map_or(0, |bag| bag.count(shop.currency));
    let currency = phrase!(Item::name_of(shop.currency, hud.content));
    ui.set_width(ui.screen_width(445.0));
    ui.label(heading(ui, &shop.name));
    let help = match ui.is_touch_layout() {
        true => phrase!("Tap here to buy, or in your pack to sell. You have {count} {currency}."),
        false => {
            phrase!("Click here to buy, or in your pack to sell. You have {count} {currency}.")
        }
    };
    let help = help.with("count", balance).with("currency", currency.clone());
    ui.label(caption(ui, help));
    widgets::scroll_area(ui, "shelves", 188.0, |ui| {
        widgets::grid(ui, 8, screen.lines(), |ui, (stack, unique)| {
            let response = widgets::slot(ui, hud, Some(stack), Sense::click());
            let price = shop
                .asks(stack.item, screen.count(stack.item), hud.content)
                .next()
                .filter(|_| stack.count > 0);
            if let Some(price) = price {
                let palette = ui.palette().on_black();
                let color = if price <= u64::from(balance) { palette.good } else { palette.bad };
                widgets::outlined_text(
                    ui.painter(),
                    response.rect.right_bottom() - vec2(2.0, 0.0),
                    Align2::RIGHT_BOTTOM,
                    ui.number(price),
                    11.0,
                    color,
                );
            }
            let remark = price.map_or(phrase!("Sold out"), |price| {
                phrase!("Costs {count} {currency}", count = price, currency = currency.clone())
            });
            widgets::unique_item_actions(
                &response,
                hud,
                stack,
                unique.map(|it| &it.data),
                Some(remark),
                |hud| {
                    if let Some(item) = unique {
                        let (verb, name) = (
                            phrase!("verb" => "Buy {count}", count = 1),
                            Item::name_of(item.item, hud.content),
                        );
                        return vec![Choice::action(verb, name, ShopAction::BuyUnique(item.key()))];
                    }
                    Quantity::choices(
                        hud,
                        [phrase!("verb" => "Buy {count}"), phrase!("verb" => "Buy all")],
                        stack,
                        |count| ShopAction::Buy(stack.item, count),
                    )
                },
            );
        });
    });
    ui.horizontal_wrapped(|ui| Quantity::picker(ui, hud));
}

pub(super) fn selling_price(screen: &ShopScreen, stack: Stack, content: &Content) -> Phrase {
    let stock = screen.count(stack.item);
    let offer = content.get::<Shop>(screen.shop).and_then(|shop| {
        let price = shop.pays(stack.item, stock, content)?.next()?;
        let currency = phrase!(Item::name_of(shop.currency, content));
        Some(phrase!("Sells for {count} {currency}", count = price, currency = currency))
    });
    offer.unwrap_or_else(|| phrase!("This shop does not buy it"))
}
