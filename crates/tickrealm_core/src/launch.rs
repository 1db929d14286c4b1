use std::{error::Error, fmt, sync::Arc};

use bevy::{ecs::schedule::ScheduleLabel, prelude::*};

use crate::{Role, registry};

/// The schedule of the systems that run once.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Launch;

/// When a system that runs [once](crate::SystemSpec::once) does so. The stages run in this order, at launch and at
/// each reload.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum LaunchStage {
    /// Content is loaded.
    Content,
    /// The world is loaded from its save.
    Restore,
    /// What was saved or spawned under other content is brought up to date.
    Migrate,
    /// Plugins set themselves up. There is no map yet.
    Setup,
    /// The map is built, and what it places is spawned.
    Map,
    /// A game's own systems, unless they name another stage.
    #[default]
    Game,
    /// Work that needs all the rest to be done.
    Finish,
}

impl LaunchStage {
    /// A stage is a range of priorities that starts here, so an explicit priority can still reach into another.
    pub(crate) fn base_priority(self) -> i32 {
        match self {
            Self::Content => -100,
            Self::Restore => -50,
            Self::Migrate => -30,
            Self::Setup | Self::Map | Self::Game => 0,
            Self::Finish => 10,
        }
    }
}

/// Everything that keeps a world from starting.
#[derive(Resource, Clone, Debug, Default)]
pub struct LaunchError(Vec<Arc<dyn Error + Send + Sync>>);

impl LaunchError {
    /// Stops the launch of `world`. Call it while a plugin builds or from a system that runs once.
    pub fn raise(world: &mut World, cause: impl Error + Send + Sync + 'static) {
        Self::add_cause(world, Arc::new(cause));
    }

    /// Stops the launch because two declarations of one `sort`, such as "veto", share a name or a type.
    pub fn declared_twice(world: &mut World, sort: &'static str, name: &'static str) {
        Self::raise(world, DeclaredTwice { sort, name });
    }

    fn add_cause(world: &mut World, cause: Arc<dyn Error + Send + Sync>) {
        world.get_resource_or_init::<Self>().0.push(cause);
    }

    /// The causes that are of type `E`.
    pub fn causes<E: Error + 'static>(&self) -> impl Iterator<Item = &E> {
        self.0.iter().filter_map(|cause| cause.downcast_ref())
    }
}

impl fmt::Display for LaunchError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("the game cannot start")?;
        self.0.iter().try_for_each(|cause| write!(out, "\n{cause}"))
    }
}

impl Error for LaunchError {}

#[derive(Resource)]
pub(crate) struct Launched;

/// Checks the declared systems, runs those that run once and schedules the rest.
///
/// The first `App::update` does this, and on an error logs it and exits. Call it earlier to handle
/// the error yourself. Further calls repeat the first answer.
pub fn launch(world: &mut World) -> Result<(), LaunchError> {
    if !world.contains_resource::<Launched>() {
        world.insert_resource(Launched);
        registry::compile(world);
    }
    match world.get_resource::<LaunchError>() {
        Some(error) => Err(error.clone()),
        None => Ok(()),
    }
}

/// Runs the systems marked [`and_on_reload`](crate::SystemSpec::and_on_reload) again, until one raises a
/// [`LaunchError`]. Its causes are returned, and do not stop the world.
pub fn run_reload_systems(world: &mut World) -> Result<(), Vec<String>> {
    world.run_schedule(Launch);
    match world.remove_resource::<LaunchError>() {
        Some(error) => Err(error.0.iter().map(ToString::to_string).collect()),
        None => Ok(()),
    }
}

#[derive(Resource)]
struct WillLaunch;

pub(crate) fn plugin(app: &mut App) {
    if app.world().contains_resource::<WillLaunch>() {
        return;
    }
    app.insert_resource(WillLaunch).init_resource::<Role>().add_systems(
        PreStartup,
        |world: &mut World| {
            if let Err(error) = launch(world) {
                error!("{error}");
                world.write_message(AppExit::error());
            }
        },
    );
}

#[derive(Debug, thiserror::Error)]
#[error("the {sort} `{name}` is declared twice")]
struct DeclaredTwice {
    sort: &'static str,
    name: &'static str,
}
