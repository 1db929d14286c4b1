//! Parcels, and their delivery. The commit that saves what a parcel has brought also deletes the parcel.

use std::collections::{BTreeMap, VecDeque};

use bevy::prelude::*;
use ron::value::RawValue;
use serde::{Deserialize, Serialize};
use tickrealm_core::{
    LaunchError,
    prelude::*,
    wire::{ParcelRow, RealmLink},
};
use tickrealm_items::{Goods, prelude::*};

use crate::{
    Stored,
    account_news::{AccountNews, Discarded},
    repair::RepairRequest,
    stored::{self, fault, serde_context},
};

const MAX_PER_TICK: usize = 200;
/// A parcel that cannot be delivered is tried again after this many ticks.
const RETRY_TICKS: u32 = 100;

/// A message that arrives exactly once, with any items, wherever its recipient is and whenever they next play. One
/// recipient's parcels arrive in the order in which they were posted, unless one has to wait for room.
pub trait Parcel: Stored {
    /// Puts the parcel's `goods` somewhere. After a refusal the parcel waits, and is tried again.
    fn unpack(&self, items: &mut Transaction, recipient: Entity, goods: Vec<Goods>) -> Verdict {
        goods.into_iter().try_for_each(|goods| hand_over(items, recipient, goods))
    }

    /// Called once it is unpacked. A parcel for a world has no `recipient`.
    fn arrive(self, _world: &mut World, _recipient: Option<Entity>) {}
}

/// Gives `goods` to `player`: as notes if they would not fit otherwise, and in the overflow if they still do not.
pub fn hand_over(items: &mut Transaction, player: Entity, goods: Goods) -> Verdict {
    let stack = goods.stack();
    let has_note = items.content().get::<Item>(stack.item).is_some_and(Item::has_note)
        && goods.data().next().is_none();
    let as_notes =
        has_note && stack.count > 1 && items.room(Inventory::of(player), stack)? < stack.count;
    items.give(player, goods.noted(stack.noted || as_notes))
}

/// Puts `goods` in the overflow of `player`. That suits what they did not ask for, and might not want to carry now.
pub fn hold_for(items: &mut Transaction, player: Entity, goods: Vec<Goods>) -> Verdict {
    goods.into_iter().try_for_each(|goods| items.put(ItemOverflow::of(player), goods))
}

/// Declares types of parcel.
pub trait DeclareParcel {
    /// Lets this game deliver parcels of type `P`. Those of a type that is not declared stay in the save.
    fn declare_parcel<P: Parcel>(&mut self) -> &mut Self;
}

impl DeclareParcel for App {
    fn declare_parcel<P: Parcel>(&mut self) -> &mut Self {
        let world = self.world_mut();
        if world.get_resource_or_init::<Inbox>().kinds.insert(P::KIND, deliver::<P>).is_some() {
            LaunchError::declared_twice(world, "parcel", P::KIND);
        }
        self
    }
}

/// A parcel that is only its items.
#[derive(Serialize, Deserialize)]
pub(crate) struct Plain;

impl Stored for Plain {
    const KIND: &str = "realm.items";
}

impl Parcel for Plain {}

#[derive(Serialize, Deserialize)]
struct Envelope {
    cargo: Cargo,
    message: Box<RawValue>,
}

pub(crate) fn wrap<P: Parcel>(parcel: &P, cargo: &Cargo) -> Verdict<String> {
    let message = RawValue::from_boxed_ron(stored::write(P::KIND, parcel)?.into())
        .map_err(|why| fault(P::KIND, why))?;
    stored::write(P::KIND, &Envelope { cargo: cargo.clone(), message })
}

/// The kind, version and text of a parcel that has no items.
pub fn encode_parcel<P: Parcel>(parcel: &P) -> Verdict<(String, u32, String)> {
    wrap(parcel, &Cargo::default()).map(|text| (P::KIND.to_owned(), P::VERSION, text))
}

#[derive(Resource, Default)]
struct Inbox {
    kinds: BTreeMap<&'static str, fn(&mut World, &ParcelRow, Option<Entity>) -> Verdict>,
    /// Each with the tick from which it is due.
    waiting: VecDeque<(u64, ParcelRow)>,
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_parcel::<Plain>()
        .declare_parcel::<RepairRequest>()
        .declare_parcel::<AccountNews>()
        .declare_parcel::<Discarded>();
}

pub(crate) fn deliver_all(world: &mut World, new: Vec<ParcelRow>) {
    let (now, mut budget) = (*world.resource::<CurrentTick>(), MAX_PER_TICK);
    let waiting = std::mem::take(&mut world.resource_mut::<Inbox>().waiting);
    for (mut due, parcel) in waiting.into_iter().chain(new.into_iter().map(|it| (0, it))) {
        let recipient = parcel.recipient.map(|it| world.resource::<EntityIndex>().by_uuid(it));
        // It stays in the save, for a game that knows it or the world that has its recipient.
        let (Some(&deliver), Some(Some(_)) | None) =
            (world.resource::<Inbox>().kinds.get(&*parcel.kind), recipient)
        else {
            continue;
        };
        if due <= now.0 && budget > 0 {
            budget -= 1;
            if deliver(world, &parcel, recipient.flatten()).is_ok() {
                world.resource_mut::<RealmLink>().requests.delivered.push(parcel.number);
                continue;
            }
            due = now.after(RETRY_TICKS);
        }
        world.resource_mut::<Inbox>().waiting.push_back((due, parcel));
    }
}

fn deliver<P: Parcel>(world: &mut World, row: &ParcelRow, recipient: Option<Entity>) -> Verdict {
    let (cargo, parcel) = serde_context(world.resource()).scope(|| {
        let Envelope { cargo, message } = stored::parse(P::KIND, &row.data)?;
        Ok::<_, Refusal>((cargo, stored::read::<P>(row.version, message.get_ron())?))
    })?;
    let held = |world: &World, player| {
        world
            .get::<ItemOverflow>(player)
            .map(|it| it.stacks().map(|it| u64::from(it.count)).sum::<u64>())
    };
    match recipient.and_then(|it| Some((it, held(world, it)?))) {
        Some((player, held_before)) => {
            world.transact_for(Cause::new("delivered"), |items| {
                let goods = items.import(&cargo);
                parcel.unpack(items, player, goods)
            })?;
            if held(world, player) > Some(held_before) {
                world
                    .resource_mut::<Outbox>()
                    .tell(player, "Some items are being held for you to reclaim.");
            }
        }
        None if cargo.is_empty() => {}
        None => return Err(Refusal::unavailable()),
    }
    parcel.arrive(world, recipient);
    world.flush();
    Ok(())
}
