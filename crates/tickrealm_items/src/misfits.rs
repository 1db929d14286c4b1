//! Content may change under a character. What no longer fits where it is waits in their overflow, where
//! nothing can happen to it.

use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::prelude::*;

pub(crate) fn plugin(app: &mut App) {
    let spec =
        SystemSpec::once("items.refit", "Sets aside the items that a reload has made unfit.");
    let salvages =
        SystemSpec::once("items.salvage", "Returns dropped items that a reload has walled in.");
    let names = SystemSpec::once("items.rename_piles", "Gives piles the names of edited items.");
    let late = |spec: SystemSpec| spec.and_on_reload().only_on(Role::Server).priority(10);
    app.add_observer(refit_arrival)
        .declare_system(late(spec), refit_all)
        .declare_system(late(salvages), salvage)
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
    }
}

fn refit_all(
    _: If<Res<Reloaded>>,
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

fn salvage(
    _: If<Res<Reloaded>>,
    mut commands: Commands,
    piles: Query<(&EntityId, Entity, &Position, &Owner), With<Pile>>,
    (collision, index): (Res<Collision>, Res<EntityIndex>),
) {
    for (_, pile, at, owner) in piles.iter().sort::<&EntityId>() {
        if let Some(owner) = index.get(owner.0).filter(|_| !collision.is_walkable(at.tile())) {
            commands.queue(move |world: &mut World| {
                _ = world.transact(|items| {
                    items.transfer_all(Pile::of(pile), ItemOverflow::of(owner), false)
                });
            });
        }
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

pub(crate) fn set_aside(world: &mut World, player: Entity) {
    let (bag, body) = (Inventory::of(player), Equipment::of(player));
    // On a refusal all stays where it is, which loses nothing either.
    let moved = world.transact(|items| {
        let (content, mut any_moved) = (items.content(), false);
        for (holder, is_worn) in [(bag, false), (body, true)] {
            let held = items.view(holder)?.clone();
            for (slot, stack) in held.iter() {
                let is_misplaced = is_worn && !can_be_worn(stack, slot, &held, content);
                let count = if is_misplaced { stack.count } else { surplus(stack, content) };
                if count > 0 {
                    let goods = items.take_slot(holder, slot, count)?;
                    items.put(ItemOverflow::of(player), goods)?;
                    any_moved = true;
                }
            }
        }
        Ok(any_moved)
    });
    if moved.unwrap_or_default() {
        world
            .resource_mut::<Outbox>()
            .tell(player, "Some of your items have changed, and are held for you.");
    }
}
