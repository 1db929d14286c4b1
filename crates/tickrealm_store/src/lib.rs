//! Stores accounts, characters and worlds in SQLite or PostgreSQL.
//!
//! It knows no gameplay type: it saves what plugins declare with `declare_state`. Everything that has
//! changed in a world, its characters included, is committed in one transaction, off the tick thread.
//! So a crash may lose seconds, but it cannot double an item or apply half of a trade.
//!
//! A [`Store`] is one database connection. [`Saves`] loads a world from it and saves the world as it runs:
//!
//! ```
//! use bevy::prelude::*;
//! use tickrealm_content::prelude::*;
//! use tickrealm_core::{launch, prelude::*};
//! use tickrealm_store::prelude::*;
//!
//! let mut store = Store::create(&Database::in_memory())?;
//! store.create_world(&NewWorldOptions::new("main"))?;
//! let start = |store: &Store| -> Result<App> {
//!     let mut app = App::new();
//!     app.add_plugins((MinimalPlugins, CorePlugin::default(), ContentPlugin::default()));
//!     Saves::attach(&mut app, store.reconnect()?, &LeaseRequest::new("main"))?;
//!     launch(app.world_mut())?;
//!     Ok(app)
//! };
//!
//! let mut first = start(&store)?;
//! first.world_mut().spawn((EntityId::default(), Health::full(7)));
//! Saves::finish(first.world_mut())?;
//!
//! let mut second = start(&store)?;
//! let world = second.world_mut();
//! assert_eq!(world.query::<&Health>().single(world)?.max, 7);
//! # Ok::<(), BevyError>(())
//! ```

mod accounts;
mod addresses;
mod announcements;
mod backup;
mod bytes;
mod certificates;
mod confusables;
mod database;
mod erasure;
mod error;
mod export;
mod file;
mod history;
mod journal;
mod lease;
#[cfg(feature = "postgres")]
mod postgres_url;
mod realm;
mod rows;
mod saves;
mod schema;
mod sql;
mod store;
mod tables;
#[cfg(all(test, feature = "postgres"))]
mod tests;
mod watch;
mod worlds;

pub use crate::{
    accounts::{AccountChange, AccountRecord, StaffRole},
    prelude::*,
    saves::{LoadReport, SaveStatus},
    worlds::{WorldRecord, WorldStatus},
};
/// What the host and the operators' tools need of the store. Any release may change it.
#[doc(hidden)]
pub mod wire {
    pub use crate::{
        announcements::AnnouncementListener,
        file::create_private,
        history::{
            ActionRecord, MoveFilter, MovePlace, MoveRecord, NewAction, Reading, ReportRecord,
            ReportedLine, Stamp, StoredCharacter, WorldParcel, thin_out,
        },
        saves::SaveRecording,
        store::ServerLock,
        watch::{FileFault, FileWatch},
    };
}

/// What most games need.
pub mod prelude {
    pub use crate::{
        database::Database,
        error::StoreError,
        saves::{LeaseRequest, SaveOptions, Saves},
        store::Store,
        worlds::NewWorldOptions,
    };
}

type Result<T = ()> = std::result::Result<T, StoreError>;
