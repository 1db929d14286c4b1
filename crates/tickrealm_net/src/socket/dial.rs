use std::{fmt::Display, io, sync::Arc, time::Duration};

use rustls::pki_types::ServerName;
use tickrealm_core::phrase;
use tokio::{net::TcpStream, time::timeout};
use tokio_rustls::TlsConnector;
use tokio_tungstenite::{client_async_with_config, tungstenite::Error};

use super::{
    Address, NewCertificate, RUNTIME, SocketCounts, SocketError, Stream, Transport, Trust,
    pump::{self, Pump, Socket},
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
                    Pump {
                        link: &far,
                        traffic: &SocketCounts::default(),
                        idle: IDLE_TIMEOUT,
                        requires_pongs: false,
                        is_browser: false,
                    }
                    .run(socket)
                    .await
                }
                Ok(Err(farewell)) => far.close(farewell),
                Err(_) => far.close(Farewell::retry(phrase!(
                    "{address} did not answer in time.",
                    address = address.to_string()
                ))),
            }
        });
        near
    }

    async fn connect(&self, address: &Address) -> Result<Socket, Farewell> {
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
        match client_async_with_config(
            address.to_string(),
            stream,
            Some(pump::config(MAX_CLIENT_FRAME_BYTES)),
        )
        .await
        {
            Ok((socket, _)) => Ok(socket),
            Err(Error::Io(error)) => Err(unreachable(error)),
            Err(error) => Err(Farewell::retry(phrase!(
                "{address} did not answer as a game server: {error}.",
                address = address.to_string(),
                error = error.to_string()
            ))),
        }
    }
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
