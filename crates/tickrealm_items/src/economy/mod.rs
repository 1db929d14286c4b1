//! Banks, shops and trade between players.

mod bank;
mod prices;
mod review;
mod shop;
mod trade;

use bevy::prelude::*;

pub use self::{
    bank::{Bank, BankAction, BankScreen},
    prices::Prices,
    shop::{Shop, ShopAction, ShopScreen},
    trade::{TradeAction, TradeStep, Trading},
};

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((bank::plugin, shop::plugin, trade::plugin));
}
