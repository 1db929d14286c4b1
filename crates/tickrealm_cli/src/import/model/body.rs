//! Guesses a model's size, hands, legs and spare gear from its nodes.

use std::collections::BTreeSet;

use bevy::math::Vec3;

use super::{
    file::ModelFile,
    parts::{self, Part},
    words::rank,
};
use crate::{Result, import::remarks::Remarks};

/// Of the starter game's people, in tiles.
const USUAL_SIZE: f32 = 1.5;
const SLOTS: &str = "handslot socket slot weapon grip hold attach";
/// The surest first.
const HANDS: &str = "hand palm fist wrist";
const ARMS: &str = "forearm lowerarm elbow arm";
const HELPERS: &str = "ik fk control ctrl pole target twist tweak mch org nub thumb index middle \
    ring pinky finger end";

pub(super) struct Socket<'a> {
    pub(super) slot: &'static str,
    pub(super) node: &'a str,
    /// From the node, in tiles.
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
        let parts = parts::of(file)?;
        let is_rigged = file.gltf.document.skins().len() > 0;
        let mut body = Self { is_actor: is_rigged || has_clips, ..Self::default() };
        let sides = SIDES.iter().filter(|_| body.is_actor);
        let hidden: BTreeSet<_> = sides.flat_map(|it| spare_gear(&parts, it.1)).collect();
        body.hide = hidden.iter().map(|&it| parts[it].name).collect();

        body.size = parts::size(&parts, |it| !hidden.contains(&it), file);
        if !body.size.is_finite() || body.size.max_element() <= 0.0 {
            let advice =
                if has_clips { "; for its clips, import a figure with --clips" } else { "" };
            return Err(format!("its scene has no mesh with a size{advice}").into());
        }
        // Arms may be spread, so an actor's width says little.
        let length = body.size.y.max(body.size.z);
        let (scale, why) = match body.size.max_element() {
            _ if is_rigged && length > 0.0 => (USUAL_SIZE / length, "the size of a person"),
            0.05..=16.0 => (1.0, "that one unit of the file is a tile"),
            longest => (USUAL_SIZE / longest, "a size, since the file's is too large or too small"),
        };
        body.scale = format!("{:.1e}", scale.clamp(0.0001, 100.0)).parse()?;
        remarks.guessed.push(format!("{why}: see `scale`"));
        remarks.guessed.push("that it stands up and faces +z: see `turn`".to_owned());

        if body.is_actor && body.size.z > body.size.y * 1.25 {
            let guess =
                "that it is a beast, being longer than it is tall: it has no sockets or legs";
            remarks.guessed.push(guess.to_owned());
        } else if body.is_actor {
            body.find_limbs(&parts, remarks);
        }
        Ok(body)
    }

    fn find_limbs(&mut self, parts: &[Part<'a>], remarks: &mut Remarks) {
        for (slot, side) in SIDES {
            let bones = || {
                parts
                    .iter()
                    .filter(|it| it.has(side) && !it.has(HELPERS) && it.node.skin().is_none())
            };
            // A figure of stiff pieces has hands that are meshes.
            let limb = [HANDS, ARMS].into_iter().find(|limb| bones().any(|it| it.has(limb)));
            // Other slots are for eyes, holsters and the like.
            let is_on_limb =
                |it: &Part| limb.is_none_or(|limb| it.line.iter().any(|&up| parts[up].has(limb)));
            let hands = bones().filter(|it| {
                it.has(HANDS) || it.has("handslot") || (is_hand(it) && is_on_limb(it))
            });
            let hand = hands.min_by_key(|it| {
                (!is_hand(it), !it.has(SLOTS), rank(&it.words, HANDS).unwrap_or(0), it.words.len())
            });
            if let Some(hand) = hand {
                self.sockets.push(Socket { slot, node: hand.name, at: Vec3::ZERO });
            } else if let Some(arm) =
                bones().filter(|it| it.has(ARMS)).max_by_key(|it| it.line.len())
            {
                let name = arm.name;
                self.sockets.push(Socket { slot, node: name, at: tip(arm) * self.scale });
                remarks.guessed.push(format!(
                    "the arm `{name}` for the {slot} socket, since no hand was found: see its `at`"
                ));
            } else {
                remarks.guessed.push(format!(
                    "that it has no hand for a {slot}, so none is drawn on it: see `sockets`"
                ));
            }
        }
        let is_leg = |it: &Part| {
            it.has("upperleg upleg thigh leg") && !it.has(HELPERS) && it.node.skin().is_none()
        };
        let is_top = |it: &&Part| is_leg(it) && !it.line.iter().any(|&up| is_leg(&parts[up]));
        self.legs = parts.iter().filter(is_top).map(|it| it.name).collect();
        if self.legs.is_empty() {
            remarks.guessed.push(
                "that it has no legs to go on walking under a gesture: see `legs`".to_owned(),
            );
        }
    }
}

fn is_hand(part: &Part) -> bool {
    part.node.mesh().is_none() && (part.has(SLOTS) || part.has(HANDS))
}

/// One thing in a hand is part of the figure, and several are a choice.
fn spare_gear(parts: &[Part], side: &str) -> Vec<usize> {
    let is_held = |it: &Part| {
        let is_prop = it.node.mesh().is_some() && it.node.skin().is_none() && !it.name.is_empty();
        is_prop && it.line.iter().any(|&up| is_hand(&parts[up]) && parts[up].has(side))
    };
    let held: Vec<_> = (0..parts.len()).filter(|&it| is_held(&parts[it])).collect();
    if held.len() > 1 { held } else { Vec::new() }
}

/// Where an arm's fingers begin, along the arm's axes and in the file's units.
fn tip(arm: &Part) -> Vec3 {
    let starts: Vec<Vec3> =
        arm.node.children().map(|it| it.transform().decomposed().0.into()).collect();
    let mean = starts.iter().sum::<Vec3>() / starts.len().max(1) as f32;
    mean * arm.place.to_scale_rotation_translation().0
}
