use std::{collections::VecDeque, sync::Arc, time::Duration};

use bevy::prelude::*;
use tickrealm_core::{Phrase, phrase};
use tickrealm_net::{
    AfterDisconnect,
    prelude::*,
    socket::{Address, NewCertificate, Transport},
};

use web_time::Instant;

use crate::greeting::{self, Credentials, Grant, Greeting, QueuePlace, Secret, Standbys, VERSION};

const FIRST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(5);
/// How long a client that has logged in once keeps trying to reconnect.
const RECONNECT_FOR: Duration = Duration::from_secs(600);
/// A link that lasted this long counts as a success, so losing it resets the backoff.
const STABLE_AFTER: Duration = Duration::from_secs(10);

const MAX_FALLBACKS: usize = 8;
/// A standby may still be loading the world, and going back to a frozen server would cost a timeout.
const STAY_WITH_FALLBACK: Duration = Duration::from_secs(8);

/// How long a client keeps trying to tell the server that it has logged out.
const LOG_OUT_FOR: Duration = Duration::from_secs(10);

/// A server that a client can log in to.
#[derive(Resource, Clone)]
pub struct Server(Route);

#[derive(Clone)]
enum Route {
    Socket(Arc<dyn Transport>, Address),
    Local(Arc<dyn Fn(Link, Vec<u8>) + Send + Sync>),
}

impl Server {
    /// The server at `address`. The transport is usually a `Dialer`.
    pub fn new(transport: impl Transport, address: Address) -> Self {
        Self(Route::Socket(Arc::new(transport), address))
    }

    /// A server in this process. `on_connect` is given the server's end of each link, and the greeting.
    pub fn local(on_connect: impl Fn(Link, Vec<u8>) + Send + Sync + 'static) -> Self {
        Self(Route::Local(Arc::new(on_connect)))
    }

    /// Its address, unless it is in this process.
    pub fn address(&self) -> Option<&Address> {
        if let Route::Socket(_, address) = &self.0 { Some(address) } else { None }
    }

    pub(crate) fn transport(&self) -> Option<&dyn Transport> {
        if let Route::Socket(transport, _) = &self.0 { Some(&**transport) } else { None }
    }

    pub(crate) fn connect(&self, greeting: Vec<u8>) -> Link {
        match &self.0 {
            Route::Socket(transport, address) => {
                let link = transport.dial(address);
                // If the link has closed, `receive` reports why.
                _ = link.send(greeting);
                link
            }
            Route::Local(on_connect) => {
                let (near, far) = Link::pair();
                on_connect(far, greeting);
                near
            }
        }
    }
}

/// Logs a client in to a world, and reconnects when its link is lost or it hops.
///
/// Insert it as a resource, and the client's `App` polls it. The password is forgotten once there is a token.
#[derive(Resource)]
pub struct Login {
    server: Server,
    greeting: Greeting,
    stage: Stage,
    retry_for: Duration,
    /// When the current run of failures began, and how many attempts it has had.
    failing: Option<(Instant, u32)>,
    is_interactive: bool,
    last_failure: Option<Farewell>,
    /// The other servers to try, in turn, when this one does not let it in.
    fallbacks: VecDeque<Address>,
    /// During a hop, the way back to the world that it left.
    way_back: Option<AfterDisconnect>,
}

enum Stage {
    Waiting(Instant),
    Asking(Link),
    Queued(Link, Option<u32>),
    Confirming(NewCertificate),
    Granted(Instant),
    Refused(Farewell),
}

impl Login {
    /// Logs in to `server` as `name`.
    pub fn new(server: Server, name: impl Into<String>, credentials: Credentials) -> Self {
        let greeting = Greeting { name: name.into(), credentials, world: None };
        Self {
            server,
            greeting,
            stage: Stage::Waiting(Instant::now()),
            retry_for: Duration::ZERO,
            failing: None,
            is_interactive: false,
            last_failure: None,
            fallbacks: VecDeque::new(),
            way_back: None,
        }
    }

    /// Asks for a world by name. Without it, the server chooses.
    #[must_use]
    pub fn in_world(mut self, world: Option<String>) -> Self {
        self.greeting.world = world;
        self
    }

    /// Keeps trying for this long if the server is at first busy or not there.
    #[must_use]
    pub fn retry_for(self, retry_for: Duration) -> Self {
        Self { retry_for, ..self }
    }

    /// Like [`retry_for`](Self::retry_for), for a login that is under way.
    pub fn set_retry_for(&mut self, retry_for: Duration) {
        self.retry_for = retry_for;
    }

    /// Makes the login wait at a [new certificate](Self::new_certificate) for a person to confirm it. Without this, a
    /// new certificate ends the login.
    #[must_use]
    pub fn with_certificate_prompt(self) -> Self {
        Self { is_interactive: true, ..self }
    }

