//! Copies, exports and deletes all that a realm shares.

use std::collections::BTreeMap;

use ron::value::RawValue;
use serde::{Deserialize, Serialize};
use tickrealm_core::{
    prelude::*,
    wire::{ParcelRow, RecordRow},
};
use uuid::Uuid;

use super::rows::{
    PARCEL_COLUMNS, RECORD_COLUMNS, read_parcel, read_record, write_parcel, write_record,
};
use crate::{
    Result, StoreError, WorldRecord,
    sql::{Connection, values},
};

pub(crate) fn copy_realm(sql: &mut dyn Connection, from: &str, to: &str) -> Result {
    let records = format!("kind, key, {RECORD_COLUMNS}");
    for (table, columns) in
        [("realms", "counter"), ("records", &records), ("parcels", PARCEL_COLUMNS)]
    {
        sql.run(
            &format!("INSERT INTO {table} SELECT $2, {columns} FROM {table} WHERE realm = $1"),
            values![from, to],
        )?;
    }
    Ok(())
}

pub(crate) fn delete_realm(sql: &mut dyn Connection, realm: &str) -> Result {
    for table in ["state", "characters", "realms", "records", "parcels", "snapshots"] {
        sql.run(&format!("DELETE FROM {table} WHERE realm = $1"), values![realm])?;
    }
    Ok(())
}

/// A realm's records and parcels, in an export.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ExportedRealm {
    counter: u64,
    /// By kind, and then by key.
    records: BTreeMap<String, BTreeMap<String, ExportedRecord>>,
    parcels: Vec<ExportedParcel>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ExportedRecord {
    place: Option<(String, i64, i64)>,
    version: u32,
    data: Box<RawValue>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ExportedParcel {
    number: u64,
    recipient: Option<EntityUuid>,
    kind: String,
    version: u32,
    data: Box<RawValue>,
}

fn raw(kind: &str, data: String) -> Result<Box<RawValue>> {
    RawValue::from_boxed_ron(data.into())
        .map_err(|error| StoreError::Damaged(format!("`{kind}`: {error}")))
}

impl ExportedRealm {
    /// All of `realm`, or with `only` just the parcels of that character. `None` if the realm has never shared anything.
    pub(crate) fn read(
        sql: &mut dyn Connection,
        realm: &str,
        only: Option<Uuid>,
    ) -> Result<Option<Self>> {
        let Some(mut row) =
            sql.first("SELECT counter FROM realms WHERE realm = $1", values![realm])?
        else {
            return Ok(None);
        };
        let mut export = Self { counter: row.int()?, ..Self::default() };
        let statement = format!(
            "SELECT {PARCEL_COLUMNS} FROM parcels WHERE realm = $1 AND recipient = COALESCE($2, recipient) ORDER BY number"
        );
        for row in sql.run(&statement, values![realm, only])? {
            let ParcelRow { number, recipient, kind, version, data } = read_parcel(row)?;
            export.parcels.push(ExportedParcel {
                number,
                recipient,
                data: raw(&kind, data)?,
                kind,
                version,
            });
        }
        if only.is_none() {
            for mut row in sql.run(
                &format!("SELECT kind, key, {RECORD_COLUMNS} FROM records WHERE realm = $1"),
                values![realm],
            )? {
                let (kind, key, RecordRow { place, version, data }) =
                    (row.text()?, row.text()?, read_record(&mut row)?);
                let record = ExportedRecord { place, version, data: raw(&kind, data)? };
                export.records.entry(kind).or_default().insert(key, record);
            }
        }
        Ok(Some(export))
    }

    /// Writes it to the realm of `world`, which must be new.
    pub(crate) fn write(self, sql: &mut dyn Connection, world: &WorldRecord) -> Result {
        let (realm, text) = (&world.realm, |data: &RawValue| data.get_ron().trim().to_owned());
        // An export may have been edited.
        let counter = self.parcels.iter().map(|it| it.number).fold(self.counter, u64::max);
        sql.run("INSERT INTO realms VALUES ($1, $2)", values![realm, counter])?;
        for (kind, records) in self.records {
            for (key, ExportedRecord { place, version, data }) in records {
                write_record(
                    sql,
                    realm,
                    (&kind, &key),
                    &RecordRow { place, version, data: text(&data) },
                )?;
            }
        }
        self.parcels.into_iter().try_for_each(
            |ExportedParcel { number, recipient, kind, version, data }| {
                write_parcel(
                    sql,
                    (realm, world.id),
                    &ParcelRow { number, recipient, kind, version, data: text(&data) },
                )
            },
        )
    }
}
