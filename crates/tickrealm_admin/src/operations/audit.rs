//! What staff have done.

use serde::{Deserialize, Serialize};
use tickrealm_store::{
    StaffRole,
    wire::{ActionRecord, Stamp},
};

use super::{Operation, STAFF, Show, repairs::is_overdue, row_limit};
use crate::{
    Result, Staff,
    table::{Cell, Table},
    time::{Time, parse_time, stamp_text},
};

/// Lists what staff have done, latest first
#[derive(clap::Args, Deserialize)]
pub struct Actions {
    /// Only what was done about this player
    #[arg(long)]
    player: Option<String>,
    /// Up to this time
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// How many, up to 10,000 [default: 100]
    #[arg(long)]
    limit: Option<u32>,
}

#[derive(Serialize)]
pub struct FoundActions {
    actions: Vec<Action>,
    pub(crate) next: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct Action {
    id: String,
    time: Time,
    author: String,
    player: Option<String>,
    what: String,
    reason: String,
    /// `None` while it is under way.
    succeeded: Option<bool>,
    outcome: Option<String>,
    can_be_undone: bool,
    undone_by: Option<String>,
}

impl From<ActionRecord> for Action {
    fn from(record: ActionRecord) -> Self {
        let is_lost = is_overdue(&record) && record.realm.is_some();
        let ActionRecord {
            id,
            at,
            author,
            player,
            what,
            reason,
            succeeded,
            outcome,
            undo,
            undone_by,
            ..
        } = record;
        Self {
            can_be_undone: undo.is_some() && undone_by.is_none(),
            succeeded: succeeded.or(is_lost.then_some(false)),
            outcome: outcome.or(is_lost.then(|| "No world answered.".to_owned())),
            id,
            time: at.into(),
            author,
            player,
            what,
            reason,
            undone_by,
        }
    }
}

impl Action {
    /// For a player to read. A reason may name whoever reported them.
    pub(super) fn without_staff(self) -> Self {
        Self { author: STAFF.to_owned(), reason: String::new(), ..self }
    }
}

impl Operation for Actions {
    const NEEDS: StaffRole = StaffRole::Moderator;
    type Output = FoundActions;

    fn run(self, staff: &mut Staff) -> Result<FoundActions> {
        let account = self.player.map(|it| staff.account(&it)).transpose()?.map(|it| it.id);
        let before = self
            .until
            .as_deref()
            .map(parse_time)
            .transpose()?
            .map_or(Stamp::END, |it| Stamp(it.1.0.saturating_add(1)));
        let most = row_limit(self.limit, 100)?;
        let actions = staff.store.actions(account, before, most)?;
        let next = actions.get(most as usize - 1).map(|last| stamp_text(Stamp(last.at.0 - 1)));
        Ok(FoundActions { actions: actions.into_iter().map(Action::from).collect(), next })
    }
}

pub(crate) fn table_of_actions(title: &str, actions: &[Action]) -> Table {
    let row = |it: &Action| {
        let outcome = match (&it.undone_by, it.succeeded, it.outcome.as_deref().unwrap_or_default())
        {
            (Some(other), ..) => format!("Undone by {other}."),
            (_, None, _) => "Under way, or cut short.".to_owned(),
            (_, Some(false), why) => format!("Failed: {why}"),
            (_, Some(true), outcome) => outcome.to_owned(),
        };
        let mut row = vec![
            Cell::new(it.time),
            Cell::new(&it.author),
            Cell::player(it.player.as_deref()),
            Cell::new(&it.what),
            Cell::new(&it.reason),
            Cell::new(outcome).alarming_if(it.succeeded == Some(false)),
            Cell::new(&it.id),
        ];
        row.extend(it.can_be_undone.then(|| Cell::button("Undo", "undo", &[("action", &it.id)])));
        row
    };
    Table::new(
        title,
        &["Time", "By", "Player", "What", "Reason", "Outcome", "Id"],
        actions.iter().map(row),
    )
}

impl Show for FoundActions {
    fn tables(&self) -> Vec<Table> {
        vec![table_of_actions("What staff have done", &self.actions)]
    }
}
