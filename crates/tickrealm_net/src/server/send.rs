//! One send: what changed is encoded once, and each client's frame is put together from that.

use std::{
    num::NonZeroUsize,
    sync::{Mutex, PoisonError},
    thread,
};

use bevy::{
    prelude::*,
    tasks::{TaskPool, TaskPoolBuilder},
};
use tickrealm_core::{prelude::*, wire::Recipients};

use super::{
    Connections, ViewSettings,
    mirror::{Mirror, Watchers},
    view::Scribe,
    zones::zone_at,
};
use crate::{
    Streamed,
    pace::Pacer,
    protocol::{self, Protocol, ToClient},
};

/// A thread takes this many clients at a time.
const BATCH: usize = 64;
/// Fewer would not repay the waking of a thread.
const CLIENTS_PER_THREAD: usize = 200;
/// The last of this many has its frame within some 50 ms of the first.
const CLIENTS_WRITTEN_AT_ONCE: usize = 2_500;
const ENTITIES_WATCHED_BETWEEN_TICKS: usize = 10_000;

/// The most threads on which a server puts its clients' frames together, the world's own among them. No
/// frame depends on it. By default one for each core, up to 4.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
pub struct SendThreads(pub usize);

impl Default for SendThreads {
    fn default() -> Self {
        Self(thread::available_parallelism().map_or(1, NonZeroUsize::get).min(4))
    }
}

#[derive(Resource)]
pub(super) struct Sender {
    watchers: Watchers,
    mirror: Mirror,
    /// Those of the last send.
    settings: ViewSettings,
    crew: Crew,
}

/// The threads that help a world to send. Bevy's pools are shared with windows, on which no tick may wait.
#[derive(Default)]
struct Crew(Option<TaskPool>);

impl Crew {
    /// Runs `work` on this thread and on `helpers` others, which are started when they are first needed.
    fn share(&mut self, helpers: usize, work: &(impl Fn() + Sync)) {
        if helpers == 0 {
            return work();
        }
        let pool = self.0.take().filter(|it| it.thread_num() >= helpers).unwrap_or_else(|| {
            TaskPoolBuilder::new().thread_name("send".to_owned()).num_threads(helpers).build()
        });
        self.0.insert(pool).scope(|scope| {
            (0..helpers).for_each(|_| scope.spawn(async { work() }));
            work();
        });
    }
}

pub(super) fn start_watching(world: &mut World) {
    let (watchers, mirror) = (Watchers::new(world), Mirror::new(world.resource()));
    world.insert_resource(Sender { watchers, mirror, settings: default(), crew: default() });
    // The first call opens the outbox.
    world.resource_mut::<Outbox>().drain();
}

/// Finding what has changed takes a look at every entity. Between ticks a large world does that only if it
/// has a reason to.
fn is_worth_a_look(world: &mut World, streamed: &mut QueryState<(), With<Streamed>>) -> bool {
    world.resource::<EntityIndex>().iter().len() <= ENTITIES_WATCHED_BETWEEN_TICKS
        || world.contains_resource::<Paused>()
        || !world.resource::<Outbox>().is_empty()
        || streamed.iter(world).next().is_some()
}

pub(super) fn send(
    world: &mut World,
    mut pacer: Local<Pacer>,
    streamed: &mut QueryState<(), With<Streamed>>,
) {
    if !(pacer.may_send(world) && (pacer.has_ticked(world) || is_worth_a_look(world, streamed))) {
        return;
    }
    pacer.note_send(world);
    world.resource_scope(|world, sender: Mut<Sender>| {
        let Sender { watchers, mirror, settings, crew } = sender.into_inner();
        watchers.catch_up(world, mirror);
        let for_everyone = route_messages(world, mirror);
        mirror.publish();

        let mut header = Vec::new();
        protocol::write(&mut header, &ToClient::Tick(*world.resource()));
        let before = std::mem::replace(settings, *world.resource());
        let round = Round {
            mirror,
            settings: *settings,
            has_new_settings: before != *settings,
            header,
            for_everyone,
        };
        round.deliver(crew, *world.resource(), &mut world.resource_mut());
        mirror.forget_news();
    });
}

struct Round<'a> {
    mirror: &'a Mirror,
    settings: ViewSettings,
    has_new_settings: bool,
    header: Vec<u8>,
    for_everyone: Vec<u8>,
}

impl Round<'_> {
    fn deliver(
        &self,
        crew: &mut Crew,
        SendThreads(threads): SendThreads,
        connections: &mut Connections,
    ) {
        let is_still =
            self.mirror.is_still() && self.for_everyone.is_empty() && !self.has_new_settings;
        let receipt = connections.take_receipt();
        let mut clients: Vec<_> = (connections.views())
            .filter(|(view, _)| !is_still || view.is_owed())
            .map(|(view, link)| (self.mirror.location(view.character()), view, link))
            .collect();
        // Writing to thousands of sockets takes a while, so those who wait for an answer go first.
        // Neighbours read the same zones, which are then in the processor's cache.
        let has_queue = clients.len() > CLIENTS_WRITTEN_AT_ONCE;
        clients.sort_by_cached_key(|(at, view, _)| {
            (has_queue && !view.is_awaited, at.map(walking_order))
        });

        let helpers = threads.min(clients.len() / CLIENTS_PER_THREAD).saturating_sub(1);
        let batches = Mutex::new(clients.chunks_mut(BATCH));
        let next_batch = || batches.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = || {
            let mut scribe = Scribe::new(self.mirror, self.settings, self.has_new_settings);
            for (at, view, link) in std::iter::from_fn(next_batch).flatten() {
                view.is_awaited = false;
                let [leaves, updates] = scribe.write(view, *at, link.backlog());
                let parts = [&self.header, leaves, updates, &self.for_everyone];
                if parts[1..].iter().any(|part| !part.is_empty()) {
                    // Why a link has closed is learnt by receiving.
                    _ = link.send_with(parts.concat(), receipt.as_ref());
                }
            }
        };
        crew.share(helpers, &work);
    }
}

/// Zone by zone, and tile by tile within each. Far places may share a key, which costs only time.
fn walking_order(at: Location) -> u64 {
    let zone = zone_at(at);
    let bytes = [at.floor.into(), zone.z >> 8, zone.z, zone.x >> 8, zone.x, 0, at.z, at.x];
    u64::from_be_bytes(bytes.map(|it| it as u8))
}

/// Returns the records that go to every player.
fn route_messages(world: &mut World, mirror: &mut Mirror) -> Vec<u8> {
    let mut for_everyone = Vec::new();
    for message in world.resource_mut::<Outbox>().drain() {
        let Some(number) =
            protocol::number_of(&world.resource::<Protocol>().message_names, message.name)
        else {
            continue;
        };
        let record = ToClient::Message(number, &message.bytes);
        match message.to {
            Recipients::Player(player) => {
                mirror.attach(EntityId::of(world, player), Audience::Owner, &record)
            }
            Recipients::Viewers(entity) => {
                mirror.attach(EntityId::of(world, entity), Audience::Everyone, &record)
            }
            Recipients::Everyone => protocol::write(&mut for_everyone, &record),
        }
    }
    for_everyone
}
