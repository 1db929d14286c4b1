//! The folder of backups. A file gets its name there only once it has been checked.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use tickrealm_items::{LEDGER_KEY, saved_ledger, saved_stacks};
use tickrealm_store::{
    Database, Store,
    wire::{Reading, thin_out},
};

use crate::{AdminError, Result, refuse, time::Time};

pub(crate) const READING: &str = "backup";
const DAY: u64 = 86_400;
const NEWEST_KEPT: usize = 3;
const TIERS: [(u64, u64); 3] = [(DAY / 4, DAY), (DAY, 7 * DAY), (7 * DAY, 28 * DAY)];
const PREFIX: &str = "backup-";
const UNCHECKED: &str = "unchecked";
/// An unchecked file that has not changed for this long was left by a crash.
const ABANDONED_AFTER: Duration = Duration::from_hours(1);
/// A backup must leave the save this much room, besides as much as it takes itself.
const SPARE_BYTES: u64 = 64 << 20;
const MAX_DIFFERENCES: usize = 20;

#[derive(Clone)]
pub(crate) struct BackupFolder(pub(crate) PathBuf);

/// One try at a backup.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Attempt {
    pub(crate) file: Option<PathBuf>,
    pub(crate) bytes: u64,
    /// How many items the recount found.
    pub(crate) items: u64,
    /// By item, how many more were found than the ledgers say.
    pub(crate) differences: BTreeMap<String, i64>,
    pub(crate) error: Option<String>,
}

impl BackupFolder {
    pub(crate) fn new(given: Option<PathBuf>, database: &Database) -> Self {
        let folder = given.unwrap_or_else(|| {
            database.path().unwrap_or(Path::new("tickrealm")).with_added_extension("backups")
        });
        Self(std::path::absolute(&folder).unwrap_or(folder))
    }

    fn entries(&self) -> impl Iterator<Item = (String, PathBuf)> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        entries.filter_map(|it| {
            Some((it.file_name().to_str()?.strip_prefix(PREFIX)?.to_owned(), it.path()))
        })
    }

    /// The backups in it, latest first. Files with other names are left alone.
    pub(crate) fn files(&self) -> Vec<(Time, PathBuf)> {
        let time = |name: &str| {
            let (day, time) = name.strip_suffix(".db")?.split_once('T')?;
            humantime::parse_rfc3339(&format!("{day}T{}", time.replace('-', ":")))
                .ok()
                .map(Time::from)
        };
        let mut files: Vec<_> =
            self.entries().filter_map(|(name, path)| Some((time(&name)?, path))).collect();
        files.sort_by(|a, b| b.cmp(a));
        files
    }

    /// Makes a backup, thins out the older ones if it is sound, and notes the outcome in the database.
    pub(crate) fn back_up(&self, store: &mut Store) -> Attempt {
        let now = Time::now();
        // A connection of its own, whose cache goes with it.
        let attempt = self.write(&mut store.connect_later(), now).unwrap_or_else(|error| Attempt {
            error: Some(error.to_string()),
            ..Attempt::default()
        });
        if attempt.error.is_none() {
            self.thin_out(now);
        }
        let data = serde_json::to_string(&attempt).unwrap_or_default();
        // If the database is down, the metrics still show the failure.
        _ = store.put_reading(
            READING,
            &Reading { name: self.0.display().to_string(), second: now.0, data },
        );
        attempt
    }

    fn write(&self, store: &mut Store, now: Time) -> Result<Attempt> {
        let failed =
            |error: io::Error| AdminError::Refused(format!("{}: {error}", self.0.display()));
        let file = self.0.join(format!("{PREFIX}{}.db", now.rfc_3339().replace(':', "-")));
        let draft = file.with_added_extension(UNCHECKED);
        self.make_room(store.database()).map_err(failed)?;
        if file.exists() {
            return refuse("another was made in this very second");
        }

        let (mut surplus, mut items) = (BTreeMap::<(String, String), i128>::new(), 0);
        store.back_up_checked(&draft, &mut |realm, key, text| {
            let mut add =
                |item, count: i128| *surplus.entry((realm.to_owned(), item)).or_default() += count;
            for stack in saved_stacks(text) {
                items += u64::from(stack.count);
                add(stack.item, stack.count.into());
            }
            for (item, causes) in
                (key == LEDGER_KEY).then(|| saved_ledger(text)).flatten().into_iter().flatten()
            {
                add(
                    item,
                    causes
                        .values()
                        .map(|it| i128::from(it.destroyed) - i128::from(it.created))
                        .sum(),
                );
            }
        })?;
        fs::rename(&draft, &file).map_err(failed)?;
        let differences = surplus.into_iter().filter(|it| it.1 != 0).take(MAX_DIFFERENCES);
        let differences = differences.map(|((_, item), count)| (item, count as i64)).collect();
        Ok(Attempt {
            bytes: file.metadata().map_err(failed)?.len(),
            file: Some(file),
            items,
            differences,
            error: None,
        })
    }

    /// A backup that filled the disk would stop the game from being saved.
    fn make_room(&self, database: &Database) -> io::Result<()> {
        fs::create_dir_all(&self.0)
            .map_err(|error| io::Error::other(format!("this folder cannot be made: {error}")))?;
        for (_, draft) in self.entries().filter(|it| it.0.contains(UNCHECKED)) {
            if draft.metadata()?.modified()?.elapsed().is_ok_and(|it| it > ABANDONED_AFTER) {
                fs::remove_file(draft)?;
            }
        }
        let sample = database
            .path()
            .map(Path::to_owned)
            .or_else(|| Some(self.files().into_iter().next()?.1));
        let needed =
            2 * sample.and_then(|it| it.metadata().ok()).map_or(0, |it| it.len()) + SPARE_BYTES;
        match fs4::available_space(&self.0)? {
            free if free < needed => Err(io::Error::other(format!(
                "{} MiB are free, and {} must be",
                free >> 20,
                needed >> 20
            ))),
            _ => Ok(()),
        }
    }

    fn thin_out(&self, now: Time) {
        let files = self.files();
        let seconds: Vec<_> = files.iter().map(|it| it.0.0).collect();
        // One that cannot be deleted is tried again next time.
        thin_out(&seconds, now.0, NEWEST_KEPT, &TIERS)
            .into_iter()
            .for_each(|at| _ = fs::remove_file(&files[at].1));
    }
}
