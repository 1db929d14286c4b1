//! Stops a host: when it is told to, or when its save's file has been deleted or replaced.

use std::{
    sync::{
        Mutex,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use bevy::log::error;
use tickrealm_store::{OpenedFile, prelude::*};

use super::{HostError, Worlds, lock};

const BETWEEN_LOOKS: Duration = Duration::from_millis(250);
/// A file that is moved away may be put back in this time.
const GRACE: Duration = Duration::from_secs(3);

pub(super) struct Shutdown {
    /// Dropping it starts the shutdown.
    go_on: Sender<()>,
    outcome: Mutex<Receiver<Result<(), HostError>>>,
    thread: JoinHandle<()>,
    patience: Duration,
}

impl Shutdown {
    pub(super) fn prepare(worlds: Worlds) -> Self {
        let ((go_on, told), (report, outcome)) = (mpsc::channel(), mpsc::channel());
        let (options, file) = (&worlds.shared.options, lock(&worlds.shared.store).file());
        // A database server that has frozen holds up whichever thread speaks to it, for ever.
        let patience = match options.database.is_shared() {
            true => {
                options.saves.last_try.saturating_mul(6).saturating_add(Duration::from_secs(10))
            }
            false => Duration::MAX,
        };
        let thread = thread::spawn(move || {
            let mut seen = Instant::now();
            while told.recv_timeout(BETWEEN_LOOKS) == Err(RecvTimeoutError::Timeout) {
                if file.as_ref().is_none_or(|it| it.check().is_ok()) {
                    seen = Instant::now();
                } else if seen.elapsed() > GRACE {
                    break;
                }
            }
            let outcome = stop(&worlds, file.as_deref());
            drop(worlds);
            _ = report.send(outcome);
        });
        Self { go_on, outcome: Mutex::new(outcome), thread, patience }
    }

    pub(super) fn is_done(&self) -> bool {
        self.thread.is_finished()
    }

    pub(super) fn run(self) -> Result<(), HostError> {
        drop(self.go_on);
        let silent = StoreError::Database(
            "it does not answer, so the last changes may be unsaved".to_owned(),
        );
        lock(&self.outcome).recv_timeout(self.patience).unwrap_or(Err(silent.into()))
    }
}

fn stop(worlds: &Worlds, file: Option<&OpenedFile>) -> Result<(), HostError> {
    let Some(file) = file else { return worlds.stop_all() };
    if file.check().is_err() {
        return rescue(worlds, file);
    }
    worlds.stop_all()?;
    let mut store = lock(&worlds.shared.store);
    // If this fails, all is still safe in the log.
    _ = store.settle();
    // Copying another file over it in place shows only when it is read afresh.
    Ok(store.verify()?)
}

/// The data lives on for as long as connections to it are open.
fn rescue(worlds: &Worlds, file: &OpenedFile) -> Result<(), HostError> {
    error!("the save's file has been deleted or replaced; stopping, and keeping a copy");
    file.set_being_rescued(true);
    if let Err(error) = worlds.stop_all() {
        error!("{error}");
    }
    let mut store = lock(&worlds.shared.store);
    let copy = store.keep_copy("rescued");
    // SQLite would play this file's log into the one that has taken its place.
    _ = store.settle();
    file.set_being_rescued(false);
    Err(HostError::Displaced(copy?.unwrap_or_default()))
}
