//! Fits a clip from one file to the skeleton of another, by the names of their bones.
//!
//! Bevy knows a bone by the whole path to it, which differs as soon as an armature has another name.

use bevy::{
    animation::{AnimationTargetId, animated_field},
    platform::collections::HashMap,
    prelude::*,
};
use tickrealm_art::GltfFile;

use super::nodes::Bone;

/// Skeletons whose sizes differ by less are the same.
const SAME_SIZE: f32 = 0.02;
/// The sample rate of a translation curve that is rebuilt at another scale.
const KEYS_PER_SECOND: f32 = 30.0;
const MAX_KEYS: u16 = 600;

/// Adapts `clip`, from the file whose scenes are `sources`, to `bones`. The result has no curves if no bone matches.
pub(super) fn retarget<'a>(
    clip: &AnimationClip,
    sources: impl Iterator<Item = &'a World>,
    bones: &[Bone],
) -> AnimationClip {
    let mut bones_by_key = HashMap::<String, Vec<&Bone>>::new();
    for bone in bones {
        bones_by_key.entry(GltfFile::bone_key(bone.name)).or_default().push(bone);
    }
    let (mut pairs, mut ratios) = (HashMap::new(), Vec::new());
    for world in sources {
        let Some(mut nodes) = world.try_query::<(&AnimationTargetId, &Name, &Transform)>() else {
            continue;
        };
        for (&source, name, rest) in nodes.iter(world) {
            // A mesh is often named after its bone.
            let candidates = bones_by_key.get(&GltfFile::bone_key(name)).into_iter().flatten();
            if let Some(bone) = candidates.min_by_key(|it| (it.has_mesh, it.name != name.as_str()))
            {
                pairs.insert(source, bone.target);
                ratios.push(bone.length / rest.translation.length());
            }
        }
    }
    // One file may be in centimetres and the other in metres.
    ratios.retain(|it| it.is_normal());
    ratios.sort_by(f32::total_cmp);
    let ratio = ratios.get(ratios.len() / 2).copied().filter(|it| (it - 1.0).abs() > SAME_SIZE);

    let (mut fitted, movement) =
        (AnimationClip::default(), animated_field!(Transform::translation));
    for (&source, curves) in clip.curves() {
        let Some(&target) = pairs.get(&source) else { continue };
        for curve in curves {
            match (curve.0.evaluator_id(), ratio) {
                (property, Some(ratio)) if property == movement.evaluator_id() => {
                    if let Some(curve) = scaled_translation(clip, source, ratio) {
                        fitted.add_curve_to_target(
                            target,
                            AnimatableCurve::new(movement.clone(), curve),
                        );
                    }
                }
                (EvaluatorId::ComponentField(_), _) => {
                    fitted.add_variable_curve_to_target(target, curve.clone())
                }
                // The weights of morph targets belong to the other file's mesh.
                (EvaluatorId::Type(_), _) => {}
            }
        }
    }
    fitted.set_duration(clip.duration());
    fitted
}

/// The translation curve of `source`, scaled by `ratio`.
fn scaled_translation(
    clip: &AnimationClip,
    source: AnimationTargetId,
    ratio: f32,
) -> Option<AnimatableKeyframeCurve<Vec3>> {
    let seconds = clip.duration().max(1.0 / KEYS_PER_SECOND);
    let steps = ((seconds * KEYS_PER_SECOND).ceil() as u16).clamp(1, MAX_KEYS);
    let keys = (0..=steps).filter_map(|step| {
        let time = seconds * f32::from(step) / f32::from(steps);
        Some((
            time,
            clip.sample_clamped(animated_field!(Transform::translation), source, time)? * ratio,
        ))
    });
    AnimatableKeyframeCurve::new(keys).ok()
}
