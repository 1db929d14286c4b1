//! Ends a WebSocket so that the other end gets the farewell.

use std::{
    io::{self, ErrorKind::WouldBlock, Read},
    task::Waker,
    time::{Duration, Instant},
};

use tungstenite::{Error, Message, WebSocket};

use super::wire::Wire;
use crate::Farewell;

/// How long a closed link has to get its last frames out, and then the socket to get the farewell out.
pub(super) const CLOSE_GRACE: Duration = Duration::from_secs(2);
pub(super) const MAX_REASON_BYTES: usize = 2_000;
/// After this much, other sockets get their turn.
const BYTES_DISCARDED_AT_ONCE: u64 = 64 << 10;

pub(super) struct Closing {
    /// When the other end must have closed.
    deadline: Instant,
    is_shut_down: bool,
}

impl Closing {
    pub(super) fn begin(
        socket: &mut WebSocket<Wire>,
        mut farewell: Farewell,
        now: Instant,
    ) -> Self {
        farewell.reason.truncate(farewell.reason.floor_char_boundary(MAX_REASON_BYTES));
        // The other side may be gone, or not listening.
        _ = socket.write(Message::text(serde_json::to_string(&farewell).unwrap_or_default()));
        _ = socket.close(None);
        Self { deadline: now + CLOSE_GRACE, is_shut_down: false }
    }

    /// Returns when it needs its next turn at the latest, or `None` once the socket can be dropped.
    pub(super) fn turn(
        &mut self,
        socket: &mut WebSocket<Wire>,
        now: Instant,
        waker: &Waker,
    ) -> Option<Instant> {
        let is_waiting = self.await_close(socket, waker).is_err_and(|it| it.kind() == WouldBlock);
        (is_waiting && now < self.deadline).then_some(self.deadline)
    }

    /// Closing with input unread would reset the connection, and lose the farewell.
    fn await_close(&mut self, socket: &mut WebSocket<Wire>, waker: &Waker) -> io::Result<()> {
        if !self.is_shut_down {
            socket
                .flush()
                .map_err(|it| if let Error::Io(it) = it { it } else { io::Error::other(it) })?;
            socket.get_mut().shut_down()?;
            self.is_shut_down = true;
        }
        let mut input = Read::take(&mut socket.get_mut().tcp, BYTES_DISCARDED_AT_ONCE);
        if io::copy(&mut input, &mut io::sink())? < BYTES_DISCARDED_AT_ONCE {
            return Ok(());
        }
        waker.wake_by_ref();
        Err(WouldBlock.into())
    }
}
