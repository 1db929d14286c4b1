//! What a host measures about itself.

use std::{
    sync::{
        Arc,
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
use tickrealm_store::prelude::*;

type ByWorld<M> = Family<[(&'static str, String); 1], M>;
type Histograms = Family<[(&'static str, String); 1], Histogram, fn() -> Histogram>;
type Seconds = Gauge<f64, AtomicU64>;
type BySystem = Family<[(&'static str, String); 2], Counter<f64, AtomicU64>>;

pub(super) struct Metrics {
    registry: Registry,
    pub(super) traffic: Arc<SocketCounts>,
    pub(super) queued_logins: Gauge,
    sent: Counter,
    received: Counter,
    connections: Gauge,
    tick_seconds: Histograms,
    commit_gaps: Histograms,
    late_ticks: ByWorld<Counter>,
    reloads: ByWorld<Counter>,
    players: ByWorld<Gauge>,
    queued_bytes: ByWorld<Gauge>,
    since_commit: ByWorld<Seconds>,
    system_seconds: BySystem,
}

/// The metrics of one world.
pub(super) struct WorldMetrics {
    name: String,
    pub(super) reloads: Counter,
    tick_seconds: Histogram,
    commit_gaps: Histogram,
    late_ticks: Counter,
    players: Gauge,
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
            queued_bytes: add(
                to,
                "queued_bytes",
                "Bytes that wait to be written to clients",
                default(),
            ),
            since_commit: add(to, "seconds_since_commit", "The age of the last commit", default()),
            system_seconds: add(to, "system_seconds", "Time spent in each system", default()),
            registry,
        }
    }
}

impl Metrics {
    pub(super) fn of(&self, world: &str) -> WorldMetrics {
        let labels = [("world", world.to_owned())];
        WorldMetrics {
            name: world.to_owned(),
            reloads: self.reloads.get_or_create_owned(&labels),
            tick_seconds: self.tick_seconds.get_or_create_owned(&labels),
            commit_gaps: self.commit_gaps.get_or_create_owned(&labels),
            late_ticks: self.late_ticks.get_or_create_owned(&labels),
            players: self.players.get_or_create_owned(&labels),
            queued_bytes: self.queued_bytes.get_or_create_owned(&labels),
            since_commit: self.since_commit.get_or_create_owned(&labels),
            system_seconds: self.system_seconds.clone(),
        }
    }

    pub(super) fn text(&self) -> String {
        self.sent.inner().store(self.traffic.sent.load(Relaxed), Relaxed);
        self.received.inner().store(self.traffic.received.load(Relaxed), Relaxed);
        self.connections.set(self.traffic.connections.load(Relaxed).cast_signed());
        let mut text = String::new();
        // Writing to a string cannot fail.
        _ = encode(&mut text, &self.registry);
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
