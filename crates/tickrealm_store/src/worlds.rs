//! The list of worlds. A realm is a group of worlds that share characters, which can move between them. Copying a
//! world always creates a new realm, since two copies in one realm would duplicate its items.

use tickrealm_core::prelude::*;
use uuid::Uuid;

use crate::{
    Result, Store, StoreError,
    journal::Journal,
    realm::{copy_realm, delete_realm},
    sql::{Access, Connection, Row, values},
};

pub(crate) const COLUMNS: &str = "name, realm, id, game, seed, status, tick, commits, CASE WHEN holder IS NOT NULL AND lease_until >= {now} THEN 1 ELSE 0 END, server, is_stopped, place";
const DEFAULT_NAME: &str = "main";

/// The settings of a world to create.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NewWorldOptions {
    /// 1 to 32 ASCII letters, digits, `-` and `_`.
    pub name: String,
    /// The realm to join. By default it is the realm of the world `"main"` if that runs the same game, and
    /// otherwise the game's name.
    pub realm: Option<String>,
    /// Which of its host's games it runs. Default `"main"`.
    pub game: String,
    /// The random seed. By default it is the one that the game gives its `CorePlugin`.
    pub seed: Option<u64>,
}

impl NewWorldOptions {
    /// A world that runs the default game, `"main"`.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), realm: None, game: DEFAULT_NAME.to_owned(), seed: None }
    }
}

/// Whether a world is meant to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WorldStatus {
    /// It ticks whenever a server runs it.
    Active,
    /// A server lets players in, but it does not tick.
    Paused,
    /// It is a copy to load from, and never runs itself.
    Saved,
}

impl WorldStatus {
    pub(crate) fn as_str(self) -> &'static str {
        ["active", "paused", "saved"][self as usize]
    }
}

impl std::fmt::Display for WorldStatus {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(self.as_str())
    }
}

/// A world's row in the database.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorldRecord {
    /// Its name, which is unique in the database.
    pub name: String,
    /// Its realm.
    pub realm: String,
    /// Its id, which is unique in its realm. The UUIDs of its entities share a prefix with this.
    pub id: Uuid,
    /// Which of its host's games it runs.
    pub game: String,
    /// Its own seed, if it has one.
    pub seed: Option<u64>,
    /// Whether it is meant to run.
    pub status: WorldStatus,
    /// The tick of its last commit.
    pub tick: u64,
    /// How many commits it has had.
    pub commits: u64,
    /// Whether a server holds its lease.
    pub is_live: bool,
    /// The public address of the server that ran it last.
    pub server: Option<String>,
    /// Whether it stays stopped until someone starts it by name.
    pub is_stopped: bool,
    /// Its position, from 0, in the order in which worlds first ran. `None` if it has never run.
    pub place: Option<u64>,
}

impl WorldRecord {
    pub(crate) fn journal(&self) -> Journal<'_> {
        Journal { realm: &self.realm, world: self.id }
    }

    pub(crate) fn read(mut row: Row) -> Result<Self> {
        let status = |word: String| {
            let known = [WorldStatus::Active, WorldStatus::Paused, WorldStatus::Saved]
                .into_iter()
                .find(|it| it.as_str() == word);
            known.ok_or_else(|| StoreError::Damaged(format!("a world has the status {word:?}")))
        };
        let count = |number: u64| match number.cast_signed() {
            ..0 => Err(StoreError::Damaged("a world's count of commits is below 0".to_owned())),
            _ => Ok(number),
        };
        Ok(Self {
            name: row.text()?,
            realm: row.text()?,
            id: row.uuid()?,
            game: row.text()?,
            seed: row.maybe_int()?,
            status: status(row.text()?)?,
            tick: row.int()?,
            commits: count(row.int()?)?,
            is_live: row.int()? != 0,
            server: row.maybe_text()?,
            is_stopped: row.int()? != 0,
            place: row.maybe_int()?,
        })
    }
}

fn missing(name: &str) -> StoreError {
    StoreError::Missing(format!("world called {name:?}"))
}

