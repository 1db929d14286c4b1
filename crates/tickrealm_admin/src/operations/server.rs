//! The state of the servers, and what is done to all of them.

use std::{path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};
use tickrealm_store::{StaffRole, WorldRecord, WorldStatus};

use super::{Done, MAX_ROWS, Operation, Show};
use crate::{
    Result, Staff,
    backups::{self, Attempt},
    monitor::{self, Minute},
    refuse, restart,
    staff::typed,
    table::{Cell, Table},
    time::{Time, parse_span},
};

/// A world's figures are those of this many seconds.
const RECENT_SECONDS: u64 = 300;
/// A world that has a server and has not been measured for this long is in trouble.
const SILENT_SECONDS: u64 = 20;
const LONGEST_COUNTDOWN: Duration = Duration::from_hours(24);

/// Shows the worlds and their health, the last backup, and how many reports wait
#[derive(clap::Args, Deserialize)]
pub struct Status {}

#[derive(Serialize)]
pub struct ServerStatus {
    worlds: Vec<WorldSummary>,
    open_reports: usize,
    last_backup: Option<Time>,
    /// Why the latest backup has failed.
    backup_error: Option<String>,
    restart_at: Option<Time>,
}

#[derive(Serialize)]
struct WorldSummary {
    name: String,
    state: &'static str,
    server: Option<String>,
    players: u64,
    tick: u64,
    tick_milliseconds: Option<f64>,
    late_ticks: u64,
    reloads: u64,
}

impl WorldSummary {
    fn new(world: WorldRecord, minutes: &[(String, Minute)], is_abandoned: bool) -> Self {
        let own: Vec<_> = minutes.iter().filter(|it| it.0 == world.name).map(|it| &it.1).collect();
        let latest =
            own.last().filter(|it| it.seen + SILENT_SECONDS >= Time::now().0 && world.is_live);
        let (ticks, seconds) =
            own.iter().fold((0, 0.0), |sum, it| (sum.0 + it.ticks, sum.1 + it.tick_seconds));
        let state = match (world.is_live, latest) {
            (false, _) if is_abandoned => "down",
            (false, _) => "stopped",
            (true, None) => "not answering",
            _ if world.status == WorldStatus::Paused => "paused",
            _ => "running",
        };
        Self {
            state,
            players: latest.map_or(0, |it| it.players),
            tick_milliseconds: (ticks > 0).then(|| 1_000.0 * seconds / ticks as f64),
            late_ticks: own.iter().map(|it| it.late_ticks).sum(),
            reloads: own.iter().map(|it| it.reloads).sum(),
            name: world.name,
            server: world.server,
            tick: world.tick,
        }
    }
}

/// Latest first.
fn attempts(staff: &mut Staff) -> Result<Vec<(Time, Attempt)>> {
    let readings = staff.store.readings(backups::READING, 0)?.into_iter().rev();
    Ok(readings
        .filter_map(|it| Some((Time(it.second), serde_json::from_str(&it.data).ok()?)))
        .collect())
}

impl Operation for Status {
    const NEEDS: StaffRole = StaffRole::Moderator;
    type Output = ServerStatus;

    fn run(self, staff: &mut Staff) -> Result<ServerStatus> {
        let (attempts, newest_file, now) =
            (attempts(staff)?, staff.backups.files().first().map(|it| it.0), Time::now());
        let store = &mut *staff.store;
        let (minutes, abandoned) =
            (monitor::minutes(store, now.0 - RECENT_SECONDS)?, store.abandoned_worlds()?);
        let summary = |world: WorldRecord| {
            WorldSummary::new(world.clone(), &minutes, abandoned.contains(&world.name))
        };
        Ok(ServerStatus {
            worlds: store
                .worlds()?
                .into_iter()
                .filter(|it| it.status != WorldStatus::Saved)
                .map(summary)
                .collect(),
            open_reports: store.reports(false, MAX_ROWS)?.len(),
            last_backup: attempts
                .iter()
                .find(|it| it.1.error.is_none())
                .map(|it| it.0)
                .max(newest_file),
            backup_error: attempts.into_iter().next().and_then(|it| it.1.error),
            restart_at: restart::planned(store)?.map(|it| it.1).filter(|it| *it > now),
        })
    }
}

impl Show for ServerStatus {
    fn tables(&self) -> Vec<Table> {
        let row = |it: &WorldSummary| {
            vec![
                Cell::new(&it.name),
                Cell::new(it.state).alarming_if(["down", "not answering"].contains(&it.state)),
                Cell::new(it.players),
                Cell::maybe(it.tick_milliseconds.map(|it| format!("{it:.1} ms"))),
                Cell::new(it.late_ticks).alarming_if(it.late_ticks > 0),
                Cell::new(it.reloads).alarming_if(it.reloads > 0),
                Cell::maybe(it.server.as_ref()),
            ]
        };
        let facts = [
            ("Open reports", Cell::new(self.open_reports).linked_to("reports", &[])),
            ("Last backup", self.last_backup.map_or(Cell::new("none yet"), Cell::new)),
            ("The latest backup failed", Cell::maybe(self.backup_error.as_ref()).alarming_if(true)),
            ("Restart at", Cell::maybe(self.restart_at).alarming_if(true)),
            ("Time now", Cell::new(format!("{} UTC", Time::now()))),
        ];
        let head = &["World", "State", "Players", "Mean tick", "Late ticks", "Reloads", "Server"];
        vec![
            Table::new("Worlds, over the last five minutes", head, self.worlds.iter().map(row)),
            Table::facts("Server", facts),
        ]
    }
}

