//! What a host measures about itself.

use std::{
    collections::BTreeMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use bevy::prelude::*;
use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};
use tickrealm_core::prelude::*;
use tickrealm_net::{prelude::*, wire::SocketCounts};
use tickrealm_online::ConnectedAccounts;
use tickrealm_store::prelude::*;

use crate::lock;
use crate::{admission::Occupancy, capacity::Capacity};

type ByWorld<M> = Family<[(&'static str, String); 1], M>;
type Histograms = Family<[(&'static str, String); 1], Histogram, fn() -> Histogram>;
type Seconds = Gauge<f64, AtomicU64>;
type BySystem = Family<[(&'static str, String); 2], Counter<f64, AtomicU64>>;

pub(super) struct Metrics {
    pub(super) registry: Mutex<Registry>,
    pub(super) traffic: Arc<SocketCounts>,
    pub(super) queued_logins: Gauge,
    sent: Counter,
    received: Counter,
    sent_frames: Counter,
    received_frames: Counter,
    connections: Gauge,
    tick_seconds: Histograms,
    commit_gaps: Histograms,
    late_ticks: ByWorld<Counter>,
    reloads: ByWorld<Counter>,
    players: ByWorld<Gauge>,
    waiting: ByWorld<Gauge>,
    refused: ByWorld<Counter>,
    queued_bytes: ByWorld<Gauge>,
    since_commit: ByWorld<Seconds>,
    system_seconds: BySystem,
    vitals: Mutex<BTreeMap<String, Arc<Mutex<Vitals>>>>,
}

/// The sums behind a [`WorldHealth`].
#[derive(Clone, Default)]
struct Vitals {
    capacity: Capacity,
    ticks: u64,
    tick_time: Duration,
    /// When the latest tick was due, and how long a tick is.
    latest: Option<(Instant, Duration)>,
}

/// How a world is doing. Its counts begin when the server starts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WorldHealth {
    /// The world's name.
    pub name: String,
    /// Whether it is ticking or paused by an operator, and is being saved.
    pub is_ready: bool,
    /// The characters in it.
    pub players: u64,
    /// Its ticks.
    pub ticks: u64,
    /// Their time together.
    pub tick_time: Duration,
    /// Those that were late.
    pub late_ticks: u64,
    /// How often it went back to its last commit.
    pub reloads: u64,
}

impl WorldMetrics {
    pub(super) fn health(&self, saves: &SaveOptions) -> WorldHealth {
        let (Vitals { ticks, tick_time, latest, .. }, patience) =
            (lock(&self.vitals).clone(), saves.interval.saturating_mul(5));
        let is_ticking = latest.is_some_and(|(due, tick)| due.elapsed() < patience + tick);
        WorldHealth {
            name: self.name.clone(),
            is_ready: is_ticking && self.since_commit.get() < patience.as_secs_f64(),
            players: self.players.get().unsigned_abs(),
            ticks,
            tick_time,
            late_ticks: self.late_ticks.get(),
            reloads: self.reloads.get(),
        }
    }

    pub(super) fn occupancy(&self, world: &World) -> Occupancy {
        let connections = world.resource::<ConnectedAccounts>().accounts().len();
        Occupancy::new(self.players.get() as usize, connections, &lock(&self.vitals).capacity)
    }

    pub(super) fn mark_down(&self) {
        self.players.set(0);
        self.reloads.inc();
        lock(&self.vitals).latest = None;
    }
}

/// The metrics of one world.
pub(super) struct WorldMetrics {
    name: String,
    reloads: Counter,
    vitals: Arc<Mutex<Vitals>>,
    tick_seconds: Histogram,
    commit_gaps: Histogram,
    late_ticks: Counter,
    players: Gauge,
    pub(super) waiting: Gauge,
    pub(super) refused: Counter,
    queued_bytes: Gauge,
    since_commit: Seconds,
    system_seconds: BySystem,
}

impl Default for Metrics {
    fn default() -> Self {
        let mut registry = Registry::with_prefix("tickrealm");
        fn add<M: prometheus_client::registry::Metric + Clone>(
            registry: &mut Registry,
            name: &str,
            help: &str,
            metric: M,
        ) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        let (to, histogram): (_, fn() -> _) =
            (&mut registry, || Histogram::new(exponential_buckets(0.001, 2.0, 12)));
        Self {
            traffic: default(),
            queued_logins: add(to, "queued_logins", "Logins that wait for the gate", default()),
            sent: add(to, "sent_bytes", "Frames written to sockets", default()),
            received: add(to, "received_bytes", "Frames read from sockets", default()),
            sent_frames: add(to, "sent_frames", "The number of frames written", default()),
            received_frames: add(to, "received_frames", "The number of frames read", default()),
            connections: add(to, "connections", "Open sockets", default()),
            tick_seconds: add(
                to,
                "tick_seconds",
                "From when a tick was due until its updates were all written",
                Family::new_with_constructor(histogram),
            ),
            commit_gaps: add(
                to,
                "commit_gap_seconds",
                "From one commit to the next",
                Histograms::new_with_constructor(|| {
                    Histogram::new([1.0, 2.5, 3.0, 5.0, 10.0, 30.0])
                }),
            ),
            late_ticks: add(
                to,
                "late_ticks",
                "Ticks whose updates were not all written before the next was due",
                default(),
            ),
            reloads: add(
                to,
                "reloads",
                "Times that a world went back to its last commit",
                default(),
            ),
            players: add(to, "players", "Characters in the world", default()),
            waiting: add(to, "waiting_players", "Players in the queue to enter", default()),
            refused: add(to, "refused_players", "Logins that found the world full", default()),
            queued_bytes: add(
                to,
                "queued_bytes",
                "Bytes that wait to be written to clients",
                default(),
            ),
            since_commit: add(to, "seconds_since_commit", "The age of the last commit", default()),
            system_seconds: add(to, "system_seconds", "Time spent in each system", default()),
            vitals: default(),
            registry: Mutex::new(registry),
        }
    }
}

impl Metrics {
    pub(super) fn of(&self, world: &str) -> WorldMetrics {
        let labels = [("world", world.to_owned())];
        WorldMetrics {
            name: world.to_owned(),
            vitals: lock(&self.vitals).entry(world.to_owned()).or_default().clone(),
            reloads: self.reloads.get_or_create_owned(&labels),
            tick_seconds: self.tick_seconds.get_or_create_owned(&labels),
            commit_gaps: self.commit_gaps.get_or_create_owned(&labels),
            late_ticks: self.late_ticks.get_or_create_owned(&labels),
            players: self.players.get_or_create_owned(&labels),
            waiting: self.waiting.get_or_create_owned(&labels),
            refused: self.refused.get_or_create_owned(&labels),
            queued_bytes: self.queued_bytes.get_or_create_owned(&labels),
            since_commit: self.since_commit.get_or_create_owned(&labels),
            system_seconds: self.system_seconds.clone(),
        }
    }

    pub(super) fn text(&self) -> String {
        for (counter, count) in [
            (&self.sent, &self.traffic.sent),
            (&self.received, &self.traffic.received),
            (&self.sent_frames, &self.traffic.sent_frames),
            (&self.received_frames, &self.traffic.received_frames),
        ] {
            counter.inner().store(count.load(Relaxed), Relaxed);
        }
        self.connections.set(self.traffic.connections.load(Relaxed).cast_signed());
        let mut text = String::new();
        // Writing to a string cannot fail.
        _ = encode(&mut text, &lock(&self.registry));
        text
    }
}

/// Times a tick. It is attached to the tick's frames, and dropped when the last has been written.
struct Stopwatch {
    metrics: Arc<WorldMetrics>,
    due: Instant,
    tick: Duration,
}

impl Drop for Stopwatch {
    fn drop(&mut self) {
        let taken = self.due.elapsed();
        self.metrics.tick_seconds.observe(taken.as_secs_f64());
        let mut vitals = lock(&self.metrics.vitals);
        (vitals.ticks, vitals.tick_time) = (vitals.ticks + 1, vitals.tick_time + taken);
        let players = self.metrics.players.get() as usize;
        vitals.capacity.note(players, taken.div_duration_f64(self.tick));
        drop(vitals);
        if taken > self.tick {
            self.metrics.late_ticks.inc();
            warn!(
                world = self.metrics.name,
                milliseconds = taken.as_millis() as u64,
                "a tick was late"
            );
        }
    }
}

pub(super) fn declare(app: &mut App, metrics: Arc<WorldMetrics>) {
    const TICKS_BETWEEN_SAMPLES: u64 = 5;
    let spec = SystemSpec::tick(TickStage::Expiry, "online.measure", "Keeps the host's metrics.")
        .priority(i32::MAX)
        .even_when_paused();
    app.declare_system(spec, move |world: &mut World, mut commits: Local<u64>| {
        // The fixed clock's overstep is how long ago this step fell due.
        let frame = world.resource::<Time<Real>>().last_update().unwrap_or_else(Instant::now);
        let due = frame.checked_sub(world.resource::<Time<Fixed>>().overstep()).unwrap_or(frame);
        let stopwatch =
            Stopwatch { metrics: metrics.clone(), due, tick: world.resource::<Clocks>().tick() };
        lock(&metrics.vitals).latest = Some((due, stopwatch.tick));
        world.resource_mut::<Connections>().attach_send_guard(Arc::new(stopwatch));

        metrics.players.set(world.resource::<TurnOrder>().of(Side::Players).count() as i64);
        metrics.queued_bytes.set(world.resource::<Connections>().backlog() as i64);
        let saves = world.resource::<Saves>().status();
        metrics.since_commit.set(saves.since_commit.as_secs_f64());
        if std::mem::replace(&mut *commits, saves.commits) != saves.commits {
            metrics.commit_gaps.observe(saves.between_commits.as_secs_f64());
        }
        if world.resource::<CurrentTick>().0.is_multiple_of(TICKS_BETWEEN_SAMPLES) {
            for (system, timing) in world
                .resource::<SystemRegistry>()
                .iter()
                .filter_map(|it| Some((it.name(), it.timing()?)))
            {
                let labels = [("world", metrics.name.clone()), ("system", system.to_owned())];
                metrics
                    .system_seconds
                    .get_or_create(&labels)
                    .inner()
                    .store(timing.total.as_secs_f64().to_bits(), Relaxed);
            }
        }
    });
}
