//! A lease is a server's exclusive right to run one world. Every write to the world checks it in the same
//! transaction. A server that has lost its lease is *fenced*: its writes fail.

use std::{collections::BTreeSet, time::Duration};

use serde::{Deserialize, Serialize};
use tickrealm_content::wire::SavedGameInfo;
use tickrealm_core::{
    prelude::*,
    wire::{EntityNames, HistoryEntry, RealmReplies, RealmRequests},
};
use uuid::Uuid;

use crate::{
    LeaseRequest, Result, SaveOptions, Store, StoreError, WorldRecord, WorldStatus,
    history::{self, SnapshotSchedule, Stamp},
    journal::{CommitPlan, Edit, Entry, FilledBuckets, Journal},
    realm::{self, Inbox},
    rows::{self, StateRow},
    sql::{Access, Connection, Row, values},
    worlds,
};

/// The key of a row that is added to a belonging when its owner moves to a world with a different tick count. The
/// row holds the tick from which the belonging's deadlines count.
pub(crate) const LEFT_BEHIND: &str = "core.left_behind";

/// Everything that changed in a world since the commit before.
#[derive(Clone, Default)]
pub(crate) struct Commit {
    pub(crate) tick: u64,
    /// The time, in seconds since 1970.
    pub(crate) second: u64,
    pub(crate) history: Vec<(u64, HistoryEntry)>,
    pub(crate) written: Vec<StateRow>,
    /// Keeper, entity and key.
    pub(crate) removed: Vec<(Uuid, Uuid, &'static str)>,
    /// Keeper and entity.
    pub(crate) despawned: Vec<(Uuid, Uuid)>,
    pub(crate) arrived: Vec<Uuid>,
    /// The characters that left, each with the tick on which it did.
    pub(crate) departed: Vec<(Uuid, u64)>,
    pub(crate) realm: RealmRequests,
    /// Whether the world is closing. Its last commit folds the whole journal.
    pub(crate) is_last: bool,
}

/// The saved data of a character that a world has just claimed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Claim {
    pub(crate) rows: Vec<StateRow>,
    pub(crate) left_on: u64,
    /// The ids of all the realm's worlds.
    pub(crate) worlds: Vec<Uuid>,
}

pub(crate) struct Lease {
    pub(crate) world: WorldRecord,
    /// The id of the [`LeaseRequest`], then an id unique to this lease. Taking a world again with the same request thus
    /// fences the old lease, whose last commit may still be in flight.
    holder: String,
    length: Duration,
    journal_above: usize,
    filled: FilledBuckets,
    inbox: Inbox,
    /// What the latest attempt at a commit brought back. It counts if that attempt went through unnoticed.
    attempted: (Inbox, RealmReplies),
    /// The latest stamp that the world has used, and that of its last commit.
    clock: Stamp,
    committed_at: Stamp,
    /// `None` if no history is kept.
    snapshots: Option<SnapshotSchedule>,
    /// The keys of state that a rollback leaves alone.
    pub(crate) exempt: Vec<String>,
}

impl Commit {
    /// The commit's changes, in the order in which they take effect.
    fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let despawned = self.despawned.iter().map(|&target| Entry { target, edit: Edit::Despawn });
        let removed = (self.removed.iter()).map(|&(keeper, entity, key)| Entry {
            target: (keeper, entity),
            edit: Edit::Remove { key },
        });
        let written = self.written.iter().map(|StateRow { keeper, entity, key, version, data }| {
            Entry { target: (*keeper, *entity), edit: Edit::Write { key, version: *version, data } }
        });
        despawned.chain(removed).chain(written)
    }
}

