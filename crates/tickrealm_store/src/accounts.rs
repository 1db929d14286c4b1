//! Accounts and their login tokens. Callers hash passwords and tokens before passing them in.

use std::time::Duration;

use tickrealm_core::prelude::*;
use uuid::Uuid;

use web_time::SystemTime;

use crate::{
    Result, Store, StoreError, confusables,
    sql::{Access, Connection, Row, Value, values},
};

const COLUMNS: &str =
    "id, name, password_hash, is_operator, banned_until - {now}, muted_until - {now}";
const MAX_TOKENS: i64 = 16;

/// One player's account. Its id is the UUID of its character in every realm.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct AccountRecord {
    /// The account's id.
    pub id: EntityUuid,
    /// Its name, as it was registered.
    pub name: String,
    /// The hash of its password. An account without one cannot log in over a network.
    pub password_hash: Option<String>,
    /// Whether it may run commands.
    pub is_operator: bool,
    /// When its ban ends, if it is banned.
    pub banned_until: Option<SystemTime>,
    /// When its mute ends, if it is muted.
    pub muted_until: Option<SystemTime>,
}

/// Something to change about an account.
#[derive(Clone)]
#[non_exhaustive]
pub enum AccountChange {
    /// Gives it a new password, and revokes its tokens.
    PasswordHash(String),
    /// Sets whether it may run commands.
    Operator(bool),
    /// Bans it for this long, and revokes its tokens. Zero lifts a ban.
    Ban(Duration),
    /// Mutes it for this long. Zero lifts a mute.
    Mute(Duration),
}

impl AccountRecord {
    fn read(mut row: Row) -> Result<Self> {
        let until = |left: u64| {
            (left.cast_signed() > 0)
                .then(|| SystemTime::now().checked_add(Duration::from_millis(left)))?
        };
        Ok(Self {
            id: EntityUuid(row.uuid()?),
            name: row.text()?,
            password_hash: row.maybe_text()?,
            is_operator: row.int()? != 0,
            banned_until: until(row.int()?),
            muted_until: until(row.int()?),
        })
    }
}

fn find(sql: &mut dyn Connection, filter: &str, value: Value) -> Result<Option<AccountRecord>> {
    sql.first(&format!("SELECT {COLUMNS} FROM accounts WHERE {filter}"), &[value])?
        .map(AccountRecord::read)
        .transpose()
}

pub(crate) fn by_name(sql: &mut dyn Connection, name: &str) -> Result<Option<AccountRecord>> {
    find(sql, "folded_name = $1", Value::Text(fold_name(name)))
}

pub(crate) fn insert(
    sql: &mut dyn Connection,
    id: Uuid,
    name: &str,
    password_hash: Option<&str>,
) -> Result<AccountRecord> {
    let statement = format!(
        "INSERT INTO accounts (id, name, folded_name, password_hash) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING RETURNING {COLUMNS}"
    );
    let row = sql.first(&statement, values![id, name, &fold_name(name), password_hash])?;
    AccountRecord::read(
        row.ok_or_else(|| StoreError::Taken(format!("an account called {name:?}")))?,
    )
}

impl Store {
    /// Adds an account with this id and no password, unless the id or the name is taken.
    #[doc(hidden)]
    pub fn ensure_account(&mut self, id: EntityUuid, name: &str) -> Result {
        match self.sql(|sql| insert(sql, id.0, name, None)) {
            Err(StoreError::Taken(_)) => Ok(()),
            added => added.map(drop),
        }
    }

    /// Creates an account, unless the name is taken in any letter case or looks like a name that is. Use
    /// `tickrealm_online::hash_password` to make the hash.
    pub fn create_account(
        &mut self,
        name: &str,
        password_hash: Option<&str>,
    ) -> Result<AccountRecord> {
        self.transaction(Access::Write, |sql| {
            let account = insert(sql, Uuid::new_v4(), name, password_hash)?;
            match confusables::register(sql, account.id.0, name)? {
                Some(lookalike) => Err(StoreError::Invalid(format!(
                    "the name {name:?} looks too like {lookalike:?}, which is taken"
                ))),
                None => Ok(account),
            }
        })
    }

