//! Authenticates new clients on threads of its own, and hands them to worlds.

mod authenticator;
mod limits;

use std::{
    net::IpAddr,
    sync::{
        Arc, Mutex, Weak,
        atomic::{AtomicUsize, Ordering},
        mpsc::{self, Receiver, SendError, Sender},
    },
    thread,
};

use tickrealm_core::prelude::*;
use tickrealm_net::prelude::*;
use tickrealm_store::{AccountRecord, prelude::*};

pub use self::limits::LoginLimits;
use self::{
    authenticator::{Authenticator, unavailable},
    limits::{ThrottleKey, Throttles},
};
use super::{Shared, accounts::check_password, lock};
use crate::login_page::LoginPageServer;
use tickrealm_online::{
    Credentials, Secret,
    wire::{Greeting, LOGIN_PAGE_VERSION, VERSION, check_name},
};

/// A token needs no slow hash, so the queue of token logins is this many times as long.
const TOKENS_PER_PASSWORD: usize = 100;

struct LoginRequest {
    link: Link,
    greeting: Greeting,
    /// `None` from inside this process.
    network: Option<IpAddr>,
}

/// Logins that wait for a worker thread. It counts them itself, as a bounded channel allocates its whole capacity up
/// front.
#[derive(Clone)]
struct LoginQueue {
    requests: Sender<LoginRequest>,
    waiting: Arc<AtomicUsize>,
    capacity: usize,
}

impl LoginQueue {
    /// Queues `request`, or gives it back if the queue is full or closed.
    fn offer(&self, request: LoginRequest) -> Option<LoginRequest> {
        let refused = if self.waiting.fetch_add(1, Ordering::Relaxed) < self.capacity {
            self.requests.send(request).err().map(|SendError(request)| request)
        } else {
            Some(request)
        };
        if refused.is_some() {
            self.waiting.fetch_sub(1, Ordering::Relaxed);
        }
        refused
    }
}

/// The login queues and their worker threads. The threads end when the last clone is dropped.
#[derive(Clone)]
pub(super) struct Gate {
    passwords: LoginQueue,
    tokens: LoginQueue,
    throttles: Arc<Throttles>,
    login_page: LoginPageServer,
    shared: Weak<Shared>,
}

impl Gate {
    pub(super) fn open(shared: &Arc<Shared>) -> Result<Self, StoreError> {
        let limits = shared.options.logins;
        let throttles = Arc::new(Throttles::new(limits));
        let start_workers = |capacity: usize, workers: usize| {
            let (sender, requests) = mpsc::channel();
            let (requests, waiting) =
                (Arc::new(Mutex::new(requests)), Arc::new(AtomicUsize::new(0)));
            for _ in 0..workers {
                let (store, throttles) = (lock(&shared.store).reconnect()?, throttles.clone());
                let (requests, waiting, shared) =
                    (requests.clone(), waiting.clone(), Arc::downgrade(shared));
                thread::spawn(move || run_worker(store, &throttles, &requests, &waiting, &shared));
            }
            Ok::<_, StoreError>(LoginQueue { requests: sender, waiting, capacity: capacity.max(1) })
        };
        // Half the cores at most, so that a flood of logins cannot starve the ticks.
        let hashers = (thread::available_parallelism().map_or(1, usize::from) / 2).clamp(1, 4);
        let queue = usize::from(limits.queued_logins);
        Ok(Self {
            passwords: start_workers(queue, hashers)?,
            tokens: start_workers(queue * TOKENS_PER_PASSWORD, 1)?,
            throttles,
            login_page: LoginPageServer::start(Arc::downgrade(shared)),
            shared: Arc::downgrade(shared),
        })
    }

