//! Houses. A house is data on its owner, from which an instance is furnished when they go in.

mod furniture;
mod storage;
mod visiting;

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_items::{UniqueItemKey, prelude::*};
use tickrealm_tiles::{InstanceTemplate, prelude::*};

pub use self::{
    furniture::{Furnishing, Furniture},
    storage::{HouseStorage, HouseStorageScreen},
};
use crate::players::offer_view;

const HOUSE: Cause = Cause::new("house");

const MAX_FURNITURE: u16 = 500;

/// The rules of houses.
#[derive(Resource, Clone, Copy, Debug, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct HouseSettings {
    /// The instance that every house is a copy of. Without this, the game has no houses.
    pub instance: Option<Id<InstanceTemplate>>,
    /// The most pieces of furniture in a house. Default 50.
    pub furniture: u16,
    /// The slots that a house's storage gets when it is first opened. Default 40.
    pub storage_slots: u16,
    /// The most names on a guest list, and the most guests at once, from 0 to 255. Default 20.
    pub guests: u8,
}

impl Default for HouseSettings {
    fn default() -> Self {
        Self { instance: None, furniture: 50, storage_slots: 40, guests: 20 }
    }
}

impl Settings for HouseSettings {
    fn check(&self, check: &mut Check) {
        check.within("furniture", self.furniture, 0..=MAX_FURNITURE);
        check.within("storage_slots", self.storage_slots, 0..=1_000);
    }
}

/// Who may come into a house while its owner is in the same world. Nobody whom the owner ignores may.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub enum HouseAccess {
    /// Only the owner.
    Nobody,
    /// Those on the guest list.
    #[default]
    Guests,
    /// Those, and the owner's friends.
    Friends,
    /// Anyone.
    Everyone,
}

/// A player's house, once they have used it. It holds the items that stand in it as furniture.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[non_exhaustive]
pub struct House {
    pieces: Container,
    /// Where the piece in each slot stands.
    spots: BTreeMap<usize, Spot>,
    /// Who may come in.
    pub access: HouseAccess,
    /// The guest list.
    pub guests: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
struct Spot {
    /// Counted from the template's south-west tile, so that the template can be moved.
    offset: Tile,
    facing: Edge,
}

impl Default for House {
    fn default() -> Self {
        Self {
            pieces: Container::new(MAX_FURNITURE),
            spots: default(),
            access: default(),
            guests: Vec::new(),
        }
    }
}

impl Holds for House {
    fn container(&self) -> &Container {
        &self.pieces
    }

    fn container_mut(&mut self) -> &mut Container {
        &mut self.pieces
    }
}

/// What a player is shown of houses. Every player has one, if the game has houses.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[non_exhaustive]
pub struct HouseView {
    /// The name of the player whose house they are in.
    pub host: Option<String>,
    /// Whether that is their own.
    pub is_home: bool,
}

/// Action: something done about a house. A piece of furniture is named by its slot in the [`House`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum HouseAction {
    /// Goes to the player's own.
    Enter,
    /// Goes to that of the player with this name.
    Visit(String),
    /// Sets a carried piece down on a tile, turned this way.
    Place(InventoryItem, Tile, Edge),
    /// Turns a piece by a quarter.
    Turn(usize),
    /// Picks a piece up.
    Remove(usize),
    /// Opens the storage.
    OpenStorage,
    /// Stores up to this many of what is in a slot.
    Store(InventoryItem, u32),
    /// Takes up to this many out of the storage.
    Take(Id<Item>, u32),
    /// Takes an item that has data out of the storage.
    TakeUnique(UniqueItemKey),
    /// Says who may come in. Whoever no longer may is put out.
    SetAccess(HouseAccess),
    /// Adds a name to the guest list.
    AddGuest(String),
    /// Takes one off it.
    RemoveGuest(String),
}

pub(crate) fn plugin(app: &mut App) {
    offer_view::<HouseView>(app, "social.offer_houses", |world| {
        world.resource::<HouseSettings>().instance.is_some()
    });
    app.declare_settings::<HouseSettings>("houses")
        .declare_container::<House>("social.house", Audience::Owner)
        .replicate::<HouseView>("social.house_view", Audience::Owner)
        .declare_action("social.house", "Enters, furnishes or opens a house.", handle)
        .add_plugins((visiting::plugin, furniture::plugin, storage::plugin));
}

fn handle(
    In(Request { player, action, .. }): In<Request<HouseAction>>,
    world: &mut World,
) -> Verdict {
    world.get::<HouseView>(player).ok_or_else(Refusal::unavailable)?;
    match action {
        HouseAction::Enter => visiting::go(world, player, player),
        HouseAction::Visit(name) => {
            visiting::go(world, player, crate::players::named(world, &name)?)
        }
        HouseAction::Place(held, tile, facing) => {
            furniture::place(world, player, held, tile, facing)
        }
        HouseAction::Turn(slot) => furniture::turn(world, player, slot),
        HouseAction::Remove(slot) => furniture::remove(world, player, slot),
        HouseAction::OpenStorage => storage::open(world, player),
        HouseAction::Store(held, count) => storage::store(world, player, held, count),
        HouseAction::Take(item, count) => storage::take(world, player, Stack::new(item, count)),
        HouseAction::TakeUnique(key) => storage::take_unique(world, player, key),
        HouseAction::SetAccess(access) => change(world, player, |house| {
            house.access = access;
            Ok(())
        }),
        HouseAction::AddGuest(name) => {
            let (name, limit) = (plain_text(&name, 16)?, world.resource::<HouseSettings>().guests);
            change(world, player, |house| {
                house.guests.retain(|it| fold_name(it) != fold_name(name));
                house.guests.push(name.to_owned());
                let fits = house.guests.len() <= limit.into();
                fits.then_some(()).ok_or_else(|| {
                    phrase!("Your list holds at most {limit} names.", limit = limit).into()
                })
            })
        }
        HouseAction::RemoveGuest(name) => change(world, player, |house| {
            let at = house.guests.iter().position(|it| fold_name(it) == fold_name(&name));
            at.map(|at| _ = house.guests.remove(at))
                .ok_or(Refusal::new("That name is not on your lists."))
        }),
    }
}

/// Changes anything but the items of the house of `player`, unless `change` refuses.
fn change(
    world: &mut World,
    player: Entity,
    change: impl FnOnce(&mut House) -> Verdict,
) -> Verdict {
    let mut house = world.get::<House>(player).cloned().unwrap_or_default();
    change(&mut house)?;
    // Inserting over the old one would count its items as destroyed.
    *world.entity_mut(player).entry::<House>().or_default().get_mut() = house;
    Ok(())
}

fn check_is_home(world: &World, player: Entity) -> Verdict {
    let is_home = world.get::<HouseView>(player).is_some_and(|it| it.is_home);
    is_home.then_some(()).ok_or(Refusal::new("You can do that only in your own house."))
}
