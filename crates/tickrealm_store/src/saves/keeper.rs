//! The side of saving that waits for the database. It takes one job at a time, so however slow the
//! database is, nothing piles up: changes wait in the world itself.

use std::{
    sync::mpsc::{Receiver, RecvTimeoutError, Sender},
    time::Duration,
};

use bevy::prelude::*;
use tickrealm_core::prelude::*;

use super::{SavedCharacter, codec::Codec, recorder::Snapshot, reply::Reply};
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
    /// With a copy of what the database said, if that is to be taped.
    Loaded(EntityUuid, Result<SavedCharacter>, Option<Reply>),
    Failed(StoreError),
    Done,
}

pub(super) struct Keeper {
    pub(super) store: Store,
    pub(super) lease: Lease,
    pub(super) codec: Codec,
    pub(super) reports: Sender<Report>,
    pub(super) is_taped: bool,
    /// With its commit, once that is encoded.
    pub(super) job: Option<(Job, Option<Commit>)>,
}

/// A tick and its sends have a deadline, so where cores are few, this thread takes what they leave.
fn give_way() {
    // Elsewhere this would slow the whole process. If it is refused, saving merely competes.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(6);
}

impl Keeper {
    /// Works until the sender of `jobs` is dropped.
    pub(super) fn run(mut self, jobs: &Receiver<Job>) {
        give_way();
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
        let committed = self.commit(&job, &mut commit);
        for account in std::mem::take(&mut job.wanted) {
            let loaded = self.load(account, job.snapshot.tick, committed.clone());
            self.report(loaded);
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
        if !job.is_last {
            // A fault that lasts shows at the next commit.
            _ = self.store.tidy();
        }
    }

    fn report(&self, report: Report) {
        // The world may have gone.
        _ = self.reports.send(report);
    }

    fn commit(&mut self, job: &Job, encoded: &mut Option<Commit>) -> Result {
        let commit = match encoded {
            Some(commit) => commit,
            None => {
                encoded.insert(Commit { is_last: job.is_last, ..self.codec.encode(&job.snapshot)? })
            }
        };
        self.lease.commit(&mut self.store, commit)
    }

    fn load(&mut self, account: EntityUuid, now: u64, committed: Result) -> Report {
        let claim = committed.and_then(|()| self.lease.claim(&mut self.store, account.0));
        let reply = Reply { account, now, claim };
        let (is_claimed, copy) = (reply.claim.is_ok(), self.is_taped.then(|| reply.clone()));
        let character = reply.decode(&self.codec);
        if let (true, Err(error)) = (is_claimed, &character) {
            error!(account = %account.0, %error, "a character cannot be loaded");
            _ = self.lease.unclaim(&mut self.store, account.0);
        }
        Report::Loaded(account, character, copy)
    }
}
