//! Guesses from a model's nodes its size, its hands and legs, and which held items to hide.

use std::collections::BTreeSet;

use bevy::math::Vec3;

use super::{
    file::ModelFile,
    scene_nodes::{self, SceneNode},
    words::rank,
};
use crate::commands::{Result, import::remarks::Remarks};

/// The height of the starter game's people, in tiles.
const PERSON_HEIGHT: f32 = 1.5;
const SOCKET_WORDS: &str = "handslot socket slot weapon grip hold attach";
/// Most reliable first.
const HAND_WORDS: &str = "hand palm fist wrist";
const ARM_WORDS: &str = "forearm lowerarm elbow arm";
const HELPER_BONE_WORDS: &str = "ik fk control ctrl pole target twist tweak mch org nub thumb index middle \
    ring pinky finger end";

pub(super) struct Socket<'a> {
    pub(super) slot: &'static str,
    pub(super) node: &'a str,
    /// The offset from the node, in tiles.
    pub(super) at: Vec3,
}

#[derive(Default)]
pub(super) struct Body<'a> {
    /// In the file's units.
    pub(super) size: Vec3,
    pub(super) scale: f32,
    pub(super) is_actor: bool,
    pub(super) hide: Vec<&'a str>,
    pub(super) legs: Vec<&'a str>,
    pub(super) sockets: Vec<Socket<'a>>,
}

const SIDES: [(&str, &str); 2] = [("Weapon", "r right"), ("Shield", "l left")];

impl<'a> Body<'a> {
    pub(super) fn guess(
        file: &'a ModelFile,
        has_clips: bool,
        remarks: &mut Remarks,
    ) -> Result<Self> {
        let scene_nodes = scene_nodes::collect(file)?;
        let is_rigged = file.gltf.document.skins().len() > 0;
        let mut body = Self { is_actor: is_rigged || has_clips, ..Self::default() };
        let sides = SIDES.iter().filter(|_| body.is_actor);
        let hidden: BTreeSet<_> =
            sides.flat_map(|it| held_items_to_hide(&scene_nodes, it.1)).collect();
        body.hide = hidden.iter().map(|&it| scene_nodes[it].name).collect();

        body.size = scene_nodes::size(&scene_nodes, |it| !hidden.contains(&it), file);
        if !body.size.is_finite() || body.size.max_element() <= 0.0 {
            let advice =
                if has_clips { "; for its clips, import a figure with --clips" } else { "" };
            return Err(format!("its scene has no mesh with a size{advice}").into());
        }
        // Arms may be spread, so an actor's width says little.
        let length = body.size.y.max(body.size.z);
        let (scale, why) = match body.size.max_element() {
            _ if is_rigged && length > 0.0 => (PERSON_HEIGHT / length, "the size of a person"),
            0.05..=16.0 => (1.0, "that one unit of the file is a tile"),
            longest => {
                (PERSON_HEIGHT / longest, "a size, since the file's is too large or too small")
            }
        };
        body.scale = format!("{:.1e}", scale.clamp(0.0001, 100.0)).parse()?;
        remarks.guessed.push(format!("{why}: see `scale`"));
        remarks.guessed.push("that it stands up and faces +z: see `turn`".to_owned());

        if body.is_actor && body.size.z > body.size.y * 1.25 {
            let guess =
                "that it is a beast, being longer than it is tall: it has no sockets or legs";
            remarks.guessed.push(guess.to_owned());
        } else if body.is_actor {
            body.find_limbs(&scene_nodes, remarks);
        }
        Ok(body)
    }

    fn find_limbs(&mut self, scene_nodes: &[SceneNode<'a>], remarks: &mut Remarks) {
        for (slot, side) in SIDES {
            let bones = || {
                scene_nodes.iter().filter(|it| {
                    it.has_word(side) && !it.has_word(HELPER_BONE_WORDS) && it.node.skin().is_none()
                })
            };
            // In a model made of rigid pieces, the hands are meshes and not bones.
            let limb = [HAND_WORDS, ARM_WORDS]
                .into_iter()
                .find(|limb| bones().any(|it| it.has_word(limb)));
            // Sockets that are not on the arm are for eyes, holsters and the like.
            let is_on_limb = |it: &SceneNode| {
                limb.is_none_or(|limb| {
                    it.ancestors.iter().any(|&up| scene_nodes[up].has_word(limb))
                })
            };
            let hands = bones().filter(|it| {
                it.has_word(HAND_WORDS)
                    || it.has_word("handslot")
                    || (is_hand(it) && is_on_limb(it))
            });
            let hand = hands.min_by_key(|it| {
                (
                    !is_hand(it),
                    !it.has_word(SOCKET_WORDS),
                    rank(&it.words, HAND_WORDS).unwrap_or(0),
                    it.words.len(),
                )
            });
            if let Some(hand) = hand {
                self.sockets.push(Socket { slot, node: hand.name, at: Vec3::ZERO });
            } else if let Some(arm) =
                bones().filter(|it| it.has_word(ARM_WORDS)).max_by_key(|it| it.ancestors.len())
            {
                let name = arm.name;
                self.sockets.push(Socket { slot, node: name, at: arm_tip(arm) * self.scale });
                remarks.guessed.push(format!(
                    "the arm `{name}` for the {slot} socket, since no hand was found: see its `at`"
                ));
            } else {
                remarks.guessed.push(format!(
                    "that it has no hand for a {slot}, so none is drawn on it: see `sockets`"
                ));
            }
        }
        let is_leg = |it: &SceneNode| {
            it.has_word("upperleg upleg thigh leg")
                && !it.has_word(HELPER_BONE_WORDS)
                && it.node.skin().is_none()
        };
        let is_top = |it: &&SceneNode| {
            is_leg(it) && !it.ancestors.iter().any(|&up| is_leg(&scene_nodes[up]))
        };
        self.legs = scene_nodes.iter().filter(is_top).map(|it| it.name).collect();
        if self.legs.is_empty() {
            remarks.guessed.push(
                "that it has no legs to go on walking under a gesture: see `legs`".to_owned(),
            );
        }
    }
}

fn is_hand(scene_node: &SceneNode) -> bool {
    scene_node.node.mesh().is_none()
        && (scene_node.has_word(SOCKET_WORDS) || scene_node.has_word(HAND_WORDS))
}

/// The meshes in one hand that should be hidden. A single one is part of the model; several are alternatives.
fn held_items_to_hide(scene_nodes: &[SceneNode], side: &str) -> Vec<usize> {
    let is_held = |it: &SceneNode| {
        let is_prop = it.node.mesh().is_some() && it.node.skin().is_none() && !it.name.is_empty();
        is_prop
            && it
                .ancestors
                .iter()
                .any(|&up| is_hand(&scene_nodes[up]) && scene_nodes[up].has_word(side))
    };
    let held: Vec<_> = (0..scene_nodes.len()).filter(|&it| is_held(&scene_nodes[it])).collect();
    if held.len() > 1 { held } else { Vec::new() }
}

/// Where an arm's fingers begin, along the arm's axes and in the file's units.
fn arm_tip(arm: &SceneNode) -> Vec3 {
    let starts: Vec<Vec3> =
        arm.node.children().map(|it| it.transform().decomposed().0.into()).collect();
    let mean = starts.iter().sum::<Vec3>() / starts.len().max(1) as f32;
    mean * arm.global_transform.to_scale_rotation_translation().0
}
