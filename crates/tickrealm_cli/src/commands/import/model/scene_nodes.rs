//! The nodes of a model in its rest pose, and the bounding size of their meshes.

use std::collections::BTreeMap;

use bevy::math::{BVec3, Mat4, Vec3};
use gltf::{Buffer, Node, Primitive};
use tickrealm_art::GltfFile;

use super::{
    file::ModelFile,
    words::{rank, words},
};
use crate::commands::Result;

/// Once this many vertices have been counted, skinned meshes are measured by their bounding boxes alone.
const MAX_VERTICES: usize = 4 << 20;

pub(super) struct SceneNode<'a> {
    pub(super) node: Node<'a>,
    pub(super) name: &'a str,
    pub(super) words: Vec<String>,
    /// The indices of its ancestors, from the root down.
    pub(super) ancestors: Vec<usize>,
    pub(super) global_transform: Mat4,
}

impl SceneNode<'_> {
    pub(super) fn has_word(&self, list: &str) -> bool {
        rank(&self.words, list).is_some()
    }
}

/// The nodes of the scene that a game shows, parents first.
pub(super) fn collect(file: &ModelFile) -> Result<Vec<SceneNode<'_>>> {
    let document = &file.gltf.document;
    let scene = document.default_scene().or(document.scenes().next());
    let mut next: Vec<_> =
        scene.ok_or("has no scene")?.nodes().map(|it| (it, Vec::new(), Mat4::IDENTITY)).collect();
    let mut scene_nodes = Vec::new();
    while let Some((node, ancestors, above)) = next.pop() {
        let global_transform = above * Mat4::from_cols_array_2d(&node.transform().matrix());
        next.extend(
            node.children()
                .map(|it| (it, [&ancestors[..], &[scene_nodes.len()]].concat(), global_transform)),
        );
        let name = node.name().unwrap_or_default();
        scene_nodes.push(SceneNode { node, name, words: words(name), ancestors, global_transform });
    }
    Ok(scene_nodes)
}

/// The bounding size of the meshes of the nodes whose index passes `is_shown`. It is not finite if there are none.
pub(super) fn size(
    scene_nodes: &[SceneNode],
    is_shown: impl Fn(usize) -> bool,
    file: &ModelFile,
) -> Vec3 {
    let global_transforms: BTreeMap<_, _> =
        scene_nodes.iter().map(|it| (it.node.index(), it.global_transform)).collect();
    let (mut low, mut high, mut vertices) = (Vec3::MAX, Vec3::MIN, 0);
    for (_, scene_node) in scene_nodes.iter().enumerate().filter(|it| is_shown(it.0)) {
        let Some(mesh) = scene_node.node.mesh() else { continue };
        // A skinned mesh goes where its joints put it, wherever its own node is.
        let joints = joints(scene_node, &global_transforms, file).unwrap_or_default();
        for primitive in mesh.primitives() {
            vertices += primitive.attributes().next().map_or(0, |it| it.1.count());
            let is_posed = !joints.is_empty() && vertices <= MAX_VERTICES;
            let points = is_posed.then(|| posed(&primitive, &joints, file)).flatten();
            let global_transform = joints.first().copied().unwrap_or(scene_node.global_transform);
            for point in points.unwrap_or_else(|| corners(&primitive, global_transform)) {
                (low, high) = (low.min(point), high.max(point));
            }
        }
    }
    high - low
}

fn corners(primitive: &Primitive, global_transform: Mat4) -> Vec<Vec3> {
    let bounds = primitive.bounding_box();
    let (low, high) = (bounds.min.into(), bounds.max.into());
    let corner = |at: u8| Vec3::select(BVec3::new(at & 1 > 0, at & 2 > 0, at & 4 > 0), low, high);
    (0..8).map(|at| global_transform.transform_point3(corner(at))).collect()
}

/// The skinning matrix of each joint of a node's skin.
fn joints(
    scene_node: &SceneNode,
    global_transforms: &BTreeMap<usize, Mat4>,
    file: &ModelFile,
) -> Option<Vec<Mat4>> {
    let skin = scene_node.node.skin()?;
    let reader = skin.reader(|it: Buffer| file.buffers.get(it.index()).map(Vec::as_slice));
    let mut binds = reader.read_inverse_bind_matrices().into_iter().flatten();
    let matrix = |joint: Node| {
        let bind = binds.next().map_or(Mat4::IDENTITY, |it| Mat4::from_cols_array_2d(&it));
        Some(*global_transforms.get(&joint.index())? * bind)
    };
    skin.joints().map(matrix).collect()
}

/// The skinned vertex positions, or `None` if the mesh has no joint weights.
fn posed(primitive: &Primitive, joints: &[Mat4], file: &ModelFile) -> Option<Vec<Vec3>> {
    let reader = primitive.reader(|it: Buffer| file.buffers.get(it.index()).map(Vec::as_slice));
    let influences = reader.read_joints(0)?.into_u16().zip(reader.read_weights(0)?.into_f32());
    let pose = |(point, it)| GltfFile::posed_vertex(point, it, joints);
    reader.read_positions()?.zip(influences).map(pose).collect()
}
