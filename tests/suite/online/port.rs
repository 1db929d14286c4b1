//! The two ends of a socket with no game behind them.

use std::{
    net::{SocketAddr, TcpStream},
    sync::mpsc::{self, Receiver},
};

use tickrealm::net::wire::{IncomingClient, Listener};
use tungstenite::{WebSocket, client::IntoClientRequest};

use super::*;

/// A listener on loopback, in plain text unless it is adjusted, whose callers go to the test.
pub(super) struct Port {
    pub(super) address: SocketAddr,
    callers: Receiver<IncomingClient>,
    _listener: Listener,
}

impl Port {
    pub(super) fn open(adjust: impl FnOnce(&mut ListenOptions)) -> Self {
        let (mut options, (answer, callers)) = (ListenOptions::default(), mpsc::channel());
        options.address.set_port(0);
        adjust(&mut options);
        let listener =
            Listener::open(options, default(), default(), move |it| _ = answer.send(it)).unwrap();
        Self { address: listener.address(), callers, _listener: listener }
    }

    /// One who has greeted it, if any has.
    pub(super) fn caller(&self) -> Option<IncomingClient> {
        self.callers.try_recv().ok()
    }

    #[track_caller]
    pub(super) fn next_caller(&self) -> IncomingClient {
        self.callers.recv_timeout(PATIENCE).unwrap()
    }

    /// Both ends of a new plain link.
    #[track_caller]
    pub(super) fn link(&self) -> (Link, Link) {
        let near = call(&dialer(&TempDir::new().unwrap()), format!("ws://{}", self.address), "hi");
        (near, self.next_caller().link)
    }
}

pub(super) fn call(dialer: &Dialer, address: impl ToString, greeting: &str) -> Link {
    let link = dialer.dial(&address.to_string().parse().unwrap());
    _ = link.send(greeting.into());
    link
}

/// A WebSocket client that does only what a test has it do.
pub(super) struct Raw(pub(super) WebSocket<TcpStream>);

impl Raw {
    pub(super) fn connect(address: SocketAddr, headers: &[(&'static str, &str)]) -> Self {
        let mut request = format!("ws://{address}").into_client_request().unwrap();
        for &(name, value) in headers {
            request.headers_mut().append(name, value.parse().unwrap());
        }
        let tcp = TcpStream::connect(address).unwrap();
        tcp.set_read_timeout(Some(PATIENCE)).unwrap();
        Self(tungstenite::client(request, tcp).unwrap().0)
    }

    pub(super) fn saying(mut self, frame: impl Into<Vec<u8>>) -> Self {
        // A refusal may have come first.
        _ = self.0.send(tungstenite::Message::binary(frame.into()));
        self
    }

    /// The next frame, or the reason of the farewell. Being hung up on without one fails the test.
    #[track_caller]
    pub(super) fn answer(&mut self) -> Result<Vec<u8>, String> {
        loop {
            match self.0.read().unwrap() {
                tungstenite::Message::Binary(frame) => return Ok(frame.to_vec()),
                tungstenite::Message::Text(text) => {
                    return Err(serde_json::from_str::<Farewell>(&text).unwrap().reason);
                }
                _ => {}
            }
        }
    }
}

/// The first frame of a client, as the protocol has it.
pub(super) fn greeting(name: &str, credentials: Credentials) -> Vec<u8> {
    postcard::to_stdvec(&(2_u32, name, credentials, None::<String>)).unwrap()
}
