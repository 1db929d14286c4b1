//! Operators' repairs of characters. Each comes to a world as a parcel, so it happens at most once and replays hold it.

use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{prelude::*, wire::SavedNames};
use tickrealm_core::{
    prelude::*,
    wire::{
        CharacterState, DeclaredState, History, HistoryEntry, RealmLink, SerdeContext, Storage,
    },
};
use tickrealm_items::{Holder, prelude::*, replace_containers};
use tickrealm_online::{IfOnline, visit_character};

use crate::{hand_over, prelude::*};

const CAUSE: Cause = Cause::new("repair");

/// A change to one character.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Repair {
    /// Creates items for it.
    Give(RepairedItems),
    /// Destroys items from its inventory, held items, bank and equipment, in that order.
    Take(RepairedItems),
    /// Replaces the state under one key with a version and RON, or removes it. Deadlines count from the tick.
    Set(String, Option<(u32, String)>, u64),
    /// Replaces all its state.
    RollBack(CharacterState),
}

/// What a [`Repair`] gives or takes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RepairedItems {
    /// The item's id.
    pub item: String,
    /// How many. With data, only 1.
    pub count: u32,
    /// The RON of its own data.
    pub data: Option<String>,
}

/// Asks a world for a [`Repair`]. It answers in the history, with the repair that undoes it.
#[derive(Serialize, Deserialize)]
pub struct RepairRequest {
    /// The id of the operator's action.
    pub action: String,
    /// Whose character.
    pub account: EntityUuid,
    /// After this second it is refused, so that an operator who has given up is not surprised later.
    pub not_after: u64,
    /// What to do.
    pub repair: Repair,
}

impl Stored for RepairRequest {
    const KIND: &str = "realm.repair";
}

impl Parcel for RepairRequest {
    fn arrive(self, world: &mut World, _: Option<Entity>) {
        let Self { action, account, not_after, repair } = self;
        let is_late = move |world: &World| world.resource::<WallClock>().seconds() > not_after;
        // Other state may depend on what is replaced, and a login derives it all again.
        let stays = is_late(world) || matches!(repair, Repair::Give(_) | Repair::Take(_));
        let if_online = if stays { IfOnline::Stay } else { IfOnline::LogOut };
        visit_character(world, account, if_online, move |world, character| {
            let done = match is_late(world) {
                true => Err(Refusal::new("The world got the request too late.")),
                false => character.and_then(|it| repair.apply(world, it)),
            };
            let undo = done.as_ref().ok().and_then(|it| ron::to_string(it).ok());
            let outcome = done.map(|_| "Done.".to_owned()).map_err(|it| it.to_string());
            History::record(world, HistoryEntry::Outcome { action, outcome, undo });
            world.resource_mut::<RealmLink>().is_urgent = true;
        });
    }
}

impl Repair {
    /// Returns the repair that undoes it.
    fn apply(self, world: &mut World, character: Entity) -> Verdict<Self> {
        let (declared, now) =
            (world.resource::<DeclaredState>().clone(), world.resource::<CurrentTick>().0);
        let is_component = |key: &&str| matches!(declared[key].storage, Storage::Component { .. });
        match self {
            Self::Give(items) => items.give(world, character).map(|()| Self::Take(items)),
            Self::Take(items) => items.take(world, character).map(|()| Self::Give(items)),
            Self::Set(key, value, tick) => {
                let known = declared.keys().copied().filter(is_component).find(|it| *it == key);
                let known = known.ok_or_else(|| {
                    Refusal::new(format!("Characters have no state called `{key}`."))
                })?;
                if !declared[known].rolls_back {
                    return Err(Refusal::new(format!(
                        "`{key}` follows something outside the character, and cannot be set."
                    )));
                }
                let parts = value.map(|it| (key.clone(), it)).into_iter().collect();
                let mut old = replace_state(
                    world,
                    character,
                    &[known],
                    &CharacterState { tick, parts, ..default() },
                )?;
                Ok(Self::Set(key, old.parts.remove(known), now))
            }
            Self::RollBack(state) => {
                let keys: Vec<_> = declared
                    .keys()
                    .copied()
                    .filter(is_component)
                    .filter(|it| declared[it].rolls_back)
                    .collect();
                replace_state(world, character, &keys, &state).map(Self::RollBack)
            }
        }
    }
}

