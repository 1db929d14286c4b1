//! What reaches beyond one world, or lies apart in it: realm records, parcels and instances.
//!
//! A realm is the set of worlds that share characters. A [`RealmTask`] changes its [`Record`]s and posts [`Parcel`]s.
//! It runs off the tick thread, inside the commit that saves the world which started it. So items that a task carries
//! leave the world and enter the realm together, or not at all.
//!
//! ```
//! use bevy::prelude::*;
//! use serde::{Deserialize, Serialize};
//! use tickrealm_core::prelude::*;
//! use tickrealm_realm::prelude::*;
//!
//! #[derive(Default, Serialize, Deserialize)]
//! struct Rings(u64);
//!
//! impl Stored for Rings {
//!     const KIND: &str = "my_game.rings";
//! }
//!
//! impl Record for Rings {}
//!
//! fn ring_the_bell(world: &mut World, player: Entity) -> Verdict {
//!     let task = RealmTask::new(|realm| {
//!         let rings = Rings(realm.get::<Rings>("bell")?.unwrap_or_default().0 + 1);
//!         realm.put("bell", &rings).map(|()| rings.0)
//!     });
//!     let task = task.then_with_player(|player, count| {
//!         let entity = player.id();
//!         player.resource_mut::<Outbox>().tell(entity, format!("That was ring number {count}."));
//!     });
//!     task.start(world, player)
//! }
//! ```

mod account_news;
mod gift;
mod instance;
mod job;
mod memory;
mod parcel;
mod repair;
mod stored;
mod task;
mod transaction;
mod values;

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_content::{ContentPlugin, prelude::*};
use tickrealm_core::Needs;
use tickrealm_tiles::TilesPlugin;

pub use crate::{
    instance::{
        EnteredInstance, Instance, InstanceClosing, InstanceInfo, InstanceOpened, LeftInstance,
    },
    parcel::{hand_over, hold_for},
    prelude::*,
    stored::OldValue,
    task::RECEIVE,
};

/// What the operators' tools need. Any release may change it.
#[doc(hidden)]
pub mod wire {
    pub use crate::{
        account_news::AccountNews,
        parcel::encode_parcel,
        repair::{Repair, RepairRequest, RepairedItems},
    };
}

/// What most plugins need.
pub mod prelude {
    pub use crate::{
        InstancesPlugin, RealmPlugin, RealmSettings,
        instance::{
            InInstance, InstanceId, InstanceOwner, InstanceSettings, Instances, LeaveInstance,
        },
        job::RealmJob,
        parcel::{DeclareParcel, Parcel},
        stored::Stored,
        task::{Realm, RealmTask},
        transaction::{ListPlace, RealmTransaction, Record},
    };
}

/// Adds realm records, parcels and jobs. Add it after `ItemsPlugin`, if the game has that.
#[derive(Debug, Default)]
pub struct RealmPlugin;

impl Plugin for RealmPlugin {
    fn build(&self, app: &mut App) {
        app.declare_settings::<RealmSettings>("realm").add_plugins((
            task::plugin,
            parcel::plugin,
            job::plugin,
            values::plugin,
            gift::plugin,
        ));
    }

    fn finish(&self, app: &mut App) {
        Needs::of(self, app).plugin::<ContentPlugin>();
    }
}

/// Adds instances. Add it after `TilesPlugin` and `RealmPlugin`. Without either, it adds nothing.
#[derive(Debug, Default)]
pub struct InstancesPlugin;

impl Plugin for InstancesPlugin {
    fn build(&self, app: &mut App) {
        if app.is_plugin_added::<TilesPlugin>() && app.is_plugin_added::<RealmPlugin>() {
            app.add_plugins(instance::plugin);
        }
    }
}

/// The limits on tasks. A task is one request to the realm, such as a `ChangeRealm`, a `SendParcel`, or something that
/// a player does with a guild, mail, the market or a leaderboard.
#[derive(Resource, Clone, Copy, Debug, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RealmSettings {
    /// How many tasks a player's actions may start at once. Tasks that effects start do not count. Default 10.
    pub burst: u16,
    /// How many ticks it takes a player to earn another task. Default 1.
    pub ticks_per_task: u16,
    /// How many tasks from players' actions may wait in one world. Effects refuse once ten times as many wait in all.
    /// Default 500.
    pub waiting: u16,
}

impl Default for RealmSettings {
    fn default() -> Self {
        Self { burst: 10, ticks_per_task: 1, waiting: 500 }
    }
}

impl Settings for RealmSettings {
    fn check(&self, check: &mut Check) {
        check.at_least("burst", self.burst, 1);
        check.within("waiting", self.waiting, 1..=5_000);
    }
}
