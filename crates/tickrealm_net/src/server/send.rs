//! One send: what changed is encoded once, and each client's frame is put together from that.

use std::{
    cell::OnceCell,
    num::NonZeroUsize,
    sync::{Mutex, PoisonError},
    thread,
};

use bevy::{
    platform::collections::HashMap,
    prelude::*,
    tasks::{TaskPool, TaskPoolBuilder},
};
use tickrealm_core::{FloorStacks, Recipients, prelude::*};

use super::{
    Connections, RemoteView, ViewSettings,
    frame::{FrameWriter, SendPass, Viewer},
    languages,
    mirror::Mirror,
    tracker::ChangeTracker,
    zones::Layer,
};
use crate::{
    Streamed,
    pace::Pacer,
    protocol::{self, Protocol, ToClient},
};

/// A thread takes this many clients at a time.
const BATCH: usize = 64;
/// One thread serves this many in a few milliseconds. Another would have to fetch the same data into its own cache.
const CLIENTS_PER_THREAD: usize = 1_250;
/// Up to this many clients, the last gets its frame within about 50 ms of the first, so the order hardly matters.
const CLIENTS_WRITTEN_AT_ONCE: usize = 2_500;
const ENTITIES_WATCHED_BETWEEN_TICKS: usize = 10_000;

/// The most threads on which a server builds its clients' frames, including the world's own thread. The contents of the
/// frames do not depend on it. By default one for each core, up to 4.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Resource)]
pub struct SendThreads(pub usize);

impl Default for SendThreads {
    fn default() -> Self {
        Self(thread::available_parallelism().map_or(1, NonZeroUsize::get).min(4))
    }
}

#[derive(Resource)]
pub(super) struct Sender {
    tracker: ChangeTracker,
    mirror: Mirror,
    /// The settings that the last send used.
    settings: ViewSettings,
    stacks: FloorStacks,
    had_remote_views: bool,
    send_pool: SendPool,
}

/// The threads that help a world to send. Bevy's pools are shared with windows, and a tick must never wait for those.
#[derive(Default)]
struct SendPool(Option<TaskPool>);

