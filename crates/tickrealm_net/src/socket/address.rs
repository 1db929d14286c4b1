use std::{fmt, str::FromStr};

use http::Uri;

use super::{DEFAULT_PORT, SocketError};

/// Where a server is: `host`, `host:port` or a `wss://` URL. A `ws://` URL means plain text.
///
/// A URL's path and query are sent unchanged, so that a proxy can route by them. A URL with a `#` is refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub(super) host: String,
    pub(super) port: u16,
    /// With its query, and without its first `/`.
    path: String,
    pub(super) is_plain: bool,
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
