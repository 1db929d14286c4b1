//! Gives objects what they leave to their template or tile.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    path::{Path, PathBuf},
};

use bevy::math::DVec2;

use super::{
    FLIP_BITS, beside,
    document::{Layer, Map, Object, Point, Property, Template, Tileset},
    read, tmx,
};
use crate::{Result, import::about};

/// Each object has a copy of what it inherits, so small files could otherwise fill the memory.
const MOST_BYTES: usize = 128 << 20;

pub(super) struct Inheritance<'a> {
    map: &'a Map,
    path: &'a Path,
    /// By their files, and whether their own tile counts.
    templates: BTreeMap<(PathBuf, bool), Object>,
    bytes: usize,
}

impl<'a> Inheritance<'a> {
    pub(super) fn new(map: &'a Map, path: &'a Path) -> Self {
        Self { map, path, templates: BTreeMap::new(), bytes: 0 }
    }

    pub(super) fn hand_down(&mut self, layers: &mut [Layer]) -> Result {
        for layer in layers {
            self.hand_down(&mut layer.layers)?;
            for object in &mut layer.objects {
                if let Some(source) = object.template.take() {
                    let template = self.template(&source, object.gid.is_none())?;
                    object.follow(template);
                }
                if let Some((tileset, id)) =
                    object.gid.and_then(|gid| self.map.locate(gid & !FLIP_BITS))
                {
                    object.follow_tile(tileset, id);
                }
                self.bytes += object.bytes();
                if self.bytes > MOST_BYTES {
                    let limit = MOST_BYTES >> 20;
                    let trouble = format!("its objects come to over the limit of {limit} MiB");
                    return Err(about(self.path, trouble));
                }
            }
        }
        Ok(())
    }

    fn template(&mut self, source: &Path, with_tile: bool) -> Result<Object> {
        let path = self.path;
        Ok(match self.templates.entry((beside(path, source), with_tile)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                let object = read_template(&new.key().0, with_tile)
                    .map_err(|error| about(path, format!("needs the template {error}")))?;
                new.insert(object).clone()
            }
        })
    }
}

/// A template numbers its tile by a tileset of its own, not by the map's.
fn read_template(path: &Path, with_tile: bool) -> Result<Object> {
    let Template { mut object, tileset } = read(path, "template", tmx::template)?;
    if let (true, Some(gid), Some(mut tileset)) = (with_tile, object.gid, tileset) {
        tileset.complete(path)?;
        object.follow_tile(&tileset, (gid & !FLIP_BITS).saturating_sub(tileset.firstgid));
    }
    Ok(object)
}

impl Object {
    fn follow(&mut self, template: Self) {
        self.name = self.name.take().or(template.name);
        self.class = self.class.take().or(template.class);
        self.width = self.width.or(template.width);
        self.height = self.height.or(template.height);
        self.rotation = self.rotation.or(template.rotation);
        self.anchor = template.anchor;
        self.ellipse |= template.ellipse;
        self.point |= template.point;
        self.polygon = self.polygon.take().or(template.polygon);
        self.polyline = self.polyline.take().or(template.polyline);
        self.properties.extend(template.properties);
    }

    fn follow_tile(&mut self, tileset: &Tileset, id: u32) {
        self.anchor = match tileset.objectalignment.as_str() {
            "topleft" => DVec2::new(0.0, 0.0),
            "top" => DVec2::new(0.5, 0.0),
            "topright" => DVec2::new(1.0, 0.0),
            "left" => DVec2::new(0.0, 0.5),
            "center" => DVec2::new(0.5, 0.5),
            "right" => DVec2::new(1.0, 0.5),
            "bottom" => DVec2::new(0.5, 1.0),
            "bottomright" => DVec2::new(1.0, 1.0),
            _ => DVec2::new(0.0, 1.0),
        };
        self.width = self.width.filter(|&it| it != 0.0).or(Some(f64::from(tileset.tilewidth)));
        self.height = self.height.filter(|&it| it != 0.0).or(Some(f64::from(tileset.tileheight)));
        if let Some(tile) = tileset.info(id) {
            self.class.take_if(|it| it.is_empty());
            self.class.get_or_insert_with(|| tile.class.clone());
            self.properties.extend_from_slice(&tile.properties);
        }
    }

    /// Roughly what it takes of the heap.
    fn bytes(&self) -> usize {
        let texts = self.name.iter().chain(&self.class).map(String::len);
        let lines = self.polygon.iter().chain(&self.polyline);
        let property =
            |it: &Property| size_of::<Property>() + it.name.len() + it.value.to_string().len();
        let points = lines.map(|it| it.len() * size_of::<Point>());
        texts.chain(points).chain(self.properties.iter().map(property)).sum()
    }
}
