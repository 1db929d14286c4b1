use std::io::{self, IsTerminal};

use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::EnvFilter;

/// Past this many lines that wait for a reader, further ones are dropped.
const MOST_WAITING: usize = 20_000;

/// Logs to standard error from a thread of its own, so that a reader who stalls or leaves holds up no tick.
/// Dropping the guard writes what is left.
pub(super) fn start(as_json: bool) -> WorkerGuard {
    let (writer, guard) =
        NonBlockingBuilder::default().buffered_lines_limit(MOST_WAITING).finish(io::stderr());
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("info"));
    let logs = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(writer)
        .log_internal_errors(false)
        .with_ansi(io::stderr().is_terminal());
    // A game may have set up logging of its own.
    _ = if as_json { logs.json().try_init() } else { logs.try_init() };
    guard
}
