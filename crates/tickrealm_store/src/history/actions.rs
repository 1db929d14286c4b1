//! The table `actions`: what operators have done.

use tickrealm_core::{prelude::*, wire::ParcelRow};
use uuid::Uuid;

use super::Stamp;
use crate::{
    Result, Store, StoreError, WorldRecord, accounts,
    realm::SqlRows,
    sql::{Access, Connection, Row, Value, values},
};

const COLUMNS: &str = "id, at, author, account, (SELECT name FROM accounts WHERE accounts.id = a.account), realm, what, reason,
    succeeded, outcome, undo, (SELECT max(id) FROM actions WHERE undoes = a.id AND succeeded = 1)";
const MAX_OUTCOME_CHARS: usize = 500;

/// Something that an operator is doing.
#[derive(Clone, Debug, Default)]
pub struct NewAction {
    /// It is unique, so an action that is sent twice happens once.
    pub id: String,
    /// Who.
    pub author: String,
    /// To whom.
    pub account: Option<EntityUuid>,
    /// What, in words.
    pub what: String,
    /// Why.
    pub reason: String,
    /// The id of the action that it undoes.
    pub undoes: Option<String>,
}

/// A row of the table.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "most are those of `NewAction`")]
pub struct ActionRecord {
    pub id: String,
    pub at: Stamp,
    pub author: String,
    pub account: Option<EntityUuid>,
    pub player: Option<String>,
    pub realm: Option<String>,
    pub what: String,
    pub reason: String,
    /// `None` while a world has yet to answer.
    pub succeeded: Option<bool>,
    pub outcome: Option<String>,
    pub undo: Option<String>,
    pub undone_by: Option<String>,
}

/// The kind, version and text of a parcel for a world.
pub type WorldParcel = (String, u32, String);

fn read(mut row: Row) -> Result<ActionRecord> {
    Ok(ActionRecord {
        id: row.text()?,
        at: Stamp(row.int()?),
        author: row.text()?,
        account: row.maybe_uuid()?.map(EntityUuid),
        player: row.maybe_text()?,
        realm: row.maybe_text()?,
        what: row.text()?,
        reason: row.text()?,
        succeeded: row.maybe_int()?.map(|it| it != 0),
        outcome: row.maybe_text()?,
        undo: row.maybe_text()?,
        undone_by: row.maybe_text()?,
    })
}

/// Returns false if there is one with that id already.
fn insert(
    sql: &mut dyn Connection,
    at: Stamp,
    action: &NewAction,
    realm: Option<&str>,
) -> Result<bool> {
    let NewAction { id, author, account, what, reason, undoes } = action;
    let statement = "INSERT INTO actions VALUES ($1, $2, $3, $4, $5, $6, $7, NULL, NULL, NULL, $8) ON CONFLICT DO NOTHING RETURNING 1";
    let row = values![id, at, author, account.map(|it| it.0), realm, what, reason, undoes.as_ref()];
    Ok(sql.first(statement, row)?.is_some())
}

pub(super) fn write_outcome(
    sql: &mut dyn Connection,
    at: Stamp,
    id: &str,
    outcome: &std::result::Result<String, String>,
    undo: Option<&str>,
) -> Result {
    let (Ok(text) | Err(text)) = outcome;
    let text =
        printable(&text.replace('\n', " ").chars().take(MAX_OUTCOME_CHARS).collect::<String>());
    let statement =
        "UPDATE actions SET at = $2, succeeded = $3, outcome = $4, undo = $5 WHERE id = $1";
    sql.run(statement, values![id, at, outcome.is_ok(), &text, undo]).map(drop)
}

/// A command is taken to be about the account that its first argument names.
pub(super) fn write_command(
    sql: &mut dyn Connection,
    at: Stamp,
    author: &str,
    line: &str,
    reason: &str,
    outcome: &std::result::Result<String, String>,
) -> Result {
    let account = accounts::by_name(sql, line.split_whitespace().nth(1).unwrap_or_default())?;
    let action = NewAction {
        id: NewAction::new_id(),
        author: author.to_owned(),
        account: account.map(|it| it.id),
        what: line.to_owned(),
        reason: reason.to_owned(),
        undoes: None,
    };
    insert(sql, at, &action, None)?;
    write_outcome(sql, at, &action.id, outcome, None)
}

pub(crate) fn post_to_world(
    sql: &mut dyn Connection,
    world: &WorldRecord,
    (kind, version, data): WorldParcel,
) -> Result {
    use tickrealm_core::wire::RealmRows;
    let mut rows = SqlRows::lock(sql, world)?;
    let number = rows.next_number();
    rows.post(ParcelRow { number, recipient: None, kind, version, data });
    rows.finish().map(drop)
}

impl NewAction {
    /// A random id that is short enough to type.
    pub fn new_id() -> String {
        Uuid::new_v4().simple().to_string()[..12].to_owned()
    }
}

impl Store {
    /// Records that `action` has begun. Returns false if it has been recorded before.
    #[doc(hidden)]
    pub fn begin_action(&mut self, action: &NewAction) -> Result<bool> {
        self.sql(|sql| insert(sql, Stamp::now(), action, None))
    }

    /// Records how it ended.
    #[doc(hidden)]
    pub fn end_action(
        &mut self,
        id: &str,
        outcome: &std::result::Result<String, String>,
    ) -> Result {
        self.sql(|sql| write_outcome(sql, Stamp::now(), id, outcome, None))
    }

    /// Records `action`, and sends `parcel` to the world that is to carry it out, unless that has been done before. It is
    /// refused if what it undoes has been undone, or an attempt to was begun after `live_since`.
    #[doc(hidden)]
    pub fn send_action(
        &mut self,
        action: &NewAction,
        world: &WorldRecord,
        parcel: WorldParcel,
        live_since: Stamp,
    ) -> Result {
        self.transaction(Access::Write, |sql| {
            if !insert(sql, Stamp::now(), action, Some(&world.realm))? {
                return Ok(());
            }
            // This takes the realm's lock, so two attempts cannot both pass the check below.
            post_to_world(sql, world, parcel)?;
            let other = "SELECT 1 FROM actions WHERE undoes = $1 AND id <> $2 AND (succeeded = 1 OR (succeeded IS NULL AND at > $3))";
            match sql.first(other, values![action.undoes.as_ref(), &action.id, live_since])? {
                Some(_) => Err(StoreError::Invalid("that has been undone already".to_owned())),
                None => Ok(()),
            }
        })
    }

    /// The action with this id.
    #[doc(hidden)]
    pub fn find_action(&mut self, id: &str) -> Result<Option<ActionRecord>> {
        let statement = format!("SELECT {COLUMNS} FROM actions a WHERE id = $1");
        self.sql(|sql| sql.first(&statement, values![id]))?.map(read).transpose()
    }

    /// The latest `most` actions that are older than `before`, of all or about one account.
    #[doc(hidden)]
    pub fn actions(
        &mut self,
        account: Option<EntityUuid>,
        before: Stamp,
        most: u32,
    ) -> Result<Vec<ActionRecord>> {
        let mut values = values![before, u64::from(most)].to_vec();
        values.extend(account.map(|it| Value::from(it.0)));
        let about = if account.is_some() { "AND account = $3" } else { "" };
        let statement = format!(
            "SELECT {COLUMNS} FROM actions a WHERE at < $1 {about} ORDER BY at DESC LIMIT $2"
        );
        self.sql(|sql| sql.run(&statement, &values))?.into_iter().map(read).collect()
    }
}
