//! The meshes of each look. They are made once and shared, so that Bevy draws all copies in a batch.

use std::sync::Arc;

use bevy::{
    animation::AnimationTargetId,
    ecs::system::SystemParam,
    math::bounding::{Aabb3d, BoundingVolume},
    platform::collections::HashMap,
    prelude::*,
};
use tickrealm_art::{ModelExtras, prelude::*};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;

use super::{ModelInstance, PendingGltf, Socket};
use crate::{
    client_spec, facets, facets::Triangles, lamp::Lamp, material::ShapeMaterials,
    particles::ParticleSource,
};

/// A limb on one side of a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Joint {
    pub(crate) limb: Limb,
    pub(crate) is_right: bool,
}

impl Joint {
    fn at(limb: Option<Limb>, x: f32) -> Option<Self> {
        limb.map(|limb| Self { limb, is_right: x < 0.0 })
    }

    pub(crate) fn target(self) -> AnimationTargetId {
        let names = [["left arm", "right arm"], ["left leg", "right leg"]];
        let name = names[usize::from(self.limb == Limb::Leg)][usize::from(self.is_right)];
        AnimationTargetId::from_iter(["tickrealm", name])
    }
}

/// The parts of a model that move as one.
struct Bone {
    joint: Option<Joint>,
    /// The top of a limb's first part.
    pivot: Vec3,
    mesh: Handle<Mesh>,
}

pub(crate) struct Rig {
    pub(crate) look: Look,
    pub(crate) fittings: ModelExtras,
    /// Whether its arms reach the ground.
    pub(crate) is_quadruped: bool,
    bones: Vec<Bone>,
    pub(super) boxes: Vec<Aabb3d>,
    shape: Clickable,
}

fn bounds_of(part: &ModelPart) -> Aabb3d {
    Aabb3d::from_point_cloud(Isometry3d::IDENTITY, facets(part).flat_map(|it| it.corners))
}

impl Rig {
    fn new(look: Look, content: &Content, meshes: &mut Assets<Mesh>) -> Self {
        let parts = look.parts(content);
        let boxes: Vec<_> = parts.iter().map(bounds_of).collect();
        let joint_of = |part: &ModelPart| Joint::at(part.limb, part.at[0]);
        let mut bones = Vec::<Bone>::new();
        for (joint, first) in parts.iter().map(joint_of).zip(&boxes) {
            if bones.iter().all(|bone| bone.joint != joint) {
                let pivot = joint.map_or(Vec3::ZERO, |_| first.center().with_y(first.max.y).into());
                let mut triangles = Triangles::default();
                for part in parts.iter().filter(|part| joint_of(part) == joint) {
                    triangles.add_part(part, |corner| corner - pivot);
                }
                bones.extend(triangles.into_mesh().map(|it| Bone {
                    joint,
                    pivot,
                    mesh: meshes.add(it),
                }));
            }
        }
        Self {
            look,
            fittings: look.fittings(content),
            is_quadruped: parts
                .iter()
                .zip(&boxes)
                .any(|(part, it)| part.limb == Some(Limb::Arm) && it.min.y < 0.03),
            bones,
            shape: Clickable::new(boxes.iter().copied()),
            boxes,
        }
    }
}

#[derive(Resource, Default)]
struct RigCache(HashMap<Look, Arc<Rig>>);

#[derive(SystemParam)]
pub(crate) struct Rigs<'w> {
    pub(crate) content: Res<'w, Content>,
    pub(crate) meshes: ResMut<'w, Assets<Mesh>>,
    cache: ResMut<'w, RigCache>,
    materials: Res<'w, ShapeMaterials>,
}

impl Rigs<'_> {
    pub(crate) fn get(&mut self, look: Look) -> Arc<Rig> {
        let build = || Arc::new(Rig::new(look, &self.content, &mut self.meshes));
        self.cache.0.entry(look).or_insert_with(build).clone()
    }

    /// Spawns `look` as a model that is not animated.
    pub(crate) fn spawn(&mut self, commands: &mut Commands, look: Look, bundle: impl Bundle) {
        let (rig, root) = (self.get(look), commands.spawn((Visibility::default(), bundle)).id());
        self.show(commands, rig, root, None);
    }

    /// Spawns the meshes, lights and emitters of `rig` under `root`. An `owner` gets the [`ModelInstance`] and is made
    /// clickable.
    pub(super) fn show(
        &self,
        commands: &mut Commands,
        rig: Arc<Rig>,
        root: Entity,
        owner: Option<Entity>,
    ) {
        for &light in &rig.fittings.lights {
            commands.spawn((Lamp::bundle(light), ChildOf(root)));
        }
        for &emitter in &rig.fittings.emits {
            commands.spawn((ParticleSource::bundle(emitter), ChildOf(root)));
        }
        if rig.fittings.gltf.is_none() {
            return self.show_parts(commands, rig, root, owner);
        }
        if let Some(owner) = owner {
            commands
                .entity(owner)
                .insert((rig.shape.clone(), ModelInstance::new(rig.clone(), root)));
        }
        commands.entity(root).insert(PendingGltf::new(rig, owner));
    }

    pub(super) fn show_parts(
        &self,
        commands: &mut Commands,
        rig: Arc<Rig>,
        root: Entity,
        owner: Option<Entity>,
    ) {
        let mut instance = ModelInstance::new(rig.clone(), root);
        let mut limbs = Vec::new();
        for bone in &rig.bones {
            let drawn = (Mesh3d(bone.mesh.clone()), self.materials.solid.clone());
            let Some(joint) = bone.joint else {
                commands.entity(root).insert(drawn);
                continue;
            };
            let limb = commands
                .spawn((drawn, Transform::from_translation(bone.pivot), ChildOf(root)))
                .id();
            instance.joints.push((limb, joint.target()));
            limbs.push((bone, limb));
        }
        let Some(owner) = owner else { return };
        for socket in &rig.fittings.sockets {
            let mut place = socket.transform();
            let limb =
                limbs.iter().find(|it| it.0.joint == Joint::at(socket.limb, place.translation.x));
            let (pivot, parent) =
                limb.map_or((Vec3::ZERO, root), |&(bone, limb)| (bone.pivot, limb));
            place.translation -= pivot;
            instance.sockets.push(Socket { slot: socket.slot, parent, place });
        }
        commands.entity(owner).insert((instance, rig.shape.clone()));
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<RigCache>().declare_system(
        client_spec(Phase::Logic, "presentation.forget_models", "Drops the meshes of old content."),
        |content: Res<Content>, mut cache: ResMut<RigCache>| {
            if content.is_changed() {
                cache.0.clear();
            }
        },
    );
}
