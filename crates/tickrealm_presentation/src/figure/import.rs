//! Shows models from glTF files.

use std::sync::Arc;

use bevy::{
    animation::AnimationTargetId,
    camera::primitives::Aabb,
    ecs::system::SystemParam,
    math::bounding::Aabb3d,
    platform::collections::{HashMap, HashSet},
    prelude::*,
    world_serialization::WorldInstanceReady,
};
use tickrealm_art::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;

use super::{
    DRESS, Figure, Rig, Rigs,
    files::{GltfFiles, scene_of},
};
use crate::{
    animation::{Repertoire, Studio},
    client_spec,
};

/// On the root of a model whose file is not yet shown.
#[derive(Component)]
pub(crate) struct Import {
    rig: Arc<Rig>,
    owner: Option<Entity>,
    /// Once its scene has been asked for.
    file: Option<Handle<Gltf>>,
}

impl Import {
    pub(super) fn new(rig: Arc<Rig>, owner: Option<Entity>) -> Self {
        Self { rig, owner, file: None }
    }
}

/// On a client, what has been wrong with models. Each is also logged, once.
#[derive(Resource, Debug, Default)]
pub struct ModelWarnings(HashSet<String>);

impl ModelWarnings {
    /// The warnings, in no order.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    fn add(&mut self, look: Look, content: &Content, trouble: &str) {
        let name = look.model.map_or("?", |it| content.id_text(it));
        let text = printable(&format!("model `{name}`: {trouble}"));
        if self.0.insert(text.clone()) {
            warn!("{text}");
        }
    }
}

#[derive(Resource, Default)]
struct Repertoires(HashMap<Look, Arc<Repertoire>>);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<ModelWarnings>()
        .init_resource::<Repertoires>()
        .add_observer(fit)
        .declare_system(
            client_spec(
                Phase::Logic,
                "presentation.forget_clips",
                "Drops the clips of old content.",
            ),
            |content: Res<Content>, mut repertoires: ResMut<Repertoires>| {
                if content.is_changed() {
                    repertoires.0.clear();
                }
            },
        )
        .declare_system(
            client_spec(
                Phase::Animation,
                "presentation.import",
                "Shows glTF models once their files have come.",
            )
            .priority(-25)
            .after(DRESS)
            .skip_when_empty::<With<Import>>(),
            show_arrivals,
        );
}

fn show_arrivals(
    mut commands: Commands,
    mut imports: Query<(Entity, &mut Import)>,
    (mut files, rigs, gltfs): (GltfFiles, Rigs, Res<Assets<Gltf>>),
    mut warnings: ResMut<ModelWarnings>,
) {
    for (root, mut import) in imports.iter_mut().filter(|it| it.1.file.is_none()) {
        let Some((mapping, scale)) = &import.rig.fittings.gltf else { continue };
        let place = Transform::from_rotation(mapping.rotation()).with_scale(Vec3::splat(*scale));
        let Some(file) = files.get(mapping.file).transpose() else { continue };
        let scene = file.and_then(|file| {
            let scene = gltfs.get(&file).and_then(scene_of);
            Ok((scene.ok_or("it has no scene")?.clone(), file))
        });
        match scene {
            Ok((scene, file)) => {
                commands.spawn((WorldAssetRoot(scene), place, ChildOf(root)));
                import.file = Some(file);
            }
            Err(why) => {
                let path = rigs.content.id_text(mapping.file);
                warnings.add(
                    import.rig.look,
                    &rigs.content,
                    &format!("{path} cannot be shown: {why}"),
                );
                commands.entity(root).remove::<Import>();
                rigs.show_parts(&mut commands, import.rig.clone(), root, import.owner);
            }
        }
    }
}

