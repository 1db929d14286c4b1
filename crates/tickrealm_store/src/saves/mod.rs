//! Saves a running world.

mod character;
mod codec;
mod launch;
mod recorder;
mod reply;
mod tape;
mod worker;

use std::{
    sync::mpsc::{Receiver, RecvTimeoutError, Sender, TryRecvError},
    time::Duration,
};

use bevy::{platform::cell::SyncCell, prelude::*};
use tickrealm_core::{
    prelude::*,
    tell_operators,
    wire::{History, RealmLink, RealmReplies},
};

use web_time::Instant;

use self::character::SavedCharacter;
use self::{
    codec::Codec,
    recorder::Recorder,
    reply::LoadReply,
    worker::{Job, Report, SaveWorker},
};
pub use self::{
    launch::{LeaseRequest, LoadReport, SaveOptions},
    tape::SaveRecording,
};
use crate::{Result, StoreError};

/// The most characters loaded per commit. The rest wait for the next, so that loading never delays commits for
/// long.
const MAX_LOADS_PER_COMMIT: usize = 200;
const PAUSED: &str = translatable("The world is paused until it can be saved again.");

/// Saves a running world to its database, and loads characters into it.
#[derive(Resource)]
pub struct Saves {
    worker: SyncCell<WorkerHandle>,
    reports: SyncCell<Receiver<Report>>,
    options: SaveOptions,
    status: SaveStatus,
    is_busy: bool,
    /// The pause that the store has made. It lifts no other, such as an operator's.
    own_pause: Option<Paused>,
    /// The time since changes were last captured. `None` means that a capture is due now.
    since_capture: Option<Duration>,
    to_load: Vec<EntityUuid>,
    loaded: Vec<(EntityUuid, Result<SavedCharacter>)>,
    unrecorded: Vec<LoadReply>,
    replies: RealmReplies,
    /// Whether the last commit went to the journal. Such a world does not commit early for its realm's tasks.
    is_large: bool,
}

enum WorkerHandle {
    Thread(Sender<Job>),
    Inline(Box<SaveWorker>),
    Tape(Box<Codec>),
}

/// How saving is going.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SaveStatus {
    /// The commits since launch.
    pub commits: u64,
    /// The time since the last commit.
    pub since_commit: Duration,
    /// The time between the last two commits.
    pub between_commits: Duration,
    /// The latest error of the commit in progress, if it has failed.
    pub error: Option<StoreError>,
}

impl SaveStatus {
    /// The error, if retrying cannot fix it. The world must then be dropped and loaded again.
    pub fn fatal_error(&self) -> Option<&StoreError> {
        self.error.as_ref().filter(|it| matches!(it, StoreError::Fenced | StoreError::Invalid(_)))
    }
}

impl Saves {
    fn new(worker: WorkerHandle, reports: Receiver<Report>, options: SaveOptions) -> Self {
        let (worker, reports) = (SyncCell::new(worker), SyncCell::new(reports));
        Self {
            worker,
            reports,
            options,
            status: default(),
            is_busy: false,
            own_pause: None,
            since_capture: None,
            to_load: Vec::new(),
            loaded: Vec::new(),
            unrecorded: Vec::new(),
            replies: default(),
            is_large: false,
        }
    }

    /// How saving is going.
    pub fn status(&self) -> &SaveStatus {
        &self.status
    }

    /// Requests a commit as soon as possible. Returns the value that [`SaveStatus::commits`] will have once all
    /// changes so far are saved.
    pub fn hurry(&mut self) -> u64 {
        self.since_capture = None;
        self.status.commits + 1 + u64::from(self.is_busy)
    }

    /// For tests of a world that commits inline: the next transaction succeeds, but seems to fail.
    #[doc(hidden)]
    pub fn lose_next_reply(&mut self) {
        if let WorkerHandle::Inline(worker) = self.worker.get() {
            worker.store.loses_next_reply = true;
        }
    }

    /// Commits all changes so far, and blocks until that is done.
    pub fn flush(world: &mut World) -> Result {
        commit_and_wait(world, false)
    }

    /// Commits everything, gives the lease up, and stops saving. An error means that something is unsaved.
    pub fn finish(world: &mut World) -> Result {
        let outcome = commit_and_wait(world, true);
        world.remove_resource::<Self>();
        world.remove_resource::<tickrealm_core::wire::CharacterStore>();
        outcome
    }

    fn start(&mut self, world: &mut World, is_last: bool) {
        let snapshot =
            world.resource_scope(|world, mut recorder: Mut<Recorder>| recorder.capture(world));
        let loads = if is_last { 0 } else { self.to_load.len().min(MAX_LOADS_PER_COMMIT) };
        let mut link = world.resource_mut::<RealmLink>();
        let realm = std::mem::take(&mut link.requests);
        (link.is_urgent, self.is_large) =
            (false, snapshot.changes.len() > self.options.journal_above);
        let history = std::mem::take(&mut world.resource_mut::<History>().entries);
        let second = world.resource::<WallClock>().seconds();
        let job = Job {
            snapshot,
            realm,
            history,
            second,
            to_load: self.to_load.drain(..loads).collect(),
            is_last,
        };
        (self.is_busy, self.since_capture) = (true, Some(Duration::ZERO));
        match self.worker.get() {
            WorkerHandle::Thread(jobs) => _ = jobs.send(job),
            WorkerHandle::Inline(worker) => worker.job = Some((job, None)),
            WorkerHandle::Tape(_) => {}
        }
        self.receive_reports(Duration::ZERO);
    }

