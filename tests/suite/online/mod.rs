//! Links, logins, chat, operators and limits. Where a socket matters, it is a real one on loopback.

mod accounts;
mod bad_frames;
mod cable;
mod certificates;
mod chat;
mod frozen_database;
mod limits;
mod operators;
mod playing;
mod port;
mod proxies;
mod queue;
mod replicas;
mod site;
mod streams;
mod tap;

use std::time::{Duration, Instant};

use tempfile::TempDir;
use tickrealm::{
    net::socket::{Dialer, ListenOptions, TlsIdentity, Trust},
    online::{ClientError, LoginLimits},
};

use self::{
    cable::Cable,
    port::{Port, Raw, call, greeting},
    tap::Tap,
};
use crate::support::{served::*, *};

const NAP: Duration = Duration::from_millis(10);

#[track_caller]
fn eventually<T>(mut found: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(NAP);
    }
}

#[track_caller]
fn assert_says(text: impl ToString, part: &str) {
    assert!(text.to_string().contains(part), "{:?} does not say {part:?}", text.to_string());
}

fn register() -> Credentials {
    Credentials::Register(PASSWORD.into())
}

fn password(text: &str) -> Credentials {
    Credentials::Password(text.into())
}

fn dialer(folder: &TempDir) -> Dialer {
    Dialer::new(Trust::new(folder.path().join("pins")))
}

/// The test world, served with limits and options of a test's own.
fn serve(limit: impl FnOnce(&mut LoginLimits), adjust: impl FnOnce(&mut ListenOptions)) -> Served {
    let mut options = HostOptions::default();
    limit(&mut options.logins);
    Served::start_with(field_game(""), options, "main", adjust)
}

/// Goes as far as the gate. Returns the token that the login then holds, or why it was refused.
#[track_caller]
fn log_in(served: &Served, name: &str, credentials: Credentials) -> Result<Credentials, String> {
    let mut login = Login::new(served.server(), name, credentials);
    eventually(|| login.poll().transpose()).map_err(|farewell| farewell.reason)?;
    Ok(Credentials::Token(login.token().unwrap().clone()))
}

#[track_caller]
fn playing(game: &Game, login: Login) -> HeadlessClient {
    let mut client = HeadlessClient::new(game, login).unwrap();
    client.wait_for_character(PATIENCE).unwrap();
    client
}

/// The next frame on `link`, or why it has ended.
#[track_caller]
fn next(link: &Link) -> Result<Vec<u8>, Farewell> {
    eventually(|| link.receive().transpose())
}

/// What a test does with a real client.
trait Play {
    fn until(&mut self, is_done: impl Fn(&HeadlessClient) -> bool);
    fn until_told(&mut self, text: &str);
    /// Why its link ends for good.
    fn farewell(&mut self) -> String;
    fn own<C: Component>(&self) -> Option<&C>;
    fn own_id(&self) -> EntityId;
    fn sees<C: Component>(&self, id: EntityId) -> Option<&C>;
    fn walk(&mut self, to: Tile);
    /// Runs an operator's command, and waits for `answer`.
    fn order(&mut self, line: &str, answer: &str);
}

impl Play for HeadlessClient {
    #[track_caller]
    fn until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let waited = self.wait_for(PATIENCE, |it| is_done(it).then_some(()));
        assert_eq!(waited, Ok(()), "it heard {:?}", self.resource::<NoticeLog>());
    }

    #[track_caller]
    fn until_told(&mut self, text: &str) {
        self.until(|it| it.resource::<NoticeLog>().iter().any(|line| line.contains(text)));
        self.insert_resource(NoticeLog::default());
    }

    #[track_caller]
    fn farewell(&mut self) -> String {
        match self.wait_for(PATIENCE, |_| None::<()>) {
            Err(ClientError::Closed(farewell)) => farewell.reason,
            _ => panic!("the link never ended"),
        }
    }

    fn own<C: Component>(&self) -> Option<&C> {
        self.character()?.get()
    }

    fn own_id(&self) -> EntityId {
        *self.own().unwrap()
    }

    fn sees<C: Component>(&self, id: EntityId) -> Option<&C> {
        self.get(self.resource::<EntityIndex>().get(id)?)
    }

    #[track_caller]
    fn walk(&mut self, to: Tile) {
        self.act(Walk(to));
        self.until(|it| it.own() == Some(&Position::new(to)));
    }

    #[track_caller]
    fn order(&mut self, line: &str, answer: &str) {
        self.act(RunCommand(line.into()));
        self.until_told(answer);
    }
}
