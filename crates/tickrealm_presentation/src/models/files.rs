//! Hands glTF files from the game's media to Bevy's loader, with the files that they refer to.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use bevy::{
    asset::{AssetPath, RecursiveDependencyLoadState, io::embedded::EmbeddedAssetRegistry},
    ecs::system::SystemParam,
    gltf::GltfLoaderSettings,
    platform::collections::HashMap,
    prelude::*,
};
use tickrealm_art::{GltfFile, GltfMapping};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_net::prelude::*;

use crate::client_spec;

/// `Ok(None)` while it is still loading.
pub(super) type LoadResult<T> = Result<Option<T>, String>;

#[derive(Resource, Default)]
struct OpenedFiles {
    /// Each file's handle, or the reason that it was refused.
    files: HashMap<Id<Media>, Result<Handle<Gltf>, String>>,
    /// Parsed files that are waiting for the files they refer to.
    waiting: HashMap<Id<Media>, GltfFile>,
    /// The paths of the in-memory copies that were given to Bevy's loader.
    copies: Vec<PathBuf>,
    /// Counts content changes and is part of each path, because Bevy would reuse the asset of a path it has seen.
    generation: u32,
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<OpenedFiles>().declare_system(
        client_spec(
            Phase::Logic,
            "presentation.forget_files",
            "Drops the glTF files of old content.",
        )
        .priority(-1),
        |mut opened: ResMut<OpenedFiles>,
         content: Res<Content>,
         registry: Res<EmbeddedAssetRegistry>| {
            if content.is_changed() {
                opened.copies.iter().for_each(|path| _ = registry.remove_asset(path));
                *opened = OpenedFiles { generation: opened.generation + 1, ..default() };
            }
        },
    );
}

#[derive(SystemParam)]
pub(super) struct GltfFiles<'w> {
    opened: ResMut<'w, OpenedFiles>,
    library: ResMut<'w, MediaLibrary>,
    content: Res<'w, Content>,
    registry: Res<'w, EmbeddedAssetRegistry>,
    server: Res<'w, AssetServer>,
}

impl GltfFiles<'_> {
    pub(super) fn get(&mut self, file: Id<Media>) -> LoadResult<Handle<Gltf>> {
        self.content.get::<Media>(file).ok_or("the file is gone")?;
        let Some(opened) = self.opened.files.get(&file) else {
            let opened = self.open(file).map_err(|why| format!("it {why}")).transpose();
            self.opened.files.extend(opened.map(|it| (file, it)));
            return Ok(None);
        };
        let handle = opened.as_ref().map_err(String::clone)?;
        match self.server.recursive_dependency_load_state(handle) {
            RecursiveDependencyLoadState::Loaded => Ok(Some(handle.clone())),
            RecursiveDependencyLoadState::Failed(error) => Err(error.to_string()),
            _ => Ok(None),
        }
    }

    fn open(&mut self, file: Id<Media>) -> LoadResult<Handle<Gltf>> {
        let Some(bytes) = self.library.get(file, &self.content) else { return Ok(None) };
        let name = self.content.id_text(file);
        let parsed = match self.opened.waiting.remove(&file) {
            Some(parsed) => parsed,
            None => GltfFile::parse(&bytes)?,
        };
        let mut needed = Vec::new();
        for relative in parsed.references() {
            // Each must be among the game's media, so that a model can read nothing else on the player's
            // machine. Its path is as the model spells it, which may differ from its id in accents.
            let path = GltfMapping::resolve(name, relative);
            let Some(id) = self.content.id::<Media>(&path) else {
                return Err(format!("refers to `{relative}`, which is not in the game's folder"));
            };
            // Request every file before waiting for any.
            needed.push(self.library.get(id, &self.content).map(|contents| (path, contents)));
        }
        let arrived: Option<HashMap<String, Arc<[u8]>>> = needed.into_iter().collect();
        let Some(mut files) = arrived else {
            self.opened.waiting.insert(file, parsed);
            return Ok(None);
        };
        parsed.check_data(|relative| {
            files.get(&GltfMapping::resolve(name, relative)).map(|it| &it[..])
        })?;
        files.insert(name.to_owned(), bytes);

        let folder = format!("tickrealm/{}", self.opened.generation);
        let path = |name: &str| Path::new(&folder).join(name);
        for (name, bytes) in &files {
            self.registry.insert_asset(default(), &path(name), bytes.to_vec());
            self.opened.copies.push(path(name));
        }
        // An exported scene often has cameras and lights, and its camera would take over the window.
        let loader = self.server.load_builder().with_settings(|it: &mut GltfLoaderSettings| {
            (it.load_cameras, it.load_lights) = (false, false);
        });
        Ok(Some(loader.load(AssetPath::from_path_buf(path(name)).with_source("embedded"))))
    }
}

pub(super) fn scene_of(file: &Gltf) -> Option<&Handle<WorldAsset>> {
    file.default_scene.as_ref().or(file.scenes.first())
}
