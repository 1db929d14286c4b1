use std::{
    fs::File,
    io::{self, Read, Write},
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicU32, AtomicU64, Ordering::Relaxed},
        mpsc::{self, Sender},
    },
    thread,
};

use bevy::log::error;
use tickrealm_store::wire::create_private;
use xxhash_rust::xxh3::xxh3_64;

/// In every release, a file's first line is this and the release that wrote it.
pub(super) const HEADING: &str = "Tickrealm recording ";
/// Only the release that wrote a recording can be trusted to repeat it.
pub(super) const RELEASE: &str = env!("CARGO_PKG_VERSION");
/// If this much is waiting for a slow disk, the recording ends rather than delay a tick.
const MAX_UNWRITTEN_BYTES: u64 = 64 << 20;
const HEADER_BYTES: usize = 24;

/// A file that worlds add blocks to. A thread of its own writes it.
#[derive(Clone)]
pub(crate) struct Recording {
    jobs: Sender<Job>,
    counts: Arc<Counts>,
    max_bytes: u64,
}

enum Job {
    Write(Vec<u8>),
    /// The sender is dropped once all earlier jobs are written.
    Flush(#[expect(dead_code, reason = "its end is the message")] Sender<()>),
}

#[derive(Default)]
struct Counts {
    runs: AtomicU32,
    accepted: AtomicU64,
    written: AtomicU64,
}

impl Recording {
    /// Creates the file. It fails if the file exists.
    pub(crate) fn create(path: &Path, max_bytes: u64) -> io::Result<Self> {
        let mut file = create_private(path)?;
        let first_line = format!("{HEADING}{RELEASE}\n");
        file.write_all(first_line.as_bytes())?;

        let ((jobs, waiting), counts) = (mpsc::channel(), Arc::<Counts>::default());
        let max_bytes = max_bytes.saturating_sub(first_line.len() as u64);
        let recording = Self { jobs, counts: counts.clone(), max_bytes };
        thread::Builder::new().name("recording".to_owned()).spawn(move || {
            for job in waiting {
                let Job::Write(block) = job else { continue };
                if let Err(error) = write_block(&mut file, &block) {
                    return error!(%error, "the recording cannot be written");
                }
                counts.written.fetch_add(length_of(&block), Relaxed);
            }
        })?;
        Ok(recording)
    }

    pub(super) fn next_run(&self) -> u32 {
        self.counts.runs.fetch_add(1, Relaxed)
    }

    /// Whether only enough room is left for runs to close.
    pub(super) fn is_nearly_full(&self) -> bool {
        self.counts.accepted.load(Relaxed) >= self.max_bytes / 16 * 15
    }

    /// Queues a block for writing. An error says why it was refused.
    pub(super) fn add(&self, block: Vec<u8>) -> Result<(), &'static str> {
        let Counts { accepted, written, .. } = &*self.counts;
        if accepted.load(Relaxed).saturating_sub(written.load(Relaxed)) > MAX_UNWRITTEN_BYTES {
            return Err("the disk is too slow");
        }
        let fits = |before| Some(before + length_of(&block)).filter(|&it| it <= self.max_bytes);
        accepted.fetch_update(Relaxed, Relaxed, fits).map_err(|_| "the file is at its limit")?;
        self.jobs.send(Job::Write(block)).map_err(|_| "the file cannot be written")
    }

    /// Waits until all that was added is written.
    pub(crate) fn flush(&self) {
        let (sender, flushed) = mpsc::channel();
        _ = self.jobs.send(Job::Flush(sender));
        _ = flushed.recv();
    }
}

fn length_of(block: &[u8]) -> u64 {
    (HEADER_BYTES + block.len()) as u64
}

fn write_block(file: &mut File, block: &[u8]) -> io::Result<()> {
    let length = block.len() as u64;
    file.write_all([length, !length, xxh3_64(block)].map(u64::to_le_bytes).as_flattened())?;
    file.write_all(block)
}

/// `None` at the end of the file, which a crash may have left in the middle of a block.
pub(super) fn read_block(file: &mut impl Read) -> io::Result<Option<Vec<u8>>> {
    let mut header = [[0; 8]; 3];
    match file.read_exact(header.as_flattened_mut()) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
        read => read?,
    }
    let ([length, inverse, checksum], mut block) = (header.map(u64::from_le_bytes), Vec::new());
    if length == !inverse && (file.take(length).read_to_end(&mut block)? as u64) < length {
        return Ok(None);
    } else if length != !inverse || xxh3_64(&block) != checksum {
        return Err(io::Error::other("it is damaged"));
    }
    Ok(Some(block))
}
