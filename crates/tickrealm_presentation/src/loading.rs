//! How much of the picture is still to come.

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

use crate::{client_spec, figure::Import};

/// The renderer runs behind the game, so it may yet find work after this many frames with none.
const QUIET_FRAMES: u8 = 3;
/// How much of a download counts on the bar as one chunk of ground does.
const BYTES_LIKE_A_CHUNK: usize = 64 << 10;
/// A player is not kept from the game for longer than this by a model that is slow to come.
const PATIENCE: Duration = Duration::from_secs(20);

/// On a client, how far the ground, models and shaders about the player have come.
#[derive(Resource, Debug, Default)]
pub struct Loading {
    ground: (usize, usize),
    has_footing: bool,
    share: f32,
    quiet_frames: u8,
    /// How long it is since the player arrived somewhere that was not built, until all of it is.
    arriving: Option<Duration>,
}

impl Loading {
    /// From 0 to 1 while the player has arrived somewhere that is not ready to be shown.
    pub fn progress(&self) -> Option<f32> {
        self.arriving.filter(|&waited| waited < PATIENCE).map(|_| self.share)
    }

    /// Whether nothing is still to come.
    pub fn is_done(&self) -> bool {
        self.quiet_frames == QUIET_FRAMES
    }

    pub(crate) fn note_ground(&mut self, ready: usize, wanted: usize, has_footing: bool) {
        (self.ground, self.has_footing) = ((ready, wanted), has_footing);
    }
}

pub(crate) fn plugin(app: &mut App) {
    let compiling = Arc::new(AtomicUsize::new(0));
    if let Some(renderer) = app.get_sub_app_mut(RenderApp) {
        let compiling = compiling.clone();
        let count = move |cache: Res<PipelineCache>| {
            compiling.store(cache.waiting_pipelines().count(), Relaxed)
        };
        renderer.add_systems(Render, count.in_set(RenderSystems::Cleanup));
    }
    app.init_resource::<Loading>().declare_system(
        client_spec(Phase::Render, "presentation.loading", "Works out how much is still to load.")
            .after("presentation.terrain"),
        move |mut loading: ResMut<Loading>,
              imports: Query<(), With<Import>>,
              (media, time): (Res<MediaLibrary>, Res<Time<Real>>)| {
            let (ready, wanted) = loading.ground;
            let others = imports.count() + compiling.load(Relaxed);
            let is_quiet = wanted > 0 && ready == wanted && others == 0;
            loading.quiet_frames =
                if is_quiet { QUIET_FRAMES.min(loading.quiet_frames + 1) } else { 0 };
            // More work may turn up, but a bar that goes back looks broken.
            let least = if loading.arriving.is_some() { loading.share } else { 0.0 };
            let (fetched, to_fetch) = if imports.is_empty() { (0, 0) } else { media.progress() };
            let done = ready + fetched / BYTES_LIKE_A_CHUNK;
            let all = wanted + others + to_fetch / BYTES_LIKE_A_CHUNK;
            loading.share = least.max(done as f32 / all.max(1) as f32);
            loading.arriving = match loading.arriving {
                _ if !loading.has_footing => Some(Duration::ZERO),
                Some(waited) if !loading.is_done() => Some(waited + time.delta()),
                _ => None,
            };
        },
    );
}
