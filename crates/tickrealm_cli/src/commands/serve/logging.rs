use std::io::{self, IsTerminal};

use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::EnvFilter;

/// Once this many lines are waiting to be written, further ones are dropped.
const MAX_BUFFERED_LINES: usize = 20_000;

/// Logs to standard error from a separate thread, so that a stalled or closed pipe never delays a tick. Dropping the
/// guard flushes the remaining lines.
pub(super) fn start(as_json: bool) -> WorkerGuard {
    let (writer, guard) =
        NonBlockingBuilder::default().buffered_lines_limit(MAX_BUFFERED_LINES).finish(io::stderr());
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
