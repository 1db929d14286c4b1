//! Copies and compares whole tables.

use std::{
    collections::BTreeMap,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use crate::{
    Result,
    schema::TABLES,
    sql::{Connection, Row, Value, values},
};

/// About how many rows of history are read at once.
const PART_ROWS: u64 = 10_000;

/// By table, the number of rows and a sum of their hashes.
pub(crate) type Digests = BTreeMap<String, (usize, u64)>;

fn own_tables(sql: &mut dyn Connection) -> Result<Vec<String>> {
    Ok(sql.tables()?.into_iter().filter(|it| TABLES.contains(&it.as_str())).collect())
}

/// A filter, and its values for each part of `table`. Large tables are read in parts, so that little memory is needed.
fn parts(sql: &mut dyn Connection, table: &str) -> Result<(&'static str, Vec<Vec<Value>>)> {
    let (filter, columns) = match table {
        "state" => ("WHERE realm = $1 AND keeper = $2", "realm, keeper"),
        "journal" => ("WHERE realm = $1 AND world = $2 AND bucket = $3", "realm, world, bucket"),
        "records" | "parcels" => ("WHERE realm = $1 AND kind = $2", "realm, kind"),
        "snapshots" => ("WHERE account = $1", "account"),
        "moves" => return Ok(("WHERE at > $1 AND at <= $2", spans_of_moves(sql)?)),
        _ => return Ok(("", vec![Vec::new()])),
    };
    let rows = sql.run(&format!("SELECT DISTINCT {columns} FROM {table}"), &[])?;
    Ok((filter, rows.into_iter().map(|row| row.0.collect()).collect()))
}

fn spans_of_moves(sql: &mut dyn Connection) -> Result<Vec<Vec<Value>>> {
    let (mut spans, mut start) = (Vec::new(), i64::MIN);
    while start < i64::MAX {
        let row = sql.first(
            "SELECT at FROM moves WHERE at > $1 ORDER BY at LIMIT 1 OFFSET $2",
            values![start, PART_ROWS],
        )?;
        let end = row.map_or(Ok(i64::MAX), |mut it| it.int().map(u64::cast_signed))?;
        spans.push(values![std::mem::replace(&mut start, end), end].to_vec());
    }
    Ok(spans)
}

fn read_table(
    sql: &mut dyn Connection,
    table: &str,
    mut take: impl FnMut(Vec<Row>) -> Result,
) -> Result<(usize, u64)> {
    let ((filter, parts), mut digest) = (parts(sql, table)?, (0, 0_u64));
    for part in parts {
        let rows = sql.run(&format!("SELECT * FROM \"{table}\" {filter}"), &part)?;
        // A copy holds no leases, so the rows of worlds differ.
        for row in rows.iter().filter(|_| table != "worlds") {
            let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(row.0.as_slice());
            digest.1 = digest.1.wrapping_add(hash);
        }
        digest.0 += rows.len();
        take(rows)?;
    }
    Ok(digest)
}

pub(crate) fn digest_tables(sql: &mut dyn Connection) -> Result<Digests> {
    own_tables(sql)?
        .into_iter()
        .map(|table| read_table(sql, &table, |_| Ok(())).map(|it| (table, it)))
        .collect()
}

/// Returns the digests of what it has read.
pub(crate) fn copy_tables(from: &mut dyn Connection, to: &mut dyn Connection) -> Result<Digests> {
    let (sources, mut digests) = (own_tables(from)?, Digests::new());
    for table in own_tables(to)? {
        to.script(&format!("DELETE FROM \"{table}\""))?;
        // A save of format 2 may lack some.
        if sources.contains(&table) {
            let digest = read_table(from, &table, |rows| {
                let width = rows.first().map_or(1, |row| row.0.len());
                let values: Vec<_> = rows.into_iter().flat_map(|row| row.0).collect();
                to.run_many(&format!("INSERT INTO \"{table}\" VALUES {{rows}}"), width, &values)
            })?;
            digests.insert(table, digest);
        }
    }
    to.run("UPDATE worlds SET holder = NULL, lease_until = $1", values![0_i64])?;
    Ok(digests)
}
