//! Tools for those who run a server: the history of items, repairs, moderation, scheduled backups and the web console.
//!
//! Each [`Operation`] works on the database, and never waits on a tick. The console and `tickrealm manage` offer the same
//! ones. [`Admin`] adds the console and the upkeep to a host of your own:
//!
//! ```no_run
//! use tickrealm_admin::{Admin, AdminOptions};
//! use tickrealm_host::prelude::*;
//! use tickrealm_store::prelude::*;
//!
//! # fn run(game: tickrealm_online::Game) -> bevy::prelude::Result {
//! let mut options = HostOptions::default();
//! (options.database, options.saves.history) = (Database::sqlite("game.db"), true);
//! let mut host = Host::open(game, options)?;
//! host.worlds().start("main")?;
//! let admin = Admin::start(&mut host, AdminOptions::default())?;
//! host.listen(Default::default())?;
//! while !admin.wants_restart() && !host.has_stopped() {
//!     std::thread::sleep(std::time::Duration::from_millis(100));
//! }
//! # Ok(host.shut_down()?)
//! # }
//! ```

mod backups;
mod console;
mod monitor;
mod operations;
mod restart;
mod staff;
mod table;
mod time;
mod upkeep;

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

use serde::{Deserialize, Serialize};
use tickrealm_host::{Host, HostError};
use tickrealm_store::StoreError;

pub use crate::{
    operations::{Answer, AnyOperation, Operation},
    staff::Staff,
};

type Result<T = ()> = std::result::Result<T, AdminError>;

/// Why an operation was not done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AdminError {
    /// The database returned an error.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The role of whoever asked does not allow it.
    #[error("{0}")]
    Forbidden(String),
    /// It cannot be done as it was asked.
    #[error("{0}")]
    Refused(String),
}

fn refuse<T>(why: impl Into<String>) -> Result<T> {
    Err(AdminError::Refused(why.into()))
}

/// How much is kept, and for how long.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AdminLimits {
    /// How long moves of items and snapshots of characters are kept. Default 30.
    pub history_days: u16,
    /// The most moves that are kept. Default 2,000,000.
    pub history_rows: u64,
    /// How long operators' actions and closed reports are kept. Default 365.
    pub audit_days: u16,
    /// The time between backups. With 0 none is scheduled. Default 3,600.
    pub backup_seconds: u32,
}

impl Default for AdminLimits {
    fn default() -> Self {
        Self { history_days: 30, history_rows: 2_000_000, audit_days: 365, backup_seconds: 3_600 }
    }
}

/// How an [`Admin`] is set up.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AdminOptions {
    /// What is kept.
    pub limits: AdminLimits,
    /// The folder for backups. By default it is beside the save, or with PostgreSQL in the working folder.
    pub backups: Option<PathBuf>,
    /// The id of the item whose sources and sinks are plotted. Default `"coins"`.
    pub money: String,
    /// Whether the console is served at `/admin`. Default true.
    pub console: bool,
}

impl Default for AdminOptions {
    fn default() -> Self {
        Self {
            limits: AdminLimits::default(),
            backups: None,
            money: "coins".to_owned(),
            console: true,
        }
    }
}

/// The console of a host, and the threads that measure it, back it up and prune its history. They stop when it is dropped.
pub struct Admin {
    flags: Arc<Flags>,
}

#[derive(Default)]
struct Flags {
    is_stopped: AtomicBool,
    wants_restart: AtomicBool,
}

impl Admin {
    /// Call it before the host listens.
    pub fn start(host: &mut Host, options: AdminOptions) -> std::result::Result<Self, HostError> {
        let (store, admin) = (host.connect()?, Self { flags: Arc::default() });
        let backups = backups::BackupFolder::new(options.backups, store.database());
        if options.console {
            host.add_pages(console::router(&store, host.password_checker(), &backups));
        }
        let mut monitor = monitor::Monitor::new(host, options.money);
        let mut countdown = restart::Countdown::new(host.worlds().clone());
        let mut upkeep = upkeep::Upkeep::new(host, options.limits, backups);
        let (mut other, flags) = (store.connect_later(), admin.flags.clone());
        admin.repeat("upkeep", move || upkeep.run(&mut other));
        let mut store = store;
        admin.repeat("monitor", move || {
            // If the database is down, saving reports it.
            _ = monitor.run(&mut store);
            flags.wants_restart.fetch_or(countdown.run(&mut store).unwrap_or(false), Relaxed);
        });
        Ok(admin)
    }

    fn repeat(&self, name: &str, mut work: impl FnMut() + Send + 'static) {
        let flags = self.flags.clone();
        spawn_in_background(name, move || {
            while !flags.is_stopped.load(Relaxed) {
                work();
                thread::sleep(Duration::from_millis(500));
            }
        });
    }

    /// Whether the countdown to a restart has ended. The program should then shut its host down, and start again.
    pub fn wants_restart(&self) -> bool {
        self.flags.wants_restart.load(Relaxed)
    }
}

impl Drop for Admin {
    fn drop(&mut self) {
        self.flags.is_stopped.store(true, Relaxed);
    }
}

/// The thread yields to ticks and to saving.
fn spawn_in_background(name: &str, work: impl FnOnce() + Send + 'static) {
    let thread = thread::Builder::new().name(name.to_owned()).spawn(|| {
        // On other systems this would slow the whole process.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(10);
        work();
    });
    thread.expect("the system can start a thread");
}
