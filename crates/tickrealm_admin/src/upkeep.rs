//! What a server does by itself now and then: backups, and pruning.

use std::time::{Duration, Instant};

use bevy::log::{error, info, warn};
use prometheus_client::metrics::gauge::Gauge;
use tickrealm_host::{Host, Worlds};
use tickrealm_store::Store;

use crate::{
    AdminLimits, Result,
    backups::{self, BackupFolder},
    monitor,
    time::Time,
};

const PRUNE_INTERVAL: Duration = Duration::from_mins(1);
/// A backup waits this long after a start, when players are logging in, and after one that has failed.
const BACKUP_DELAY: Duration = Duration::from_mins(5);
const READINGS_KEPT_SECONDS: u64 = 31 * 86_400;

pub(crate) struct Upkeep {
    worlds: Worlds,
    limits: AdminLimits,
    backups: BackupFolder,
    next_pruning: Instant,
    next_look: Instant,
    last_backup: Gauge,
    backup_failed: Gauge,
}

impl Upkeep {
    pub(crate) fn new(host: &Host, mut limits: AdminLimits, backups: BackupFolder) -> Self {
        let (last_backup, backup_failed) = (Gauge::default(), Gauge::default());
        host.add_metric(
            "last_backup_time_seconds",
            "When the latest sound backup was made, or 0",
            last_backup.clone(),
        );
        host.add_metric(
            "backup_failed",
            "1 if the latest scheduled backup has failed",
            backup_failed.clone(),
        );
        let database = &host.options().database;
        if database.path().is_none() && !database.is_shared() {
            limits.backup_seconds = 0;
        }
        let (worlds, now) = (host.worlds().clone(), Instant::now());
        let mut upkeep = Self {
            worlds,
            limits,
            backups,
            next_pruning: now,
            next_look: now,
            last_backup,
            backup_failed,
        };
        upkeep.postpone_backup();
        upkeep
    }

    fn note_last_backup(&self) {
        // A folder that cannot be read just now says nothing about when it was last written.
        if let Some((time, _)) = self.backups.files().first() {
            self.last_backup.set(time.0.cast_signed());
        }
    }

    fn postpone_backup(&mut self) {
        self.note_last_backup();
        self.next_look = Instant::now()
            + BACKUP_DELAY.min(Duration::from_secs(self.limits.backup_seconds.into()));
    }

    pub(crate) fn run(&mut self, store: &mut Store) {
        // A standby leaves all this to the server that has the worlds.
        if !self.worlds.health().iter().any(|it| it.is_ready) {
            return;
        }
        if Instant::now() >= self.next_pruning {
            self.next_pruning = Instant::now() + PRUNE_INTERVAL;
            // Staff make backups too.
            self.note_last_backup();
            _ = self
                .prune(store)
                .inspect_err(|error| warn!(%error, "the history cannot be pruned"));
        }
        if self.limits.backup_seconds > 0 && Instant::now() >= self.next_look {
            self.back_up_if_due(store);
            self.postpone_backup();
        }
    }

    fn prune(&self, store: &mut Store) -> Result {
        let days = |count: u16| Duration::from_hours(24 * u64::from(count));
        store.prune_history(
            days(self.limits.history_days),
            self.limits.history_rows,
            days(self.limits.audit_days),
        )?;
        let oldest = Time::now().0.saturating_sub(READINGS_KEPT_SECONDS);
        Ok([monitor::READING, backups::READING]
            .into_iter()
            .try_for_each(|it| store.delete_readings(it, oldest))?)
    }

    fn back_up_if_due(&self, store: &mut Store) {
        let (now, interval) = (Time::now().0, u64::from(self.limits.backup_seconds));
        // One from the future was made while the clock was wrong.
        if self
            .backups
            .files()
            .iter()
            .any(|it| (now.saturating_sub(interval) + 1..=now).contains(&it.0.0))
        {
            self.backup_failed.set(0);
            return;
        }
        let attempt = self.backups.back_up(store);
        self.backup_failed.set(attempt.error.is_some().into());
        match attempt.error {
            Some(error) => error!(error, "the backup has failed"),
            None if attempt.differences.is_empty() => {
                info!(file = ?attempt.file, attempt.items, "backed up")
            }
            None => {
                warn!(file = ?attempt.file, surplus = ?attempt.differences, "backed up, but the items differ from the ledger")
            }
        }
    }
}
