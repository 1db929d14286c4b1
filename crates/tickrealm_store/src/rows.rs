//! The table `state`. A running world's [journal](crate::journal) may hold newer changes.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{
    Result,
    sql::{Connection, Row, Value, values},
};

/// One saved component or resource. Its `keeper` is the id of the world or account that it is saved with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StateRow {
    pub(crate) keeper: Uuid,
    /// Nil for a resource.
    pub(crate) entity: Uuid,
    pub(crate) key: String,
    pub(crate) version: u32,
    pub(crate) data: String,
}

pub(crate) fn of(sql: &mut dyn Connection, realm: &str, keeper: Uuid) -> Result<Vec<StateRow>> {
    let read = |mut row: Row| {
        Ok(StateRow {
            keeper,
            entity: row.uuid()?,
            key: row.text()?,
            version: row.version()?,
            data: row.text()?,
        })
    };
    sql.run(
        "SELECT entity, key, version, data FROM state WHERE realm = $1 AND keeper = $2",
        values![realm, keeper],
    )?
    .into_iter()
    .map(read)
    .collect()
}

pub(crate) fn write(sql: &mut dyn Connection, realm: &str, rows: &[StateRow]) -> Result {
    let columns = |row: &StateRow| {
        [
            realm.into(),
            row.keeper.into(),
            row.entity.into(),
            (&row.key).into(),
            u64::from(row.version).into(),
            (&row.data).into(),
        ]
    };
    let statement = "INSERT INTO state VALUES {rows} ON CONFLICT (realm, keeper, entity, key) DO UPDATE SET version = excluded.version, data = excluded.data";
    rows.chunks(4_096).try_for_each(|rows| {
        sql.run_many(statement, 6, &rows.iter().flat_map(columns).collect::<Vec<Value>>())
    })
}

/// Deletes rows in batches: each logout removes dozens, and a shutdown has only seconds for all its logouts.
pub(crate) fn delete(
    sql: &mut dyn Connection,
    realm: &str,
    removed: &[(Uuid, Uuid, String)],
    despawned: &[(Uuid, Uuid)],
) -> Result {
    let delete = |columns| {
        format!("DELETE FROM state WHERE ({columns}) IN (SELECT * FROM (VALUES {{rows}}) AS gone)")
    };
    let removed = removed.iter().flat_map(|&(keeper, entity, ref key)| {
        [realm.into(), keeper.into(), entity.into(), key.into()]
    });
    sql.run_many(&delete("realm, keeper, entity, key"), 4, &removed.collect::<Vec<_>>())?;
    let despawned =
        despawned.iter().flat_map(|&(keeper, entity)| [realm.into(), keeper.into(), entity.into()]);
    sql.run_many(&delete("realm, keeper, entity"), 3, &despawned.collect::<Vec<_>>())
}
