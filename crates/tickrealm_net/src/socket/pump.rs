//! Moves frames between a link and a WebSocket. A binary message is a frame, and a text message is the
//! farewell, as JSON.

use std::{
    io::{ErrorKind::WouldBlock, Write},
    sync::{Arc, atomic::Ordering::Relaxed},
    task::Waker,
    time::{Duration, Instant},
};

use flate2::{Compression, write::GzEncoder};
use mio::{event::Event, net::TcpStream};
use tickrealm_core::phrase;
use tungstenite::{
    Bytes, Error, Message, WebSocket,
    protocol::{
        WebSocketConfig,
        frame::{
            Frame,
            coding::{Data, OpCode},
        },
    },
};

use super::{
    SocketCounts,
    closing::{CLOSE_GRACE, Closing, MAX_REASON_BYTES},
    wire::Wire,
};
use crate::{Farewell, Link};

/// Large frames are sent in pieces of this size. Otherwise each socket would keep a buffer as big as its largest frame.
const PIECE_BYTES: usize = 2_000;
/// After this much, other sockets get their turn.
const MESSAGES_READ_AT_ONCE: usize = 64;
/// A web page counts on this.
const MAX_BROWSER_PING_INTERVAL: Duration = Duration::from_secs(10);
const COMPRESSED_FROM_BYTES: usize = 32 << 10;

pub(super) fn config(frame_bytes: usize) -> WebSocketConfig {
    // At trace level tungstenite logs whole frames, with the passwords and tokens in them.
    log::set_max_level(log::max_level().min(log::LevelFilter::Debug));
    WebSocketConfig::default()
        // It is cleared for each read, and a server reads only small messages.
        .read_buffer_size((frame_bytes >> 8).clamp(256, 2 << 10))
        // Room for a ping, which then goes out with the frame after it.
        .write_buffer_size(16)
        .max_write_buffer_size(64 << 10)
        .max_message_size(Some(frame_bytes))
        .max_frame_size(Some(frame_bytes.min(1 << 20)))
}

#[derive(Clone, Copy)]
pub(super) struct PumpOptions {
    pub(super) idle: Duration,
    /// Whether the other end must prove that it is reading, by answering pings. If not, this end pings only when it has
    /// received nothing.
    pub(super) requires_pongs: bool,
    /// A web page cannot see pings, so it gets an empty message with each, to know that the link still works.
    pub(super) is_browser: bool,
}

impl PumpOptions {
    fn ping_interval(self) -> Duration {
        let usual = self.idle / 3;
        if self.is_browser { usual.min(MAX_BROWSER_PING_INTERVAL) } else { usual }
    }

    fn idle_error(self) -> Farewell {
        Farewell::retry(phrase!(
            "The connection was idle for {seconds} s (the limit `idle_seconds`).",
            seconds = self.idle.as_secs()
        ))
    }
}

/// What is done with the first frame, which is not put on the link.
pub(super) struct FirstFrame {
    pub(super) deadline: Instant,
    pub(super) if_late: Farewell,
    pub(super) take: Box<dyn FnOnce(Vec<u8>) + Send>,
}

/// Runs until either the link or the socket ends, and then ends the other.
pub(super) struct Pump {
    socket: WebSocket<Wire>,
    link: Link,
    traffic: Arc<SocketCounts>,
    options: PumpOptions,
    pub(super) first_frame: Option<Box<FirstFrame>>,
    /// Dropped when the socket closes.
    pub(super) guard: Box<dyn Send>,
    may_have_input: bool,
    heard: Instant,
    answered: Instant,
    pinged: Instant,
    /// What is left of a frame whose first pieces have been written.
    rest: Bytes,
    /// Since when the socket has had no room.
    blocked: Option<Instant>,
    /// When the link was found closed while the socket had no room.
    abandoned: Option<Instant>,
    closing: Option<Closing>,
}

fn is_blocked(error: &Error) -> bool {
    matches!(error, Error::Io(error) if error.kind() == WouldBlock)
}

