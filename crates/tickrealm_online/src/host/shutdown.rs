//! Stops a host: when it is told to, or when its save's file has been deleted, replaced or overwritten.

use std::{
    sync::{
        Mutex,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use bevy::log::error;
use tickrealm_store::{FileFault, FileWatch, prelude::*};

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
    pub(super) fn prepare(worlds: Worlds, mut watch: Option<FileWatch>) -> Self {
        let ((go_on, told), (report, outcome)) = (mpsc::channel(), mpsc::channel());
        let options = &worlds.shared.options;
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
                match watch.as_mut().and_then(FileWatch::fault) {
                    None => seen = Instant::now(),
                    Some(FileFault::Displaced) if seen.elapsed() <= GRACE => {}
                    Some(_) => break,
                }
            }
            let outcome = stop(&worlds, watch);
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

fn stop(worlds: &Worlds, watch: Option<FileWatch>) -> Result<(), HostError> {
    let Some(mut watch) = watch else { return worlds.stop_all() };
    match watch.fault() {
        Some(FileFault::Displaced) => rescue(worlds, &watch),
        Some(FileFault::Overwritten) => {
            error!("another file has been copied over the save; stopping");
            _ = worlds.stop_all();
            Err(HostError::Overwritten(lock(&worlds.shared.store).set_overwritten_aside(&watch)?))
        }
        None => {
            worlds.stop_all()?;
            // If this fails, all is still safe in the log.
            _ = lock(&worlds.shared.store).settle();
            Ok(())
        }
    }
}

/// The data lives on for as long as connections to it are open.
fn rescue(worlds: &Worlds, watch: &FileWatch) -> Result<(), HostError> {
    error!("the save's file or its log has been deleted or replaced; stopping, and keeping a copy");
    watch.set_being_rescued(true);
    if let Err(error) = worlds.stop_all() {
        error!("{error}");
    }
    let mut store = lock(&worlds.shared.store);
    let copy = store.keep_copy("rescued");
    // SQLite would play this file's log into the one that has taken its place.
    _ = store.settle();
    watch.set_being_rescued(false);
    Err(HostError::Displaced(copy?.unwrap_or_default()))
}
