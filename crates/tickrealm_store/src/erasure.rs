//! Finds and erases all that is held about one account.

use tickrealm_core::prelude::*;

use crate::{
    Result, Store, StoreError, WorldRecord,
    history::{StoredCharacter, WorldParcel, post_to_world},
    journal::Journal,
    sql::{Access, Connection, Row, values},
    worlds,
};

/// Rows that others still need lose the account. Those that are only about it go.
const ERASURES: [&str; 13] = [
    "DELETE FROM tokens WHERE account = $1",
    "DELETE FROM addresses WHERE account = $1",
    "DELETE FROM likenesses WHERE account = $1",
    "DELETE FROM former_names WHERE account = $1",
    "DELETE FROM characters WHERE account = $1",
    "DELETE FROM snapshots WHERE account = $1",
    "DELETE FROM moves WHERE giver = $1 AND (taker IS NULL OR taker = $1)",
    "DELETE FROM moves WHERE taker = $1 AND giver IS NULL",
    "UPDATE moves SET giver = NULL, source = 'erased account' WHERE giver = $1",
    "UPDATE moves SET taker = NULL, target = 'erased account' WHERE taker = $1",
    "DELETE FROM reported_lines WHERE speaker = $1 OR report IN (SELECT id FROM reports WHERE reporter = $1 OR accused = $1)",
    "DELETE FROM reports WHERE reporter = $1 OR accused = $1",
    "UPDATE actions SET account = NULL, what = 'about an erased account', reason = '', outcome = NULL, undo = NULL WHERE account = $1",
];

fn realms_of(sql: &mut dyn Connection, account: EntityUuid) -> Result<Vec<String>> {
    let statement = "SELECT realm FROM characters WHERE account = $1 ORDER BY realm {lock}";
    sql.run(statement, values![account.0])?.iter_mut().map(Row::text).collect()
}

/// A world of `realm`, which is a running one if there is any.
fn any_world(sql: &mut dyn Connection, realm: &str) -> Result<Option<WorldRecord>> {
    let statement = format!(
        "SELECT {} FROM worlds WHERE realm = $1 ORDER BY lease_until DESC, is_stopped, name LIMIT 1",
        worlds::COLUMNS
    );
    sql.first(&statement, values![realm])?.map(WorldRecord::read).transpose()
}

impl Store {
    /// The realms in which `account` has a character.
    #[doc(hidden)]
    pub fn realms_of(&mut self, account: EntityUuid) -> Result<Vec<String>> {
        self.sql(|sql| realms_of(sql, account))
    }

    /// The kind, key and RON of each record of `realm` that has the id of `account` in its key, or as its field `owner`.
    #[doc(hidden)]
    pub fn records_of(&mut self, realm: &str, account: EntityUuid) -> Result<Vec<[String; 3]>> {
        let statement = "SELECT kind, key, data FROM records WHERE realm = $1 AND (key LIKE $2 OR data LIKE $3) ORDER BY kind, key";
        let patterns = (format!("%{}%", account.0), format!("%owner:\"{}\"%", account.0));
        let mut rows =
            self.sql(|sql| sql.run(statement, values![realm, &patterns.0, &patterns.1]))?;
        rows.iter_mut().map(|row| Ok([row.text()?, row.text()?, row.text()?])).collect()
    }

    /// Sends `parcel` to one world of each realm in which `account` has a character.
    #[doc(hidden)]
    pub fn post_to_realms_of(&mut self, account: EntityUuid, parcel: &WorldParcel) -> Result {
        self.transaction(Access::Write, |sql| {
            for realm in realms_of(sql, account)? {
                any_world(sql, &realm)?
                    .map(|it| post_to_world(sql, &it, parcel.clone()))
                    .transpose()?;
            }
            Ok(())
        })
    }

    /// Erases an account that is in no running world. `farewell` is given each of its characters, and makes the parcel by
    /// which a world of that realm learns of it.
    #[doc(hidden)]
    pub fn erase_account(
        &mut self,
        account: EntityUuid,
        farewell: impl Fn(&StoredCharacter) -> Result<WorldParcel>,
    ) -> Result {
        self.transaction(Access::Write, |sql| {
            let name = sql.first("DELETE FROM accounts WHERE id = $1 RETURNING name", values![account.0])?;
            let name = name.ok_or_else(|| StoreError::Missing("such account".to_owned()))?.text()?;
            for realm in realms_of(sql, account)? {
                let Some(character) = StoredCharacter::read(sql, &realm, account.0)? else { continue };
                if let Some(world) = &character.world {
                    // Fencing a world that has stalled keeps it from writing the character again.
                    let fence = "UPDATE worlds SET holder = NULL WHERE name = $1 AND (holder IS NULL OR lease_until < {now}) RETURNING id";
                    let mut fenced = sql.first(fence, values![world])?.ok_or_else(|| StoreError::Elsewhere(world.clone()))?;
                    Journal { realm: &realm, world: fenced.uuid()? }.fold_character(sql, account.0)?;
                }
                sql.run("DELETE FROM state WHERE realm = $1 AND keeper = $2", values![&realm, account.0])?;
                sql.run("DELETE FROM parcels WHERE realm = $1 AND recipient = $2", values![&realm, account.0])?;
                any_world(sql, &realm)?.map(|it| post_to_world(sql, &it, farewell(&character)?)).transpose()?;
            }
            ERASURES.iter().try_for_each(|it| sql.run(it, values![account.0]).map(drop))?;
            // With SQLite, announcements stay until a server reads them.
            let patterns = (format!("%{}%", account.0), format!("%\"{name}\"%"));
            sql.run("DELETE FROM news WHERE text LIKE $1 OR text LIKE $2", values![&patterns.0, &patterns.1])?;
            sql.run("UPDATE actions SET author = 'an erased account' WHERE author = $1", values![&name])?;
            sql.run("UPDATE reports SET closed_by = 'an erased account' WHERE closed_by = $1", values![&name]).map(drop)
        })
    }
}
