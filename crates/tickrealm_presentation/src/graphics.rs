//! Graphics quality settings.

use bevy::{
    camera::Hdr,
    light::{DirectionalLightShadowMap, cluster::GlobalClusterSettings},
    post_process::bloom::{Bloom, BloomCompositeMode, BloomPrefilter},
    prelude::*,
    render::{renderer::RenderAdapterInfo, view::NoIndirectDrawing},
};
use serde::{Deserialize, Serialize};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;

use crate::{client_spec, sky::Sun};

pub(crate) const IS_IN_BROWSER: bool = cfg!(target_family = "wasm");
/// The most pixels of the world for each logical pixel, where that is limited.
const MAX_DENSITY: f32 = 1.5;

/// The player's choice of graphics quality. It is saved in the preferences under `graphics`.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub enum Quality {
    /// High, or Medium in a browser. Low on a phone or a tablet, and where there is no GPU.
    #[default]
    Automatic,
    /// No shadows, ground cover or smooth edges, and few lights.
    Low,
    /// Shadows, smooth edges, and ground cover near the player.
    Medium,
    /// Sharper shadows, glow, and more of everything.
    High,
}

/// The resolution at which the world is drawn. The HUD always has the screen's. It is saved in the preferences under
/// `resolution`.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Resource)]
#[non_exhaustive]
pub enum WorldResolution {
    /// The screen's, but less on a dense screen in a browser or on a phone, and half in a browser with no GPU.
    #[default]
    Automatic,
    /// This share of the screen's width and height, from 25 to 100.
    Percent(u8),
}

impl WorldResolution {
    /// The share of the width and height of `window` that the world is drawn at. 1 is all.
    pub fn share(
        self,
        window: &Window,
        form: FormFactor,
        adapter: Option<&RenderAdapterInfo>,
    ) -> f32 {
        let sharp_enough = (MAX_DENSITY / window.scale_factor()).min(1.0);
        let share = match self {
            Self::Percent(percent) => f32::from(percent) / 100.0,
            Self::Automatic if IS_IN_BROWSER && !has_gpu(adapter) => sharp_enough / 2.0,
            Self::Automatic if IS_IN_BROWSER || form == FormFactor::Handheld => sharp_enough,
            Self::Automatic => 1.0,
        };
        share.clamp(0.25, 1.0)
    }
}

fn has_gpu(adapter: Option<&RenderAdapterInfo>) -> bool {
    adapter.is_some_and(|it| format!("{:?}", it.device_type) != "Cpu")
}

/// The limits and effects that the [`Quality`] selects.
#[derive(Resource, Clone, Copy)]
pub(crate) struct GraphicsDetail {
    /// Chunks nearer than this have smooth borders between grounds, and ground cover.
    pub(crate) fine_chunks: u32,
    pub(crate) lamps: usize,
    pub(crate) particles: usize,
    /// 0 for none.
    shadow_pixels: usize,
    msaa: Msaa,
    bloom: bool,
}

const LOW: GraphicsDetail = GraphicsDetail {
    fine_chunks: 0,
    lamps: 6,
    particles: 150,
    shadow_pixels: 0,
    msaa: Msaa::Off,
    bloom: false,
};
const MEDIUM: GraphicsDetail = GraphicsDetail {
    fine_chunks: 2,
    lamps: 24,
    particles: 600,
    shadow_pixels: 2_048,
    msaa: Msaa::Sample4,
    bloom: false,
};
const HIGH: GraphicsDetail = GraphicsDetail {
    fine_chunks: 3,
    lamps: 64,
    particles: 1_500,
    shadow_pixels: 4_096,
    bloom: true,
    ..MEDIUM
};

pub(crate) fn plugin(app: &mut App) {
    app.insert_resource(LOW)
        .declare_preferences::<Quality>("graphics")
        .declare_preferences::<WorldResolution>("resolution")
        .declare_system(
            client_spec(
                Phase::Logic,
                "presentation.quality",
                "Applies the player's choice of quality.",
            ),
            apply,
        );
}

fn apply(
    mut commands: Commands,
    mut sun: Single<&mut DirectionalLight, With<Sun>>,
    camera: Single<(Entity, Ref<OrbitCamera>)>,
    (quality, form, adapter): (Res<Quality>, Res<FormFactor>, Option<Res<RenderAdapterInfo>>),
    clusters: Option<ResMut<GlobalClusterSettings>>,
) {
    if !quality.is_changed() && !camera.1.is_added() {
        return;
    }
    let has_gpu = has_gpu(adapter.as_deref());
    let detail = match *quality {
        Quality::Automatic if !has_gpu || *form == FormFactor::Handheld => LOW,
        Quality::Automatic if IS_IN_BROWSER => MEDIUM,
        Quality::Low => LOW,
        Quality::Medium => MEDIUM,
        Quality::Automatic | Quality::High => HIGH,
    };
    // Without a GPU the CPU renders too, so moving work to the "GPU" only slows it down.
    if let Some(mut clusters) = clusters.filter(|_| !has_gpu) {
        clusters.gpu_clustering = None;
    }
    let mut camera = commands.entity(camera.0);
    camera.insert(detail.msaa).insert_if(NoIndirectDrawing, || !has_gpu);
    if detail.bloom {
        // Only what glows is brighter than 1.
        camera.insert(Bloom {
            intensity: 0.3,
            prefilter: BloomPrefilter { threshold: 1.0, threshold_softness: 0.05 },
            composite_mode: BloomCompositeMode::Additive,
            ..Bloom::NATURAL
        });
    } else {
        camera.remove::<(Bloom, Hdr)>();
    }
    sun.shadow_maps_enabled = detail.shadow_pixels > 0;
    commands.insert_resource(DirectionalLightShadowMap { size: detail.shadow_pixels.max(1) });
    commands.insert_resource(detail);
}
