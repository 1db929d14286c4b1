//! Content may change under a character. What no longer fits where it is waits in their overflow, where
//! nothing can happen to it, and goes back to its slot if the change is undone.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{Holder, prelude::*};

/// Where the things that were set aside came from.
#[derive(Component, Default, Serialize, Deserialize)]
struct SetAside(Vec<Misfit>);

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Misfit {
    is_worn: bool,
    slot: usize,
    stack: Stack,
}

fn holder(player: Entity, is_worn: bool) -> Holder {
    if is_worn { Equipment::of(player) } else { Inventory::of(player) }
}

pub(crate) fn plugin(app: &mut App) {
    let spec = SystemSpec::once("items.refit", "Sets aside the items that an edit has made unfit.");
    let salvages =
        SystemSpec::once("items.salvage", "Returns dropped items that an edit has walled in.");
    let names = SystemSpec::once("items.rename_piles", "Gives piles the names of edited items.");
    let late = |spec: SystemSpec| spec.and_on_reload().only_on(Role::Server).priority(10);
    app.add_observer(refit_arrival)
        .declare_state::<SetAside>("items.set_aside")
        .declare_system(late(spec), refit_all)
        .declare_system(late(salvages), |world: &mut World| salvage(world, None))
        .declare_system(late(names), rename_piles);
}

fn refit_arrival(
    arrival: On<Spawned>,
    mut commands: Commands,
    players: Query<(), With<ItemOverflow>>,
    role: Res<Role>,
) {
    let player = arrival.entity;
    if *role == Role::Server && players.contains(player) {
        commands.queue(move |world: &mut World| set_aside(world, player));
        commands.queue(move |world: &mut World| salvage(world, Some(player)));
    }
}

/// At the launch these are the characters that were in the world when it crashed.
fn refit_all(
    mut commands: Commands,
    mut players: Query<(Entity, &mut Inventory), With<ItemOverflow>>,
) {
    for (player, mut inventory) in &mut players {
        // What is worked out from it, such as its weight, may differ now.
        inventory.set_changed();
        commands.queue(move |world: &mut World| set_aside(world, player));
    }
}

fn rename_piles(
    mut commands: Commands,
    piles: Query<(Entity, &Pile, &Name)>,
    content: Res<Content>,
) {
    for (entity, pile, name) in &piles {
        let item = pile.stack().and_then(|stack| content.get::<Item>(stack.item));
        if let Some(item) = item.filter(|item| item.name != name.as_str()) {
            commands.entity(entity).insert(Name::new(item.name.clone()));
        }
    }
}

/// What players who are in the world, or `only` one, have dropped on tiles that are now blocked.
fn salvage(world: &mut World, only: Option<Entity>) {
    let mut piles = world.query_filtered::<(&EntityId, Entity, &Position, &Owner), With<Pile>>();
    let (collision, index) = (world.resource::<Collision>(), world.resource::<EntityIndex>());
    let walled_in = piles.iter(world).filter(|it| !collision.is_walkable(it.2.tile()));
    let due: BTreeMap<_, _> = walled_in
        .filter_map(|(&id, pile, _, owner)| Some((id, (pile, index.get(owner.0)?))))
        .collect();
    for (pile, owner) in due.into_values().filter(|it| only.is_none_or(|only| only == it.1)) {
        _ = world
            .transact(|items| items.transfer_all(Pile::of(pile), ItemOverflow::of(owner), false));
    }
}

/// How many of `stack` have no place in a slot of the inventory.
fn surplus(stack: Stack, content: &Content) -> u32 {
    match content.get::<Item>(stack.item) {
        None => stack.count,
        Some(_) if stack.stacks(content) => 0,
        Some(_) => stack.count.saturating_sub(1),
    }
}

fn can_be_worn(stack: Stack, slot: usize, worn: &Container, content: &Content) -> bool {
    let equippable = |stack: Stack| content.get::<Equippable>(stack.item);
    let weapon = worn.get(Slot::Weapon as usize).and_then(equippable);
    let hands_are_full = slot == Slot::Shield as usize && weapon.is_some_and(|it| it.two_handed);
    equippable(stack).is_some_and(|it| it.slot as usize == slot) && !hands_are_full
}

/// Returns whether it is still held and still does not fit. If its slot has been taken, it waits to be reclaimed.
fn put_back(world: &mut World, player: Entity, Misfit { is_worn, slot, stack }: Misfit) -> bool {
    let (overflow, holder) = (ItemOverflow::of(player), holder(player, is_worn));
    let waits = world.transact(|items| {
        let (content, held) = (items.content(), items.view(holder)?.clone());
        let together = Stack {
            count: stack.count.saturating_add(held.get(slot).map_or(0, |it| it.count)),
            ..stack
        };
        let is_taken =
            held.get(slot).is_some_and(|it| (it.item, it.noted) != (stack.item, stack.noted));
        if is_taken || items.view(overflow)?.count_like(stack) < stack.count {
            return Ok(false);
        } else if surplus(together, content) > 0
            || (is_worn && !can_be_worn(stack, slot, &held, content))
        {
            return Ok(true);
        }
        let goods = items.take(overflow, stack)?;
        items.put_slot(holder, slot, goods).map(|()| false)
    });
    waits.unwrap_or(false)
}

pub(crate) fn set_aside(world: &mut World, player: Entity) {
    let SetAside(mut waiting) =
        world.get_entity_mut(player).ok().and_then(|mut it| it.take()).unwrap_or_default();
    waiting.retain(|&misfit| put_back(world, player, misfit));

    let moved = world.transact(|items| {
        let (content, mut moved) = (items.content(), Vec::new());
        for is_worn in [false, true] {
            let held = items.view(holder(player, is_worn))?.clone();
            for (slot, stack) in held.iter() {
                let is_misplaced = is_worn && !can_be_worn(stack, slot, &held, content);
                let count = if is_misplaced { stack.count } else { surplus(stack, content) };
                if count > 0 {
                    let goods = items.take_slot(holder(player, is_worn), slot, count)?;
                    moved.push(Misfit { is_worn, slot, stack: goods.stack() });
                    items.put(ItemOverflow::of(player), goods)?;
                }
            }
        }
        Ok(moved)
    });
    // On a refusal all stays where it is, which loses nothing either.
    let moved = moved.unwrap_or_default();
    if !moved.is_empty() {
        world
            .resource_mut::<Outbox>()
            .tell(player, "Some of your items have changed, and are held for you.");
    }
    waiting.extend(moved);
    if !waiting.is_empty() {
        world.entity_mut(player).insert(SetAside(waiting));
    }
}
