//! Items that are outside every world.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::{prelude::*, wire::encode_into};

use crate::{Goods, prelude::*};

/// Items that are in no world, such as those in a parcel or a realm record. Notes turn into the items that they stand
/// for.
///
/// [`Transaction::export`] is the only way to make some, and [`Transaction::import`] the only way to bring it back.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
pub struct Cargo {
    slots: Vec<CargoSlot>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
struct CargoSlot {
    item: Id<Item>,
    /// 1 for an item with data.
    count: u32,
    data: Option<ItemData>,
}

/// How many there are of each item, with those that have data told apart.
#[derive(Debug, Default)]
pub struct CargoTally(BTreeMap<(Id<Item>, Vec<u8>), i64>);

impl CargoTally {
    /// Counts `cargo` in, or with a `sign` of -1 out.
    pub fn add(&mut self, cargo: &Cargo, sign: i64) {
        for CargoSlot { item, count, data } in &cargo.slots {
            let mut bytes = Vec::new();
            encode_into(data, &mut bytes);
            *self.0.entry((*item, bytes)).or_default() += sign * i64::from(*count);
        }
    }

    /// Whether as much was counted out as in.
    pub fn is_balanced(&self) -> bool {
        self.0.values().all(|&count| count == 0)
    }
}

impl Cargo {
    /// What the history calls items that are on their way into or out of a world.
    pub const PLACE: &str = "parcel";

    /// Whether it holds nothing.
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// How many slots it would fill in a bank.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// What it holds, slot by slot.
    pub fn iter(&self) -> impl Iterator<Item = (Stack, Option<&ItemData>)> {
        self.slots.iter().map(|it| (Stack::new(it.item, it.count), it.data.as_ref()))
    }

    /// How many of `item` it holds that have no data.
    pub fn count(&self, item: Id<Item>) -> u64 {
        self.slots
            .iter()
            .filter(|it| it.item == item && it.data.is_none())
            .map(|it| u64::from(it.count))
            .sum()
    }

    /// Adds all of `other`.
    pub fn add(&mut self, other: Self) {
        other.slots.into_iter().for_each(|it| self.push(it));
    }

    /// Takes out up to `most` of `item`, of those that have no data.
    #[must_use]
    pub fn take(&mut self, item: Id<Item>, mut most: u64) -> Self {
        let mut taken = Self::default();
        for slot in self.slots.iter_mut().rev().filter(|it| it.item == item && it.data.is_none()) {
            let count = most.min(slot.count.into()) as u32;
            (slot.count, most) = (slot.count - count, most - u64::from(count));
            taken.push(CargoSlot { item, count, data: None });
        }
        self.slots.retain(|it| it.count > 0);
        taken
    }

    /// Takes out the item with data that `key` names, if it is there.
    #[must_use]
    pub fn take_unique(&mut self, key: crate::UniqueItemKey) -> Self {
        let is_meant = |it: &CargoSlot| {
            it.data
                .clone()
                .is_some_and(|data| crate::UniqueItem { item: it.item, data }.key() == key)
        };
        let at = self.slots.iter().position(is_meant);
        Self { slots: at.map(|at| self.slots.remove(at)).into_iter().collect() }
    }

    pub(crate) fn from_goods(goods: Goods) -> Self {
        let (mut cargo, item) = (Self::default(), goods.stack.item);
        cargo.push(CargoSlot { item, count: goods.plain_count(), data: None });
        goods
            .data
            .into_iter()
            .for_each(|data| cargo.push(CargoSlot { item, count: 1, data: Some(data) }));
        cargo
    }

    fn push(&mut self, mut new: CargoSlot) {
        for slot in self
            .slots
            .iter_mut()
            .filter(|it| it.item == new.item && it.data.is_none() && new.data.is_none())
        {
            let count = new.count.min(Stack::MAX.saturating_sub(slot.count));
            (slot.count, new.count) = (slot.count + count, new.count - count);
        }
        self.slots.extend((new.count > 0).then_some(new));
    }
}
