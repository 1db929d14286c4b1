//! Earlier states of characters, to roll back to.

use std::collections::BTreeMap;

use tickrealm_core::{
    prelude::*,
    wire::{CharacterState, HistoryEntry, ItemMove},
};
use uuid::Uuid;

use super::{Stamp, thin_out};
use crate::{
    Result, Store, StoreError,
    journal::Journal,
    lease::Commit,
    rows::StateRow,
    sql::{Access, Connection, values},
    worlds::LEFT_ON,
};

const HOUR: u64 = 3_600;
/// The least seconds between a character's snapshots when it parts with something, and when it does not.
const GAPS: (u64, u64) = (10, 600);
/// A world takes no more than this for each second, however many play.
const PER_SECOND: u64 = 8;
const NEWEST_KEPT: usize = 10;
const TIERS: [(u64, u64); 3] = [(600, 2 * HOUR), (HOUR, 24 * HOUR), (24 * HOUR, u64::MAX)];

/// A character as the last commit left it.
#[derive(Clone, Debug)]
pub struct StoredCharacter {
    /// The world that it is in.
    pub world: Option<String>,
    /// When it last left a world, unless it is in one.
    pub left_at: Option<Stamp>,
    /// Its own state.
    pub state: CharacterState,
    /// The keys and RON of its belongings, and of the parcels that wait for it.
    pub elsewhere: Vec<(String, String)>,
}

/// Decides which of a world's characters get a snapshot.
#[derive(Default)]
pub(crate) struct SnapshotSchedule {
    /// The second of each one's latest.
    taken: BTreeMap<Uuid, u64>,
    last_commit: u64,
    /// How many more could have been taken with it.
    spare: u64,
}

impl SnapshotSchedule {
    /// Those to take just before `commit`. Whoever parts with something in it comes first.
    pub(crate) fn due(&self, commit: &Commit) -> Vec<Uuid> {
        let givers = commit.history.iter().filter_map(|(_, entry)| match entry {
            HistoryEntry::Move(ItemMove { from: Some(from), to: Some(to), .. }) => {
                from.account.filter(|_| {
                    from.is_on_character && (!to.is_on_character || to.account != from.account)
                })
            }
            _ => None,
        });
        let is_due = |account: &Uuid, gap| {
            self.taken.get(account).is_some_and(|last| last + gap <= commit.second)
        };
        let givers = givers.map(|it| it.0).filter(|it| is_due(it, GAPS.0));
        let others = self.taken.iter().filter(|it| it.1 + GAPS.1 <= commit.second).map(|it| *it.0);
        let most = self.allowance(commit);
        let mut due = Vec::new();
        for account in givers.chain(others) {
            if due.len() as u64 >= most {
                break;
            }
            due.extend((!due.contains(&account)).then_some(account));
        }
        due
    }

    /// Call it once `commit` has gone through.
    pub(crate) fn note(&mut self, commit: &Commit, taken: &[Uuid]) {
        // A newcomer may have no snapshot at all, so the first thing that it parts with must not wait for the gap.
        let arrived = commit.arrived.iter().map(|&it| (it, commit.second.saturating_sub(GAPS.0)));
        self.taken.extend(arrived.chain(taken.iter().map(|&it| (it, commit.second))));
        commit.departed.iter().for_each(|it| _ = self.taken.remove(&it.0));
        self.spare = self.allowance(commit).saturating_sub(taken.len() as u64);
        self.last_commit = commit.second;
    }

    fn allowance(&self, commit: &Commit) -> u64 {
        (self.spare + PER_SECOND * commit.second.saturating_sub(self.last_commit))
            .min(10 * PER_SECOND)
    }
}

fn state_of(rows: &[StateRow], tick: u64, exempt: &[String]) -> CharacterState {
    let own = rows.iter().filter(|it| it.entity == it.keeper);
    let parts = own.map(|it| (it.key.clone(), (it.version, it.data.clone()))).collect();
    CharacterState { tick, parts, exempt: exempt.to_vec() }
}

