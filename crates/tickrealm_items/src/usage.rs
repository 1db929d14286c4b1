//! Using what is in the inventory: by itself, on another item, or on something in the world.

use std::{borrow::Cow, collections::BTreeMap};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::{Handler, prelude::*};
use tickrealm_tiles::prelude::*;

use crate::prelude::*;
use crate::systems::USE_ITEM;

const USE_ON_ACTION: &str = "items.use_on";
const USE_ON: &str = "items.use_on_entity";

/// An inventory slot, and the item that the client expects in it. If the slot holds something else the action is
/// refused, so a repeated click cannot hit another item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InventoryItem {
    /// The slot, from 0.
    pub slot: usize,
    /// The item.
    pub item: Id<Item>,
}

impl InventoryItem {
    /// What is in the slot of `player`, if it is that item.
    pub fn confirm(self, world: &World, player: Entity) -> Verdict<Stack> {
        self.confirm_in(world.get::<Inventory>(player))
    }

    /// Like [`confirm`](Self::confirm), for a handler that has looked up the player's inventory.
    pub fn confirm_in(self, inventory: Option<&Inventory>) -> Verdict<Stack> {
        let stack = inventory.and_then(|bag| bag.get(self.slot));
        stack
            .filter(|stack| stack.item == self.item)
            .ok_or(Refusal::new("You no longer have that."))
    }
}

/// Action: use an [`ItemVerb`] on something in the inventory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct UseItem {
    /// The item.
    pub held: InventoryItem,
    /// The verb's declared name.
    pub verb: Cow<'static, str>,
}

impl UseItem {
    /// Uses the verb called `verb` on `held`.
    pub fn new(held: InventoryItem, verb: &'static str) -> Self {
        Self { held, verb: verb.into() }
    }
}

/// Action: use an item on another, or walk up to an entity and use it on that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct UseItemOn {
    /// The item.
    pub held: InventoryItem,
    /// What it is used on.
    pub target: UseTarget,
}

impl UseItemOn {
    /// Uses `held` on `target`.
    pub fn new(held: InventoryItem, target: UseTarget) -> Self {
        Self { held, target }
    }
}

/// What an item is used on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum UseTarget {
    /// Another item of the inventory.
    Item(InventoryItem),
    /// Something in the world.
    Entity(EntityId),
}

/// Describes something to do with an item in the inventory, such as eating it.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ItemVerb {
    name: &'static str,
    description: &'static str,
    offer: fn(Stack, &Content) -> Option<&str>,
    priority: i32,
}

impl ItemVerb {
    /// `offer` returns the menu label if the verb applies. It runs on both the server and the client.
    pub fn new(
        name: &'static str,
        description: &'static str,
        offer: fn(Stack, &Content) -> Option<&str>,
    ) -> Self {
        Self { name, description, offer, priority: 0 }
    }

    /// Lower comes first in a menu; the default is 0. A verb above 0 is never what a plain click does,
    /// and only such a verb is offered on a note.
    pub fn priority(mut self, priority: i32) -> Self {
        self.priority = priority;
        self
    }

    fn offer<'a>(&self, stack: Stack, content: &'a Content) -> Option<ItemOffer<'a>> {
        let label = (self.offer)(stack, content).filter(|_| !stack.noted || self.priority > 0)?;
        Some(ItemOffer { verb: self.name, label, is_plain: self.priority <= 0 })
    }
}

/// A verb that applies to some item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ItemOffer<'a> {
    /// The verb's declared name, for a [`UseItem`].
    pub verb: &'static str,
    /// The menu label.
    pub label: &'a str,
    /// Whether a plain click may do it.
    pub is_plain: bool,
}

/// A player using an item that is in their inventory.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ItemUse {
    /// Who.
    pub player: Entity,
    /// Its slot.
    pub slot: usize,
    /// What is in the slot.
    pub stack: Stack,
}

/// A player using an item that they carry on another that they carry, or on an entity in reach.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Combination {
    /// Who.
    pub player: Entity,
    /// The item that is used. It is never a bank note.
    pub item: Id<Item>,
    /// Its slot in the inventory.
    pub slot: usize,
    /// On what.
    pub target: UseTarget,
}

/// Everything declared through [`DeclareItemUse`].
#[derive(Resource, Default)]
pub struct ItemVerbs {
    verbs: Vec<(ItemVerb, Handler<In<ItemUse>, Verdict>)>,
    combinations: BTreeMap<&'static str, Handler<In<Combination>, Option<Verdict>>>,
}

impl ItemVerbs {
    /// The name of each verb.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.verbs.iter().map(|it| it.0.name)
    }

    /// What can be done with `stack`, in menu order.
    pub fn offers<'a>(&self, stack: Stack, content: &'a Content) -> Vec<ItemOffer<'a>> {
        self.verbs.iter().filter_map(|(verb, _)| verb.offer(stack, content)).collect()
    }
}

/// Declares things to do with items.
pub trait DeclareItemUse {
    /// Lets players use `verb` on items in their inventory.
    fn declare_item_verb<M>(
        &mut self,
        verb: ItemVerb,
        handler: impl IntoSystem<In<ItemUse>, Verdict, M>,
    ) -> &mut Self;

    /// Runs `handler` whenever an item is used on something. If it returns `None` it does not handle this pair, and the
    /// next handler in name order is tried.
    fn declare_combination<M>(
        &mut self,
        name: &'static str,
        description: &'static str,
        handler: impl IntoSystem<In<Combination>, Option<Verdict>, M>,
    ) -> &mut Self;
}

