//! Draws a client's replica in 3D: ground, walls, models, movement between ticks, and the camera.
//!
//! It decides nothing. Each entity that has a `Position` gets a `Transform` that glides after it, so a
//! plugin adds to the picture with children of its own:
//!
//! ```
//! use bevy::prelude::*;
//! use tickrealm_core::prelude::*;
//!
//! fn carry_lantern(player: On<Add, LocalPlayer>, mut commands: Commands) {
//!     commands.spawn((PointLight::default(), Transform::from_xyz(0.0, 2.0, 0.0), ChildOf(player.entity)));
//! }
//!
//! App::new().add_observer(carry_lantern);
//! ```

mod camera;
pub mod debug;
mod facets;
mod figure;
mod glide;
mod marker;
mod pose;
mod projectile;
mod rig;
mod terrain;

use bevy::{app::AnimationSystems, camera::visibility::VisibilitySystems, prelude::*};
use tickrealm_core::prelude::*;

pub use crate::facets::{Facet, facets};

/// What most games need.
pub mod prelude {
    pub use crate::PresentationPlugin;
}

/// Draws the world. It needs Bevy's `DefaultPlugins` and the `ControlsPlugin`.
#[derive(Debug, Default)]
pub struct PresentationPlugin;

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct CullingSystems;

impl Plugin for PresentationPlugin {
    fn build(&self, app: &mut App) {
        use VisibilitySystems::*;
        app.add_plugins((
            rig::plugin,
            camera::plugin,
            terrain::plugin,
            figure::plugin,
            glide::plugin,
            pose::plugin,
            projectile::plugin,
            marker::plugin,
            debug::plugin,
        ))
        .configure_sets(
            PostUpdate,
            (
                CalculateBounds,
                UpdateFrusta,
                VisibilityPropagate,
                CheckVisibility,
                MarkNewlyHiddenEntitiesInvisible,
            )
                .in_set(CullingSystems),
        )
        .declare_engine_work(
            client_spec(Phase::Animation, "bevy.animation", "Plays animation graphs."),
            AnimationSystems,
        )
        .declare_engine_work(
            client_spec(
                Phase::Render,
                "bevy.culling",
                "Works out bounds, and what each camera sees.",
            ),
            CullingSystems,
        );
    }
}

fn client_spec(phase: Phase, name: &'static str, description: &'static str) -> SystemSpec {
    SystemSpec::frame(phase, name, description).only_on(Role::Client)
}