impl Lease {
    /// Acquires the world's lease, and reads the rows of the world and of the characters spawned in it.
    pub(crate) fn take(
        store: &mut Store,
        lease_request: &LeaseRequest,
    ) -> Result<(Self, Vec<StateRow>)> {
        let (name, SaveOptions { lease: length, journal_above, history, .. }) =
            (&lease_request.world, lease_request.options);
        let holder = format!("{}/{}", lease_request.holder, Uuid::new_v4());
        store.transaction(Access::Write, |sql| {
            if worlds::find(sql, name)?.status == WorldStatus::Saved {
                return Err(StoreError::Invalid(format!("{name:?} is a save; load it as a new world to play in it")));
            }
            let statement = format!(
                "UPDATE worlds SET holder = $2, lease_until = {{now}} + $3, server = $4
                 WHERE name = $1 AND (holder IS NULL OR holder LIKE $5 OR lease_until < {{now}}) RETURNING {}",
                worlds::COLUMNS
            );
            let row = sql.first(&statement, values![name, &holder, length, lease_request.server.as_ref(), &holder_pattern(lease_request)])?;
            let world = WorldRecord::read(row.ok_or_else(|| StoreError::InUse(format!("the world {name:?}")))?)?;

            sql.run("UPDATE characters SET world = NULL WHERE world = $1 AND left_on IS NOT NULL", values![name])?;
            world.journal().fold(sql)?;
            realm::adopt_parcels(sql, &world)?;
            let mut rows = rows::of(sql, &world.realm, world.id)?;
            if rows.is_empty() {
                rows.extend(provenance_of_realm(sql, &world)?);
            }
            for mut character in sql.run("SELECT account FROM characters WHERE world = $1", values![name])? {
                rows.extend(rows::of(sql, &world.realm, character.uuid()?)?);
            }
            let (filled, inbox, attempted, clock, committed_at, exempt) = Default::default();
            let snapshots = history.then(SnapshotSchedule::default);
            Ok((Self { world, holder, length, journal_above, filled, inbox, attempted, clock, committed_at, snapshots, exempt }, rows))
        })
    }

    /// Extends the lease and locks the world's row. Returns how many commits the world has had.
    fn renew(&self, sql: &mut dyn Connection) -> Result<u64> {
        let statement = "UPDATE worlds SET lease_until = {now} + $3 WHERE name = $1 AND holder = $2 RETURNING commits";
        sql.first(statement, values![&self.world.name, &self.holder, self.length])?
            .ok_or(StoreError::Fenced)?
            .int()
    }

    /// Writes a commit. After an error, retry with the same commit: if it did go through, it is not applied twice.
    pub(crate) fn commit(&mut self, store: &mut Store, commit: &Commit) -> Result<RealmReplies> {
        let (id, number) = (self.world.id, self.world.commits + 1);
        let is_small = commit.entries().count() <= self.journal_above;
        let departed = commit.departed.iter().map(|it| it.0);
        let mut plan =
            CommitPlan::new((id, number), self.filled, commit.entries(), departed, is_small);
        if commit.is_last {
            plan.fold_everything();
        }
        let due = self.snapshots.as_ref().map(|it| it.due(commit)).unwrap_or_default();
        store.transaction(Access::Write, |sql| {
            if self.renew(sql)? >= number {
                return Ok(());
            }
            let WorldRecord { name, realm, tick, .. } = &self.world;
            for &account in &due {
                let rows = Journal::rows_of_character(sql, realm, account)?;
                history::take_snapshot(sql, realm, &rows, (self.committed_at, *tick), &self.exempt)?;
            }
            plan.execute(sql, self.world.journal())?;
            history::write(sql, &self.world, &mut self.clock, &commit.history)?;
            let left_at = self.clock.advance(commit.second, id);
            for &account in &commit.arrived {
                sql.run("UPDATE characters SET left_on = NULL, left_at = NULL WHERE account = $1 AND world = $2", values![account, name])?;
            }
            for &(account, tick) in &commit.departed {
                sql.run("UPDATE characters SET world = NULL, left_on = $3, left_at = $4 WHERE account = $1 AND world = $2", values![account, name, tick, left_at])?;
            }
            sql.run("UPDATE worlds SET commits = $2, tick = $3 WHERE name = $1", values![name, number, commit.tick])?;
            let ((answers, moves), mut inbox) = (realm::serve(sql, &self.world, &commit.realm)?, self.inbox.clone());
            let moves: Vec<_> = moves.into_iter().map(|it| (commit.second, HistoryEntry::Move(it))).collect();
            history::write(sql, &self.world, &mut self.clock, &moves)?;
            let parcels = inbox.fetch(sql, &self.world, commit)?;
            let counter = inbox.seen;
            self.attempted = (inbox, RealmReplies { answers, parcels, counter });
            Ok(())
        })?;
        let (inbox, replies) = std::mem::take(&mut self.attempted);
        (self.world.commits, self.filled, self.inbox) = (number, plan.filled(), inbox);
        (self.world.tick, self.committed_at) = (commit.tick, self.clock.advance(commit.second, id));
        self.snapshots.iter_mut().for_each(|it| it.note(commit, &due));
        Ok(replies)
    }

