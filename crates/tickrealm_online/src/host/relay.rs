//! Carries bulletins between the worlds of this process, and to and from other processes.

use std::{
    collections::VecDeque,
    sync::{
        Arc, Mutex, Weak,
        mpsc::{self, Receiver, SyncSender},
    },
    thread,
    time::{Duration, Instant},
};

use bevy::log::warn;
use tickrealm_store::{News, prelude::*};
use uuid::Uuid;

use super::{Shared, lock, runner::Order};
use crate::social::Bulletin;

const MOST_WAITING: usize = 10_000;
const PATIENCE: Duration = Duration::from_millis(250);
/// Longer than any login takes.
const MEMORY: Duration = Duration::from_secs(60);

pub(super) struct Relay {
    /// Tells this server's own bulletins from others' when they come back.
    origin: Uuid,
    /// `None` if no other server can share the database.
    abroad: Option<SyncSender<Bulletin>>,
    /// What lately concerned accounts, for a login that was under way at the time.
    recent: Mutex<VecDeque<(Instant, Bulletin)>>,
}

pub(super) struct RelayThreads {
    news: News,
    sender: Option<(Store, Receiver<Bulletin>)>,
}

pub(super) fn announce(
    store: &mut Store,
    origin: Uuid,
    bulletin: &Bulletin,
) -> Result<(), StoreError> {
    store.announce(
        &serde_json::to_string(&(origin, bulletin))
            .map_err(|error| StoreError::Invalid(error.to_string()))?,
    )
}

impl Relay {
    pub(super) fn new(store: &Store) -> Result<(Self, RelayThreads), StoreError> {
        let (abroad, waiting) =
            store.database().is_shared().then(|| mpsc::sync_channel(MOST_WAITING)).unzip();
        let sender =
            waiting.map(|waiting| store.reconnect().map(|store| (store, waiting))).transpose()?;
        Ok((
            Self { origin: Uuid::new_v4(), abroad, recent: Mutex::default() },
            RelayThreads { news: store.reconnect()?.into_news()?, sender },
        ))
    }

    /// The bulletins about the account `name` that have come since `time`.
    pub(super) fn about_since(&self, name: &str, time: Instant) -> Vec<Bulletin> {
        let is_about = |bulletin: &Bulletin| match bulletin {
            Bulletin::Kick { name: kicked, .. } => kicked == name,
            Bulletin::Changed(account) => account.name == name,
            _ => false,
        };
        lock(&self.recent)
            .iter()
            .filter(|(heard, it)| *heard >= time && is_about(it))
            .map(|(_, it)| it.clone())
            .collect()
    }
}

impl RelayThreads {
    /// They end by themselves when the host is gone.
    pub(super) fn start(self, shared: &Arc<Shared>) {
        let (origin, shared) = (shared.relay.origin, Arc::downgrade(shared));
        thread::spawn(move || listen(self.news, &shared));
        if let Some((mut store, waiting)) = self.sender {
            thread::spawn(move || {
                for bulletin in waiting {
                    // The connection may only have gone stale. If the database is down, saving reports it.
                    _ = announce(&mut store, origin, &bulletin)
                        .or_else(|_| announce(&mut store, origin, &bulletin));
                }
            });
        }
    }
}

fn listen(mut news: News, shared: &Weak<Shared>) {
    loop {
        let heard = news.wait(PATIENCE).inspect_err(|_| thread::sleep(4 * PATIENCE));
        let Some(shared) = shared.upgrade() else { return };
        for text in heard.unwrap_or_default() {
            match serde_json::from_str::<(Uuid, Bulletin)>(&text) {
                Ok((origin, _)) if origin == shared.relay.origin => {}
                Ok((_, bulletin)) => shared.tell_worlds(&bulletin, None),
                Err(_) => warn!("another server sent a bulletin that this one cannot read"),
            }
        }
    }
}

impl Shared {
    /// Tells every world of every server, but the one that it came `from`.
    pub(super) fn spread(&self, bulletin: Bulletin, from: Option<&str>) {
        self.tell_worlds(&bulletin, from);
        if let Some(abroad) = &self.relay.abroad {
            // Presence is repeated, and bans are in the database, so a full queue loses only whispers.
            _ = abroad.try_send(bulletin);
        }
    }

    fn tell_worlds(&self, bulletin: &Bulletin, except: Option<&str>) {
        if matches!(bulletin, Bulletin::Kick { .. } | Bulletin::Changed(_)) {
            let mut recent = lock(&self.relay.recent);
            recent.retain(|(heard, _)| heard.elapsed() < MEMORY);
            recent.push_back((Instant::now(), bulletin.clone()));
        }
        for runner in lock(&self.running).iter().filter(|it| Some(&*it.name) != except) {
            runner.order(Order::Hear(bulletin.clone()));
        }
    }
}
