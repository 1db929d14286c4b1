use std::collections::BTreeMap;

use bevy::{
    ecs::{component::Mutable, world::FilteredEntityRef},
    prelude::*,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{Holder, UniqueItem, ledger, prelude::*};

/// Slots that hold items. Only a [`Transaction`] changes one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
pub struct Container {
    /// Trailing empty slots are not stored.
    slots: Vec<Option<Stack>>,
    capacity: u16,
    stacks_everything: bool,
    /// The data of the items that have any, by slot. Each is alone in its slot.
    #[serde(default)]
    data: BTreeMap<usize, ItemData>,
}

impl Container {
    /// Empty, with `capacity` slots.
    pub const fn new(capacity: u16) -> Self {
        Self { slots: Vec::new(), capacity, stacks_everything: false, data: BTreeMap::new() }
    }

    /// Empty, with `capacity` slots, in each of which any item stacks, as in a bank.
    pub const fn stacking(capacity: u16) -> Self {
        Self { slots: Vec::new(), capacity, stacks_everything: true, data: BTreeMap::new() }
    }

    /// How many slots it has.
    pub fn capacity(&self) -> usize {
        self.capacity.into()
    }

    /// What is in `slot`.
    pub fn get(&self, slot: usize) -> Option<Stack> {
        *self.slots.get(slot)?
    }

    /// The data of the item in `slot`, if it has any.
    pub fn data(&self, slot: usize) -> Option<&ItemData> {
        self.data.get(&slot)
    }

    /// Each slot whose item has data of its own, with that item.
    pub fn unique_items(&self) -> impl Iterator<Item = (usize, UniqueItem)> {
        let unique = |(&slot, data): (&usize, &ItemData)| {
            Some((slot, UniqueItem { item: self.get(slot)?.item, data: data.clone() }))
        };
        self.data.iter().filter_map(unique)
    }

    /// Like [`iter`](Self::iter), without the items that have data.
    pub fn iter_plain(&self) -> impl Iterator<Item = (usize, Stack)> {
        self.iter().filter(|(slot, _)| !self.data.contains_key(slot))
    }

    /// Like [`count_like`](Self::count_like), without the items that have data.
    pub fn count_plain(&self, sample: Stack) -> u32 {
        let alike = self.iter_plain().filter(|(_, stack)| stack.is_like(sample));
        alike.fold(0, |sum, (_, stack)| sum.saturating_add(stack.count))
    }

    /// Each filled slot, with what is in it.
    pub fn iter(&self) -> impl Iterator<Item = (usize, Stack)> {
        (0..).zip(&self.slots).filter_map(|(slot, stack)| Some((slot, (*stack)?)))
    }

    /// What it holds, slot by slot.
    pub fn stacks(&self) -> impl Iterator<Item = Stack> {
        self.slots.iter().flatten().copied()
    }

    /// Whether it holds nothing.
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// How many slots are empty.
    pub fn free_slots(&self) -> usize {
        self.capacity().saturating_sub(self.stacks().count())
    }

    /// How many of `item` it holds, not counting notes.
    pub fn count(&self, item: Id<Item>) -> u32 {
        self.count_like(Stack::new(item, 1))
    }

    /// How many it holds of the same item as `sample`, in the same form (noted or not).
    pub fn count_like(&self, sample: Stack) -> u32 {
        let alike = self.stacks().filter(|stack| stack.is_like(sample));
        alike.fold(0, |sum, stack| sum.saturating_add(stack.count))
    }

    /// The first slot that holds the same item as `sample`, in the same form (noted or not) and with no data.
    pub fn find(&self, sample: Stack) -> Option<usize> {
        self.iter_plain().find(|(_, stack)| stack.is_like(sample)).map(|(slot, _)| slot)
    }

    /// How many more like `sample` would fit.
    pub fn room_for(&self, sample: Stack, content: &Content) -> u32 {
        if !self.would_stack(sample, content) {
            return self.free_slots() as u32;
        }
        match self.find(sample).and_then(|slot| self.get(slot)) {
            Some(held) => Stack::MAX.saturating_sub(held.count),
            None if self.free_slots() > 0 => Stack::MAX,
            None => 0,
        }
    }

    pub(crate) fn would_stack(&self, sample: Stack, content: &Content) -> bool {
        self.stacks_everything || sample.stacks(content)
    }

    pub(crate) fn first_free(&self) -> usize {
        self.slots.iter().position(Option::is_none).unwrap_or(self.slots.len())
    }

    pub(crate) fn grow(&mut self, capacity: u16) {
        self.capacity = self.capacity.max(capacity);
    }

    pub(crate) fn all_data(&self) -> &BTreeMap<usize, ItemData> {
        &self.data
    }

    pub(crate) fn without_data(&self) -> Self {
        Self { slots: self.slots.clone(), data: BTreeMap::new(), ..*self }
    }

    /// Takes up to `most` out of `slot`, which holds `held`. Returns how many, and their data.
    pub(crate) fn take(&mut self, slot: usize, held: Stack, most: u32) -> (u32, Option<ItemData>) {
        let count = most.min(held.count);
        self.set(slot, held.with_count(held.count - count));
        (count, if count > 0 { self.data.remove(&slot) } else { None })
    }

    /// Puts one item with data in an empty slot.
    pub(crate) fn set_unique(&mut self, slot: usize, item: Id<Item>, data: ItemData) {
        self.set(slot, Stack::new(item, 1));
        self.data.insert(slot, data);
    }

    /// A count of 0 empties the slot.
    pub(crate) fn set(&mut self, slot: usize, stack: Stack) {
        if slot >= self.slots.len() {
            self.slots.resize(slot + 1, None);
        }
        self.slots[slot] = (stack.count > 0).then_some(stack);
        while self.slots.pop_if(|last| last.is_none()).is_some() {}
    }
}

/// A component that is a [`Container`] of items. Declare it with [`DeclareContainer`].
pub trait Holds: Component<Mutability = Mutable> + Sized {
    /// What the history calls it. By default that is its key, without the prefix.
    const PLACE: Option<&'static str> = None;

    /// Its container.
    fn container(&self) -> &Container;

    /// Its container, for a transaction to replace. Changing it otherwise fails the [`audit`](crate::audit).
    fn container_mut(&mut self) -> &mut Container;

    /// Whether a transaction may leave the container on `owner` holding `after`. By default it may.
    fn permits(_owner: FilteredEntityRef, _after: &Container) -> Verdict {
        Ok(())
    }

    /// The refusal for something that does not fit.
    fn no_room() -> Refusal {
        Refusal::new("There is not enough room for that.")
    }

    /// Called on `owner` when a transaction has changed its container.
    fn after_change(_owner: EntityWorldMut) {}

    /// A handle to this container on `entity`, for use in a transaction.
    fn of(entity: Entity) -> Holder {
        Holder::new::<Self>(entity)
    }
}

/// Implements [`Holds`] for a type of this crate, given the field that is its container.
macro_rules! holds {
    ($holder:ty, $field:tt $(, $($methods:tt)+)?) => {
        impl $crate::Holds for $holder {
            fn container(&self) -> &$crate::Container {
                &self.$field
            }

            fn container_mut(&mut self) -> &mut $crate::Container {
                &mut self.$field }

            $($($methods)+)?
        }
    };
}
pub(crate) use holds;

/// Declares components that hold items.
pub trait DeclareContainer {
    /// Declares `C` as state that is replicated to `audience`, and has the [`Ledger`] count its items.
    fn declare_container<C: Holds + Serialize + DeserializeOwned>(
        &mut self,
        key: &'static str,
        audience: Audience,
    ) -> &mut Self;
}

impl DeclareContainer for App {
    fn declare_container<C: Holds + Serialize + DeserializeOwned>(
        &mut self,
        key: &'static str,
        audience: Audience,
    ) -> &mut Self {
        ledger::track_container::<C>(self, key);
        self.declare_shared_state::<C>(key, audience)
    }
}
