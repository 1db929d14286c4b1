//! The nodes of a model at rest, and the room that their meshes take.

use std::collections::BTreeMap;

use bevy::math::{BVec3, Mat4, Vec3};
use gltf::{Buffer, Node, Primitive};
use tickrealm_art::GltfFile;

use super::{
    file::ModelFile,
    words::{rank, words},
};
use crate::Result;

/// Past this many, a skinned mesh is measured by its box alone.
const MOST_VERTICES: usize = 4 << 20;

pub(super) struct Part<'a> {
    pub(super) node: Node<'a>,
    pub(super) name: &'a str,
    pub(super) words: Vec<String>,
    /// The parts above it.
    pub(super) line: Vec<usize>,
    pub(super) place: Mat4,
}

impl Part<'_> {
    pub(super) fn has(&self, list: &str) -> bool {
        rank(&self.words, list).is_some()
    }
}

/// The nodes of the scene that a game shows, parents first.
pub(super) fn of(file: &ModelFile) -> Result<Vec<Part<'_>>> {
    let document = &file.gltf.document;
    let scene = document.default_scene().or(document.scenes().next());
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

/// Of the meshes of the parts that `is_shown`, by their indices. It is not finite if there are none.
pub(super) fn size(parts: &[Part], is_shown: impl Fn(usize) -> bool, file: &ModelFile) -> Vec3 {
    let places: BTreeMap<_, _> = parts.iter().map(|it| (it.node.index(), it.place)).collect();
    let (mut low, mut high, mut vertices) = (Vec3::MAX, Vec3::MIN, 0);
    for (_, part) in parts.iter().enumerate().filter(|it| is_shown(it.0)) {
        let Some(mesh) = part.node.mesh() else { continue };
        // A skinned mesh goes where its joints put it, wherever its own node is.
        let joints = joints(part, &places, file).unwrap_or_default();
        for primitive in mesh.primitives() {
            vertices += primitive.attributes().next().map_or(0, |it| it.1.count());
            let is_posed = !joints.is_empty() && vertices <= MOST_VERTICES;
            let points = is_posed.then(|| posed(&primitive, &joints, file)).flatten();
            let place = joints.first().copied().unwrap_or(part.place);
            for point in points.unwrap_or_else(|| corners(&primitive, place)) {
                (low, high) = (low.min(point), high.max(point));
            }
        }
    }
    high - low
}

fn corners(primitive: &Primitive, place: Mat4) -> Vec<Vec3> {
    let bounds = primitive.bounding_box();
    let (low, high) = (bounds.min.into(), bounds.max.into());
    let corner = |at: u8| Vec3::select(BVec3::new(at & 1 > 0, at & 2 > 0, at & 4 > 0), low, high);
    (0..8).map(|at| place.transform_point3(corner(at))).collect()
}

/// How each joint of a part's skin moves the vertices that are bound to it.
fn joints(part: &Part, places: &BTreeMap<usize, Mat4>, file: &ModelFile) -> Option<Vec<Mat4>> {
    let skin = part.node.skin()?;
    let reader = skin.reader(|it: Buffer| file.buffers.get(it.index()).map(Vec::as_slice));
    let mut binds = reader.read_inverse_bind_matrices().into_iter().flatten();
    let matrix = |joint: Node| {
        let bind = binds.next().map_or(Mat4::IDENTITY, |it| Mat4::from_cols_array_2d(&it));
        Some(*places.get(&joint.index())? * bind)
    };
    skin.joints().map(matrix).collect()
}

/// `None` if the mesh does not say which joints move it.
fn posed(primitive: &Primitive, joints: &[Mat4], file: &ModelFile) -> Option<Vec<Vec3>> {
    let reader = primitive.reader(|it: Buffer| file.buffers.get(it.index()).map(Vec::as_slice));
    let influences = reader.read_joints(0)?.into_u16().zip(reader.read_weights(0)?.into_f32());
    let pose = |(point, it)| GltfFile::posed_vertex(point, it, joints);
    reader.read_positions()?.zip(influences).map(pose).collect()
}
