//! The tables `records` and `parcels`, as a world's tasks see them.

use std::ops::RangeInclusive;

use tickrealm_core::{
    prelude::*,
    wire::{ItemMove, ParcelRow, RealmRows, RecordRow},
};
use uuid::Uuid;

use crate::{
    Result, StoreError, WorldRecord,
    sql::{Connection, Row, values},
};

pub(super) const RECORD_COLUMNS: &str = "list, rank, tie, version, data";
const ON_LIST: &str =
    "FROM records WHERE realm = $1 AND kind = $2 AND list = $3 AND rank BETWEEN $4 AND $5";

pub(crate) struct SqlRows<'a> {
    sql: &'a mut dyn Connection,
    world: &'a WorldRecord,
    /// The realm's counter as it was when it was locked, and as it is now.
    counter: (u64, u64),
    failure: Option<StoreError>,
    moves: Vec<ItemMove>,
}

impl<'a> SqlRows<'a> {
    pub(crate) fn lock(sql: &'a mut dyn Connection, world: &'a WorldRecord) -> Result<Self> {
        let statement = "INSERT INTO realms VALUES ($1, 0) ON CONFLICT (realm) DO UPDATE SET counter = realms.counter RETURNING counter";
        let counter =
            sql.first(statement, values![&world.realm])?.map_or(Ok(0), |mut it| it.int())?;
        Ok(Self { sql, world, counter: (counter, counter), failure: None, moves: Vec::new() })
    }

    /// Returns the moves that the tasks made.
    pub(crate) fn finish(self) -> Result<Vec<ItemMove>> {
        self.failure.map_or(Ok(()), Err)?;
        if self.counter.0 != self.counter.1 {
            self.sql.run(
                "UPDATE realms SET counter = $2 WHERE realm = $1",
                values![&self.world.realm, self.counter.1],
            )?;
        }
        Ok(self.moves)
    }

    fn attempt<T: Default>(
        &mut self,
        work: impl FnOnce(&mut dyn Connection, &str) -> Result<T>,
    ) -> T {
        if self.failure.is_some() {
            return T::default();
        }
        work(self.sql, &self.world.realm)
            .map_err(|error| self.failure = Some(error))
            .unwrap_or_default()
    }
}

pub(super) fn read_record(row: &mut Row) -> Result<RecordRow> {
    let (list, rank, tie) = (row.maybe_text()?, row.int()?.cast_signed(), row.int()?.cast_signed());
    Ok(RecordRow {
        place: list.map(|list| (list, rank, tie)),
        version: row.version()?,
        data: row.text()?,
    })
}

pub(super) fn write_record(
    sql: &mut dyn Connection,
    realm: &str,
    (kind, key): (&str, &str),
    row: &RecordRow,
) -> Result {
    let statement = "INSERT INTO records VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (realm, kind, key) DO UPDATE
                     SET list = excluded.list, rank = excluded.rank, tie = excluded.tie, version = excluded.version, data = excluded.data";
    let (list, rank, tie) = row.place.as_ref().map_or((None, 0, 0), |it| (Some(&it.0), it.1, it.2));
    sql.run(
        statement,
        values![realm, kind, key, list, rank, tie, u64::from(row.version), &row.data],
    )
    .map(drop)
}

pub(super) const PARCEL_COLUMNS: &str = "number, recipient, is_for_world, kind, version, data";

pub(super) fn read_parcel(mut row: Row) -> Result<ParcelRow> {
    let (number, recipient, is_for_world) = (row.int()?, row.uuid()?, row.int()? != 0);
    let recipient = (!is_for_world).then_some(EntityUuid(recipient));
    Ok(ParcelRow {
        number,
        recipient,
        kind: row.text()?,
        version: row.version()?,
        data: row.text()?,
    })
}

pub(super) fn write_parcel(
    sql: &mut dyn Connection,
    (realm, world): (&str, Uuid),
    parcel: &ParcelRow,
) -> Result {
    let ParcelRow { number, recipient, kind, version, data } = parcel;
    let (id, is_for_world) = (recipient.map_or(world, |it| it.0), i64::from(recipient.is_none()));
    let statement = "INSERT INTO parcels VALUES ($1, $2, $3, $4, $5, $6, $7)";
    sql.run(statement, values![realm, *number, id, is_for_world, kind, u64::from(*version), data])
        .map(drop)
}

impl RealmRows for SqlRows<'_> {
    fn record(&mut self, kind: &str, key: &str) -> Option<RecordRow> {
        let statement = format!(
            "SELECT {RECORD_COLUMNS} FROM records WHERE realm = $1 AND kind = $2 AND key = $3"
        );
        self.attempt(|sql, realm| {
            sql.first(&statement, values![realm, kind, key])?.as_mut().map(read_record).transpose()
        })
    }

    fn list(
        &mut self,
        kind: &str,
        list: &str,
        ranks: RangeInclusive<i64>,
        most: u32,
    ) -> Vec<(String, RecordRow)> {
        let statement =
            format!("SELECT key, {RECORD_COLUMNS} {ON_LIST} ORDER BY rank, tie, key LIMIT $6");
        self.attempt(|sql, realm| {
            let mut rows = sql.run(
                &statement,
                values![realm, kind, list, *ranks.start(), *ranks.end(), i64::from(most)],
            )?;
            rows.iter_mut().map(|row| Ok((row.text()?, read_record(row)?))).collect()
        })
    }

    fn count(&mut self, kind: &str, list: &str, ranks: RangeInclusive<i64>, most: u32) -> u32 {
        let statement = format!("SELECT count(*) FROM (SELECT 1 {ON_LIST} LIMIT $6) AS found");
        self.attempt(|sql, realm| {
            let row = sql.first(
                &statement,
                values![realm, kind, list, *ranks.start(), *ranks.end(), i64::from(most)],
            )?;
            row.map_or(Ok(0), |mut it| Ok(it.int()? as u32))
        })
    }

    fn character(&mut self, name: &str) -> Option<(EntityUuid, String)> {
        let statement = "SELECT id, name FROM accounts JOIN characters ON account = id WHERE realm = $1 AND folded_name = $2";
        self.attempt(|sql, realm| {
            let row = sql.first(statement, values![realm, &fold_name(name)])?;
            row.map(|mut it| Ok((EntityUuid(it.uuid()?), it.text()?))).transpose()
        })
    }

    fn next_number(&mut self) -> u64 {
        self.counter.1 += 1;
        self.counter.1
    }

    fn write(&mut self, kind: &str, key: &str, row: Option<RecordRow>) {
        self.attempt(|sql, realm| match &row {
            Some(row) => write_record(sql, realm, (kind, key), row),
            None => sql
                .run(
                    "DELETE FROM records WHERE realm = $1 AND kind = $2 AND key = $3",
                    values![realm, kind, key],
                )
                .map(drop),
        })
    }

    fn post(&mut self, parcel: ParcelRow) {
        let world = self.world.id;
        self.attempt(|sql, realm| write_parcel(sql, (realm, world), &parcel))
    }

    fn record_move(&mut self, moved: ItemMove) {
        self.moves.push(moved);
    }
}
