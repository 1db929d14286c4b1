//! The side of saving that waits for the database. It takes one job at a time, so however slow the
//! database is, nothing piles up: changes wait in the world itself.

use std::{
    collections::{BTreeMap, BTreeSet},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::mpsc::{Receiver, RecvTimeoutError, Sender},
    time::Duration,
};

use bevy::prelude::*;
use tickrealm_core::prelude::*;

use super::{SavedCharacter, codec::Codec, recorder::Snapshot};
use crate::{
    Result, Store, StoreError,
    lease::{Claim, Commit, LEFT_BEHIND, Lease, StateRow},
};

const RETRY: Duration = Duration::from_millis(500);

pub(super) struct Job {
    pub(super) snapshot: Snapshot,
    /// Loaded after the commit, so that nobody gets a character older than their last logout.
    pub(super) wanted: Vec<EntityUuid>,
    /// Whether to give the lease up afterwards.
    pub(super) is_last: bool,
}

pub(super) enum Report {
    Loaded(EntityUuid, Result<SavedCharacter>),
    Failed(StoreError),
    Done,
}

pub(super) struct Keeper {
    pub(super) store: Store,
    pub(super) lease: Lease,
    pub(super) codec: Codec,
    pub(super) reports: Sender<Report>,
    /// With its commit, once that is encoded.
    pub(super) job: Option<(Job, Option<Commit>)>,
}

impl Keeper {
    /// Works until the sender of `jobs` is dropped.
    pub(super) fn run(mut self, jobs: &Receiver<Job>) {
        loop {
            match jobs.recv_timeout(RETRY) {
                Ok(job) => self.job = Some((job, None)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            self.attempt();
        }
    }

    /// Tries the job once. It is kept if the commit fails.
    pub(super) fn attempt(&mut self) {
        let Some((mut job, mut commit)) = self.job.take() else { return };
        let committed = self.commit(&job.snapshot, &mut commit);
        for account in std::mem::take(&mut job.wanted) {
            let character = committed.clone().and_then(|()| self.load(account, job.snapshot.tick));
            self.report(Report::Loaded(account, character));
        }
        if let Err(error) = committed {
            self.job = Some((job, commit));
            return self.report(Report::Failed(error));
        }
        if job.is_last {
            // All is saved, and the lease would expire by itself.
            _ = self.lease.release(&mut self.store);
        }
        self.report(Report::Done);
    }

    fn report(&self, report: Report) {
        // The world may have gone.
        _ = self.reports.send(report);
    }

    fn commit(&mut self, snapshot: &Snapshot, encoded: &mut Option<Commit>) -> Result {
        let commit = match encoded {
            Some(commit) => commit,
            None => encoded.insert(self.codec.encode(snapshot)?),
        };
        self.lease.commit(&mut self.store, commit)
    }

    fn load(&mut self, account: EntityUuid, now: u64) -> Result<SavedCharacter> {
        let claim = self.lease.claim(&mut self.store, account.0)?;
        // A plugin's migration may panic on one character, and must not end the saving of all.
        let decoded = catch_unwind(AssertUnwindSafe(|| self.decode(account, claim, now)));
        decoded
            .unwrap_or_else(|_| Err(StoreError::Damaged("a plugin panicked on it".to_owned())))
            .inspect_err(|error| {
                error!(account = %account.0, %error, "a character cannot be loaded");
                _ = self.lease.unclaim(&mut self.store, account.0);
            })
    }

    fn decode(&self, account: EntityUuid, claim: Claim, now: u64) -> Result<SavedCharacter> {
        let Claim { mut rows, left_on, worlds } = claim;
        let left_behind: BTreeMap<_, u64> = rows
            .extract_if(.., |row| row.key == LEFT_BEHIND)
            .filter_map(|row| Some((row.entity, row.data.parse().ok()?)))
            .collect();

        // What was left in another world stays there while that world lasts, and then for as long as the
        // plugin that would hand it back is absent.
        let is_from = |row: &StateRow, world| EntityNames::is_native(EntityUuid(row.entity), world);
        let stays_away = |row: &&StateRow| {
            row.entity != account.0
                && !is_from(row, self.codec.world)
                && (!self.codec.knows(&row.key) || worlds.iter().any(|&world| is_from(row, world)))
        };
        let away: BTreeSet<_> = rows.iter().filter(stays_away).map(|row| row.entity).collect();
        rows.retain(|row| !away.contains(&row.entity));

        let tick_shift =
            |entity| now.wrapping_sub(*left_behind.get(&entity).unwrap_or(&left_on)).cast_signed();
        let mut unknown = BTreeMap::new();
        let entities = self.codec.decode(&rows, tick_shift, &mut unknown)?;
        Ok(SavedCharacter {
            id: self.codec.entities.id(account),
            world: self.codec.world,
            entities,
            unknown,
        })
    }
}
