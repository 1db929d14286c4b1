//! A connection's HTTP. A request for a WebSocket ends it, and the site answers any other.

use std::{
    convert::Infallible,
    sync::{Arc, OnceLock},
    time::Duration,
};

use axum::{
    Router,
    response::{IntoResponse, Redirect, Response},
};
use futures_util::{FutureExt, future::BoxFuture};
use http::{
    HeaderMap, Request, StatusCode,
    header::{CONNECTION, ORIGIN, RETRY_AFTER, SEC_WEBSOCKET_KEY},
};
use hyper::{body::Incoming, server::conn::http1, service::Service};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{sync::Notify, time::timeout};
use tungstenite::handshake::server::create_response_with_body;

use super::{Stream, listen::ListenerState, peer::Peer, runtime::HTTP_RUNTIME, slots::Slot};

/// The most of a request's head, and of a response, that is held in memory.
const BUFFER_BYTES: usize = 16 << 10;
/// A client that is over a limit gets this long to be told so.
const REFUSAL_TIMEOUT: Duration = Duration::from_secs(1);

/// A connection that has become a WebSocket.
pub(super) struct Upgrade {
    pub(super) stream: Box<dyn Stream>,
    /// What the client has sent after its request.
    pub(super) unread: Vec<u8>,
    pub(super) headers: HeaderMap,
}

pub(super) enum FirstRequest {
    Upgrade(Upgrade),
    /// It has not been answered yet.
    Page(Box<Requests>),
}

pub(super) struct Requests {
    connection: http1::Connection<TokioIo<Box<dyn Stream>>, Responder>,
    responder: Responder,
}

#[derive(Clone)]
struct Responder(Arc<ResponderState>);

struct ResponderState {
    listener: Arc<ListenerState>,
    peer: Peer,
    wants_page: Notify,
    /// Set at the first request for a page. `None` if that was over a limit.
    slots: OnceLock<Option<(Slot, Option<Slot>)>>,
    upgrade: OnceLock<HeaderMap>,
}

impl Requests {
    pub(super) fn new(listener: Arc<ListenerState>, stream: Box<dyn Stream>, peer: Peer) -> Self {
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new())
            .header_read_timeout(Duration::from_secs(
                listener.options.limits.handshake_seconds.into(),
            ))
            .half_close(true)
            .max_buf_size(BUFFER_BYTES);
        let (wants_page, slots, upgrade) = Default::default();
        let responder =
            Responder(Arc::new(ResponderState { listener, peer, wants_page, slots, upgrade }));
        Self {
            connection: http.serve_connection(TokioIo::new(stream), responder.clone()),
            responder,
        }
    }

    pub(super) async fn first(mut self) -> Option<FirstRequest> {
        tokio::select! {
            biased;
            () = self.responder.0.wants_page.notified() => {}
            ended = &mut self.connection => return ended.ok().and(self.into_upgrade()).map(FirstRequest::Upgrade),
        }
        Some(FirstRequest::Page(Box::new(self)))
    }

    /// Answers requests until the connection ends, or becomes a WebSocket. That is done on a thread of its own, so that
    /// downloads hold up no player's frames.
    pub(super) async fn serve_pages(mut self: Box<Self>) -> Option<Upgrade> {
        let state = &self.responder.0;
        let allowed = match state.slots.get() {
            Some(Some(_)) => Duration::from_secs(state.listener.options.limits.http_seconds.into()),
            _ => REFUSAL_TIMEOUT,
        };
        let served = async move {
            // A download that starts late must still have time to finish.
            if let Ok(ended) = timeout(allowed / 10, &mut self.connection).await {
                return ended.ok().and(self.into_upgrade());
            }
            std::pin::Pin::new(&mut self.connection).graceful_shutdown();
            _ = timeout(allowed - allowed / 10, &mut self.connection).await;
            None
        };
        HTTP_RUNTIME.spawn(served).await.ok()?
    }

    fn into_upgrade(self) -> Option<Upgrade> {
        let headers = self.responder.0.upgrade.get()?.clone();
        let parts = self.connection.into_parts();
        Some(Upgrade { stream: parts.io.into_inner(), unread: parts.read_buf.into(), headers })
    }
}

impl Service<Request<Incoming>> for Responder {
    type Response = Response;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response, Infallible>>;

    fn call(&self, mut request: Request<Incoming>) -> Self::Future {
        let state = self.0.clone();
        if request.headers().contains_key(SEC_WEBSOCKET_KEY) {
            return std::future::ready(Ok(state.answer_upgrade(request))).boxed();
        }
        let has_slots = state.slots.get_or_init(|| state.reserve_slots()).is_some();
        state.wants_page.notify_one();
        async move {
            // This lets `first` hand the connection to the other thread before any work is done.
            tokio::task::yield_now().await;
            if !has_slots {
                let headers = [(RETRY_AFTER, "5"), (CONNECTION, "close")];
                let text =
                    "The server is busy (the limits `http_connections`). Try again in a moment.\n";
                Ok((StatusCode::SERVICE_UNAVAILABLE, headers, text).into_response())
            } else if state.lacks_tls() && !state.peer.is_local(request.headers()) {
                Ok(state.redirect_to_tls(&request))
            } else {
                let caller = state.peer.caller(request.headers(), &state.listener.options);
                request.extensions_mut().insert(caller);
                TowerToHyperService::<Router>::new(state.listener.site.clone()).call(request).await
            }
        }
        .boxed()
    }
}

impl ResponderState {
    fn reserve_slots(&self) -> Option<(Slot, Option<Slot>)> {
        let (slots, limits) = (&self.listener.downloads, self.listener.options.limits);
        let own = match self.peer.is_proxy {
            true => None,
            false => {
                Some(slots.reserve(Some(self.peer.address), limits.http_connections_per_address)?)
            }
        };
        Some((slots.reserve(None, limits.http_connections)?, own))
    }

    fn lacks_tls(&self) -> bool {
        self.listener.options.tls.is_some() && !self.peer.has_tls
    }

    fn answer_upgrade(&self, request: Request<Incoming>) -> Response {
        // A browser on this machine may do without TLS, since it would warn of the server's own certificate.
        let headers = request.headers();
        if self.lacks_tls() && !(headers.contains_key(ORIGIN) && self.peer.is_local(headers)) {
            return needs_tls();
        }
        let Ok(response) = create_response_with_body(&request, Default::default) else {
            return bad_request("The request for a WebSocket cannot be read.\n");
        };
        _ = self.upgrade.set(request.into_parts().0.headers);
        response
    }

    fn redirect_to_tls(&self, request: &Request<Incoming>) -> Response {
        let (host, path) = (self.peer.host(request.headers()), request.uri().path());
        match host.filter(|_| !self.peer.is_proxy) {
            Some(host) => Redirect::temporary(&format!("https://{host}{path}")).into_response(),
            None => needs_tls(),
        }
    }
}

fn needs_tls() -> Response {
    bad_request(
        "This port needs TLS. A server behind a proxy that does TLS is started with --plain.\n",
    )
}

fn bad_request(text: &'static str) -> Response {
    (StatusCode::BAD_REQUEST, [(CONNECTION, "close")], text).into_response()
}