    /// Claims a character that is in no running world. If it is in a world whose lease has expired, that world is
    /// fenced.
    pub(crate) fn claim(&mut self, store: &mut Store, account: Uuid) -> Result<Claim> {
        store.transaction(Access::Write, |sql| {
            self.renew(sql)?;
            let WorldRecord { name, realm, .. } = &self.world;
            sql.run("INSERT INTO characters (realm, account, left_on) VALUES ($1, $2, 0) ON CONFLICT DO NOTHING", values![realm, account])?;
            let row = sql.first("SELECT world, left_on, left_at FROM characters WHERE realm = $1 AND account = $2 {lock}", values![realm, account])?;
            let mut row = row.ok_or_else(|| StoreError::Missing("such character".to_owned()))?;
            let (had_it, mut left_on) = (row.maybe_text()?, row.maybe_int()?);
            let left_at = row.maybe_int()?.map_or(self.committed_at, Stamp);
            self.clock = self.clock.max(left_at);
            if had_it.as_ref() == Some(name) {
                // The character was despawned here without being unloaded, so the journal may still hold changes.
                self.world.journal().fold_character(sql, account)?;
            } else if let Some(other) = had_it {
                let fence = "UPDATE worlds SET holder = NULL WHERE name = $1 AND (holder IS NULL OR lease_until < {now}) RETURNING tick, id";
                let Some(mut fenced) = sql.first(fence, values![&other])? else {
                    let is_stalled = is_stalled(sql, &other, self.length)?;
                    return Err(if is_stalled { StoreError::Stalled(other) } else { StoreError::Elsewhere(other) });
                };
                left_on = left_on.or(Some(fenced.int()?));
                Journal { realm, world: fenced.uuid()? }.fold_character(sql, account)?;
            }
            let left_on = left_on.unwrap_or(self.world.tick);
            sql.run("UPDATE characters SET world = $3, left_on = $4 WHERE realm = $1 AND account = $2", values![realm, account, name, left_on])?;
            let worlds = sql.run("SELECT id FROM worlds WHERE realm = $1", values![realm])?.iter_mut().map(Row::uuid).collect::<Result<_>>()?;
            let rows = rows::of(sql, realm, account)?;
            if self.snapshots.is_some() {
                history::take_snapshot(sql, realm, &rows, (left_at, left_on), &self.exempt)?;
            }
            rows::write(sql, realm, &self.newly_left_behind(&rows, left_on))?;
            Ok(Claim { rows, left_on, worlds })
        })
    }

