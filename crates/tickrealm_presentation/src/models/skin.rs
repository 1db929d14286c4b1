//! The rest pose of a skinned mesh. Its joints position it, and its own node's transform is ignored.

use bevy::{
    mesh::{
        VertexAttributeValues,
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    prelude::*,
};
use tickrealm_art::GltfFile;

pub(super) type Bindposes = Assets<SkinnedMeshInverseBindposes>;

/// How each joint moves the vertices that are bound to it. `place` says where a node is.
pub(super) fn joint_matrices(
    skin: &SkinnedMesh,
    bindposes: &Bindposes,
    place: impl Fn(Entity) -> Transform,
) -> Option<Vec<Mat4>> {
    let joints = skin.joints.iter().zip(bindposes.get(&skin.inverse_bindposes)?.iter());
    Some(joints.map(|(&joint, &bind)| place(joint).to_matrix() * bind).collect())
}

/// The corners of the box round the vertices of each joint.
pub(super) fn posed_corners(mesh: &Mesh, joints: &[Mat4]) -> Option<Vec<Vec3>> {
    let mut points = Vec::new();
    for (index, bounds) in mesh.skinned_mesh_bounds()?.iter() {
        let joint = joints.get(usize::from(index.0))?;
        points
            .extend(corners(bounds.center, bounds.half_size).map(|it| joint.transform_point3(it)));
    }
    Some(points).filter(|it| !it.is_empty())
}

pub(super) fn posed_vertices(mesh: &Mesh, joints: &[Mat4]) -> Option<Vec<Vec3>> {
    let points = mesh.attribute(Mesh::ATTRIBUTE_POSITION)?.as_float3()?;
    let (VertexAttributeValues::Uint16x4(indices), VertexAttributeValues::Float32x4(weights)) = (
        mesh.attribute(Mesh::ATTRIBUTE_JOINT_INDEX)?,
        mesh.attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT)?,
    ) else {
        return None;
    };
    let influences = indices.iter().copied().zip(weights.iter().copied());
    points
        .iter()
        .zip(influences)
        .map(|(&point, it)| GltfFile::posed_vertex(point, it, joints))
        .collect()
}

pub(super) fn corners(centre: Vec3, half: Vec3) -> impl Iterator<Item = Vec3> {
    (0..8).map(move |at| {
        centre + Vec3::select(BVec3::new(at & 1 > 0, at & 2 > 0, at & 4 > 0), half, -half)
    })
}
