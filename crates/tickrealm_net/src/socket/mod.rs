//! Links over the network: WebSocket, inside TLS.
//!
//! Once a socket is open, the `log` crate goes no finer than `debug`, so that no frame is ever logged.

mod descriptors;
mod dial;
mod handshake;
mod identity;
mod listen;
mod pins;
mod pump;
mod trust;
mod verifier;

use std::{
    io,
    path::PathBuf,
    sync::{Arc, LazyLock},
    thread,
};

use rustls::crypto::CryptoProvider;
use tokio::runtime::{Builder, Runtime};

pub use self::{
    dial::{Address, Dialer},
    identity::TlsIdentity,
    listen::{ListenOptions, SocketLimits},
    trust::{NewCertificate, Trust},
};
#[doc(hidden)]
pub use self::{
    identity::create_secret,
    listen::{IncomingClient, Listener, SocketCounts},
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

impl SocketError {
    fn file(path: &std::path::Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::File { path: path.to_owned(), source }
    }
}

/// These threads serve every socket of the process, separately from the threads that run ticks.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let runtime = Builder::new_multi_thread()
        .worker_threads(cores.min(8))
        .thread_name("sockets")
        .enable_all()
        .build();
    runtime.expect("the system can start a thread")
});

#[expect(
    deprecated,
    reason = "the other provider takes minutes to build; this one lacks only post-quantum key exchange"
)]
fn crypto() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// A socket, with TLS or without.
trait Stream: tokio::io::AsyncRead + tokio::io::AsyncWrite + Send + Unpin {}

impl<S: tokio::io::AsyncRead + tokio::io::AsyncWrite + Send + Unpin> Stream for S {}
