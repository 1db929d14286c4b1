//! What all sockets share.

use std::{
    io,
    sync::{Arc, LazyLock},
    thread,
};

use rustls::crypto::CryptoProvider;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpStream,
    runtime::{Builder, Runtime},
};

use super::wire::Wire;

/// These threads open every socket of the process, separately from the threads that run ticks.
pub(super) static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let runtime = Builder::new_multi_thread()
        .worker_threads((cores / 2).clamp(1, 4))
        .thread_name("handshakes")
        .enable_all()
        .build();
    runtime.expect("the system can start a thread")
});

/// One thread serves all pages and files, and another reads them. They yield to everything else, so no number of
/// requests makes a tick late.
pub(super) static HTTP_RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = Builder::new_multi_thread()
        .worker_threads(1)
        .max_blocking_threads(1)
        .thread_name("http")
        // On other systems this would slow the whole process.
        .on_thread_start(|| {
            #[cfg(target_os = "linux")]
            let _ = rustix::process::nice(10);
        })
        .enable_all()
        .build();
    runtime.expect("the system can start a thread")
});

#[expect(
    deprecated,
    reason = "the other provider takes minutes to build; this one lacks only post-quantum key exchange"
)]
pub(super) fn crypto() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// A socket, with TLS or without.
pub(super) trait Stream: AsyncRead + AsyncWrite + Send + Unpin {
    fn tcp(&self) -> &TcpStream;
    fn into_wire(self: Box<Self>) -> io::Result<Wire>;
}

impl Stream for TcpStream {
    fn tcp(&self) -> &TcpStream {
        self
    }

    fn into_wire(self: Box<Self>) -> io::Result<Wire> {
        Wire::new(*self, None)
    }
}

impl Stream for tokio_rustls::server::TlsStream<TcpStream> {
    fn tcp(&self) -> &TcpStream {
        self.get_ref().0
    }

    fn into_wire(self: Box<Self>) -> io::Result<Wire> {
        let (tcp, tls) = self.into_inner();
        Wire::new(tcp, Some(tls.into()))
    }
}

impl Stream for tokio_rustls::client::TlsStream<TcpStream> {
    fn tcp(&self) -> &TcpStream {
        self.get_ref().0
    }

    fn into_wire(self: Box<Self>) -> io::Result<Wire> {
        let (tcp, tls) = self.into_inner();
        Wire::new(tcp, Some(tls.into()))
    }
}
