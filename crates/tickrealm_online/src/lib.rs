//! Gives clients characters, and runs worlds.
//!
//! An `App` cannot cross threads, so a [`Game`] is a function that adds plugins. It is applied to every
//! server and client, and a plugin is added only there.
//!
//! ```
//! use tickrealm_content::prelude::*;
//! use tickrealm_core::prelude::*;
//! use tickrealm_net::prelude::*;
//! use tickrealm_online::prelude::*;
//!
//! let game = Game::new(|app| {
//!     let content = ContentSource::default().with_file("hero.ron", r#"(players: {"player": (name: "Hero")})"#);
//!     app.add_plugins((CorePlugin::default(), ContentPlugin::new(content), NetPlugin, LoginPlugin));
//! });
//! let server = game.headless_app(Role::Server).unwrap();
//! assert!(server.world().resource::<SystemRegistry>().get("online.logins").is_some());
//! ```

mod game;
mod login;
#[cfg(feature = "host")]
mod single_player;

pub use crate::prelude::*;

/// What most games need.
pub mod prelude {
    #[cfg(feature = "host")]
    pub use crate::single_player::SinglePlayerPlugin;
    pub use crate::{
        game::Game,
        login::{LoginPlugin, LoginSettings},
    };
}