impl Pump {
    pub(super) fn new(
        socket: WebSocket<Wire>,
        link: Link,
        traffic: Arc<SocketCounts>,
        options: PumpOptions,
    ) -> Self {
        let now = Instant::now();
        Self {
            socket,
            link,
            traffic,
            options,
            first_frame: None,
            guard: Box::new(()),
            may_have_input: true,
            heard: now,
            answered: now,
            pinged: now,
            rest: Bytes::new(),
            blocked: None,
            abandoned: None,
            closing: None,
        }
    }

    pub(super) fn socket(&mut self) -> &mut TcpStream {
        &mut self.socket.get_mut().tcp.stream
    }

    pub(super) fn note(&mut self, event: &Event) {
        self.socket.get_mut().tcp.note(event);
        self.may_have_input = true;
    }

    /// Does what can be done without waiting. Returns when it needs its next turn at the latest, or `None` once it has
    /// ended. The link wakes `waker` when it has a frame.
    pub(super) fn turn(&mut self, now: Instant, waker: &Waker) -> Option<Instant> {
        if self.closing.is_none() {
            match self.exchange(now, waker) {
                Ok(due) => return Some(due),
                Err(farewell) => self.begin_closing(farewell, now),
            }
        }
        self.closing.as_mut()?.turn(&mut self.socket, now, waker)
    }

    fn exchange(&mut self, now: Instant, waker: &Waker) -> Result<Instant, Farewell> {
        if self.may_have_input && !self.link.is_reading_stopped() {
            self.read(now, waker)?;
        }
        let options = self.options;
        let silent_at = self.heard + options.idle;
        if now >= silent_at && !self.link.is_reading_stopped() {
            return Err(options.idle_error());
        } else if let Some(first) = self.first_frame.as_ref().filter(|it| now >= it.deadline) {
            return Err(first.if_late.clone());
        }
        match self.write(now, waker) {
            Ok(Ok(())) => {
                let due = silent_at.min(self.pinged + options.ping_interval());
                Ok(self.first_frame.as_ref().map_or(due, |it| it.deadline.min(due)))
            }
            Ok(Err(farewell)) => Err(farewell),
            Err(error) if is_blocked(&error) => self.wait_for_room(now).map(|()| now),
            // The other end may have sent a farewell before it went.
            Err(_) if self.link.is_reading_stopped() => Err(Farewell::lost()),
            Err(_) => {
                self.socket.get_mut().tcp.expect_end();
                while self.read(now, Waker::noop())? {}
                Err(Farewell::lost())
            }
        }
    }

    /// Returns whether there may be more to read.
    fn read(&mut self, now: Instant, waker: &Waker) -> Result<bool, Farewell> {
        for _ in 0..MESSAGES_READ_AT_ONCE {
            let message = self.socket.read();
            if message.as_ref().is_err_and(is_blocked) {
                self.may_have_input = false;
                return Ok(false);
            }
            self.heard = now;
            // A peer that sends but never reads must be found by pings. In a quiet game the buffers would take minutes
            // to fill.
            if let Ok(Message::Pong(_)) = message {
                self.answered = now;
            } else if matches!(message, Ok(Message::Binary(_) | Message::Ping(_)))
                && self.options.requires_pongs
                && now - self.answered > self.options.idle
            {
                return Err(Farewell::retry(phrase!(
                    "No ping was answered for {seconds} s (the limit `idle_seconds`).",
                    seconds = self.options.idle.as_secs()
                )));
            }
            let Some(frame) = unpack(message)? else { continue };
            self.traffic.received.fetch_add(frame.len() as u64, Relaxed);
            self.traffic.received_frames.fetch_add(1, Relaxed);
            match self.first_frame.take() {
                Some(first) => (first.take)(frame),
                // If the link has closed, `write` finds out why, and has frames to finish.
                None => _ = self.link.send(frame),
            }
        }
        waker.wake_by_ref();
        Ok(true)
    }

