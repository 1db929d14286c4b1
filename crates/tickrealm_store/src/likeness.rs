//! Keeps new accounts from passing for others, by Unicode's table of confusable characters.

use tickrealm_core::prelude::*;
use unicode_normalization::UnicodeNormalization;
use unicode_security::skeleton;
use uuid::Uuid;

use crate::{
    Result,
    sql::{Connection, values},
};

/// What `name` looks like as it is written, and in lower case. A letter may have a look-alike in only one case.
fn likenesses(name: &str) -> [String; 2] {
    let plain = |name: &str| fold_name(&skeleton(name).collect::<String>());
    // Twice, since a Cyrillic `М` is an `M`, whose lower case is in turn an `rn`.
    [name.nfkc().collect(), fold_name(name)].map(|it: String| plain(&plain(&it)))
}

/// Notes what an account's name looks like. It returns the name of another that looks the same, if there is one.
pub(crate) fn note(sql: &mut dyn Connection, account: Uuid, name: &str) -> Result<Option<String>> {
    let mut twin = None;
    for likeness in likenesses(name) {
        let row = values![&likeness, account];
        sql.run("INSERT INTO likenesses VALUES ($1, $2) ON CONFLICT DO NOTHING", row)?;
        let other = "SELECT name FROM likenesses JOIN accounts ON id = account WHERE likeness = $1 AND account <> $2";
        twin = twin.or(sql.first(other, row)?.map(|mut it| it.text()).transpose()?);
    }
    Ok(twin)
}

/// For accounts of format 1. Those that look alike already all stay.
pub(crate) fn note_all(sql: &mut dyn Connection) -> Result {
    for mut account in sql.run("SELECT id, name FROM accounts ORDER BY folded_name", &[])? {
        note(sql, account.uuid()?, &account.text()?)?;
    }
    Ok(())
}
