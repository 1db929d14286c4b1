//! Lets a plugin change a character that is in this world or in none.

use std::collections::BTreeMap;

use bevy::prelude::*;
use tickrealm_core::{
    prelude::*,
    wire::{Arrival, CharacterStore, LoadFailure, LoadedCharacter},
};
use tickrealm_net::prelude::*;

use super::{ConnectedAccounts, departure, saved};

type Work = Box<dyn FnOnce(&mut World, Verdict<Entity>) + Send + Sync>;

/// The work that waits for characters to be loaded.
#[derive(Resource, Default)]
pub(super) struct Visits(pub(super) BTreeMap<EntityUuid, Vec<Work>>);

/// What a [visit](visit_character) does about a player who is online.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfOnline {
    /// They play on.
    Stay,
    /// They are logged out first, and their client logs in again by itself.
    LogOut,
}

/// Runs `work` on the character of `account`. One that is offline is loaded, which takes a commit, and is saved again at
/// once; neither content nor other players notice. `work` gets a refusal if the character is in another world, or has never
/// played.
pub fn visit_character(
    world: &mut World,
    account: EntityUuid,
    if_online: IfOnline,
    work: impl FnOnce(&mut World, Verdict<Entity>) + Send + Sync + 'static,
) {
    match (
        world.resource::<EntityIndex>().by_uuid(account),
        world.get_resource::<CharacterStore>().copied(),
    ) {
        (Some(character), _) if if_online == IfOnline::Stay => work(world, Ok(character)),
        (Some(character), _) => {
            if let Some(&connection) = world.resource::<ConnectedAccounts>().current.get(&account) {
                let farewell = Farewell::retry("An operator is mending your character.");
                world.resource_mut::<Connections>().close(connection, farewell);
            }
            departure::depart(world, character);
            work(world, Ok(character));
            saved::unload_character(world, character);
        }
        (None, Some(store)) => {
            let is_loading = saved::is_loading(world, account);
            world.resource_mut::<Visits>().0.entry(account).or_default().push(Box::new(work));
            if !is_loading {
                (store.load)(world, account);
            }
        }
        (None, None) => work(world, Err(Refusal::unavailable())),
    }
}

pub(super) fn finish(
    world: &mut World,
    visits: Vec<Work>,
    loaded: Result<LoadedCharacter, LoadFailure>,
) {
    let spawned = loaded.map(|spawn| spawn(world, Arrival::Visit));
    let character = match &spawned {
        Ok(entity) if world.entity(*entity).contains::<Player>() => Ok(*entity),
        Ok(_) => Err("It has never been played.".to_owned()),
        Err(LoadFailure::Elsewhere(world)) => Err(format!("It has gone to the world {world}.")),
        Err(LoadFailure::Unreadable(why)) => Err(why.clone()),
        Err(_) => Err("It cannot be loaded just now.".to_owned()),
    };
    visits.into_iter().for_each(|work| work(world, character.clone().map_err(Refusal::new)));
    spawned.into_iter().for_each(|entity| saved::unload_character(world, entity));
}
