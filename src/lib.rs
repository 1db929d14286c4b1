//! Bevy plugins for online RPGs that run on ticks and tiles. The server decides everything, content is RON, and a
//! game adds rules with plugins of its own.
//!
//! A game is one function that adds plugins, which a [`Game`](prelude::Game) applies to each server and client.
//! [`GamePlugins`](prelude::GamePlugins) has the rules, `ClientPlugins` the window, and `Harness` plays a game in a test. The [`prelude`]
//! has what most games need, and each crate below opens with a short guide.
//!
//! | Feature, all on by default | Adds |
//! |---|---|
//! | `server` | Hosting and saving worlds: a server, single player and the test harness. It adds nothing in a browser. |
//! | `client` | The window: input, 3D presentation and the HUD |
//! | `starter` | The starter game's content, embedded in the program. Playing it needs `scripting`. |
//! | `physics` | Free movement, bodies, vehicles and volumes, on Rapier |
//! | `scripting` | Scripts, in Rhai |
//! | `postgres` | Saving to PostgreSQL, as well as to SQLite |
//! | `sound` | Sound and voice chat. It implies `client`. |
//!
//! The manual starts at `README.md`, in this package's source.

#[cfg(all(doctest, feature = "client", feature = "server"))]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(all(doctest, feature = "client", feature = "server", feature = "starter"))]
#[doc = include_str!("../docs/plugins.md")]
struct PluginsPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/realm-plugins.md")]
struct RealmPluginsPage;

#[cfg(all(doctest, feature = "client"))]
#[doc = include_str!("../docs/translating.md")]
struct TranslatingPage;

mod groups;
pub mod gym;
#[cfg(all(feature = "server", not(target_family = "wasm")))]
mod harness;
mod optional;
#[cfg(feature = "starter")]
mod starter;

#[cfg(all(feature = "server", not(target_family = "wasm")))]
pub use tickrealm_admin as admin;
pub use tickrealm_art as art;
#[cfg(feature = "sound")]
pub use tickrealm_audio as audio;
pub use tickrealm_behavior as behavior;
pub use tickrealm_combat as combat;
pub use tickrealm_content as content;
pub use tickrealm_core as core;
pub use tickrealm_editor as editor;
#[cfg(feature = "client")]
pub use tickrealm_input as input;
pub use tickrealm_items as items;
pub use tickrealm_mechanics as mechanics;
pub use tickrealm_net as net;

#[cfg(feature = "physics")]
pub use tickrealm_physics as physics;
#[cfg(feature = "client")]
pub use tickrealm_presentation as presentation;
pub use tickrealm_realm as realm;
pub use tickrealm_skills as skills;
pub use tickrealm_social as social;
#[cfg(all(feature = "server", not(target_family = "wasm")))]
pub use tickrealm_store as store;
pub use tickrealm_story as story;
pub use tickrealm_tiles as tiles;
#[cfg(feature = "client")]
pub use tickrealm_ui as ui;

/// Accounts, logins, chat and messages between worlds. With the feature `server`, also the host that runs worlds.
pub mod online {
    #[cfg(all(feature = "server", not(target_family = "wasm")))]
    pub use tickrealm_host::*;
    pub use tickrealm_online::*;

    /// What most games need.
    pub mod prelude {
        #[cfg(all(feature = "server", not(target_family = "wasm")))]
        pub use tickrealm_host::prelude::*;
        pub use tickrealm_online::prelude::*;
    }
}

/// What most games need.
pub mod prelude {
    #[cfg(feature = "sound")]
    pub use crate::audio::prelude::*;
    #[cfg(feature = "physics")]
    pub use crate::physics::prelude::*;
    #[cfg(feature = "starter")]
    pub use crate::starter::starter_content;
    pub use crate::{
        art::prelude::*,
        behavior::prelude::*,
        combat::prelude::*,
        content::prelude::*,
        core::prelude::*,
        editor::{AllowEditing, EditorPlugin},
        groups::GamePlugins,
        gym::GymPlugin,
        items::prelude::*,
        mechanics::prelude::*,
        net::prelude::*,
        online::prelude::*,
        realm::prelude::*,
        skills::prelude::*,
        social::prelude::*,
        story::prelude::*,
        tiles::prelude::*,
    };
    #[cfg(feature = "client")]
    pub use crate::{
        editor::EditorUiPlugin, groups::ClientPlugins, input::prelude::*, presentation::prelude::*,
        ui::prelude::*,
    };
    #[cfg(all(feature = "server", not(target_family = "wasm")))]
    pub use crate::{
        harness::{Harness, TestClient},
        store::prelude::*,
    };
}
