//! Runs the program again, with the same arguments.

use std::{env, io, path::PathBuf, process::Command};

/// Set in a process that a restart has begun.
const RESTARTED: &str = "TICKREALM_RESTARTED";

pub(super) struct Restart(PathBuf);

impl Restart {
    /// Call it early: once a new build has replaced the program's file, Linux gives the path of the deleted one.
    pub(super) fn prepare() -> io::Result<Self> {
        env::current_exe().map(Self)
    }

    pub(super) fn has_happened() -> bool {
        env::var_os(RESTARTED).is_some()
    }

    /// On Unix the process keeps its id, so a service manager notices nothing.
    pub(super) fn run(self) -> io::Result<()> {
        let mut command = Command::new(self.0);
        command.args(env::args_os().skip(1)).env(RESTARTED, "1");
        cfg_select! {
            unix => Err(std::os::unix::process::CommandExt::exec(&mut command)),
            _ => command.spawn().map(drop),
        }
    }
}
