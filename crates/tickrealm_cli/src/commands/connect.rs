use std::{path::PathBuf, time::Duration};

use tickrealm::{
    net::socket::{Address, Dialer, Trust},
    online::ClientError,
    prelude::*,
};

use crate::commands::{GameFactory, Result, home, output::print_stderr};

pub(crate) const SERVER_TIMEOUT: Duration = Duration::from_secs(120);

/// How to reach a server.
#[derive(clap::Args)]
pub(crate) struct Connect {
    /// The server: HOST, HOST:PORT or a wss:// URL
    #[arg(value_name = "ADDR")]
    pub(crate) address: Address,
    /// The world to enter [default: the server chooses]
    #[arg(long, value_name = "NAME")]
    pub(crate) world: Option<String>,
    /// Also trust the certificate authority in this PEM file
    #[arg(long, value_name = "FILE")]
    authority: Option<PathBuf>,
    /// Trust a server that has made its own certificate, if that has this fingerprint. The server logs it
    #[arg(long, value_name = "SHA256")]
    fingerprint: Option<String>,
    /// Let a ws:// address that is not loopback have your password in plain text
    #[arg(long)]
    allow_plain: bool,
}

impl Connect {
    pub(crate) fn server(&self) -> Result<Server> {
        let trust = Trust::new(home::folder()?.join("known_servers"));
        let trust =
            self.authority.iter().try_fold(trust, |trust, path| trust.with_authority(path))?;
        let trust =
            self.fingerprint.iter().try_fold(trust, |trust, it| trust.with_fingerprint(it))?;
        Ok(Server::new(Dialer::new(trust).allowing_plain(self.allow_plain), self.address.clone()))
    }

    /// Logs in, registering the account if it is new.
    pub(crate) fn program_credentials(&self) -> Result<Credentials> {
        home::program_password(&self.address.to_string()).map(Credentials::Register)
    }

    pub(crate) fn client(
        &self,
        factory: &GameFactory,
        name: &str,
        credentials: Credentials,
    ) -> Result<HeadlessClient> {
        Ok(HeadlessClient::new(
            &factory.client(),
            Login::new(self.server()?, name, credentials).in_world(self.world.clone()),
        )?)
    }
}

/// Waits until `client` has a character, and says on standard error what keeps it waiting. Only a silent server times out.
pub(crate) fn enter_world(client: &mut HeadlessClient) -> Result {
    let (mut progress, mut said) = (None, None);
    while client.character().is_none() {
        let has_news = |it: &mut HeadlessClient| {
            (it.character().is_some() || it.progress() != progress).then_some(())
        };
        match client.wait_for(SERVER_TIMEOUT, has_news) {
            Ok(()) | Err(ClientError::StillWaiting(_)) => progress = client.progress(),
            Err(error) => return Err(error.into()),
        }
        if let Some(news) = progress.as_ref().filter(|_| progress != said) {
            print_stderr(news);
            said.clone_from(&progress);
        }
    }
    Ok(())
}
