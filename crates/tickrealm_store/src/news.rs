//! Short messages between the processes that share a database. Messages may be lost while the database is down.

use std::time::Duration;

use postgres::fallible_iterator::FallibleIterator;

use crate::{
    Result, Store,
    database::Kind,
    sql::{Row, connect_postgres, values},
};

/// Receives the messages sent with [`Store::announce`]. With SQLite only one process, the server, may listen.
pub struct AnnouncementListener {
    store: Store,
    listener: Option<postgres::Client>,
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
        let mut news = AnnouncementListener { store: self, listener: None };
        news.wait(Duration::ZERO)?;
        Ok(news)
    }
}

impl AnnouncementListener {
    /// Returns the new messages, waiting up to `timeout` for one.
    pub fn wait(&mut self, timeout: Duration) -> Result<Vec<String>> {
        let Kind::Postgres(target) = &self.store.database.0 else {
            std::thread::sleep(timeout);
            return self.store.sql(|sql| match sql.first("SELECT 1 FROM news", &[])? {
                Some(_) => sql
                    .run("DELETE FROM news RETURNING text", &[])?
                    .iter_mut()
                    .map(Row::text)
                    .collect(),
                None => Ok(Vec::new()),
            });
        };
        let mut client = match self.listener.take().filter(|it| !it.is_closed()) {
            Some(client) => client,
            None => {
                let mut client = connect_postgres(target)?;
                client.batch_execute("LISTEN tickrealm")?;
                client
            }
        };
        let mut notifications = client.notifications();
        let first = notifications.timeout_iter(timeout).next()?;
        let rest: Vec<_> = notifications.iter().collect()?;
        drop(notifications);
        self.listener = Some(client);
        Ok(first.into_iter().chain(rest).map(|it| it.payload().to_owned()).collect())
    }
}
