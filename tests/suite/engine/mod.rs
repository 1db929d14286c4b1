//! What every game stands on, whatever its rules.

mod clocks;
mod content_errors;
mod content_files;
mod content_forms;
mod determinism;
mod entities;
mod launch_stages;
mod left_out;
mod media;
mod ordering;
mod own_plugin;
mod phases;
mod reflection;
mod registry;
mod replication;
mod timers;
mod transforms;

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use bevy::time::TimeUpdateStrategy;
use tickrealm::core::LaunchError;

use crate::support::*;

/// A server with the core and what `add` adds, whose clocks have just started.
fn try_bare(add: impl Fn(&mut App) + Send + Sync + 'static) -> Result<App, LaunchError> {
    let game = Game::new(move |app| add(app.add_plugins(CorePlugin::default())));
    let mut app = game.headless_app(Role::Server)?;
    frame(&mut app, Duration::ZERO);
    Ok(app)
}

#[track_caller]
fn bare(add: impl Fn(&mut App) + Send + Sync + 'static) -> App {
    try_bare(add).unwrap_or_else(|error| panic!("{error}"))
}

/// Runs one frame that takes `time`.
fn frame(app: &mut App, time: Duration) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(time)).update();
}

/// Runs one frame that holds `count` fixed steps.
fn steps(app: &mut App, count: u32) {
    frame(app, app.world().resource::<Clocks>().step() * count);
}

/// Runs `count` frames of one tick each.
fn ticks(app: &mut App, count: u32) {
    let Clocks { step_hz, tick_ms, .. } = *app.world().resource();
    (0..count).for_each(|_| steps(app, step_hz * tick_ms / 1_000));
}

/// What ran, in order.
#[derive(Resource, Clone, Default)]
struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    fn note(&self, text: impl ToString) {
        self.0.lock().unwrap().push(text.to_string());
    }

    /// A system that notes `text`. It shares no data, so only a declared order can place it.
    fn system(app: &mut App, text: &str) -> impl Fn() + use<> {
        let (log, text) = (app.world_mut().get_resource_or_init::<Self>().clone(), text.to_owned());
        move || log.note(&text)
    }

    fn take(world: &World) -> Vec<String> {
        std::mem::take(&mut world.resource::<Self>().0.lock().unwrap())
    }
}

fn declare_logged(app: &mut App, text: &str, spec: SystemSpec) {
    let system = Log::system(app, text);
    app.declare_system(spec, system);
}