    /// Queues a login, given the client's first frame. It never blocks.
    pub(super) fn greet(&self, link: Link, frame: &[u8], network: Option<IpAddr>) {
        if let Ok((LOGIN_PAGE_VERSION, request)) = postcard::from_bytes(frame) {
            return self.login_page.serve(link, request, network);
        }
        let (greeting, shared) = match self
            .parse_greeting(frame, network)
            .and_then(|it| Ok((it, self.shared.upgrade().ok_or_else(stopping)?)))
        {
            Ok(both) => both,
            Err(farewell) => return link.close(farewell),
        };
        let is_quick = has_token(&greeting) || greeting.credentials == Credentials::Local;
        shared.metrics.queued_logins.inc();
        let queue = if is_quick { &self.tokens } else { &self.passwords };
        if let Some(request) = queue.offer(LoginRequest { link, greeting, network }) {
            shared.metrics.queued_logins.dec();
            request.link.close(Farewell::retry(
                "Too many are logging in at once (the limit `queued_logins`).",
            ));
        }
    }

    /// Parses the greeting, and makes the checks that need no database and no hashing.
    fn parse_greeting(&self, frame: &[u8], network: Option<IpAddr>) -> Result<Greeting, Farewell> {
        let unreadable =
            |_| Farewell::stop("The client sent something that the server cannot read.");
        let (version, rest) = postcard::take_from_bytes::<u32>(frame).map_err(unreadable)?;
        if version != VERSION {
            return Err(Farewell::stop(phrase!(
                "The server speaks protocol {server} and the client {client}.",
                server = VERSION.to_string(),
                client = version.to_string()
            )));
        }
        let greeting: Greeting = postcard::from_bytes(rest).map_err(unreadable)?;
        check_name(&greeting.name).map_err(refused)?;
        match (&greeting.credentials, network) {
            (Credentials::Local, Some(_)) => return Err(Farewell::stop("A password is needed.")),
            (Credentials::Register(new) | Credentials::ChangePassword(_, new), _) => {
                check_password(new).map_err(refused)?
            }
            _ => {}
        }
        // Tokens skip this limit, so that someone guessing from the same address cannot lock a player out.
        if let Some(network) = network.filter(|_| !has_token(&greeting)) {
            self.throttles.check(&ThrottleKey::GuessesFrom(network))?;
        }
        Ok(greeting)
    }
}

/// Checks passwords for something other than a game, within the limits on guesses that players' logins have.
#[derive(Clone)]
pub struct PasswordChecker {
    throttles: Arc<Throttles>,
    shared: Weak<Shared>,
}

impl PasswordChecker {
    pub(super) fn new(gate: &Gate) -> Self {
        Self { throttles: gate.throttles.clone(), shared: gate.shared.clone() }
    }

    /// The account called `name`, if it has this password. `network` is where the attempt comes from.
    pub fn check(
        &self,
        store: &mut Store,
        name: &str,
        password: &Secret,
        network: IpAddr,
    ) -> Result<AccountRecord, Farewell> {
        let shared = self.shared.upgrade().ok_or_else(stopping)?;
        let account =
            check_name(name).ok().map(|()| store.account(name)).transpose().map_err(unavailable)?;
        let mut authenticator =
            Authenticator { store, throttles: &self.throttles, shared: &shared };
        authenticator.verify(account.flatten(), password, Some(network), "Wrong name or password.")
    }
}

fn has_token(greeting: &Greeting) -> bool {
    matches!(greeting.credentials, Credentials::Token(_) | Credentials::LogOut(_))
}

/// Keeps the refusal's template, which printing it would lose.
fn refused(refusal: Refusal) -> Farewell {
    Farewell::stop(refusal.phrase())
}

fn stopping() -> Farewell {
    Farewell::retry("The server is stopping.")
}

fn run_worker(
    mut store: Store,
    throttles: &Throttles,
    requests: &Mutex<Receiver<LoginRequest>>,
    waiting: &AtomicUsize,
    shared: &Weak<Shared>,
) {
    loop {
        let Ok(request) = lock(requests).recv() else { return };
        waiting.fetch_sub(1, Ordering::Relaxed);
        let Some(shared) = shared.upgrade() else { return request.link.close(stopping()) };
        shared.metrics.queued_logins.dec();
        Authenticator { store: &mut store, throttles, shared: &shared }.log_in(request);
    }
}
