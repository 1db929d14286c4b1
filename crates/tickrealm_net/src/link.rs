use std::{
    any::Any,
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    task::Waker,
};

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;

/// The largest frame that a client accepts. The content, sent at the handshake, is by far the largest.
pub const MAX_CLIENT_FRAME_BYTES: usize = 64 << 20;

/// Extra bytes counted for each frame, so that a flood of tiny frames also reaches the queue's limit.
const FRAME_OVERHEAD: usize = 64;

/// One end of an ordered, reliable stream of frames. Dropping either end closes it.
#[derive(Debug)]
pub struct Link {
    outgoing: Arc<Mutex<Pipe>>,
    incoming: Arc<Mutex<Pipe>>,
}

#[derive(Debug)]
struct Pipe {
    frames: VecDeque<Frame>,
    bytes: usize,
    limit: usize,
    /// Whether a socket drains this pipe and has room. If not, a frame counts as delivered once it is queued, however
    /// slowly it is read.
    keeps_receipts: bool,
    is_reading_stopped: bool,
    closed: Option<Box<Farewell>>,
    reader: Option<Waker>,
    is_awaited: bool,
}

/// A guard that is dropped when the last frame that carries it has been written to its socket, or discarded.
pub type SendGuard = Arc<dyn Any + Send + Sync>;

pub(crate) type Frame = (Vec<u8>, Option<SendGuard>);

/// Why a [`Link`] ended.
#[derive(Clone, Debug, Eq, Serialize, Deserialize, thiserror::Error, Reflect)]
#[error("{reason}")]
#[non_exhaustive]
pub struct Farewell {
    /// The reason, in words for a player.
    pub reason: String,
    /// What a client should do next.
    pub then: AfterDisconnect,
    /// What `reason` was made from, if it has values.
    #[serde(default)]
    template: Option<Phrase>,
}

/// What a client should do when its link has ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub enum AfterDisconnect {
    /// Nothing: asking again would get the same answer.
    Stop,
    /// Come back in a moment.
    Retry,
    /// Go to this world at once.
    #[non_exhaustive]
    Join {
        /// Its name.
        world: String,
        /// Its server, if that is another.
        address: Option<String>,
    },
}

impl AfterDisconnect {
    /// Go to `world`, on the server at `address` if that is another.
    pub fn join(world: String, address: Option<String>) -> Self {
        Self::Join { world, address }
    }
}

impl PartialEq for Farewell {
    fn eq(&self, other: &Self) -> bool {
        self.reason == other.reason && self.then == other.then
    }
}

impl Farewell {
    /// Ends a link for `reason`, and tells the client what to do next.
    pub fn new(reason: impl IntoPhrase, then: AfterDisconnect) -> Self {
        let phrase = reason.into_phrase();
        let reason = phrase.untranslated();
        Self { template: (phrase.source() != reason).then_some(phrase), reason, then }
    }

    /// The reason, for a client to translate.
    pub fn phrase(&self) -> Phrase {
        let template = self.template.clone().filter(|it| it.untranslated() == self.reason);
        template.unwrap_or_else(|| Phrase::new(self.reason.clone()))
    }

    /// A permanent failure: the client should not try again.
    pub fn stop(reason: impl IntoPhrase) -> Self {
        Self::new(reason, AfterDisconnect::Stop)
    }

    /// A temporary failure: the client should try again in a moment.
    pub fn retry(reason: impl IntoPhrase) -> Self {
        Self::new(reason, AfterDisconnect::Retry)
    }

    /// The link broke, and the client should try again.
    pub fn lost() -> Self {
        Self::retry(phrase!("The connection was lost."))
    }
}

fn lock(pipe: &Mutex<Pipe>) -> MutexGuard<'_, Pipe> {
    pipe.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pipe {
    fn wake(&mut self) {
        if let (true, Some(reader)) = (std::mem::take(&mut self.is_awaited), &self.reader) {
            reader.wake_by_ref();
        }
    }

    /// The oldest frame is not counted. The content alone may exceed the limit, which does not mean that the reader is
    /// slow.
    fn is_overfull(&self) -> bool {
        let oldest = self.frames.front().map_or(0, |(bytes, _)| bytes.len() + FRAME_OVERHEAD);
        self.bytes + self.frames.len() * FRAME_OVERHEAD - oldest > self.limit
    }

    fn pop(&mut self) -> Result<Option<Frame>, Farewell> {
        let frame = self.frames.pop_front();
        match (&frame, &self.closed) {
            (Some((bytes, _)), _) => self.bytes -= bytes.len(),
            (None, Some(farewell)) => return Err(Farewell::clone(farewell)),
            (None, None) => {}
        }
        Ok(frame)
    }
}

