use std::ops::RangeInclusive;

use bevy::prelude::*;
use tickrealm_core::prelude::*;

use crate::{input_spec, prelude::*};

const RADIANS_PER_PIXEL: f32 = 0.006;
const RADIANS_PER_SECOND: f32 = 2.0;
pub(crate) const ZOOM_PER_NOTCH: f32 = 0.88;

/// The camera that circles the player, and through which the pointer is aimed.
///
/// Add it to one camera of your own to use that camera. Otherwise the presentation plugin spawns one.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[non_exhaustive]
pub struct OrbitCamera {
    /// Radians anticlockwise from looking north.
    pub yaw: f32,
    /// Radians above the horizon.
    pub pitch: f32,
    /// Tiles from the player.
    pub distance: f32,
    /// How far the player may tilt it.
    pub pitches: RangeInclusive<f32>,
    /// How far the player may zoom it.
    pub distances: RangeInclusive<f32>,
}

impl Default for OrbitCamera {
    fn default() -> Self {
        Self { yaw: 0.0, pitch: 0.8, distance: 15.0, pitches: 0.12..=1.45, distances: 4.0..=28.0 }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_system(
        input_spec("input.orbit", "Turns and zooms the camera.").after(FIND_POINTED),
        turn_and_zoom,
    );
}

fn turn_and_zoom(
    controls: Res<Controls>,
    mut camera: Single<&mut OrbitCamera>,
    hud: Res<HudFocus>,
    time: Res<Time>,
) {
    let clamp =
        |value: f32, range: &RangeInclusive<f32>| value.max(*range.start()).min(*range.end());
    let mut turn = controls.look * RADIANS_PER_SECOND * time.delta_secs();
    if !hud.pointer {
        turn += controls.drag * Vec2::new(-1.0, 1.0) * RADIANS_PER_PIXEL;
        camera.distance =
            clamp(camera.distance * ZOOM_PER_NOTCH.powf(controls.zoom), &camera.distances);
    }
    camera.yaw += turn.x;
    camera.pitch = clamp(camera.pitch + turn.y, &camera.pitches);
}
