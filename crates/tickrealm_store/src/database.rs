use std::{
    fmt,
    path::{Path, PathBuf},
    str::FromStr,
};

use uuid::Uuid;

use crate::StoreError;
#[cfg(feature = "postgres")]
use crate::postgres_url::{PostgresTarget, parse_postgres};

/// Where a game is saved. It parses from a path or a `postgres://` URL, and prints with no password.
#[derive(Clone)]
pub struct Database(pub(crate) Kind);

#[derive(Clone)]
pub(crate) enum Kind {
    Sqlite(PathBuf),
    Memory(Uuid),
    #[cfg(feature = "postgres")]
    Postgres(Box<PostgresTarget>),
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
        !matches!(self.0, Kind::Sqlite(_) | Kind::Memory(_))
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
            #[cfg(not(feature = "postgres"))]
            Some(("postgres" | "postgresql", _)) => Err(StoreError::Invalid(
                "this program is built without the Cargo feature `postgres`".to_owned(),
            )),
            #[cfg(feature = "postgres")]
            Some(("postgres" | "postgresql", _)) => {
                parse_postgres(text).map(|it| Self(Kind::Postgres(Box::new(it))))
            }
            Some(_) => Err(StoreError::Invalid(
                "a database is the path of a file, or a `postgres://` URL".to_owned(),
            )),
        }
    }
}

impl fmt::Display for Database {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Kind::Sqlite(path) => path.display().fmt(out),
            Kind::Memory(_) => out.write_str("the database in memory"),
            #[cfg(feature = "postgres")]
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
