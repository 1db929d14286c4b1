use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_net::prelude::*;

use super::{ConnectedAccounts, LoggedIn, departure::Leaving, saved};
use crate::{Account, social::WorldBus};

pub(super) fn log_in(world: &mut World) {
    saved::finish_loading(world);
    for connection in world.resource_mut::<Connections>().take_arrivals() {
        let mut visitors = world.resource_mut::<ConnectedAccounts>();
        let Some(account) = visitors.accounts.get(&connection).cloned() else { continue };
        if let Some(earlier) = visitors.current.insert(account.id, connection) {
            world
                .resource_mut::<Connections>()
                .close(earlier, Farewell::stop("You have logged in from somewhere else."));
        }
        if let Some(character) = world.resource::<EntityIndex>().by_uuid(account.id) {
            give_to_client(world, &account, character);
        } else if !saved::start_loading(world, &account) {
            let character = new_character(world, &account);
            give_to_client(world, &account, character);
        }
    }
}

pub(super) fn new_character(world: &mut World, account: &Account) -> Entity {
    let blueprint = super::blueprint_of_characters(world).expect("content without one is refused");
    world.spawn_blueprint(blueprint, (account.id, Player, Name::new(account.name.clone())))
}

/// Gives `character` to the account's client. If the client has disconnected meanwhile, the character logs out again.
pub(super) fn give_to_client(world: &mut World, account: &Account, character: Entity) {
    let (visitors, id) = (world.resource::<ConnectedAccounts>(), EntityId::of(world, character));
    let connection = visitors.current.get(&account.id).copied();
    let account = connection.and_then(|it| visitors.accounts.get(&it)).unwrap_or(account).clone();
    let leaving = Leaving::now(world);

    let mut character = world.entity_mut(character);
    account.apply(character.remove::<Leaving>().insert(LoggedIn));
    match connection {
        Some(connection) => world.resource_mut::<Connections>().admit(connection, id),
        None => _ = character.insert(leaving),
    }
    info!(name = account.name, "logged in");
    world.resource_mut::<WorldBus>().announce_login(&account.name);
}
