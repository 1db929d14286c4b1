//! The animation graphs of a model. Gaits (idle, walk, run) blend under one node, and a gesture blends over that.
//!
//! Bevy visits every node of a graph for every joint in every frame, so each gesture has a small graph of its own. The
//! gaits have the same nodes in all of them, and play on when an actor changes its graph.

use std::collections::BTreeMap;

use bevy::{animation::AnimationTargetId, ecs::system::SystemParam, prelude::*};

use super::clips::{self, IMPACT};

const GAITS: [&str; 4] = ["rest", "idle", "walk", "run"];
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
pub(super) struct Gait {
    pub(super) node: AnimationNodeIndex,
    pub(super) seconds: f32,
}

#[derive(Clone)]
pub(super) struct GestureGraph {
    pub(super) graph: Handle<AnimationGraph>,
    pub(super) full_body: AnimationNodeIndex,
    /// The same with the legs left out.
    pub(super) upper_body: AnimationNodeIndex,
    pub(super) seconds: f32,
}

pub(crate) struct AnimationSet {
    /// The one with no gesture.
    pub(super) graph: Handle<AnimationGraph>,
    pub(super) rest: Gait,
    pub(super) gaits: [Gait; 3],
    gestures: BTreeMap<String, GestureGraph>,
}

impl AnimationSet {
    /// A gesture that has no clip plays the `make` clip.
    pub(super) fn gesture(&self, name: &str) -> &GestureGraph {
        self.gestures.get(name).unwrap_or(&self.gestures["make"])
    }
}

#[derive(SystemParam)]
pub(crate) struct AnimationSetBuilder<'w> {
    clips: ResMut<'w, Assets<AnimationClip>>,
    graphs: ResMut<'w, Assets<AnimationGraph>>,
}

impl AnimationSetBuilder<'_> {
    pub(super) fn built_in(&mut self, is_quadruped: bool) -> AnimationSet {
        self.build_graphs(clips::built_in(is_quadruped).collect(), [])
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
        self.build_graphs(all, legs)
    }

    fn build_graphs(
        &mut self,
        mut clips: BTreeMap<&str, AnimationClip>,
        legs: impl IntoIterator<Item = AnimationTargetId>,
    ) -> AnimationSet {
        let mut base = AnimationGraph::new();
        legs.into_iter().for_each(|leg| base.add_target_to_mask_group(leg, LEGS));
        let blend = base.add_blend(1.0, base.root);
        let [rest, gaits @ ..] = GAITS.map(|name| {
            let (clip, seconds) = self.add_clip(name, clips.remove(name).unwrap_or_default());
            Gait { node: base.add_clip(clip, 1.0, blend), seconds }
        });
        let gestures = clips.into_iter().map(|(name, clip)| {
            let ((clip, seconds), mut graph) = (self.add_clip(name, clip), base.clone());
            let full_body = graph.add_clip(clip.clone(), 1.0, base.root);
            let upper_body = match graph.mask_groups.is_empty() {
                true => full_body,
                false => graph.add_clip_with_mask(clip, 1 << LEGS, 1.0, base.root),
            };
            let graph = self.graphs.add(graph);
            (name.to_owned(), GestureGraph { graph, full_body, upper_body, seconds })
        });
        AnimationSet { gestures: gestures.collect(), graph: self.graphs.add(base), rest, gaits }
    }

    /// Gives it its footsteps or its impact. Also returns its length in seconds.
    fn add_clip(&mut self, name: &str, mut clip: AnimationClip) -> (Handle<AnimationClip>, f32) {
        let (seconds, is_step) = (clip.duration(), GAITS.contains(&name));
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
        (self.clips.add(clip), seconds)
    }
}
