//! Runs a server.

mod logging;
mod restart;
mod signals;

use std::{
    io,
    net::{IpAddr, SocketAddr, TcpListener, ToSocketAddrs},
    path::PathBuf,
    thread,
    time::Duration,
};

use bevy::log::info;
use serde::{Serialize, de::DeserializeOwned};
use tickrealm::{
    admin::{Admin, AdminLimits, AdminOptions},
    net::socket::{AcmeOptions, Address, DEFAULT_PORT, ListenOptions, SocketLimits, TlsIdentity},
    online::{ClientFolder, HostError, LoginLimits},
    prelude::*,
};

use self::{restart::Restart, signals::StopSignal};
use crate::commands::{GameFactory, Result, certificate, home, print_line, saves::Db};

#[derive(clap::Args)]
pub(crate) struct Serve {
    /// The game's folder [default: the starter game]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Reloads the folder when a file is saved
    #[arg(long, requires = "folder")]
    watch: bool,
    /// Lets operators edit the game in its folder, from a window or a browser. It implies --watch
    #[arg(long, requires = "folder")]
    edit: bool,
    /// Where to listen; 0.0.0.0 lets other machines in [default: 127.0.0.1, or 0.0.0.0:443 with --domain]
    #[arg(long, value_name = "ADDR", value_parser = socket_address)]
    listen: Option<SocketAddr>,
    /// The web client to serve [default: the one that `web build` has made]
    #[arg(long, value_name = "FOLDER")]
    web: Option<PathBuf>,
    /// Gets and renews a certificate for this name from Let's Encrypt, whose terms you thereby accept
    #[arg(long, value_name = "NAME", conflicts_with_all = ["cert", "plain"])]
    domain: Option<String>,
    /// Another ACME authority's directory
    #[arg(long, value_name = "URL", requires = "domain")]
    acme_directory: Option<String>,
    /// A PEM file with the roots to trust for that directory
    #[arg(long, value_name = "FILE", requires = "acme_directory")]
    acme_roots: Option<PathBuf>,
    #[command(flatten)]
    db: Db,
    /// A world to run, made if need be; may be repeated [default: those that it ran before, or "main"]
    #[arg(long = "world", value_name = "NAME")]
    worlds: Vec<String>,
    /// A PEM certificate chain [default: one that the server makes and keeps]
    #[arg(long, value_name = "FILE")]
    cert: Option<PathBuf>,
    /// Its PEM key [default: in the same file]
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
    /// No TLS: only on loopback, or behind a --trusted-proxy
    #[arg(long, conflicts_with = "cert")]
    plain: bool,
    /// A proxy whose X-Forwarded-For is believed; may be repeated
    #[arg(long = "trusted-proxy", value_name = "IP")]
    trusted_proxies: Vec<IpAddr>,
    /// Another web page that may connect, such as `https://example.org`; may be repeated
    #[arg(long = "origin", value_name = "URL")]
    origins: Vec<String>,
    /// Where players reach this server, for other servers of the same database to send them
    #[arg(long, value_name = "ADDR")]
    public_address: Option<Address>,
    /// Takes over the worlds of any server of the same PostgreSQL database that dies or freezes
    #[arg(long, requires = "public_address")]
    standby: bool,
    /// The folder for scheduled backups [default: beside the save]
    #[arg(long, value_name = "FOLDER", env = "TICKREALM_BACKUPS")]
    backups: Option<PathBuf>,
    /// The item whose sources and sinks the console plots
    #[arg(long, value_name = "ITEM", default_value = "coins")]
    money: String,
    /// Serves no console at /admin
    #[arg(long)]
    no_console: bool,
    /// Sets a limit, such as `connections_per_address=50`; may be repeated
    #[arg(long = "limit", value_name = "NAME=NUMBER")]
    limits: Vec<String>,
    /// Serves Prometheus metrics here, with no TLS or password
    #[arg(long, value_name = "ADDR")]
    metrics: Option<SocketAddr>,
    /// Records all that comes into the worlds in this new file, for `replay`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["watch", "edit"])]
    record: Option<PathBuf>,
    /// The recording ends before it grows past this
    #[arg(long, value_name = "MIB", default_value_t = 1_024, requires = "record", value_parser = clap::value_parser!(u32).range(1..))]
    record_limit: u32,
    /// The most threads that put a world's updates together [default: one for each core, up to 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// Logs JSON lines. `RUST_LOG` sets the level
    #[arg(long)]
    log_json: bool,
}

