//! The meshes of each look. They are made once and shared, so that Bevy draws all copies in a batch.

use std::sync::Arc;

use bevy::{
    ecs::system::SystemParam,
    light::NotShadowCaster,
    math::bounding::{Aabb3d, BoundingVolume},
    platform::collections::HashMap,
    prelude::*,
};
use tickrealm_art::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{client_spec, facets, facets::Triangles};

/// Every mesh has its colours at its corners, so these few serve all.
#[derive(Resource)]
pub(crate) struct Materials {
    pub(crate) matte: Handle<StandardMaterial>,
    pub(crate) glowing: Handle<StandardMaterial>,
    pub(crate) water: Handle<StandardMaterial>,
}

/// A limb on one side of a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Joint {
    pub(crate) limb: Limb,
    pub(crate) is_right: bool,
}

/// The parts of a model that move as one.
pub(crate) struct Bone {
    pub(crate) joint: Option<Joint>,
    /// Of a limb, only its first part counts sideways, so that what it holds does not move the shoulder.
    pub(crate) bounds: Aabb3d,
    matte: Option<Handle<Mesh>>,
    glowing: Option<Handle<Mesh>>,
}

impl Bone {
    /// The point about which it turns.
    pub(crate) fn pivot(&self) -> Vec3 {
        pivot(self.joint, self.bounds)
    }
}

fn pivot(joint: Option<Joint>, bounds: Aabb3d) -> Vec3 {
    joint.map_or(Vec3::ZERO, |_| bounds.center().with_y(bounds.max.y).into())
}

pub(crate) struct Rig {
    pub(crate) bones: Vec<Bone>,
    /// One for each part.
    pub(crate) boxes: Vec<Aabb3d>,
}

#[derive(Resource, Default)]
struct RigCache(HashMap<Look, Arc<Rig>>);

#[derive(SystemParam)]
pub(crate) struct Rigs<'w> {
    pub(crate) content: Res<'w, Content>,
    cache: ResMut<'w, RigCache>,
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: Res<'w, Materials>,
}

impl Rigs<'_> {
    pub(crate) fn get(&mut self, look: Look) -> Arc<Rig> {
        let build = || Arc::new(Rig::new(&look.parts(&self.content), &mut self.meshes));
        self.cache.0.entry(look).or_insert_with(build).clone()
    }

    /// Spawns the meshes of `bone`, whose pivot is at `parent`.
    pub(crate) fn spawn_bone(&self, commands: &mut Commands, bone: &Bone, parent: Entity) {
        if let Some(mesh) = bone.matte.clone() {
            commands.spawn((
                Mesh3d(mesh),
                MeshMaterial3d(self.materials.matte.clone()),
                ChildOf(parent),
            ));
        }
        if let Some(mesh) = bone.glowing.clone() {
            commands.spawn((
                Mesh3d(mesh),
                MeshMaterial3d(self.materials.glowing.clone()),
                NotShadowCaster,
                ChildOf(parent),
            ));
        }
    }

    /// Spawns `look` as one stiff piece.
    pub(crate) fn spawn(&mut self, commands: &mut Commands, look: Look, bundle: impl Bundle) {
        let root = commands.spawn((Visibility::default(), bundle)).id();
        for bone in &self.get(look).bones {
            let pivot = commands
                .spawn((
                    Transform::from_translation(bone.pivot()),
                    Visibility::default(),
                    ChildOf(root),
                ))
                .id();
            self.spawn_bone(commands, bone, pivot);
        }
    }
}

fn bounds_of(part: &ModelPart) -> Aabb3d {
    Aabb3d::from_point_cloud(Isometry3d::IDENTITY, facets(part).flat_map(|it| it.corners))
}

impl Rig {
    fn new(parts: &[ModelPart], meshes: &mut Assets<Mesh>) -> Self {
        let joint_of =
            |part: &ModelPart| part.limb.map(|limb| Joint { limb, is_right: part.at[0] < 0.0 });
        let mut bones = Vec::<Bone>::new();
        for joint in parts.iter().map(joint_of) {
            let members = || parts.iter().filter(|part| joint_of(part) == joint);
            if bones.iter().all(|bone| bone.joint != joint)
                && let Some(bounds) = members().map(bounds_of).reduce(|all, next| match joint {
                    Some(_) => Aabb3d { min: all.min.with_y(all.min.y.min(next.min.y)), ..all },
                    None => all.merge(&next),
                })
            {
                let [matte, glowing] = [false, true].map(|glows| {
                    let mut triangles = Triangles::default();
                    for part in members().filter(|part| part.glows == glows) {
                        triangles.add_part(part, |corner| corner - pivot(joint, bounds));
                    }
                    triangles.into_mesh().map(|mesh| meshes.add(mesh))
                });
                bones.push(Bone { joint, bounds, matte, glowing });
            }
        }
        Self { bones, boxes: parts.iter().map(bounds_of).collect() }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<RigCache>()
        .declare_system(
            SystemSpec::once("presentation.materials", "Makes the materials.")
                .only_on(Role::Client),
            make_materials,
        )
        .declare_system(
            client_spec(
                Phase::Logic,
                "presentation.forget_models",
                "Drops the meshes of old content.",
            ),
            forget_models,
        );
}

fn make_materials(mut commands: Commands, mut materials: ResMut<Assets<StandardMaterial>>) {
    commands.insert_resource(Materials {
        matte: materials.add(StandardMaterial {
            perceptual_roughness: 1.0,
            reflectance: 0.1,
            ..default()
        }),
        glowing: materials.add(StandardMaterial { unlit: true, ..default() }),
        water: materials.add(StandardMaterial {
            perceptual_roughness: 0.35,
            alpha_mode: AlphaMode::Blend,
            ..default()
        }),
    });
}

fn forget_models(content: Res<Content>, mut cache: ResMut<RigCache>) {
    if content.is_changed() {
        cache.0.clear();
    }
}
