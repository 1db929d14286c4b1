//! Lets a server read only the links on which something has come. Most are silent in any one frame.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    task::{Wake, Waker},
};

use super::ConnectionId;

#[derive(Clone, Default)]
pub(super) struct Doorbell(Arc<Mutex<Vec<ConnectionId>>>);

struct Button(Doorbell, ConnectionId);

impl Wake for Button {
    fn wake(self: Arc<Self>) {
        self.0.rung().push(self.1);
    }
}

impl Doorbell {
    pub(super) fn button(&self, connection: ConnectionId) -> Waker {
        Arc::new(Button(self.clone(), connection)).into()
    }

    /// Those that have rung since the last call, in order.
    pub(super) fn answer(&self) -> Vec<ConnectionId> {
        let mut rung = std::mem::take(&mut *self.rung());
        rung.sort_unstable();
        rung.dedup();
        rung
    }

    fn rung(&self) -> MutexGuard<'_, Vec<ConnectionId>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
