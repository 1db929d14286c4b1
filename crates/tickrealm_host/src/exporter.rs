//! Answers any HTTP request with the metrics, one at a time, so that scrapers cost one thread and one connection.

use std::{
    io,
    net::{self, SocketAddr},
    sync::Arc,
    thread,
    time::Duration,
};

use axum::{Router, http::header::CONTENT_TYPE};
use hyper::server::conn::http1;
use hyper_util::{rt::TokioIo, service::TowerToHyperService};
use tickrealm_net::socket::SocketError;
use tokio::{
    net::TcpListener,
    runtime,
    sync::oneshot,
    time::{sleep, timeout},
};

use super::Shared;

const TIMEOUT: Duration = Duration::from_secs(5);
const MAX_REQUEST_BYTES: usize = 16 << 10;
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Serves metrics until it is dropped.
pub(super) struct Exporter {
    pub(super) address: SocketAddr,
    _alive: oneshot::Sender<()>,
}

impl Exporter {
    pub(super) fn open(address: SocketAddr, shared: Arc<Shared>) -> Result<Self, SocketError> {
        Self::start(address, shared).map_err(|source| SocketError::Listen { address, source })
    }

    fn start(address: SocketAddr, shared: Arc<Shared>) -> io::Result<Self> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = net::TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        let listener = {
            let _entered = runtime.enter();
            TcpListener::from_std(listener)?
        };
        let (address, (alive, dropped)) = (listener.local_addr()?, oneshot::channel());
        thread::spawn(move || {
            runtime.block_on(async {
                tokio::select! {
                    () = serve(listener, shared) => {}
                    _ = dropped => {}
                }
            });
        });
        Ok(Self { address, _alive: alive })
    }
}

async fn serve(listener: TcpListener, shared: Arc<Shared>) {
    let metrics = async move || ([(CONTENT_TYPE, OPEN_METRICS)], shared.metrics.text());
    let site = TowerToHyperService::new(Router::new().fallback(metrics));
    let mut http = http1::Builder::new();
    http.keep_alive(false)
        .half_close(true)
        .title_case_headers(true)
        .max_buf_size(MAX_REQUEST_BYTES);
    loop {
        match listener.accept().await {
            // A scraper that fails will come again.
            Ok((scraper, _)) => {
                _ = timeout(TIMEOUT, http.serve_connection(TokioIo::new(scraper), site.clone()))
                    .await
            }
            // Most likely the process has run out of files, which passes.
            Err(_) => sleep(Duration::from_millis(100)).await,
        }
    }
}
