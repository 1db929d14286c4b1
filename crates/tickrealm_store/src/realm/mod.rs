//! What the worlds of a realm share: records and parcels.
//!
//! A world changes them inside its own commit, while it holds the lock on its realm's row. So items leave a world in
//! the same transaction in which they enter a record, and a commit that is not made changes neither.

mod copy;
mod inbox;
mod rows;

use tickrealm_core::wire::{ItemMove, RealmRequests};

pub(crate) use self::{
    copy::{ExportedRealm, copy_realm, delete_realm},
    inbox::{Inbox, adopt_parcels},
    rows::SqlRows,
};
use crate::{
    Result, StoreError, WorldRecord,
    sql::{Connection, values},
};

/// Carries out `requests`, and returns the answers and the moves of items. Call it last in a commit, so that the lock is held briefly and
/// its holder waits for no other.
pub(crate) fn serve(
    sql: &mut dyn Connection,
    world: &WorldRecord,
    requests: &RealmRequests,
) -> Result<(Vec<Vec<u8>>, Vec<ItemMove>)> {
    for &number in &requests.delivered {
        let statement = "DELETE FROM parcels WHERE realm = $1 AND number = $2 RETURNING 1";
        // Only a fault elsewhere could cause this. Refusing the commit undoes the second delivery.
        let twice =
            || StoreError::Invalid(format!("the parcel {number} has been delivered already"));
        sql.first(statement, values![&world.realm, number])?.ok_or_else(twice)?;
    }
    if requests.work.is_empty() {
        return Ok(Default::default());
    }
    let mut rows = SqlRows::lock(sql, world)?;
    let answers = requests.work.iter().map(|work| work(&mut rows)).collect();
    rows.finish().map(|moves| (answers, moves))
}
