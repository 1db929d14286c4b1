//! Moves frames between a link and a WebSocket. A binary message is a frame, and a text message is the
//! farewell, as JSON.

use std::{
    io::Write,
    pin::pin,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use flate2::{Compression, write::GzEncoder};
use futures_util::{
    FutureExt, SinkExt, StreamExt,
    stream::{SplitSink, SplitStream},
};
use tickrealm_core::phrase;
use tokio::time::{Instant, sleep, timeout};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Bytes, Error, Message,
        protocol::{
            WebSocketConfig,
            frame::{
                Frame,
                coding::{Data, OpCode},
            },
        },
    },
};

use super::{SocketCounts, Stream};
use crate::{Farewell, Link};

pub(super) type Socket = WebSocketStream<Box<dyn Stream>>;

/// Large frames are sent in pieces of this size. Otherwise each socket would keep a buffer as big as its largest frame.
const PIECE_BYTES: usize = 16 << 10;
/// How long a closed link has to get its last frames out.
const CLOSE_GRACE: Duration = Duration::from_secs(2);
/// A web page counts on this.
const MAX_BROWSER_PING_INTERVAL: Duration = Duration::from_secs(10);
const COMPRESSED_FROM_BYTES: usize = 32 << 10;
const MAX_REASON_BYTES: usize = 2_000;

pub(super) fn config(frame_bytes: usize) -> WebSocketConfig {
    // At trace level tungstenite logs whole frames, with the passwords and tokens in them.
    log::set_max_level(log::max_level().min(log::LevelFilter::Debug));
    WebSocketConfig::default()
        .read_buffer_size(2 << 10)
        // Room for a ping, which then goes out with the frame after it.
        .write_buffer_size(16)
        .max_write_buffer_size(4 * PIECE_BYTES)
        .max_message_size(Some(frame_bytes))
        .max_frame_size(Some(frame_bytes.min(1 << 20)))
}

pub(super) struct Pump<'a> {
    pub(super) link: &'a Link,
    pub(super) traffic: &'a SocketCounts,
    pub(super) idle: Duration,
    /// Whether the other end must prove that it is reading, by answering pings. If not, this end pings only when it has
    /// received nothing.
    pub(super) requires_pongs: bool,
    /// A web page cannot see pings, so it gets an empty message with each, to know that the link still works.
    pub(super) is_browser: bool,
}

/// Turns a WebSocket message into a frame, or `None` for a ping or a pong.
pub(super) fn unpack(message: Option<Result<Message, Error>>) -> Result<Option<Vec<u8>>, Farewell> {
    match message {
        Some(Ok(Message::Binary(frame))) => Ok(Some(frame.to_vec())),
        Some(Ok(Message::Text(text))) => {
            let farewell = serde_json::from_str::<Farewell>(&text)
                .ok()
                .filter(|it| it.reason.len() <= MAX_REASON_BYTES);
            Err(farewell.unwrap_or_else(|| Farewell::stop("Frames must be binary messages.")))
        }
        Some(Ok(Message::Ping(_) | Message::Pong(_))) => Ok(None),
        Some(Err(Error::Capacity(error))) => Err(Farewell::stop(phrase!(
            "A frame was over the limit `frame_bytes`. {error}.",
            error = error.to_string()
        ))),
        _ => Err(Farewell::lost()),
    }
}

pub(super) async fn close_with_reason(socket: &mut Socket, farewell: &Farewell) {
    let mut farewell = farewell.clone();
    farewell.reason.truncate(farewell.reason.floor_char_boundary(MAX_REASON_BYTES));
    // The other side may be gone, or not listening.
    _ = timeout(CLOSE_GRACE, async {
        socket.send(Message::text(serde_json::to_string(&farewell).unwrap_or_default())).await?;
        socket.close(None).await?;
        // Closing with input unread would reset the connection, and lose the farewell.
        tokio::io::AsyncWriteExt::shutdown(socket.get_mut()).await?;
        tokio::io::copy(socket.get_mut(), &mut tokio::io::sink()).await?;
        Ok::<_, Error>(())
    })
    .await;
}

