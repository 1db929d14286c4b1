//! Bevy spawns a glTF scene by reflection. A browser's build registers no type by itself, to keep the download small.

use bevy::{
    animation::{AnimatedBy, AnimationTargetId},
    camera::{
        primitives::Aabb,
        visibility::{DynamicSkinnedMeshBounds, NoFrustumCulling, VisibilityClass},
    },
    gltf::{
        GltfMaterialExtras, GltfMaterialName, GltfMeshExtras, GltfMeshName, GltfSceneExtras,
        GltfSceneName,
    },
    mesh::{morph::MeshMorphWeights, skinning::SkinnedMesh},
    prelude::*,
    reflect::{GetTypeRegistration, TypeRegistry},
};

/// Registers every component that a model's scene can have.
#[doc(hidden)]
pub fn register_gltf_types(registry: &mut TypeRegistry) {
    <(Name, ChildOf, Children, Transform, GlobalTransform, TransformTreeChanged)>::register_type_dependencies(registry);
    <(Visibility, InheritedVisibility, ViewVisibility, VisibilityClass, Aabb, NoFrustumCulling)>::register_type_dependencies(registry);
    <(Mesh3d, MeshMaterial3d<StandardMaterial>, MorphWeights, MeshMorphWeights)>::register_type_dependencies(registry);
    <(SkinnedMesh, DynamicSkinnedMeshBounds, AnimationPlayer, AnimationTargetId, AnimatedBy)>::register_type_dependencies(registry);
    <(GltfExtras, GltfSceneExtras, GltfMeshExtras, GltfMaterialExtras)>::register_type_dependencies(
        registry,
    );
    <(GltfSceneName, GltfMeshName, GltfMaterialName)>::register_type_dependencies(registry);
}
