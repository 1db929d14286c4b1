//! The threads on which requests wait for the database.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, mpsc},
};

use axum::{http::StatusCode, response::Response};
use tickrealm_store::Store;
use tokio::sync::oneshot;

use super::layout::problem;
use crate::spawn_in_background;

const MAX_WAITING: usize = 32;

type Job = Box<dyn FnOnce(&mut Store) + Send>;

/// They end when this is dropped.
pub(super) struct Workers(mpsc::SyncSender<Job>);

impl Workers {
    pub(super) fn start(store: &Store, count: usize) -> Self {
        let (jobs, waiting) = mpsc::sync_channel::<Job>(MAX_WAITING);
        let waiting = Arc::new(Mutex::new(waiting));
        for (mut store, waiting) in (0..count).map(|_| (store.connect_later(), waiting.clone())) {
            let next = move || waiting.lock().ok()?.recv().ok();
            spawn_in_background("console", move || {
                while let Some(job) = next() {
                    if catch_unwind(AssertUnwindSafe(|| job(&mut store))).is_err() {
                        // Its connection may be in the middle of a transaction.
                        store = store.connect_later();
                    }
                }
            });
        }
        Self(jobs)
    }

    pub(super) async fn run(
        &self,
        work: impl FnOnce(&mut Store) -> Response + Send + 'static,
    ) -> Response {
        let (answer, answered) = oneshot::channel();
        if self.0.try_send(Box::new(|store| _ = answer.send(work(store)))).is_err() {
            return problem(
                StatusCode::SERVICE_UNAVAILABLE,
                None,
                "The console is busy. Try again in a moment.",
            );
        }
        answered.await.unwrap_or_else(|_| {
            problem(
                StatusCode::INTERNAL_SERVER_ERROR,
                None,
                "That has failed. The server's log says why.",
            )
        })
    }
}
