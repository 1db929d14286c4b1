//! The side of saving that waits for the database. It takes one job at a time, so however slow the
//! database is, nothing piles up: changes wait in the world itself.

use std::{
    collections::BTreeMap,
    sync::mpsc::{Receiver, RecvTimeoutError, Sender},
    time::Duration,
};

use bevy::prelude::*;
use tickrealm_core::prelude::*;

use super::{SavedCharacter, codec::Codec, recorder::Snapshot};
use crate::{
    Result, Store, StoreError,
    lease::{Commit, Lease},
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
        let mut claim = self.lease.claim(&mut self.store, account.0)?;
        let is_from = |row: &crate::lease::StateRow, world| {
            EntityNames::is_native(EntityUuid(row.entity), world)
        };
        // What was left in another world stays there for as long as that world lasts.
        claim.rows.retain(|row| {
            is_from(row, self.codec.world) || !claim.worlds.iter().any(|&world| is_from(row, world))
        });

        let mut unknown = BTreeMap::new();
        let entities = self
            .codec
            .decode(&claim.rows, now.wrapping_sub(claim.left_on).cast_signed(), &mut unknown)
            .inspect_err(|error| {
                error!(account = %account.0, %error, "a character cannot be loaded");
                _ = self.lease.unclaim(&mut self.store, account.0);
            })?;
        Ok(SavedCharacter {
            id: self.codec.entities.id(account),
            world: self.codec.world,
            entities,
            unknown,
        })
    }
}
