//! Fills in what objects, layers and tiles inherit from their template, tile or class.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    path::{Path, PathBuf},
};

use bevy::math::DVec2;

use super::{
    FLIP_BITS,
    document::{Layer, Map, Object, Point, Property, Template, Tileset},
    project::Project,
    read, resolve_relative, tmx,
};
use crate::commands::{Result, import::file_error};

/// Inherited data is copied into each object, so without a limit a small file could fill the memory.
const MAX_BYTES: usize = 128 << 20;

pub(super) struct Inheritance<'a> {
    path: &'a Path,
    project: &'a Project,
    /// Templates already read, keyed by their file and by whether the template's own tile is used.
    templates: BTreeMap<(PathBuf, bool), Object>,
    bytes: usize,
}

impl<'a> Inheritance<'a> {
    pub(super) fn new(path: &'a Path, project: &'a Project) -> Self {
        Self { path, project, templates: BTreeMap::new(), bytes: 0 }
    }

    pub(super) fn apply(mut self, map: &mut Map) -> Result {
        let mut layers = std::mem::take(&mut map.layers);
        self.apply_to_layers(&mut layers, map)?;
        map.layers = layers;
        // Tiles go last, since an object's own class takes priority over that of its tile.
        for tile in map.tilesets.iter_mut().flat_map(|it| &mut it.tiles) {
            self.inherit_class(&mut tile.properties, &tile.class, &["tile"])?;
        }
        Ok(())
    }

    fn apply_to_layers(&mut self, layers: &mut [Layer], map: &Map) -> Result {
        for layer in layers {
            self.apply_to_layers(&mut layer.layers, map)?;
            self.inherit_class(&mut layer.properties, &layer.class, &["layer"])?;
            for object in &mut layer.objects {
                if let Some(source) = object.template.take() {
                    object.inherit_template(self.template(
                        &source,
                        object.gid.is_none(),
                        map.tile_size(),
                    )?);
                }
                if let Some((gid, (tileset, id))) =
                    object.gid.and_then(|it| Some((it, map.locate(it)?)))
                {
                    object.inherit_tile(tileset, (id, gid), map.tile_size());
                }
                self.bytes += object.bytes();
                let class = object.class.as_deref().unwrap_or_default();
                let uses: &[_] =
                    if object.graphic.is_some() { &["object", "tile"] } else { &["object"] };
                self.inherit_class(&mut object.properties, class, uses)?;
            }
        }
        Ok(())
    }

    fn inherit_class(
        &mut self,
        properties: &mut Vec<Property>,
        class: &str,
        uses: &[&str],
    ) -> Result {
        self.project
            .add_class_defaults(properties, class, uses)
            .map_err(|error| file_error(self.path, error))?;
        self.bytes += properties.iter().map(Property::bytes).sum::<usize>();
        if self.bytes > MAX_BYTES {
            let limit = MAX_BYTES >> 20;
            let problem =
                format!("its objects and properties come to over the limit of {limit} MiB");
            return Err(file_error(self.path, problem));
        }
        Ok(())
    }

    fn template(&mut self, source: &Path, with_tile: bool, grid: DVec2) -> Result<Object> {
        let path = self.path;
        Ok(match self.templates.entry((resolve_relative(path, source), with_tile)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                let object = read_template(&new.key().0, with_tile, grid)
                    .map_err(|error| file_error(path, format!("needs the template {error}")))?;
                new.insert(object).clone()
            }
        })
    }
}

/// A template numbers its tile by a tileset of its own, not by the map's.
fn read_template(path: &Path, with_tile: bool, grid: DVec2) -> Result<Object> {
    let Template { mut object, tileset } = read(path, "template", tmx::template)?;
    if let (true, Some(gid), Some(mut tileset)) = (with_tile, object.gid, tileset) {
        tileset.resolve(path)?;
        let id = (gid & !FLIP_BITS).saturating_sub(tileset.firstgid);
        object.inherit_tile(&tileset, (id, gid), grid);
    }
    Ok(object)
}

impl Object {
    fn inherit_template(&mut self, template: Self) {
        self.name = self.name.take().or(template.name);
        self.class = self.class.take().or(template.class);
        self.width = self.width.or(template.width);
        self.height = self.height.or(template.height);
        self.rotation = self.rotation.or(template.rotation);
        self.anchor = template.anchor;
        self.graphic = template.graphic;
        self.capsule |= template.capsule;
        self.ellipse |= template.ellipse;
        self.point |= template.point;
        self.polygon = self.polygon.take().or(template.polygon);
        self.polyline = self.polyline.take().or(template.polyline);
        self.properties.extend(template.properties);
    }

    fn inherit_tile(&mut self, tileset: &Tileset, (id, gid): (u32, u32), grid: DVec2) {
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
        let graphic = tileset.graphic(id, gid, grid);
        self.width = self.width.filter(|&it| it != 0.0).or(Some(graphic.size.x));
        self.height = self.height.filter(|&it| it != 0.0).or(Some(graphic.size.y));
        self.graphic = Some(graphic);
        if let Some(tile) = tileset.info(id) {
            self.class.take_if(|it| it.is_empty());
            self.class.get_or_insert_with(|| tile.class.clone());
            self.properties.extend_from_slice(&tile.properties);
        }
    }

    /// Its approximate heap size, not counting its properties.
    fn bytes(&self) -> usize {
        let texts = self.name.iter().chain(&self.class).map(String::len);
        let lines = self.polygon.iter().chain(&self.polyline);
        texts.chain(lines.map(|it| it.len() * size_of::<Point>())).sum()
    }
}
