//! The threads that run the [`Pump`] of every open WebSocket.
//!
//! A tick writes to thousands of sockets that have been still since the last one, so nearly all the cost is in
//! fetching their memory. A task for each would double that.

use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    task::{Wake, Waker},
    thread,
    time::{Duration, Instant},
};

use mio::{Events, Interest, Poll, Token};

use super::pump::Pump;

const MAX_THREADS: usize = 8;
/// Timeouts and pings are this exact.
const BETWEEN_SWEEPS: Duration = Duration::from_millis(200);
const INBOX: Token = Token(usize::MAX);

/// How other threads reach one loop.
struct Inbox {
    mail: Mutex<Mail>,
    bell: mio::Waker,
}

#[derive(Default)]
struct Mail {
    new: Vec<Pump>,
    /// The pumps whose links have something for them.
    ready: Vec<usize>,
}

impl Inbox {
    fn lock(&self) -> MutexGuard<'_, Mail> {
        self.mail.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn post(&self, add: impl FnOnce(&mut Mail)) {
        let mut mail = self.lock();
        let was_empty = mail.new.is_empty() && mail.ready.is_empty();
        add(&mut mail);
        drop(mail);
        // If this fails, the next sweep finds the mail.
        _ = was_empty.then(|| self.bell.wake());
    }
}

struct PumpWaker(Arc<Inbox>, usize);

impl Wake for PumpWaker {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.0.post(|mail| mail.ready.push(self.1));
    }
}

/// Runs `pump` until it ends. Threads are started as they are first needed, up to one for each core.
pub(super) fn spawn(pump: Pump) {
    static LOOPS: LazyLock<Vec<OnceLock<Arc<Inbox>>>> = LazyLock::new(|| {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        vec![OnceLock::new(); cores.min(MAX_THREADS)]
    });
    static SPAWNED: AtomicUsize = AtomicUsize::new(0);
    let inbox = LOOPS[SPAWNED.fetch_add(1, Relaxed) % LOOPS.len()]
        .get_or_init(|| EventLoop::start().expect("the system can start a thread"));
    inbox.post(|mail| mail.new.push(pump));
}

struct EventLoop {
    poll: Poll,
    inbox: Arc<Inbox>,
    /// By token, as is `due`.
    pumps: Vec<Option<(Box<Pump>, Waker)>>,
    /// When each pump needs a turn even if nothing happens.
    due: Vec<Option<Instant>>,
    free: Vec<usize>,
}

impl EventLoop {
    fn start() -> io::Result<Arc<Inbox>> {
        let poll = Poll::new()?;
        let bell = mio::Waker::new(poll.registry(), INBOX)?;
        let inbox = Arc::new(Inbox { mail: Mutex::default(), bell });
        let (pumps, due, free) = Default::default();
        let event_loop = Self { poll, inbox: inbox.clone(), pumps, due, free };
        thread::Builder::new().name("sockets".to_owned()).spawn(|| event_loop.run())?;
        Ok(inbox)
    }

    fn run(mut self) {
        let (mut events, mut mail) = (Events::with_capacity(1_024), Mail::default());
        let mut swept = Instant::now();
        loop {
            let has_pumps = self.free.len() < self.pumps.len();
            // It fails only if a signal interrupts it.
            _ = self.poll.poll(&mut events, has_pumps.then_some(BETWEEN_SWEEPS));
            std::mem::swap(&mut mail, &mut self.inbox.lock());
            let now = Instant::now();
            for event in &events {
                if let Some(Some((pump, _))) = self.pumps.get_mut(event.token().0) {
                    pump.note(event);
                    self.turn(event.token().0, now);
                }
            }
            mail.new.drain(..).for_each(|pump| self.add(Box::new(pump), now));
            mail.ready.drain(..).for_each(|token| self.turn(token, now));
            if now - swept >= BETWEEN_SWEEPS {
                swept = now;
                for token in 0..self.due.len() {
                    if self.due[token].is_some_and(|due| due <= now) {
                        self.turn(token, now);
                    }
                }
            }
        }
    }

    fn add(&mut self, mut pump: Box<Pump>, now: Instant) {
        let token = self.free.last().copied().unwrap_or(self.pumps.len());
        let interests = Interest::READABLE | Interest::WRITABLE;
        // Dropping the pump closes its link.
        if self.poll.registry().register(pump.socket(), Token(token), interests).is_ok() {
            if self.free.pop().is_none() {
                self.pumps.push(None);
                self.due.push(None);
            }
            self.pumps[token] = Some((pump, Arc::new(PumpWaker(self.inbox.clone(), token)).into()));
            self.turn(token, now);
        }
    }

    fn turn(&mut self, token: usize, now: Instant) {
        let Some((pump, waker)) = &mut self.pumps[token] else { return };
        // A panic ends one connection, and not all.
        self.due[token] = catch_unwind(AssertUnwindSafe(|| pump.turn(now, waker))).ok().flatten();
        if self.due[token].is_none() {
            _ = self.poll.registry().deregister(pump.socket());
            self.pumps[token] = None;
            self.free.push(token);
        }
    }
}
