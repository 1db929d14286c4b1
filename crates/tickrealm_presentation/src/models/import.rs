//! Shows models from glTF files.

use std::{collections::BTreeMap, sync::Arc};

use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
    world_serialization::WorldInstanceReady,
};
use tickrealm_art::{GltfFile, prelude::*};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;

use super::{
    BUILD_MODELS, ModelInstance, Rig, Rigs,
    files::{GltfFiles, scene_of},
    nodes::Nodes,
    retarget::retarget,
};
use crate::{
    animation::{AnimationSet, AnimationSetBuilder},
    client_spec,
};

/// On the root of a model whose file is not yet shown.
#[derive(Component)]
pub(crate) struct PendingGltf {
    rig: Arc<Rig>,
    owner: Option<Entity>,
    /// Empty until its scene is spawned. Then it holds the model's file, followed by the readable clip files.
    files: Vec<(Id<Media>, Handle<Gltf>)>,
}

impl PendingGltf {
    pub(super) fn new(rig: Arc<Rig>, owner: Option<Entity>) -> Self {
        Self { rig, owner, files: Vec::new() }
    }
}

/// On a client, the problems found in models. Each is also logged once.
#[derive(Resource, Debug, Default, Reflect)]
#[reflect(Resource)]
pub struct ModelWarnings(HashSet<String>);

impl ModelWarnings {
    /// The warnings, in no order.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    fn add(&mut self, look: Look, content: &Content, problem: &str) {
        let name = look.model.map_or("?", |it| content.id_text(it));
        let text = printable(&format!("model `{name}`: {problem}"));
        if self.0.insert(text.clone()) {
            warn!("{text}");
        }
    }
}

#[derive(Resource, Default)]
struct AnimationSetCache(HashMap<Look, Arc<AnimationSet>>);

pub(super) fn plugin(app: &mut App) {
    super::register_gltf_types(&mut app.world().resource::<AppTypeRegistry>().write());
    app.init_resource::<ModelWarnings>()
        .init_resource::<AnimationSetCache>()
        .add_observer(finish_import)
        .declare_system(
            client_spec(
                Phase::Logic,
                "presentation.forget_clips",
                "Drops the clips of old content.",
            ),
            |content: Res<Content>, mut animation_sets: ResMut<AnimationSetCache>| {
                if content.is_changed() {
                    animation_sets.0.clear();
                }
            },
        )
        .declare_system(
            client_spec(
                Phase::Animation,
                "presentation.import",
                "Shows glTF models once their files have loaded.",
            )
            .priority(-25)
            .after(BUILD_MODELS)
            .skip_when_empty::<With<PendingGltf>>(),
            spawn_loaded_scenes,
        );
}

fn spawn_loaded_scenes(
    mut commands: Commands,
    mut imports: Query<(Entity, &mut PendingGltf)>,
    (mut files, rigs, gltfs): (GltfFiles, Rigs, Res<Assets<Gltf>>),
    mut warnings: ResMut<ModelWarnings>,
) {
    for (root, mut import) in imports.iter_mut().filter(|it| it.1.files.is_empty()) {
        let Some((mapping, scale)) = &import.rig.fittings.gltf else { continue };
        let place = Transform::from_rotation(mapping.rotation()).with_scale(Vec3::splat(*scale));
        // Request every file before waiting for any. A model with no owner is not animated, so needs no clip files.
        let file = files.get(mapping.file).transpose();
        let clip_files = mapping.clip_files.iter().filter(|_| import.owner.is_some());
        let others: Vec<_> = clip_files.map(|&id| Some((id, files.get(id).transpose()?))).collect();
        let Some((file, others)) = file.zip(others.into_iter().collect::<Option<Vec<_>>>()) else {
            continue;
        };
        let mut warn = |file, problem: &str, why: &str| {
            let text = format!("{} {problem}: {why}", rigs.content.id_text(file));
            warnings.add(import.rig.look, &rigs.content, &text);
        };
        let scene = file.and_then(|file| {
            let scene = gltfs.get(&file).and_then(scene_of);
            Ok((scene.ok_or("it has no scene")?.clone(), file))
        });
        match scene {
            Ok((scene, file)) => {
                commands.spawn((WorldAssetRoot(scene), place, ChildOf(root)));
                let others = others.into_iter().filter_map(|(id, other)| {
                    Some((id, other.map_err(|why| warn(id, "gives no clips", &why)).ok()?))
                });
                import.files = [(mapping.file, file)].into_iter().chain(others).collect();
            }
            Err(why) => {
                warn(mapping.file, "cannot be shown", &why);
                commands.entity(root).remove::<PendingGltf>();
                rigs.show_parts(&mut commands, import.rig.clone(), root, import.owner);
            }
        }
    }
}