impl Pump<'_> {
    /// Runs until either the link or the socket ends, and then ends the other.
    pub(super) async fn run(self, socket: Socket) {
        let ((mut sink, mut stream), has_heard) = (socket.split(), AtomicBool::new(false));
        let closed = async {
            let farewell = self.link.closed().await;
            sleep(CLOSE_GRACE).await;
            farewell
        };
        let farewell = tokio::select! {
            farewell = self.read(&mut stream, &has_heard) => farewell,
            farewell = self.write(&mut sink, &has_heard) => farewell,
            farewell = closed => farewell,
        };
        self.link.close(farewell.clone());
        while let Ok(Some(_)) = self.link.receive() {}
        if let Ok(mut socket) = stream.reunite(sink) {
            close_with_reason(&mut socket, &farewell).await;
        }
    }

    fn idle_error(&self) -> Farewell {
        Farewell::retry(phrase!(
            "The connection was idle for {seconds} s (the limit `idle_seconds`).",
            seconds = self.idle.as_secs()
        ))
    }

    async fn read(&self, stream: &mut SplitStream<Socket>, has_heard: &AtomicBool) -> Farewell {
        let (mut heard, mut answered) = (Instant::now(), Instant::now());
        // A timer for each message would cost about as much as reading it.
        let mut idle_timer = pin!(sleep(self.idle));
        while !self.link.is_reading_stopped() {
            let message = tokio::select! {
                biased;
                message = stream.next() => message,
                () = &mut idle_timer => match heard + self.idle {
                    due if due <= Instant::now() => return self.idle_error(),
                    due => {
                        idle_timer.as_mut().reset(due);
                        continue;
                    }
                },
            };
            heard = Instant::now();
            has_heard.store(true, Relaxed);
            // A peer that sends but never reads must be found by pings. In a quiet game the buffers would take minutes
            // to fill.
            if let Some(Ok(Message::Pong(_))) = message {
                answered = heard;
            } else if matches!(message, Some(Ok(Message::Binary(_) | Message::Ping(_))))
                && self.requires_pongs
                && heard - answered > self.idle
            {
                return Farewell::retry(phrase!(
                    "No ping was answered for {seconds} s (the limit `idle_seconds`).",
                    seconds = self.idle.as_secs()
                ));
            }
            match unpack(message) {
                Ok(Some(frame)) => {
                    self.traffic.received.fetch_add(frame.len() as u64, Relaxed);
                    // If the link has closed, the writing side knows why, and has frames to finish.
                    _ = self.link.send(frame);
                }
                Ok(None) => {}
                Err(farewell) => return farewell,
            }
        }
        std::future::pending().await
    }

    /// Pings are also sent between the pieces of a large frame, so that neither side reaches its idle timeout.
    async fn write(
        &self,
        sink: &mut SplitSink<Socket, Message>,
        has_heard: &AtomicBool,
    ) -> Farewell {
        let interval = match self.is_browser {
            true => MAX_BROWSER_PING_INTERVAL.min(self.idle / 3),
            false => self.idle / 3,
        };
        let mut next_ping = pin!(sleep(interval));
        loop {
            let (frame, _receipt) = tokio::select! {
                biased;
                frame = self.link.next_frame() => match frame {
                    Ok(frame) => frame,
                    Err(farewell) => return farewell,
                },
                () = &mut next_ping => (Vec::new(), None),
            };
            let frame = if self.is_browser { compress_if_large(frame) } else { frame };
            self.traffic.sent.fetch_add(frame.len() as u64, Relaxed);
            let mut pieces = pieces(frame.into()).peekable();
            loop {
                // A ping that is nearly due is sent along with a frame, which saves a packet.
                let (now, piece) = (Instant::now(), pieces.next());
                let is_due = now + interval / 4 >= next_ping.deadline();
                if is_due {
                    next_ping.as_mut().reset(now + interval);
                }
                let pings = is_due && (self.requires_pongs || !has_heard.swap(false, Relaxed));
                let piece =
                    piece.or_else(|| self.is_browser.then(|| Message::Binary(Bytes::new())));
                let send = async {
                    for message in
                        pings.then(|| Message::Ping(Bytes::new())).into_iter().chain(piece)
                    {
                        sink.feed(message).await?;
                    }
                    sink.flush().await
                };
                match timeout(self.idle, send).await {
                    Ok(Ok(())) if pieces.peek().is_none() => break,
                    Ok(Ok(())) => {}
                    // The reading side may yet find a farewell.
                    Ok(Err(_)) => {
                        return sleep(CLOSE_GRACE).then(|()| async { Farewell::lost() }).await;
                    }
                    Err(_) => return self.idle_error(),
                }
            }
        }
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

fn pieces(frame: Bytes) -> impl Iterator<Item = Message> {
    let starts = (0..frame.len()).step_by(PIECE_BYTES);
    let piece = move |start: usize| {
        let end = frame.len().min(start + PIECE_BYTES);
        let code = OpCode::Data(if start == 0 { Data::Binary } else { Data::Continue });
        Message::Frame(Frame::message(frame.slice(start..end), code, end == frame.len()))
    };
    starts.map(piece)
}
