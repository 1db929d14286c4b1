//! The thread that does all of the editor's work on disk, so that no tick waits for it.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::PathBuf,
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use bevy::platform::cell::SyncCell;
use tickrealm_content::{ContentFolder, ContentSource, FileChange, FileStamp, SaveError};

const POLL_INTERVAL: Duration = Duration::from_millis(150);

pub(super) enum Job {
    Append(Vec<u8>),
    ReplaceJournal(Vec<u8>),
    /// Writes the changes, if the source loads.
    Save(Vec<FileChange>, ContentSource),
}

/// The new bytes of some files. Those of a file that is gone are empty.
pub(super) type Contents = Vec<(String, Arc<[u8]>)>;

pub(super) enum Report {
    /// With the RON that is outside the folder, which `extends` decides.
    Changed(Contents, Vec<(String, String)>),
    Saved(Result<Vec<FileChange>, String>),
    /// Why the journal cannot be written, or `None` when it can be again.
    Journal(Option<String>),
}

pub(super) struct Disk {
    jobs: Option<Sender<Job>>,
    reports: SyncCell<Receiver<Report>>,
    thread: Option<JoinHandle<()>>,
}

struct Worker {
    folder: ContentFolder,
    journal: PathBuf,
    /// Held while the world runs, so that no other program writes its journal.
    _lock: File,
    /// After a failed write, nothing may follow until the journal has been replaced.
    is_journal_broken: bool,
    /// The files as they were last read, and as they were last seen.
    stamps: [BTreeMap<String, FileStamp>; 2],
    reports: Sender<Report>,
}

impl Disk {
    /// Also returns the journal of the world `name`, and the folder's files.
    pub(super) fn open(
        folder: &ContentFolder,
        name: &str,
    ) -> Result<(Self, Vec<u8>, Contents), Box<dyn std::error::Error>> {
        folder.finish_save()?;
        let (work, name) = (folder.make_work_folder()?, name.replace(['/', '\\'], "_"));
        let lock = File::create(work.join(format!("{name}.world.lock")))?;
        lock.try_lock().map_err(|_| "another program is editing it")?;
        let journal = work.join(format!("{name}.draft"));
        let recorded = match fs::read(&journal) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            other => other?,
        };
        let stamps = folder.list();
        let read = |path: &String| {
            Ok((
                path.clone(),
                folder.read(path).map_err(|error| format!("{path}: {error}"))?.into(),
            ))
        };
        let contents = stamps.keys().map(read).collect::<Result<_, String>>()?;

        let ((jobs, queue), (reports, answers)) = (mpsc::channel(), mpsc::channel());
        let worker = Worker {
            folder: folder.clone(),
            journal,
            _lock: lock,
            is_journal_broken: false,
            stamps: [stamps.clone(), stamps],
            reports,
        };
        let thread =
            thread::Builder::new().name("editor".to_owned()).spawn(move || worker.run(&queue))?;
        Ok((
            Self { jobs: Some(jobs), reports: SyncCell::new(answers), thread: Some(thread) },
            recorded,
            contents,
        ))
    }

    pub(super) fn start(&self, job: Job) {
        self.jobs.iter().zip([job]).for_each(|(jobs, job)| _ = jobs.send(job));
    }

    pub(super) fn next_report(&mut self) -> Option<Report> {
        self.reports.get().try_recv().ok()
    }
}

/// Waits for the jobs that are left, so that a closed window loses nothing.
impl Drop for Disk {
    fn drop(&mut self) {
        self.jobs = None;
        _ = self.thread.take().map(JoinHandle::join);
    }
}

impl Worker {
    fn run(mut self, queue: &Receiver<Job>) {
        let mut next_poll = Instant::now();
        loop {
            match queue.recv_timeout(next_poll.saturating_duration_since(Instant::now())) {
                Ok(Job::Append(_)) if self.is_journal_broken => {}
                Ok(Job::Append(records)) => self.note(self.append(&records)),
                Ok(Job::ReplaceJournal(records)) => self.note(self.replace(&records)),
                Ok(Job::Save(changes, source)) => {
                    let outcome = self.save(&changes, &source).map(|()| changes);
                    _ = self.reports.send(Report::Saved(outcome));
                }
                Err(RecvTimeoutError::Timeout) => {
                    self.poll();
                    next_poll = Instant::now() + POLL_INTERVAL;
                }
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn note(&mut self, outcome: io::Result<()>) {
        if std::mem::replace(&mut self.is_journal_broken, outcome.is_err()) || outcome.is_err() {
            _ = self.reports.send(Report::Journal(outcome.err().map(|it| it.to_string())));
        }
    }

    fn append(&self, records: &[u8]) -> io::Result<()> {
        File::options().create(true).append(true).open(&self.journal)?.write_all(records)
    }

    fn replace(&self, records: &[u8]) -> io::Result<()> {
        self.folder.make_work_folder()?;
        let next = self.journal.with_extension("next");
        let mut file = File::create(&next)?;
        file.write_all(records)?;
        file.sync_all()?;
        fs::rename(next, &self.journal)
    }

    fn save(&mut self, changes: &[FileChange], source: &ContentSource) -> Result<(), String> {
        if let Some(error) = self.folder.try_load(source).err().iter().flatten().next() {
            return Err(format!(
                "the game would not load: {}:{}: {}",
                error.file, error.line, error.message
            ));
        }
        self.folder.save(changes).map_err(|error| {
            if let SaveError::Changed(path) = &error {
                // The change may have left the file's length and time as they were.
                self.stamps[0].insert(path.clone(), None);
                return format!("{error}; save again in a moment, when that has been merged");
            }
            error.to_string()
        })
    }

    fn poll(&mut self) {
        let [read, seen] = &mut self.stamps;
        let before = std::mem::replace(seen, self.folder.list());
        // Wait until two polls agree, since a text editor may be halfway through saving.
        if *seen != before || seen == read {
            return;
        }
        let gone =
            read.keys().filter(|it| !seen.contains_key(*it)).map(|it| (it.clone(), Arc::default()));
        let changed = seen.iter().filter(|(path, stamp)| read.get(*path) != Some(stamp));
        let changed = changed
            .filter_map(|(path, _)| Some((path.clone(), self.folder.read(path).ok()?.into())));
        _ = self
            .reports
            .send(Report::Changed(gone.chain(changed).collect(), self.folder.fixed_texts()));
        read.clone_from(seen);
    }
}
