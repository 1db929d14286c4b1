//! Lets a server read only the links that have received something. Most are idle in any one frame.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    task::{Wake, Waker},
};

use super::ConnectionId;

#[derive(Clone, Default)]
pub(super) struct ReadyList(Arc<Mutex<Vec<ConnectionId>>>);

struct ConnectionWaker(ReadyList, ConnectionId);

impl Wake for ConnectionWaker {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.0.lock().push(self.1);
    }
}

impl ReadyList {
    pub(super) fn waker(&self, connection: ConnectionId) -> Waker {
        Arc::new(ConnectionWaker(self.clone(), connection)).into()
    }

    /// Takes the connections that were woken since the last call, sorted by id.
    pub(super) fn take_ready(&self) -> Vec<ConnectionId> {
        let mut ready = std::mem::take(&mut *self.lock());
        ready.sort_unstable();
        ready.dedup();
        ready
    }

    fn lock(&self) -> MutexGuard<'_, Vec<ConnectionId>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
