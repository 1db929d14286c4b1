//! Abilities in the menus of things and items, and those that using an item sets off.

use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::{carried_item, prelude::*};
use tickrealm_tiles::prelude::*;

use super::{
    Aim,
    order::{Order, reach},
};
use crate::prelude::*;

/// A verb has one label for each target, so each place in a menu is a verb of its own.
const PLACES: usize = 4;
const THING_VERBS: [&str; PLACES] =
    ["abilities.thing_1", "abilities.thing_2", "abilities.thing_3", "abilities.thing_4"];
const ITEM_VERBS: [&str; PLACES] =
    ["abilities.item_1", "abilities.item_2", "abilities.item_3", "abilities.item_4"];

impl Ability {
    /// Whether using `item` on `other` sets it off.
    pub fn joins_items(&self, item: Id<Item>, other: Id<Item>) -> bool {
        self.using.contains(&item)
            && self.aim() == Aim::Item
            && (self.on_items.is_empty() || self.on_items.contains(&other))
    }

    /// Whether using `item` on `thing` sets it off.
    pub fn joins_thing(&self, item: Id<Item>, thing: EntityRef) -> bool {
        self.using.contains(&item) && self.aim().is_at_entity() && self.accepts_thing(thing)
    }

    /// Whether `on_things` lets it be aimed at `target`.
    pub fn accepts_thing(&self, target: EntityRef) -> bool {
        self.on_things.is_empty()
            || target.get::<FromBlueprint>().is_some_and(|it| self.on_things.contains(&it.0))
    }
}

/// The abilities that `is_listed` accepts and no item sets off, in the order of a menu.
fn in_menu(
    content: &Content,
    is_listed: impl Fn(&Ability) -> bool,
) -> Vec<(Id<Ability>, &Ability)> {
    let mut all: Vec<_> =
        content.iter::<Ability>().filter(|it| it.1.using.is_empty() && is_listed(it.1)).collect();
    all.sort_by_key(|it| it.1.order);
    all
}

fn on_thing<'a>(
    target: EntityRef,
    place: usize,
    content: &'a Content,
) -> Option<(Id<Ability>, &'a Ability)> {
    let blueprint = target.get::<FromBlueprint>()?.0;
    let is_alive = !target.get().is_some_and(Health::is_dead);
    in_menu(content, |it| is_alive && it.on_things.contains(&blueprint)).get(place).copied()
}

fn on_item(item: Id<Item>, place: usize, content: &Content) -> Option<(Id<Ability>, &Ability)> {
    in_menu(content, |it| it.on_items.contains(&item)).get(place).copied()
}

pub(super) fn check_menus(ability: &Ability, check: &mut Check) {
    let content = check.content();
    let things = ability
        .on_things
        .iter()
        .map(|id| (content.id_text(*id), in_menu(content, |it| it.on_things.contains(id))));
    let items = ability
        .on_items
        .iter()
        .map(|id| (content.id_text(*id), in_menu(content, |it| it.on_items.contains(id))));
    for (id, menu) in things.chain(items) {
        if menu.iter().skip(PLACES).any(|it| Some(it.0) == check.id()) {
            check.fail(id, format!("the menu of `{id}` has room for only {PLACES} abilities"));
            check.suggest("have one ability open a screen with the choices");
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    declare_place::<0>(app);
    declare_place::<1>(app);
    declare_place::<2>(app);
    declare_place::<3>(app);
    if app.is_plugin_added::<ItemsPlugin>() {
        app.declare_combination(
            "abilities.combine",
            "Uses the ability that an item sets off.",
            combine,
        );
    }
}

fn declare_place<const PLACE: usize>(app: &mut App) {
    let thing_verb =
        Verb::new(THING_VERBS[PLACE], "Uses an ability from the menu of its target.", |it| {
            Some(&on_thing(it.target, PLACE, it.content)?.1.name)
        });
    let thing_verb = thing_verb.priority(2).reach_in_world(|it, world| {
        on_thing(it.target, PLACE, it.content)
            .map_or(default(), |(id, _)| reach(world, it.actor, id))
    });
    let item_verb = ItemVerb::new(
        ITEM_VERBS[PLACE],
        "Uses an ability from the menu of an item.",
        |stack, content| {
            Some(&on_item(stack.item, PLACE, content).filter(|_| !stack.noted)?.1.name)
        },
    );
    app.declare_verb(
        thing_verb,
        |In(Attempt { actor, target, .. }): In<Attempt>, world: &mut World| {
            let (ability, _) = on_thing(world.entity(target), PLACE, world.resource())
                .ok_or_else(Refusal::unavailable)?;
            Order { ability, context: EffectContext::targeting(EntityId::of(world, target)) }
                .attempt(world, actor)
        },
    );
    if !app.is_plugin_added::<ItemsPlugin>() {
        return;
    }
    app.declare_item_verb(
        item_verb,
        |In(ItemUse { player, slot, stack, .. }): In<ItemUse>, world: &mut World| {
            let (ability, _) =
                on_item(stack.item, PLACE, world.resource()).ok_or_else(Refusal::unavailable)?;
            Order {
                ability,
                context: EffectContext::default().with_item(carried_item(world, player, slot)),
            }
            .give(world, player)
        },
    );
}

/// Of the abilities that fit, the first that the player can use is used. If there is none, the first says why.
fn combine(
    In(Combination { player, item, slot, target, .. }): In<Combination>,
    world: &mut World,
) -> Option<Verdict> {
    let content = world.resource::<Content>().clone();
    let fits = |ability: &Ability| match target {
        UseTarget::Item(other) => ability.joins_items(item, other.item),
        UseTarget::Entity(id) => world
            .resource::<EntityIndex>()
            .get(id)
            .is_some_and(|it| ability.joins_thing(item, world.entity(it))),
        _ => false,
    };
    let context = match target {
        UseTarget::Entity(id) => {
            EffectContext::targeting(id).with_item(carried_item(world, player, slot))
        }
        UseTarget::Item(other) => {
            EffectContext::default().with_item(carried_item(world, player, other.slot))
        }
        _ => return None,
    };
    let fitting = content.iter::<Ability>().filter(|it| fits(it.1));
    let orders: Vec<_> =
        fitting.map(|(ability, _)| Order { ability, context: context.clone() }).collect();
    let order = orders.iter().find(|it| it.check(world, player).is_ok()).or(orders.first())?;
    Some(order.clone().give(world, player))
}
