//! Runs a game's worlds, each on a thread of its own, behind one port. It checks logins, saves the worlds and serves
//! metrics. Single player uses it too.
//!
//! ```
//! use std::time::Duration;
//!
//! use tickrealm_content::prelude::*;
//! use tickrealm_core::prelude::*;
//! use tickrealm_host::prelude::*;
//! use tickrealm_net::prelude::*;
//! use tickrealm_online::prelude::*;
//!
//! let game = Game::new(|app| {
//!     let content = ContentSource::default().with_file("hero.ron", r#"(players: {"player": (name: "Hero")})"#);
//!     app.add_plugins((CorePlugin::default(), ContentPlugin::new(content), NetPlugin, OnlinePlugin));
//! });
//! let host = Host::open(game.clone(), HostOptions::default())?;
//! host.worlds().start("main")?;
//!
//! let mut client = HeadlessClient::new(&game, host.local_login("Ada"))?;
//! client.wait_for_character(Duration::from_secs(60))?;
//! host.shut_down()?;
//! # Ok::<(), bevy::prelude::BevyError>(())
//! ```

mod accounts;
mod admission;
mod capacity;
mod commands;
mod exporter;
mod gate;
mod login_page;
mod metrics;
mod notices;
mod recheck;
mod recording;
mod relay;
mod runner;
mod shutdown;
mod single_player;
mod site;
mod standby;
mod worlds;

use std::{
    collections::BTreeMap,
    net::SocketAddr,
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};

use axum::Router;
use prometheus_client::registry::Metric;
use tickrealm_core::LaunchError;
use tickrealm_net::{
    socket::{ListenOptions, SocketError},
    wire::Listener,
};
use tickrealm_online::{prelude::*, wire::Standbys};
use tickrealm_store::{prelude::*, wire::ServerLock};

pub use self::{
    accounts::{announce, change_account, hash_password, issue_token, kick},
    gate::{LoginLimits, PasswordChecker},
    metrics::WorldHealth,
    recording::{Replay, ReplayError, Replayed},
    single_player::SinglePlayerPlugin,
    site::{ClientFolder, SiteDescription, SiteFile},
    worlds::Worlds,
};
use self::{
    exporter::Exporter, gate::Gate, metrics::Metrics, recording::Recording, relay::Relay,
    runner::Runner, shutdown::Shutdown, site::Published, worlds::Roster,
};

/// What most games need.
pub mod prelude {
    pub use crate::{Host, HostOptions, SinglePlayerPlugin};
}

/// How a [`Host`] is set up.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HostOptions {
    /// Where everything is saved. By default in memory, so it is lost when the host stops.
    pub database: Database,
    /// The address at which players reach this server. Other servers send them here for its worlds.
    pub public_address: Option<String>,
    /// The limits of logging in.
    pub logins: LoginLimits,
    /// The timing of saving.
    pub saves: SaveOptions,
    /// A new file in which to record all that comes into the worlds, for a [`Replay`].
    pub record: Option<PathBuf>,
    /// The recording ends before it grows past this. Default 1 GiB.
    pub record_bytes: u64,
    /// The folder that `tickrealm web build` has written, whose client is served on every port. By default none.
    pub web_client: Option<PathBuf>,
    /// Whether it takes over the worlds of servers that share its database and have died or frozen. Default false.
    pub standby: bool,
}

impl Default for HostOptions {
    fn default() -> Self {
        Self {
            database: Database::in_memory(),
            public_address: None,
            logins: LoginLimits::default(),
            saves: SaveOptions::default(),
            record: None,
            record_bytes: 1 << 30,
            web_client: None,
            standby: false,
        }
    }
}

/// Why a host did not do something.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HostError {
    /// The database returned an error.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The game, or its save, has faults.
    #[error(transparent)]
    Launch(#[from] LaunchError),
    /// A port could not be opened.
    #[error(transparent)]
    Socket(#[from] SocketError),
    /// This host does not run the world, or it is reloading.
    #[error("the world {0:?} is not running on this server")]
    NotRunning(String),
    /// This host has no game with this name.
    #[error("this server has no game called {0:?}")]
    NoGame(String),
    /// The game lacks what a host needs.
    #[error("the game must add `OnlinePlugin`, as `GamePlugins` does")]
    NotOnline,
    /// A world stopped with changes that are not in the database.
    #[error("the world {0:?} stopped with unsaved changes: {1}")]
    Unsaved(String, StoreError),
    /// The file for the recording could not be made.
    #[error("the recording {0} cannot be made: {1}")]
    Recording(PathBuf, std::io::Error),
    /// A world panicked while it started.
    #[error("the world {0:?} panicked")]
    Panicked(String),
    /// The save's file was deleted or replaced, so the host stopped. Its data was rescued to this new file.
    #[error(
        "the save or its log was deleted or replaced while the server ran; all of it is kept in {0}, which `tickrealm restore` puts back"
    )]
    Displaced(PathBuf),
    /// Another file was copied over the save, so the host stopped. The mixture of the two is in this file.
    #[error(
        "another file was copied over the save while the server ran, which damages both; it is moved to {0}. Put a backup in place with `tickrealm restore`"
    )]
    Overwritten(PathBuf),
    /// An operator's command would have left the server with no world to take commands in.
    #[error(
        "{0:?} is the only world that this server runs; start another first, or pause this one"
    )]
    OnlyWorld(String),
}

