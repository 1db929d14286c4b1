//! A real [`Host`] on a loopback port, and real clients of it.

use std::{net::SocketAddr, time::Duration};

use tempfile::TempDir;
use tickrealm::net::socket::{Dialer, ListenOptions, TlsIdentity, Trust};

use super::*;

/// Only a failing test waits this long.
pub(crate) const PATIENCE: Duration = Duration::from_secs(90);
pub(crate) const PASSWORD: &str = "correct horse";

pub(crate) struct Served {
    pub(crate) host: Host,
    pub(crate) game: Game,
    pub(crate) address: SocketAddr,
    /// Holds the certificate and the clients' pins.
    pub(crate) folder: TempDir,
}

/// The test world with `ron` added.
pub(crate) fn field_game(ron: &str) -> Game {
    let content = field(ron);
    Game::new(move |app| _ = app.add_plugins(rules(content.clone())))
}

impl Served {
    /// Runs the test world with `ron` added as the world "main", saved in memory.
    pub(crate) fn start(ron: &str) -> Self {
        Self::start_with(field_game(ron), HostOptions::default(), "main", |_| {})
    }

    pub(crate) fn start_with(
        game: Game,
        options: HostOptions,
        world: &str,
        adjust: impl FnOnce(&mut ListenOptions),
    ) -> Self {
        let folder = TempDir::new().unwrap();
        let mut host = Host::open(game.clone(), options).unwrap();
        host.worlds().start(world).unwrap();
        let mut listen = ListenOptions::default();
        listen.address.set_port(0);
        listen.tls = Some(TlsIdentity::self_signed(&folder.path().join("server.pem")).unwrap());
        adjust(&mut listen);
        Self { address: host.listen(listen).unwrap(), host, game, folder }
    }

    pub(crate) fn server(&self) -> Server {
        Server::new(
            Dialer::new(Trust::new(self.folder.path().join("pins"))),
            self.address.to_string().parse().unwrap(),
        )
    }

    /// A client that has yet to be updated.
    pub(crate) fn call(&self, name: &str, credentials: Credentials) -> HeadlessClient {
        HeadlessClient::new(&self.game, Login::new(self.server(), name, credentials)).unwrap()
    }

    /// Registers `name` if need be, and waits for its character.
    #[track_caller]
    pub(crate) fn join(&self, name: &str) -> HeadlessClient {
        let mut client = self.call(name, Credentials::Register(PASSWORD.into()));
        client.wait_for_character(PATIENCE).unwrap();
        client
    }
}
