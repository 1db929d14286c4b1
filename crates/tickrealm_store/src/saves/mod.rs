//! Saves a running world.

mod character;
mod codec;
mod keeper;
mod launch;
mod recorder;
mod reply;
mod tape;

use std::{
    sync::mpsc::{Receiver, RecvTimeoutError, Sender},
    time::{Duration, Instant},
};

use bevy::{platform::cell::SyncCell, prelude::*};
use tickrealm_core::{prelude::*, tell_operators};

pub use self::{
    character::SavedCharacter,
    launch::{LoadReport, SaveOptions, Tenancy},
    tape::SaveTape,
};
use self::{
    codec::Codec,
    keeper::{Job, Keeper, Report},
    recorder::Recorder,
    reply::Reply,
};
use crate::{Result, StoreError};

/// More characters than this wait for the next commit, so that loading never holds commits up for long.
const LOADS_AT_ONCE: usize = 200;
const PAUSED: &str = "The world is paused until it can be saved again.";

/// A world's tie to its database.
#[derive(Resource)]
pub struct Saves {
    worker: SyncCell<Worker>,
    reports: SyncCell<Receiver<Report>>,
    options: SaveOptions,
    status: SaveStatus,
    is_busy: bool,
    /// `None` until the first.
    since_capture: Option<Duration>,
    wanted: Vec<EntityUuid>,
    loaded: Vec<(EntityUuid, Result<SavedCharacter>)>,
    untaped: Vec<Reply>,
}

enum Worker {
    Thread(Sender<Job>),
    Inline(Box<Keeper>),
    Tape(Box<Codec>),
}

/// How saving is going.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SaveStatus {
    /// The commits since launch.
    pub commits: u64,
    /// The time since the last of them.
    pub since_commit: Duration,
    /// The time between the last two of them.
    pub between_commits: Duration,
    /// Why the commit in hand has failed so far.
    pub error: Option<StoreError>,
}

impl SaveStatus {
    /// The error, if trying again cannot mend it. The world must then be dropped, and loaded again.
    pub fn fatal_error(&self) -> Option<&StoreError> {
        self.error.as_ref().filter(|it| matches!(it, StoreError::Fenced | StoreError::Invalid(_)))
    }
}

impl Saves {
    fn new(worker: Worker, reports: Receiver<Report>, options: SaveOptions) -> Self {
        let (worker, reports) = (SyncCell::new(worker), SyncCell::new(reports));
        Self {
            worker,
            reports,
            options,
            status: default(),
            is_busy: false,
            since_capture: None,
            wanted: Vec::new(),
            loaded: Vec::new(),
            untaped: Vec::new(),
        }
    }

    /// How saving is going.
    pub fn status(&self) -> &SaveStatus {
        &self.status
    }

    /// Asks for the character of `account`, which must not be in this world or asked for already.
    /// The answer comes from [`take_loaded`](Self::take_loaded).
    #[doc(hidden)]
    pub fn load(&mut self, account: EntityUuid) {
        self.wanted.push(account);
    }

    /// The characters that have been loaded, or could not be, since the last call.
    #[doc(hidden)]
    pub fn take_loaded(&mut self) -> Vec<(EntityUuid, Result<SavedCharacter>)> {
        std::mem::take(&mut self.loaded)
    }

    /// Has everything so far committed as soon as can be. Returns the [count](SaveStatus::commits) at which it is.
    pub fn hurry(&mut self) -> u64 {
        self.since_capture = None;
        self.status.commits + 1 + u64::from(self.is_busy)
    }

    /// Commits everything so far, and waits for that.
    pub fn flush(world: &mut World) -> Result {
        commit_and_wait(world, false)
    }

    /// Commits everything, gives the lease up, and stops saving. An error means that something is unsaved.
    pub fn finish(world: &mut World) -> Result {
        let outcome = commit_and_wait(world, true);
        world.remove_resource::<Self>();
        outcome
    }

    fn start(&mut self, world: &mut World, is_last: bool) {
        let snapshot =
            world.resource_scope(|world, mut recorder: Mut<Recorder>| recorder.capture(world));
        let loads = if is_last { 0 } else { self.wanted.len().min(LOADS_AT_ONCE) };
        let job = Job { snapshot, wanted: self.wanted.drain(..loads).collect(), is_last };
        (self.is_busy, self.since_capture) = (true, Some(Duration::ZERO));
        match self.worker.get() {
            Worker::Thread(jobs) => _ = jobs.send(job),
            Worker::Inline(keeper) => keeper.job = Some((job, None)),
            Worker::Tape(_) => {}
        }
        self.hear(Duration::ZERO);
    }

