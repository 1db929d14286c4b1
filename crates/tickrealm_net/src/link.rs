use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use bevy::prelude::*;

/// Room for the content at the handshake, which is by far the largest frame.
const MOST_QUEUED_BYTES: usize = 64 << 20;

/// One end of an ordered, reliable stream of frames. Dropping either end closes it.
///
/// At most 64 MiB wait in each direction.
#[derive(Debug)]
pub struct Link {
    outgoing: Arc<Mutex<Pipe>>,
    incoming: Arc<Mutex<Pipe>>,
}

#[derive(Debug, Default)]
struct Pipe {
    frames: VecDeque<Vec<u8>>,
    bytes: usize,
    closed: bool,
}

/// Why a [`Link`] cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LinkError {
    /// The other end is gone.
    #[error("the link was closed")]
    Closed,
    /// The other end has stopped reading.
    #[error("more than {} MiB were waiting on the link", MOST_QUEUED_BYTES >> 20)]
    Full,
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Link {
    /// Two ends joined in memory. They may be on different threads.
    pub fn pair() -> (Self, Self) {
        let near = Self { outgoing: default(), incoming: default() };
        let far = Self { outgoing: near.incoming.clone(), incoming: near.outgoing.clone() };
        (near, far)
    }

    /// Queues `frame` for the other end. It never waits.
    pub fn send(&self, frame: Vec<u8>) -> Result<(), LinkError> {
        let mut pipe = lock(&self.outgoing);
        if pipe.closed {
            return Err(LinkError::Closed);
        }
        if pipe.bytes + frame.len() > MOST_QUEUED_BYTES {
            return Err(LinkError::Full);
        }
        if !frame.is_empty() {
            pipe.bytes += frame.len();
            pipe.frames.push_back(frame);
        }
        Ok(())
    }

    /// The next frame, if one waits. Frames sent before the link closed still arrive.
    pub fn receive(&self) -> Result<Option<Vec<u8>>, LinkError> {
        let mut pipe = lock(&self.incoming);
        let frame = pipe.frames.pop_front();
        match &frame {
            Some(frame) => pipe.bytes -= frame.len(),
            None if pipe.closed => return Err(LinkError::Closed),
            None => {}
        }
        Ok(frame)
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        lock(&self.outgoing).closed = true;
        lock(&self.incoming).closed = true;
    }
}

/// The door of a server. Clones lead to the same server, from any thread.
#[derive(Resource, Clone, Debug, Default)]
pub struct Listener(Arc<Mutex<Vec<Link>>>);

impl Listener {
    /// Opens a link to the server, and returns the client's end.
    pub fn connect(&self) -> Link {
        let (client, server) = Link::pair();
        lock(&self.0).push(server);
        client
    }

    pub(crate) fn accept(&self) -> Vec<Link> {
        std::mem::take(&mut lock(&self.0))
    }
}
