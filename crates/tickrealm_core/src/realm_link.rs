//! How a world reaches what its realm shares. The store serves this link and the realm's plugin uses it, so neither
//! depends on the other.

use std::{ops::RangeInclusive, sync::Arc};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{EntityUuid, wire::ItemMove};

/// A realm record, as it is stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecordRow {
    /// The list that it is on, its rank there, and the number that breaks ties.
    pub place: Option<(String, i64, i64)>,
    /// The version of its type.
    pub version: u32,
    /// Its value, as RON.
    pub data: String,
}

/// A parcel, as it is stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ParcelRow {
    /// It is unique in the realm, and later parcels have higher ones.
    pub number: u64,
    /// The character that it is for. Without one, it is for the world that posted it.
    pub recipient: Option<EntityUuid>,
    /// The declared name of its type.
    pub kind: String,
    /// The version of its type.
    pub version: u32,
    /// Its contents, as RON.
    pub data: String,
}

/// A realm's records and parcels, while no other world can change them.
///
/// After a failure of the database it reads nothing and writes nothing. The commit then fails, and is tried again.
pub trait RealmRows {
    /// One record.
    fn record(&mut self, kind: &str, key: &str) -> Option<RecordRow>;
    /// The first `most` records of a list whose ranks are in `ranks`, with their keys.
    fn list(
        &mut self,
        kind: &str,
        list: &str,
        ranks: RangeInclusive<i64>,
        most: u32,
    ) -> Vec<(String, RecordRow)>;
    /// How many of those there are, up to `most`.
    fn count(&mut self, kind: &str, list: &str, ranks: RangeInclusive<i64>, most: u32) -> u32;
    /// The id and exact name of the realm's character that is called `name`.
    fn character(&mut self, name: &str) -> Option<(EntityUuid, String)>;
    /// A number that is higher than any that the realm has given out.
    fn next_number(&mut self) -> u64;
    /// Replaces or removes a record.
    fn write(&mut self, kind: &str, key: &str, row: Option<RecordRow>);
    /// Adds a parcel.
    fn post(&mut self, parcel: ParcelRow);
    /// Adds to the history.
    fn record_move(&mut self, _moved: ItemMove) {}
}

/// Work on a realm's rows, which returns its encoded answer. It runs again if its commit fails.
pub type RealmWork = Arc<dyn Fn(&mut dyn RealmRows) -> Vec<u8> + Send + Sync>;

/// What a world asks of its realm. It goes into the same commit as the state that it goes with.
#[derive(Clone, Default)]
pub struct RealmRequests {
    /// In order.
    pub work: Vec<RealmWork>,
    /// The numbers of the parcels that have been delivered.
    pub delivered: Vec<u64>,
}

/// What a commit brings back.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RealmReplies {
    /// One for each piece of work, in order.
    pub answers: Vec<Vec<u8>>,
    /// New parcels for this world, and for the characters in it.
    pub parcels: Vec<ParcelRow>,
    /// The last number that the realm has given out.
    pub counter: u64,
}

impl RealmReplies {
    /// Adds `later` to these.
    pub fn append(&mut self, later: Self) {
        self.answers.extend(later.answers);
        self.parcels.extend(later.parcels);
        self.counter = self.counter.max(later.counter);
    }
}

/// What passes between a world and its realm. In a world that is not saved, the names are empty.
#[derive(Resource, Default)]
pub struct RealmLink {
    /// The name of the realm.
    pub realm: String,
    /// The name of this world.
    pub world: String,
    /// What the next commit takes along.
    pub requests: RealmRequests,
    /// Whether a player waits for an answer.
    pub is_urgent: bool,
    /// What the world has yet to take.
    pub replies: RealmReplies,
}
