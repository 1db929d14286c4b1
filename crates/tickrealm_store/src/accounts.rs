//! Accounts and their login tokens. Callers hash passwords and tokens before passing them in.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;
use uuid::Uuid;

use web_time::SystemTime;

use crate::{
    Result, Store, StoreError, confusables,
    sql::{Access, Connection, Row, Value, values},
};

const COLUMNS: &str = "id, name, password_hash, is_operator, banned_until - {now}, muted_until - {now}, role, warning, must_rename";
const MAX_TOKENS: i64 = 16;

/// What a member of staff may do. Each role may do all that those before it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum StaffRole {
    /// Looks things up, deals with reports, and warns, mutes, bans and renames players.
    Moderator,
    /// Mends characters too.
    Support,
    /// Does everything, and may run commands in the game.
    Operator,
}

impl StaffRole {
    /// All of them, lowest first.
    pub const ALL: [Self; 3] = [Self::Moderator, Self::Support, Self::Operator];

    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        ["moderator", "support", "operator"][self as usize]
    }

    /// The role with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.name() == name)
    }
}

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
    /// Its role, if it is a member of staff.
    pub role: Option<StaffRole>,
    /// A moderator's warning that its player has yet to acknowledge.
    pub warning: Option<String>,
    /// Whether its player is asked to choose a new name.
    pub must_rename: bool,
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
    /// Gives it a role, or takes its role away.
    Role(Option<StaffRole>),
    /// Gives it a warning, or takes that away.
    Warning(Option<String>),
    /// Gives it another name. The old one still logs in, and nobody else can take it.
    Rename {
        /// The new name, which must be fit for an account.
        name: String,
        /// Whether its player is then asked to choose another.
        is_temporary: bool,
    },
}

impl AccountRecord {
    fn read(mut row: Row) -> Result<Self> {
        let until = |left: u64| {
            (left.cast_signed() > 0)
                .then(|| SystemTime::now().checked_add(Duration::from_millis(left)))?
        };
        let mut account = Self {
            id: EntityUuid(row.uuid()?),
            name: row.text()?,
            password_hash: row.maybe_text()?,
            is_operator: row.int()? != 0,
            banned_until: until(row.int()?),
            muted_until: until(row.int()?),
            role: row.maybe_text()?.and_then(|it| StaffRole::named(&it)),
            warning: row.maybe_text()?,
            must_rename: row.int()? != 0,
        };
        account.role = account.role.max(account.is_operator.then_some(StaffRole::Operator));
        Ok(account)
    }
}

fn find(sql: &mut dyn Connection, filter: &str, value: Value) -> Result<Option<AccountRecord>> {
    sql.first(&format!("SELECT {COLUMNS} FROM accounts WHERE {filter}"), &[value])?
        .map(AccountRecord::read)
        .transpose()
}

pub(crate) fn by_name(sql: &mut dyn Connection, name: &str) -> Result<Option<AccountRecord>> {
    let filter =
        "folded_name = $1 OR id = (SELECT account FROM former_names f WHERE f.folded_name = $1)";
    find(sql, filter, Value::Text(fold_name(name)))
}

fn too_alike(name: &str, lookalike: &str) -> StoreError {
    StoreError::Invalid(format!("the name {name:?} looks too like {lookalike:?}, which is taken"))
}