/// Keeps `rows`, which are one character's as of the stamp `at`, and thins out its older snapshots.
pub(crate) fn take(
    sql: &mut dyn Connection,
    realm: &str,
    rows: &[StateRow],
    (at, tick): (Stamp, u64),
    exempt: &[String],
) -> Result {
    let Some(account) = rows.first().map(|it| it.keeper) else { return Ok(()) };
    let text = ron::to_string(&state_of(rows, tick, exempt))
        .map_err(|it| StoreError::Invalid(it.to_string()))?;
    sql.run(
        "INSERT INTO snapshots VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
        values![account, realm, at, &text],
    )?;
    let stamps = stamps_of(sql, realm, account)?;
    let seconds: Vec<_> = stamps.iter().map(|it| it.second()).collect();
    for old in thin_out(&seconds, at.second(), NEWEST_KEPT, &TIERS) {
        sql.run(
            "DELETE FROM snapshots WHERE account = $1 AND realm = $2 AND at = $3",
            values![account, realm, stamps[old]],
        )?;
    }
    Ok(())
}

fn stamps_of(sql: &mut dyn Connection, realm: &str, account: Uuid) -> Result<Vec<Stamp>> {
    let statement = "SELECT at FROM snapshots WHERE account = $1 AND realm = $2 ORDER BY at DESC";
    sql.run(statement, values![account, realm])?.iter_mut().map(|it| it.int().map(Stamp)).collect()
}

impl Store {
    /// The stamps of a character's snapshots, latest first.
    #[doc(hidden)]
    pub fn snapshots(&mut self, realm: &str, account: EntityUuid) -> Result<Vec<Stamp>> {
        self.sql(|sql| stamps_of(sql, realm, account.0))
    }

    /// One of those snapshots.
    #[doc(hidden)]
    pub fn snapshot(
        &mut self,
        realm: &str,
        account: EntityUuid,
        at: Stamp,
    ) -> Result<CharacterState> {
        let statement = "SELECT data FROM snapshots WHERE account = $1 AND realm = $2 AND at = $3";
        let row = self.sql(|sql| sql.first(statement, values![account.0, realm, at]))?;
        let text = row.ok_or_else(|| StoreError::Missing("such snapshot".to_owned()))?.text()?;
        ron::from_str(&text)
            .map_err(|why| StoreError::Damaged(format!("a snapshot cannot be read: {why}")))
    }

    /// The character that `account` has in `realm`, if it has played there.
    #[doc(hidden)]
    pub fn character(
        &mut self,
        realm: &str,
        account: EntityUuid,
    ) -> Result<Option<StoredCharacter>> {
        self.transaction(Access::Read, |sql| StoredCharacter::read(sql, realm, account.0))
    }
}

impl StoredCharacter {
    pub(crate) fn read(
        sql: &mut dyn Connection,
        realm: &str,
        account: Uuid,
    ) -> Result<Option<Self>> {
        let statement = format!(
            "SELECT world, left_at, {LEFT_ON} FROM characters c WHERE realm = $1 AND account = $2"
        );
        let Some(mut row) = sql.first(&statement, values![realm, account])? else {
            return Ok(None);
        };
        let (world, left_at, tick) = (row.maybe_text()?, row.maybe_int()?.map(Stamp), row.int()?);
        let rows = Journal::rows_of_character(sql, realm, account)?;
        let belongings = rows.iter().filter(|it| it.entity != account);
        let mut elsewhere: Vec<_> =
            belongings.map(|it| (it.key.clone(), it.data.clone())).collect();
        let parcels =
            "SELECT kind, data FROM parcels WHERE realm = $1 AND recipient = $2 ORDER BY number";
        for mut parcel in sql.run(parcels, values![realm, account])? {
            elsewhere.push((parcel.text()?, parcel.text()?));
        }
        Ok(Some(Self { world, left_at, state: state_of(&rows, tick, &[]), elsewhere }))
    }
}
