//! Hangs doors on the edges of their tiles, and swings them.

use std::f32::consts::FRAC_PI_2;

use bevy::{math::bounding::BoundingVolume, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_tiles::prelude::*;

use super::{BUILD_MODELS, ModelInstance};
use crate::client_spec;

const SWING_RATE: f32 = 9.0;
const EDGE: Vec3 = vec3(0.0, 0.0, 0.5);
const HINGE: Vec3 = vec3(-0.5, 0.0, 0.0);

pub(super) fn plugin(app: &mut App) {
    app.declare_system(
        client_spec(Phase::Animation, "presentation.swing_doors", "Swings doors on their hinges.")
            .after(BUILD_MODELS),
        swing,
    );
}

fn swing(
    mut doors: Query<(Ref<ModelInstance>, &Door, &mut Clickable)>,
    mut transforms: Query<&mut Transform>,
    time: Res<Time>,
) {
    for (instance, door, mut shape) in &mut doors {
        let Ok(mut root) = transforms.get_mut(instance.root) else { continue };
        let mut rotation = Quat::from_rotation_y(FRAC_PI_2 * f32::from(door.open));
        if instance.is_changed() {
            // Open or shut, the door is clicked in its frame.
            *shape = Clickable::new(instance.rig.boxes.iter().map(|it| it.translated_by(EDGE)));
        } else if root.rotation.abs_diff_eq(rotation, 0.001) {
            continue;
        } else {
            rotation = rotation.slerp(root.rotation, (-SWING_RATE * time.delta_secs()).exp());
        }
        *root =
            Transform::from_translation(EDGE + HINGE - rotation * HINGE).with_rotation(rotation);
    }
}
