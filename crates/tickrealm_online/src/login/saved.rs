//! Loads and saves characters for logins. In a world that is not saved, each login makes a new character.

#[cfg(feature = "host")]
pub(super) use self::with_store::*;
#[cfg(not(feature = "host"))]
pub(super) use self::without_store::*;

#[cfg(feature = "host")]
mod with_store {
    use std::time::Duration;

    use bevy::prelude::*;
    use tickrealm_core::prelude::*;
    use tickrealm_net::prelude::*;
    use tickrealm_store::prelude::*;

    use crate::{
        Account,
        login::{
            ConnectedAccounts,
            arrival::{give_to_client, new_character},
        },
    };

    /// How long to keep trying, once a tick, to load a character that is hopping. Its old world releases it within two
    /// ticks and a commit, but that world's clock may be far slower than this one's.
    const HOP_TIMEOUT: Duration = Duration::from_secs(4);
    const MIN_TRIES: u32 = 6;

    /// Starts loading the account's character. Returns false if the world is not saved.
    pub(crate) fn start_loading(world: &mut World, account: &Account) -> bool {
        let is_saved = world.contains_resource::<Saves>();
        if is_saved
            && world
                .resource_mut::<ConnectedAccounts>()
                .loading
                .insert(account.id, (account.clone(), 1))
                .is_none()
        {
            world.resource_mut::<Saves>().load(account.id);
        }
        is_saved
    }

    pub(crate) fn finish_loading(world: &mut World) {
        let tick = world.resource::<Clocks>().tick();
        for (id, loaded) in
            world.get_resource_mut::<Saves>().map(|mut it| it.take_loaded()).unwrap_or_default()
        {
            let mut visitors = world.resource_mut::<ConnectedAccounts>();
            let Some((account, tries)) = visitors.loading.remove(&id) else { continue };
            match (loaded, visitors.current.get(&id).copied()) {
                (Ok(character), _) => {
                    let entity = character.arrive(world, |world| new_character(world, &account));
                    give_to_client(world, &account, entity);
                }
                (Err(StoreError::Elsewhere(_)), Some(_))
                    if tries < MIN_TRIES || tick * tries < HOP_TIMEOUT =>
                {
                    visitors.loading.insert(id, (account, tries + 1));
                    world.resource_mut::<Saves>().load(id);
                }
                (Err(error), Some(connection)) => {
                    world.resource_mut::<Connections>().close(connection, explain(error))
                }
                (Err(_), None) => {}
            }
        }
    }

    fn explain(error: StoreError) -> Farewell {
        match error {
            StoreError::Elsewhere(world) => {
                Farewell::stop(format!("Your character is still in the world {world}."))
            }
            StoreError::Damaged(_) | StoreError::NewerState { .. } => Farewell::stop(
                "Your character cannot be loaded. It is untouched; please tell an operator.",
            ),
            _ => Farewell::retry("The server cannot save just now, so nobody can log in."),
        }
    }

    pub(crate) fn is_persistent(world: &World, character: Entity) -> bool {
        Saves::has_character(world, character)
    }

    pub(crate) fn unload_character(world: &mut World, character: Entity) {
        if is_persistent(world, character) {
            Saves::unload_character(world, character)
        } else {
            world.entity_mut(character).retire()
        }
    }
}

#[cfg(not(feature = "host"))]
mod without_store {
    use bevy::prelude::*;
    use tickrealm_core::prelude::*;

    pub(crate) fn start_loading(_: &mut World, _: &crate::Account) -> bool {
        false
    }

    pub(crate) fn finish_loading(_: &mut World) {}

    pub(crate) fn is_persistent(_: &World, _: Entity) -> bool {
        false
    }

    pub(crate) fn unload_character(world: &mut World, character: Entity) {
        world.entity_mut(character).retire();
    }
}
