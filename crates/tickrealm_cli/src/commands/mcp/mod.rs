//! `tickrealm mcp`: lets an agent play through the Model Context Protocol. `docs/mcp.md` describes its tools.
//!
//! The protocol runs on a thread of its own, and passes each call to the game's client on the main thread.

mod events;
mod look;
mod marking;
mod offers;
mod powers;
mod report;
mod requests;
mod server;
mod session;
mod state;
mod tools;
mod waiting;

use std::{
    sync::mpsc::{self, TryRecvError},
    thread,
    time::Duration,
};

use tickrealm::{
    net::{MessageTap, PreferredLanguages},
    prelude::*,
};

use self::{server::MAX_QUEUED_CALLS, session::Session};
use crate::commands::{
    GameFactory, Result,
    connect::{Connect, enter_world},
};

const POLL_INTERVAL: Duration = Duration::from_millis(20);

#[derive(clap::Args)]
pub(crate) struct Mcp {
    #[command(flatten)]
    connect: Connect,
    /// The account, which is registered if it is new
    #[arg(long)]
    name: String,
}

impl Mcp {
    pub(crate) fn run(self, factory: &GameFactory) -> Result {
        let mut client =
            self.connect.client(factory, &self.name, self.connect.program_credentials()?)?;
        client.insert_resource(MessageTap::default());
        // Players' names are found in the server's sentences by their English wording.
        client.insert_resource(PreferredLanguages(vec![Catalog::SOURCE_LANGUAGE.to_owned()]));
        enter_world(&mut client)?;

        let (sender, calls) = mpsc::sync_channel(MAX_QUEUED_CALLS);
        let protocol = thread::spawn(move || server::serve(sender));
        let mut session = Session::new(client);
        while !protocol.is_finished() {
            session.update();
            if !session.is_waiting() {
                match calls.try_recv() {
                    Ok(call) => session.begin(call),
                    Err(TryRecvError::Disconnected) => break,
                    Err(TryRecvError::Empty) => {}
                }
            }
            thread::sleep(POLL_INTERVAL);
        }
        protocol.join().map_err(|_| "the protocol's thread has stopped")??;
        session.farewell().map_or(Ok(()), |it| Err(it.clone().into()))
    }
}
