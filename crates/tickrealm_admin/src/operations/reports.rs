//! The queue of players' reports.

use serde::{Deserialize, Serialize};
use tickrealm_store::{
    StaffRole,
    wire::{ReportRecord, ReportedLine},
};

use super::{Done, Operation, STAFF, Show, row_limit};
use crate::{
    Result, Staff, refuse,
    staff::typed,
    table::{Cell, Table},
    time::Time,
};

/// Lists the reports that wait, oldest first
#[derive(clap::Args, Deserialize)]
pub struct Reports {
    /// Lists those that have been dealt with instead, latest first
    #[arg(long)]
    #[serde(default)]
    closed: bool,
    /// How many, up to 10,000 [default: 100]
    #[arg(long)]
    limit: Option<u32>,
}

#[derive(Serialize)]
pub struct FoundReports {
    reports: Vec<Report>,
}

#[derive(Serialize)]
pub(crate) struct Report {
    pub(crate) id: String,
    time: Time,
    world: String,
    pub(crate) reporter: Option<String>,
    pub(crate) accused: Option<String>,
    offence: String,
    comment: String,
    pub(crate) closed_by: Option<String>,
    resolution: Option<String>,
}

impl From<ReportRecord> for Report {
    fn from(
        ReportRecord { id, at, world, reporter, accused, offence, comment, closed_by, resolution }: ReportRecord,
    ) -> Self {
        Self {
            id,
            time: at.into(),
            world,
            reporter,
            accused,
            offence,
            comment,
            closed_by,
            resolution,
        }
    }
}

impl Report {
    /// For a player to read. What staff write may name other players.
    pub(super) fn without_staff(self) -> Self {
        Self { closed_by: self.closed_by.map(|_| STAFF.to_owned()), resolution: None, ..self }
    }

    fn state(&self) -> Cell {
        let closed = self.closed_by.as_ref().zip(self.resolution.as_ref());
        closed.map_or(Cell::new("open"), |(by, why)| Cell::new(format!("closed by {by}: {why}")))
    }
}

impl Operation for Reports {
    const NEEDS: StaffRole = StaffRole::Moderator;
    type Output = FoundReports;

    fn run(self, staff: &mut Staff) -> Result<FoundReports> {
        let reports = staff.store.reports(self.closed, row_limit(self.limit, 100)?)?;
        Ok(FoundReports { reports: reports.into_iter().map(Report::from).collect() })
    }
}

pub(crate) fn table_of_reports(title: &str, reports: &[Report]) -> Table {
    let row = |it: &Report| {
        vec![
            Cell::new(it.time),
            Cell::player(it.reporter.as_deref()),
            Cell::player(it.accused.as_deref()),
            Cell::new(&it.offence),
            Cell::new(&it.comment),
            it.state(),
            Cell::new(&it.id),
            Cell::button("Read", "report", &[("report", &it.id)]),
        ]
    };
    Table::new(
        title,
        &["Time", "From", "About", "Offence", "Comment", "State", "Id"],
        reports.iter().map(row),
    )
}

impl Show for FoundReports {
    fn tables(&self) -> Vec<Table> {
        vec![table_of_reports("Reports", &self.reports)]
    }
}

/// Shows a report, with the chat that led up to it
#[derive(clap::Args, Deserialize)]
pub struct ShowReport {
    /// Its id
    report: String,
}

#[derive(Serialize)]
pub struct WholeReport {
    #[serde(flatten)]
    pub(crate) report: Report,
    pub(crate) chat: Vec<Line>,
}

#[derive(Serialize)]
pub(crate) struct Line {
    time: Time,
    pub(crate) speaker: String,
    channel: String,
    text: String,
}

impl WholeReport {
    /// Whoever was reported must not learn by whom. Private lines were said to the reporter, and so would tell.
    pub(super) fn hide_reporter(&mut self) {
        (self.report.reporter, self.report.comment) = (None, String::new());
        self.chat.retain(|it| it.channel != "private");
    }
}

pub(super) fn whole_report(staff: &mut Staff, id: &str) -> Result<WholeReport> {
    let Some((report, lines)) = staff.store.report(typed("an id", id)?)? else {
        return refuse(format!("there is no report {id:?}"));
    };
    let line = |ReportedLine { at, speaker, channel, text }| Line {
        time: at.into(),
        speaker,
        channel,
        text,
    };
    Ok(WholeReport { report: report.into(), chat: lines.into_iter().map(line).collect() })
}

impl Operation for ShowReport {
    const NEEDS: StaffRole = StaffRole::Moderator;
    type Output = WholeReport;

    fn run(self, staff: &mut Staff) -> Result<WholeReport> {
        whole_report(staff, &self.report)
    }
}

impl Show for WholeReport {
    fn tables(&self) -> Vec<Table> {
        let report = &self.report;
        let facts = [
            ("From", Cell::player(report.reporter.as_deref())),
            ("About", Cell::player(report.accused.as_deref())),
            ("Offence", Cell::new(&report.offence)),
            ("Comment", Cell::new(&report.comment)),
            ("When", Cell::new(format!("{}, in {}", report.time, report.world))),
            ("State", report.state()),
        ];
        let row = |it: &Line| {
            vec![
                Cell::new(it.time),
                Cell::new(&it.speaker),
                Cell::new(&it.channel),
                Cell::new(&it.text),
            ]
        };
        vec![
            Table::facts(format!("Report {}", report.id), facts),
            Table::new(
                "What the two had said",
                &["Time", "Speaker", "Channel", "Text"],
                self.chat.iter().map(row),
            ),
        ]
    }
}

/// Takes a report off the queue. The reason says how it was dealt with
#[derive(clap::Args, Deserialize)]
pub struct CloseReport {
    /// Its id
    report: String,
}

impl Operation for CloseReport {
    const NEEDS: StaffRole = StaffRole::Moderator;
    type Output = Done;

    fn run(self, staff: &mut Staff) -> Result<Done> {
        let Report { id, accused, .. } = whole_report(staff, &self.report)?.report;
        let accused = staff.account(&accused.unwrap_or_default())?;
        staff.act(Some(&accused), format!("close the report {id}"), |staff| {
            let reason = staff.reason().to_owned();
            match staff.store.close_report(&id, &staff.name, &reason)? {
                true => Ok("The report is closed.".to_owned()),
                false => refuse("that report has been closed already"),
            }
        })
    }
}
