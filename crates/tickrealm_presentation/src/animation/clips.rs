//! Built-in animation clips for models made of shapes. They also replace clips that a glTF file lacks.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::{
    animation::{AnimationTargetId, animated_field},
    prelude::*,
};
use tickrealm_art::prelude::*;

use crate::models::Joint;

const KEYS: u8 = 24;
/// How far through a gesture its impact comes, from 0 to 1.
pub(super) const IMPACT: f32 = 0.45;

pub(super) fn body() -> AnimationTargetId {
    AnimationTargetId::from_iter(["tickrealm", "body"])
}

/// Angles are in radians, and pairs are right and then left.
#[derive(Default)]
struct Pose {
    shift: Vec3,
    /// Leaning forward, turning to its left, and rolling onto its right side.
    lean: Vec3,
    /// Raised forward.
    arms: [f32; 2],
    /// Both raised sideways.
    spread: f32,
    /// Swung forward. With `None`, the legs keep their idle, walk or run animation.
    legs: Option<[f32; 2]>,
}

/// Eases from 0 through `keys`, which are pairs of a time and a value, and back to 0 at time 1.
fn ease_through(time: f32, keys: &[(f32, f32)]) -> f32 {
    let from = keys.iter().rfind(|it| it.0 < time).unwrap_or(&(0.0, 0.0));
    let to = keys.iter().find(|it| it.0 >= time).unwrap_or(&(1.0, 0.0));
    from.1.lerp(to.1, SmoothStepCurve.sample_clamped(f32::inverse_lerp(from.0, to.0, time)))
}

fn gait(time: f32, swing: f32, bounce: f32, lean: f32) -> Pose {
    let step = (time * TAU).cos();
    Pose {
        shift: Vec3::Y * bounce * (1.0 - step * step),
        lean: vec3(lean, 0.08 * swing * step, 0.0),
        arms: [-0.85 * swing * step, 0.85 * swing * step],
        legs: Some([swing * step, -swing * step]),
        ..default()
    }
}

fn strike(time: f32, lunge: f32) -> Pose {
    let drive = ease_through(time, &[(0.28, -0.4), (IMPACT, 1.0), (0.65, 0.8)]);
    Pose {
        shift: Vec3::Z * lunge * drive,
        lean: vec3(0.16, 0.4, 0.0) * drive,
        arms: [
            ease_through(time, &[(0.28, 2.7), (IMPACT, 0.75), (0.65, 0.45)]),
            ease_through(time, &[(0.28, 0.7), (0.6, -0.3)]),
        ],
        ..default()
    }
}