fn check_name(name: &str) -> Result {
    let is_fit = (1..=32).contains(&name.len())
        && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it));
    is_fit.then_some(()).ok_or_else(|| {
        StoreError::Invalid(format!(
            "a world's name is 1 to 32 ASCII letters, digits, `-` and `_`, not {:?}",
            printable(name)
        ))
    })
}

pub(crate) fn find(sql: &mut dyn Connection, name: &str) -> Result<WorldRecord> {
    check_name(name)?;
    WorldRecord::read(
        sql.first(&format!("SELECT {COLUMNS} FROM worlds WHERE name = $1"), values![name])?
            .ok_or_else(|| missing(name))?,
    )
}

pub(crate) fn insert(
    sql: &mut dyn Connection,
    world: &NewWorldOptions,
    id: Uuid,
    status: WorldStatus,
    tick: u64,
) -> Result<WorldRecord> {
    check_name(&world.name)?;
    let statement = format!(
        "INSERT INTO worlds (name, realm, id, game, seed, status, tick) VALUES ($1, COALESCE($2, (SELECT realm FROM worlds WHERE name = '{DEFAULT_NAME}' AND game = $4 AND status <> 'saved'), $4), $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING RETURNING {COLUMNS}"
    );
    let row = sql.first(
        &statement,
        values![
            &world.name,
            world.realm.as_ref(),
            id,
            &world.game,
            world.seed,
            status.as_str(),
            tick
        ],
    )?;
    WorldRecord::read(
        row.ok_or_else(|| StoreError::Taken(format!("a world called {:?}", world.name)))?,
    )
}

pub(crate) fn set_stopped(sql: &mut dyn Connection, name: &str, is_stopped: bool) -> Result {
    let statement = "UPDATE worlds SET is_stopped = $2 WHERE name = $1";
    sql.run(statement, values![name, i64::from(is_stopped)]).map(drop)
}

/// SQL for the tick from which the deadlines of the character `c` count, whether or not it is in a world.
pub(crate) const LEFT_ON: &str =
    "COALESCE(c.left_on, (SELECT tick FROM worlds WHERE name = c.world), 0)";

impl Store {
    /// Adds an empty world.
    pub fn create_world(&mut self, world: &NewWorldOptions) -> Result<WorldRecord> {
        self.sql(|sql| insert(sql, world, Uuid::new_v4(), WorldStatus::Active, 0))
    }

    /// The world called `name`.
    pub fn world(&mut self, name: &str) -> Result<WorldRecord> {
        self.sql(|sql| find(sql, name))
    }

    /// Every world, sorted by name.
    pub fn worlds(&mut self) -> Result<Vec<WorldRecord>> {
        self.sql(|sql| {
            sql.run(&format!("SELECT {COLUMNS} FROM worlds ORDER BY name"), &[])?
                .into_iter()
                .map(WorldRecord::read)
                .collect()
        })
    }

    /// The name of a running world that holds a character of `account`, if there is one.
    pub fn live_world_of(&mut self, account: EntityUuid) -> Result<Option<String>> {
        let statement = "SELECT name FROM characters JOIN worlds ON name = world WHERE account = $1 AND holder IS NOT NULL AND lease_until >= {now} ORDER BY name";
        self.sql(|sql| {
            sql.first(statement, values![account.0])?.map(|mut row| row.text()).transpose()
        })
    }

    /// Records whether a world is paused, for when it next starts.
    #[doc(hidden)]
    pub fn set_paused(&mut self, name: &str, is_paused: bool) -> Result {
        let status = if is_paused { WorldStatus::Paused } else { WorldStatus::Active };
        let statement =
            "UPDATE worlds SET status = $2 WHERE name = $1 AND status <> 'saved' RETURNING 1";
        self.sql(|sql| {
            sql.first(statement, values![name, status.as_str()])?
                .map(drop)
                .ok_or_else(|| missing(name))
        })
    }

    /// Records that a world has started. On its first start it gets the next [place](WorldRecord::place).
    #[doc(hidden)]
    pub fn mark_started(&mut self, name: &str) -> Result {
        let statement = "UPDATE worlds SET is_stopped = 0, place = COALESCE(place, (SELECT MAX(place) + 1 FROM worlds), 0)
                         WHERE name = $1";
        self.sql(|sql| sql.run(statement, values![name]).map(drop))
    }

