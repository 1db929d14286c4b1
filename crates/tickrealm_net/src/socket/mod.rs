//! Links over the network: WebSocket, inside TLS.
//!
//! Once a socket is open, the `log` crate goes no finer than `debug`, so that no frame is ever logged.
//!
//! Without the feature `sockets` there are only addresses and the trait [`Transport`].

#[cfg(feature = "sockets")]
mod acme;
mod address;
#[cfg(feature = "sockets")]
mod closing;
#[cfg(feature = "sockets")]
mod connection;
#[cfg(feature = "sockets")]
mod descriptors;
#[cfg(feature = "sockets")]
mod dial;
#[cfg(feature = "sockets")]
mod event_loop;
#[cfg(feature = "sockets")]
mod identity;
#[cfg(feature = "sockets")]
pub(crate) mod listen;
#[cfg(feature = "sockets")]
mod options;
#[cfg(feature = "sockets")]
mod peer;
#[cfg(feature = "sockets")]
mod pins;
#[cfg(feature = "sockets")]
mod pump;
#[cfg(feature = "sockets")]
mod requests;
#[cfg(feature = "sockets")]
mod runtime;
#[cfg(feature = "sockets")]
mod slots;
mod transport;
#[cfg(feature = "sockets")]
mod trust;
#[cfg(feature = "sockets")]
mod verifier;
#[cfg(feature = "sockets")]
mod wire;

use std::{io, path::PathBuf};

#[cfg(feature = "sockets")]
pub use self::{
    acme::AcmeOptions,
    dial::Dialer,
    identity::{TlsIdentity, create_secret},
    options::{ListenOptions, SocketLimits},
    peer::Caller,
    trust::Trust,
};
pub use self::{
    address::Address,
    transport::{NewCertificate, Transport},
};
#[cfg(feature = "sockets")]
use self::{
    listen::SocketCounts,
    runtime::{RUNTIME, Stream, crypto},
};

/// The port of a server, unless another is named.
pub const DEFAULT_PORT: u16 = 7439;

/// Why a socket could not be set up.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SocketError {
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    File {
        /// Which.
        path: PathBuf,
        /// Why.
        source: io::Error,
    },
    /// The address could not be listened on.
    #[error("cannot listen on {address}: {source}")]
    Listen {
        /// Which.
        address: std::net::SocketAddr,
        /// Why.
        source: io::Error,
    },
    /// A certificate, an address or a choice of options is not usable.
    #[error("{0}")]
    Invalid(String),
}

#[cfg(feature = "sockets")]
impl SocketError {
    fn file(path: &std::path::Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::File { path: path.to_owned(), source }
    }
}