/// Makes the `keys` of `character` what they are in `state`, and returns what they were.
fn replace_state(
    world: &mut World,
    character: Entity,
    keys: &[&str],
    state: &CharacterState,
) -> Verdict<CharacterState> {
    let (declared, tick) =
        (world.resource::<DeclaredState>().clone(), world.resource::<CurrentTick>().0);
    let (names, entities) =
        (Arc::new(SavedNames::new(world)), Some(world.resource::<EntityIndex>().names().clone()));
    let writing = SerdeContext { content: Some(names.clone()), entities, tick_shift: 0 };
    let reading =
        SerdeContext { tick_shift: tick.wrapping_sub(state.tick).cast_signed(), ..writing.clone() };
    let (mut old, mut changes) =
        (CharacterState { tick, exempt: declared.exempt_keys(), ..default() }, Vec::new());
    for &key in keys {
        let (part, unfit) =
            (&declared[key], |why| Refusal::new(format!("`{key}` cannot be read: {why}")));
        let Storage::Component { get, insert, remove, .. } = part.storage else { continue };
        let new =
            state.parts.get(key).map(|(version, text)| names.read(&reading, part, *version, text));
        let (new, before) = (new.transpose().map_err(unfit)?, get(world.entity(character)));
        if let Some(bytes) = &before {
            let text = writing.scope(|| part.to_text(bytes)).map_err(unfit)?;
            old.parts.insert(key.to_owned(), (part.version(), text));
        }
        changes.extend((new != before).then_some((new, insert, remove)));
    }
    let change = |character: &mut EntityWorldMut| {
        for (new, insert, remove) in changes {
            match new {
                Some(bytes) => {
                    insert(character, &bytes).expect("state decodes from its own encoding")
                }
                None => remove(character),
            }
        }
    };
    match world.contains_resource::<Ledger>() {
        true => replace_containers(world, character, CAUSE, change),
        false => change(&mut world.entity_mut(character)),
    }
    Ok(old)
}

impl RepairedItems {
    fn read(&self, world: &World) -> Verdict<(Stack, Option<ItemData>)> {
        let content = world.resource::<Content>();
        let stack = Stack::new(content.find::<Item>(&self.item)?, self.count);
        let data = self
            .data
            .as_deref()
            .map(|it| ItemData::from_ron(it, content))
            .transpose()?
            .filter(|it| !it.is_empty());
        match (1..=if data.is_some() { 1 } else { Stack::MAX }).contains(&self.count) {
            true => Ok((stack, data)),
            false => Err(Refusal::new(format!(
                "The count must be from 1 to {}, and 1 for an item with data.",
                Stack::MAX
            ))),
        }
    }

    fn give(&self, world: &mut World, character: Entity) -> Verdict {
        let (stack, data) = self.read(world)?;
        world.transact(|items| {
            let goods = items.create(CAUSE, stack).with_data(data.unwrap_or_default());
            hand_over(items, character, goods)
        })?;
        tell(world, character, phrase!("An operator has given you {count} × {item}."), stack);
        Ok(())
    }

    fn take(&self, world: &mut World, character: Entity) -> Verdict {
        let (stack, data) = self.read(world)?;
        // What is on offer in a trade is locked.
        world.trigger(CloseScreens::new(character));
        world.flush();
        let holders: [fn(Entity) -> Holder; 4] =
            [Inventory::of, ItemOverflow::of, Bank::of, Equipment::of];
        world.transact(|items| {
            let mut wanted = stack.count;
            for holder in holders.map(|of| of(character)) {
                let Ok(held) = items.view(holder).cloned() else { continue };
                for (slot, _) in held
                    .iter()
                    .filter(|&(slot, it)| it.item == stack.item && held.data(slot) == data.as_ref())
                {
                    let goods = items.take_slot(holder, slot, wanted)?;
                    wanted -= goods.stack().count;
                    items.destroy(CAUSE, goods);
                }
            }
            let shortfall =
                || Refusal::new(format!("It has only {} of those.", stack.count - wanted));
            (wanted == 0).then_some(()).ok_or_else(shortfall)
        })?;
        tell(world, character, phrase!("An operator has taken {count} × {item} from you."), stack);
        Ok(())
    }
}

fn tell(world: &mut World, player: Entity, text: Phrase, stack: Stack) {
    let item = phrase!(Item::name_of(stack.item, world.resource()));
    let text = text.with("count", stack.count).with("item", item);
    world.resource_mut::<Outbox>().tell(player, text);
}