    /// Writes until the link has no more. The inner error is why the link has closed.
    fn write(&mut self, now: Instant, waker: &Waker) -> Result<Result<(), Farewell>, Error> {
        if self.blocked.is_some() {
            self.socket.flush()?;
            self.blocked = None;
            self.link.set_stalled(false);
        }
        let mut _receipt = None;
        loop {
            // Pings are also sent between the pieces of a large frame, so that neither side reaches its idle timeout.
            while !self.rest.is_empty() {
                self.ping_if_due(now, true)?;
                self.write_piece(Data::Continue)?;
            }
            self.socket.flush()?;
            let frame;
            (frame, _receipt) = match self.link.next_or_wake(waker) {
                Ok(Some(frame)) => frame,
                Ok(None) if self.ping_if_due(now, false)? => continue,
                Ok(None) => return Ok(Ok(())),
                Err(farewell) => return Ok(Err(farewell)),
            };
            let frame = if self.options.is_browser { compress_if_large(frame) } else { frame };
            self.traffic.sent.fetch_add(frame.len() as u64, Relaxed);
            self.traffic.sent_frames.fetch_add(1, Relaxed);
            // The frame is in the socket's hands even if that has no room.
            let pinged = self.ping_if_due(now, true);
            self.rest = frame.into();
            self.write_piece(Data::Binary).and(pinged)?;
        }
    }

    fn write_piece(&mut self, kind: Data) -> Result<(), Error> {
        let piece = match self.rest.len() {
            ..=PIECE_BYTES => std::mem::take(&mut self.rest),
            _ => self.rest.split_to(PIECE_BYTES),
        };
        let is_last = self.rest.is_empty();
        self.socket.write(Message::Frame(Frame::message(piece, OpCode::Data(kind), is_last)))
    }

    /// Returns whether a ping was due. One that is nearly due goes along with a frame, which saves a packet.
    fn ping_if_due(&mut self, now: Instant, has_frame: bool) -> Result<bool, Error> {
        let interval = self.options.ping_interval();
        if now < self.pinged + if has_frame { interval * 3 / 4 } else { interval } {
            return Ok(false);
        }
        let has_heard = self.heard > std::mem::replace(&mut self.pinged, now);
        if self.options.requires_pongs || !has_heard {
            self.socket.write(Message::Ping(Bytes::new()))?;
        }
        if self.options.is_browser && !has_frame {
            self.socket.write(Message::Binary(Bytes::new()))?;
        }
        Ok(true)
    }

    /// A client that is slow to read does not make its world's ticks count as late.
    fn wait_for_room(&mut self, now: Instant) -> Result<(), Farewell> {
        self.link.set_stalled(true);
        if now - *self.blocked.get_or_insert(now) >= self.options.idle {
            return Err(self.options.idle_error());
        }
        let closed = self.link.farewell();
        closed
            .filter(|_| now - *self.abandoned.get_or_insert(now) >= CLOSE_GRACE)
            .map_or(Ok(()), Err)
    }

    fn begin_closing(&mut self, farewell: Farewell, now: Instant) {
        self.link.close(farewell.clone());
        while let Ok(Some(_)) = self.link.receive() {}
        self.rest = Bytes::new();
        self.closing = Some(Closing::begin(&mut self.socket, farewell, now));
    }
}

/// Turns a WebSocket message into a frame, or `None` for a ping or a pong.
fn unpack(message: Result<Message, Error>) -> Result<Option<Vec<u8>>, Farewell> {
    match message {
        Ok(Message::Binary(frame)) => Ok(Some(frame.to_vec())),
        Ok(Message::Text(text)) => {
            let farewell = serde_json::from_str::<Farewell>(&text)
                .ok()
                .filter(|it| it.reason.len() <= MAX_REASON_BYTES);
            Err(farewell.unwrap_or_else(|| Farewell::stop("Frames must be binary messages.")))
        }
        Ok(Message::Ping(_) | Message::Pong(_)) => Ok(None),
        Err(Error::Capacity(error)) => Err(Farewell::stop(phrase!(
            "A frame was over the limit `frame_bytes`. {error}.",
            error = error.to_string()
        ))),
        _ => Err(Farewell::lost()),
    }
}

/// A web page is often on a slow line, and gets the content at each login. It tells such a frame by gzip's first two
/// bytes, with which no other begins.
fn compress_if_large(frame: Vec<u8>) -> Vec<u8> {
    if frame.len() < COMPRESSED_FROM_BYTES {
        return frame;
    }
    let mut gzip = GzEncoder::new(Vec::new(), Compression::new(2));
    gzip.write_all(&frame).and_then(|()| gzip.finish()).unwrap_or(frame)
}
