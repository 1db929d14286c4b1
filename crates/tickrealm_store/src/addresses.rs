//! The network addresses from which each account has logged in with its password. Callers hash them first.

use tickrealm_core::prelude::*;

use crate::{
    Result, Store,
    sql::{Access, Row, values},
};

const MAX_ADDRESSES: i64 = 8;

impl Store {
    /// The hashes of the account's addresses.
    #[doc(hidden)]
    pub fn known_addresses(&mut self, account: EntityUuid) -> Result<Vec<String>> {
        let statement = "SELECT hash FROM addresses WHERE account = $1";
        self.sql(|sql| sql.run(statement, values![account.0])?.iter_mut().map(Row::text).collect())
    }

    /// Records that the account has just used the address with this hash. Only its 8 latest addresses are kept.
    #[doc(hidden)]
    pub fn record_address(&mut self, account: EntityUuid, hash: &str) -> Result {
        self.transaction(Access::Write, |sql| {
            let note = "INSERT INTO addresses VALUES ($1, $2, {now}) ON CONFLICT (account, hash) DO UPDATE SET since = excluded.since";
            sql.run(note, values![account.0, hash])?;
            let trim = "DELETE FROM addresses WHERE account = $1 AND hash NOT IN (SELECT hash FROM addresses WHERE account = $1 ORDER BY since DESC LIMIT $2)";
            sql.run(trim, values![account.0, MAX_ADDRESSES]).map(drop)
        })
    }
}
