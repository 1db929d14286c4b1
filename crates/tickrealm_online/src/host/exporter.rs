//! Answers any HTTP request with the metrics, one at a time, so that scrapers cost one thread and one file.

use std::{
    io::{self, Read, Write},
    net::{SocketAddr, TcpListener, TcpStream},
    sync::{
        Arc,
        mpsc::{self, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use tickrealm_net::socket::SocketError;

use super::Shared;

const POLL_INTERVAL: Duration = Duration::from_millis(20);
const TIMEOUT: Duration = Duration::from_secs(5);
const LONGEST_REQUEST: usize = 16 << 10;
const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Serves metrics until it is dropped.
pub(super) struct Exporter {
    pub(super) address: SocketAddr,
    _alive: Sender<()>,
}

impl Exporter {
    pub(super) fn open(address: SocketAddr, shared: Arc<Shared>) -> Result<Self, SocketError> {
        let bind = || {
            let listener = TcpListener::bind(address)?;
            listener.set_nonblocking(true)?;
            Ok((listener.local_addr()?, listener))
        };
        let (address, listener) =
            bind().map_err(|source| SocketError::Listen { address, source })?;
        let (alive, dropped) = mpsc::channel();
        thread::spawn(move || {
            while dropped.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                // Errors are ignored: a shortage of file descriptors is temporary, and a scraper will try again.
                _ = listener.accept().and_then(|(scraper, _)| answer(scraper, &shared));
            }
        });
        Ok(Self { address, _alive: alive })
    }
}

fn answer(mut scraper: TcpStream, shared: &Shared) -> io::Result<()> {
    scraper.set_nonblocking(false)?;
    scraper.set_write_timeout(Some(TIMEOUT))?;
    let (deadline, mut request, mut piece) = (Instant::now() + TIMEOUT, Vec::new(), [0; 1_024]);
    while !request.windows(4).any(|it| it == b"\r\n\r\n") {
        // A timeout of zero is an error, which ends the wait.
        scraper.set_read_timeout(Some(deadline.saturating_duration_since(Instant::now())))?;
        let count = scraper.read(&mut piece)?;
        if count == 0 || request.len() > LONGEST_REQUEST {
            return Ok(());
        }
        request.extend_from_slice(&piece[..count]);
    }
    let text = shared.metrics.text();
    let head = format!(
        "Content-Type: {CONTENT_TYPE}\r\nContent-Length: {}\r\nConnection: close",
        text.len()
    );
    scraper.write_all(format!("HTTP/1.1 200 OK\r\n{head}\r\n\r\n{text}").as_bytes())
}