/// What a host's threads share.
struct Shared {
    options: HostOptions,
    store: Mutex<Store>,
    games: Mutex<BTreeMap<String, Game>>,
    /// The first is where players go by default.
    running: Mutex<Vec<Runner>>,
    relay: Relay,
    metrics: Metrics,
    recording: Option<Recording>,
    published: Arc<Published>,
    /// Held while a world starts or stops.
    roster: Mutex<Roster>,
    standbys: Mutex<Standbys>,
    /// Set when the first port opens, with the fingerprint of its certificate if it has one of its own.
    fingerprint: OnceLock<Option<String>>,
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A server: accounts, any number of worlds, and the ports to them. Dropping it shuts it down.
pub struct Host {
    worlds: Worlds,
    gate: Gate,
    listeners: Vec<Listener>,
    exporter: Option<Exporter>,
    pages: Router,
    /// `None` once it has stopped.
    shutdown: Option<Shutdown>,
    _lock: ServerLock,
}

impl Host {
    /// Opens the database, making it if need be. `game` is the one called `"main"`. No world runs yet.
    pub fn open(game: Game, options: HostOptions) -> Result<Self, HostError> {
        let mut store = Store::create(&options.database)?;
        let server_lock = store.lock_for_serving()?;
        let watch = store.watch_file()?;
        let (relay, relay_threads) = Relay::new(&store)?;
        let games = Mutex::new([(NewWorldOptions::new("").game, game)].into());
        let record = |path: &PathBuf| {
            Recording::create(path, options.record_bytes)
                .map_err(|error| HostError::Recording(path.clone(), error))
        };
        let shared = Arc::new(Shared {
            recording: options.record.as_ref().map(record).transpose()?,
            options,
            store: Mutex::new(store),
            games,
            running: Mutex::default(),
            relay,
            metrics: Metrics::default(),
            published: Arc::default(),
            roster: Mutex::default(),
            standbys: Mutex::default(),
            fingerprint: OnceLock::new(),
        });
        relay_threads.start(&shared);
        recheck::start(&shared);
        let (gate, worlds) = (Gate::open(&shared)?, Worlds::new(shared));
        if worlds.shared.options.database.is_shared() {
            standby::start(&worlds)?;
        }
        Ok(Self {
            gate,
            shutdown: Some(Shutdown::prepare(worlds.clone(), watch)),
            worlds,
            listeners: Vec::new(),
            exporter: None,
            pages: Router::new(),
            _lock: server_lock,
        })
    }

    /// Registers another game, with its own plugins, content and clocks. A world selects it by `name`.
    pub fn add_game(&self, name: impl Into<String>, game: Game) {
        lock(&self.worlds.shared.games).insert(name.into(), game);
    }

    /// Its worlds.
    pub fn worlds(&self) -> &Worlds {
        &self.worlds
    }

    /// How it was set up.
    pub fn options(&self) -> &HostOptions {
        &self.worlds.shared.options
    }

    /// Another connection to its database.
    pub fn connect(&self) -> Result<Store, HostError> {
        Ok(lock(&self.worlds.shared.store).reconnect()?)
    }

    /// For pages that need a login.
    pub fn password_checker(&self) -> PasswordChecker {
        PasswordChecker::new(&self.gate)
    }

    /// Serves `pages` too, on the ports that are opened from now on. Their handlers must not block.
    pub fn add_pages(&mut self, pages: Router) {
        self.pages = std::mem::take(&mut self.pages).merge(pages);
    }

    /// Adds to the [metrics](Self::metrics).
    pub fn add_metric(&self, name: &str, help: &str, metric: impl Metric) {
        lock(&self.worlds.shared.metrics.registry).register(name, help, metric);
    }

    /// Opens a port for players and for the web page, and returns its address.
    pub fn listen(&mut self, options: ListenOptions) -> Result<SocketAddr, HostError> {
        let (gate, traffic) = (self.gate.clone(), self.worlds.shared.metrics.traffic.clone());
        let site = site::router(&self.worlds.shared, &options.origins).merge(self.pages.clone());
        let fingerprint =
            options.tls.as_ref().map(|it| it.fingerprint().to_owned()).filter(|it| !it.is_empty());
        let listener = Listener::open(options, traffic, site, move |caller| {
            gate.greet(caller.link, &caller.greeting, Some(caller.network))
        })?;
        _ = self.worlds.shared.fingerprint.set(fingerprint);
        Ok(self.listeners.push_mut(listener).address())
    }

    /// Serves Prometheus metrics over plain HTTP, and returns the address.
    pub fn serve_metrics(&mut self, address: SocketAddr) -> Result<SocketAddr, HostError> {
        Ok(self.exporter.insert(Exporter::open(address, self.worlds.shared.clone())?).address)
    }

    /// The metrics, as Prometheus reads them.
    pub fn metrics(&self) -> String {
        self.worlds.shared.metrics.text()
    }

    /// A login from inside this process, as in single player. It needs no password, and is an operator.
    pub fn local_login(&self, name: impl Into<String>) -> Login {
        let gate = self.gate.clone();
        Login::new(
            Server::local(move |link, greeting| gate.greet(link, &greeting, None)),
            name,
            Credentials::Local,
        )
    }

    /// Whether it has stopped by itself, because its save's file was deleted, replaced or overwritten.
    /// [`shut_down`](Self::shut_down) then says where the data is.
    pub fn has_stopped(&self) -> bool {
        self.shutdown.as_ref().is_none_or(Shutdown::is_done)
    }

    /// Tells the players, saves every world and stops. An error means that something is unsaved.
    pub fn shut_down(mut self) -> Result<(), HostError> {
        self.stop()
    }

    fn stop(&mut self) -> Result<(), HostError> {
        let outcome = self.shutdown.take().map_or(Ok(()), Shutdown::run);
        self.listeners.drain(..).for_each(Listener::close);
        self.worlds.shared.recording.iter().for_each(Recording::flush);
        outcome
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        if let Err(error) = self.stop() {
            bevy::log::error!("{error}");
        }
    }
}
