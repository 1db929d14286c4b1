//! Guesses a model's size, hands, legs and spare gear from its nodes.

use bevy::math::{BVec3, Mat4, Vec3};
use gltf::Node;

use super::{
    clips::{rank, words},
    file::ModelFile,
};
use crate::Result;

/// Of the starter game's people, in tiles.
const USUAL_SIZE: f32 = 1.5;
const SLOTS: &str = "handslot socket slot weapon grip hold attach";
const HELPERS: &str = "ik control ctrl pole target thumb index middle ring pinky finger end";

struct Part<'a> {
    node: Node<'a>,
    name: &'a str,
    words: Vec<String>,
    /// The parts above it.
    line: Vec<usize>,
    place: Mat4,
}

impl Part<'_> {
    fn has(&self, list: &str) -> bool {
        rank(&self.words, list).is_some()
    }
}

#[derive(Default)]
pub(super) struct Body<'a> {
    /// In the file's units.
    pub(super) size: Vec3,
    pub(super) scale: f32,
    pub(super) hide: Vec<&'a str>,
    pub(super) legs: Vec<&'a str>,
    /// Each slot with its node.
    pub(super) sockets: Vec<(&'static str, &'a str)>,
}

impl<'a> Body<'a> {
    pub(super) fn guess(file: &'a ModelFile) -> Result<Self> {
        let parts = parts(file)?;
        let is_rigged = file.document.skins().len() > 0;
        let is_actor = is_rigged || file.document.animations().len() > 0;
        let mut body = Self::default();
        let mut hidden = Vec::new();
        for (slot, side) in [("Weapon", "r right"), ("Shield", "l left")] {
            let is_hand = |it: &Part| {
                it.node.mesh().is_none() && it.has(side) && (it.has(SLOTS) || it.has("hand"))
            };
            let hands = parts.iter().filter(|it| is_actor && is_hand(it) && !it.has(HELPERS));
            let best = hands.min_by_key(|it| (!it.has(SLOTS), it.words.len()));
            body.sockets.extend(best.map(|it| (slot, it.name)));
            let held = parts.iter().enumerate().filter(|(_, it)| {
                let is_prop = it.node.mesh().is_some() && it.node.skin().is_none();
                is_prop && !it.name.is_empty() && it.line.iter().any(|&up| is_hand(&parts[up]))
            });
            // One thing in a hand is part of the figure, and several are a choice.
            let held: Vec<_> = held.map(|it| it.0).collect();
            if is_actor && held.len() > 1 {
                hidden.extend(held);
            }
        }
        body.hide = hidden.iter().map(|&it| parts[it].name).collect();

        let shown = parts.iter().enumerate().filter(|it| !hidden.contains(&it.0));
        let corners: Vec<_> = shown.flat_map(|it| corners(it.1, &parts, file)).collect();
        body.size = corners.iter().fold(Vec3::MIN, |most, &it| most.max(it))
            - corners.iter().fold(Vec3::MAX, |least, &it| least.min(it));
        if !body.size.is_finite() || body.size.max_element() <= 0.0 {
            return Err("its scene has no mesh with a size".into());
        }
        // Arms may be spread, so an actor's width says little.
        let length = body.size.y.max(body.size.z);
        let scale = match body.size.max_element() {
            _ if is_rigged && length > 0.0 => USUAL_SIZE / length,
            0.05..=16.0 => 1.0,
            longest => USUAL_SIZE / longest,
        };
        body.scale = format!("{:.1e}", scale.clamp(0.0001, 100.0)).parse()?;

        // A beast has no hands, and lunges with all of its body.
        if !is_actor || body.size.z > body.size.y * 1.25 {
            body.sockets.clear();
            return Ok(body);
        }
        let is_leg = |it: &Part| {
            it.has("upperleg upleg thigh leg") && !it.has(HELPERS) && it.node.skin().is_none()
        };
        let is_top = |it: &&Part| is_leg(it) && !it.line.iter().any(|&up| is_leg(&parts[up]));
        body.legs = parts.iter().filter(is_top).map(|it| it.name).collect();
        Ok(body)
    }
}

/// The nodes of the scene that a game shows, parents first.
fn parts(file: &ModelFile) -> Result<Vec<Part<'_>>> {
    let scene = file.document.default_scene().or(file.document.scenes().next());
    let mut next: Vec<_> =
        scene.ok_or("has no scene")?.nodes().map(|it| (it, Vec::new(), Mat4::IDENTITY)).collect();
    let mut parts = Vec::new();
    while let Some((node, line, above)) = next.pop() {
        let place = above * Mat4::from_cols_array_2d(&node.transform().matrix());
        next.extend(node.children().map(|it| (it, [&line[..], &[parts.len()]].concat(), place)));
        let name = node.name().unwrap_or_default();
        parts.push(Part { node, name, words: words(name), line, place });
    }
    Ok(parts)
}

/// Of the boxes round a part's mesh, at rest.
fn corners(part: &Part, parts: &[Part], file: &ModelFile) -> Vec<Vec3> {
    let place = skinned_place(part, parts, file).unwrap_or(part.place);
    let Some(mesh) = part.node.mesh() else { return Vec::new() };
    let boxes = mesh.primitives().map(|it| it.bounding_box());
    let (low, high) = boxes.fold((Vec3::MAX, Vec3::MIN), |(low, high), it| {
        (low.min(it.min.into()), high.max(it.max.into()))
    });
    let corner = |at: u8| Vec3::select(BVec3::new(at & 1 > 0, at & 2 > 0, at & 4 > 0), low, high);
    let count = if low.cmple(high).all() { 8 } else { 0 };
    (0..count).map(|at| place.transform_point3(corner(at))).collect()
}

/// A skinned mesh goes where its joints put it, wherever its own node is.
fn skinned_place(part: &Part, parts: &[Part], file: &ModelFile) -> Option<Mat4> {
    let skin = part.node.skin()?;
    let first = skin.joints().next()?.index();
    let joint = parts.iter().find(|it| it.node.index() == first)?;
    let Some(matrices) = skin.inverse_bind_matrices() else { return Some(joint.place) };
    let view = matrices.view()?;
    let start = view.offset().checked_add(matrices.offset())?;
    let bytes = file.buffers[view.buffer().index()].get(start..)?.get(..64)?;
    let numbers: Vec<_> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    Some(joint.place * Mat4::from_cols_slice(&numbers))
}