impl SendPool {
    /// Runs `work` on this thread and on `helpers` others, which are started when they are first needed.
    fn run(&mut self, helpers: usize, work: &(impl Fn() + Sync)) {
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
    let (tracker, mirror) = (ChangeTracker::new(world), Mirror::new(world.resource()));
    world.insert_resource(Sender {
        tracker,
        mirror,
        settings: default(),
        stacks: default(),
        had_remote_views: false,
        send_pool: default(),
    });
    // The outbox keeps no messages until it has been drained once.
    world.resource_mut::<Outbox>().drain();
}

/// Whether to look for changes between ticks. That scans every entity, so a large world does it only when it is paused,
/// has messages to send or has streamed entities.
fn should_scan(world: &mut World, streamed: &mut QueryState<(), With<Streamed>>) -> bool {
    world.resource::<EntityIndex>().iter().len() <= ENTITIES_WATCHED_BETWEEN_TICKS
        || world.contains_resource::<Paused>()
        || !world.resource::<Outbox>().is_empty()
        || streamed.iter(world).next().is_some()
}

pub(super) fn send(
    world: &mut World,
    mut pacer: Local<Pacer>,
    streamed: &mut QueryState<(), With<Streamed>>,
    remote_views: &mut QueryState<(&EntityId, &RemoteView)>,
) {
    languages::update_characters(world);
    if !(pacer.may_send(world) && (pacer.has_ticked(world) || should_scan(world, streamed))) {
        return;
    }
    pacer.record_send(world);
    world.resource_scope(|world, sender: Mut<Sender>| {
        let Sender { tracker, mirror, settings, stacks, had_remote_views, send_pool } =
            sender.into_inner();
        let remote: Vec<_> = remote_views.iter(world).map(|(&id, view)| (id, view.0)).collect();
        if std::mem::replace(had_remote_views, !remote.is_empty()) || !remote.is_empty() {
            for (view, _) in world.resource_mut::<Connections>().views() {
                view.set_remote(remote.iter().find(|it| it.0 == view.character()).map(|it| it.1));
            }
        }
        tracker.update_mirror(world, mirror);
        let for_everyone = route_messages(world, mirror);

        let mut header = Vec::new();
        protocol::write(&mut header, &ToClient::Tick(*world.resource()));
        let before = std::mem::replace(settings, *world.resource());
        let has_new_stacks = stacks != world.resource::<FloorStacks>();
        stacks.clone_from(world.resource());
        let stacks = &*stacks;
        let pass = SendPass {
            mirror,
            settings: *settings,
            stacks,
            has_new_settings: before != *settings || has_new_stacks,
            header,
            for_everyone,
        };
        world.resource_scope(|world, mut connections: Mut<Connections>| {
            deliver(&pass, send_pool, world, &mut connections);
        });
        mirror.finish_send();
    });
}

fn deliver(
    pass: &SendPass,
    send_pool: &mut SendPool,
    world: &World,
    connections: &mut Connections,
) {
    let (mirror, index) = (pass.mirror, world.resource::<EntityIndex>());
    let is_unchanged =
        mirror.is_unchanged() && pass.for_everyone.is_empty() && !pass.has_new_settings;
    let receipt = connections.take_receipt();
    let mut clients: Vec<_> = (connections.views())
        .filter(|(view, _)| !is_unchanged || view.has_pending())
        .map(|(view, link)| {
            let character = view.character();
            let slot = index.get(character).and_then(|it| mirror.slot_of(it));
            let at = slot.and_then(|it| mirror.location(it));
            (Viewer { character, slot, at, backlog: 0 }, view, link)
        })
        .collect();
    // Writing to thousands of sockets takes a while, so clients that await a reply go first. Neighbours go together
    // because they read the same zones, which then stay in the CPU cache.
    let has_queue = clients.len() > CLIENTS_WRITTEN_AT_ONCE;
    clients.sort_by_cached_key(|(viewer, view, _)| {
        (has_queue && !view.awaits_reply, viewer.at.map_or(0, locality_key))
    });

    let threads = world.resource::<SendThreads>().0.min(clients.len() / CLIENTS_PER_THREAD);
    let batches = Mutex::new(clients.chunks_mut(BATCH));
    let next_batch = || batches.lock().unwrap_or_else(PoisonError::into_inner).next();
    send_pool.run(threads.saturating_sub(1), &|| {
        let mut writer = FrameWriter::new(pass);
        for (viewer, view, link) in std::iter::from_fn(next_batch).flatten() {
            view.awaits_reply = false;
            if let Some(frame) = writer.write(view, Viewer { backlog: link.backlog(), ..*viewer }) {
                // If the link has closed, `receive` reports why.
                _ = link.send_with(frame, receipt.as_ref());
            }
        }
    });
}

/// Sorts zone by zone, and tile by tile within each. Distant tiles may share a key, which only costs some speed.
fn locality_key(at: Location) -> u64 {
    let zone = Layer::Actors.zone_at(at);
    let bytes = [at.floor.into(), zone.z >> 8, zone.z, zone.x >> 8, zone.x, 0, at.z, at.x];
    u64::from_be_bytes(bytes.map(|it| it as u8))
}

/// Returns the records that go to every player.
fn route_messages(world: &mut World, mirror: &mut Mirror) -> Vec<u8> {
    let (mut for_everyone, languages_in_use) = (Vec::new(), OnceCell::new());
    let names = world.resource::<Protocol>().message_names.iter().copied();
    let numbers: HashMap<_, _> = names.zip(0..).collect();
    for message in world.resource_mut::<Outbox>().drain() {
        let Some(&number) = numbers.get(message.name) else { continue };
        let mut route = |record: ToClient| match message.to {
            Recipients::Player(player) => mirror.attach(player, Audience::Owner, &record),
            Recipients::Viewers(entity) => mirror.attach(entity, Audience::Everyone, &record),
            Recipients::Everyone => protocol::write(&mut for_everyone, &record),
        };
        let translated = match (&message.translate, message.to) {
            (Some(translate), Recipients::Player(player)) => {
                world.get::<PlayerLanguage>(player).map(|it| translate(it))
            }
            // The same bytes are copied to every viewer, so each gets all translations and picks one.
            (Some(translate), _) => {
                for catalog in languages_in_use.get_or_init(|| languages::in_use(world)) {
                    let bytes = translate(catalog);
                    if bytes != message.bytes {
                        route(ToClient::Translation(catalog.language(), &bytes));
                    }
                }
                None
            }
            (None, _) => None,
        };
        route(ToClient::Message(number, translated.as_ref().unwrap_or(&message.bytes)));
    }
    for_everyone
}