fn add_verb(world: &mut World, verb: ItemVerb, handler: Handler<In<ItemUse>, Verdict>) {
    let mut declared = world.get_resource_or_init::<ItemVerbs>();
    declared.verbs.push((verb, handler));
    declared.verbs.sort_by_key(|(verb, _)| (verb.priority, verb.name));
}

fn handler_spec(name: &'static str, description: &'static str) -> SystemSpec {
    SystemSpec::on_demand(Phase::Logic, name, description).only_on(Role::Server).requires(USE_ITEM)
}

impl DeclareItemUse for App {
    fn declare_item_verb<M>(
        &mut self,
        verb: ItemVerb,
        handler: impl IntoSystem<In<ItemUse>, Verdict, M>,
    ) -> &mut Self {
        let handler = self.declare_handler(handler_spec(verb.name, verb.description), handler);
        add_verb(self.world_mut(), verb, handler);
        self
    }

    fn declare_combination<M>(
        &mut self,
        name: &'static str,
        description: &'static str,
        handler: impl IntoSystem<In<Combination>, Option<Verdict>, M>,
    ) -> &mut Self {
        let handler = self.declare_handler(handler_spec(name, description), handler);
        self.world_mut().get_resource_or_init::<ItemVerbs>().combinations.insert(name, handler);
        self
    }
}

/// The item that a player is walking to a target to use. It is not replicated, so client menus never show the verb.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct PendingItemUse(Id<Item>, usize);

pub(crate) fn plugin(app: &mut App) {
    let use_on = Verb::new(USE_ON, "Uses a carried item on the target.", |it| {
        it.actor.contains::<PendingItemUse>().then_some("Use")
    });
    app.init_resource::<ItemVerbs>()
        .declare_state::<PendingItemUse>("items.bringing")
        .declare_migration("items.bringing", |item: Id<Item>| PendingItemUse(item, 0))
        .declare_action(USE_ITEM, "Uses a verb on a carried item.", use_item)
        .declare_action(USE_ON_ACTION, "Uses a carried item on something.", use_item_on)
        .declare_verb(use_on, arrive_with_item);
}

fn use_item(
    In(Request { player, action, .. }): In<Request<UseItem>>,
    world: &mut World,
) -> Verdict {
    let (slot, stack) = (action.held.slot, action.held.confirm(world, player)?);
    let applies =
        |verb: &ItemVerb| verb.name == action.verb && verb.offer(stack, world.resource()).is_some();
    let found = world.resource::<ItemVerbs>().verbs.iter().find(|(verb, _)| applies(verb));
    let handler = found.ok_or(Refusal::new("You cannot do that."))?.1.clone();
    GuardContext::new(player, &action.verb).with_slot(slot).check(world)?;
    let verdict = handler.run(world, ItemUse { player, slot, stack });
    verdict.unwrap_or_else(|| Err(Refusal::unavailable()))
}

fn use_item_on(
    In(Request { player, action, .. }): In<Request<UseItemOn>>,
    world: &mut World,
) -> Verdict {
    let unnoted_item = |held: InventoryItem| match held.confirm(world, player)? {
        Stack { noted: true, .. } => Err(Refusal::new("That is only a note.")),
        stack => Ok(stack.item),
    };
    let (item, target) = (unnoted_item(action.held)?, action.target);
    let thing = if let UseTarget::Entity(id) = target {
        world.resource::<EntityIndex>().get(id)
    } else {
        None
    };
    GuardContext::new(player, USE_ON_ACTION)
        .with_slot(action.held.slot)
        .with_target(thing)
        .check(world)?;
    match target {
        UseTarget::Item(other) if other.slot == action.held.slot => Err(nothing_happens()),
        UseTarget::Item(other) => {
            unnoted_item(other)?;
            combine(world, Combination { player, item, slot: action.held.slot, target })
        }
        UseTarget::Entity(id) => {
            let before = world.entity_mut(player).take::<PendingItemUse>();
            world.entity_mut(player).insert(PendingItemUse(item, action.held.slot));
            Interact::new(USE_ON, id).start(world, player).inspect_err(|_| match before {
                Some(before) => _ = world.entity_mut(player).insert(before),
                None => _ = world.entity_mut(player).remove::<PendingItemUse>(),
            })
        }
    }
}

fn arrive_with_item(
    In(Attempt { actor: player, target, .. }): In<Attempt>,
    world: &mut World,
) -> Verdict<Progress> {
    let pending = world.entity_mut(player).take::<PendingItemUse>();
    // The inventory may have been rearranged on the way.
    let find = |PendingItemUse(item, slot)| {
        let alike =
            world.get::<Inventory>(player)?.iter().filter(|it| it.1.is_like(Stack::new(item, 1)));
        Some((item, alike.map(|it| it.0).min_by_key(|&it| it != slot)?))
    };
    let (item, slot) = pending.and_then(find).ok_or(Refusal::new("You no longer have that."))?;
    let target = UseTarget::Entity(EntityId::of(world, target));
    combine(world, Combination { player, item, slot, target })?;
    Ok(Progress::Done)
}

fn combine(world: &mut World, combination: Combination) -> Verdict {
    let handlers = world.resource::<ItemVerbs>().combinations.clone();
    let verdict = handlers.values().find_map(|handler| handler.run(world, combination).flatten());
    verdict.unwrap_or_else(|| Err(nothing_happens()))
}

fn nothing_happens() -> Refusal {
    Refusal::new("Nothing comes of that.")
}