    /// Takes in the keeper's reports, waiting up to `patience` for the first.
    fn hear(&mut self, mut patience: Duration) {
        if let Worker::Inline(keeper) = self.worker.get() {
            keeper.attempt();
        }
        loop {
            let report = match self.reports.get().recv_timeout(std::mem::take(&mut patience)) {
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
                    self.untaped.extend(reply);
                }
                Report::Failed(error) => self.status.error = Some(error),
                Report::Done => {
                    let SaveStatus { commits, since_commit: between_commits, .. } = self.status;
                    self.status = SaveStatus { commits: commits + 1, between_commits, ..default() };
                    self.is_busy = false;
                }
            }
        }
    }

    fn wait_until_idle(&mut self, started: Instant) -> Result {
        while self.is_busy {
            let is_hopeless = self.options.inline || self.status.fatal_error().is_some();
            self.hear(if is_hopeless { Duration::ZERO } else { Duration::from_millis(50) });
            // Writing out thousands of characters is slow, but is no failure.
            let patience = self.options.last_try.saturating_mul(if self.status.error.is_none() {
                6
            } else {
                1
            });
            if self.is_busy && (is_hopeless || started.elapsed() > patience) {
                return Err(self.trouble());
            }
        }
        Ok(())
    }

    fn trouble(&self) -> StoreError {
        self.status
            .error
            .clone()
            .unwrap_or_else(|| StoreError::Database("it does not answer".to_owned()))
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

/// It runs between ticks, so a commit never holds half of one.
fn save(world: &mut World, mut was_in_trouble: Local<bool>) {
    let elapsed = world.resource::<Time<Real>>().delta();
    world.try_resource_scope(|world, mut saves: Mut<Saves>| {
        saves.status.since_commit += elapsed;
        saves.since_capture = saves.since_capture.map(|it| it + elapsed);
        saves.hear(Duration::ZERO);

        let is_awaited =
            !saves.wanted.is_empty() || !world.resource::<Recorder>().next.departed.is_empty();
        if !saves.is_busy
            && (is_awaited || saves.since_capture.is_none_or(|it| it >= saves.options.interval))
        {
            saves.start(world, false);
        }

        let is_stalled = saves.is_busy && saves.status.since_commit >= saves.options.pause_after;
        let is_slow =
            saves.is_busy && saves.status.since_commit >= saves.options.interval.saturating_mul(5);
        let trouble =
            (is_stalled || is_slow || saves.status.error.is_some()).then(|| saves.trouble());
        if let Some(error) = &trouble {
            for account in std::mem::take(&mut saves.wanted) {
                saves.loaded.push((account, Err(error.clone())));
                saves.untaped.push(Reply { account, now: 0, claim: Err(error.clone()) });
            }
        }
        let untaped = std::mem::take(&mut saves.untaped);
        if let Some(mut tape) = world.get_resource_mut::<SaveTape>() {
            tape.replies.extend(untaped);
        }
        if std::mem::replace(&mut *was_in_trouble, trouble.is_some()) != trouble.is_some() {
            report_trouble(world, trouble);
        }
        pause_or_resume(world, is_stalled);
    });
}

fn report_trouble(world: &mut World, trouble: Option<StoreError>) {
    match &trouble {
        Some(error) => error!(%error, "the world cannot be saved; trying again"),
        None => info!("the world is being saved again"),
    }
    let text = trouble.map_or("The world is being saved again.".to_owned(), |error| {
        format!("The world cannot be saved: {error}.")
    });
    tell_operators(world, text);
}

fn pause_or_resume(world: &mut World, is_stalled: bool) {
    let news = match world.get_resource::<Paused>() {
        None if is_stalled => {
            world.insert_resource(Paused(PAUSED.to_owned()));
            PAUSED
        }
        Some(paused) if paused.0 == PAUSED && !is_stalled => {
            world.remove_resource::<Paused>();
            "The world is saved, and goes on."
        }
        _ => return,
    };
    warn!("{news}");
    world.resource_mut::<Outbox>().to_everyone(Notice(news.to_owned()));
}