fn rename(sql: &mut dyn Connection, old: &AccountRecord, name: &str) -> Result {
    let (id, folded) = (old.id.0, fold_name(name));
    if by_name(sql, name)?.is_some_and(|it| it.id != old.id) {
        return Err(StoreError::Taken(format!("an account called {name:?}")));
    }
    confusables::register(sql, id, name)?.map_or(Ok(()), |other| Err(too_alike(name, &other)))?;
    sql.run(
        "INSERT INTO former_names VALUES ($1, $2) ON CONFLICT DO NOTHING",
        values![&fold_name(&old.name), id],
    )?;
    sql.run("DELETE FROM former_names WHERE folded_name = $1", values![&folded])?;
    sql.run(
        "UPDATE accounts SET name = $2, folded_name = $3 WHERE id = $1",
        values![id, name, &folded],
    )
    .map(drop)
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
                Some(lookalike) => Err(too_alike(name, &lookalike)),
                None => Ok(account),
            }
        })
    }

    /// The name of an account that looks the same as `name`, if any.
    #[doc(hidden)]
    pub fn lookalike_of(&mut self, name: &str) -> Result<Option<String>> {
        self.sql(|sql| confusables::find(sql, name, Uuid::nil()))
    }

    /// The account with this id.
    #[doc(hidden)]
    pub fn account_by_id(&mut self, id: EntityUuid) -> Result<Option<AccountRecord>> {
        self.sql(|sql| find(sql, "id = $1", id.0.into()))
    }

    /// Up to `most` accounts whose names have `part` in them, each with the running world that it is in. Those that are
    /// in one come first.
    #[doc(hidden)]
    pub fn find_accounts(
        &mut self,
        part: &str,
        most: u32,
    ) -> Result<Vec<(AccountRecord, Option<String>)>> {
        let statement = format!(
            "SELECT live.world, {COLUMNS} FROM accounts LEFT JOIN (SELECT account, min(world) AS world FROM characters
             WHERE world IN (SELECT name FROM worlds WHERE holder IS NOT NULL AND lease_until >= {{now}}) GROUP BY account) AS live
             ON account = id WHERE length(replace(folded_name, $1, '')) < length(folded_name) OR $1 = ''
             OR id IN (SELECT f.account FROM former_names f WHERE length(replace(f.folded_name, $1, '')) < length(f.folded_name))
             ORDER BY live.world IS NULL, folded_name LIMIT $2"
        );
        let read = |mut row: Row| {
            row.maybe_text().and_then(|world| Ok((AccountRecord::read(row)?, world)))
        };
        self.sql(|sql| sql.run(&statement, values![&fold_name(part), u64::from(most)]))?
            .into_iter()
            .map(read)
            .collect()
    }

    /// The names that an account has had before, in lower case.
    #[doc(hidden)]
    pub fn former_names(&mut self, id: EntityUuid) -> Result<Vec<String>> {
        let statement =
            "SELECT folded_name FROM former_names WHERE account = $1 ORDER BY folded_name";
        self.sql(|sql| sql.run(statement, values![id.0])?.iter_mut().map(Row::text).collect())
    }

    /// The account that is called `name` or once was, in any letter case.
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
        let (assignment, value, revokes) = match change.clone() {
            AccountChange::PasswordHash(hash) => ("password_hash = $2", Value::Text(hash), true),
            AccountChange::Operator(is_operator) => {
                ("is_operator = $2, role = NULL", is_operator.into(), false)
            }
            AccountChange::Role(Some(StaffRole::Operator)) => {
                ("is_operator = $2, role = NULL", true.into(), false)
            }
            AccountChange::Role(role) => {
                ("is_operator = 0, role = $2", role.map(StaffRole::name).into(), false)
            }
            AccountChange::Warning(text) => ("warning = $2", text.as_ref().into(), false),
            AccountChange::Rename { is_temporary, .. } => {
                ("must_rename = $2", is_temporary.into(), false)
            }
            AccountChange::Ban(time) => ("banned_until = {now} + $2", time.into(), !time.is_zero()),
            AccountChange::Mute(time) => ("muted_until = {now} + $2", time.into(), false),
        };
        self.transaction(Access::Write, |sql| {
            let missing = || StoreError::Missing(format!("account called {name:?}"));
            let old = by_name(sql, name)?.ok_or_else(missing)?;
            if let AccountChange::Rename { name, .. } = &change {
                rename(sql, &old, name)?;
            }
            let statement =
                format!("UPDATE accounts SET {assignment} WHERE id = $1 RETURNING {COLUMNS}");
            let account = AccountRecord::read(
                sql.first(&statement, &[old.id.0.into(), value])?.ok_or_else(missing)?,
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
