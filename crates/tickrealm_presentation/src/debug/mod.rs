//! Debug tools. Each is a system named `debug.…` that starts switched off, and costs nothing until it is
//! switched on in the [`SystemRegistry`]. Those that measure leave their findings in a resource:
//!
//! ```
//! use bevy::prelude::*;
//! use tickrealm_core::prelude::*;
//! use tickrealm_presentation::debug::{RENDER_STATS, RenderStats};
//!
//! fn count_triangles(registry: Res<SystemRegistry>, stats: Res<RenderStats>) {
//!     registry.get(RENDER_STATS).unwrap().set_enabled(true);
//!     info!("{} triangles", stats.triangles);
//! }
//! ```

mod inspector;
mod network;
#[cfg(feature = "physics")]
mod physics;
mod profiler;
mod render_stats;
mod tiles;

use std::time::Duration;

use bevy::{gizmos::GizmoMeshSystems, prelude::*};
use tickrealm_core::prelude::*;

#[cfg(feature = "physics")]
pub use self::physics::PHYSICS;
pub use self::{
    inspector::{INSPECTOR, InspectedComponent, Inspection, ListedEntity},
    network::{NETWORK, NetworkStats},
    profiler::{FrameCost, PROFILER, Profile, SystemCost},
    render_stats::{Batches, RENDER_STATS, RenderStats},
    tiles::TILES,
};
use crate::client_spec;

/// The lines that debug tools draw in the world. Bevy's `GizmoConfigStore` sets their width and depth.
#[derive(Default, Reflect, GizmoConfigGroup)]
pub struct DebugGizmos;

fn tool_spec(name: &'static str, description: &'static str) -> SystemSpec {
    client_spec(Phase::PostRender, name, description).enabled(false)
}

/// Lets a tool notice that it was just switched on. It does not run while off, so it looks for a gap in time.
#[derive(Default)]
struct LastRun(Option<Duration>);

impl LastRun {
    /// Returns whether a frame has passed without a run. Call it on every run.
    fn was_interrupted(&mut self, time: &Time<Real>) -> bool {
        self.0.replace(time.elapsed()) != time.elapsed().checked_sub(time.delta())
    }
}

pub(crate) fn plugin(app: &mut App) {
    let line = GizmoLineConfig { width: 1.5, ..default() };
    let lines = GizmoConfig { line, depth_bias: -0.006, ..default() };
    app.insert_gizmo_config(DebugGizmos, lines)
        .declare_engine_work(
            client_spec(Phase::PostRender, "bevy.gizmos", "Makes meshes of this frame's lines.")
                .priority(80),
            GizmoMeshSystems,
        )
        .add_plugins((
            tiles::plugin,
            #[cfg(feature = "physics")]
            physics::plugin,
            profiler::plugin,
            render_stats::plugin,
            network::plugin,
            inspector::plugin,
        ));
}
