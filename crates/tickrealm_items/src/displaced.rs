//! Handles content edits that make a character's items invalid where they are. Such items are moved to the overflow,
//! where they are safe, and go back to their slots if the edit is undone.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{Holder, UniqueItem, prelude::*};

const EDIT: Cause = Cause::new("content changed");

/// The slots that a player's displaced items came from.
#[derive(Component, Default, Serialize, Deserialize)]
struct DisplacedItems(Vec<DisplacedStack>);

#[derive(Clone, Serialize, Deserialize)]
struct DisplacedStack {
    is_worn: bool,
    slot: usize,
    stack: Stack,
    #[serde(default)]
    data: Option<ItemData>,
}

fn holder(player: Entity, is_worn: bool) -> Holder {
    if is_worn { Equipment::of(player) } else { Inventory::of(player) }
}

pub(crate) fn plugin(app: &mut App) {
    let spec =
        SystemSpec::once("items.refit", "Moves items that an edit made invalid to the overflow.");
    let blocked_piles =
        SystemSpec::once("items.salvage", "Returns piles on newly blocked tiles to their owners.");
    let names =
        SystemSpec::once("items.rename_piles", "Renames piles whose item has been renamed.");
    let late =
        |spec: SystemSpec| spec.and_on_reload().only_on(Role::Server).in_stage(LaunchStage::Finish);
    app.add_observer(revalidate_on_spawn)
        .declare_state::<DisplacedItems>("items.set_aside")
        .declare_system(late(spec), revalidate_all)
        .declare_system(late(blocked_piles), |world: &mut World| return_blocked_piles(world, None))
        .declare_system(late(names), rename_piles);
}

fn revalidate_on_spawn(
    arrival: On<Spawned>,
    mut commands: Commands,
    players: Query<(), With<ItemOverflow>>,
    role: Res<Role>,
) {
    let player = arrival.entity;
    if *role == Role::Server && players.contains(player) {
        commands.queue(move |world: &mut World| move_invalid_items(world, player));
        commands.queue(move |world: &mut World| return_blocked_piles(world, Some(player)));
    }
}

