//! The graph of a model's clips. Gaits are blended under one node, and gestures are blended over that.

use std::collections::BTreeMap;

use bevy::{animation::AnimationTargetId, ecs::system::SystemParam, prelude::*};

use super::clips::{self, IMPACT};

const GAITS: [&str; 3] = ["idle", "walk", "run"];
const LEGS: u32 = 0;
/// In seconds. A clip of one key has no length to loop over, and Bevy panics once a seek time overflows.
const CLIP_LENGTH: (f32, f32) = (0.1, 3_600.0);
/// What a file's clip stands in for, if the file has none for that.
const UNDERSTUDIES: [(&str, &str); 5] = [
    ("walk", "run"),
    ("run", "walk"),
    ("attack", "cast"),
    ("attack", "shoot"),
    ("attack", "gather"),
];

/// A clip has come to one of its events.
#[derive(Message)]
pub(super) struct Beat {
    pub(super) entity: Entity,
    pub(super) is_step: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Motion {
    pub(super) whole: AnimationNodeIndex,
    /// The same with the legs left out.
    pub(super) upper: AnimationNodeIndex,
    pub(super) seconds: f32,
}

pub(crate) struct Repertoire {
    pub(super) graph: Handle<AnimationGraph>,
    pub(super) motions: BTreeMap<String, Motion>,
}

impl Repertoire {
    pub(super) fn gaits(&self) -> [Motion; 3] {
        GAITS.map(|name| self.motions[name])
    }

    /// A gesture that has no clip looks like work.
    pub(super) fn gesture(&self, name: &str) -> Motion {
        *self.motions.get(name).filter(|_| !is_gait(name)).unwrap_or(&self.motions["make"])
    }
}

fn is_gait(name: &str) -> bool {
    name == "rest" || GAITS.contains(&name)
}

#[derive(SystemParam)]
pub(crate) struct Studio<'w> {
    clips: ResMut<'w, Assets<AnimationClip>>,
    graphs: ResMut<'w, Assets<AnimationGraph>>,
}

impl Studio<'_> {
    pub(super) fn built_in(&mut self, is_beast: bool) -> Repertoire {
        self.arrange(clips::built_in(is_beast).collect(), [])
    }

    pub(crate) fn clip(&self, handle: &Handle<AnimationClip>) -> Option<&AnimationClip> {
        self.clips.get(handle)
    }

    /// For a model from a file, with the clips that it has.
    pub(crate) fn adapt(
        &mut self,
        mut own: BTreeMap<&str, AnimationClip>,
        legs: impl IntoIterator<Item = AnimationTargetId>,
    ) -> Repertoire {
        for clip in own.values_mut() {
            clip.set_duration(clip.duration().clamp(CLIP_LENGTH.0, CLIP_LENGTH.1));
        }
        for (understudy, part) in UNDERSTUDIES {
            if let Some(clip) = own.get(understudy).cloned() {
                own.entry(part).or_insert(clip);
            }
        }
        let mut all: BTreeMap<&str, _> = clips::built_in(true).collect();
        all.extend(own);
        self.arrange(all, legs)
    }

    fn arrange(
        &mut self,
        clips: BTreeMap<&str, AnimationClip>,
        legs: impl IntoIterator<Item = AnimationTargetId>,
    ) -> Repertoire {
        let mut graph = AnimationGraph::new();
        legs.into_iter().for_each(|leg| graph.add_target_to_mask_group(leg, LEGS));
        let (root, gaits) = (graph.root, graph.add_blend(1.0, graph.root));
        let has_legs = !graph.mask_groups.is_empty();
        let motions = clips.into_iter().map(|(name, mut clip)| {
            let (seconds, is_step) = (clip.duration(), is_gait(name));
            let beats: &[f32] = match name {
                "rest" | "idle" => &[],
                "walk" | "run" => &[0.04, 0.54],
                _ => &[IMPACT],
            };
            for share in beats {
                clip.add_event_fn(share * seconds, move |commands, entity, _, weight| {
                    // Walking and running keep step, so only the stronger is heard.
                    if !is_step || weight > 0.5 {
                        commands.write_message(Beat { entity, is_step });
                    }
                });
            }
            let clip = self.clips.add(clip);
            let whole = graph.add_clip(clip.clone(), 1.0, if is_step { gaits } else { root });
            let upper = if has_legs && !is_step {
                graph.add_clip_with_mask(clip, 1 << LEGS, 1.0, root)
            } else {
                whole
            };
            (name.to_owned(), Motion { whole, upper, seconds })
        });
        Repertoire { motions: motions.collect(), graph: self.graphs.add(graph) }
    }
}
