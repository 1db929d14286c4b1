//! What all sockets share.

use std::{
    sync::{Arc, LazyLock},
    thread,
};

use rustls::crypto::CryptoProvider;
use tokio::runtime::{Builder, Runtime};

/// These threads serve every socket of the process, separately from the threads that run ticks.
pub(super) static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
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
pub(super) fn crypto() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// A socket, with TLS or without.
pub(super) trait Stream:
    tokio::io::AsyncRead + tokio::io::AsyncWrite + Send + Unpin
{
}

impl<S: tokio::io::AsyncRead + tokio::io::AsyncWrite + Send + Unpin> Stream for S {}
