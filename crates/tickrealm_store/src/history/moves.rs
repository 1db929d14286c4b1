//! The table `moves`.

use serde::Serialize;
use tickrealm_core::{
    prelude::*,
    wire::{ItemMove, ItemPlace},
};

use super::Stamp;
use crate::{
    Result, Store, WorldRecord,
    sql::{Connection, Row, Value, values},
};

const COLUMNS: &str = "at, world, item, count, data,
    giver, (SELECT name FROM accounts WHERE id = giver), source, is_from_character,
    taker, (SELECT name FROM accounts WHERE id = taker), target, is_to_character, why, tile";

/// One row of the history.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are those of `ItemMove`")]
pub struct MoveRecord {
    pub at: Stamp,
    pub world: String,
    pub item: String,
    pub count: u64,
    pub data: Option<String>,
    pub from: Option<MovePlace>,
    pub to: Option<MovePlace>,
    pub why: String,
    pub tile: Option<String>,
}

/// One end of a [`MoveRecord`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct MovePlace {
    /// Whose it is.
    pub account: Option<EntityUuid>,
    /// That account's present name.
    pub player: Option<String>,
    /// What it is.
    pub name: String,
    /// Whether it is part of that account's character.
    pub is_on_character: bool,
}

/// Which moves to find.
#[derive(Clone, Debug)]
pub struct MoveFilter {
    /// Only those of this realm.
    pub realm: Option<String>,
    /// Only those from or to this account.
    pub account: Option<EntityUuid>,
    /// Only those of the item with this id.
    pub item: Option<String>,
    /// Only those between these two, which are left out.
    pub between: (Stamp, Stamp),
    /// How many of the latest.
    pub most: u32,
}

pub(super) fn write(
    sql: &mut dyn Connection,
    world: &WorldRecord,
    moves: &[(Stamp, &ItemMove)],
) -> Result {
    let mut columns = Vec::with_capacity(14 * moves.len());
    for &(at, ItemMove { item, count, data, from, to, why, tile }) in moves {
        columns.extend_from_slice(values![
            at,
            &world.realm,
            &world.name,
            item,
            *count,
            data.as_ref()
        ]);
        for place in [from, to].map(Option::as_ref) {
            columns.extend_from_slice(values![
                place.and_then(|it| it.account).map(|it| it.0),
                place.map(|it| &*it.name),
                place.is_some_and(|it: &ItemPlace| it.is_on_character)
            ]);
        }
        let tile = tile.map(|[x, z, floor]| Value::Text(format!("{x} {z} {floor}")));
        columns.extend([(&**why).into(), tile.into()]);
    }
    sql.run_many("INSERT INTO moves VALUES {rows}", 14, &columns)
}

fn read_place(row: &mut Row) -> Result<Option<MovePlace>> {
    let (account, player) = (row.maybe_uuid()?.map(EntityUuid), row.maybe_text()?);
    let (name, is_on_character) = (row.maybe_text()?, row.int()? != 0);
    Ok(name.map(|name| MovePlace { account, player, name, is_on_character }))
}

fn read(mut row: Row) -> Result<MoveRecord> {
    Ok(MoveRecord {
        at: Stamp(row.int()?),
        world: row.text()?,
        item: row.text()?,
        count: row.int()?,
        data: row.maybe_text()?,
        from: read_place(&mut row)?,
        to: read_place(&mut row)?,
        why: row.text()?,
        tile: row.maybe_text()?,
    })
}

impl MoveFilter {
    /// Each statement reads one index backwards, and stops at the limit.
    pub(crate) fn statements(&self) -> (Vec<String>, Vec<Value>) {
        let mut values = values![self.between.0, self.between.1, u64::from(self.most)].to_vec();
        let mut condition = |text: &str, value: Option<Value>| {
            let number = values.len() + 1;
            value
                .map(|it| values.push(it))
                .map_or_else(String::new, |()| text.replace('?', &format!("${number}")))
        };
        let realm = condition("AND realm = ?", self.realm.as_ref().map(Value::from));
        // A player has far fewer rows than coins do, so the item's index must then not be chosen.
        let item = if self.account.is_some() { "AND item || '' = ?" } else { "AND item = ?" };
        let item = condition(item, self.item.as_ref().map(Value::from));
        let sides = "AND giver = ?;AND taker = ? AND (giver IS NULL OR giver <> ?)";
        let sides = condition(sides, self.account.map(|it| it.0.into()));
        let statement = |side| {
            format!(
                "SELECT {COLUMNS} FROM moves WHERE at > $1 AND at < $2 {realm} {item} {side} ORDER BY at DESC LIMIT $3"
            )
        };
        (sides.split(';').map(statement).collect(), values)
    }
}

impl Store {
    /// The moves that `filter` asks for, latest first.
    #[doc(hidden)]
    pub fn moves(&mut self, filter: &MoveFilter) -> Result<Vec<MoveRecord>> {
        let ((statements, values), mut found) = (filter.statements(), Vec::new());
        for statement in statements {
            for row in self.sql(|sql| sql.run(&statement, &values))? {
                found.push(read(row)?);
            }
        }
        found.sort_by_key(|it| std::cmp::Reverse(it.at));
        found.truncate(filter.most as usize);
        Ok(found)
    }

    /// The ids of the items that the history has.
    #[doc(hidden)]
    pub fn moved_items(&mut self) -> Result<Vec<String>> {
        // DISTINCT would read the whole index.
        let statement = "WITH RECURSIVE found(id) AS (SELECT min(item) FROM moves
            UNION ALL SELECT (SELECT min(item) FROM moves WHERE item > id) FROM found WHERE id IS NOT NULL)
            SELECT id FROM found WHERE id IS NOT NULL";
        self.sql(|sql| sql.run(statement, &[]))?.iter_mut().map(Row::text).collect()
    }

    /// The stamp of the oldest move that is still kept.
    #[doc(hidden)]
    pub fn oldest_move(&mut self) -> Result<Option<Stamp>> {
        let row = self.sql(|sql| sql.first("SELECT at FROM moves ORDER BY at LIMIT 1", &[]))?;
        row.map(|mut it| it.int().map(Stamp)).transpose()
    }
}
