//! The life of one connection: TLS, then HTTP, and then a WebSocket if it asks for one.

use std::{
    net::IpAddr,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use futures_util::StreamExt;
use http::header::ORIGIN;
use tickrealm_core::phrase;
use tokio::{
    net::TcpStream,
    sync::OwnedSemaphorePermit,
    time::{Instant, timeout_at},
};
use tokio_rustls::TlsAcceptor;
use tokio_tungstenite::{WebSocketStream, tungstenite::protocol::Role};

use super::{
    SocketCounts, Stream, acme,
    listen::{IncomingClient, ListenerState},
    peer::Peer,
    pump::{self, Pump},
    requests::{FirstRequest, Requests, Upgrade},
    slots::{Slot, network_of},
};
use crate::{Farewell, Link};

/// The socket's send buffer. By default the kernel would buffer megabytes for a client that has stopped reading.
const KERNEL_SEND_BYTES: usize = 64 << 10;
/// The same for downloads, which it would slow down.
const KERNEL_DOWNLOAD_BYTES: usize = 256 << 10;
/// The first byte that a TLS client sends.
const TLS_HANDSHAKE: u8 = 0x16;

/// A connection's place among the players. If it has none, it holds one of the few places for being told so.
struct Seat {
    slots: Result<(Slot, Option<Slot>), Farewell>,
    _refusal: Option<OwnedSemaphorePermit>,
    traffic: Arc<SocketCounts>,
}

impl Seat {
    fn take(state: &ListenerState, address: Option<IpAddr>) -> Option<Self> {
        let most = state.options.limits.connections;
        let slot = state.players.reserve(None, most).ok_or_else(|| {
            Farewell::retry(phrase!(
                "The server is full, with {count} connection (the limit `connections`)."
                    | "The server is full, with {count} connections (the limit `connections`).",
                count = most
            ))
        });
        let slots =
            slot.and_then(|slot| Ok((slot, address.map(|it| slot_for(state, it)).transpose()?)));
        let refusal = slots.is_err().then(|| state.refusals.clone().try_acquire_owned());
        let (_refusal, traffic) = (refusal.transpose().ok()?, state.traffic.clone());
        traffic.connections.fetch_add(slots.is_ok().into(), Relaxed);
        Some(Self { slots, _refusal, traffic })
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.traffic.connections.fetch_sub(self.slots.is_ok().into(), Relaxed);
    }
}

fn slot_for(state: &ListenerState, address: IpAddr) -> Result<Slot, Farewell> {
    let most = state.options.limits.connections_per_address;
    state.players.reserve(Some(address), most).ok_or_else(|| {
        Farewell::retry(phrase!(
            "Your address has {count} connection already (the limit `connections_per_address`)."
                | "Your address has {count} connections already (the limit `connections_per_address`).",
            count = most
        ))
    })
}

pub(super) async fn serve(state: Arc<ListenerState>, tcp: TcpStream, address: IpAddr) {
    // Boxed, so that an open connection does not keep the handshake's memory.
    let Some((upgrade, peer, seat, deadline)) = Box::pin(shake_hands(&state, tcp, address)).await
    else {
        return;
    };
    let (Upgrade { stream, unread, headers }, limits) = (upgrade, state.options.limits);
    _ = socket2::SockRef::from(stream.tcp()).set_send_buffer_size(KERNEL_SEND_BYTES);
    let config = Some(pump::config(limits.frame_bytes));
    let mut socket =
        WebSocketStream::from_partially_read(stream, unread, Role::Server, config).await;

    let (is_browser, address) =
        (headers.contains_key(ORIGIN), peer.check(&headers, &state.options));
    drop(headers);
    let admitted = async {
        seat.slots.as_ref().map_err(Clone::clone)?;
        let address = address?;
        let forwarded = peer.is_proxy.then(|| slot_for(&state, address)).transpose()?;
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
                return Ok((forwarded, greeting, network_of(address)));
            }
        }
    };
    match admitted.await {
        Ok((_forwarded, greeting, network)) => {
            let (link, far) = Link::socket_pair(limits.queued_bytes);
            (state.on_connect)(IncomingClient { link, greeting, network });
            let idle = Duration::from_secs(limits.idle_seconds.max(1).into());
            Pump { link: &far, traffic: &state.traffic, idle, requires_pongs: true, is_browser }
                .run(socket)
                .await;
        }
        Err(farewell) => pump::close_with_reason(&mut socket, &farewell).await,
    }
}

/// Returns once the client has asked for a WebSocket, with the time by which its first frame must come.
async fn shake_hands(
    state: &Arc<ListenerState>,
    tcp: TcpStream,
    address: IpAddr,
) -> Option<(Upgrade, Peer, Seat, Instant)> {
    let is_proxy = state.options.trusted_proxies.contains(&address);
    let allowed = Duration::from_secs(state.options.limits.handshake_seconds.into());
    let take_seat = || Seat::take(state, (!is_proxy).then_some(address));
    let (seat, deadline) = (take_seat()?, Instant::now() + allowed);
    _ = tcp.set_nodelay(true);
    _ = socket2::SockRef::from(&tcp).set_send_buffer_size(KERNEL_DOWNLOAD_BYTES);

    let (stream, has_tls) = timeout_at(deadline, secure(state, tcp)).await.ok()??;
    let peer = Peer { address, is_proxy, has_tls };
    match timeout_at(deadline, Requests::new(state.clone(), stream, peer).first()).await.ok()?? {
        FirstRequest::Upgrade(upgrade) => Some((upgrade, peer, seat, deadline)),
        FirstRequest::Page(requests) => {
            drop(seat);
            // A proxy may use the same connection for a player later.
            let upgrade = requests.serve_pages().await?;
            Some((upgrade, peer, take_seat()?, Instant::now() + allowed))
        }
    }
}

/// Returns the stream, and whether it has TLS.
async fn secure(state: &ListenerState, tcp: TcpStream) -> Option<(Box<dyn Stream>, bool)> {
    let mut first = [0];
    tcp.peek(&mut first).await.ok()?;
    let Some(identity) = state.options.tls.as_ref().filter(|_| first == [TLS_HANDSHAKE]) else {
        return Some((Box::new(tcp), false));
    };
    let stream = TlsAcceptor::from(identity.config.clone()).accept(tcp).await.ok()?;
    // An authority's challenge is over with the handshake.
    let is_challenge = stream.get_ref().1.alpn_protocol() == Some(acme::CHALLENGE_PROTOCOL);
    (!is_challenge).then_some((Box::new(stream), true))
}
