//! A game's folder, for tools that change its files.

#[cfg(not(target_family = "wasm"))]
mod save;
pub(crate) mod staged;

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use bevy::prelude::*;

#[cfg(not(target_family = "wasm"))]
pub use self::save::{FileChange, SaveError};
use crate::{
    ContentError, ContentSource, extending,
    load::load_source,
    media::MAX_MEDIA_BYTES,
    schema::Schema,
    source::{FileType, read_bounded},
};

/// A file's length and its time of change.
pub type FileStamp = Option<(u64, SystemTime)>;

/// The folder that a server's content comes from. Paths count from it, with `/` between names.
#[derive(Clone)]
pub struct ContentFolder {
    root: PathBuf,
    source: ContentSource,
    schema: Arc<Schema>,
}

impl ContentFolder {
    /// The hidden folder, inside a game's, in which tools keep unfinished work.
    pub const WORK: &str = ".editor";

    /// That of the [`ContentSource`] of `world`, if it has one.
    pub fn of(world: &World) -> Option<Self> {
        let source = world.resource::<ContentSource>().clone();
        let schema = Arc::new(world.resource::<Schema>().clone());
        Some(Self { root: source.folder.clone()?, source, schema })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.root
    }

    /// The files that are content.
    pub fn list(&self) -> BTreeMap<String, FileStamp> {
        let files = self.source.on_disk(&self.schema, &mut Vec::new());
        let entry = |it: &crate::source::DiskFile| {
            let names =
                it.path.strip_prefix(&self.root).ok()?.iter().map(|it| it.to_string_lossy());
            Some((names.collect::<Vec<_>>().join("/"), it.stamp()))
        };
        files.iter().filter_map(entry).collect()
    }

    /// The bytes of one of them.
    pub fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let real = staged::replacement(&self.root, Path::new(path));
        read_bounded(&real.unwrap_or_else(|| self.root.join(path)), MAX_MEDIA_BYTES)
    }

    /// The path and text of the game's RON that is not in the folder, with what overrules the rest first: files held in
    /// memory, the game that it extends, and plugins' standard content.
    pub fn fixed_texts(&self) -> Vec<(String, String)> {
        let mut own = self.source.read_own(&self.schema, &mut Vec::new()).files;
        let base = extending::take_base(&mut own, &self.source.bases, &mut Vec::new());
        let texts = |prefix: String, source: ContentSource| {
            let files = source.read_own(&self.schema, &mut Vec::new()).files.into_iter();
            files
                .filter(|it| it.file_type == FileType::Definitions)
                .map(move |it| (prefix.clone() + &it.path, it.text))
        };
        let inherited =
            base.into_iter().flat_map(|(name, source)| texts(format!("{name}/"), source()));
        texts(String::new(), self.source_with([]))
            .chain(inherited)
            .chain(self.schema.standard.clone())
            .collect()
    }

    /// The same game, with `files` in place of the folder.
    pub fn source_with(
        &self,
        files: impl IntoIterator<Item = (String, Arc<[u8]>)>,
    ) -> ContentSource {
        let files = files.into_iter().chain(self.source.files.clone()).collect();
        ContentSource { folder: None, is_watched: false, files, bases: self.source.bases.clone() }
    }

    /// Loads `source` with the game's plugins, and changes nothing.
    pub fn try_load(&self, source: &ContentSource) -> Result<(), Vec<ContentError>> {
        load_source(source, self.schema.clone(), default()).map(drop)
    }
}