fn check_is_running(staff: &mut Staff) -> Result {
    if staff.store.worlds()?.iter().any(|it| it.is_live) {
        Ok(())
    } else {
        refuse("no world is running")
    }
}

/// Tells everyone in every world
#[derive(clap::Args, Deserialize)]
pub struct Announce {
    text: String,
}

impl Operation for Announce {
    const NEEDS: StaffRole = StaffRole::Support;
    type Output = Done;

    fn run(self, staff: &mut Staff) -> Result<Done> {
        let text = typed("an announcement", &self.text)?;
        check_is_running(staff)?;
        staff.act(None, format!("announce: {text}"), |staff| {
            tickrealm_host::announce(staff.store, text)?;
            Ok("It is announced.".to_owned())
        })
    }
}

/// Restarts the servers after a countdown that players see
#[derive(clap::Args, Deserialize)]
pub struct Restart {
    /// Such as `30s` or `5m`, up to a day. `cancel` calls it off
    after: String,
}

impl Operation for Restart {
    const NEEDS: StaffRole = StaffRole::Operator;
    type Output = Done;

    fn run(self, staff: &mut Staff) -> Result<Done> {
        let span = (self.after != "cancel").then(|| parse_span(&self.after)).transpose()?;
        if span > Some(LONGEST_COUNTDOWN) {
            return refuse("a countdown lasts at most a day");
        }
        check_is_running(staff)?;
        let at = span.map(|it| Time(Time::now().0 + it.as_secs()));
        let what =
            at.map_or("call the restart off".to_owned(), |_| format!("restart in {}", self.after));
        staff.act(None, what, |staff| {
            restart::plan(staff.store, at)?;
            Ok(at.map_or("No restart is planned.".to_owned(), |it| {
                format!("The servers restart at {it} UTC.")
            }))
        })
    }
}

/// Lists the backups in the server's folder, and those that have failed
#[derive(clap::Args, Deserialize)]
pub struct Backups {}

#[derive(Serialize)]
pub struct FoundBackups {
    folder: PathBuf,
    backups: Vec<Backup>,
}

#[derive(Serialize)]
struct Backup {
    time: Time,
    /// False for one that the database has no note of, as after a restore.
    has_recount: bool,
    #[serde(flatten)]
    attempt: Attempt,
}

impl Operation for Backups {
    const NEEDS: StaffRole = StaffRole::Operator;
    type Output = FoundBackups;

    fn run(self, staff: &mut Staff) -> Result<FoundBackups> {
        const FAILURES_SHOWN: usize = 10;
        let attempts = attempts(staff)?;
        let kept = staff.backups.files().into_iter().map(|(time, file)| {
            let noted =
                attempts.iter().find(|it| it.1.file.as_ref() == Some(&file)).map(|it| it.1.clone());
            let bytes = file.metadata().map_or(0, |it| it.len());
            Backup {
                time,
                has_recount: noted.is_some(),
                attempt: Attempt { file: Some(file), bytes, ..noted.unwrap_or_default() },
            }
        });
        let failed =
            attempts.iter().filter(|it| it.1.error.is_some()).take(FAILURES_SHOWN).cloned();
        let mut backups: Vec<_> = kept
            .chain(failed.map(|(time, attempt)| Backup { time, has_recount: false, attempt }))
            .collect();
        backups.sort_by_key(|it| std::cmp::Reverse(it.time));
        Ok(FoundBackups { folder: staff.backups.0.clone(), backups })
    }
}

fn describe_recount(Attempt { items, differences, .. }: &Attempt) -> String {
    let differences: Vec<_> =
        differences.iter().map(|(item, surplus)| format!("{item} {surplus:+}")).collect();
    match differences.is_empty() {
        true => format!("{items} items, as the ledger says"),
        false => format!("{items} items, which differ from the ledger: {}", differences.join(", ")),
    }
}

impl Show for FoundBackups {
    fn tables(&self) -> Vec<Table> {
        let row = |Backup { time, has_recount, attempt }: &Backup| {
            let outcome = match &attempt.error {
                Some(error) => Cell::new(format!("Failed: {error}")).alarming_if(true),
                None if *has_recount => Cell::new(describe_recount(attempt))
                    .alarming_if(!attempt.differences.is_empty()),
                None => Cell::new("Checked when it was made"),
            };
            let file = attempt.file.as_ref().and_then(|it| it.file_name());
            let size = file.map(|_| format!("{:.1} MB", attempt.bytes as f64 / 1e6));
            vec![
                Cell::new(time),
                Cell::maybe(file.map(|it| it.display())),
                Cell::maybe(size),
                outcome,
            ]
        };
        vec![Table::new(
            format!("Backups in {}", self.folder.display()),
            &["Time", "File", "Size", "Recount"],
            self.backups.iter().map(row),
        )]
    }
}

/// Makes a backup in the server's folder now, and checks it
#[derive(clap::Args, Deserialize)]
pub struct BackUp {}

impl Operation for BackUp {
    const NEEDS: StaffRole = StaffRole::Operator;
    type Output = Done;

    fn run(self, staff: &mut Staff) -> Result<Done> {
        staff.act(None, "back up".to_owned(), |staff| match staff.backups.back_up(staff.store) {
            Attempt { error: Some(error), .. } => refuse(format!("the backup has failed: {error}")),
            made => Ok(format!(
                "Backed up to {}, with {}.",
                made.file.clone().unwrap_or_default().display(),
                describe_recount(&made)
            )),
        })
    }
}
