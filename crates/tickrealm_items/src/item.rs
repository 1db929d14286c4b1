use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

/// The definition of an item.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Item {
    /// What players see it called.
    pub name: String,
    /// What players are told when they examine it.
    #[serde(default)]
    pub examine: String,
    /// Its worth. Shops work out prices from it, and a player who dies keeps their most valuable items.
    #[serde(default)]
    pub value: u32,
    /// Whether many fit in one slot, up to 2,147,483,647.
    #[serde(default)]
    pub stackable: bool,
    /// Whether it can pass to another player or a shop. Default true.
    #[serde(default = "yes")]
    pub tradeable: bool,
    /// The weight of one, which makes running cost more energy. Stackable items and bank notes weigh nothing.
    #[serde(default)]
    pub grams: u32,
}

fn yes() -> bool {
    true
}

impl Item {
    /// The name of `item`, for a message.
    pub fn name_of(item: Id<Self>, content: &Content) -> &str {
        content.get::<Self>(item).map_or(translatable("Unknown item"), |item| &item.name)
    }

    /// Whether it can be withdrawn from a bank as notes.
    pub fn has_note(&self) -> bool {
        self.tradeable && !self.stackable
    }
}

impl ContentKind for Item {
    const NAME: &str = "item";
}

impl Section for Item {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        check.translatable(&self.name);
        check.translatable(&self.examine);
    }
}

/// Some number of one item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
pub struct Stack {
    /// Which item.
    pub item: Id<Item>,
    /// How many.
    pub count: u32,
    /// Whether these are bank notes, which stack but cannot be used.
    pub noted: bool,
}

impl Stack {
    /// The most that one slot holds.
    pub const MAX: u32 = i32::MAX as u32;

    /// `count` of the item, not noted.
    pub const fn new(item: Id<Item>, count: u32) -> Self {
        Self { item, count, noted: false }
    }

    /// The same stack with another count.
    #[must_use]
    pub const fn with_count(self, count: u32) -> Self {
        Self { count, ..self }
    }

    /// Whether both are the same item in the same form (noted or not).
    pub fn is_like(self, other: Self) -> bool {
        self.item == other.item && self.noted == other.noted
    }

    /// Whether any number of it fit in one inventory slot.
    pub fn stacks(self, content: &Content) -> bool {
        self.noted || content.get::<Item>(self.item).is_some_and(|item| item.stackable)
    }

    /// Whether it can pass to another player or a shop.
    pub fn is_tradeable(self, content: &Content) -> bool {
        content.get::<Item>(self.item).is_some_and(|item| item.tradeable)
    }
}

/// A number of an item, as in `(item: "coins", count: 5)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Amount {
    /// Which item.
    pub item: Id<Item>,
    /// How many, from 1 to 2,147,483,647.
    #[serde(default = "one", deserialize_with = "count")]
    pub count: u32,
}

fn one() -> u32 {
    1
}

pub(crate) fn count<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    let count = u32::deserialize(deserializer)?;
    if (1..=Stack::MAX).contains(&count) {
        Ok(count)
    } else {
        let message = format!("`count` must be from 1 to {}, not {count}", Stack::MAX);
        Err(serde::de::Error::custom(message))
    }
}

impl From<Amount> for Stack {
    fn from(amount: Amount) -> Self {
        Self::new(amount.item, amount.count)
    }
}
