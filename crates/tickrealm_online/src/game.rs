use std::sync::Arc;

use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*};
use tickrealm_core::{LaunchError, launch, prelude::*, propagate_transforms};

/// A function that adds a game's plugins to an `App`. The same one builds both servers and clients.
///
/// It is a resource of each `App` that it has set up.
#[derive(Resource, Clone)]
pub struct Game(Arc<dyn Fn(&mut App) + Send + Sync>);

impl Game {
    /// The game that `add_plugins` sets up.
    pub fn new(add_plugins: impl Fn(&mut App) + Send + Sync + 'static) -> Self {
        Self(Arc::new(add_plugins))
    }

    /// Makes `app` the given side of the game. Bevy's own plugins must be there already.
    pub fn add_to(&self, app: &mut App, role: Role) {
        app.insert_resource(role).insert_resource(self.clone());
        (self.0)(app);
    }

    /// A launched app with no window. It runs on the calling thread alone, whenever it is updated.
    pub fn headless_app(&self, role: Role) -> Result<App, LaunchError> {
        self.headless_app_with(role, |_| Ok(()))
    }

    /// Like [`headless_app`](Self::headless_app), with `prepare` called just before the launch.
    pub fn headless_app_with<E: From<LaunchError>>(
        &self,
        role: Role,
        prepare: impl FnOnce(&mut App) -> Result<(), E>,
    ) -> Result<App, E> {
        let mut app = App::new();
        app.add_plugins(MinimalPlugins);
        match role {
            Role::Client => app.add_plugins(TransformPlugin),
            Role::Server => app
                .add_systems(PostUpdate, propagate_transforms.in_set(TransformSystems::Propagate)),
        };
        self.add_to(&mut app, role);
        prepare(&mut app)?;
        app.finish();
        app.cleanup();
        launch(app.world_mut())?;
        // No tick may wait for Bevy's pools, which a window or another world may be keeping busy.
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        Ok(app)
    }
}
