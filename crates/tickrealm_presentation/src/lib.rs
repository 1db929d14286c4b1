//! Draws a client's replica in 3D: land, water, sky, models, animation, particles and the camera.
//!
//! It decides no game rules. Each entity that has a `Position` gets a `Transform` that follows it smoothly, so a plugin
//! can add visuals as children of that entity:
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

mod animation;
mod camera;
pub mod debug;
mod facets;
mod floors;
mod graphics;
mod interpolation;
mod lamp;
mod loading;
mod marker;
mod material;
mod models;
mod particles;
mod projectile;
mod random;
mod roof;
mod single_threaded;
mod sky;
pub mod systems;
mod terrain;
mod title_scene;
mod warning;
mod weather;

use crate::systems::{CULL, PLAY_ANIMATIONS};
use bevy::{
    app::AnimationSystems, camera::visibility::VisibilitySystems, gizmos::GizmoPlugin,
    gltf::GltfPlugin, pbr::PbrPlugin, prelude::*, render::RenderPlugin,
    world_serialization::WorldSerializationPlugin,
};
use tickrealm_art::ArtPlugin;
use tickrealm_core::systems::PROPAGATE_TRANSFORMS;
use tickrealm_core::{Needs, prelude::*};
use tickrealm_input::ControlsPlugin;
use tickrealm_net::NetPlugin;

pub use crate::{animation::Animator, models::ModelWarnings, prelude::*};
pub use crate::{
    facets::{ModelTriangle, facets},
    floors::ShownFloors,
    models::{ModelTriangles, register_gltf_types},
    particles::Particle,
    roof::ShownRoof,
    title_scene::TitleScene,
    weather::FallingDrops,
};

/// What most games need.
pub mod prelude {
    pub use crate::{
        PresentationPlugin,
        graphics::{Quality, WorldResolution},
        loading::Loading,
        single_threaded::SingleThreadedPlugin,
    };
}

/// Draws the world. It needs Bevy's `DefaultPlugins` before it, and the plugins for controls and art.
#[derive(Debug, Default)]
pub struct PresentationPlugin;

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct CullingSystems;

impl Plugin for PresentationPlugin {
    fn build(&self, app: &mut App) {
        use VisibilitySystems::*;
        let needs = Needs::of(self, app)
            .earlier::<AssetPlugin>()
            .earlier::<WorldSerializationPlugin>()
            .earlier::<RenderPlugin>()
            .earlier::<PbrPlugin>()
            .earlier::<GltfPlugin>()
            .earlier::<AnimationPlugin>()
            .earlier::<GizmoPlugin>()
            .earlier::<TransformPlugin>();
        if !needs.are_met() {
            return;
        }
        app.add_plugins((
            material::plugin,
            graphics::plugin,
            loading::plugin,
            sky::plugin,
            lamp::plugin,
            roof::plugin,
            particles::plugin,
            (camera::plugin, floors::plugin),
            terrain::plugin,
            models::plugin,
            interpolation::plugin,
            animation::plugin,
            projectile::plugin,
            (marker::plugin, warning::plugin, title_scene::plugin, weather::plugin),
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
            client_spec(Phase::Animation, PLAY_ANIMATIONS, "Plays animation graphs."),
            AnimationSystems,
        )
        // Left to run earlier, it makes a new mesh miss the frame in which the old one goes.
        .declare_engine_work(
            client_spec(Phase::Render, "bevy.assets", "Announces new and changed assets.")
                .before(CULL),
            bevy::asset::AssetEventSystems,
        )
        .declare_engine_work(
            client_spec(Phase::Render, CULL, "Works out bounds, and what each camera sees.")
                .after(PROPAGATE_TRANSFORMS),
            CullingSystems,
        );
    }

    fn finish(&self, app: &mut App) {
        Needs::of(self, app).plugin::<ArtPlugin>().plugin::<ControlsPlugin>().plugin::<NetPlugin>();
    }
}

fn client_spec(phase: Phase, name: &'static str, description: &'static str) -> SystemSpec {
    SystemSpec::frame(phase, name, description).only_on(Role::Client)
}
