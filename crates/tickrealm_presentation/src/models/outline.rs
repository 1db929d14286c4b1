//! The triangles of a whole model, for drawing it on the CPU.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy::{
    mesh::{VertexAttributeValues, skinning::SkinnedMesh},
    platform::collections::HashMap,
    prelude::*,
};
use tickrealm_art::{GltfMapping, prelude::*};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use super::{
    files::{GltfFiles, scene_of},
    skin::{self, Bindposes},
};
use crate::{ModelTriangle, client_spec, facets};

/// On a client, provides the triangles of any [`Look`], for drawing icons.
#[derive(Resource, Default)]
pub struct ModelTriangles(Mutex<HashMap<Look, Option<Arc<[ModelTriangle]>>>>);

impl ModelTriangles {
    /// `None` until the look's glTF file, if it has one, has loaded.
    pub fn get(&self, look: Look, content: &Content) -> Option<Arc<[ModelTriangle]>> {
        let unless_from_file =
            || look.fittings(content).gltf.is_none().then(|| of_parts(look, content));
        self.requested().entry(look).or_insert_with(unless_from_file).clone()
    }

    fn requested(&self) -> MutexGuard<'_, HashMap<Look, Option<Arc<[ModelTriangle]>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn of_parts(look: Look, content: &Content) -> Arc<[ModelTriangle]> {
    look.parts(content).iter().flat_map(facets).collect()
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<ModelTriangles>().declare_system(
        client_spec(
            Phase::Logic,
            "presentation.outlines",
            "Reads the triangles of glTF models that icons need.",
        ),
        read_files,
    );
}

fn read_files(
    mut files: GltfFiles,
    (outlines, content): (Res<ModelTriangles>, Res<Content>),
    (gltfs, scenes): (Res<Assets<Gltf>>, Res<Assets<WorldAsset>>),
    assets: (Res<Assets<Mesh>>, Res<Assets<StandardMaterial>>, Res<Assets<Image>>, Res<Bindposes>),
) {
    let mut requested = outlines.requested();
    if content.is_changed() {
        requested.clear();
    }
    for (&look, outline) in requested.iter_mut().filter(|it| it.1.is_none()) {
        if let Some((mapping, scale)) = look.fittings(&content).gltf
            && let Some(file) = files.get(mapping.file).transpose()
        {
            let scene = file.ok().and_then(|file| scenes.get(scene_of(gltfs.get(&file)?)?));
            let read = scene.and_then(|it| {
                of_scene(&it.world, (&mapping, scale), (&assets.0, &assets.1, &assets.2, &assets.3))
            });
            *outline = Some(
                read.filter(|it| !it.is_empty())
                    .map_or_else(|| of_parts(look, &content), Arc::from),
            );
        }
    }
}

fn of_scene(
    world: &World,
    (mapping, scale): (&GltfMapping, f32),
    (meshes, materials, images, bindposes): (
        &Assets<Mesh>,
        &Assets<StandardMaterial>,
        &Assets<Image>,
        &Bindposes,
    ),
) -> Option<Vec<ModelTriangle>> {
    let mut all = Vec::new();
    let mut drawn = world.try_query::<(Entity, &Mesh3d, &MeshMaterial3d<StandardMaterial>)>()?;
    let ancestry =
        |node| std::iter::successors(Some(node), |&it| Some(world.get::<ChildOf>(it)?.parent()));
    let place = |node| {
        let steps = ancestry(node).filter_map(|it| world.get::<Transform>(it));
        steps.fold(Transform::IDENTITY, |inner, &outer| outer * inner)
    };
    for (node, mesh, material) in drawn.iter(world) {
        let mut names = ancestry(node).filter_map(|it| world.get::<Name>(it));
        if names.any(|name| mapping.hide.iter().any(|it| it == name.as_str())) {
            continue;
        }
        let (mesh, material) = (meshes.get(mesh)?, materials.get(material)?);
        let points = mesh.attribute(Mesh::ATTRIBUTE_POSITION)?.as_float3()?;
        let joints = world
            .get::<SkinnedMesh>(node)
            .and_then(|it| skin::joint_matrices(it, bindposes, place));
        let points = joints.and_then(|it| skin::posed_vertices(mesh, &it)).unwrap_or_else(|| {
            let place = place(node);
            points.iter().map(|&it| place * Vec3::from(it)).collect()
        });
        let texture = material.base_color_texture.as_ref().and_then(|it| images.get(it));
        let texel = |corner: usize| {
            let VertexAttributeValues::Float32x2(uvs) = mesh.attribute(Mesh::ATTRIBUTE_UV_0)?
            else {
                return None;
            };
            let at = (Vec2::from(*uvs.get(corner)?).fract_gl() * texture?.size_f32()).as_uvec2();
            texture?.get_color_at(at.x, at.y).ok()
        };
        let order: Vec<_> =
            mesh.indices().map_or_else(|| (0..points.len()).collect(), |it| it.iter().collect());
        for &corners in order.as_chunks::<3>().0 {
            let [a, b, c] = corners.map(|it| Some(mapping.rotation() * *points.get(it)? * scale));
            let color = [material.base_color, texel(corners[0]).unwrap_or(Color::WHITE)]
                .map(|it| it.to_linear().to_vec3());
            let color =
                Rgb(Srgba::from(LinearRgba::from_vec3(color[0] * color[1])).to_u8_array_no_alpha());
            all.push(ModelTriangle { corners: [a?, b?, c?], color });
        }
    }
    Some(all)
}
