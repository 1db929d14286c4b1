use std::{
    any::Any,
    collections::VecDeque,
    future::poll_fn,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    task::{Poll, Waker},
};

use serde::{Deserialize, Serialize};

/// The largest frame that a client takes. The content, at the handshake, is by far the largest.
pub(crate) const MOST_CLIENT_BYTES: usize = 64 << 20;

/// What a frame costs besides its bytes, so that a flood of tiny ones is held to the limit too.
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
    /// Otherwise a frame has arrived once it is queued, however slowly it is read.
    feeds_socket: bool,
    is_unread: bool,
    closed: Option<Farewell>,
    reader: Option<Waker>,
}

/// It is dropped when the last frame that carries it has been written to its socket, or given up.
pub type Receipt = Arc<dyn Any + Send + Sync>;

pub(crate) type Frame = (Vec<u8>, Option<Receipt>);

/// Why a [`Link`] ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{reason}")]
#[non_exhaustive]
pub struct Farewell {
    /// In words for a player.
    pub reason: String,
    /// What a client should do next.
    pub then: Then,
}

/// What a client should do when its link has ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Then {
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

impl Then {
    /// Go to `world`, on the server at `address` if that is another.
    pub fn join(world: String, address: Option<String>) -> Self {
        Self::Join { world, address }
    }
}

impl Farewell {
    /// One that gives `reason`, and says what to do next.
    pub fn new(reason: impl ToString, then: Then) -> Self {
        Self { reason: reason.to_string(), then }
    }

    /// One that is final.
    pub fn stop(reason: impl ToString) -> Self {
        Self::new(reason, Then::Stop)
    }

    /// One that will pass.
    pub fn retry(reason: impl ToString) -> Self {
        Self::new(reason, Then::Retry)
    }

    pub(crate) fn lost() -> Self {
        Self::retry("The connection was lost.")
    }
}

fn lock(pipe: &Mutex<Pipe>) -> MutexGuard<'_, Pipe> {
    pipe.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pipe {
    fn wake(&mut self) {
        if let Some(reader) = self.reader.take() {
            reader.wake();
        }
    }

    /// The oldest frame is not counted: the content alone may be over the limit, and is not yet late.
    fn is_overfull(&self) -> bool {
        let oldest = self.frames.front().map_or(0, |(bytes, _)| bytes.len() + FRAME_OVERHEAD);
        self.bytes + self.frames.len() * FRAME_OVERHEAD - oldest > self.limit
    }

    fn pop(&mut self) -> Result<Option<Frame>, Farewell> {
        let frame = self.frames.pop_front();
        match (&frame, &self.closed) {
            (Some((bytes, _)), _) => self.bytes -= bytes.len(),
            (None, Some(farewell)) => return Err(farewell.clone()),
            (None, None) => {}
        }
        Ok(frame)
    }
}

impl Link {
    /// Two ends joined in memory. They may be on different threads. At most 64 MiB wait each way.
    pub fn pair() -> (Self, Self) {
        Self::joined(MOST_CLIENT_BYTES, false)
    }

    /// One end of it goes to a socket.
    pub(crate) fn bounded_pair(limit: usize) -> (Self, Self) {
        Self::joined(limit, true)
    }

    fn joined(limit: usize, feeds_socket: bool) -> (Self, Self) {
        let pipe = || {
            Arc::new(Mutex::new(Pipe {
                frames: VecDeque::new(),
                bytes: 0,
                limit,
                feeds_socket,
                is_unread: false,
                closed: None,
                reader: None,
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
        receipt: Option<&Receipt>,
    ) -> Result<(), Farewell> {
        let mut pipe = lock(&self.outgoing);
        if let Some(farewell) = &pipe.closed {
            return Err(farewell.clone());
        }
        if pipe.is_overfull() {
            let farewell = Farewell::retry(format!(
                "Over {} bytes were waiting on the connection (the limit `queued_bytes`).",
                pipe.limit
            ));
            (pipe.frames, pipe.bytes) = Default::default();
            drop(pipe);
            self.close(farewell.clone());
            return Err(farewell);
        }
        if !frame.is_empty() {
            pipe.bytes += frame.len();
            let receipt = receipt.filter(|_| pipe.feeds_socket).cloned();
            pipe.frames.push_back((frame, receipt));
            pipe.wake();
        }
        Ok(())
    }

    /// The next frame, if one waits. Frames sent before the link closed still arrive.
    pub fn receive(&self) -> Result<Option<Vec<u8>>, Farewell> {
        Ok(lock(&self.incoming).pop()?.map(|(bytes, _)| bytes))
    }

    /// Like [`receive`](Self::receive). If no frame waits, `waker` is woken by the next, or by the link's end.
    pub(crate) fn receive_or_wake(&self, waker: &Waker) -> Result<Option<Vec<u8>>, Farewell> {
        let mut pipe = lock(&self.incoming);
        let frame = pipe.pop()?;
        if frame.is_none() {
            pipe.reader = Some(waker.clone());
        }
        Ok(frame.map(|(bytes, _)| bytes))
    }

    /// The bytes that the other end has yet to take.
    pub fn backlog(&self) -> usize {
        lock(&self.outgoing).bytes
    }

    /// Has a dialled link leave all that comes from now on in its socket, as a client that hangs would. It
    /// can still send. This is for load tests.
    #[doc(hidden)]
    pub fn stop_reading(&self) {
        lock(&self.incoming).is_unread = true;
    }

    pub(crate) fn is_unread(&self) -> bool {
        lock(&self.outgoing).is_unread
    }

    /// Ends the link, and tells the other end why. Only the first reason counts.
    pub fn close(&self, farewell: Farewell) {
        for pipe in [&self.outgoing, &self.incoming] {
            let mut pipe = lock(pipe);
            pipe.closed.get_or_insert_with(|| farewell.clone());
            pipe.wake();
        }
    }

    /// Only one task may wait on an end.
    async fn wait<T>(&self, mut check: impl FnMut(&mut Pipe) -> Option<T>) -> T {
        poll_fn(|context| {
            let mut pipe = lock(&self.incoming);
            let ready = check(&mut pipe);
            if ready.is_none() {
                pipe.reader = Some(context.waker().clone());
            }
            ready.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }

    pub(crate) async fn next_frame(&self) -> Result<Frame, Farewell> {
        self.wait(|pipe| pipe.pop().transpose()).await
    }

    pub(crate) async fn closed(&self) -> Farewell {
        self.wait(|pipe| pipe.closed.clone()).await
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.close(Farewell::lost());
    }
}
