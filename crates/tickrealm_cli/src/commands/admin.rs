use std::{
    io,
    sync::mpsc::{self, TryRecvError},
    thread,
    time::{Duration, Instant},
};

use tickrealm::{net::MessageTap, prelude::*};

use crate::commands::{
    GameFactory, Result,
    connect::{Connect, SERVER_TIMEOUT},
    home, print_line,
};

/// How long to try reconnecting, to get the answer to a command that closed the operator's world.
const RECONNECT_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(clap::Args)]
pub(crate) struct Admin {
    #[command(flatten)]
    connect: Connect,
    /// An operator's account. The password is asked for, or taken from `TICKREALM_PASSWORD`
    #[arg(long)]
    name: String,
    /// One command, such as `help` [default: one from each line of standard input]
    #[arg(allow_negative_numbers = true)]
    command: Vec<String>,
}

impl Admin {
    pub(crate) fn run(self, factory: &GameFactory) -> Result {
        let password = Credentials::Password(home::ask_password("Password: ")?);
        let mut client = self.connect.client(factory, &self.name, password.clone())?;
        let server = self.connect.server()?;
        let to_any_world = || {
            Login::new(server.clone(), &self.name, password.clone()).retry_for(RECONNECT_TIMEOUT)
        };
        let (typed, lines) = mpsc::sync_channel::<io::Result<String>>(1);
        if self.command.is_empty() {
            thread::spawn(move || io::stdin().lines().try_for_each(|line| typed.send(line)));
        } else {
            typed.send(Ok(self.command.join(" ")))?;
            drop(typed);
        }

        let mut failures = 0;
        while let Some(line) = client.wait_for(Duration::MAX, |client| {
            match client.character().map(|_| lines.try_recv())? {
                Err(TryRecvError::Empty) => None,
                line => Some(line.ok()),
            }
        })? {
            let line = line.map_err(|error| format!("standard input: {error}"))?;
            let line = line.trim_start_matches('\u{FEFF}').trim();
            if !line.is_empty() {
                let line = line.trim_start_matches('/');
                failures += u32::from(!run_command(&mut client, line, to_any_world)?);
            }
        }
        if failures == 0 {
            Ok(())
        } else {
            Err(format!("{failures} of the commands failed").into())
        }
    }
}

/// Prints the answer, and returns whether the command succeeded.
fn run_command(
    client: &mut HeadlessClient,
    line: &str,
    to_any_world: impl Fn() -> Login,
) -> Result<bool> {
    client.insert_resource(MessageTap::default());
    client.act(RunCommand(line.to_owned()));
    let (mut answer, mut is_accepted, mut disconnected_at) = (Vec::new(), false, None);
    let outcome = client.wait_for(SERVER_TIMEOUT, |client| {
        let mut outcome = None;
        for (name, data) in client.resource_mut::<MessageTap>().0.drain(..) {
            match name {
                "core.notice" => answer.extend(data.as_str().map(str::to_owned)),
                "core.answered" if data["accepted"] == true => is_accepted = true,
                "core.answered" => outcome = Some(false),
                "core.command_finished" => outcome = Some(data["succeeded"] == true),
                _ => {}
            }
        }
        if outcome.is_some() || (disconnected_at.is_none() && client.character().is_some()) {
            return outcome;
        }
        // The command has closed the operator's own world, or disconnected them permanently.
        let is_final = matches!(client.resource(), ConnectionStatus::Closed(_));
        let disconnected_at = disconnected_at.get_or_insert_with(|| {
            answer.extend(client.resource::<NoticeLog>().iter().next_back().map(str::to_owned));
            if !is_final {
                client.insert_resource(to_any_world());
            }
            Instant::now()
        });
        (is_final || disconnected_at.elapsed() > RECONNECT_TIMEOUT).then_some(is_accepted)
    });
    client.remove_resource::<MessageTap>();
    answer.into_iter().try_for_each(print_line)?;
    Ok(outcome?)
}