    /// Records that a world should stay stopped when its server restarts.
    #[doc(hidden)]
    pub fn mark_stopped(&mut self, name: &str) -> Result {
        self.sql(|sql| set_stopped(sql, name, true))
    }

    /// Copies the last commit of the world `from`, with all its realm's characters, records and parcels, into a new realm.
    pub fn copy_world(&mut self, from: &str, to: &str, status: WorldStatus) -> Result<WorldRecord> {
        self.transaction(Access::Copy, |sql| {
            let old = find(sql, from)?;
            let new = NewWorldOptions { name: to.to_owned(), realm: Some(Uuid::new_v4().to_string()), game: old.game, seed: old.seed };
            let copy = insert(sql, &new, old.id, status, old.tick)?;
            let characters = format!(
                "INSERT INTO characters (realm, account, world, left_on) SELECT $1, account, CASE WHEN c.world = $3 THEN $4 END, CASE WHEN c.world = $3 THEN c.left_on ELSE {LEFT_ON} END
                 FROM characters c WHERE realm = $2"
            );
            sql.run(&characters, values![&copy.realm, &old.realm, from, to])?;
            let state = "INSERT INTO state SELECT $1, keeper, entity, key, version, data FROM state
                         WHERE realm = $2 AND (keeper = $3 OR keeper IN (SELECT account FROM characters WHERE realm = $2))";
            sql.run(state, values![&copy.realm, &old.realm, old.id])?;
            copy_realm(sql, &old.realm, &copy.realm)?;
            let others = sql.run("SELECT id FROM worlds WHERE realm = $1 AND name <> $2", values![&old.realm, from])?.iter_mut().map(Row::uuid).collect::<Result<Vec<_>>>()?;
            let mut newer = Journal::overlay_of(sql, &old.realm)?;
            newer.retain_keepers(|keeper| !others.contains(&keeper));
            newer.apply(sql, &copy.realm).map(|()| copy)
        })
    }

    /// Empties a world that no server runs. Its characters keep what is theirs.
    pub fn reset_world(&mut self, name: &str) -> Result {
        self.transaction(Access::Write, |sql| {
            let old = remove(sql, name)?;
            if old.status == WorldStatus::Saved {
                return Err(StoreError::Invalid(format!(
                    "{name:?} is a save; delete it, or load it"
                )));
            }
            let new = NewWorldOptions {
                name: old.name,
                realm: Some(old.realm),
                game: old.game,
                seed: old.seed,
            };
            insert(sql, &new, Uuid::new_v4(), old.status, 0)?;
            let statement = "UPDATE worlds SET is_stopped = $2, place = $3 WHERE name = $1";
            sql.run(statement, values![name, i64::from(old.is_stopped), old.place]).map(drop)
        })
    }

    /// Removes a world that no server runs. Its realm's characters are kept, unless the world was a saved copy.
    pub fn delete_world(&mut self, name: &str) -> Result {
        self.transaction(Access::Write, |sql| {
            let old = remove(sql, name)?;
            if old.status == WorldStatus::Saved
                && sql
                    .first("SELECT 1 FROM worlds WHERE realm = $1", values![&old.realm])?
                    .is_none()
            {
                delete_realm(sql, &old.realm)?;
            }
            Ok(())
        })
    }
}

fn remove(sql: &mut dyn Connection, name: &str) -> Result<WorldRecord> {
    check_name(name)?;
    let row = sql
        .first(&format!("DELETE FROM worlds WHERE name = $1 RETURNING {COLUMNS}"), values![name])?;
    let old = WorldRecord::read(row.ok_or_else(|| missing(name))?)?;
    if old.is_live {
        return Err(StoreError::InUse(format!("the world {name:?}")));
    }
    sql.run(
        "UPDATE characters SET world = NULL, left_on = COALESCE(left_on, $2) WHERE world = $1",
        values![name, old.tick],
    )?;
    old.journal().fold(sql)?;
    sql.run("DELETE FROM state WHERE realm = $1 AND keeper = $2", values![&old.realm, old.id])?;
    Ok(old)
}
