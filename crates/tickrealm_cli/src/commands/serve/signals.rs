use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use signal_hook::{consts, flag};

/// Ctrl-C, SIGTERM, or the closing of the terminal.
pub(super) struct StopSignal(Arc<AtomicBool>);

impl StopSignal {
    pub(super) fn register() -> io::Result<Self> {
        let is_received = Arc::<AtomicBool>::default();
        flag::register(consts::SIGINT, is_received.clone())?;
        flag::register(consts::SIGTERM, is_received.clone())?;
        #[cfg(unix)]
        {
            let on_hangup = if stops_on_hangup() { is_received.clone() } else { Arc::default() };
            flag::register(consts::SIGHUP, on_hangup)?;
            // A log that reaches `ulimit -f` must fail its write, not end the process.
            flag::register(consts::SIGXFSZ, Arc::default())?;
        }
        Ok(Self(is_received))
    }

    pub(super) fn is_received(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// False under `nohup`. Only Linux can report that without unsafe code, so on other systems a server always outlives
/// its terminal.
#[cfg(unix)]
fn stops_on_hangup() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok())
        .is_some_and(|ignored| ignored & (1 << (consts::SIGHUP - 1)) == 0)
}
