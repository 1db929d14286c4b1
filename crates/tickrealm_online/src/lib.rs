//! Accounts, logins, chat and operators, and the [`Host`] that runs worlds behind one port.
//!
//! An `App` cannot cross threads, so a [`Game`] is a function that adds plugins. It is applied to every
//! server world and every client, and a plugin is added only there.
//!
//! ```
//! use std::time::Duration;
//!
//! use tickrealm_content::prelude::*;
//! use tickrealm_core::prelude::*;
//! use tickrealm_net::prelude::*;
//! use tickrealm_online::prelude::*;
//!
//! let game = Game::new(|app| {
//!     let content = ContentSource::default().with_file("hero.ron", r#"(players: {"player": (name: "Hero")})"#);
//!     app.add_plugins((CorePlugin::default(), ContentPlugin::new(content), NetPlugin, OnlinePlugin));
//! });
//! let host = Host::open(game.clone(), HostOptions::default())?;
//! host.worlds().start("main")?;
//!
//! let mut client = HeadlessClient::new(&game, host.local_login("Ada"))?;
//! client.wait_for_character(Duration::from_secs(60))?;
//! host.shut_down()?;
//! # Ok::<(), bevy::prelude::BevyError>(())
//! ```

mod account;
mod client;
mod game;
mod greeting;
#[cfg(feature = "host")]
mod host;
mod login;
mod social;
mod throttle;

use bevy::prelude::*;
use tickrealm_core::Needs;
use tickrealm_net::NetPlugin;

#[cfg(feature = "host")]
pub use crate::host::{
    HostError, LoginLimits, Replay, ReplayError, Replayed, Worlds, change_account, hash_password,
    issue_token,
};
pub use crate::{
    account::Account,
    client::ClientError,
    login::ConnectedAccounts,
    prelude::*,
    social::{InVoiceChat, JoinVoice, Speak, Speech},
};

/// What most games need.
pub mod prelude {
    #[cfg(feature = "host")]
    pub use crate::host::{Host, HostOptions, SinglePlayerPlugin};
    pub use crate::{
        OnlinePlugin,
        client::{HeadlessClient, JoinPlugin, Login, Server},
        game::Game,
        greeting::{Credentials, Secret},
        login::{Hop, LoginSettings},
        social::{
            Channel, ChatLine, ChatSettings, ContactAction, Contacts, Say, SocialView,
            VoiceSettings,
        },
    };
}

/// Adds logins, chat, friends and the operators' commands for those. Both sides need it.
#[derive(Debug, Default)]
pub struct OnlinePlugin;

impl Plugin for OnlinePlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((login::plugin, social::plugin, client::plugin));
    }

    fn finish(&self, app: &mut App) {
        Needs::of(self, app).plugin::<NetPlugin>();
    }
}
