//! Tracks how much of the scene is still loading.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use bevy::{
    prelude::*,
    render::{Render, RenderApp, RenderSystems, render_resource::PipelineCache},
};
use tickrealm_core::prelude::*;
use tickrealm_net::prelude::*;

use crate::systems::BUILD_TERRAIN;
use crate::{client_spec, graphics::IS_IN_BROWSER, models::PendingGltf};

/// Loading is done after this many frames with no work. The renderer lags the game, so it may find work late.
const IDLE_FRAMES: u8 = 3;
/// This many downloaded bytes count as much on the progress bar as one chunk of ground.
const BYTES_PER_CHUNK: usize = 64 << 10;
/// The longest that a slow model can keep the player out of the game.
const MAX_WAIT: Duration = Duration::from_secs(20);

/// On a client, the loading progress of the ground, models and shaders around the player.
#[derive(Resource, Debug, Default, Reflect)]
#[reflect(Resource)]
pub struct Loading {
    ground: (usize, usize),
    has_player_chunk: bool,
    share: f32,
    idle_frames: u8,
    /// The time since the player arrived somewhere that was not built. `None` once everything has loaded.
    waited_for: Option<Duration>,
}

impl Loading {
    /// From 0 to 1 while the player has arrived somewhere that is not ready to be shown.
    pub fn progress(&self) -> Option<f32> {
        self.waited_for.filter(|&waited| waited < MAX_WAIT).map(|_| self.share)
    }

    /// Whether everything has loaded.
    pub fn is_done(&self) -> bool {
        self.idle_frames == IDLE_FRAMES
    }

    pub(crate) fn set_ground_progress(
        &mut self,
        ready: usize,
        wanted: usize,
        has_player_chunk: bool,
    ) {
        (self.ground, self.has_player_chunk) = ((ready, wanted), has_player_chunk);
    }
}

pub(crate) fn plugin(app: &mut App) {
    let compiling = Arc::new(AtomicUsize::new(0));
    if let Some(renderer) = app.get_sub_app_mut(RenderApp) {
        let compiling = compiling.clone();
        // WebGL2 makes pipelines at once, and Bevy leaves one in the queue for good there.
        let count = move |cache: Res<PipelineCache>| {
            compiling
                .store(if IS_IN_BROWSER { 0 } else { cache.waiting_pipelines().count() }, Relaxed)
        };
        renderer.add_systems(Render, count.in_set(RenderSystems::Cleanup));
    }
    app.init_resource::<Loading>().declare_system(
        client_spec(Phase::Render, "presentation.loading", "Works out how much is still to load.")
            .after(BUILD_TERRAIN),
        move |mut loading: ResMut<Loading>,
              imports: Query<(), With<PendingGltf>>,
              (media, time): (Res<MediaLibrary>, Res<Time<Real>>)| {
            let (ready, wanted) = loading.ground;
            let others = imports.count() + compiling.load(Relaxed);
            let is_idle = wanted > 0 && ready == wanted && others == 0;
            loading.idle_frames =
                if is_idle { IDLE_FRAMES.min(loading.idle_frames + 1) } else { 0 };
            // More work may turn up, but a bar that goes back looks broken.
            let least = if loading.waited_for.is_some() { loading.share } else { 0.0 };
            let (fetched, to_fetch) = if imports.is_empty() { (0, 0) } else { media.progress() };
            let done = ready + fetched / BYTES_PER_CHUNK;
            let all = wanted + others + to_fetch / BYTES_PER_CHUNK;
            loading.share = least.max(done as f32 / all.max(1) as f32);
            loading.waited_for = match loading.waited_for {
                _ if !loading.has_player_chunk => Some(Duration::ZERO),
                Some(waited) if !loading.is_done() => Some(waited + time.delta()),
                _ => None,
            };
        },
    );
}
