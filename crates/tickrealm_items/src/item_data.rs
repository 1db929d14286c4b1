//! What makes one item differ from others of its kind, such as its charges or its maker's name.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::{prelude::*, wire::encode_into};
use xxhash_rust::xxh3::xxh3_64;

use crate::prelude::*;

/// The definition of something that items can have a value for.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct ItemProperty {
    /// What tooltips show beside its value.
    pub name: String,
}

impl ContentKind for ItemProperty {
    const NAME: &str = "item property";
}

impl Section for ItemProperty {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        check.translatable(&self.name);
    }
}

/// The values that a new item has for its properties, such as `{"wear": 100}`. Each is a number, a text, `true` or
/// `false`.
#[derive(Deserialize)]
#[serde(transparent)]
struct InitialProperties(BTreeMap<Id<ItemProperty>, FormulaValue>);

impl Section for InitialProperties {
    type Of = Item;
}

/// The properties in which one item differs from a new one. An item that has any keeps a slot to itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Reflect)]
#[serde(transparent)]
pub struct ItemData(BTreeMap<Id<ItemProperty>, DataValue>);

/// Its numbers are finite.
impl Eq for ItemData {}

impl ItemData {
    /// Whether the item is like a new one.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The value of `property` on an `item` with this data.
    pub fn get(
        &self,
        item: Id<Item>,
        property: Id<ItemProperty>,
        content: &Content,
    ) -> FormulaValue {
        let initial = || content.get::<InitialProperties>(item)?.0.get(&property).cloned();
        self.0.get(&property).cloned().map(FormulaValue::from).or_else(initial).into()
    }

    /// Changes the value of `property` on an `item` with this data.
    pub fn set(
        &mut self,
        item: Id<Item>,
        property: Id<ItemProperty>,
        value: FormulaValue,
        content: &Content,
    ) {
        self.0.remove(&property);
        let initial = self.get(item, property, content).into_data();
        self.0.extend(
            value.into_data().filter(|it| Some(it) != initial.as_ref()).map(|it| (property, it)),
        );
    }

    /// A hash that is the same after a restart, and never 0.
    pub(crate) fn lasting_hash(&self, content: &Content) -> u32 {
        let named: BTreeMap<_, _> =
            self.0.iter().map(|(&id, value)| (content.id_text(id), value)).collect();
        let mut bytes = Vec::new();
        encode_into(&named, &mut bytes);
        xxh3_64(&bytes) as u32 | 1
    }

    /// A line for each property that an `item` with this data has, such as "Charges: 3".
    pub fn describe(&self, item: Id<Item>, content: &Content) -> Vec<Phrase> {
        let lines = content.iter::<ItemProperty>().filter_map(|(id, property)| {
            let name = phrase!(&property.name);
            match self.get(item, id, content) {
                FormulaValue::Nothing | FormulaValue::Bool(false) => None,
                FormulaValue::Bool(true) => Some(name),
                value => {
                    Some(phrase!("{name}: {value}", name = name, value = value.into_phrase_value()))
                }
            }
        });
        lines.collect()
    }
}

/// One item that has data of its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
pub struct UniqueItem {
    /// Which kind of item.
    pub item: Id<Item>,
    /// How it differs from a new one.
    pub data: ItemData,
}

/// Names a [`UniqueItem`] in an action, by what it is and not by where it lies. So a player gets exactly what they saw,
/// or nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UniqueItemKey {
    item: Id<Item>,
    hash: u32,
}

impl UniqueItem {
    /// The key with which an action names it.
    pub fn key(&self) -> UniqueItemKey {
        let mut bytes = Vec::new();
        encode_into(&self.data, &mut bytes);
        UniqueItemKey { item: self.item, hash: xxh3_64(&bytes) as u32 }
    }

    /// It as a stack of one.
    pub fn stack(&self) -> Stack {
        Stack::new(self.item, 1)
    }
}

impl UniqueItemKey {
    /// Which kind of item.
    pub fn item(self) -> Id<Item> {
        self.item
    }

    /// The first slot of `container` that holds it.
    pub fn find_in(self, container: &Container) -> Verdict<usize> {
        let found = container.unique_items().find(|(_, it)| it.key() == self);
        found.map(|it| it.0).ok_or(Refusal::new("That is no longer there."))
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_content::<ItemProperty>("item_properties")
        .declare_fields::<ItemProperty>()
        .declare_section::<InitialProperties>("properties");
}
