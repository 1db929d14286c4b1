//! Gives arriving clients their characters, and removes the characters of clients that have disconnected.

mod arrival;
mod departure;
mod saved;
mod visit;

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::{LOAD_CONTENT, prelude::*};
use tickrealm_core::{LaunchError, prelude::*};
use tickrealm_net::systems::RECEIVE;
use tickrealm_net::{ConnectionId, prelude::*};

pub use self::{
    departure::log_out_everyone,
    visit::{IfOnline, visit_character},
};
use crate::systems::{LOG_IN, LOG_OUT};
use crate::{Account, social::WorldBus};

const DEFAULT_CHARACTER: &str = "player";

/// How characters come and go.
#[derive(Resource, Clone, Copy, Debug, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LoginSettings {
    /// The blueprint of a new character. By default, the one with the id `"player"`.
    pub character: Option<Id<Blueprint>>,
    /// The most ticks that a character in combat stays in the world after its client disconnects. Default 100.
    pub linger_ticks: u32,
}

impl Default for LoginSettings {
    fn default() -> Self {
        Self { character: None, linger_ticks: 100 }
    }
}

impl Settings for LoginSettings {}

/// Action: leave for the world with this name. It is refused in combat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hop(pub String);

/// The account behind each of a world's connections.
///
/// An account has one character, and one connection that controls it. A new login takes the character over.
#[derive(Resource, Default)]
pub struct ConnectedAccounts {
    accounts: BTreeMap<ConnectionId, Account>,
    /// The one connection of each account that has its character, or is waiting for it.
    current: BTreeMap<EntityUuid, ConnectionId>,
    /// The accounts whose characters are being loaded, with how often that has been tried.
    loading: BTreeMap<EntityUuid, (Account, u32)>,
}

impl ConnectedAccounts {
    /// Lets the client at the other end of `link` into `world`, trusting that it is `account`.
    pub fn admit(world: &mut World, link: Link, account: Account) -> ConnectionId {
        // A pending kick, such as for a password change, is meant for earlier connections, so it is handled first.
        WorldBus::handle_incoming(world);
        let connection = world.resource_mut::<Connections>().open(link);
        world.resource_mut::<Self>().accounts.insert(connection, account);
        connection
    }

    /// The account of each connection.
    pub fn accounts(&self) -> impl ExactSizeIterator<Item = &Account> {
        self.accounts.values()
    }

    /// Closes every connection of the account called `name`.
    pub(crate) fn disconnect(world: &mut World, name: &str, farewell: &Farewell) {
        let name = fold_name(name);
        let accounts = world.resource::<Self>().accounts.iter();
        for connection in accounts
            .filter(|(_, it)| fold_name(&it.name) == name)
            .map(|(&id, _)| id)
            .collect::<Vec<_>>()
        {
            world.resource_mut::<Connections>().close(connection, farewell.clone());
        }
    }

    /// Puts a change to an account into effect.
    pub(crate) fn update(world: &mut World, account: &Account) {
        let mut visitors = world.resource_mut::<Self>();
        visitors
            .accounts
            .values_mut()
            .filter(|it| it.id == account.id)
            .for_each(|it| *it = Account { is_local: it.is_local, ..account.clone() });
        let playing = visitors.current.get(&account.id).and_then(|it| visitors.accounts.get(it));
        let account = playing.unwrap_or(account).clone();
        if let Some(character) = world.resource::<EntityIndex>().by_uuid(account.id) {
            let old = world.get::<Name>(character).map(Name::to_string);
            account.apply(&mut world.entity_mut(character));
            if let Some(old) = old.filter(|it| *it != account.name) {
                let mut bus = world.resource_mut::<WorldBus>();
                bus.announce_logout(old);
                bus.announce_login(&account.name);
            }
        }
    }
}

/// On a server, a character that a client has controlled since this world was launched.
///
/// Observe `On<Add, LoggedIn>` to set up what is not saved. Unlike `Spawned`, that also comes for a player who is back
/// after a crash.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component)]
pub struct LoggedIn;

pub(crate) fn plugin(app: &mut App) {
    let at_logins = |name, description| {
        SystemSpec::tick(TickStage::Logins, name, description).even_when_paused().essential()
    };
    app.init_resource::<ConnectedAccounts>()
        .init_resource::<visit::Visits>()
        .declare_settings::<LoginSettings>("login")
        .declare_action("online.hop", "Leaves for another world.", departure::hop)
        .declare_system(
            SystemSpec::once("online.find_character", "Finds the blueprint of new characters.")
                .only_on(Role::Server)
                .and_on_reload()
                .requires(LOAD_CONTENT)
                .in_stage(LaunchStage::Content)
                .priority(10),
            find_character,
        )
        .declare_system(
            at_logins(LOG_OUT, "Removes the characters of clients that have disconnected.")
                .requires(RECEIVE),
            departure::log_out,
        )
        .declare_system(
            at_logins(LOG_IN, "Gives new clients their characters.").after(LOG_OUT),
            arrival::log_in,
        )
        .declare_system(
            at_logins(
                "online.log_out_strays",
                "Logs out characters that were in the world when its server died.",
            )
            .after(LOG_IN),
            departure::log_out_strays,
        );
}

#[derive(Debug, thiserror::Error)]
#[error("the content has no character to play: define \"{DEFAULT_CHARACTER}\" under `players`")]
struct NoCharacter;

fn find_character(world: &mut World) {
    if blueprint_of_characters(world).is_none() {
        LaunchError::raise(world, NoCharacter);
    }
}

fn blueprint_of_characters(world: &World) -> Option<Id<Blueprint>> {
    let fallback = || world.resource::<Content>().id(DEFAULT_CHARACTER);
    world.resource::<LoginSettings>().character.or_else(fallback)
}
