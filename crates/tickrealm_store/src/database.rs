use std::{
    fmt,
    path::{Path, PathBuf},
    str::FromStr,
};

use percent_encoding::percent_decode_str;
use postgres::config::{ChannelBinding, Host, SslMode};
use uuid::Uuid;

use crate::StoreError;

/// Where a game is saved. It parses from a path or a `postgres://` URL, and prints with no password.
#[derive(Clone)]
pub struct Database(pub(crate) Kind);

#[derive(Clone)]
pub(crate) enum Kind {
    Sqlite(PathBuf),
    Memory(Uuid),
    Postgres(Box<PostgresTarget>),
}

#[derive(Clone)]
pub(crate) struct PostgresTarget {
    pub(crate) config: postgres::Config,
    pub(crate) root_certificate: Option<PathBuf>,
}

impl Database {
    /// An SQLite file.
    pub fn sqlite(path: impl Into<PathBuf>) -> Self {
        Self(Kind::Sqlite(path.into()))
    }

    /// A new in-memory database. It lasts only while some [`Store`](crate::Store) has it open.
    pub fn in_memory() -> Self {
        Self(Kind::Memory(Uuid::new_v4()))
    }

    /// Its file, if it is an SQLite file.
    pub fn path(&self) -> Option<&Path> {
        if let Kind::Sqlite(path) = &self.0 { Some(path) } else { None }
    }

    /// Whether several servers can use it at once.
    pub fn is_shared(&self) -> bool {
        matches!(self.0, Kind::Postgres(_))
    }
}

impl FromStr for Database {
    type Err = StoreError;

    fn from_str(text: &str) -> Result<Self, StoreError> {
        match text.split_once("://") {
            None if text.is_empty() => {
                Err(StoreError::Invalid("the database's path is empty".to_owned()))
            }
            // Treated as a path, this would become the name of a new file, including any password in it.
            None if ["postgres:", "postgresql:", "host=", "dbname=", "user=", "password="]
                .iter()
                .any(|it| text.starts_with(it)) =>
            {
                Err(StoreError::Invalid(
                    "name a PostgreSQL database by a URL that starts with `postgres://`".to_owned(),
                ))
            }
            None => Ok(Self::sqlite(text)),
            Some(("postgres" | "postgresql", _)) => {
                parse_postgres(text).map(|it| Self(Kind::Postgres(Box::new(it))))
            }
            Some(_) => Err(StoreError::Invalid(
                "a database is the path of a file, or a `postgres://` URL".to_owned(),
            )),
        }
    }
}

/// The driver supports neither `sslrootcert` nor the `verify-*` modes, so they are handled here. Our TLS
/// connections always verify the server's certificate.
fn parse_postgres(url: &str) -> Result<PostgresTarget, StoreError> {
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

impl fmt::Display for Database {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Kind::Sqlite(path) => path.display().fmt(out),
            Kind::Memory(_) => out.write_str("the database in memory"),
            Kind::Postgres(target) => write!(
                out,
                "the PostgreSQL database `{}`",
                target.config.get_dbname().or(target.config.get_user()).unwrap_or_default()
            ),
        }
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
