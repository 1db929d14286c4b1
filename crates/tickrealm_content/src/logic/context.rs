use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;

/// What a list of effects is about, besides its subject. It can be saved, for effects that come later.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub struct EffectContext {
    /// Who caused the effects, and is credited with them. Without one, that is the subject.
    pub source: Option<EntityId>,
    /// The other party: who was aimed at, hit or talked to.
    pub target: Option<EntityId>,
    /// The tile that was aimed at. Without one, that is the subject's.
    pub tile: Option<Location>,
    /// The item that was used or aimed at.
    pub item: Option<ContextItem>,
    /// What formulas read as `event.NAME`.
    pub values: BTreeMap<String, DataValue>,
}

/// An item that someone carries or wears.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
pub struct ContextItem {
    /// Who has it.
    pub holder: EntityId,
    /// Whether it is in their equipment, and not in their inventory.
    pub is_worn: bool,
    /// Its slot there.
    pub slot: usize,
    /// Its id in content. If the slot holds something else, the item is gone.
    pub id: String,
    /// What its data was when its effects began to wait.
    #[serde(default)]
    pub mark: Option<u32>,
}

/// The items that a plan has taken out of their stacks, and where each went.
#[derive(Default)]
pub(super) struct MovedItems(pub(super) Vec<(ContextItem, ContextItem)>);

impl Command for MovedItems {
    type Out = ();

    fn apply(self, _: &mut World) {}
}

/// Lists the slots of an item's container that hold its kind, each with a hash of the data there.
#[derive(Resource, Clone, Copy)]
pub struct ItemMarks(pub fn(&World, &ContextItem) -> Vec<(usize, u32)>);

impl EffectContext {
    /// One with only a target.
    pub fn targeting(target: impl Into<Option<EntityId>>) -> Self {
        Self { target: target.into(), ..default() }
    }

    /// Notes what its item is like, before the context is kept for later.
    pub fn suspend(&mut self, world: &World) {
        if let Some((item, marks)) = self.item.as_mut().zip(world.get_resource::<ItemMarks>()) {
            item.mark =
                marks.0(world, item).into_iter().find(|it| it.0 == item.slot).map(|it| it.1);
        }
    }

    /// Finds the item of a [suspended](Self::suspend) context again. Another of its kind may be in its slot by now, and
    /// must not be taken for it.
    pub fn resume(&mut self, world: &World) {
        if let Some((item, marks)) = self.item.as_mut().zip(world.get_resource::<ItemMarks>()) {
            let alike = marks.0(world, item).into_iter().filter(|it| Some(it.1) == item.mark);
            item.slot =
                alike.map(|it| it.0).min_by_key(|&it| it != item.slot).unwrap_or(u16::MAX.into());
        }
    }

    /// Sets the [`source`](Self::source).
    #[must_use]
    pub fn with_source(self, source: impl Into<Option<EntityId>>) -> Self {
        Self { source: source.into(), ..self }
    }

    /// Sets the [`tile`](Self::tile).
    #[must_use]
    pub fn with_tile(self, tile: impl Into<Option<Location>>) -> Self {
        Self { tile: tile.into(), ..self }
    }

    /// Sets the [`item`](Self::item).
    #[must_use]
    pub fn with_item(self, item: impl Into<Option<ContextItem>>) -> Self {
        Self { item: item.into(), ..self }
    }

    /// Adds a number to the [`values`](Self::values).
    #[must_use]
    pub fn with_number(mut self, name: &str, number: impl Into<i64>) -> Self {
        self.values.insert(name.to_owned(), DataValue::Int(number.into()));
        self
    }

    /// Adds a text, such as an id, to the [`values`](Self::values).
    #[must_use]
    pub fn with_text(mut self, name: &str, text: &str) -> Self {
        self.values.insert(name.to_owned(), DataValue::Text(text.to_owned()));
        self
    }
}
