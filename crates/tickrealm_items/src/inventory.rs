use bevy::{ecs::world::FilteredEntityRef, prelude::*};
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::RunLoad;

use crate::{container::holds, prelude::*};

/// What a character carries.
#[derive(Component, Clone, Debug, PartialEq, Eq, Deref, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct Inventory(Container);
impl Holds for Inventory {
    fn container(&self) -> &Container {
        &self.0
    }

    fn container_mut(&mut self) -> &mut Container {
        &mut self.0
    }

    fn permits(player: FilteredEntityRef, after: &Container) -> Verdict {
        match player.get::<Trading>().is_none_or(|it| it.is_covered_by(after)) {
            true => Ok(()),
            false => Err(Refusal::new("That is on offer in a trade.")),
        }
    }

    fn no_room() -> Refusal {
        Refusal::new("There is not enough room in your inventory.")
    }
}

impl Inventory {
    /// An empty one.
    pub const fn with_slots(slots: u16) -> Self {
        Self(Container::new(slots))
    }
}

/// Items that did not fit in a player's inventory. They are safe here until the player uses [`Reclaim`].
#[derive(Component, Clone, Debug, PartialEq, Eq, Deref, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
pub struct ItemOverflow(Container);
holds!(ItemOverflow, 0);

/// Action: move what fits from the [`ItemOverflow`] to the inventory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reclaim;

/// Action: swap the contents of two inventory slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SwapSlots {
    /// What is dragged.
    pub from: InventoryItem,
    /// Where to.
    pub to: usize,
}

/// The items that a new character starts with.
#[derive(Default, Deserialize)]
#[serde(default)]
struct StartingKit {
    /// What a new character has in their inventory, such as `[(item: "bread", count: 3)]`.
    carries: Vec<Amount>,
    /// What a new character wears. Each item needs `equip`.
    wears: Vec<Amount>,
    /// What a new character has in their bank.
    banked: Vec<Amount>,
}

impl Section for StartingKit {
    type Of = Blueprint;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        for worn in &self.wears {
            let content = check.content();
            if content.get::<Item>(worn.item).is_some()
                && content.get::<Equippable>(worn.item).is_none()
            {
                let id = content.id_text(worn.item);
                check.fail("wears", format!("`{id}` has no `equip`, so it cannot be worn"));
            }
        }
    }

    fn spawn(&self, entity: &mut EntityWorldMut, content: &Content) {
        if !entity.contains::<Player>() {
            return;
        }
        let (player, settings) = (entity.id(), *entity.resource::<ItemSettings>());
        entity.insert((
            Inventory::with_slots(settings.inventory_slots),
            Equipment::default(),
            Bank::with_slots(settings.bank_slots),
            ItemOverflow(Container::stacking(u16::MAX)),
        ));
        Equipment::make_room(entity, content);
        let given = entity
            .world_scope(|world| world.transact(|items| self.give_to(items, player, content)));
        if let Err(refusal) = given {
            error!("a new character's kit does not fit, and was not given: {refusal}");
        }
    }
}

impl StartingKit {
    fn give_to(&self, items: &mut Transaction, player: Entity, content: &Content) -> Verdict {
        const CAUSE: Cause = Cause::new("starting kit");
        for &amount in &self.carries {
            let goods = items.create(CAUSE, amount);
            items.give(player, goods)?;
        }
        for &amount in &self.wears {
            let equippable =
                content.get::<Equippable>(amount.item).ok_or_else(Refusal::unavailable)?;
            let goods = items.create(CAUSE, amount);
            items.put_slot(Equipment::of(player), equippable.slot.index(), goods)?;
        }
        for &amount in &self.banked {
            items.produce(CAUSE, Bank::of(player), amount)?;
        }
        Ok(())
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_fields::<StartingKit>()
        .declare_container::<Inventory>("items.inventory", Audience::Owner)
        .refresh_formulas_on::<Inventory>()
        .declare_container::<ItemOverflow>("items.overflow", Audience::Owner)
        .declare_action("items.swap_slots", "Rearranges the inventory.", swap_slots)
        .declare_action(
            "items.reclaim",
            "Moves items from the overflow to the inventory, as far as they fit.",
            reclaim,
        )
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "items.weigh",
                "Adds up the weight that each player carries and wears.",
            )
            .priority(50),
            update_run_load,
        );
}

fn swap_slots(
    In(request): In<Request<SwapSlots>>,
    mut items: ItemTransactions,
    inventories: Query<&Inventory>,
) -> Verdict {
    let (SwapSlots { from, to }, bag) = (request.action, Inventory::of(request.player));
    from.confirm_in(inventories.get(request.player).ok())?;
    items.transact(|items| {
        let dragged = items.take_slot(bag, from.slot, u32::MAX)?;
        if let Ok(displaced) = items.take_slot(bag, to, u32::MAX) {
            items.put_slot(bag, from.slot, displaced)?;
        }
        items.put_slot(bag, to, dragged)
    })
}

fn reclaim(
    In(Request { player, .. }): In<Request<Reclaim>>,
    mut items: ItemTransactions,
) -> Verdict {
    let (held, bag) = (ItemOverflow::of(player), Inventory::of(player));
    items.transact_for(Cause::new("reclaimed"), |items| {
        let content = items.content();
        let outcome =
            items.transfer_where(held, bag, false, |it| content.get::<Item>(it.item).is_some());
        outcome.unwrap_or(Err(Refusal::new("There is nothing that you can reclaim.")))
    })
}

fn update_run_load(
    mut players: Query<
        (&Inventory, &Equipment, &mut RunLoad),
        Or<(Changed<Inventory>, Changed<Equipment>)>,
    >,
    content: Res<Content>,
) {
    for (inventory, equipment, load) in &mut players {
        let grams: u64 = (inventory.stacks().chain(equipment.stacks()))
            .filter(|stack| !stack.stacks(&content))
            .filter_map(|stack| Some(u64::from(content.get::<Item>(stack.item)?.grams)))
            .sum();
        let kilograms = (grams / 1_000) as u32;
        load.map_unchanged(|it| &mut it.kilograms).set_if_neq(kilograms);
    }
}
