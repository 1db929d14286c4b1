//! The parcels by which a realm learns that an account has been renamed or erased.

use bevy::prelude::*;
use serde::{
    Deserialize, Serialize,
    de::value::{self, StrDeserializer},
};
use tickrealm_core::prelude::*;
use tickrealm_items::{count_outside, prelude::*};
use tickrealm_online::{AccountErased, AccountRenamed};

use crate::{prelude::*, stored::serde_context};

/// A parcel for a world.
#[derive(Serialize, Deserialize)]
pub enum AccountNews {
    /// It has this name now.
    Renamed(EntityUuid, String),
    /// With the id and number of each item that its character had.
    Erased(EntityUuid, Vec<(String, u32)>),
}

impl Stored for AccountNews {
    const KIND: &str = "realm.account_news";
}

impl Parcel for AccountNews {
    fn arrive(self, world: &mut World, _: Option<Entity>) {
        match self {
            Self::Renamed(account, name) => world.trigger(AccountRenamed::new(account, name)),
            Self::Erased(account, items) => {
                // This finds an item that content no longer defines, too.
                let items = serde_context(world.resource()).scope(|| {
                    let read =
                        |id: &str| Id::deserialize(StrDeserializer::<value::Error>::new(id)).ok();
                    items.iter().filter_map(|(id, count)| Some((read(id)?, *count))).collect()
                });
                Discarded(items).arrive(world, None);
                world.trigger(AccountErased(account));
            }
        }
    }
}

/// Has the ledger count items that were destroyed outside every world.
#[derive(Serialize, Deserialize)]
pub(crate) struct Discarded(pub(crate) Vec<(Id<Item>, u32)>);

impl Stored for Discarded {
    const KIND: &str = "realm.discarded";
}

impl Parcel for Discarded {
    fn arrive(self, world: &mut World, _: Option<Entity>) {
        for (item, count) in self.0 {
            count_outside(world, Cause::new("discarded"), item, -i64::from(count));
        }
    }
}