#[derive(SystemParam)]
struct Nodes<'w, 's> {
    children: Query<'w, 's, &'static Children>,
    parents: Query<'w, 's, &'static ChildOf>,
    names: Query<'w, 's, &'static Name>,
    transforms: Query<'w, 's, &'static Transform>,
    targets: Query<'w, 's, (Entity, &'static AnimationTargetId)>,
    boxes: Query<'w, 's, (Entity, &'static Aabb)>,
}

impl Nodes<'_, '_> {
    fn tree(&self, top: Entity) -> impl Iterator<Item = Entity> {
        std::iter::once(top).chain(self.children.iter_descendants(top))
    }

    /// Where `node` is in the space of `root`.
    fn place(&self, node: Entity, root: Entity) -> Transform {
        let line = std::iter::once(node).chain(self.parents.iter_ancestors(node));
        let steps = self.transforms.iter_many(line.take_while(|&it| it != root));
        steps.fold(Transform::IDENTITY, |inner, &outer| outer * inner)
    }
}

fn fit(
    ready: On<WorldInstanceReady>,
    mut commands: Commands,
    imports: Query<&Import>,
    (nodes, mut studio): (Nodes, Studio),
    (mut warnings, mut repertoires): (ResMut<ModelWarnings>, ResMut<Repertoires>),
    (gltfs, content): (Res<Assets<Gltf>>, Res<Content>),
) {
    let Ok(root) = nodes.parents.get(ready.entity).map(ChildOf::parent) else { return };
    let Ok(Import { rig, owner, file: Some(file) }) = imports.get(root) else { return };
    commands.entity(root).remove::<Import>();
    let Some(((mapping, _), gltf)) = rig.fittings.gltf.as_ref().zip(gltfs.get(file)) else {
        return;
    };
    let mut find = |name: &String| {
        let found = nodes
            .tree(ready.entity)
            .find(|&it| nodes.names.get(it).is_ok_and(|it| it.as_str() == name));
        if found.is_none() {
            warnings.add(rig.look, &content, &format!("its file has no node `{name}`"));
        }
        found
    };
    let hidden: Vec<_> =
        mapping.hide.iter().filter_map(&mut find).flat_map(|it| nodes.tree(it)).collect();
    hidden.iter().for_each(|&node| _ = commands.entity(node).insert(Visibility::Hidden));
    let Some(owner) = *owner else { return };

    let mut figure = Figure::new(rig.clone(), root);
    figure.joints =
        nodes.targets.iter_many(nodes.tree(ready.entity)).map(|(node, &id)| (node, id)).collect();
    for socket in &rig.fittings.sockets {
        let parent = socket.node.as_ref().and_then(&mut find).unwrap_or(root);
        // An item keeps its own size, whatever unit the file is in.
        let place =
            Transform::from_scale(nodes.place(parent, root).scale.recip()) * socket.transform();
        figure.sockets.push((
            socket.slot,
            commands.spawn((place, Visibility::default(), ChildOf(parent))).id(),
        ));
    }
    let legs: Vec<_> = mapping.legs.iter().filter_map(find).flat_map(|it| nodes.tree(it)).collect();

    let drawn =
        nodes.boxes.iter_many(nodes.tree(ready.entity)).filter(|it| !hidden.contains(&it.0));
    let boxes = drawn.map(|(node, Aabb { center, half_extents })| {
        let place = nodes.place(node, root);
        let corners = (0..8).map(|at| {
            Vec3::select(BVec3::new(at & 1 > 0, at & 2 > 0, at & 4 > 0), Vec3::ONE, -Vec3::ONE)
        });
        Aabb3d::from_point_cloud(
            Isometry3d::IDENTITY,
            corners.map(|it| place * (Vec3::from(*center) + it * Vec3::from(*half_extents))),
        )
    });
    let shape = Clickable::new(boxes);

    let repertoire = repertoires.0.entry(rig.look).or_insert_with(|| {
        let clips = mapping.clips.iter().filter_map(|(motion, name)| {
            let clip = gltf.named_animations.get(name.as_str());
            if clip.is_none() {
                warnings.add(rig.look, &content, &format!("its file has no clip `{name}`"));
            }
            Some((motion.as_str(), clip?))
        });
        Arc::new(studio.adapt(clips, nodes.targets.iter_many(legs).map(|it| *it.1)))
    });
    figure.repertoire = Some(repertoire.clone());
    commands.entity(owner).try_insert((figure, shape));
}
