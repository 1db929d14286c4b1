use std::{
    io,
    sync::mpsc::{self, TryRecvError},
    thread,
    time::Duration,
};

use tickrealm::{net::MessageTap, prelude::*};

use crate::{
    Maker, Result,
    connect::{Connect, PATIENCE},
    home, say,
};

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
    pub(crate) fn run(self, maker: &Maker) -> Result {
        let mut client = self.connect.client(
            maker,
            &self.name,
            Credentials::Password(home::ask_password("Password: ")?),
        )?;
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
                failures += u32::from(!run_command(&mut client, line.trim_start_matches('/'))?);
            }
        }
        if failures == 0 {
            Ok(())
        } else {
            Err(format!("{failures} of the commands failed").into())
        }
    }
}

/// Prints the answer, and returns whether the command did its work.
fn run_command(client: &mut HeadlessClient, line: &str) -> Result<bool> {
    client.insert_resource(MessageTap::default());
    client.act(RunCommand(line.to_owned()));
    let (mut answer, mut is_accepted) = (Vec::new(), false);
    let outcome = client.wait_for(PATIENCE, |client| {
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
        // A command that closes the operator's own world is answered by that.
        if outcome.is_none() && client.character().is_none() {
            answer.extend(client.resource::<NoticeLog>().iter().next_back().map(str::to_owned));
            outcome = Some(is_accepted);
        }
        outcome
    });
    client.remove_resource::<MessageTap>();
    answer.into_iter().try_for_each(say)?;
    Ok(outcome?)
}
