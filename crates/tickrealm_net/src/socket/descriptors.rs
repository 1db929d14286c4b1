//! Each connection takes a file descriptor, and some must always be left for the database.

/// Descriptors kept free for the database, the content and the log.
#[cfg(unix)]
const RESERVED: u64 = 256;

/// How many of `wanted` sockets may be open at once. Raises the process's limit if that is needed and allowed.
#[cfg(unix)]
pub(super) fn socket_capacity(wanted: usize) -> usize {
    use rustix::process::{Resource::Nofile, Rlimit, getrlimit, setrlimit};

    let (Rlimit { current, maximum }, needed) =
        (getrlimit(Nofile), (wanted as u64).saturating_add(RESERVED));
    if current.is_some_and(|it| it < needed) {
        // If this is refused, the old limit is read below.
        _ = setrlimit(
            Nofile,
            Rlimit { current: Some(needed.min(maximum.unwrap_or(needed))), maximum },
        );
    }
    let limit = getrlimit(Nofile).current.unwrap_or(u64::MAX);
    wanted.min((limit - RESERVED.min(limit / 2)) as usize)
}

#[cfg(not(unix))]
pub(super) fn socket_capacity(wanted: usize) -> usize {
    wanted
}
