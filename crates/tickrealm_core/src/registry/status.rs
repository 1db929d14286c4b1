//! Each system's on/off switch and timings. They are atomics because a shared resource would keep systems
//! from running in parallel.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use bevy::{
    ecs::system::{Adapt, AdapterSystem, RunSystemError, SystemId, SystemParamValidationError},
    prelude::*,
};
use web_time::Instant;

/// The time that a system has taken, not counting the commands it queued.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// How often it ran. Skipped runs do not count.
    pub runs: u64,
    /// The latest run.
    pub last: Duration,
    /// All runs together.
    pub total: Duration,
}

#[derive(Debug, Default)]
pub(super) struct SystemStatus {
    disabled: AtomicBool,
    paused: AtomicBool,
    runs: AtomicU64,
    last_nanos: AtomicU64,
    total_nanos: AtomicU64,
}

impl SystemStatus {
    pub(super) fn is_enabled(&self) -> bool {
        !self.disabled.load(Relaxed)
    }

    pub(super) fn set_enabled(&self, enabled: bool) {
        self.disabled.store(!enabled, Relaxed);
    }

    pub(super) fn set_paused(&self, paused: bool) {
        self.paused.store(paused, Relaxed);
    }

    #[inline]
    pub(super) fn may_run(&self) -> bool {
        !self.disabled.load(Relaxed) && !self.paused.load(Relaxed)
    }

    pub(super) fn timing(&self) -> Timing {
        Timing {
            runs: self.runs.load(Relaxed),
            last: Duration::from_nanos(self.last_nanos.load(Relaxed)),
            total: Duration::from_nanos(self.total_nanos.load(Relaxed)),
        }
    }

    /// There is only one writer, so a load and a store can replace the slower `fetch_add`.
    #[inline]
    fn record(&self, nanos: u64) {
        self.runs.store(self.runs.load(Relaxed) + 1, Relaxed);
        self.last_nanos.store(nanos, Relaxed);
        self.total_nanos.store(self.total_nanos.load(Relaxed) + nanos, Relaxed);
    }

    /// Wraps `system` so that it is timed, and skipped while off or paused. It keeps its data access and its sets.
    pub(super) fn timed<S: System>(
        self: &Arc<Self>,
        system: S,
    ) -> impl System<In = S::In, Out = S::Out> + use<S> {
        let name = system.name();
        AdapterSystem::new(Stopwatch(self.clone()), system, name)
    }
}

struct Stopwatch(Arc<SystemStatus>);

impl<S: System> Adapt<S> for Stopwatch {
    type In = S::In;
    type Out = S::Out;

    fn adapt(
        &mut self,
        input: SystemIn<'_, S>,
        run_system: impl FnOnce(SystemIn<'_, S>) -> Result<S::Out, RunSystemError>,
    ) -> Result<S::Out, RunSystemError> {
        if !self.0.may_run() {
            let why = SystemParamValidationError::skipped::<Self>("it is off or paused");
            return Err(RunSystemError::Skipped(why));
        }
        let start = Instant::now();
        let result = run_system(input);
        if !matches!(result, Err(RunSystemError::Skipped(_))) {
            self.0.record(start.elapsed().as_nanos() as u64);
        }
        result
    }
}

/// A system that another one calls, such as the handler of an action. The registry lists, times and
/// switches it like any other.
pub struct Handler<I: SystemInput, O> {
    pub(super) id: SystemId<I, O>,
    pub(super) status: Arc<SystemStatus>,
}

impl<I: SystemInput + 'static, O: 'static> Handler<I, O> {
    /// Runs it and applies its commands. `None` if it is switched off or could not run.
    pub fn run(&self, world: &mut World, input: I::Inner<'_>) -> Option<O> {
        use bevy::ecs::system::RegisteredSystemError::Skipped;

        // Commands that are still waiting would otherwise land between what the handler reads and what it writes.
        world.flush();
        match world.run_system_with(self.id, input) {
            Ok(output) => Some(output),
            Err(Skipped(_)) => None,
            Err(error) => {
                error!("a handler failed: {error}");
                None
            }
        }
    }
}

impl<I: SystemInput, O> Clone for Handler<I, O> {
    fn clone(&self) -> Self {
        Self { id: self.id, status: self.status.clone() }
    }
}