    /// The certificate that is waiting to be [confirmed](Self::confirm_certificate). Nothing has been sent to its
    /// server.
    pub fn new_certificate(&self) -> Option<&NewCertificate> {
        if let Stage::Confirming(certificate) = &self.stage { Some(certificate) } else { None }
    }

    /// Pins the [new certificate](Self::new_certificate), and goes on.
    pub fn confirm_certificate(&mut self) {
        if let Some((transport, certificate)) = self.server.transport().zip(self.new_certificate())
        {
            self.stage = match transport.confirm(certificate) {
                Ok(()) => Stage::Waiting(Instant::now()),
                Err(error) => Stage::Refused(Farewell::stop(phrase!(
                    "The certificate could not be saved. {error}",
                    error = error.to_string()
                ))),
            };
        }
    }

    /// The world that it is in, or is asking for.
    pub fn world(&self) -> Option<&str> {
        self.greeting.world.as_deref()
    }

    /// The token that it has been given.
    pub fn token(&self) -> Option<&Secret> {
        if let Credentials::Token(token) = &self.greeting.credentials { Some(token) } else { None }
    }

    /// The account's name, as it was given.
    pub fn name(&self) -> &str {
        &self.greeting.name
    }

    /// Why the latest attempt or link ended, while it is trying again.
    pub fn last_failure(&self) -> Option<&Farewell> {
        self.last_failure.as_ref()
    }

    /// Its place in the queue of those who wait to enter the world, while it is there. The first has 1.
    pub fn queue_place(&self) -> Option<u32> {
        if let Stage::Queued(_, place) = self.stage { place } else { None }
    }

    /// What to tell its player while it is not in yet: its place in the queue, or why it is trying again.
    pub fn progress(&self) -> Option<Phrase> {
        let queued = |place| phrase!("You are number {place} in the queue.", place = place);
        let failure = self.last_failure().filter(|_| !matches!(self.stage, Stage::Refused(_)));
        self.queue_place().map(queued).or_else(|| Some(failure?.phrase()))
    }

    /// Makes a client leave its world, and asks the server to revoke its token. The login screen comes back.
    pub fn log_out(world: &mut World) {
        ServerLink::leave(world);
        let Some(login) = world.remove_resource::<Self>() else { return };
        if let Some(token) = login.token().cloned() {
            let revoking = Self::new(login.server, login.greeting.name, Credentials::LogOut(token));
            world.insert_resource(revoking.retry_for(LOG_OUT_FOR));
        }
    }

    /// Whether it is only revoking its token.
    pub fn is_logging_out(&self) -> bool {
        matches!(self.greeting.credentials, Credentials::LogOut(_))
    }

    pub(super) fn has_link(&self) -> bool {
        matches!(self.stage, Stage::Granted(_))
    }

    pub(super) fn is_hopping(&self) -> bool {
        self.way_back.is_some()
    }

    /// Advances the login, so call it often. Returns a link to a world after each successful login. An error is final.
    pub fn poll(&mut self) -> Result<Option<Link>, Farewell> {
        match &self.stage {
            Stage::Refused(farewell) => return Err(farewell.clone()),
            Stage::Waiting(until) if Instant::now() >= *until => {
                self.stage =
                    Stage::Asking(self.server.connect(greeting::encode(&(VERSION, &self.greeting))))
            }
            _ => {}
        }
        while let Stage::Asking(link) | Stage::Queued(link, _) = &self.stage {
            match link.receive().map(|frame| frame.map(|it| self.read_answer(&it))) {
                Ok(Some(Ok(Some(link)))) => return Ok(Some(link)),
                Ok(Some(Ok(None))) => {}
                Ok(Some(Err(_))) => {
                    self.lost(Farewell::stop("The server's answer cannot be read."))
                }
                Ok(None) => break,
                Err(farewell) => self.lost(farewell),
            }
        }
        Ok(None)
    }

    /// Returns the link once the world has it.
    fn read_answer(&mut self, frame: &[u8]) -> postcard::Result<Option<Link>> {
        self.stage = match std::mem::replace(&mut self.stage, Stage::Granted(Instant::now())) {
            Stage::Asking(link) => {
                self.accept(postcard::from_bytes(frame)?);
                Stage::Queued(link, None)
            }
            Stage::Queued(link, _) => match postcard::from_bytes(frame)? {
                QueuePlace::ENTER => {
                    self.way_back = None;
                    return Ok(Some(link));
                }
                QueuePlace(place) => Stage::Queued(link, Some(place)),
            },
            other => other,
        };
        Ok(None)
    }

    fn accept(&mut self, Grant { token, world, standbys }: Grant) {
        self.add_standbys(&standbys);
        self.last_failure = None;
        if let Some(token) = token {
            self.greeting.credentials = Credentials::Token(token);
        }
        (self.greeting.world, self.retry_for) = (Some(world), self.retry_for.max(RECONNECT_FOR));
    }

