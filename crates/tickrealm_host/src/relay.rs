//! Carries bus messages between the worlds of this process, and to and from other processes.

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
use tickrealm_store::{prelude::*, wire::AnnouncementListener};
use uuid::Uuid;

use super::{Shared, lock, runner::WorldRequest};
use tickrealm_online::wire::BusMessage;

const MAX_QUEUED: usize = 10_000;
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// How long messages stay in `recent`. This is longer than any login takes.
const KEEP_RECENT_FOR: Duration = Duration::from_secs(60);

pub(super) struct Relay {
    /// Identifies this server, so that it can skip its own messages when they come back.
    origin: Uuid,
    /// `None` if no other server can share the database.
    to_other_servers: Option<SyncSender<BusMessage>>,
    /// Recent kicks and account changes, so that a login that was in progress at the time does not miss them.
    recent: Mutex<VecDeque<(Instant, BusMessage)>>,
}

pub(super) struct RelayThreads {
    news: AnnouncementListener,
    sender: Option<(Store, Receiver<BusMessage>)>,
}

pub(super) fn announce(
    store: &mut Store,
    origin: Uuid,
    message: &BusMessage,
) -> Result<(), StoreError> {
    store.announce(
        &serde_json::to_string(&(origin, message))
            .map_err(|error| StoreError::Invalid(error.to_string()))?,
    )
}

impl Relay {
    pub(super) fn new(store: &Store) -> Result<(Self, RelayThreads), StoreError> {
        let (to_other_servers, waiting) =
            store.database().is_shared().then(|| mpsc::sync_channel(MAX_QUEUED)).unzip();
        let sender =
            waiting.map(|waiting| store.reconnect().map(|store| (store, waiting))).transpose()?;
        Ok((
            Self { origin: Uuid::new_v4(), to_other_servers, recent: Mutex::default() },
            RelayThreads { news: store.reconnect()?.into_listener()?, sender },
        ))
    }

    /// The messages about the account `name` that have arrived since `time`.
    pub(super) fn recent_messages_about(&self, name: &str, time: Instant) -> Vec<BusMessage> {
        let is_about = |message: &BusMessage| match message {
            BusMessage::Kick { name: kicked, .. } => kicked == name,
            BusMessage::Changed(account) => account.name == name,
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
                for message in waiting {
                    // The connection may only have gone stale. If the database is down, saving reports it.
                    _ = announce(&mut store, origin, &message)
                        .or_else(|_| announce(&mut store, origin, &message));
                }
            });
        }
    }
}

fn listen(mut news: AnnouncementListener, shared: &Weak<Shared>) {
    loop {
        let heard = news.wait(POLL_INTERVAL).inspect_err(|_| thread::sleep(4 * POLL_INTERVAL));
        let Some(shared) = shared.upgrade() else { return };
        for text in heard.unwrap_or_default() {
            match serde_json::from_str::<(Uuid, BusMessage)>(&text) {
                Ok((origin, _)) if origin == shared.relay.origin => {}
                Ok((_, message)) => shared.send_to_local_worlds(&message, None),
                Err(_) => warn!("another server sent a bulletin that this one cannot read"),
            }
        }
    }
}

impl Shared {
    /// Sends `message` to every world of every server, except the world that it came `from`.
    pub(super) fn broadcast(&self, message: BusMessage, from: Option<&str>) {
        self.send_to_local_worlds(&message, from);
        if let Some(to_other_servers) = &self.relay.to_other_servers {
            // Presence is repeated, and bans are in the database, so a full queue loses only whispers.
            _ = to_other_servers.try_send(message);
        }
    }

    fn send_to_local_worlds(&self, message: &BusMessage, except: Option<&str>) {
        if matches!(message, BusMessage::Kick { .. } | BusMessage::Changed(_)) {
            let mut recent = lock(&self.relay.recent);
            recent.retain(|(heard, _)| heard.elapsed() < KEEP_RECENT_FOR);
            recent.push_back((Instant::now(), message.clone()));
        }
        for runner in lock(&self.running).iter().filter(|it| Some(&*it.name) != except) {
            runner.send(WorldRequest::Deliver(message.clone()));
        }
    }
}
