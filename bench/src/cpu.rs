//! Processor time, as Linux counts it.

use std::{fs, time::Duration};

use cpu_time::ThreadTime;

/// Does `work`, and returns the processor time that it took on this thread.
pub fn cpu_of(work: impl FnOnce()) -> Duration {
    let start = ThreadTime::now();
    work();
    start.elapsed()
}

/// The processor time so far of each thread of a process but its first, with the thread's name. `process` is an id, or
/// `self`.
pub fn other_threads(process: &str) -> Vec<(String, Duration)> {
    let tasks = fs::read_dir(format!("/proc/{process}/task")).expect("this is Linux");
    let read = |task: fs::DirEntry| {
        let file = |name| fs::read_to_string(task.path().join(name)).ok();
        let nanos = file("schedstat")?.split(' ').next()?.parse().ok()?;
        Some((file("comm")?.trim().to_owned(), Duration::from_nanos(nanos)))
    };
    tasks.flatten().skip(1).filter_map(read).collect()
}

/// The processor time so far of the threads that help a tick: all but the first and the save's.
pub fn helpers_cpu() -> Duration {
    other_threads("self").into_iter().filter(|it| it.0 != "saves").map(|it| it.1).sum()
}
