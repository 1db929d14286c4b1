//! Reads Tiled's files. The types follow its JSON, and its XML is read into the same ones.
//!
//! The `tiled` crate is not used: it reads no JSON, no XML layer data and no tileset that lacks a
//! `tilecount`, and it unpacks layers with no limit.

mod cells;
mod document;
mod tmx;
mod xml;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::de::DeserializeOwned;

pub(super) use self::{
    cells::FLIP_BITS,
    document::{Layer, Map, Object, Property, Tileset, folded, property},
};
use self::{document::TileInfo, xml::Element};
use super::{about, read_text};
use crate::Result;

const MOST_TILESETS: usize = 256;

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
    read.map_err(|error| about(path, error))
}

impl Map {
    /// Reads a map with its tilesets and templates.
    pub(super) fn read(path: &Path) -> Result<Self> {
        let mut map: Self = read(path, "map", tmx::map)?;
        let trouble = match map.orientation.as_str() {
            "" => Some("is not a Tiled map: it has no `orientation`".to_owned()),
            "orthogonal" if map.tilewidth.min(map.tileheight) == 0 => {
                Some("its `tilewidth` and `tileheight` must be at least 1".to_owned())
            }
            "orthogonal" => (map.tilesets.len() > MOST_TILESETS)
                .then(|| format!("has more than the limit of {MOST_TILESETS} tilesets")),
            other => Some(format!(
                "its grid is {other}, and only a square (orthogonal) grid can be imported"
            )),
        };
        if let Some(trouble) = trouble {
            return Err(about(path, trouble));
        }
        for tileset in &mut map.tilesets {
            let mut home = path.to_owned();
            if let Some(source) = &tileset.source {
                home = beside(path, source);
                let outside = read(&home, "tileset", tmx::tileset)
                    .map_err(|error| about(path, format!("needs the tileset {error}")))?;
                *tileset = Tileset { firstgid: tileset.firstgid, ..outside };
            }
            tileset.tiles.sort_by_key(|it| it.id);
            let images = tileset.tiles.iter_mut().map(|it| &mut it.image);
            for image in images.chain([&mut tileset.image]).flatten() {
                *image = beside(&home, image);
            }
        }
        map.tilesets.sort_by_key(|it| it.firstgid);
        let mut layers = std::mem::take(&mut map.layers);
        map.inherit(&mut layers, path, &mut BTreeMap::new())?;
        Ok(Self { layers, ..map })
    }

    /// The tileset of a tile, and its number there.
    pub(super) fn locate(&self, gid: u32) -> Option<(&Tileset, u32)> {
        let after = self.tilesets.partition_point(|it| it.firstgid <= gid);
        let tileset = &self.tilesets[after.checked_sub(1)?];
        Some((tileset, gid - tileset.firstgid))
    }

    pub(super) fn info(&self, gid: u32) -> Option<&TileInfo> {
        let (tileset, id) = self.locate(gid)?;
        tileset.tiles.get(tileset.tiles.binary_search_by_key(&id, |it| it.id).ok()?)
    }

    /// Gives objects what they leave to their tile or template.
    fn inherit(
        &self,
        layers: &mut [Layer],
        path: &Path,
        templates: &mut BTreeMap<PathBuf, Object>,
    ) -> Result {
        for layer in layers {
            self.inherit(&mut layer.layers, path, templates)?;
            for object in &mut layer.objects {
                if let Some(source) = object.template.take() {
                    if !templates.contains_key(&source) {
                        let template = read(&beside(path, &source), "template", tmx::template)
                            .map_err(|error| about(path, format!("needs the template {error}")))?;
                        templates.insert(source.clone(), template.object);
                    }
                    object.follow(templates[&source].clone());
                }
                if let Some(tile) = object.gid.and_then(|gid| self.info(gid & !FLIP_BITS)) {
                    object.class.take_if(|it| it.is_empty());
                    object.class.get_or_insert_with(|| tile.class.clone());
                    object.properties.extend_from_slice(&tile.properties);
                }
            }
        }
        Ok(())
    }
}

impl Object {
    fn follow(&mut self, template: Self) {
        self.name = self.name.take().or(template.name);
        self.class = self.class.take().or(template.class);
        self.width = self.width.or(template.width);
        self.height = self.height.or(template.height);
        self.rotation = self.rotation.or(template.rotation);
        // A template numbers its tiles in its own way, so all that is kept is that it is a tile.
        self.gid = self.gid.or(template.gid.map(|_| 0));
        self.ellipse |= template.ellipse;
        self.point |= template.point;
        self.polygon = self.polygon.take().or(template.polygon);
        self.polyline = self.polyline.take().or(template.polyline);
        self.properties.extend(template.properties);
    }
}

fn beside(file: &Path, relative: &Path) -> PathBuf {
    file.with_file_name("").join(relative.to_string_lossy().replace('\\', "/"))
}