impl Link {
    /// Two ends joined in memory. They may be on different threads. At most 64 MiB can be queued each way.
    pub fn pair() -> (Self, Self) {
        Self::new_pair(MAX_CLIENT_FRAME_BYTES, false)
    }

    /// A pair of which one end is served by a socket. At most `limit` bytes can be queued each way.
    #[cfg(feature = "sockets")]
    pub(crate) fn socket_pair(limit: usize) -> (Self, Self) {
        Self::new_pair(limit, true)
    }

    fn new_pair(limit: usize, keeps_receipts: bool) -> (Self, Self) {
        let pipe = || {
            Arc::new(Mutex::new(Pipe {
                frames: VecDeque::new(),
                bytes: 0,
                limit,
                keeps_receipts,
                is_reading_stopped: false,
                closed: None,
                reader: None,
                is_awaited: false,
            }))
        };
        let near = Self { outgoing: pipe(), incoming: pipe() };
        let far = Self { outgoing: near.incoming.clone(), incoming: near.outgoing.clone() };
        (near, far)
    }

    /// Queues `frame` for the other end. It never waits: if too much is queued already, the link closes.
    pub fn send(&self, frame: Vec<u8>) -> Result<(), Farewell> {
        self.send_with(frame, None)
    }

    pub(crate) fn send_with(
        &self,
        frame: Vec<u8>,
        receipt: Option<&SendGuard>,
    ) -> Result<(), Farewell> {
        let mut pipe = lock(&self.outgoing);
        if let Some(farewell) = pipe.closed.as_deref() {
            return Err(farewell.clone());
        }
        if pipe.is_overfull() {
            let farewell = Farewell::retry(phrase!(
                "Over {limit} bytes were waiting on the connection (the limit `queued_bytes`).",
                limit = pipe.limit
            ));
            (pipe.frames, pipe.bytes) = Default::default();
            drop(pipe);
            self.close(farewell.clone());
            return Err(farewell);
        }
        if !frame.is_empty() {
            pipe.bytes += frame.len();
            let receipt = receipt.filter(|_| pipe.keeps_receipts).cloned();
            pipe.frames.push_back((frame, receipt));
            pipe.wake();
        }
        Ok(())
    }

    /// The next frame, if one waits. Frames sent before the link closed still arrive.
    pub fn receive(&self) -> Result<Option<Vec<u8>>, Farewell> {
        Ok(lock(&self.incoming).pop()?.map(|(bytes, _)| bytes))
    }

    /// Like [`receive`](Self::receive). If no frame is queued, `waker` is woken when one arrives or the link closes. It
    /// must be the same in every call.
    pub(crate) fn next_or_wake(&self, waker: &Waker) -> Result<Option<Frame>, Farewell> {
        let mut pipe = lock(&self.incoming);
        let frame = pipe.pop()?;
        if frame.is_none() {
            pipe.is_awaited = true;
            pipe.reader.get_or_insert_with(|| waker.clone());
        }
        Ok(frame)
    }

    /// The bytes that were sent and that the other end has not yet read.
    pub fn backlog(&self) -> usize {
        lock(&self.outgoing).bytes
    }

    /// Makes a link from a `Dialer` stop reading its socket, as a hung client would. It can still send. This is for
    /// load tests.
    pub fn stop_reading(&self) {
        lock(&self.incoming).is_reading_stopped = true;
    }

    #[cfg(feature = "sockets")]
    pub(crate) fn is_reading_stopped(&self) -> bool {
        lock(&self.outgoing).is_reading_stopped
    }

    /// Ends the link, and tells the other end why. Only the first reason counts.
    pub fn close(&self, farewell: Farewell) {
        for pipe in [&self.outgoing, &self.incoming] {
            let mut pipe = lock(pipe);
            pipe.closed.get_or_insert_with(|| Box::new(farewell.clone()));
            pipe.wake();
        }
    }

    /// Why the link has closed, if it has.
    #[cfg(feature = "sockets")]
    pub(crate) fn farewell(&self) -> Option<Farewell> {
        lock(&self.incoming).closed.as_deref().cloned()
    }

    /// While this end's socket has no room, the frames that wait for it carry no receipts.
    #[cfg(feature = "sockets")]
    pub(crate) fn set_stalled(&self, is_stalled: bool) {
        let mut pipe = lock(&self.incoming);
        if std::mem::replace(&mut pipe.keeps_receipts, !is_stalled) && is_stalled {
            pipe.frames.iter_mut().for_each(|(_, receipt)| *receipt = None);
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.close(Farewell::lost());
    }
}
