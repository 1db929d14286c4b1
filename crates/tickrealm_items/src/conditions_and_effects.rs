//! Conditions and effects about items.

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::prelude::*;

const CAUSE: Cause = Cause::new("effect");

#[derive(Deserialize)]
#[serde(transparent)]
struct HasItem(Amount);

impl Condition for HasItem {
    fn holds(&self, _: &World, subject: EntityRef) -> bool {
        subject.get::<Inventory>().is_some_and(|bag| bag.count(self.0.item) >= self.0.count)
    }
}

/// Condition: the item, noted or not, is in the inventory, equipment, bank or overflow.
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

#[derive(Deserialize)]
#[serde(transparent)]
struct Wears(Id<Item>);

impl Condition for Wears {
    fn holds(&self, _: &World, subject: EntityRef) -> bool {
        subject.get::<Equipment>().is_some_and(|worn| worn.count(self.0) > 0)
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
struct GiveItem(Amount);

impl Effect for GiveItem {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let player = plan.subject().id();
        let overflows = plan.transact(|items| {
            let goods = items.create(CAUSE, self.0);
            let room = items.room(Inventory::of(player), goods.stack())?;
            items.give(player, goods).map(|()| room < self.0.count)
        })?;
        if overflows {
            let name = Item::name_of(self.0.item, plan.world().resource());
            let text =
                phrase!("{item} is being held for you until you have room.", item = phrase!(name));
            plan.then(move |subject| subject.resource_mut::<Outbox>().tell(player, text));
        }
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(transparent)]
struct TakeItem(Amount);

impl Effect for TakeItem {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let bag = Inventory::of(plan.subject().id());
        plan.transact(|items| items.consume(CAUSE, bag, self.0))
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_condition::<HasItem>("HasItem")
        .declare_condition::<Owns>("Owns")
        .declare_condition::<Wears>("Wears")
        .declare_effect::<GiveItem>("GiveItem")
        .declare_effect::<TakeItem>("TakeItem");
}
