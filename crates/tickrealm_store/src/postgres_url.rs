//! Reads a `postgres://` URL.

use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use postgres::config::{ChannelBinding, Host, SslMode};

use crate::StoreError;

#[derive(Clone)]
pub(crate) struct PostgresTarget {
    pub(crate) config: postgres::Config,
    pub(crate) root_certificate: Option<PathBuf>,
}

/// The driver supports neither `sslrootcert` nor the `verify-*` modes, so they are handled here. Our TLS
/// connections always verify the server's certificate.
pub(crate) fn parse_postgres(url: &str) -> Result<PostgresTarget, StoreError> {
    // The driver reads everything before the first `@` as the user name and password, even a `?`.
    let host = url.find('@').unwrap_or(0);
    let (base, query) = url.split_at(url[host..].find('?').map_or(url.len(), |at| host + at));
    let query = query.strip_prefix('?').unwrap_or(query);
    let (mut root_certificate, mut kept) = (None, Vec::new());
    for pair in query.split('&').filter(|it| !it.is_empty()) {
        match pair.split_once('=') {
            Some(("sslrootcert", "system")) => kept.insert(0, "sslmode=require"),
            Some(("sslrootcert", path)) => {
                root_certificate =
                    Some(PathBuf::from(&*percent_decode_str(path).decode_utf8_lossy()))
            }
            Some(("sslmode", "verify-ca" | "verify-full")) => kept.push("sslmode=require"),
            Some(("sslmode", "allow")) => kept.push("sslmode=prefer"),
            // The driver never tries Kerberos, and always speaks UTF-8.
            Some(("gssencmode", "disable" | "prefer") | ("client_encoding", _)) => {}
            _ => kept.push(pair),
        }
    }
    let mut config: postgres::Config =
        format!("{base}?{}", kept.join("&")).parse().map_err(|error| {
            StoreError::Invalid(format!(
                "the `postgres://` URL cannot be read: {}",
                crate::sql::describe(&error)
            ))
        })?;
    if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
        config.password(password);
    }
    #[cfg(unix)]
    if config.get_hosts().is_empty() && config.get_hostaddrs().is_empty() {
        config.host_path("/var/run/postgresql").host_path("/tmp");
    }
    let names: Vec<_> = config.get_hosts().iter().filter_map(tcp_name).collect();
    let is_local = names.iter().all(|name| {
        *name == "localhost" || name.parse().is_ok_and(|it: std::net::IpAddr| it.is_loopback())
    }) && config.get_hostaddrs().iter().all(|it| it.is_loopback());
    if names.is_empty() && config.get_hostaddrs().is_empty() {
        // A Unix socket has no TLS, and `psql` ignores the mode for one too.
        config.ssl_mode(SslMode::Disable);
    } else if !kept.iter().any(|it| it.starts_with("sslmode=")) {
        let asks_for_tls =
            root_certificate.is_some() || config.get_channel_binding() == ChannelBinding::Require;
        config.ssl_mode(if is_local && !asks_for_tls {
            SslMode::Disable
        } else {
            SslMode::Require
        });
    }
    Ok(PostgresTarget { config, root_certificate })
}

fn tcp_name(host: &Host) -> Option<&str> {
    match host {
        Host::Tcp(name) => Some(name),
        #[cfg(unix)]
        Host::Unix(_) => None,
    }
}
