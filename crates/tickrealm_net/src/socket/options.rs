use std::net::{IpAddr, SocketAddr};

use serde::{Deserialize, Serialize};

use super::{DEFAULT_PORT, TlsIdentity};

/// The limits that a listener puts on its clients.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SocketLimits {
    /// The largest frame from a client. Default 65,536.
    pub frame_bytes: usize,
    /// The most bytes queued for one client, or from it. Default 262,144.
    pub queued_bytes: usize,
    /// Connections in all, if the limit on open files allows them. Default 20,000.
    pub connections: usize,
    /// Connections from one address, or one IPv6 /64. Loopback is exempt. Default 16.
    pub connections_per_address: usize,
    /// The time allowed from connecting to the first frame, or for the head of an HTTP request. Default 10.
    pub handshake_seconds: u16,
    /// How long a client may be silent, or leave a write or a ping waiting. Default 30.
    pub idle_seconds: u16,
    /// Connections that fetch the web page or its files, which do not count as `connections`. Default 512.
    pub http_connections: usize,
    /// The same from one address. A browser opens up to six. Loopback and proxies are exempt. Default 64.
    pub http_connections_per_address: usize,
    /// The longest that such a connection lasts, however slowly it reads. Default 600.
    pub http_seconds: u16,
}

impl Default for SocketLimits {
    fn default() -> Self {
        Self {
            frame_bytes: 64 << 10,
            queued_bytes: 256 << 10,
            connections: 20_000,
            connections_per_address: 16,
            handshake_seconds: 10,
            idle_seconds: 30,
            http_connections: 512,
            http_connections_per_address: 64,
            http_seconds: 600,
        }
    }
}

/// How to listen.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ListenOptions {
    /// The address to listen on. By default loopback, on the default port.
    pub address: SocketAddr,
    /// Without it the link is plain text, which needs a loopback address or `trusted_proxies`.
    pub tls: Option<TlsIdentity>,
    /// The web pages that may connect besides the server's own, such as `https://example.org`. By default none.
    pub origins: Vec<String>,
    /// The proxies whose `X-Forwarded-For` is trusted. By default none.
    pub trusted_proxies: Vec<IpAddr>,
    /// The limits on clients.
    pub limits: SocketLimits,
}

impl Default for ListenOptions {
    fn default() -> Self {
        Self {
            address: ([127, 0, 0, 1], DEFAULT_PORT).into(),
            tls: None,
            origins: Vec::new(),
            trusted_proxies: Vec::new(),
            limits: SocketLimits::default(),
        }
    }
}
