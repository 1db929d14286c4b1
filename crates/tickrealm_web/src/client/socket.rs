//! Links over the browser's WebSocket. A binary message is a frame, and a text message is the farewell.

use std::{cell::RefCell, io::Read};

use bevy::prelude::*;
use flate2::read::GzDecoder;
use tickrealm::{
    net::{
        socket::{Address, Transport},
        systems::{RECEIVE, SEND},
        wire::MAX_CLIENT_FRAME_BYTES,
    },
    prelude::*,
};

use super::{page::Socket, spec};

thread_local! {
    static OPEN: RefCell<Vec<(Link, Socket)>> = const { RefCell::new(Vec::new()) };
}

pub(super) struct BrowserTransport;

impl Transport for BrowserTransport {
    fn dial(&self, address: &Address) -> Link {
        let (near, far) = Link::pair();
        let socket = Socket::new(&address.to_string(), MAX_CLIENT_FRAME_BYTES);
        OPEN.with_borrow_mut(|open| open.push((far, socket)));
        near
    }
}

pub(super) fn plugin(app: &mut App) {
    let pump_all = || OPEN.with_borrow_mut(|open| open.retain(|(link, socket)| pump(link, socket)));
    let read = spec(Phase::Network, "web.read_sockets", "Takes frames from the browser's sockets.");
    let write =
        spec(Phase::PostRender, "web.write_sockets", "Gives frames to the browser's sockets.");
    app.declare_system(read.before(RECEIVE), pump_all).declare_system(write.after(SEND), pump_all);
}

/// Moves frames both ways. Returns whether the link goes on.
fn pump(link: &Link, socket: &Socket) -> bool {
    while let Some(frame) = socket.take() {
        // If the link has closed, that shows below.
        _ = link.send(decompress(frame));
    }
    if let Some(text) = socket.farewell() {
        link.close(serde_json::from_str(&text).unwrap_or_else(|_| match socket.has_opened() {
            true => Farewell::lost(),
            false => Farewell::retry(
                "The server cannot be reached. It may be down, or you may be offline.",
            ),
        }));
        return false;
    }
    loop {
        match link.receive() {
            Ok(Some(frame)) => socket.send(&frame),
            Ok(None) => return true,
            Err(_) => break,
        }
    }
    socket.close();
    false
}

/// The server compresses large frames.
fn decompress(frame: Vec<u8>) -> Vec<u8> {
    if !frame.starts_with(&[0x1f, 0x8b]) {
        return frame;
    }
    let mut plain = Vec::new();
    let read =
        GzDecoder::new(&frame[..]).take(MAX_CLIENT_FRAME_BYTES as u64).read_to_end(&mut plain);
    if read.is_ok() { plain } else { frame }
}
