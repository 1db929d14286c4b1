//! Hands glTF files from the game's media to Bevy's loader, with the files that they refer to.

use std::path::Path;

use bevy::{
    asset::{AssetPath, RecursiveDependencyLoadState, io::embedded::EmbeddedAssetRegistry},
    ecs::system::SystemParam,
    platform::collections::HashMap,
    prelude::*,
};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_net::prelude::*;

/// `Ok(None)` while it is on its way.
pub(super) type Arrival<T> = Result<Option<T>, String>;

/// By the hash of the file.
#[derive(Resource, Default)]
pub(super) struct Opened(HashMap<u64, Handle<Gltf>>);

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
}

#[derive(Deserialize)]
struct Reference {
    uri: Option<String>,
}

impl GltfFiles<'_> {
    pub(super) fn get(&mut self, file: Id<Media>) -> Arrival<Handle<Gltf>> {
        let hash = self.content.get::<Media>(file).ok_or("the file is gone")?.hash;
        let Some(handle) = self.opened.0.get(&hash) else {
            let handle = self.open(file, hash)?;
            self.opened.0.extend(handle.map(|it| (hash, it)));
            return Ok(None);
        };
        match self.server.recursive_dependency_load_state(handle) {
            RecursiveDependencyLoadState::Loaded => Ok(Some(handle.clone())),
            RecursiveDependencyLoadState::Failed(error) => Err(error.to_string()),
            _ => Ok(None),
        }
    }

    fn open(&mut self, file: Id<Media>, hash: u64) -> Arrival<Handle<Gltf>> {
        let Some(bytes) = self.library.get(file, &self.content) else { return Ok(None) };
        let mut files = referred_to(&bytes, self.content.id_text(file), &self.content)?;
        files.push(file);
        // All are asked for before any is waited for.
        let contents: Vec<_> =
            files.iter().map(|&it| self.library.get(it, &self.content)).collect();
        let Some(contents) = contents.into_iter().collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let path =
            |file| Path::new(&format!("tickrealm/{hash:x}")).join(self.content.id_text(file));
        for (&file, bytes) in files.iter().zip(contents) {
            self.registry.insert_asset(default(), &path(file), bytes.to_vec());
        }
        Ok(Some(self.server.load(AssetPath::from_path_buf(path(file)).with_source("embedded"))))
    }
}

pub(super) fn scene_of(file: &Gltf) -> Option<&Handle<WorldAsset>> {
    file.default_scene.as_ref().or(file.scenes.first())
}

/// Each must be among the game's media, so that a model can read nothing else on the player's machine.
fn referred_to(bytes: &[u8], path: &str, content: &Content) -> Result<Vec<Id<Media>>, String> {
    // In the binary form, the JSON follows two headers.
    let json = if bytes.starts_with(b"glTF") { bytes.get(20..).unwrap_or_default() } else { bytes };
    let References { buffers, images } =
        References::deserialize(&mut serde_json::Deserializer::from_slice(json))
            .map_err(|error| format!("it is not glTF: {error}"))?;
    let uris = buffers.into_iter().chain(images).filter_map(|it| it.uri);
    let find = |uri: String| {
        let uri = percent_decode_str(&uri).decode_utf8_lossy();
        let mut names: Vec<_> = path.split('/').collect();
        names.pop();
        for name in uri.split('/').filter(|&name| name != ".") {
            if name != ".." || names.pop().is_none() {
                names.push(name);
            }
        }
        content
            .id(&names.join("/"))
            .ok_or_else(|| format!("it refers to `{uri}`, which is not in the game's folder"))
    };
    uris.filter(|uri| !uri.starts_with("data:")).map(find).collect()
}
