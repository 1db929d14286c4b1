use std::{fmt, path::PathBuf, str::FromStr};

use percent_encoding::percent_decode_str;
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
    pub(crate) authority: Option<PathBuf>,
}

impl Database {
    /// An SQLite file.
    pub fn sqlite(path: impl Into<PathBuf>) -> Self {
        Self(Kind::Sqlite(path.into()))
    }

    /// A new one that lasts only while some [`Store`](crate::Store) has it open.
    pub fn in_memory() -> Self {
        Self(Kind::Memory(Uuid::new_v4()))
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

/// The driver knows neither `sslrootcert` nor the modes that verify, and we always verify.
fn parse_postgres(url: &str) -> Result<PostgresTarget, StoreError> {
    // To the driver, all before the first `@` is the name and the password, even a `?`.
    let host = url.find('@').unwrap_or(0);
    let (base, query) = url.split_at(url[host..].find('?').map_or(url.len(), |at| host + at));
    let query = query.strip_prefix('?').unwrap_or(query);
    let (mut authority, mut kept) = (None, Vec::new());
    for pair in query.split('&').filter(|it| !it.is_empty()) {
        match pair.split_once('=') {
            Some(("sslrootcert", "system")) => kept.insert(0, "sslmode=require"),
            Some(("sslrootcert", path)) => {
                authority = Some(PathBuf::from(&*percent_decode_str(path).decode_utf8_lossy()))
            }
            Some(("sslmode", "verify-ca" | "verify-full")) => kept.push("sslmode=require"),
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
    let is_local = |host: &postgres::config::Host| match host {
        postgres::config::Host::Tcp(name) => {
            name == "localhost" || name.parse().is_ok_and(|it: std::net::IpAddr| it.is_loopback())
        }
        #[cfg(unix)]
        postgres::config::Host::Unix(_) => true,
    };
    if !kept.iter().any(|it| it.starts_with("sslmode=")) {
        use postgres::config::SslMode::{Disable, Require};
        let is_local = config.get_hosts().iter().all(is_local)
            && config.get_hostaddrs().iter().all(|it| it.is_loopback());
        config.ssl_mode(if is_local && authority.is_none() { Disable } else { Require });
    }
    Ok(PostgresTarget { config, authority })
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
