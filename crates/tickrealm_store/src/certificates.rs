//! Servers' self-signed certificates. Players have pinned them, so they are stored here and included in backups.

use crate::{Result, Store, sql::values};

impl Store {
    /// The certificate and key, as PEM, of the server with this public address. Pass `""` for a server that has no
    /// public address.
    pub fn certificate(&mut self, server: &str) -> Result<Option<String>> {
        self.sql(|sql| {
            let row =
                sql.first("SELECT pem FROM certificates WHERE server = $1", values![server])?;
            row.map(|mut row| row.text()).transpose()
        })
    }

    /// The save's certificate, if it has exactly one.
    pub fn only_certificate(&mut self) -> Result<Option<String>> {
        self.sql(|sql| match &mut sql.run("SELECT DISTINCT pem FROM certificates", &[])?[..] {
            [only] => only.text().map(Some),
            _ => Ok(None),
        })
    }

    /// Stores a server's [certificate](Self::certificate), replacing any that it had.
    pub fn set_certificate(&mut self, server: &str, pem: &str) -> Result {
        let statement = "INSERT INTO certificates VALUES ($1, $2) ON CONFLICT (server) DO UPDATE SET pem = excluded.pem";
        self.sql(|sql| sql.run(statement, values![server, pem]).map(drop))
    }
}