    /// Handles the worker's reports, waiting up to `timeout` for the first.
    fn receive_reports(&mut self, mut timeout: Duration) {
        if let WorkerHandle::Inline(worker) = self.worker.get() {
            worker.attempt();
        }
        loop {
            let report = match receive(self.reports.get(), std::mem::take(&mut timeout)) {
                Ok(report) => report,
                Err(RecvTimeoutError::Timeout) => return,
                Err(RecvTimeoutError::Disconnected) => {
                    self.status.error = Some(StoreError::Invalid(
                        "a plugin panicked while it was saved".to_owned(),
                    ));
                    return;
                }
            };
            match report {
                Report::Loaded(account, character, reply) => {
                    self.loaded.push((account, character));
                    self.unrecorded.extend(reply);
                }
                Report::Failed(error) => self.status.error = Some(error),
                Report::Done(replies) => {
                    self.replies.append(replies);
                    let SaveStatus { commits, since_commit: between_commits, .. } = self.status;
                    self.status = SaveStatus { commits: commits + 1, between_commits, ..default() };
                    self.is_busy = false;
                }
            }
        }
    }

    fn wait_until_idle(&mut self, started: Instant) -> Result {
        while self.is_busy {
            let cannot_retry = self.options.inline || self.status.fatal_error().is_some();
            self.receive_reports(if cannot_retry {
                Duration::ZERO
            } else {
                Duration::from_millis(50)
            });
            // Saving thousands of characters is slow, so wait longer as long as nothing has failed.
            let timeout = self.options.last_try.saturating_mul(if self.status.error.is_none() {
                6
            } else {
                1
            });
            if self.is_busy && (cannot_retry || started.elapsed() > timeout) {
                return Err(self.current_error());
            }
        }
        Ok(())
    }

    fn current_error(&self) -> StoreError {
        self.status
            .error
            .clone()
            .unwrap_or_else(|| StoreError::Database("it does not answer".to_owned()))
    }
}

/// `recv_timeout` reads the system's clock even for no time at all, and that panics in a browser.
fn receive(
    reports: &Receiver<Report>,
    timeout: Duration,
) -> std::result::Result<Report, RecvTimeoutError> {
    match reports.try_recv() {
        Err(TryRecvError::Empty) if timeout.is_zero() => Err(RecvTimeoutError::Timeout),
        Err(TryRecvError::Empty) => reports.recv_timeout(timeout),
        received => received.map_err(|_| RecvTimeoutError::Disconnected),
    }
}

fn commit_and_wait(world: &mut World, is_last: bool) -> Result {
    let waited = world.try_resource_scope(|world, mut saves: Mut<Saves>| {
        let started = Instant::now();
        saves.wait_until_idle(started)?;
        saves.start(world, is_last);
        saves.wait_until_idle(started)
    });
    waited.unwrap_or_else(|| Err(StoreError::Invalid("this world is not being saved".to_owned())))
}

/// Runs between ticks, so that a commit never holds half of a tick.
fn save(world: &mut World, mut was_failing: Local<bool>) {
    let elapsed = world.resource::<Time<Real>>().delta();
    world.try_resource_scope(|world, mut saves: Mut<Saves>| {
        saves.status.since_commit += elapsed;
        saves.since_capture = saves.since_capture.map(|it| it + elapsed);
        saves.receive_reports(Duration::ZERO);

        let is_awaited = !saves.to_load.is_empty()
            || !world.resource::<Recorder>().next.departed.is_empty()
            || (world.resource::<RealmLink>().is_urgent && !saves.is_large);
        if !saves.is_busy
            && (is_awaited || saves.since_capture.is_none_or(|it| it >= saves.options.interval))
        {
            saves.start(world, false);
        }

        let is_stalled = saves.is_busy && saves.status.since_commit >= saves.options.pause_after;
        let is_slow =
            saves.is_busy && saves.status.since_commit >= saves.options.interval.saturating_mul(5);
        let failure =
            (is_stalled || is_slow || saves.status.error.is_some()).then(|| saves.current_error());
        if let Some(error) = &failure {
            for account in std::mem::take(&mut saves.to_load) {
                saves.loaded.push((account, Err(error.clone())));
                saves.unrecorded.push(LoadReply { account, now: 0, claim: Err(error.clone()) });
            }
        }
        let (unrecorded, replies) =
            (std::mem::take(&mut saves.unrecorded), std::mem::take(&mut saves.replies));
        if let Some(mut tape) = world.get_resource_mut::<SaveRecording>() {
            tape.replies.extend(unrecorded);
            tape.from_realm.append(replies.clone());
        }
        world.resource_mut::<RealmLink>().replies.append(replies);
        if std::mem::replace(&mut *was_failing, failure.is_some()) != failure.is_some() {
            report_save_error(world, failure);
        }
        pause_or_resume(world, &mut saves.own_pause, is_stalled);
    });
}

fn report_save_error(world: &mut World, failure: Option<StoreError>) {
    match &failure {
        Some(error) => error!(%error, "the world cannot be saved; trying again"),
        None => info!("the world is being saved again"),
    }
    let text = failure.map_or("The world is being saved again.".to_owned(), |error| {
        format!("The world cannot be saved: {error}.")
    });
    tell_operators(world, text);
}

fn pause_or_resume(world: &mut World, own_pause: &mut Option<Paused>, is_stalled: bool) {
    let news = match world.get_resource::<Paused>() {
        None if is_stalled => {
            world.insert_resource(own_pause.insert(Paused(PAUSED.to_owned())).clone());
            PAUSED
        }
        Some(pause) if !is_stalled && own_pause.as_ref() == Some(pause) => {
            *own_pause = None;
            world.remove_resource::<Paused>();
            translatable("The world is saved, and goes on.")
        }
        _ => return,
    };
    warn!("{news}");
    world.resource_mut::<Outbox>().tell_everyone(news);
}
