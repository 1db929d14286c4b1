//! What becomes of a dead player's items.

use std::cmp::Reverse;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::{Holder, prelude::*};
use tickrealm_tiles::{Expires, Lifetimes, prelude::*};

use crate::prelude::*;

/// The id of the blueprint, if content has one, that gives headstones their name and look.
const BLUEPRINT: &str = "headstone";

/// What a headstone holds. Only its owner is sent this, and only they can take it.
///
/// The headstone leaves the world with its owner, and its timer is paused while they are away.
#[derive(Component, Clone, Debug, PartialEq, Eq, Deref, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[require(Headstone, Belonging)]
pub struct HeadstoneItems {
    #[deref]
    goods: Container,
    #[serde(with = "deadline")]
    until: u64,
}

impl HeadstoneItems {
    /// The tick on which the headstone expires and its items fall to the ground.
    pub fn until(&self) -> u64 {
        self.until
    }
}

impl Expires for HeadstoneItems {
    fn end(&self) -> Option<u64> {
        Some(self.until)
    }

    fn set_end(&mut self, tick: u64) {
        self.until = tick;
    }
}

impl Holds for HeadstoneItems {
    const PLACE: Option<&'static str> = Some("headstone");

    fn container(&self) -> &Container {
        &self.goods
    }

    fn container_mut(&mut self) -> &mut Container {
        &mut self.goods
    }
}

pub(crate) fn plugin(app: &mut App) {
    let verb = Verb::new("combat.recover", "Takes back what a headstone holds.", |it| {
        let is_owner = it.target.get::<Owner>().map(|owner| &owner.0) == it.actor.get();
        (is_owner && it.target.contains::<HeadstoneItems>()).then_some("Recover")
    });
    Lifetimes::add::<HeadstoneItems>(app);
    app.declare_container::<HeadstoneItems>("combat.remains", Audience::Owner)
        .add_observer(return_to_owner)
        .declare_verb(verb.reach(|_| Reach::Upon), recover)
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "combat.crumble",
                "Drops the items of expired headstones on the ground.",
            )
            .skip_when_empty::<With<HeadstoneItems>>(),
            expire_headstones,
        );
}

fn return_to_owner(orphan: On<Orphaned>, mut commands: Commands) {
    let Orphaned { entity, owner, .. } = *orphan;
    commands.queue(move |world: &mut World| {
        if world
            .transact_for(Cause::new("world gone"), |items| {
                items.transfer_all(HeadstoneItems::of(entity), ItemOverflow::of(owner), false)
            })
            .is_ok()
        {
            world.resource_mut::<Outbox>().tell(
                owner,
                "The world of your headstone is no more. What it held is yours to reclaim.",
            );
        }
        move_leftovers_to_headstone(world, entity, owner);
    });
}

/// Moves the items that did not fit in the overflow to the owner's headstone, spawning one at their feet if needed.
fn move_leftovers_to_headstone(world: &mut World, orphan: Entity, owner: Entity) {
    let has_items = world.get::<HeadstoneItems>(orphan).is_some_and(|it| !it.is_empty());
    if let Some(at) = world.get::<Position>(owner).map(|at| at.tile()).filter(|_| has_items) {
        world.entity_mut(orphan).remove::<Owner>();
        let headstone = find_or_spawn_headstone(world, owner, at);
        reset_expiry(world, headstone);
        _ = world.transact_for(Cause::new("world gone"), |items| {
            items.transfer_all(HeadstoneItems::of(orphan), HeadstoneItems::of(headstone), false)
        });
    }
}

/// Takes all but the `kept` most valuable single items from a dead player.
pub(crate) fn take_items_on_death(
    world: &mut World,
    player: Entity,
    kept: u32,
    killer: Option<EntityId>,
) {
    let Some(at) = world.get::<Position>(player).map(|at| at.tile()) else {
        return;
    };
    let is_pvp_zone = CombatZone::around(world.entity(player), world.resource()).player_combat;
    let (own_id, lasts) =
        (EntityId::of(world, player), world.resource::<ItemSettings>().loot_ticks);
    let headstone = find_or_spawn_headstone(world, player, at);
    // On a refusal nothing moves, and the player keeps everything.
    let moved = world.transact_for(Cause::new("death"), |items| {
        let (mut any_fell, mut any_stored) = (false, false);
        for (holder, slot, count) in losses(items, player, kept)? {
            let mut lost = items.take_slot(holder, slot, count)?;
            if is_pvp_zone {
                let claimant = killer.filter(|_| lost.stack().is_tradeable(items.content()));
                lost =
                    items.drop_near(lost, at, PileOwnership::new(claimant.or(Some(own_id)), lasts));
                any_fell |= lost.stack().count < count;
            }
            any_stored |= items.put_what_fits(HeadstoneItems::of(headstone), &mut lost)? > 0;
            items.put(ItemOverflow::of(player), lost)?;
        }
        Ok((any_fell, any_stored))
    });
    let (any_fell, any_stored) = moved.unwrap_or_default();
    if any_stored {
        reset_expiry(world, headstone);
        world.resource_mut::<Outbox>().tell(player, "A headstone holds what you lost.");
    } else if any_fell {
        world.resource_mut::<Outbox>().tell(player, "What you lost fell to the ground.");
    }
    remove_if_empty(world, headstone);
}

