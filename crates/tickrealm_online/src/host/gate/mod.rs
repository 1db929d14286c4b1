//! Checks who callers are, on threads of its own, and passes them on to worlds.

mod clerk;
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

use tickrealm_net::prelude::*;
use tickrealm_store::prelude::*;

pub use self::limits::LoginLimits;
use self::{
    clerk::Clerk,
    limits::{Throttled, Throttles},
};
use super::{Shared, accounts::check_password, lock};
use crate::{
    account::check_name,
    greeting::{Credentials, Greeting, VERSION},
};

/// A token costs no slow hash, so many more of those may wait.
const TOKENS_PER_PASSWORD: usize = 100;

struct Call {
    link: Link,
    greeting: Greeting,
    /// `None` from inside this process.
    network: Option<IpAddr>,
}

/// Calls that wait for a clerk. It counts them itself, as a bounded channel allocates all its places at once.
#[derive(Clone)]
struct Queue {
    calls: Sender<Call>,
    waiting: Arc<AtomicUsize>,
    places: usize,
}

impl Queue {
    /// Gives `call` back if it cannot wait here.
    fn offer(&self, call: Call) -> Option<Call> {
        let refused = if self.waiting.fetch_add(1, Ordering::Relaxed) < self.places {
            self.calls.send(call).err().map(|SendError(call)| call)
        } else {
            Some(call)
        };
        if refused.is_some() {
            self.waiting.fetch_sub(1, Ordering::Relaxed);
        }
        refused
    }
}

/// Its threads end when the last clone is dropped.
#[derive(Clone)]
pub(super) struct Gate {
    passwords: Queue,
    tokens: Queue,
    throttles: Arc<Throttles>,
    shared: Weak<Shared>,
}

impl Gate {
    pub(super) fn open(shared: &Arc<Shared>) -> Result<Self, StoreError> {
        let limits = shared.options.logins;
        let throttles = Arc::new(Throttles::new(limits));
        let staff = |places: usize, clerks: usize| {
            let (sender, calls) = mpsc::channel();
            let (calls, waiting) = (Arc::new(Mutex::new(calls)), Arc::new(AtomicUsize::new(0)));
            for _ in 0..clerks {
                let (store, throttles) = (lock(&shared.store).reconnect()?, throttles.clone());
                let (calls, waiting, shared) =
                    (calls.clone(), waiting.clone(), Arc::downgrade(shared));
                thread::spawn(move || answer_calls(store, &throttles, &calls, &waiting, &shared));
            }
            Ok::<_, StoreError>(Queue { calls: sender, waiting, places: places.max(1) })
        };
        // Half the cores at most, so that a flood of logins cannot starve the ticks.
        let hashers = (thread::available_parallelism().map_or(1, usize::from) / 2).clamp(1, 4);
        let queue = usize::from(limits.queued_logins);
        Ok(Self {
            passwords: staff(queue, hashers)?,
            tokens: staff(queue * TOKENS_PER_PASSWORD, 1)?,
            throttles,
            shared: Arc::downgrade(shared),
        })
    }

    /// It never waits.
    pub(super) fn greet(&self, link: Link, frame: &[u8], network: Option<IpAddr>) {
        let (greeting, shared) = match self
            .screen(frame, network)
            .and_then(|it| Ok((it, self.shared.upgrade().ok_or_else(stopping)?)))
        {
            Ok(both) => both,
            Err(farewell) => return link.close(farewell),
        };
        let is_quick = matches!(greeting.credentials, Credentials::Token(_) | Credentials::Local);
        shared.metrics.queued_logins.inc();
        let queue = if is_quick { &self.tokens } else { &self.passwords };
        if let Some(call) = queue.offer(Call { link, greeting, network }) {
            shared.metrics.queued_logins.dec();
            call.link.close(Farewell::retry(
                "Too many are logging in at once (the limit `queued_logins`).",
            ));
        }
    }

    /// The refusals that cost nothing.
    fn screen(&self, frame: &[u8], network: Option<IpAddr>) -> Result<Greeting, Farewell> {
        let unreadable =
            |_| Farewell::stop("The client sent something that the server cannot read.");
        let (version, rest) = postcard::take_from_bytes::<u32>(frame).map_err(unreadable)?;
        if version != VERSION {
            return Err(Farewell::stop(format!(
                "The server speaks protocol {VERSION} and the client {version}."
            )));
        }
        let greeting: Greeting = postcard::from_bytes(rest).map_err(unreadable)?;
        check_name(&greeting.name).map_err(Farewell::stop)?;
        match (&greeting.credentials, network) {
            (Credentials::Local, Some(_)) => return Err(Farewell::stop("A password is needed.")),
            (Credentials::Register(new) | Credentials::ChangePassword(_, new), _) => {
                check_password(new).map_err(Farewell::stop)?
            }
            _ => {}
        }
        // A good token always gets in, so that a neighbour's guessing locks nobody out of their game.
        if let Some(network) =
            network.filter(|_| !matches!(greeting.credentials, Credentials::Token(_)))
        {
            self.throttles.check(&Throttled::GuessesFrom(network))?;
        }
        Ok(greeting)
    }
}

fn stopping() -> Farewell {
    Farewell::retry("The server is stopping.")
}

fn answer_calls(
    mut store: Store,
    throttles: &Throttles,
    calls: &Mutex<Receiver<Call>>,
    waiting: &AtomicUsize,
    shared: &Weak<Shared>,
) {
    loop {
        let Ok(call) = lock(calls).recv() else { return };
        waiting.fetch_sub(1, Ordering::Relaxed);
        let Some(shared) = shared.upgrade() else { return call.link.close(stopping()) };
        shared.metrics.queued_logins.dec();
        Clerk { store: &mut store, throttles, shared: &shared }.answer(call);
    }
}
