//! Turns a task's actions into those that a player would send.

use serde_json::Value;
use tickrealm::{
    gym::{GymAction, GymMove},
    prelude::*,
};

use super::surroundings::Thing;
use crate::commands::agent::view::{offer, screen_offers};

pub(super) enum Prepared {
    Wait,
    /// An action's name and arguments.
    Send(String, Value),
}

/// What `action` would do now, or `None` if it is masked.
pub(super) fn prepare(action: &GymAction, scope: &Scope, nearby: &[Thing]) -> Option<Prepared> {
    if !action.when.holds_in(scope) {
        return None;
    }
    let (world, me, content) = (scope.world(), scope.subject(), scope.content());
    let walk = |tile: Tile| {
        let is_open = world.resource::<Collision>().is_walkable(tile);
        (is_open && me.get::<Position>()?.floor == tile.floor).then(|| offer(world, "", Walk(tile)))
    };
    let interact = |verb: &str, thing: &Thing| {
        let offers = world.resource::<Verbs>().offers(VerbContext::new(me, thing.entity, content));
        let found = offers.iter().find(|it| it.verb == verb)?;
        Some(offer(world, "", Interact::new(found.verb, thing.id)))
    };
    let carried = |item: Id<Item>, other_than: Option<usize>| {
        let mut stacks = me.get::<Inventory>()?.iter().filter(|it| Some(it.0) != other_than);
        let (slot, stack) = stacks.find(|(_, it)| it.item == item && !it.noted)?;
        Some((InventoryItem { slot, item }, stack))
    };
    let mut chosen = match &action.does {
        GymMove::Wait => return Some(Prepared::Wait),
        &GymMove::Step(east, north) => {
            walk(me.get::<Position>()?.tile().offset(east.into(), north.into()))?
        }
        &GymMove::WalkTo(tile) => walk(tile)?,
        GymMove::Verb(verb) => nearby.iter().find_map(|it| interact(verb, it))?,
        GymMove::VerbOn(verb, blueprint) => {
            nearby.iter().filter(|it| it.is(*blueprint)).find_map(|it| interact(verb, it))?
        }
        GymMove::ItemVerb(verb, item) => {
            let (held, stack) = carried(*item, None)?;
            let offers = world.resource::<ItemVerbs>().offers(stack, content);
            offer(world, "", UseItem::new(held, offers.iter().find(|it| it.verb == verb)?.verb))
        }
        &GymMove::Combine(item, other) => {
            let (held, _) = carried(item, None)?;
            let (other, _) = carried(other, Some(held.slot))?;
            offer(world, "", UseItemOn::new(held, UseTarget::Item(other)))
        }
        &GymMove::UseItemOn(item, blueprint) => {
            let target = UseTarget::Entity(nearby.iter().find(|it| it.is(blueprint))?.id);
            offer(world, "", UseItemOn::new(carried(item, None)?.0, target))
        }
        GymMove::Choose(label) => {
            screen_offers(world, me).into_iter().find(|it| it["label"] == **label)?
        }
    };
    Some(Prepared::Send(chosen["action"].as_str()?.to_owned(), chosen["args"].take()))
}
