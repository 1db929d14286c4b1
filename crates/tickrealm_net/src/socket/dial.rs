use std::{fmt, io, str::FromStr, sync::Arc, time::Duration};

use rustls::pki_types::ServerName;
use tokio::{net::TcpStream, time::timeout};
use tokio_rustls::TlsConnector;
use tokio_tungstenite::{
    client_async_with_config,
    tungstenite::{Error, http::Uri},
};

use super::{
    DEFAULT_PORT, RUNTIME, SocketCounts, SocketError, Stream, Trust,
    pump::{self, Pump, Socket},
};
use crate::{Farewell, Link, link::MAX_CLIENT_FRAME_BYTES};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(15);
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);

/// Where a server is: `host`, `host:port` or a `wss://` URL. A `ws://` URL means plain text.
///
/// A URL's path and query are sent unchanged, so that a proxy can route by them. A URL with a `#` is refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    host: String,
    port: u16,
    /// With its query, and without its first `/`.
    path: String,
    is_plain: bool,
}

impl FromStr for Address {
    type Err = SocketError;

    fn from_str(text: &str) -> Result<Self, SocketError> {
        let invalid = || {
            SocketError::Invalid(format!(
                "{text:?} is no address; write `host`, `host:port` or `wss://host:port/path`"
            ))
        };
        // The parser would drop a fragment, which no WebSocket URL may have.
        if text.contains('#') {
            return Err(invalid());
        }
        let uri: Uri = text.trim().parse().map_err(|_| invalid())?;
        let (is_plain, default_port) = match uri.scheme_str() {
            None => (false, DEFAULT_PORT),
            Some("wss") => (false, 443),
            Some("ws") => (true, 80),
            Some(_) => return Err(invalid()),
        };
        let authority = uri.authority().filter(|it| !it.host().is_empty()).ok_or_else(invalid)?;
        let port = match authority.as_str().strip_prefix(authority.host()).ok_or_else(invalid)? {
            "" => default_port,
            _ => authority.port_u16().ok_or_else(invalid)?,
        };
        let query = uri.query().map(|it| format!("?{it}")).unwrap_or_default();
        Ok(Self {
            host: authority.host().to_lowercase(),
            port,
            path: format!("{}{query}", uri.path().trim_start_matches('/')),
            is_plain,
        })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "{}://{}:{}/{}",
            if self.is_plain { "ws" } else { "wss" },
            self.host,
            self.port,
            self.path
        )
    }
}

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
                    Pump {
                        link: &far,
                        traffic: &SocketCounts::default(),
                        idle: IDLE_TIMEOUT,
                        requires_pongs: false,
                    }
                    .run(socket)
                    .await
                }
                Ok(Err(farewell)) => far.close(farewell),
                Err(_) => far.close(Farewell::retry(format!("{address} did not answer in time."))),
            }
        });
        near
    }

    async fn connect(&self, address: &Address) -> Result<Socket, Farewell> {
        let unreachable = |error: io::Error| match error.kind() {
            io::ErrorKind::InvalidData => {
                Farewell::stop(format!("No secure link to {address} could be made: {error}."))
            }
            _ => Farewell::retry(format!("Cannot reach {address}: {error}.")),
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
            let (config, cert_id) = self.trust.client_config().map_err(Farewell::stop)?;
            let name = ServerName::try_from(host.to_owned()).map_err(Farewell::stop)?;
            let tls = TlsConnector::from(Arc::new(config))
                .connect(name, tcp)
                .await
                .map_err(unreachable)?;
            let cert_id =
                cert_id.get().ok_or_else(|| Farewell::stop("The server showed no certificate."))?;
            self.trust.check_pin(&address.host, address.port, cert_id).map_err(Farewell::stop)?;
            Box::new(tls)
        };
        match client_async_with_config(
            address.to_string(),
            stream,
            Some(pump::config(MAX_CLIENT_FRAME_BYTES)),
        )
        .await
        {
            Ok((socket, _)) => Ok(socket),
            Err(Error::Io(error)) => Err(unreachable(error)),
            Err(error) => {
                Err(Farewell::retry(format!("{address} did not answer as a game server: {error}.")))
            }
        }
    }
}