/// Each clip's name, its length in seconds, and its pose at a time from 0 to 1.
const MOTIONS: [(&str, f32, fn(f32) -> Pose); 12] = [
    ("rest", 1.0, |_| default()),
    ("idle", 3.2, |time| {
        let breath = (time * TAU).sin();
        let arms = [0.05 + 0.04 * breath; 2];
        Pose { lean: Vec3::X * 0.012 * breath, arms, legs: Some([0.0; 2]), ..default() }
    }),
    ("walk", 1.0, |time| gait(time, 0.58, 0.035, 0.03)),
    ("run", 1.0, |time| gait(time, 0.98, 0.09, 0.17)),
    ("attack", 0.7, |time| strike(time, 0.22)),
    ("gather", 1.1, |time| strike(time, 0.08)),
    ("shoot", 0.7, |time| {
        let (aim, draw) = (
            ease_through(time, &[(0.2, 1.0), (0.7, 1.0)]),
            ease_through(time, &[(0.38, 1.0), (0.5, -0.2)]),
        );
        Pose {
            lean: vec3(-0.06 * draw, 0.35 * aim, 0.0),
            arms: [1.1 * aim, 1.4 * aim - 0.5 * draw],
            ..default()
        }
    }),
    ("cast", 0.9, |time| {
        let thrust = ease_through(time, &[(0.28, -0.6), (IMPACT, 1.0), (0.75, 0.8)]);
        let arms = [ease_through(time, &[(0.28, 2.5), (IMPACT, 1.3), (0.75, 1.2)]); 2];
        Pose {
            lean: Vec3::X * 0.15 * thrust,
            arms,
            spread: ease_through(time, &[(0.28, 0.5), (IMPACT, 0.0)]),
            ..default()
        }
    }),
    ("make", 1.1, |time| {
        let (stoop, work) =
            (ease_through(time, &[(0.2, 1.0), (0.8, 1.0)]), 0.35 * (2.0 * time * TAU).sin());
        Pose {
            lean: Vec3::X * 0.16 * stoop,
            arms: [(1.1 + work) * stoop, (1.0 - work) * stoop],
            ..default()
        }
    }),
    ("block", 0.45, |time| {
        let flinch = ease_through(time, &[(0.25, 1.0)]);
        Pose {
            shift: Vec3::Z * -0.1 * flinch,
            lean: vec3(-0.16, -0.3, 0.0) * flinch,
            arms: [0.3 * flinch, 1.2 * flinch],
            ..default()
        }
    }),
    ("cheer", 1.0, |time| Pose {
        shift: Vec3::Y * ease_through(time, &[(0.2, -0.05), (IMPACT, 0.35), (0.7, 0.0)]),
        spread: ease_through(time, &[(0.35, 2.6), (0.7, 2.4)]),
        ..default()
    }),
    ("death", 0.7, |time| {
        let fall = ease_through(time, &[(0.2, -0.08), (0.7, 1.0), (0.85, 0.93), (1.0, 1.0)]);
        Pose {
            shift: vec3(0.3, 0.2, 0.0) * fall,
            lean: Vec3::Z * FRAC_PI_2 * fall,
            arms: [1.4 * fall, 0.5 * fall],
            legs: Some([0.4 * fall, -0.2 * fall]),
            ..default()
        }
    }),
];

/// A four-legged model's arms are its forelegs, so it lunges where a person would swing.
pub(super) fn built_in(is_quadruped: bool) -> impl Iterator<Item = (&'static str, AnimationClip)> {
    MOTIONS.into_iter().map(move |(name, seconds, pose)| {
        let is_lunge = is_quadruped && pose(0.0).legs.is_none();
        let (reach, lunge) = if is_lunge { (0.25, 1.8) } else { (1.0, 1.0) };
        let keys: Vec<_> = (0..=KEYS)
            .map(|key| f32::from(key) / f32::from(KEYS))
            .map(|it| (it * seconds, pose(it)))
            .collect();
        let mut clip = AnimationClip::default();
        if let Ok(curve) =
            AnimatableKeyframeCurve::new(keys.iter().map(|(time, it)| (*time, it.shift * lunge)))
        {
            clip.add_curve_to_target(
                body(),
                AnimatableCurve::new(animated_field!(Transform::translation), curve),
            );
        }
        let mut turn = |target, angles: &dyn Fn(&Pose) -> Option<Vec3>| {
            let turns = keys.iter().filter_map(|(time, pose)| {
                angles(pose).map(|it| (*time, Quat::from_euler(EulerRot::YXZ, it.y, it.x, it.z)))
            });
            if let Ok(curve) = AnimatableKeyframeCurve::new(turns) {
                clip.add_curve_to_target(
                    target,
                    AnimatableCurve::new(animated_field!(Transform::rotation), curve),
                );
            }
        };
        turn(body(), &|it| Some(it.lean));
        for (side, outward) in [-1.0, 1.0].into_iter().enumerate() {
            let target = |limb| Joint { limb, is_right: side == 0 }.target();
            turn(target(Limb::Arm), &|it| {
                Some(vec3(-it.arms[side], 0.0, outward * it.spread) * reach)
            });
            turn(target(Limb::Leg), &|it| Some(Vec3::X * -it.legs?[side]));
        }
        (name, clip)
    })
}