    /// A [`LEFT_BEHIND`] row for each belonging that is in another world and has no such row yet.
    fn newly_left_behind(&self, rows: &[StateRow], left_on: u64) -> Vec<StateRow> {
        let is_elsewhere = |row: &&StateRow| {
            row.entity != row.keeper
                && !EntityNames::is_native(EntityUuid(row.entity), self.world.id)
        };
        let mut belongings: BTreeSet<_> =
            rows.iter().filter(is_elsewhere).map(|row| (row.keeper, row.entity)).collect();
        for row in rows.iter().filter(|row| row.key == LEFT_BEHIND) {
            belongings.remove(&(row.keeper, row.entity));
        }
        let note = |(keeper, entity)| StateRow {
            keeper,
            entity,
            key: LEFT_BEHIND.to_owned(),
            version: 1,
            data: left_on.to_string(),
        };
        belongings.into_iter().map(note).collect()
    }

    /// Releases a character that was claimed but never spawned.
    pub(crate) fn unclaim(&self, store: &mut Store, account: Uuid) -> Result {
        store.transaction(Access::Write, |sql| {
            self.renew(sql)?;
            sql.run("UPDATE characters SET world = NULL WHERE account = $1 AND world = $2 AND left_on IS NOT NULL", values![account, &self.world.name]).map(drop)
        })
    }

    pub(crate) fn release(&self, store: &mut Store) -> Result {
        store.sql(|sql| release(sql, &self.world.name, &self.holder))
    }
}

/// A new world shares its realm's characters, so it must run the same game as the realm's other worlds.
fn provenance_of_realm(sql: &mut dyn Connection, world: &WorldRecord) -> Result<Option<StateRow>> {
    let statement = "SELECT version, data FROM worlds JOIN state ON state.realm = worlds.realm AND keeper = id
                     WHERE worlds.realm = $1 AND game = $2 AND entity = $3 AND key = $4 ORDER BY name";
    let (entity, key) = (Uuid::nil(), SavedGameInfo::KEY);
    let row = sql.first(statement, values![&world.realm, &world.game, entity, key])?;
    let read = |mut row: Row| {
        let version = row.version()?;
        Ok(StateRow { keeper: world.id, entity, key: key.to_owned(), version, data: row.text()? })
    };
    row.map(read).transpose()
}

/// An SQL `LIKE` pattern that matches the holder of any lease that `lease_request` has taken.
fn holder_pattern(lease_request: &LeaseRequest) -> String {
    format!("{}/%", lease_request.holder)
}

fn release(sql: &mut dyn Connection, world: &str, holder: &str) -> Result {
    sql.run(
        "UPDATE worlds SET holder = NULL, lease_until = 0 WHERE name = $1 AND holder LIKE $2",
        values![world, holder],
    )
    .map(drop)
}

/// Whether a world whose leases last for `length` has missed a commit, and has not given its lease up.
fn is_stalled(sql: &mut dyn Connection, world: &str, length: Duration) -> Result<bool> {
    let statement =
        "SELECT 1 FROM worlds WHERE name = $1 AND lease_until > 0 AND lease_until < {now} + $2";
    Ok(sql.first(statement, values![world, length * 3 / 4])?.is_some())
}

impl Store {
    /// Whether `world` has missed a commit, so that its server may have died. `lease` is the length of its leases.
    #[doc(hidden)]
    pub fn is_stalled(&mut self, world: &str, lease: Duration) -> Result<bool> {
        self.sql(|sql| is_stalled(sql, world, lease))
    }

    /// The worlds whose leases have run out and were not given up, in the order in which they first ran.
    #[doc(hidden)]
    pub fn abandoned_worlds(&mut self) -> Result<Vec<String>> {
        let statement = "SELECT name FROM worlds WHERE lease_until > 0 AND lease_until < {now} AND is_stopped = 0 ORDER BY place";
        self.sql(|sql| sql.run(statement, &[])?.iter_mut().map(Row::text).collect())
    }

    /// Gives up the lease of a world that is not running, if `lease_request` has it.
    #[doc(hidden)]
    pub fn release_world(&mut self, lease_request: &LeaseRequest) -> Result {
        self.sql(|sql| release(sql, &lease_request.world, &holder_pattern(lease_request)))
    }
}
