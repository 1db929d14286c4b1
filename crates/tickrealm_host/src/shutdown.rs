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
use tickrealm_store::{
    prelude::*,
    wire::{FileFault, FileWatch},
};

use super::{HostError, Worlds, lock};

const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// A file that is moved away may be put back in this time.
const GRACE: Duration = Duration::from_secs(3);

pub(super) struct Shutdown {
    /// Dropping it starts the shutdown.
    keep_running: Sender<()>,
    outcome: Mutex<Receiver<Result<(), HostError>>>,
    thread: JoinHandle<()>,
    timeout: Duration,
}

impl Shutdown {
    pub(super) fn prepare(worlds: Worlds, mut watch: Option<FileWatch>) -> Self {
        let ((keep_running, told), (report, outcome)) = (mpsc::channel(), mpsc::channel());
        let options = &worlds.shared.options;
        // A frozen database server blocks any thread that talks to it for ever, so the wait needs a limit.
        let timeout = match options.database.is_shared() {
            true => {
                options.saves.last_try.saturating_mul(6).saturating_add(Duration::from_secs(10))
            }
            false => Duration::MAX,
        };
        let thread = thread::spawn(move || {
            let mut seen = Instant::now();
            while told.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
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
        Self { keep_running, outcome: Mutex::new(outcome), thread, timeout }
    }

    pub(super) fn is_done(&self) -> bool {
        self.thread.is_finished()
    }

    pub(super) fn run(self) -> Result<(), HostError> {
        drop(self.keep_running);
        let silent = StoreError::Database(
            "it does not answer, so the last changes may be unsaved".to_owned(),
        );
        lock(&self.outcome).recv_timeout(self.timeout).unwrap_or(Err(silent.into()))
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
            // If this fails, the data is still safe in the write-ahead log.
            _ = lock(&worlds.shared.store).checkpoint();
            Ok(())
        }
    }
}

/// Copies a save whose file was deleted or replaced. Its data stays readable while connections to it are open.
fn rescue(worlds: &Worlds, watch: &FileWatch) -> Result<(), HostError> {
    error!("the save's file or its log has been deleted or replaced; stopping, and keeping a copy");
    watch.set_being_rescued(true);
    if let Err(error) = worlds.stop_all() {
        error!("{error}");
    }
    let mut store = lock(&worlds.shared.store);
    let copy = store.back_up_beside("rescued");
    // Otherwise SQLite would replay this file's write-ahead log into the file that has replaced it.
    _ = store.checkpoint();
    watch.set_being_rescued(false);
    Err(HostError::Displaced(copy?.unwrap_or_default()))
}
