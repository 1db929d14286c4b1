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
        let has_come = Arc::<AtomicBool>::default();
        flag::register(consts::SIGINT, has_come.clone())?;
        flag::register(consts::SIGTERM, has_come.clone())?;
        #[cfg(unix)]
        {
            let on_hangup = if heeds_hangup() { has_come.clone() } else { Arc::default() };
            flag::register(consts::SIGHUP, on_hangup)?;
            // A log that reaches `ulimit -f` must fail its write, not end the process.
            flag::register(consts::SIGXFSZ, Arc::default())?;
        }
        Ok(Self(has_come))
    }

    pub(super) fn has_come(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// False under `nohup`. Only Linux tells without unsafe code, so elsewhere a server always outlives its terminal.
#[cfg(unix)]
fn heeds_hangup() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok())
        .is_some_and(|ignored| ignored & (1 << (consts::SIGHUP - 1)) == 0)
}
