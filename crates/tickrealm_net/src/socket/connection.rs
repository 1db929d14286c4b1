//! The life of one connection: TLS, then HTTP, and then a WebSocket if it asks for one.

use std::{
    net::IpAddr,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use http::header::ORIGIN;
use tickrealm_core::phrase;
use tokio::{
    net::TcpStream,
    sync::OwnedSemaphorePermit,
    time::{Instant, timeout_at},
};
use tokio_rustls::TlsAcceptor;
use tungstenite::{WebSocket, protocol::Role};

use super::{
    SocketCounts, Stream, acme, event_loop,
    listen::{IncomingClient, ListenerState},
    peer::Peer,
    pump::{self, FirstFrame, Pump, PumpOptions},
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

/// `permit` counts the socket for as long as it is open.
pub(super) async fn serve(
    state: Arc<ListenerState>,
    tcp: TcpStream,
    address: IpAddr,
    permit: OwnedSemaphorePermit,
) -> Option<()> {
    let (Upgrade { stream, unread, headers }, peer, seat, deadline) =
        shake_hands(&state, tcp, address).await?;
    let limits = state.options.limits;
    _ = socket2::SockRef::from(stream.tcp()).set_send_buffer_size(KERNEL_SEND_BYTES);
    let config = Some(pump::config(limits.frame_bytes));
    let socket =
        WebSocket::from_partially_read(stream.into_wire().ok()?, unread, Role::Server, config);
    let options = PumpOptions {
        idle: Duration::from_secs(limits.idle_seconds.max(1).into()),
        requires_pongs: true,
        is_browser: headers.contains_key(ORIGIN),
    };
    let (link, far) = Link::socket_pair(limits.queued_bytes);
    let mut pump = Pump::new(socket, far, state.traffic.clone(), options);

    let admitted = seat.slots.as_ref().map_err(Clone::clone).and_then(|_| {
        let address = peer.check(&headers, &state.options)?;
        Ok((peer.is_proxy.then(|| slot_for(&state, address)).transpose()?, network_of(address)))
    });
    match admitted {
        Ok((forwarded, network)) => {
            let if_late = Farewell::retry(phrase!(
                "No login came within {seconds} s (the limit `handshake_seconds`).",
                seconds = limits.handshake_seconds
            ));
            let take = Box::new(move |greeting| {
                (state.on_connect)(IncomingClient { link, greeting, network })
            });
            pump.first_frame =
                Some(Box::new(FirstFrame { deadline: deadline.into_std(), if_late, take }));
            pump.guard = Box::new((permit, seat, forwarded));
        }
        Err(farewell) => {
            link.close(farewell);
            pump.guard = Box::new((permit, seat));
        }
    }
    event_loop::spawn(pump);
    Some(())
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
