use std::{
    net::{IpAddr, SocketAddr},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use axum::Router;
use bevy::log::warn;
use tokio::{
    net::{TcpListener, TcpSocket},
    sync::Semaphore,
    task::JoinHandle,
    time::sleep,
};

use super::{
    ListenOptions, RUNTIME, SocketError, SocketLimits, connection, descriptors, slots::Slots,
};
use crate::Link;

/// Telling a client that it is over a limit takes a handshake. Beyond this many at once, clients are just disconnected.
const MAX_REFUSALS: usize = 64;
/// About a thousand a second. When thousands come back at once, their handshakes must not hold up the players' frames.
const ACCEPTED_AT_ONCE: u64 = 16;
const BETWEEN_ACCEPTS: Duration = Duration::from_millis(15);

/// A client that has connected and sent its first frame.
#[derive(Debug)]
#[non_exhaustive]
pub struct IncomingClient {
    /// The link to the client.
    pub link: Link,
    /// The first frame that it sent.
    pub greeting: Vec<u8>,
    /// Its address, or for IPv6 its /64 network.
    pub network: IpAddr,
}

/// Counts of a listener's frames and connections.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct SocketCounts {
    /// The bytes of all frames to clients.
    pub sent: AtomicU64,
    /// The bytes of all frames from clients.
    pub received: AtomicU64,
    /// The number of frames to clients.
    pub sent_frames: AtomicU64,
    /// The number of frames from clients.
    pub received_frames: AtomicU64,
    /// Open now.
    pub connections: AtomicU64,
}

/// An open port. Dropping it stops new connections.
#[derive(Debug)]
pub struct Listener {
    address: SocketAddr,
    traffic: Arc<SocketCounts>,
    task: JoinHandle<()>,
}

pub(super) struct ListenerState {
    pub(super) options: ListenOptions,
    pub(super) traffic: Arc<SocketCounts>,
    pub(super) players: Slots,
    pub(super) downloads: Slots,
    pub(super) refusals: Arc<Semaphore>,
    pub(super) site: Router,
    pub(super) on_connect: Box<dyn Fn(IncomingClient) + Send + Sync>,
}

impl Listener {
    /// Opens the port. `on_connect` is called for each new client, and must not block. `site` answers every request
    /// that is not for a WebSocket.
    pub fn open(
        mut options: ListenOptions,
        traffic: Arc<SocketCounts>,
        site: Router,
        on_connect: impl Fn(IncomingClient) + Send + Sync + 'static,
    ) -> Result<Self, SocketError> {
        let address = options.address;
        if options.tls.is_none()
            && !address.ip().is_loopback()
            && options.trusted_proxies.is_empty()
        {
            return Err(SocketError::Invalid(format!(
                "plain text on {address} would show passwords to the network; use TLS, or name the proxy that does"
            )));
        }
        let _runtime = RUNTIME.enter();
        let bind = || {
            let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
            socket.set_reuseaddr(cfg!(unix))?;
            socket.bind(address)?;
            let listener = socket.listen(4_096)?;
            Ok((listener.local_addr()?, listener))
        };
        let (address, listener) =
            bind().map_err(|source| SocketError::Listen { address, source })?;
        options.trusted_proxies.iter_mut().for_each(|it| *it = it.to_canonical());
        let (sockets, refusals) = fit_to_descriptors(&mut options.limits);
        let state = ListenerState {
            options,
            traffic: traffic.clone(),
            players: Slots::default(),
            downloads: Slots::default(),
            refusals: Arc::new(Semaphore::new(refusals)),
            site,
            on_connect: Box::new(on_connect),
        };
        let task =
            RUNTIME.spawn(accept(listener, Arc::new(state), Arc::new(Semaphore::new(sockets))));
        Ok(Self { address, traffic, task })
    }

    /// Where it listens, with the real port if 0 was asked for.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Closes the port, and gives closing links up to a second to tell their clients why.
    pub fn close(self) {
        self.task.abort();
        let deadline = Instant::now() + Duration::from_secs(1);
        while !self.task.is_finished()
            || (self.traffic.connections.load(Relaxed) > 0 && Instant::now() < deadline)
        {
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// Lowers `connections` to what the process can hold. Returns how many sockets may be open, and how many of those may
/// be clients that are being refused.
fn fit_to_descriptors(limits: &mut SocketLimits) -> (usize, usize) {
    let wanted =
        limits.connections.saturating_add(limits.http_connections).saturating_add(2 * MAX_REFUSALS);
    let wanted = wanted.min(Semaphore::MAX_PERMITS);
    let sockets = descriptors::socket_capacity(wanted);
    let refusals = MAX_REFUSALS.min(sockets / 8);
    if sockets < wanted {
        limits.http_connections = limits.http_connections.min(sockets / 8);
    }
    // Some sockets are left spare, so that clients beyond the refusal limit are still accepted and disconnected.
    let connections = limits.connections.min(sockets - 2 * refusals - limits.http_connections);
    if connections < limits.connections {
        warn!(
            "the limit on open files leaves room for {connections} connections; raise `ulimit -n` for more"
        );
        limits.connections = connections;
    }
    (sockets, refusals)
}

async fn accept(listener: TcpListener, state: Arc<ListenerState>, sockets: Arc<Semaphore>) {
    let mut is_failing = false;
    for count in 1_u64.. {
        let Ok(permit) = sockets.clone().acquire_owned().await else { return };
        if count.is_multiple_of(ACCEPTED_AT_ONCE) {
            sleep(BETWEEN_ACCEPTS).await;
        }
        match listener.accept().await {
            Ok((tcp, peer)) => {
                is_failing = false;
                tokio::spawn(connection::serve(
                    state.clone(),
                    tcp,
                    peer.ip().to_canonical(),
                    permit,
                ));
            }
            // Most likely the process has run out of files, which passes as connections close.
            Err(error) => {
                if !std::mem::replace(&mut is_failing, true) {
                    warn!(%error, "cannot accept connections for now");
                }
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
}
