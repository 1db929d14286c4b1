//! Short messages between the processes that share a database. Messages may be lost while the database is down.

use std::time::Duration;

use crate::{
    Result, Store,
    sql::{Row, values},
};

/// Receives the messages sent with [`Store::announce`]. With SQLite only one process, the server, may listen.
pub struct AnnouncementListener {
    store: Store,
    #[cfg(feature = "postgres")]
    listener: crate::sql::Listener,
}

impl Store {
    /// Sends `text` to every listening server. It must be under 8,000 bytes.
    #[doc(hidden)]
    pub fn announce(&mut self, text: &str) -> Result {
        let statement = if self.database.is_shared() {
            "SELECT pg_notify('tickrealm', $1)"
        } else {
            "INSERT INTO news VALUES ({now}, $1)"
        };
        self.sql(|sql| sql.run(statement, values![text]).map(drop))
    }

    /// Starts listening. Earlier messages are not received.
    #[doc(hidden)]
    pub fn into_listener(self) -> Result<AnnouncementListener> {
        let mut news = AnnouncementListener {
            store: self,
            #[cfg(feature = "postgres")]
            listener: Default::default(),
        };
        news.wait(Duration::ZERO)?;
        Ok(news)
    }
}

impl AnnouncementListener {
    /// Returns the new messages, waiting up to `timeout` for one.
    pub fn wait(&mut self, timeout: Duration) -> Result<Vec<String>> {
        #[cfg(feature = "postgres")]
        if let crate::database::Kind::Postgres(target) = &self.store.database.0 {
            return self.listener.wait(target, timeout);
        }
        std::thread::sleep(timeout);
        self.store.sql(|sql| match sql.first("SELECT 1 FROM news", &[])? {
            Some(_) => {
                sql.run("DELETE FROM news RETURNING text", &[])?.iter_mut().map(Row::text).collect()
            }
            None => Ok(Vec::new()),
        })
    }
}
