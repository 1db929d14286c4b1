//! Numbers the offers that replies show.
//!
//! A number stands for the action as it was shown. So accepting a trade whose terms have since changed is refused.

use std::collections::{HashMap, VecDeque};

use bevy::prelude::*;
use serde_json::Value;
use tickrealm::{items::Shop, prelude::*};

use super::marking::Marker;
use crate::commands::agent::view::offer;

const MAX_REMEMBERED: usize = 4_096;
/// Actions whose offers have a count or a price that an agent may want to change.
const ADJUSTABLE: [&str; 5] =
    ["items.shop", "items.bank", "items.trade", "skills.make", "social.market"];

#[derive(Default)]
pub(super) struct Offers {
    /// The name and arguments of each action, oldest first.
    shown: VecDeque<(String, Value)>,
    numbers: HashMap<(String, Value), u64>,
    forgotten: u64,
}

impl Offers {
    /// `[7] LABEL`, with the offer's arguments if an agent may need to change them.
    pub(super) fn show(&mut self, offer: &Value, label: &str, marker: &Marker) -> String {
        let (action, args) = (offer["action"].as_str().unwrap_or_default(), &offer["args"]);
        let number = self.number((action.to_owned(), args.clone()));
        let written = args.to_string();
        let is_adjustable = (ADJUSTABLE.contains(&action) && written.contains(['[', '{']))
            || Self::has_blanks(args)
            || (action == "screens.press" && !written.contains("\"fields\":{}"));
        match is_adjustable {
            true => format!("[{number}] {label} {}", marker.arguments(args)),
            false => format!("[{number}] {label}"),
        }
    }

    /// Whether the arguments of an offer have an example that must be replaced.
    pub(super) fn has_blanks(args: &Value) -> bool {
        let written = args.to_string();
        [r#""NAME""#, r#""TEXT""#].iter().any(|it| written.contains(it))
    }

    fn number(&mut self, action: (String, Value)) -> u64 {
        if let Some(&number) = self.numbers.get(&action) {
            return number;
        }
        if self.shown.len() == MAX_REMEMBERED {
            self.shown.pop_front().map(|it| self.numbers.remove(&it));
            self.forgotten += 1;
        }
        self.shown.push_back(action.clone());
        let number = self.forgotten + self.shown.len() as u64;
        self.numbers.insert(action, number);
        number
    }

    pub(super) fn get(&self, number: u64) -> Result<(String, Value), String> {
        let index = number.checked_sub(self.forgotten + 1).and_then(|it| usize::try_from(it).ok());
        let found = index.and_then(|it| self.shown.get(it)).cloned();
        found.ok_or_else(|| {
            format!("There is no offer {number}. `list_actions` shows the present ones.")
        })
    }

    /// Entities have other ids in another world.
    pub(super) fn forget_all(&mut self) {
        *self = Self { forgotten: self.forgotten + self.shown.len() as u64, ..default() };
    }
}

/// What an open shop, bank or trade lets a player do with the stack in `slot`, of which it carries `total`.
pub(super) fn screen_offer(world: &World, me: EntityRef, slot: usize, total: u32) -> Option<Value> {
    let (content, item) = (world.resource::<Content>(), me.get::<Inventory>()?.get(slot)?.item);
    let held = InventoryItem { slot, item };
    if let Some(screen) = me.get::<ShopScreen>() {
        let shop = content.get::<Shop>(screen.shop)?;
        let price = shop.pays(item, screen.count(item), content)?.next()?;
        Some(offer(world, &format!("Sell for {price}"), ShopAction::Sell(held, 1)))
    } else if me.contains::<BankScreen>() {
        Some(offer(world, "Deposit", BankAction::Deposit(held, total)))
    } else {
        me.get::<Trading>().map(|_| offer(world, "Offer", TradeAction::Offer(held, total)))
    }
}

/// The price and stock of what `offer` buys, if it is a shop's.
pub(super) fn price(content: &Content, me: EntityRef, offer: &Value) -> Option<String> {
    let screen = me.get::<ShopScreen>().filter(|_| offer["action"] == "items.shop")?;
    let args = &offer["args"];
    let item = content.id(args["Buy"][0].as_str().or(args["BuyUnique"]["item"].as_str())?)?;
    let (shop, stock) = (content.get::<Shop>(screen.shop)?, screen.count(item));
    let price = shop.asks(item, stock, content).next();
    Some(price.map_or(" (sold out)".to_owned(), |it| format!(" for {it} ({stock} in stock)")))
}

/// Taking off each thing that is worn, and taking back what is on offer in a trade.
pub(super) fn undoing_offers(world: &World, me: EntityRef) -> Vec<Value> {
    let content = world.resource::<Content>();
    let name = |stack: Stack| Item::name_of(stack.item, content);
    let worn = EquipmentSlot::shown(content).into_iter().filter_map(|(slot, _)| {
        let stack = me.get::<Equipment>()?.worn(slot)?;
        Some(offer(world, &format!("Take off {}", name(stack)), Unequip(slot)))
    });
    let traded = me.get::<Trading>().into_iter().flat_map(|it| &it.offer);
    let traded = traded
        .map(|&it| offer(world, &format!("Take back {}", name(it)), TradeAction::Retract(it)));
    traded.chain(worn).collect()
}
