//! The worker that writes commits and loads characters, normally on its own thread. It takes one job at a time, so
//! no queue builds up however slow the database is: unsaved changes stay in the world.

use std::{
    sync::mpsc::{Receiver, RecvTimeoutError, Sender},
    time::Duration,
};

use bevy::prelude::*;
use tickrealm_core::{
    prelude::*,
    wire::{HistoryEntry, RealmReplies, RealmRequests},
};

use super::{SavedCharacter, codec::Codec, recorder::Snapshot, reply::LoadReply};
use crate::{
    Result, Store, StoreError,
    lease::{Commit, Lease},
};

const RETRY_INTERVAL: Duration = Duration::from_millis(500);

pub(super) struct Job {
    pub(super) snapshot: Snapshot,
    pub(super) realm: RealmRequests,
    pub(super) history: Vec<(u64, HistoryEntry)>,
    /// The time, in seconds since 1970.
    pub(super) second: u64,
    /// The characters to load. They are loaded after the commit, so that none is older than its last logout.
    pub(super) to_load: Vec<EntityUuid>,
    /// Whether to give the lease up afterwards.
    pub(super) is_last: bool,
}

pub(super) enum Report {
    /// The last field is a copy of the database's reply, if a `SaveRecording` is recording.
    Loaded(EntityUuid, Result<SavedCharacter>, Option<LoadReply>),
    Failed(StoreError),
    Done(RealmReplies),
}

pub(super) struct SaveWorker {
    pub(super) store: Store,
    pub(super) lease: Lease,
    pub(super) codec: Codec,
    pub(super) reports: Sender<Report>,
    pub(super) is_recording: bool,
    /// The current job, and its commit once that is encoded.
    pub(super) job: Option<(Job, Option<Commit>)>,
}

/// Lowers this thread's priority. Ticks and network sends have deadlines, so they come first when cores are few.
fn lower_thread_priority() {
    // On other systems this would slow the whole process. If it fails, saving just keeps its normal priority.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(6);
}

impl SaveWorker {
    /// Works until the sender of `jobs` is dropped.
    pub(super) fn run(mut self, jobs: &Receiver<Job>) {
        lower_thread_priority();
        loop {
            match jobs.recv_timeout(RETRY_INTERVAL) {
                Ok(job) => self.job = Some((job, None)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            self.attempt();
        }
    }

    /// Tries the job once. If the commit fails, the job is kept for a retry.
    pub(super) fn attempt(&mut self) {
        let Some((mut job, mut commit)) = self.job.take() else { return };
        let committed = self.commit(&mut job, &mut commit);
        for account in std::mem::take(&mut job.to_load) {
            let loaded = self.load(
                account,
                job.snapshot.tick,
                committed.as_ref().map(drop).map_err(Clone::clone),
            );
            self.report(loaded);
        }
        let replies = match committed {
            Ok(replies) => replies,
            Err(error) => {
                self.job = Some((job, commit));
                return self.report(Report::Failed(error));
            }
        };
        if job.is_last {
            // A failure is harmless: everything is saved, and the lease expires by itself.
            _ = self.lease.release(&mut self.store);
        }
        self.report(Report::Done(replies));
        if !job.is_last {
            // A lasting error is reported by the next commit.
            _ = self.store.checkpoint_if_needed();
        }
    }

    fn report(&self, report: Report) {
        // The world may have been dropped.
        _ = self.reports.send(report);
    }

    fn commit(&mut self, job: &mut Job, encoded: &mut Option<Commit>) -> Result<RealmReplies> {
        let commit = match encoded {
            Some(commit) => commit,
            None => encoded.insert(Commit {
                is_last: job.is_last,
                realm: job.realm.clone(),
                second: job.second,
                history: std::mem::take(&mut job.history),
                ..self.codec.encode(&job.snapshot)?
            }),
        };
        self.lease.commit(&mut self.store, commit)
    }

    fn load(&mut self, account: EntityUuid, now: u64, committed: Result) -> Report {
        let claim = committed.and_then(|()| self.lease.claim(&mut self.store, account.0));
        let reply = LoadReply { account, now, claim };
        let (is_claimed, copy) = (reply.claim.is_ok(), self.is_recording.then(|| reply.clone()));
        let character = reply.decode(&self.codec);
        if let (true, Err(error)) = (is_claimed, &character) {
            error!(account = %account.0, %error, "a character cannot be loaded");
            _ = self.lease.unclaim(&mut self.store, account.0);
        }
        Report::Loaded(account, character, copy)
    }
}
