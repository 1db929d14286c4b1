//! Swings limbs and doors, and lays the fallen down.

use std::f32::consts::{FRAC_PI_2, PI};

use bevy::prelude::*;
use tickrealm_art::prelude::*;
use tickrealm_combat::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{
    client_spec,
    figure::Figure,
    glide::{GLIDE, Glide},
    rig::Joint,
};

const EASE_RATE: f32 = 9.0;
const STROKE_SECONDS: f32 = 0.55;
const HINGE: Vec3 = vec3(-0.5, 0.0, 0.0);

#[derive(Component, Default)]
pub(crate) struct Pose {
    /// Where in the walk, in radians.
    stride: f32,
    /// How far limbs swing, in radians.
    swing: f32,
    /// What is left of a blow, from 1 to 0.
    stroke: f32,
    /// From 0 to 1: a body falling, or a door opening.
    tipped: f32,
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_system(
        client_spec(
            Phase::Animation,
            "presentation.pose",
            "Swings limbs, and lays the fallen down.",
        )
        .after(GLIDE),
        pose_actors,
    )
    .declare_system(
        client_spec(Phase::Animation, "presentation.swing_doors", "Swings doors on their hinges.")
            .after(GLIDE),
        swing_doors,
    );
}

fn pose_actors(
    mut gestures: MessageReader<Gesture>,
    mut actors: Query<(&mut Pose, &Figure, &Glide, Has<Dying>)>,
    mut transforms: Query<&mut Transform>,
    index: Res<EntityIndex>,
    time: Res<Time>,
) {
    for actor in gestures.read().filter_map(|gesture| index.get(gesture.actor)) {
        if let Ok((mut pose, ..)) = actors.get_mut(actor) {
            pose.stroke = 1.0;
        }
    }
    let seconds = time.delta_secs();
    for (mut pose, figure, glide, is_dying) in &mut actors {
        pose.stride += (4.0 + 2.2 * glide.speed.min(5.0)) * seconds;
        pose.swing.smooth_nudge(&(0.36 * glide.speed).min(0.95), EASE_RATE, seconds);
        pose.tipped.smooth_nudge(&f32::from(is_dying), EASE_RATE, seconds);
        pose.stroke = (pose.stroke - seconds / STROKE_SECONDS).max(0.0);

        // The arm rises slowly and comes down fast.
        let blow = (pose.stroke.sqrt() * PI).sin();
        let step = pose.stride.sin() * pose.swing;
        for &(joint, limb) in &figure.limbs {
            let side = if joint.is_right { 1.0 } else { -1.0 };
            let angle = match joint {
                Joint { limb: Limb::Arm, is_right: true } => -step * 0.8 - 1.9 * blow,
                Joint { limb: Limb::Arm, .. } => step * 0.8 - 0.4 * blow,
                _ => side * step,
            };
            if let Ok(mut transform) = transforms.get_mut(limb) {
                transform.rotation = Quat::from_rotation_x(angle);
            }
        }
        if let Ok(mut root) = transforms.get_mut(figure.root) {
            root.translation = vec3(0.0, 0.05 * step.abs() + 0.15 * pose.tipped, 0.12 * blow);
            root.rotation = Quat::from_rotation_z(FRAC_PI_2 * pose.tipped);
        }
    }
}

fn swing_doors(
    mut doors: Query<(&mut Pose, &Figure, &Door)>,
    mut transforms: Query<&mut Transform>,
    time: Res<Time>,
) {
    for (mut pose, figure, door) in &mut doors {
        pose.tipped.smooth_nudge(&f32::from(door.open), EASE_RATE, time.delta_secs());
        let rotation = Quat::from_rotation_y(FRAC_PI_2 * pose.tipped);
        if let Ok(mut root) = transforms.get_mut(figure.root) {
            root.set_if_neq(
                Transform::from_translation(Vec3::Z / 2.0 + HINGE - rotation * HINGE)
                    .with_rotation(rotation),
            );
        }
    }
}
