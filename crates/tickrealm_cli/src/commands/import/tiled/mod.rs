//! Reads Tiled's files. The types follow its JSON, and its XML is read into the same ones.
//!
//! The `tiled` crate is not used: it reads no JSON, no XML layer data and no tileset that lacks a
//! `tilecount`, and it unpacks layers with no limit.

mod cells;
mod document;
mod graphic;
mod inherit;
mod project;
mod tmx;
mod world;
mod xml;

use std::path::{Path, PathBuf};

use bevy::math::DVec2;
use serde::de::DeserializeOwned;

pub(super) use self::{
    document::{Layer, Map, Object, Property, TileInfo, Tileset, normalize_name, property},
    graphic::Graphic,
    project::Project,
    world::read_world,
};
use self::{graphic::FLIP_BITS, inherit::Inheritance, xml::Element};
use super::{file_error, read_text};
use crate::commands::Result;

const MAX_TILESETS: usize = 256;

/// Reads XML or JSON, whatever the file is called.
fn read<T: DeserializeOwned>(
    path: &Path,
    root: &str,
    from_xml: fn(&Element) -> Result<T>,
) -> Result<T> {
    let text = read_text(path)?;
    let read = match text.trim_start().chars().next() {
        Some('<') => Element::parse(&text, root).and_then(|it| from_xml(&it)),
        Some('{') => serde_json::from_str(&text).map_err(Into::into),
        _ => Err(format!("is not a Tiled {root}, which is XML or JSON").into()),
    };
    read.map_err(|error| file_error(path, error))
}

impl Map {
    /// Reads a map with its tilesets and templates, and the defaults of its classes.
    pub(super) fn read(path: &Path, project: &Project) -> Result<Self> {
        let mut map: Self = read(path, "map", tmx::map)?;
        let problem = match map.orientation.as_str() {
            "" => Some("is not a Tiled map: it has no `orientation`".to_owned()),
            "orthogonal" if map.tilewidth.min(map.tileheight) == 0 => {
                Some("its `tilewidth` and `tileheight` must be at least 1".to_owned())
            }
            "orthogonal" => (map.tilesets.len() > MAX_TILESETS)
                .then(|| format!("has more than the limit of {MAX_TILESETS} tilesets")),
            other => Some(format!(
                "its grid is {other}, and only a square (orthogonal) grid can be imported"
            )),
        };
        if let Some(problem) = problem {
            return Err(file_error(path, problem));
        }
        for tileset in &mut map.tilesets {
            tileset.resolve(path)?;
        }
        map.tilesets.sort_by_key(|it| it.firstgid);
        Inheritance::new(path, project).apply(&mut map)?;
        Ok(map)
    }

    /// In pixels.
    pub(super) fn tile_size(&self) -> DVec2 {
        DVec2::new(self.tilewidth.into(), self.tileheight.into())
    }

    /// The tileset of a tile, and its number there.
    pub(super) fn locate(&self, gid: u32) -> Option<(&Tileset, u32)> {
        let gid = gid & !FLIP_BITS;
        let after = self.tilesets.partition_point(|it| it.firstgid <= gid);
        let tileset = &self.tilesets[after.checked_sub(1)?];
        Some((tileset, gid - tileset.firstgid))
    }

    pub(super) fn info(&self, gid: u32) -> Option<&TileInfo> {
        let (tileset, id) = self.locate(gid)?;
        tileset.info(id)
    }
}

impl Tileset {
    /// Reads the tileset's external file if it has one, and resolves its image paths. `owner` is the file that uses it.
    fn resolve(&mut self, owner: &Path) -> Result {
        let mut home = owner.to_owned();
        if let Some(source) = &self.source {
            home = resolve_relative(owner, source);
            let outside = read(&home, "tileset", tmx::tileset)
                .map_err(|error| file_error(owner, format!("needs the tileset {error}")))?;
            *self = Self { firstgid: self.firstgid, ..outside };
        }
        self.tiles.sort_by_key(|it| it.id);
        let images = self.tiles.iter_mut().map(|it| &mut it.image);
        for image in images.chain([&mut self.image]).flatten() {
            *image = resolve_relative(&home, image);
        }
        Ok(())
    }

    fn info(&self, id: u32) -> Option<&TileInfo> {
        self.tiles.get(self.tiles.binary_search_by_key(&id, |it| it.id).ok()?)
    }
}

fn resolve_relative(file: &Path, relative: &Path) -> PathBuf {
    file.with_file_name("").join(relative.to_string_lossy().replace('\\', "/"))
}
