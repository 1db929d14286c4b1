use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr, SocketAddr},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use bevy::log::warn;
use futures_util::{FutureExt, StreamExt};
use serde::{Deserialize, Serialize};
use tickrealm_core::phrase;
use tokio::{
    net::{TcpListener, TcpSocket, TcpStream},
    sync::Semaphore,
    task::JoinHandle,
    time::{sleep, timeout_at},
};
use tokio_tungstenite::tungstenite::http::HeaderMap;

use super::{
    DEFAULT_PORT, RUNTIME, SocketError, TlsIdentity, descriptors, handshake,
    pump::{self, Pump},
};
use crate::{Farewell, Link};

/// The socket's send buffer. By default the kernel would buffer megabytes for a client that has stopped reading.
const KERNEL_SEND_BYTES: usize = 64 << 10;
/// Telling a client that it is over a limit takes a handshake. Beyond this many at once, clients are just disconnected.
const MAX_REFUSALS: usize = 64;

/// The limits that a listener puts on its clients.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SocketLimits {
    /// The largest frame from a client. Default 65,536.
    pub frame_bytes: usize,
    /// The most bytes queued for one client, or from it. Default 262,144.
    pub queued_bytes: usize,
    /// Connections in all, if the limit on open files allows them. Default 20,000.
    pub connections: usize,
    /// Connections from one address, or one IPv6 /64. Loopback is exempt. Default 16.
    pub connections_per_address: usize,
    /// The time allowed from connecting to the first frame. Default 10.
    pub handshake_seconds: u16,
    /// How long a client may be silent, or leave a write or a ping waiting. Default 30.
    pub idle_seconds: u16,
}

impl Default for SocketLimits {
    fn default() -> Self {
        Self {
            frame_bytes: 64 << 10,
            queued_bytes: 256 << 10,
            connections: 20_000,
            connections_per_address: 16,
            handshake_seconds: 10,
            idle_seconds: 30,
        }
    }
}

/// How to listen.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ListenOptions {
    /// The address to listen on. By default loopback, on the default port.
    pub address: SocketAddr,
    /// Without it the link is plain text, which needs a loopback address or `trusted_proxies`.
    pub tls: Option<TlsIdentity>,
    /// The web pages that may connect, such as `https://example.org`. By default none.
    pub origins: Vec<String>,
    /// The proxies whose `X-Forwarded-For` is trusted. By default none.
    pub trusted_proxies: Vec<IpAddr>,
    /// The limits on clients.
    pub limits: SocketLimits,
}

impl Default for ListenOptions {
    fn default() -> Self {
        Self {
            address: ([127, 0, 0, 1], DEFAULT_PORT).into(),
            tls: None,
            origins: Vec::new(),
            trusted_proxies: Vec::new(),
            limits: SocketLimits::default(),
        }
    }
}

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

/// Counts of a listener's frames, in bytes, and of its connections.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct SocketCounts {
    /// To clients, in all.
    pub sent: AtomicU64,
    /// From clients, in all.
    pub received: AtomicU64,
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

struct ListenerState {
    options: ListenOptions,
    traffic: Arc<SocketCounts>,
    by_network: Mutex<HashMap<IpAddr, usize>>,
    refusals: Semaphore,
    on_connect: Box<dyn Fn(IncomingClient) + Send + Sync>,
}

impl Listener {
    /// Opens the port. `on_connect` is called for each new client, and must not block.
    pub fn open(
        mut options: ListenOptions,
        traffic: Arc<SocketCounts>,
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
            by_network: Mutex::default(),
            refusals: Semaphore::new(refusals),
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
    let wanted = limits.connections.saturating_add(2 * MAX_REFUSALS).min(Semaphore::MAX_PERMITS);
    let sockets = descriptors::socket_capacity(wanted);
    let refusals = MAX_REFUSALS.min(sockets / 8);
    // Some sockets are left spare, so that clients beyond the refusal limit are still accepted and disconnected.
    let connections = limits.connections.min(sockets - 2 * refusals);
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
    while let Ok(permit) = sockets.clone().acquire_owned().await {
        match listener.accept().await {
            Ok((tcp, peer)) => {
                is_failing = false;
                let served = state.clone().serve(tcp, peer.ip().to_canonical());
                tokio::spawn(served.map(|()| drop(permit)));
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

fn network_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) if !address.is_loopback() => {
            Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into()
        }
        address => address,
    }
}

/// Counts one connection against a limit until it is dropped: that of the given network, or for `None` the total.
struct ConnectionSlot<'a>(&'a ListenerState, Option<IpAddr>);

impl Drop for ConnectionSlot<'_> {
    fn drop(&mut self) {
        let Some(network) = self.1 else {
            self.0.traffic.connections.fetch_sub(1, Relaxed);
            return;
        };
        let mut by_network = self.0.by_network.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(count @ 2..) = by_network.remove(&network) {
            by_network.insert(network, count - 1);
        }
    }
}