/// At launch, the only characters present are those that were in the world when it crashed.
fn revalidate_all(
    mut commands: Commands,
    mut players: Query<(Entity, &mut Inventory), With<ItemOverflow>>,
) {
    for (player, mut inventory) in &mut players {
        // Values derived from the inventory, such as its weight, may have changed with the content.
        inventory.set_changed();
        commands.queue(move |world: &mut World| move_invalid_items(world, player));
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

/// Moves piles on tiles that are now blocked to their owners' overflow. It covers the players who are in the world, or
/// `only` one.
fn return_blocked_piles(world: &mut World, only: Option<Entity>) {
    let mut piles = world.query_filtered::<(&EntityId, Entity, &Position, &Owner), With<Pile>>();
    let (collision, index) = (world.resource::<Collision>(), world.resource::<EntityIndex>());
    let walled_in = piles.iter(world).filter(|it| !collision.is_walkable(it.2.tile()));
    let due: BTreeMap<_, _> = walled_in
        .filter_map(|(&id, pile, _, owner)| Some((id, (pile, index.get(owner.0)?))))
        .collect();
    for (pile, owner) in due.into_values().filter(|it| only.is_none_or(|only| only == it.1)) {
        _ = world.transact_for(EDIT, |items| {
            items.transfer_all(Pile::of(pile), ItemOverflow::of(owner), false)
        });
    }
}

/// How many of `stack` cannot stay in one slot, because the item is gone or no longer stacks.
fn surplus(stack: Stack, content: &Content) -> u32 {
    match content.get::<Item>(stack.item) {
        None => stack.count,
        Some(_) if stack.stacks(content) => 0,
        Some(_) => stack.count.saturating_sub(1),
    }
}

fn can_be_worn(stack: Stack, slot: usize, worn: &Container, content: &Content) -> bool {
    let equippable = |stack: Stack| content.get::<Equippable>(stack.item);
    let weapon = worn.get(EquipmentSlot::Weapon.index()).and_then(equippable);
    let hands_are_full =
        slot == EquipmentSlot::Shield.index() && weapon.is_some_and(|it| it.two_handed);
    equippable(stack).is_some_and(|it| it.slot.index() == slot) && !hands_are_full
}

/// Tries to return a displaced stack to its slot. Returns whether to try again later, which is when it is still in the
/// overflow and still invalid. If its slot has been taken, the player must reclaim it.
fn put_back(
    world: &mut World,
    player: Entity,
    DisplacedStack { is_worn, slot, stack, data }: DisplacedStack,
) -> bool {
    let (overflow, holder) = (ItemOverflow::of(player), holder(player, is_worn));
    let waits = world.transact_for(EDIT, |items| {
        let (content, held) = (items.content(), items.view(holder)?.clone());
        let together = Stack {
            count: stack.count.saturating_add(held.get(slot).map_or(0, |it| it.count)),
            ..stack
        };
        let is_taken = held.get(slot).is_some_and(|it| !it.is_like(stack));
        if is_taken || items.view(overflow)?.count_like(stack) < stack.count {
            return Ok(false);
        } else if surplus(together, content) > 0
            || (is_worn && !can_be_worn(stack, slot, &held, content))
        {
            return Ok(true);
        }
        let goods = match &data {
            Some(data) => {
                let slot = UniqueItem { item: stack.item, data: data.clone() }
                    .key()
                    .find_in(items.view(overflow)?)?;
                items.take_slot(overflow, slot, 1)?
            }
            None => items.take(overflow, stack)?,
        };
        items.put_slot(holder, slot, goods).map(|()| false)
    });
    waits.unwrap_or(false)
}

/// Custom slots are numbered anew at each launch, so what is worn in them is moved to its present number. If that
/// fails, it counts as misplaced.
fn renumber_custom_slots(world: &mut World, player: Entity) {
    let content = world.resource::<Content>().clone();
    let Ok(mut wearer) = world.get_entity_mut(player) else { return };
    Equipment::make_room(&mut wearer, &content);
    let worn = wearer.get::<Equipment>().into_iter().flat_map(|it| it.iter());
    let wanted = worn.filter_map(|(slot, stack)| {
        Some((slot, content.get::<Equippable>(stack.item)?.slot.index()))
    });
    let moves: Vec<_> = wanted
        .filter(|&(from, to)| from != to && from.min(to) >= EquipmentSlot::STANDARD_COUNT)
        .collect();
    let body = Equipment::of(player);
    _ = world.transact_for(EDIT, |items| {
        let taken =
            moves.into_iter().map(|(from, to)| Ok((to, items.take_slot(body, from, u32::MAX)?)));
        let taken = taken.collect::<Verdict<Vec<_>>>()?;
        taken.into_iter().try_for_each(|(to, goods)| items.put_slot(body, to, goods))
    });
}

pub(crate) fn move_invalid_items(world: &mut World, player: Entity) {
    renumber_custom_slots(world, player);
    let DisplacedItems(mut waiting) =
        world.get_entity_mut(player).ok().and_then(|mut it| it.take()).unwrap_or_default();
    waiting.retain(|displaced| put_back(world, player, displaced.clone()));

    let moved = world.transact_for(EDIT, |items| {
        let (content, mut moved) = (items.content(), Vec::new());
        for is_worn in [false, true] {
            let held = items.view(holder(player, is_worn))?.clone();
            for (slot, stack) in held.iter() {
                let is_misplaced = is_worn && !can_be_worn(stack, slot, &held, content);
                let count = if is_misplaced { stack.count } else { surplus(stack, content) };
                if count > 0 {
                    let goods = items.take_slot(holder(player, is_worn), slot, count)?;
                    moved.push(DisplacedStack {
                        is_worn,
                        slot,
                        stack: goods.stack(),
                        data: goods.data().next().cloned(),
                    });
                    items.put(ItemOverflow::of(player), goods)?;
                }
            }
        }
        Ok(moved)
    });
    // On a refusal nothing moves, so nothing is lost.
    let moved = moved.unwrap_or_default();
    if !moved.is_empty() {
        world
            .resource_mut::<Outbox>()
            .tell(player, "Some of your items have changed, and are held for you.");
    }
    waiting.extend(moved);
    if !waiting.is_empty() {
        world.entity_mut(player).insert(DisplacedItems(waiting));
    }
}
