//! Loads and unloads characters for logins. In a world that is not saved, each login makes a new character.

use std::time::Duration;

use bevy::prelude::*;
use tickrealm_core::{
    prelude::*,
    wire::{Arrival, CharacterStore, LoadFailure},
};
use tickrealm_net::prelude::*;

use super::{
    ConnectedAccounts,
    arrival::{give_to_client, new_character},
    visit::{self, Visits},
};
use crate::Account;

/// How long to keep trying, once a tick, to load a character that is hopping. Its old world releases it within two
/// ticks and a commit, but that world's clock may be far slower than this one's.
const HOP_TIMEOUT: Duration = Duration::from_secs(4);
const MIN_TRIES: u32 = 6;

fn store(world: &World) -> Option<CharacterStore> {
    world.get_resource().copied()
}

/// Starts loading the account's character. Returns false if the world is not saved.
pub(super) fn start_loading(world: &mut World, account: &Account) -> bool {
    let Some(store) = store(world) else { return false };
    if !is_loading(world, account.id) {
        (store.load)(world, account.id);
    }
    world.resource_mut::<ConnectedAccounts>().loading.insert(account.id, (account.clone(), 1));
    true
}

pub(super) fn is_loading(world: &World, account: EntityUuid) -> bool {
    world.resource::<ConnectedAccounts>().loading.contains_key(&account)
        || world.resource::<Visits>().0.contains_key(&account)
}

pub(super) fn finish_loading(world: &mut World) {
    let Some(store) = store(world) else { return };
    let tick = world.resource::<Clocks>().tick();
    for (id, loaded) in (store.take_loaded)(world) {
        if let Some(visits) = world.resource_mut::<Visits>().0.remove(&id) {
            visit::finish(world, visits, loaded);
            // Its player has come meanwhile.
            if is_loading(world, id) {
                (store.load)(world, id);
            }
            continue;
        }
        let mut accounts = world.resource_mut::<ConnectedAccounts>();
        let Some((account, tries)) = accounts.loading.remove(&id) else { continue };
        match (loaded, accounts.current.get(&id).copied()) {
            (Ok(spawn), _) => {
                let entity = spawn(world, Arrival::Login(&|world| new_character(world, &account)));
                give_to_client(world, &account, entity);
            }
            (Err(LoadFailure::Elsewhere(_)), Some(_))
                if tries < MIN_TRIES || tick * tries < HOP_TIMEOUT =>
            {
                accounts.loading.insert(id, (account, tries + 1));
                (store.load)(world, id);
            }
            (Err(failure), Some(connection)) => {
                world.resource_mut::<Connections>().close(connection, explain(failure))
            }
            (Err(_), None) => {}
        }
    }
}

fn explain(failure: LoadFailure) -> Farewell {
    match failure {
        LoadFailure::Elsewhere(world) => {
            Farewell::stop(phrase!("Your character is still in the world {world}.", world = world))
        }
        LoadFailure::Stalled => {
            Farewell::retry("The world that has your character does not answer just now.")
        }
        LoadFailure::Unreadable(_) => Farewell::stop(
            "Your character cannot be loaded. It is untouched; please tell an operator.",
        ),
        LoadFailure::Unavailable => {
            Farewell::retry("The server cannot save just now, so nobody can log in.")
        }
    }
}

pub(super) fn is_persistent(world: &World, character: Entity) -> bool {
    store(world).is_some_and(|it| (it.has_character)(world, character))
}

pub(super) fn unload_character(world: &mut World, character: Entity) {
    match store(world).filter(|_| is_persistent(world, character)) {
        Some(store) => (store.unload)(world, character),
        None => world.entity_mut(character).retire(),
    }
}
