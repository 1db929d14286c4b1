//! Players' reports of each other.

use std::time::Duration;

use tickrealm_core::prelude::*;

use super::Stamp;
use crate::{
    Result, Store, accounts,
    sql::{Connection, Row, Value, values},
};

/// One player's further reports are dropped while this many of theirs wait.
const MAX_OPEN: u64 = 50;
const COLUMNS: &str = "id, at, world, (SELECT name FROM accounts WHERE accounts.id = reporter),
    (SELECT name FROM accounts WHERE accounts.id = accused), offence, comment, closed_by, resolution";

/// A report, with the present names of both players.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "they are those of `HistoryEntry::Report`")]
pub struct ReportRecord {
    pub id: String,
    pub at: Stamp,
    pub world: String,
    pub reporter: Option<String>,
    pub accused: Option<String>,
    pub offence: String,
    pub comment: String,
    pub closed_by: Option<String>,
    pub resolution: Option<String>,
}

/// A line of chat that goes with a report.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "they are those of `HistoryEntry::ReportedLine`")]
pub struct ReportedLine {
    pub at: Stamp,
    pub speaker: String,
    pub channel: String,
    pub text: String,
}

/// `about` is its id, stamp, world, reporter, offence and comment.
pub(super) fn write_report(sql: &mut dyn Connection, about: &[Value], accused: &str) -> Result {
    let open = "SELECT count(*) FROM reports WHERE reporter = $1 AND closed_by IS NULL";
    let open = sql.first(open, &about[3..4])?.map_or(Ok(0), |mut it| it.int())?;
    if let Some(accused) = accounts::by_name(sql, accused)?.filter(|_| open < MAX_OPEN) {
        let statement = "INSERT INTO reports (id, at, world, reporter, offence, comment, accused) VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING";
        sql.run(statement, &[about, values![accused.id.0]].concat())?;
    }
    Ok(())
}

pub(super) fn prune(sql: &mut dyn Connection, oldest: Stamp) -> Result {
    sql.run("DELETE FROM reports WHERE at <= $1 AND closed_by IS NOT NULL", values![oldest])?;
    // Another world's lines may be written before their report is.
    let lines = "DELETE FROM reported_lines WHERE at < $1 AND NOT EXISTS (SELECT 1 FROM reports WHERE id = report)";
    sql.run(lines, values![Stamp::now().before(Duration::from_hours(1))]).map(drop)
}

fn read(mut row: Row) -> Result<ReportRecord> {
    Ok(ReportRecord {
        id: row.text()?,
        at: Stamp(row.int()?),
        world: row.text()?,
        reporter: row.maybe_text()?,
        accused: row.maybe_text()?,
        offence: row.text()?,
        comment: row.text()?,
        closed_by: row.maybe_text()?,
        resolution: row.maybe_text()?,
    })
}

impl Store {
    fn find_reports(&mut self, filter: &str, values: &[Value]) -> Result<Vec<ReportRecord>> {
        let statement = format!("SELECT {COLUMNS} FROM reports WHERE {filter}");
        self.sql(|sql| sql.run(&statement, values))?.into_iter().map(read).collect()
    }

    /// The `most` oldest reports that are open, or the latest that are closed.
    #[doc(hidden)]
    pub fn reports(&mut self, are_closed: bool, most: u32) -> Result<Vec<ReportRecord>> {
        let filter = match are_closed {
            true => "closed_by IS NOT NULL ORDER BY at DESC LIMIT $1",
            false => "closed_by IS NULL ORDER BY at LIMIT $1",
        };
        self.find_reports(filter, values![u64::from(most)])
    }

    /// The reports that `account` has made or been named in, latest first.
    #[doc(hidden)]
    pub fn reports_of(&mut self, account: EntityUuid) -> Result<Vec<ReportRecord>> {
        self.find_reports("reporter = $1 OR accused = $1 ORDER BY at DESC", values![account.0])
    }

    /// The report with this id, and its chat in order.
    #[doc(hidden)]
    pub fn report(&mut self, id: &str) -> Result<Option<(ReportRecord, Vec<ReportedLine>)>> {
        let statement = "SELECT at, name, channel, text FROM reported_lines JOIN accounts ON id = speaker WHERE report = $1 ORDER BY at";
        let line = |mut row: Row| {
            Ok(ReportedLine {
                at: Stamp(row.int()?),
                speaker: row.text()?,
                channel: row.text()?,
                text: row.text()?,
            })
        };
        let lines = self
            .sql(|sql| sql.run(statement, values![id]))?
            .into_iter()
            .map(line)
            .collect::<Result<_>>()?;
        Ok(self.find_reports("id = $1", values![id])?.pop().map(|it| (it, lines)))
    }

    /// Takes a report off the queue. Returns false if it is not on it.
    #[doc(hidden)]
    pub fn close_report(&mut self, id: &str, author: &str, resolution: &str) -> Result<bool> {
        let statement = "UPDATE reports SET closed_by = $2, resolution = $3 WHERE id = $1 AND closed_by IS NULL RETURNING 1";
        Ok(self.sql(|sql| sql.first(statement, values![id, author, resolution]))?.is_some())
    }
}