fn socket_address(text: &str) -> io::Result<SocketAddr> {
    let mut found = text
        .to_socket_addrs()
        .or_else(|_| (text.trim_matches(['[', ']']), DEFAULT_PORT).to_socket_addrs())?;
    found.next().ok_or_else(|| io::Error::other("it names no address"))
}

/// The address of the web page. On this machine it has no TLS, so that a browser gives no warning.
fn link(address: SocketAddr, domain: Option<&str>, is_plain: bool) -> String {
    let (port, is_local) = (address.port(), address.ip().is_loopback());
    match domain {
        Some(domain) if port == 443 => format!("https://{domain}"),
        Some(domain) => format!("https://{domain}:{port}"),
        None if is_local => format!("http://{address}"),
        None if is_plain => "your proxy's address".to_owned(),
        None if address.ip().is_unspecified() => {
            format!("http://localhost:{port}, or on other machines at https://THIS-MACHINE:{port}")
        }
        None => format!("https://{address}"),
    }
}

/// The defaults of `L`, overridden by the `NAME=NUMBER` pairs in `given` that name its fields. Those pairs are removed
/// from `given`, and all of `L`'s field names are added to `known`.
fn take_limits<L: Default + Serialize + DeserializeOwned>(
    given: &mut Vec<String>,
    known: &mut Vec<String>,
) -> Result<L> {
    let mut limits = serde_json::to_value(L::default())?;
    for (name, default) in limits.as_object().cloned().into_iter().flatten() {
        for pair in given.extract_if(.., |pair| pair.split('=').next() == Some(&name)) {
            let number = pair.split_once('=').and_then(|(_, number)| number.parse::<u64>().ok());
            limits[&name] = number
                .ok_or_else(|| {
                    format!("the limit `{pair}` needs a whole number, as in `{name}={default}`")
                })?
                .into();
            L::deserialize(&limits)
                .map_err(|error| format!("a limit is too large or too small: `{pair}`: {error}"))?;
        }
        known.push(name);
    }
    Ok(serde_json::from_value(limits)?)
}

