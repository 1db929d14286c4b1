//! The animation graph of a model. Gaits (idle, walk, run) blend under one node, and gestures blend over that.

use std::collections::BTreeMap;

use bevy::{animation::AnimationTargetId, ecs::system::SystemParam, prelude::*};

use super::clips::{self, IMPACT};

const GAITS: [&str; 3] = ["idle", "walk", "run"];
const LEGS: u32 = 0;
/// In seconds. A clip of one key has no length to loop over, and Bevy panics once a seek time overflows.
const CLIP_LENGTH: (f32, f32) = (0.1, 3_600.0);
/// Pairs of a clip that a file may have, and a missing clip that it then replaces.
const FALLBACKS: [(&str, &str); 5] = [
    ("walk", "run"),
    ("run", "walk"),
    ("attack", "cast"),
    ("attack", "shoot"),
    ("attack", "gather"),
];

/// A playing clip has reached a footstep or an impact.
#[derive(Message)]
pub(super) struct ClipEvent {
    pub(super) entity: Entity,
    pub(super) is_step: bool,
}

#[derive(Clone, Copy)]
pub(super) struct ClipNodes {
    pub(super) full_body: AnimationNodeIndex,
    /// The same with the legs left out.
    pub(super) upper_body: AnimationNodeIndex,
    pub(super) seconds: f32,
}

pub(crate) struct AnimationSet {
    pub(super) graph: Handle<AnimationGraph>,
    pub(super) motions: BTreeMap<String, ClipNodes>,
}

impl AnimationSet {
    pub(super) fn gaits(&self) -> [ClipNodes; 3] {
        GAITS.map(|name| self.motions[name])
    }

    /// A gesture that has no clip plays the `make` clip.
    pub(super) fn gesture(&self, name: &str) -> ClipNodes {
        *self.motions.get(name).filter(|_| !is_gait(name)).unwrap_or(&self.motions["make"])
    }
}

fn is_gait(name: &str) -> bool {
    name == "rest" || GAITS.contains(&name)
}

#[derive(SystemParam)]
pub(crate) struct AnimationSetBuilder<'w> {
    clips: ResMut<'w, Assets<AnimationClip>>,
    graphs: ResMut<'w, Assets<AnimationGraph>>,
}

impl AnimationSetBuilder<'_> {
    pub(super) fn built_in(&mut self, is_quadruped: bool) -> AnimationSet {
        self.build_graph(clips::built_in(is_quadruped).collect(), [])
    }

    pub(crate) fn clip(&self, handle: &Handle<AnimationClip>) -> Option<&AnimationClip> {
        self.clips.get(handle)
    }

    /// For a model from a file, with the clips that it has.
    pub(crate) fn with_file_clips(
        &mut self,
        mut own: BTreeMap<&str, AnimationClip>,
        legs: impl IntoIterator<Item = AnimationTargetId>,
    ) -> AnimationSet {
        for clip in own.values_mut() {
            clip.set_duration(clip.duration().clamp(CLIP_LENGTH.0, CLIP_LENGTH.1));
        }
        for (fallback, missing) in FALLBACKS {
            if let Some(clip) = own.get(fallback).cloned() {
                own.entry(missing).or_insert(clip);
            }
        }
        let mut all: BTreeMap<&str, _> = clips::built_in(true).collect();
        all.extend(own);
        self.build_graph(all, legs)
    }

    fn build_graph(
        &mut self,
        clips: BTreeMap<&str, AnimationClip>,
        legs: impl IntoIterator<Item = AnimationTargetId>,
    ) -> AnimationSet {
        let mut graph = AnimationGraph::new();
        legs.into_iter().for_each(|leg| graph.add_target_to_mask_group(leg, LEGS));
        let (root, gaits) = (graph.root, graph.add_blend(1.0, graph.root));
        let has_legs = !graph.mask_groups.is_empty();
        let motions = clips.into_iter().map(|(name, mut clip)| {
            let (seconds, is_step) = (clip.duration(), is_gait(name));
            let events: &[f32] = match name {
                "rest" | "idle" => &[],
                "walk" | "run" => &[0.04, 0.54],
                _ => &[IMPACT],
            };
            for share in events {
                clip.add_event_fn(share * seconds, move |commands, entity, _, weight| {
                    // Walk and run are in phase, so only the one with more weight sends the footstep.
                    if !is_step || weight > 0.5 {
                        commands.write_message(ClipEvent { entity, is_step });
                    }
                });
            }
            let clip = self.clips.add(clip);
            let full_body = graph.add_clip(clip.clone(), 1.0, if is_step { gaits } else { root });
            let upper_body = if has_legs && !is_step {
                graph.add_clip_with_mask(clip, 1 << LEGS, 1.0, root)
            } else {
                full_body
            };
            (name.to_owned(), ClipNodes { full_body, upper_body, seconds })
        });
        AnimationSet { motions: motions.collect(), graph: self.graphs.add(graph) }
    }
}
