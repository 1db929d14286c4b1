//! Accounts, logins, chat, operators' commands and messages between worlds.
//!
//! An `App` cannot cross threads, so a [`Game`] is a function that adds plugins. It is applied to every server world
//! and every client, and a plugin is added only there. The crate `tickrealm_host` runs the worlds.
//!
//! ```
//! use tickrealm_content::prelude::*;
//! use tickrealm_core::prelude::*;
//! use tickrealm_net::prelude::*;
//! use tickrealm_online::prelude::*;
//!
//! let game = Game::new(|app| {
//!     let content = ContentSource::default().with_file("hero.ron", r#"(players: {"player": (name: "Hero")})"#);
//!     app.add_plugins((CorePlugin::default(), ContentPlugin::new(content), NetPlugin, OnlinePlugin));
//! });
//! let mut server = game.headless_app(Role::Server)?;
//! server.update();
//! # Ok::<(), bevy::prelude::BevyError>(())
//! ```

mod account;
mod client;
mod game;
mod greeting;
mod login;
mod login_page;
mod moderation;
mod social;
pub mod systems;
mod throttle;

use bevy::prelude::*;
use tickrealm_core::Needs;
use tickrealm_net::NetPlugin;

/// What the host needs. Any release may change it.
#[doc(hidden)]
pub mod wire {
    pub use crate::{
        account::{SOLO_PLAYER, SOLO_WORLD, check_name},
        greeting::{Grant, Greeting, QueuePlace, Standby, Standbys, VERSION, encode, hexadecimal},
        login::log_out_everyone,
        login_page::{LOGIN_PAGE_VERSION, LoginPageHeader, LoginPageRequest},
        moderation::NoticeAnswered,
        social::{BusMessage, Destination},
    };
}

#[cfg(not(target_family = "wasm"))]
pub use crate::client::ClientError;
pub use crate::{
    account::{Account, check_not_muted},
    login::{ConnectedAccounts, IfOnline, LoggedIn, visit_character},
    login_page::LoginPage,
    moderation::{
        AccountErased, AccountNotices, AccountRenamed, AnswerNotice, Offence, ReportPlayer,
    },
    prelude::*,
    social::{ChatGroups, InVoiceChat, JoinVoice, Speak, Speech, WorldDirectory},
    throttle::{Rate, TokenBucket},
};

/// What most games need.
pub mod prelude {

    #[cfg(not(target_family = "wasm"))]
    pub use crate::client::HeadlessClient;
    pub use crate::{
        OnlinePlugin,
        client::{JoinPlugin, Login, Server},
        game::Game,
        greeting::{Credentials, Secret},
        login::{Hop, LoginSettings},
        social::{
            Channel, ChatLine, ChatSettings, ContactAction, Contacts, DeclareChatGroup,
            DeclareWorldMessage, FromWorldBus, Say, SocialView, VoiceSettings, WorldBus,
        },
    };
}

/// Adds logins, chat, friends and the operators' commands for those. Both sides need it.
#[derive(Debug, Default)]
pub struct OnlinePlugin;

impl Plugin for OnlinePlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((
            login::plugin,
            social::plugin,
            moderation::plugin,
            client::plugin,
            login_page::plugin,
        ));
    }

    fn finish(&self, app: &mut App) {
        Needs::of(self, app).plugin::<NetPlugin>();
    }
}
