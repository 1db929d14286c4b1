//! An append-only log of changes, so that a busy world does not rewrite most of its rows in each commit.
//!
//! A large commit is appended to the world's journal, which is split into buckets by entity. Each commit also
//! *folds* a few buckets: it merges their changes into the rows and empties them. Many changes to one row then cost
//! one write. The current state of a world is its rows with its journal applied on top.
//!
//! All of a character's changes are in one bucket, which is folded before another world can claim the character.

mod entry;
mod overlay;

use uuid::Uuid;

pub(crate) use self::{
    entry::{Edit, Entry},
    overlay::Overlay,
};
use crate::{
    Result, StoreError,
    rows::{self, StateRow},
    sql::{Connection, Row, Value, values},
};

/// Each bucket costs a row in every commit. But a logout folds its character's bucket, so those must be small.
const CHARACTER_BUCKETS: usize = 192;
const WORLD_BUCKETS: usize = 64;
const BUCKETS: usize = CHARACTER_BUCKETS + WORLD_BUCKETS;
/// Each bucket is folded once in this many commits.
const FOLD_PERIOD: u64 = 64;

/// The journal of one world.
#[derive(Clone, Copy)]
pub(crate) struct Journal<'a> {
    pub(crate) realm: &'a str,
    pub(crate) world: Uuid,
}

/// Which of a journal's buckets hold something.
#[derive(Clone, Copy)]
pub(crate) struct FilledBuckets([bool; BUCKETS]);

impl Default for FilledBuckets {
    fn default() -> Self {
        Self([false; BUCKETS])
    }
}

/// Decides which of a commit's changes are appended to the journal, and which buckets are folded.
pub(crate) struct CommitPlan<'a> {
    number: u64,
    /// Each bucket's changes, and whether it is folded.
    buckets: Vec<(Vec<Entry<'a>>, bool)>,
    before: FilledBuckets,
}

fn bucket_of(character: Uuid) -> usize {
    character.as_u64_pair().1 as u32 as usize % CHARACTER_BUCKETS
}

/// Entities with neighbouring ids share a bucket, since their rows share pages in the database.
fn world_bucket_of(entity: Uuid) -> usize {
    CHARACTER_BUCKETS + (entity.as_u64_pair().1 as u32 >> 5) as usize % WORLD_BUCKETS
}

impl<'a> CommitPlan<'a> {
    /// Plans commit `number` of `world`. A small commit writes straight to the rows, except for changes whose
    /// bucket already holds older ones.
    pub(crate) fn new(
        (world, number): (Uuid, u64),
        before: FilledBuckets,
        entries: impl Iterator<Item = Entry<'a>>,
        departed: impl Iterator<Item = Uuid>,
        is_small: bool,
    ) -> Self {
        let is_due = |(bucket, is_filled): (u64, bool)| {
            bucket % FOLD_PERIOD == number % FOLD_PERIOD || (is_small && !is_filled)
        };
        let mut buckets: Vec<_> = (0..).zip(before.0).map(|it| (Vec::new(), is_due(it))).collect();
        departed.for_each(|character| buckets[bucket_of(character)].1 = true);
        for entry @ Entry { target: (keeper, entity), .. } in entries {
            let bucket = if keeper == world { world_bucket_of(entity) } else { bucket_of(keeper) };
            buckets[bucket].0.push(entry);
        }
        Self { number, buckets, before }
    }

    pub(crate) fn fold_everything(&mut self) {
        self.buckets.iter_mut().for_each(|(_, is_folded)| *is_folded = true);
    }

    /// The buckets that will hold something after the plan is executed.
    pub(crate) fn filled(&self) -> FilledBuckets {
        FilledBuckets(std::array::from_fn(|bucket| {
            let (entries, is_folded) = &self.buckets[bucket];
            !is_folded && (self.before.0[bucket] || !entries.is_empty())
        }))
    }