impl ListenerState {
    fn reserve_slot(&self) -> Result<ConnectionSlot<'_>, Farewell> {
        let (slot, most) = (ConnectionSlot(self, None), self.options.limits.connections);
        match self.traffic.connections.fetch_add(1, Relaxed) < most as u64 {
            true => Ok(slot),
            false => Err(Farewell::retry(phrase!(
                "The server is full, with {count} connection (the limit `connections`)."
                    | "The server is full, with {count} connections (the limit `connections`).",
                count = most
            ))),
        }
    }

    fn reserve_slot_for(&self, address: IpAddr) -> Result<ConnectionSlot<'_>, Farewell> {
        let (network, most) = (network_of(address), self.options.limits.connections_per_address);
        let mut by_network = self.by_network.lock().unwrap_or_else(PoisonError::into_inner);
        let count = by_network.entry(network).or_default();
        if *count >= most && !network.is_loopback() {
            return Err(Farewell::retry(phrase!(
                "Your address has {count} connection already (the limit `connections_per_address`)."
                    | "Your address has {count} connections already (the limit `connections_per_address`).",
                count = most
            )));
        }
        *count += 1;
        Ok(ConnectionSlot(self, Some(network)))
    }

    async fn serve(self: Arc<Self>, tcp: TcpStream, peer: IpAddr) {
        let limits = self.options.limits;
        let deadline =
            tokio::time::Instant::now() + Duration::from_secs(limits.handshake_seconds.into());
        let is_proxy = self.options.trusted_proxies.contains(&peer);
        let slots = self.reserve_slot().and_then(|slot| {
            Ok((slot, (!is_proxy).then(|| self.reserve_slot_for(peer)).transpose()?))
        });
        let Ok(_permit) = slots.is_err().then(|| self.refusals.try_acquire()).transpose() else {
            return;
        };
        _ = tcp.set_nodelay(true);
        _ = socket2::SockRef::from(&tcp).set_send_buffer_size(KERNEL_SEND_BYTES);
        // Boxed, so that an open connection does not keep the handshake's memory.
        let Ok(Some((mut socket, headers))) =
            timeout_at(deadline, Box::pin(handshake::accept(tcp, &self.options))).await
        else {
            return;
        };

        let admitted = async {
            let slots = slots?;
            let address = self.check_client(&headers, peer, is_proxy)?;
            let forwarded = is_proxy.then(|| self.reserve_slot_for(address)).transpose()?;
            loop {
                let late = |_| {
                    Farewell::retry(phrase!(
                        "No login came within {seconds} s (the limit `handshake_seconds`).",
                        seconds = limits.handshake_seconds
                    ))
                };
                if let Some(greeting) =
                    pump::unpack(timeout_at(deadline, socket.next()).await.map_err(late)?)?
                {
                    return Ok(((slots, forwarded), greeting, network_of(address)));
                }
            }
        };
        match admitted.await {
            Ok((_slots, greeting, network)) => {
                let (link, far) = Link::socket_pair(limits.queued_bytes);
                (self.on_connect)(IncomingClient { link, greeting, network });
                Pump {
                    link: &far,
                    traffic: &self.traffic,
                    idle: Duration::from_secs(limits.idle_seconds.max(1).into()),
                    requires_pongs: true,
                }
                .run(socket)
                .await;
            }
            Err(farewell) => pump::close_with_reason(&mut socket, &farewell).await,
        }
    }

    /// Checks the origin, and that plain text is allowed from this peer. Returns the client's real address.
    fn check_client(
        &self,
        headers: &HeaderMap,
        peer: IpAddr,
        is_proxy: bool,
    ) -> Result<IpAddr, Farewell> {
        let is_listed = |origin: &[u8]| {
            self.options
                .origins
                .iter()
                .any(|it| it.trim_end_matches('/').as_bytes().eq_ignore_ascii_case(origin))
        };
        if !headers.get_all("origin").iter().all(|origin| is_listed(origin.as_bytes())) {
            return Err(Farewell::stop("This web page is not among the server's `origins`."));
        }
        if !is_proxy {
            return match self.options.tls.is_some() || peer.is_loopback() {
                true => Ok(peer),
                false => Err(Farewell::stop("This server takes plain text only from its proxy.")),
            };
        }
        // A client can write anything at the start of the list. Each proxy adds to its end.
        let lists = headers.get_all("x-forwarded-for").iter().rev();
        let hops = lists.flat_map(|it| it.as_bytes().rsplit(|&byte| byte == b','));
        let mut hops =
            hops.map(<[u8]>::trim_ascii).filter(|it| !it.is_empty()).map(forwarded_address);
        hops.find(|hop| !hop.is_some_and(|it| self.options.trusted_proxies.contains(&it)))
            .unwrap_or(Some(peer))
            .ok_or_else(|| {
                Farewell::stop("The proxy sent an `X-Forwarded-For` that is no address.")
            })
    }
}

/// Some proxies add the port, or put an IPv6 address in brackets.
fn forwarded_address(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim_matches('"');
    let address = hop.parse::<SocketAddr>().map(|it| it.ip());
    Some(address.or_else(|_| hop.trim_matches(['[', ']']).parse()).ok()?.to_canonical())
}
