//! What operators look up: moves of items, earlier states of characters, reports, and their own actions.

mod actions;
mod moves;
mod readings;
mod reports;
mod snapshots;
mod stamp;

use std::time::Duration;

use tickrealm_core::wire::HistoryEntry;

pub(crate) use self::snapshots::SnapshotSchedule;
pub(crate) use self::{actions::post_to_world, snapshots::take as take_snapshot};
pub use self::{
    actions::{ActionRecord, NewAction, WorldParcel},
    moves::{MoveFilter, MovePlace, MoveRecord},
    readings::Reading,
    reports::{ReportRecord, ReportedLine},
    snapshots::StoredCharacter,
    stamp::{Stamp, thin_out},
};
use crate::{
    Result, Store, WorldRecord,
    sql::{Connection, values},
};

/// Rows are deleted in transactions of this many, so that no commit waits long.
const DELETED_AT_ONCE: u64 = 2_000;

/// Writes the entries of one commit, each with its time. `clock` is the world's latest stamp.
pub(crate) fn write<'a>(
    sql: &mut dyn Connection,
    world: &WorldRecord,
    clock: &mut Stamp,
    entries: impl IntoIterator<Item = &'a (u64, HistoryEntry)>,
) -> Result {
    let mut moved = Vec::new();
    for (second, entry) in entries {
        let at = clock.advance(*second, world.id);
        match entry {
            HistoryEntry::Move(it) => moved.push((at, it)),
            HistoryEntry::Command { author, line, reason, outcome } => {
                actions::write_command(sql, at, author, line, reason, outcome)?
            }
            HistoryEntry::Outcome { action, outcome, undo } => {
                actions::write_outcome(sql, at, action, outcome, undo.as_deref())?
            }
            HistoryEntry::Report { id, reporter, accused, offence, comment } => {
                let about = values![id, at, &world.name, reporter.0, *offence, comment];
                reports::write_report(sql, about, accused)?
            }
            HistoryEntry::ReportedLine { report, time, speaker, channel, text } => {
                // Their stamps keep the order, and must still show when they were said.
                let said =
                    Stamp(Stamp::at_second(*time).0 + at.0 - Stamp::at_second(at.second()).0);
                let line = values![report, said, speaker.0, channel, text];
                sql.run("INSERT INTO reported_lines VALUES ($1, $2, $3, $4, $5)", line)?;
            }
        }
    }
    moves::write(sql, world, &moved)
}

impl Store {
    /// Deletes the moves that are older than `age` or not among the newest `most`, and the snapshots of their time.
    /// Reports that are closed, and operators' actions, are deleted once they are older than `audit_age`.
    #[doc(hidden)]
    pub fn prune_history(&mut self, age: Duration, most: u64, audit_age: Duration) -> Result {
        let (oldest, oldest_audit) = (Stamp::now().before(age), Stamp::now().before(audit_age));
        let surplus = "SELECT at FROM moves ORDER BY at DESC LIMIT 1 OFFSET $1";
        let surplus = self.sql(|sql| sql.first(surplus, values![most.min(Stamp::END.0)]))?;
        let surplus = surplus.map(|mut row| row.int()).transpose()?.map(Stamp).unwrap_or_default();
        // A rollback's preview needs all the moves since its snapshot.
        self.delete_up_to("snapshots", oldest.max(surplus))?;
        self.delete_up_to("moves", oldest.max(surplus))?;
        self.delete_up_to("actions", oldest_audit)?;
        self.sql(|sql| reports::prune(sql, oldest_audit))
    }

    fn delete_up_to(&mut self, table: &str, last: Stamp) -> Result {
        let batch = format!(
            "SELECT max(at) FROM (SELECT at FROM {table} WHERE at <= $1 ORDER BY at LIMIT $2) AS old"
        );
        while let Some(mut row) =
            self.sql(|sql| sql.first(&batch, values![last, DELETED_AT_ONCE]))?
            && let Some(end) = row.maybe_int()?
        {
            self.sql(|sql| sql.run(&format!("DELETE FROM {table} WHERE at <= $1"), values![end]))?;
            // SQLite keeps no queue of writers, so a world that waits must be given a gap.
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(())
    }
}
