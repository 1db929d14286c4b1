//! Skinning maths, shared so that the importer measures a model as a client shows it.

use bevy::math::{Mat4, Vec3};

use super::GltfFile;

impl GltfFile {
    /// Where `joints` put a vertex that is bound to those at `indices`. `None` if one of them is missing.
    pub fn posed_vertex(
        point: [f32; 3],
        (indices, weights): ([u16; 4], [f32; 4]),
        joints: &[Mat4],
    ) -> Option<Vec3> {
        let influences = indices.into_iter().zip(weights).filter(|it| it.1 > 0.0);
        let moves = influences.map(|(index, weight)| {
            Some(joints.get(usize::from(index))?.transform_point3(point.into()) * weight)
        });
        moves.sum()
    }
}
