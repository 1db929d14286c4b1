use std::{fmt::Display, io, sync::Arc, time::Duration};

use rustls::pki_types::ServerName;
use socket2::SockRef;
use tickrealm_core::phrase;
use tokio::{net::TcpStream, task::spawn_blocking, time::timeout};
use tokio_rustls::TlsConnector;
use tungstenite::{Error, HandshakeError, WebSocket, client::client_with_config};

use super::{
    Address, NewCertificate, RUNTIME, SocketError, Stream, Transport, Trust, event_loop,
    pump::{self, Pump, PumpOptions},
    wire::Wire,
};
use crate::{Farewell, Link, link::MAX_CLIENT_FRAME_BYTES};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(15);
/// Short enough that a client is with a standby within 30 s of its server freezing.
const IDLE_TIMEOUT: Duration = Duration::from_secs(20);

/// Opens links to servers.
#[derive(Clone, Debug)]
pub struct Dialer {
    trust: Trust,
    allows_plain: bool,
}

impl Dialer {
    /// A dialer that allows unencrypted connections to loopback only.
    pub fn new(trust: Trust) -> Self {
        Self { trust, allows_plain: false }
    }

    /// Sets whether unencrypted connections may go to any address.
    #[must_use]
    pub fn allowing_plain(self, allows_plain: bool) -> Self {
        Self { allows_plain, ..self }
    }

    /// Which certificates it trusts.
    pub fn trust(&self) -> &Trust {
        &self.trust
    }

    /// Connects in the background, and returns the link at once. Frames sent on it are held until the server is
    /// trusted. If connecting fails, the link closes.
    pub fn dial(&self, address: &Address) -> Link {
        let ((near, far), dialer, address) = (Link::pair(), self.clone(), address.clone());
        RUNTIME.spawn(async move {
            match timeout(HANDSHAKE_TIMEOUT, dialer.connect(&address)).await {
                Ok(Ok(socket)) => {
                    let options = PumpOptions {
                        idle: IDLE_TIMEOUT,
                        requires_pongs: false,
                        is_browser: false,
                    };
                    event_loop::spawn(Pump::new(socket, far, Arc::default(), options));
                }
                Ok(Err(farewell)) => far.close(farewell),
                Err(_) => far.close(too_slow(&address)),
            }
        });
        near
    }

    async fn connect(&self, address: &Address) -> Result<WebSocket<Wire>, Farewell> {
        let unreachable = |error: io::Error| match error.kind() {
            io::ErrorKind::InvalidData => insecure(address, error),
            _ => Farewell::retry(phrase!(
                "Cannot reach {address}: {error}.",
                address = address.to_string(),
                error = error.to_string()
            )),
        };
        let host = address.host.trim_matches(['[', ']']);
        let targets: Vec<_> =
            tokio::net::lookup_host((host, address.port)).await.map_err(unreachable)?.collect();
        if address.is_plain
            && !self.allows_plain
            && targets.iter().any(|it| !it.ip().to_canonical().is_loopback())
        {
            return Err(Farewell::stop(
                "Plain text would show your password to the network. Use a `wss://` address.",
            ));
        }
        let tcp = TcpStream::connect(&targets[..]).await.map_err(unreachable)?;
        tcp.set_nodelay(true).map_err(unreachable)?;

        let stream: Box<dyn Stream> = if address.is_plain {
            Box::new(tcp)
        } else {
            let (config, cert_id) =
                self.trust.client_config().map_err(|error| insecure(address, error))?;
            let name =
                ServerName::try_from(host.to_owned()).map_err(|error| insecure(address, error))?;
            let tls = TlsConnector::from(Arc::new(config))
                .connect(name, tcp)
                .await
                .map_err(unreachable)?;
            let cert_id =
                cert_id.get().ok_or_else(|| Farewell::stop("The server showed no certificate."))?;
            self.trust.check_pin(&address.host, address.port, cert_id).map_err(Farewell::stop)?;
            Box::new(tls)
        };
        let (wire, url) = (stream.into_wire().map_err(unreachable)?, address.to_string());
        match spawn_blocking(move || open_websocket(wire, &url))
            .await
            .map_err(|_| Farewell::lost())?
        {
            Ok(Some(socket)) => Ok(socket),
            Ok(None) => Err(too_slow(address)),
            Err(Error::Io(error)) => Err(unreachable(error)),
            Err(error) => Err(Farewell::retry(phrase!(
                "{address} did not answer as a game server: {error}.",
                address = address.to_string(),
                error = error.to_string()
            ))),
        }
    }
}

/// Blocks while it shakes hands. Returns `None` if the server takes too long.
fn open_websocket(wire: Wire, url: &str) -> Result<Option<WebSocket<Wire>>, Error> {
    let tcp = SockRef::from(&wire.tcp.stream);
    tcp.set_nonblocking(false)?;
    tcp.set_read_timeout(Some(HANDSHAKE_TIMEOUT))?;
    match client_with_config(url, wire, Some(pump::config(MAX_CLIENT_FRAME_BYTES))) {
        Ok((socket, _)) => {
            SockRef::from(&socket.get_ref().tcp.stream).set_nonblocking(true)?;
            Ok(Some(socket))
        }
        Err(HandshakeError::Interrupted(_)) => Ok(None),
        Err(HandshakeError::Failure(error)) => Err(error),
    }
}

fn too_slow(address: &Address) -> Farewell {
    Farewell::retry(phrase!("{address} did not answer in time.", address = address.to_string()))
}

fn insecure(address: &Address, error: impl Display) -> Farewell {
    Farewell::stop(phrase!(
        "No secure link to {address} could be made: {error}.",
        address = address.to_string(),
        error = error.to_string()
    ))
}

impl Transport for Dialer {
    fn dial(&self, address: &Address) -> Link {
        self.dial(address)
    }

    fn take_unconfirmed(&self) -> Option<NewCertificate> {
        self.trust.take_unconfirmed()
    }

    fn expect_certificate(&self, address: &Address, fingerprint: &str) {
        self.trust.expect(format!("{}:{}", address.host, address.port), fingerprint);
    }

    fn confirm(&self, certificate: &NewCertificate) -> Result<(), SocketError> {
        self.trust.confirm(certificate)
    }
}