fn finish_import(
    ready: On<WorldInstanceReady>,
    mut commands: Commands,
    imports: Query<&PendingGltf>,
    (nodes, mut builder): (Nodes, AnimationSetBuilder),
    (mut warnings, mut animation_sets): (ResMut<ModelWarnings>, ResMut<AnimationSetCache>),
    (gltfs, scenes, content): (Res<Assets<Gltf>>, Res<Assets<WorldAsset>>, Res<Content>),
) {
    let Ok(root) = nodes.parents.get(ready.entity).map(ChildOf::parent) else { return };
    let Ok(PendingGltf { rig, owner, files }) = imports.get(root) else { return };
    commands.entity(root).remove::<PendingGltf>();
    let Some((mapping, _)) = &rig.fittings.gltf else { return };
    let mut find = |name: &String| {
        let found = nodes.named(ready.entity, name);
        if found.is_none() {
            warnings.add(rig.look, &content, &format!("its file has no node `{name}`"));
        }
        found
    };
    let hidden: Vec<_> =
        mapping.hide.iter().filter_map(&mut find).flat_map(|it| nodes.subtree(it)).collect();
    hidden.iter().for_each(|&node| _ = commands.entity(node).insert(Visibility::Hidden));
    let Some(owner) = *owner else { return };

    let mut instance = ModelInstance::new(rig.clone(), root);
    let bones = nodes.bones(ready.entity, files.len() > 1);
    instance.joints = bones.iter().map(|it| (it.entity, it.target)).collect();
    for socket in &rig.fittings.sockets {
        let parent = socket.node.as_ref().and_then(&mut find).unwrap_or(root);
        // An item keeps its own size, whatever unit the file is in.
        let place = Transform::from_scale(nodes.transform_in(parent, root).scale.recip())
            * socket.transform();
        instance.sockets.push(super::Socket { slot: socket.slot, parent, place });
    }
    let legs: Vec<_> =
        mapping.legs.iter().filter_map(find).flat_map(|it| nodes.subtree(it)).collect();

    let drawn = nodes.subtree(ready.entity).filter(|it| !hidden.contains(it));
    let shape = Clickable::new(drawn.filter_map(|it| nodes.bounds(it, root)));

    let animation_set = animation_sets.0.entry(rig.look).or_insert_with(|| {
        let clip_called = |name: &str| {
            let found = files.iter().find_map(|(id, file)| {
                let (file, path) = (gltfs.get(file)?, content.id_text(*id));
                Some((
                    *id,
                    file,
                    builder.clip(clip_of(file, GltfFile::unqualified_clip(path, name))?)?,
                ))
            });
            let whose =
                if mapping.clip_files.is_empty() { "its file has" } else { "its files have" };
            let (id, file, clip) = found.ok_or_else(|| format!("{whose} no clip `{name}`"))?;
            if id == mapping.file {
                return Ok(clip.clone());
            }
            let sources = file.scenes.iter().filter_map(|it| scenes.get(it)).map(|it| &it.world);
            Some(retarget(clip, sources, &bones)).filter(|it| !it.curves().is_empty()).ok_or_else(
                || format!("the clip `{name}` of {} moves none of its bones", content.id_text(id)),
            )
        };
        let clips = mapping.clips.iter().filter_map(|(motion, name)| {
            let clip = clip_called(name).map_err(|why| warnings.add(rig.look, &content, &why));
            Some((motion.as_str(), clip.ok()?))
        });
        let clips: BTreeMap<_, _> = clips.collect();
        let legs = bones.iter().filter(|it| legs.contains(&it.entity)).map(|it| it.target);
        Arc::new(builder.with_file_clips(clips, legs))
    });
    instance.animation_set = Some(animation_set.clone());
    commands.entity(owner).try_insert((instance, shape));
}

fn clip_of<'a>(file: &'a Gltf, name: &str) -> Option<&'a Handle<AnimationClip>> {
    let is_unnamed = |clip| !file.named_animations.values().any(|it| it == clip);
    let mut numbered = file.animations.iter().enumerate();
    file.named_animations.get(name).or_else(|| {
        numbered.find(|it| GltfFile::unnamed_clip(it.0) == name && is_unnamed(it.1)).map(|it| it.1)
    })
}