    pub(super) fn add_standbys(&mut self, standbys: &Standbys) {
        let Route::Socket(transport, current) = &self.server.0 else { return };
        for standby in &standbys.0 {
            let Some(address) = standby.address.parse().ok().filter(|it| it != current) else {
                continue;
            };
            standby.fingerprint.iter().for_each(|it| transport.expect_certificate(&address, it));
            self.fallbacks.retain(|it| *it != address);
            self.fallbacks.push_front(address);
        }
        self.fallbacks.truncate(MAX_FALLBACKS);
    }

    fn turn_to_next_server(&mut self) {
        if let Route::Socket(_, address) = &mut self.server.0
            && let Some(next) = self.fallbacks.pop_front()
        {
            let last = std::mem::replace(address, next);
            self.fallbacks.retain(|it| *it != last);
            self.fallbacks.push_back(last);
        }
    }

    /// Reports that the link has ended. The login tries again if `farewell` says so.
    pub fn lost(&mut self, farewell: Farewell) {
        const MAX_REDIRECTS: u32 = 3;
        let transport = self.server.transport().filter(|_| self.is_interactive);
        if let Some(certificate) = transport.and_then(Transport::take_unconfirmed) {
            self.stage = Stage::Confirming(certificate);
            return;
        }
        // A wait in the queue, however long, is no failure.
        if self.queue_place().is_some()
            || matches!(self.stage, Stage::Granted(since) if since.elapsed() > STABLE_AFTER)
        {
            self.failing = None;
        }
        let (since, tries) = self.failing.get_or_insert((Instant::now(), 0));
        *tries += 1;
        let (failing_for, tries) = (since.elapsed(), *tries);
        let may_retry = failing_for < self.retry_for;
        // The servers are asked in turn, so each is asked as often as a single one would be.
        let pause = back_off(tries) / (1 + self.fallbacks.len() as u32);
        let wait = match &self.next_step(&farewell.then) {
            AfterDisconnect::Retry if may_retry => {
                if tries == 1 || failing_for > STAY_WITH_FALLBACK {
                    self.turn_to_next_server();
                }
                Some(pause)
            }
            AfterDisconnect::Join { world, address, .. } if may_retry || tries <= MAX_REDIRECTS => {
                self.redirect(world, address.as_deref())
                    .map(|()| if tries <= MAX_REDIRECTS { Duration::ZERO } else { pause })
            }
            _ => None,
        };
        self.last_failure = Some(farewell.clone());
        self.stage =
            wait.map_or(Stage::Refused(farewell), |wait| Stage::Waiting(Instant::now() + wait));
    }

    /// One who hops to a world that turns them away goes back, and is not left outside both.
    fn next_step(&mut self, told: &AfterDisconnect) -> AfterDisconnect {
        match (&self.stage, told) {
            (Stage::Granted(_), AfterDisconnect::Join { .. }) => {
                let address = self.server.address().map(Address::to_string);
                self.way_back =
                    self.world().map(|it| AfterDisconnect::join(it.to_owned(), address));
                told.clone()
            }
            (Stage::Queued(..), AfterDisconnect::Retry) => {
                self.way_back.take().unwrap_or(AfterDisconnect::Retry)
            }
            _ => told.clone(),
        }
    }

    fn redirect(&mut self, world: &str, elsewhere: Option<&str>) -> Option<()> {
        self.greeting.world = Some(world.to_owned());
        if let (Route::Socket(_, address), Some(elsewhere)) = (&mut self.server.0, elsewhere) {
            let last = std::mem::replace(address, elsewhere.parse().ok()?);
            // A standby sends a client back to a server that seems alive, and may be needed after all.
            if !self.fallbacks.is_empty() && last != *address {
                self.fallbacks.retain(|it| *it != last && it != address);
                self.fallbacks.push_front(last);
            }
        }
        Some(())
    }
}

/// Exponential backoff, with jitter so that many clients do not all reconnect at once.
fn back_off(tries: u32) -> Duration {
    let jitter = f32::from(uuid::Uuid::new_v4().as_bytes()[0]) / 255.0;
    LONGEST_WAIT.min(FIRST_WAIT * (1 << tries.min(8))).mul_f32(0.5 + jitter / 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_in_the_queue_does_not_use_up_the_retries() {
        let credentials = Credentials::Register("password".to_owned().into());
        let mut login = Login::new(Server::local(|_, _| {}), "Ada", credentials);
        (login.failing, login.stage) =
            (Some((Instant::now(), 7)), Stage::Queued(Link::pair().0, Some(3)));
        login.lost(Farewell::retry("The server's answer cannot be read."));
        assert!(matches!(login.failing, Some((_, 1))));
    }
}
