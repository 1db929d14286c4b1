//! Turns the arguments of tools into the actions that a player would send.

use bevy::prelude::*;
use serde::Serialize;
use serde_json::Value;
use tickrealm::prelude::*;

use super::{
    look::Sight,
    marking::{map_texts, plain, unmarked},
    offers::Offers,
    tools::{Act, Talk, UseOn, WalkTo},
};
use crate::commands::agent::view::offer;

/// An action's name and arguments, or why there is none.
type Request = Result<(String, Value), String>;

fn request(world: &World, action: impl Serialize + 'static) -> Request {
    let mut offer = offer(world, "", action);
    let name = offer["action"].as_str().ok_or("This game has no such action.")?.to_owned();
    Ok((name, offer["args"].take()))
}

pub(super) fn act(offers: &Offers, Act { offer, action, args, .. }: &Act) -> Request {
    let (name, shown) = match (offer, action) {
        (&Some(number), None) => offers.get(number)?,
        (None, Some(name)) => (name.clone(), Value::Null),
        _ => return Err("Give either `offer` or `action`.".to_owned()),
    };
    let given = args.as_ref().map(|args| {
        // Some hosts pass an object or a list as a text that holds its JSON.
        let written = args.as_str().filter(|it| it.starts_with(['{', '[']));
        let parsed = written.and_then(|it| serde_json::from_str(it).ok());
        map_texts(parsed.as_ref().unwrap_or(args), "", &mut |it, _, _| unmarked(it).to_owned())
    });
    if given.is_none() && Offers::has_blanks(&shown) {
        return Err(
            "This offer needs `args`, with your own words for NAME, TAG or TEXT.".to_owned()
        );
    }
    Ok((name, given.unwrap_or(shown)))
}

pub(super) fn walk(sight: &Sight, &WalkTo { x, z, .. }: &WalkTo) -> Request {
    let floor = sight.me.get::<Position>().map_or(0, |it| it.floor);
    request(sight.world, Walk(Tile::new(x, z).on_floor(floor)))
}

pub(super) fn use_item(sight: &Sight, UseOn { item, on, .. }: &UseOn) -> Request {
    let content = sight.world.resource::<Content>();
    let carried = |name: &str, other_than: Option<usize>| {
        let is_named = |item| {
            [Item::name_of(item, content), content.id_text(item)]
                .map(fold_name)
                .contains(&fold_name(name))
        };
        let stacks = sight.me.get::<Inventory>().into_iter().flat_map(|it| it.iter());
        let named = stacks.filter(|it| Some(it.0) != other_than && is_named(it.1.item));
        let (slot, stack) = named
            .min_by_key(|it| it.1.noted)
            .ok_or_else(|| format!("There is no `{}` in your pack.", plain(name)))?;
        Ok::<_, String>(InventoryItem { slot, item: stack.item })
    };
    let held = carried(item, None)?;
    let target = match serde_json::from_str(on.trim_start_matches('#')) {
        Ok(id) => UseTarget::Entity(id),
        Err(_) => UseTarget::Item(carried(on, Some(held.slot))?),
    };
    request(sight.world, UseItemOn::new(held, target))
}

pub(super) fn say(sight: &Sight, Talk { text, channel, to }: &Talk) -> Request {
    let channel = match (channel.as_deref().map(str::to_lowercase).as_deref(), to) {
        (Some(_), Some(_)) => return Err("Give either `channel` or `to`.".to_owned()),
        (None, Some(name)) => Channel::Private(unmarked(name).to_owned()),
        (None | Some("nearby"), None) => Channel::Nearby,
        (Some("world"), None) => Channel::World,
        (Some(group), None) => Channel::Group(group.to_owned()),
    };
    request(sight.world, Say(channel, text.clone()))
}
