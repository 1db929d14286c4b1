//! Reads the entities of a glTF scene that has just been spawned.

use std::iter::once;

use bevy::{
    animation::AnimationTargetId, camera::primitives::Aabb, ecs::system::SystemParam,
    math::bounding::Aabb3d, mesh::skinning::SkinnedMesh, prelude::*,
};

use super::skin::{self, Bindposes};

/// A node that clips can move.
pub(super) struct Bone<'a> {
    pub(super) entity: Entity,
    pub(super) target: AnimationTargetId,
    pub(super) name: &'a str,
    /// Its distance from its parent at rest.
    pub(super) length: f32,
    pub(super) has_mesh: bool,
}

#[derive(SystemParam)]
pub(super) struct Nodes<'w, 's> {
    children: Query<'w, 's, &'static Children>,
    pub(super) parents: Query<'w, 's, &'static ChildOf>,
    names: Query<'w, 's, &'static Name>,
    transforms: Query<'w, 's, &'static Transform>,
    targets: Query<'w, 's, &'static AnimationTargetId>,
    drawn: Query<'w, 's, (&'static Mesh3d, &'static Aabb, Option<&'static SkinnedMesh>)>,
    meshes: Res<'w, Assets<Mesh>>,
    bindposes: Res<'w, Bindposes>,
}

impl Nodes<'_, '_> {
    pub(super) fn subtree(&self, top: Entity) -> impl Iterator<Item = Entity> {
        once(top).chain(self.children.iter_descendants(top))
    }

    /// The node and its ancestors, up to but not including `top`.
    fn ancestry(&self, node: Entity, top: Entity) -> impl Iterator<Item = Entity> {
        once(node).chain(self.parents.iter_ancestors(node)).take_while(move |&it| it != top)
    }

    pub(super) fn named(&self, top: Entity, name: &str) -> Option<Entity> {
        self.subtree(top).find(|&it| self.names.get(it).is_ok_and(|it| it.as_str() == name))
    }

    /// Where `node` is in the space of `root`.
    pub(super) fn transform_in(&self, node: Entity, root: Entity) -> Transform {
        let steps = self.transforms.iter_many(self.ancestry(node, root));
        steps.fold(Transform::IDENTITY, |inner, &outer| outer * inner)
    }

    /// The nodes that the file's own clips can move. With `all`, the rest are made targets too.
    pub(super) fn bones(&self, top: Entity, all: bool) -> Vec<Bone<'_>> {
        let bone = |entity: Entity| {
            // Bevy puts the scene under `top`, its nodes under that, and each mesh under its node.
            let is_node =
                self.ancestry(entity, top).nth(1).is_some() && !self.drawn.contains(entity);
            let by_path =
                || self.names.iter_many(self.ancestry(entity, top)).map(Name::as_str).collect();
            let own = self.targets.get(entity).ok().copied();
            let mut children = self.children.get(entity).into_iter().flatten();
            Some(Bone {
                entity,
                target: own.or_else(|| (all && is_node).then(by_path))?,
                name: self.names.get(entity).ok()?.as_str(),
                length: self.transforms.get(entity).ok()?.translation.length(),
                has_mesh: children.any(|&it| self.drawn.contains(it)),
            })
        };
        self.subtree(top).filter_map(bone).collect()
    }

    /// The bounding box of the mesh of `node` in its rest pose, in the space of `root`.
    pub(super) fn bounds(&self, node: Entity, root: Entity) -> Option<Aabb3d> {
        let (mesh, Aabb { center, half_extents }, skin) = self.drawn.get(node).ok()?;
        let posed = skin.and_then(|skin| {
            let joints =
                skin::joint_matrices(skin, &self.bindposes, |it| self.transform_in(it, root))?;
            skin::posed_corners(self.meshes.get(mesh)?, &joints)
        });
        let points = posed.unwrap_or_else(|| {
            let place = self.transform_in(node, root);
            skin::corners((*center).into(), (*half_extents).into()).map(|it| place * it).collect()
        });
        Some(Aabb3d::from_point_cloud(Isometry3d::IDENTITY, points.into_iter()))
    }
}