/// Each slot that loses something, and how many.
fn losses(
    items: &mut Transaction,
    player: Entity,
    mut kept: u32,
) -> Verdict<Vec<(Holder, usize, u32)>> {
    let mut slots = Vec::new();
    for holder in [Inventory::of(player), Equipment::of(player)] {
        slots.extend(items.view(holder)?.iter().map(|(slot, stack)| (holder, slot, stack)));
    }
    let content = items.content();
    // The sort is stable, so ties go to the earlier slot.
    slots
        .sort_by_key(|(.., stack)| Reverse(content.get::<Item>(stack.item).map(|item| item.value)));
    let lose = |(holder, slot, stack): (Holder, usize, Stack)| {
        let spared = kept.min(stack.count);
        kept -= spared;
        (holder, slot, stack.count - spared)
    };
    Ok(slots.into_iter().map(lose).filter(|&(.., count)| count > 0).collect())
}

fn expiry_tick(world: &World) -> u64 {
    world.resource::<CurrentTick>().after(world.resource::<CombatSettings>().headstone_ticks)
}

fn reset_expiry(world: &mut World, headstone: Entity) {
    let until = expiry_tick(world);
    if let Some(mut remains) = world.get_mut::<HeadstoneItems>(headstone) {
        remains.until = until;
    }
}

/// The player's headstone, or a new one on `at`.
fn find_or_spawn_headstone(world: &mut World, player: Entity, at: Tile) -> Entity {
    let (owner, until) = (Owner(EntityId::of(world, player)), expiry_tick(world));
    let mut headstones = world.query_filtered::<(Entity, &Owner), With<HeadstoneItems>>();
    if let Some((headstone, _)) = headstones.iter(world).find(|(_, its_owner)| **its_owner == owner)
    {
        return headstone;
    }
    let name = phrase!("{player}'s headstone", player = Phrase::name_of(world.entity(player)));
    let name = (Name::new(name.untranslated()), NamePhrase(name));
    let parts = (
        HeadstoneItems { goods: Container::stacking(u16::MAX), until },
        owner,
        name,
        Position::new(at),
    );
    let headstone = match world.resource::<Content>().id(BLUEPRINT) {
        Some(blueprint) => world.spawn_blueprint(blueprint, parts),
        None => world.spawn(parts).trigger(Spawned::new).id(),
    };
    world.entity_mut(headstone).remove::<(Prop, Scenery, Blocks)>();
    headstone
}

fn remove_if_empty(world: &mut World, headstone: Entity) {
    if world.get::<HeadstoneItems>(headstone).is_some_and(|remains| remains.is_empty()) {
        world.entity_mut(headstone).retire();
    }
}

fn recover(
    In(Attempt { actor, target, .. }): In<Attempt>,
    mut items: ItemTransactions,
    mut commands: Commands,
    mut outbox: ResMut<Outbox>,
) -> Verdict<Progress> {
    let headstone = HeadstoneItems::of(target);
    let is_emptied = items.transact_for(Cause::new("headstone"), |items| {
        items.transfer_all(headstone, Inventory::of(actor), false)?;
        Ok(items.view(headstone)?.is_empty())
    })?;
    if is_emptied {
        commands.entity(target).retire();
    } else {
        outbox.tell(actor, "You have no room for the rest.");
    }
    Ok(Progress::Done)
}

fn expire_headstones(
    mut commands: Commands,
    headstones: Query<(Entity, &EntityId, &HeadstoneItems, &Owner, &Position)>,
    settings: Res<CombatSettings>,
    now: Res<CurrentTick>,
) {
    for (headstone, _, remains, owner, &at) in headstones.iter().sort::<&EntityId>() {
        if remains.until > now.0 {
            continue;
        }
        let terms = PileOwnership::new(Some(owner.0), settings.spilled_ticks);
        commands.queue(move |world: &mut World| {
            // Items that do not fit on the ground stay in the headstone, and are tried again next tick.
            _ = world.transact_for(Cause::new("headstone expired"), |items| {
                for (slot, _) in items.view(HeadstoneItems::of(headstone))?.clone().iter() {
                    let goods = items.take_slot(HeadstoneItems::of(headstone), slot, u32::MAX)?;
                    let rest = items.drop_near(goods, at.tile(), terms);
                    items.put(HeadstoneItems::of(headstone), rest)?;
                }
                Ok(())
            });
            remove_if_empty(world, headstone);
        });
    }
}
