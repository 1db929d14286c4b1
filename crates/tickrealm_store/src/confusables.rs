//! Stops new accounts from impersonating others, using Unicode's table of confusable characters.

use tickrealm_core::prelude::*;
use unicode_normalization::UnicodeNormalization;
use unicode_security::skeleton;
use uuid::Uuid;

use crate::{
    Result,
    sql::{Connection, values},
};

/// The Unicode skeletons of `name` as written and in lower case. Names that look alike have the same skeleton. Both
/// forms are needed, since a letter may have a look-alike in only one case.
fn skeletons(name: &str) -> [String; 2] {
    let plain = |name: &str| fold_name(&skeleton(name).collect::<String>());
    // Twice, since a Cyrillic `М` is an `M`, whose lower case is in turn an `rn`.
    [name.nfkc().collect(), fold_name(name)].map(|it: String| plain(&plain(&it)))
}

/// Stores the skeletons of an account's name. Returns the name of another account that looks the same, if any.
pub(crate) fn register(
    sql: &mut dyn Connection,
    account: Uuid,
    name: &str,
) -> Result<Option<String>> {
    for likeness in skeletons(name) {
        let row = values![&likeness, account];
        sql.run("INSERT INTO likenesses VALUES ($1, $2) ON CONFLICT DO NOTHING", row)?;
    }
    find(sql, name, account)
}

/// The name of an account other than `except` that looks the same as `name`, if any.
pub(crate) fn find(sql: &mut dyn Connection, name: &str, except: Uuid) -> Result<Option<String>> {
    let other = "SELECT name FROM likenesses JOIN accounts ON id = account WHERE likeness = $1 AND account <> $2";
    for likeness in skeletons(name) {
        if let Some(mut row) = sql.first(other, values![&likeness, except])? {
            return Ok(Some(row.text()?));
        }
    }
    Ok(None)
}

/// Registers the accounts of a format 1 save. Existing accounts that look alike are all kept.
pub(crate) fn register_all(sql: &mut dyn Connection) -> Result {
    for mut account in sql.run("SELECT id, name FROM accounts ORDER BY folded_name", &[])? {
        register(sql, account.uuid()?, &account.text()?)?;
    }
    Ok(())
}
