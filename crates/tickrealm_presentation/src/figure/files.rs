//! Hands glTF files from the game's media to Bevy's loader, with the files that they refer to.

use std::path::{Path, PathBuf};

use bevy::{
    asset::{AssetPath, RecursiveDependencyLoadState, io::embedded::EmbeddedAssetRegistry},
    ecs::system::SystemParam,
    gltf::GltfLoaderSettings,
    platform::collections::HashMap,
    prelude::*,
};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use tickrealm_art::GltfMapping;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_net::prelude::*;

use crate::client_spec;

const DEEPEST: usize = 256;

/// `Ok(None)` while it is on its way.
pub(super) type Arrival<T> = Result<Option<T>, String>;

#[derive(Resource, Default)]
struct Opened {
    files: HashMap<Id<Media>, Handle<Gltf>>,
    /// The copies that the loader has been given.
    copies: Vec<PathBuf>,
    /// Counts changes of content, since Bevy would take a path that it has seen for the same file.
    edition: u32,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Opened>().declare_system(
        client_spec(
            Phase::Logic,
            "presentation.forget_files",
            "Drops the glTF files of old content.",
        )
        .priority(-1),
        |mut opened: ResMut<Opened>,
         content: Res<Content>,
         registry: Res<EmbeddedAssetRegistry>| {
            if content.is_changed() {
                opened.copies.iter().for_each(|path| _ = registry.remove_asset(path));
                *opened = Opened { edition: opened.edition + 1, ..default() };
            }
        },
    );
}

#[derive(SystemParam)]
pub(super) struct GltfFiles<'w> {
    opened: ResMut<'w, Opened>,
    library: ResMut<'w, MediaLibrary>,
    content: Res<'w, Content>,
    registry: Res<'w, EmbeddedAssetRegistry>,
    server: Res<'w, AssetServer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct References {
    buffers: Vec<Reference>,
    images: Vec<Reference>,
    nodes: Vec<NodeLinks>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodeLinks {
    children: Vec<usize>,
}

#[derive(Deserialize)]
struct Reference {
    uri: Option<String>,
}

impl GltfFiles<'_> {
    pub(super) fn get(&mut self, file: Id<Media>) -> Arrival<Handle<Gltf>> {
        self.content.get::<Media>(file).ok_or("the file is gone")?;
        let Some(handle) = self.opened.files.get(&file) else {
            let handle = self.open(file)?;
            self.opened.files.extend(handle.map(|it| (file, it)));
            return Ok(None);
        };
        match self.server.recursive_dependency_load_state(handle) {
            RecursiveDependencyLoadState::Loaded => Ok(Some(handle.clone())),
            RecursiveDependencyLoadState::Failed(error) => Err(error.to_string()),
            _ => Ok(None),
        }
    }

    fn open(&mut self, file: Id<Media>) -> Arrival<Handle<Gltf>> {
        let Some(bytes) = self.library.get(file, &self.content) else { return Ok(None) };
        let name = self.content.id_text(file);
        let mut files = referred_to(&bytes, name, &self.content)?;
        files.push((file, name.to_owned()));
        // All are asked for before any is waited for.
        let contents: Vec<_> =
            files.iter().map(|it| self.library.get(it.0, &self.content)).collect();
        let Some(contents) = contents.into_iter().collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let folder = format!("tickrealm/{}", self.opened.edition);
        let path = |name: &str| Path::new(&folder).join(name);
        for ((_, name), bytes) in files.iter().zip(contents) {
            self.registry.insert_asset(default(), &path(name), bytes.to_vec());
            self.opened.copies.push(path(name));
        }
        // An exported scene often has both, and its camera would take over the window.
        let loader = self.server.load_builder().with_settings(|it: &mut GltfLoaderSettings| {
            (it.load_cameras, it.load_lights) = (false, false);
        });
        Ok(Some(loader.load(AssetPath::from_path_buf(path(name)).with_source("embedded"))))
    }
}

pub(super) fn scene_of(file: &Gltf) -> Option<&Handle<WorldAsset>> {
    file.default_scene.as_ref().or(file.scenes.first())
}

/// Each must be among the game's media, so that a model can read nothing else on the player's machine.
/// It comes with its path as the model spells it, which may differ from its id in accents.
fn referred_to(
    bytes: &[u8],
    path: &str,
    content: &Content,
) -> Result<Vec<(Id<Media>, String)>, String> {
    // In the binary form, the JSON follows two headers.
    let json = if bytes.starts_with(b"glTF") { bytes.get(20..).unwrap_or_default() } else { bytes };
    let References { buffers, images, nodes } =
        References::deserialize(&mut serde_json::Deserializer::from_slice(json))
            .map_err(|error| format!("it is not glTF: {error}"))?;
    check_trees(&nodes)?;
    let uris = buffers.into_iter().chain(images).filter_map(|it| it.uri);
    let find = |uri: String| {
        let uri = percent_decode_str(&uri).decode_utf8_lossy();
        let name = GltfMapping::resolve(path, &uri);
        content
            .id(&name)
            .map(|file| (file, name))
            .ok_or_else(|| format!("it refers to `{uri}`, which is not in the game's folder"))
    };
    uris.filter(|uri| !uri.starts_with("data:")).map(find).collect()
}

/// Bevy's loader recurses through nodes, and builds one again for each of its parents. So a small file could
/// use up the stack or the memory.
fn check_trees(nodes: &[NodeLinks]) -> Result<(), String> {
    let mut parents: Vec<Option<usize>> = vec![None; nodes.len()];
    for (parent, node) in nodes.iter().enumerate() {
        for &child in &node.children {
            let slot = parents.get_mut(child).ok_or_else(|| format!("it has no node {child}"))?;
            if slot.replace(parent).is_some() {
                return Err(format!("its node {child} has two parents"));
            }
        }
    }
    let is_too_deep = |node: usize| {
        std::iter::successors(parents[node], |&it| parents[it]).nth(DEEPEST).is_some()
    };
    if (0..nodes.len()).any(is_too_deep) {
        return Err(format!("its nodes are nested past the limit of {DEEPEST}"));
    }
    Ok(())
}