    /// The name of an account that looks the same as `name`, if any.
    #[doc(hidden)]
    pub fn lookalike_of(&mut self, name: &str) -> Result<Option<String>> {
        self.sql(|sql| confusables::find(sql, name, Uuid::nil()))
    }

    /// The account called `name`, in any letter case.
    pub fn account(&mut self, name: &str) -> Result<Option<AccountRecord>> {
        self.sql(|sql| by_name(sql, name))
    }

    /// The account whose token has this hash, unless the token has expired.
    #[doc(hidden)]
    pub fn account_by_token(&mut self, hash: &str) -> Result<Option<AccountRecord>> {
        self.sql(|sql| {
            find(
                sql,
                "id = (SELECT account FROM tokens WHERE hash = $1 AND expires > {now})",
                hash.into(),
            )
        })
    }

    /// Makes the token with this hash unusable.
    #[doc(hidden)]
    pub fn revoke_token(&mut self, hash: &str) -> Result {
        self.sql(|sql| sql.run("DELETE FROM tokens WHERE hash = $1", values![hash]).map(drop))
    }

    /// The accounts whose characters are in the world called `world`.
    #[doc(hidden)]
    pub fn accounts_in(&mut self, world: &str) -> Result<Vec<AccountRecord>> {
        let statement = format!(
            "SELECT {COLUMNS} FROM characters JOIN accounts ON id = account WHERE world = $1"
        );
        self.sql(|sql| {
            sql.run(&statement, values![world])?.into_iter().map(AccountRecord::read).collect()
        })
    }

    /// Changes the account called `name`, and returns the updated record.
    ///
    /// Running servers are not notified. Use `tickrealm_online::change_account` to notify them too.
    pub fn change_account(&mut self, name: &str, change: AccountChange) -> Result<AccountRecord> {
        let (assignment, value, revokes) = match change {
            AccountChange::PasswordHash(hash) => ("password_hash = $2", Value::Text(hash), true),
            AccountChange::Operator(is_operator) => {
                ("is_operator = $2", Value::Int(is_operator.into()), false)
            }
            AccountChange::Ban(time) => ("banned_until = {now} + $2", time.into(), !time.is_zero()),
            AccountChange::Mute(time) => ("muted_until = {now} + $2", time.into(), false),
        };
        self.transaction(Access::Write, |sql| {
            let row = sql.first(
                &format!(
                    "UPDATE accounts SET {assignment} WHERE folded_name = $1 RETURNING {COLUMNS}"
                ),
                &[Value::Text(fold_name(name)), value],
            )?;
            let account = AccountRecord::read(
                row.ok_or_else(|| StoreError::Missing(format!("account called {name:?}")))?,
            )?;
            if revokes {
                sql.run("DELETE FROM tokens WHERE account = $1", values![account.id.0])?;
            }
            Ok(account)
        })
    }

    /// Adds a login token for `account` that expires after `lifetime`. Only an account's 16 newest tokens are kept.
    ///
    /// Returns false and adds nothing if the account was banned or given a new password after `account` was read.
    #[doc(hidden)]
    pub fn add_token(
        &mut self,
        account: &AccountRecord,
        hash: &str,
        lifetime: Duration,
    ) -> Result<bool> {
        self.transaction(Access::Write, |sql| {
            let now = find(sql, "id = $1 {lock}", account.id.0.into())?;
            if now.is_none_or(|now| now.password_hash != account.password_hash || now.banned_until.is_some()) {
                return Ok(false);
            }
            let newest = "SELECT hash FROM tokens WHERE account = $1 AND expires > {now} ORDER BY expires DESC LIMIT $2";
            sql.run(&format!("DELETE FROM tokens WHERE account = $1 AND hash NOT IN ({newest})"), values![account.id.0, MAX_TOKENS - 1])?;
            sql.run("INSERT INTO tokens VALUES ($1, $2, {now} + $3)", values![hash, account.id.0, lifetime])?;
            Ok(true)
        })
    }
}