    pub(crate) fn execute(&self, sql: &mut dyn Connection, journal: Journal) -> Result {
        let (mut overlay, mut appended) = (Overlay::default(), Vec::new());
        for (bucket, (entries, is_folded)) in self.buckets.iter().enumerate() {
            if *is_folded {
                overlay.add_older(entries);
                if self.before.0[bucket] {
                    journal.take(sql, bucket as u64, &mut overlay)?;
                }
            } else if !entries.is_empty() {
                appended.extend_from_slice(values![
                    journal.realm,
                    journal.world,
                    bucket as u64,
                    self.number
                ]);
                appended.push(Value::Text(entry::write(entries)));
            }
        }
        overlay.apply(sql, journal.realm)?;
        sql.run_many("INSERT INTO journal VALUES {rows}", 5, &appended)
    }
}

impl Journal<'_> {
    /// Writes the changes of `character` to its rows.
    pub(crate) fn fold_character(self, sql: &mut dyn Connection, character: Uuid) -> Result {
        self.fold_bucket(sql, bucket_of(character) as u64)
    }

    /// Writes the whole journal to the rows.
    pub(crate) fn fold(self, sql: &mut dyn Connection) -> Result {
        let statement = "SELECT DISTINCT bucket FROM journal WHERE realm = $1 AND world = $2";
        let mut buckets = sql.run(statement, values![self.realm, self.world])?;
        buckets.iter_mut().try_for_each(|row| self.fold_bucket(sql, row.int()?))
    }

    /// Writes the journals of all worlds to the rows.
    pub(crate) fn fold_all(sql: &mut dyn Connection) -> Result {
        for mut row in sql.run("SELECT DISTINCT realm, world FROM journal", &[])? {
            Journal { realm: &row.text()?, world: row.uuid()? }.fold(sql)?;
        }
        Ok(())
    }

    /// The net changes in the journals of all worlds of `realm`. The journals are only read.
    pub(crate) fn overlay_of(sql: &mut dyn Connection, realm: &str) -> Result<Overlay> {
        let mut overlay = Overlay::default();
        let statement = "SELECT DISTINCT world, bucket FROM journal WHERE realm = $1";
        for mut row in sql.run(statement, values![realm])? {
            Journal { realm, world: row.uuid()? }.read(sql, row.int()?, &mut overlay)?;
        }
        Ok(overlay)
    }

    /// The rows of a character, with the changes that its world's journal has for it.
    pub(crate) fn rows_of_character(
        sql: &mut dyn Connection,
        realm: &str,
        account: Uuid,
    ) -> Result<Vec<StateRow>> {
        let (mut overlay, mut rows) = (Overlay::default(), rows::of(sql, realm, account)?);
        let statement = "SELECT id FROM characters JOIN worlds ON name = world WHERE account = $1 AND characters.realm = $2";
        if let Some(mut row) = sql.first(statement, values![account, realm])? {
            Journal { realm, world: row.uuid()? }.read(
                sql,
                bucket_of(account) as u64,
                &mut overlay,
            )?;
        }
        overlay.apply_to_rows(account, &mut rows);
        Ok(rows)
    }

    fn fold_bucket(self, sql: &mut dyn Connection, bucket: u64) -> Result {
        let mut overlay = Overlay::default();
        self.take(sql, bucket, &mut overlay)?;
        overlay.apply(sql, self.realm)
    }

    fn take(self, sql: &mut dyn Connection, bucket: u64, overlay: &mut Overlay) -> Result {
        self.read(sql, bucket, overlay)?;
        let statement = "DELETE FROM journal WHERE realm = $1 AND world = $2 AND bucket = $3";
        sql.run(statement, values![self.realm, self.world, bucket]).map(drop)
    }

    fn read(self, sql: &mut dyn Connection, bucket: u64, overlay: &mut Overlay) -> Result {
        let statement = "SELECT changes FROM journal WHERE realm = $1 AND world = $2 AND bucket = $3 ORDER BY number DESC";
        for text in
            sql.run(statement, values![self.realm, self.world, bucket])?.iter_mut().map(Row::text)
        {
            let damaged = || {
                StoreError::Damaged(format!(
                    "bucket {bucket} of the journal of the world {} cannot be read",
                    self.world
                ))
            };
            overlay.add_older(&entry::read(&text?).ok_or_else(damaged)?);
        }
        Ok(())
    }
}