impl Serve {
    pub(crate) fn run(mut self, factory: &GameFactory) -> Result {
        let mut known = Vec::new();
        let sockets: SocketLimits = take_limits(&mut self.limits, &mut known)?;
        let logins: LoginLimits = take_limits(&mut self.limits, &mut known)?;
        let mut admin = AdminOptions::default();
        admin.limits = take_limits::<AdminLimits>(&mut self.limits, &mut known)?;
        (admin.backups, admin.money, admin.console) =
            (self.backups.take(), self.money.clone(), !self.no_console);
        if let Some(unknown) = self.limits.first() {
            return Err(
                format!("there is no limit `{unknown}`; there are: {}", known.join(", ")).into()
            );
        }
        let log = logging::start(self.log_json);
        let (signal, restart) = (StopSignal::register()?, Restart::prepare()?);
        if self.record.take_if(|_| Restart::has_happened()).is_some() {
            info!("the recording has ended with the restart");
        }

        let mut options = HostOptions::default();
        (options.database, options.logins, options.public_address) =
            (self.db.database()?, logins, self.public_address.as_ref().map(Address::to_string));
        (options.record, options.record_bytes) =
            (self.record.take(), u64::from(self.record_limit) << 20);
        (options.standby, options.saves.history) =
            (self.standby, admin.limits.history_days > 0 && admin.limits.history_rows > 0);
        if self.standby && !options.database.is_shared() {
            return Err("a standby needs PostgreSQL, since an SQLite file has one server".into());
        }
        options.web_client = self.web_client()?;
        let address = self.listen.unwrap_or(match self.domain {
            Some(_) => ([0, 0, 0, 0], 443).into(),
            None => ListenOptions::default().address,
        });
        let (folder, factory) = (self.folder.as_deref(), factory.with_send_threads(self.threads));
        let game = match folder.filter(|_| self.edit) {
            Some(folder) => factory.editable_server(folder),
            None if self.watch => factory.watched_server(folder),
            None => factory.server(folder),
        };
        if options.database.path().is_some_and(|it| !it.exists()) {
            // A start that fails must not leave a save behind, which would then belong to this game.
            TcpListener::bind(address)
                .map_err(|error| format!("cannot listen on {address}: {error}"))?;
        }
        let mut host = Host::open(game, options.clone())?;
        if host.worlds().list()?.is_empty() {
            info!("starting a new save in {}", self.db.full_location());
        }
        match &self.worlds[..] {
            [] => host.worlds().start_previous()?,
            named => named.iter().try_for_each(|world| match host.worlds().start(world) {
                Err(HostError::Store(StoreError::InUse(_))) if self.standby => {
                    info!(world, "another server has this world");
                    Ok(())
                }
                started => started,
            })?,
        }
        let admin = Admin::start(&mut host, admin)?;

        let mut listen = ListenOptions::default();
        (listen.address, listen.tls, listen.limits) = (address, self.identity(&options)?, sockets);
        (listen.origins, listen.trusted_proxies) = (self.origins, self.trusted_proxies);
        let certificate =
            listen.tls.as_ref().map(|it| it.fingerprint().to_owned()).filter(|it| !it.is_empty());
        let address = host.listen(listen)?;
        let metrics = self.metrics.map(|address| host.serve_metrics(address)).transpose()?;
        info!(%address, certificate, database = %options.database, "listening");
        let scheme = if self.plain { "ws" } else { "wss" };
        match options.web_client.as_deref().and_then(ClientFolder::open) {
            Some(_) => {
                info!("play in a browser at {}", link(address, self.domain.as_deref(), self.plain))
            }
            None => info!("to let browsers play, run `web build`"),
        }
        if !self.no_console {
            info!(
                "the console is at /admin of {}",
                link(address, self.domain.as_deref(), self.plain)
            );
        }
        // Printed from another thread, so that the server runs even if standard output is blocked or closed.
        thread::spawn(move || {
            _ = print_line(format!("Listening on {scheme}://{address}"));
            _ = metrics.map(|address| print_line(format!("Metrics on http://{address}")));
        });

        while !signal.is_received() && !host.has_stopped() && !admin.wants_restart() {
            thread::sleep(Duration::from_millis(50));
        }
        info!("shutting down");
        let wants_restart = admin.wants_restart();
        drop(admin);
        host.shut_down()?;
        if wants_restart && !signal.is_received() {
            info!("restarting");
            drop(log);
            restart
                .run()
                .map_err(|error| format!("the program cannot be started again: {error}"))?;
        }
        Ok(())
    }

    fn web_client(&self) -> Result<Option<PathBuf>> {
        match &self.web {
            Some(folder) if ClientFolder::open(folder).is_none() => Err(format!(
                "{} holds no web client; make one with `web build --out FOLDER`",
                folder.display()
            )
            .into()),
            given => Ok(given.clone().or_else(home::web_client)),
        }
    }

    fn identity(&self, options: &HostOptions) -> Result<Option<TlsIdentity>> {
        if let Some(domain) = &self.domain {
            let mut acme =
                AcmeOptions::new(domain, certificate::file_path(&self.db)?.with_extension("acme"));
            acme.directory = self.acme_directory.clone().unwrap_or(acme.directory);
            acme.directory_roots.clone_from(&self.acme_roots);
            return Ok(Some(TlsIdentity::from_acme(&acme)?));
        }
        Ok(match &self.cert {
            _ if self.plain => None,
            Some(chain) => {
                Some(TlsIdentity::from_files(chain, self.key.as_ref().unwrap_or(chain))?)
            }
            None => Some(certificate::load_or_create(&self.db, options.public_address.as_deref())?),
        })
    }
}
