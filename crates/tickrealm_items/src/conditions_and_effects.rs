//! Conditions and effects about items.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::{FromFormula, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{ItemProperty, LootTable, prelude::*};

pub(crate) const CAUSE: Cause = Cause::new("effect");
/// The most items with data that one effect makes.
const MAX_UNIQUE_ITEMS: u32 = 100;

/// A number of items. One that is written out is at least 1.
#[derive(Clone, Copy, Deserialize)]
#[serde(transparent)]
struct Count(#[serde(deserialize_with = "crate::item::count")] u32);

impl Default for Count {
    fn default() -> Self {
        Self(1)
    }
}

impl From<Count> for FormulaValue {
    fn from(count: Count) -> Self {
        count.0.into()
    }
}

impl FromFormula for Count {
    fn from_formula(value: FormulaValue) -> Self {
        Self(u32::from_formula(value).min(Stack::MAX))
    }
}

/// A number of an item, as in `(item: "coins", count: 5)`. The count may be a formula.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ComputedAmount {
    /// Which item.
    item: Id<Item>,
    /// How many, as a formula. The default is 1.
    #[serde(default)]
    count: Formula<Count>,
}

/// Condition: the subject's inventory has at least that many of an item, as in `HasItem(item: "coins", count: 5)`. Bank
/// notes do not count, and the items' properties are ignored.
#[derive(Deserialize)]
#[serde(transparent)]
struct HasItem(ComputedAmount);

impl Condition for HasItem {
    fn holds_in(&self, scope: &Scope) -> bool {
        scope
            .subject()
            .get::<Inventory>()
            .is_some_and(|bag| bag.count(self.0.item) >= self.0.count.get(scope).0)
    }
}

/// Condition: the subject has the item anywhere, as in `Owns("cap")`: carried, worn, banked, or held for them until
/// they have room. Bank notes count.
#[derive(Deserialize)]
#[serde(transparent)]
struct Owns(Id<Item>);

impl Condition for Owns {
    fn holds(&self, _: &World, subject: EntityRef) -> bool {
        let containers = [
            subject.get().map(Inventory::container),
            subject.get().map(Equipment::container),
            subject.get().map(Bank::container),
            subject.get().map(ItemOverflow::container),
        ];
        containers.into_iter().flatten().flat_map(Container::stacks).any(|it| it.item == self.0)
    }
}

/// Condition: the subject wears or wields the item, as in `Wears("cap")`.
#[derive(Deserialize)]
#[serde(transparent)]
struct Wears(Id<Item>);

impl Condition for Wears {
    fn holds(&self, _: &World, subject: EntityRef) -> bool {
        subject.get::<Equipment>().is_some_and(|worn| worn.count(self.0) > 0)
    }
}

/// Effect: makes new items, as in `GiveItem(item: "coins", count: 5)`. `GiveItem` puts them in the subject's inventory,
/// and what does not fit is held for the player until they have room. `DropItem` puts them on the tile that was aimed
/// at, or else under the subject, and refuses if the ground has no room. If the subject is a player, only they see the
/// dropped items at first, as with loot.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GiveItem<const DROPS: bool> {
    /// Which item.
    item: Id<Item>,
    /// How many, as a formula. The default is 1.
    #[serde(default)]
    count: Formula<Count>,
    /// Property values for the new items, as formulas, such as `{"maker": "name"}`. If they differ from the item's
    /// usual values, the effect refuses to make more than 100.
    #[serde(default)]
    properties: BTreeMap<Id<ItemProperty>, Formula<FormulaValue>>,
}

impl<const DROPS: bool> Effect for GiveItem<DROPS> {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let (scope, mut data) = (plan.scope(), ItemData::default());
        for (&property, value) in &self.properties {
            data.set(self.item, property, value.get(&scope), scope.content());
        }
        let stack = Stack::new(self.item, self.count.get(&scope).0);
        if !data.is_empty() && stack.count > MAX_UNIQUE_ITEMS {
            return Err(Inventory::no_room());
        }
        if DROPS { put_down(plan, stack, data) } else { give(plan, stack, data) }
    }
}

/// Effect: rolls a loot table once, as in `GiveLoot("rat")`. `GiveLoot` hands the result to the subject as `GiveItem`
/// does. `DropLoot` puts it on the ground as `DropItem` does, and refuses if there is no room.
#[derive(Deserialize)]
#[serde(transparent)]
struct GiveLoot<const DROPS: bool>(Id<LootTable>);

impl<const DROPS: bool> Effect for GiveLoot<DROPS> {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let content = plan.world().resource::<Content>();

        let table = content.get::<LootTable>(self.0).ok_or_else(Refusal::unavailable)?;
        let stacks = table.roll(content, &mut plan.scope().dice());
        stacks.into_iter().try_for_each(|stack| {
            if DROPS { put_down(plan, stack, default()) } else { give(plan, stack, default()) }
        })
    }
}

/// On the tile that was aimed at, as a mob's loot falls: it is the subject's at first, if that is a player.
fn put_down(plan: &mut Plan, stack: Stack, data: ItemData) -> Verdict {
    let tile = Tile::from(plan.scope().tile().ok_or_else(Refusal::unavailable)?);
    let owner = plan.subject().get().copied().filter(|_| plan.subject().contains::<Player>());
    let terms = PileOwnership::new(owner, plan.world().resource::<ItemSettings>().loot_ticks);
    plan.transact(|items| {
        let goods = items.create(CAUSE, stack).with_data(data);
        let left = items.drop_near(goods, tile, terms);
        if left.stack().count > 0 {
            return Err(Refusal::new("There is no room here."));
        }
        items.destroy(CAUSE, left);
        Ok(())
    })
}

fn give(plan: &mut Plan, stack: Stack, data: ItemData) -> Verdict {
    let player = plan.subject().id();
    let overflows = plan.transact(|items| {
        let mut goods = items.create(CAUSE, stack).with_data(data);
        let fitting = items.put_what_fits(Inventory::of(player), &mut goods)?;
        items.put(ItemOverflow::of(player), goods).map(|()| fitting < stack.count)
    })?;
    if overflows {
        let name = Item::name_of(stack.item, plan.world().resource());
        let text =
            phrase!("{item} is being held for you until you have room.", item = phrase!(name));
        plan.then(move |subject| subject.resource_mut::<Outbox>().tell(player, text));
    }
    Ok(())
}

/// Effect: takes items from the subject's inventory, whatever their properties, as in
/// `TakeItem(item: "coins", count: 5)`. It refuses if there are too few, or if they are on offer in a trade.
#[derive(Deserialize)]
#[serde(transparent)]
struct TakeItem(ComputedAmount);

impl Effect for TakeItem {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let bag = Inventory::of(plan.subject().id());
        let stack = Stack::new(self.0.item, self.0.count.get(&plan.scope()).0);
        plan.transact(|items| items.consume(CAUSE, bag, stack))
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_condition::<HasItem>("HasItem")
        .declare_condition::<Owns>("Owns")
        .declare_condition::<Wears>("Wears")
        .declare_effect::<GiveItem<false>>("GiveItem")
        .declare_effect::<GiveItem<true>>("DropItem")
        .declare_effect::<GiveLoot<false>>("GiveLoot")
        .declare_effect::<GiveLoot<true>>("DropLoot")
        .declare_effect::<TakeItem>("TakeItem");
}
