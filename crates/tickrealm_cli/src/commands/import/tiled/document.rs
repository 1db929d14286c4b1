//! What Tiled's files hold, under the names that its JSON gives.

use std::{path::PathBuf, rc::Rc};

use bevy::math::{DAffine2, DVec2};
use serde::{Deserialize, Deserializer, de::IgnoredAny};
use serde_json::{Value, value::RawValue};

use super::graphic::Graphic;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Map {
    pub(super) orientation: String,
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) tilewidth: u32,
    pub(crate) tileheight: u32,
    pub(crate) infinite: bool,
    pub(crate) layers: Vec<Layer>,
    /// Sorted by `firstgid`.
    pub(crate) tilesets: Vec<Tileset>,
    pub(crate) properties: Vec<Property>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Layer {
    #[serde(rename = "type")]
    pub(crate) kind: String,
    pub(crate) name: String,
    pub(crate) class: String,
    pub(crate) visible: Option<bool>,
    pub(crate) opacity: Option<f32>,
    pub(crate) offsetx: f64,
    pub(crate) offsety: f64,
    pub(crate) tintcolor: String,
    pub(crate) parallaxx: Option<f64>,
    pub(crate) parallaxy: Option<f64>,
    /// How it is blended.
    pub(crate) mode: String,
    pub(super) width: u32,
    pub(super) height: u32,
    pub(super) encoding: String,
    pub(super) compression: String,
    pub(super) data: Option<Data>,
    pub(super) chunks: Vec<Chunk>,
    pub(crate) layers: Vec<Layer>,
    pub(crate) objects: Vec<Object>,
    pub(crate) properties: Vec<Property>,
}

#[derive(Deserialize)]
pub(super) struct Chunk {
    pub(super) x: i32,
    pub(super) y: i32,
    pub(super) width: u32,
    pub(super) height: u32,
    pub(super) data: Data,
}

/// A layer's cells, as comma-separated numbers or Base64.
pub(super) struct Data(pub(super) String);

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
        let raw = Box::<RawValue>::deserialize(from)?;
        match raw.get().strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
            Some(numbers) => Ok(Self(numbers.to_owned())),
            None => serde_json::from_str(raw.get()).map(Self).map_err(serde::de::Error::custom),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Tileset {
    pub(crate) firstgid: u32,
    pub(super) source: Option<PathBuf>,
    pub(crate) tilewidth: u32,
    pub(crate) tileheight: u32,
    pub(crate) margin: u32,
    pub(crate) spacing: u32,
    pub(crate) image: Option<PathBuf>,
    pub(crate) transparentcolor: String,
    pub(super) objectalignment: String,
    pub(super) tileoffset: Option<Point>,
    pub(super) tilerendersize: String,
    pub(super) fillmode: String,
    pub(crate) properties: Vec<Property>,
    /// Sorted by `id`.
    pub(crate) tiles: Vec<TileInfo>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct TileInfo {
    pub(super) id: u32,
    #[serde(rename = "type", alias = "class")]
    pub(crate) class: String,
    pub(crate) image: Option<PathBuf>,
    pub(super) imagewidth: Option<u32>,
    pub(super) imageheight: Option<u32>,
    // The part of `image` that it shows.
    pub(crate) x: u32,
    pub(crate) y: u32,
    pub(crate) width: Option<u32>,
    pub(crate) height: Option<u32>,
    pub(super) objectgroup: Option<Rc<Layer>>,
    pub(crate) animation: Option<IgnoredAny>,
    pub(crate) properties: Vec<Property>,
}

/// An object of an object layer. Fields that are `None` may be filled in from a template.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Object {
    pub(crate) id: u32,
    pub(crate) name: Option<String>,
    #[serde(rename = "type", alias = "class")]
    pub(crate) class: Option<String>,
    pub(crate) x: f64,
    pub(crate) y: f64,
    pub(crate) width: Option<f64>,
    pub(crate) height: Option<f64>,
    pub(crate) rotation: Option<f64>,
    pub(super) gid: Option<u32>,
    /// Where its position is in its rectangle, from (0, 0) at the top left to (1, 1).
    #[serde(skip)]
    pub(super) anchor: DVec2,
    /// The tile that it shows.
    #[serde(skip)]
    pub(crate) graphic: Option<Graphic>,
    pub(crate) ellipse: bool,
    pub(crate) capsule: bool,
    pub(crate) point: bool,
    pub(crate) polygon: Option<Vec<Point>>,
    pub(crate) polyline: Option<Vec<Point>>,
    pub(super) template: Option<PathBuf>,
    pub(crate) properties: Vec<Property>,
}

impl Object {
    pub(crate) fn size(&self) -> DVec2 {
        DVec2::new(self.width.unwrap_or_default(), self.height.unwrap_or_default())
    }

    /// The transform from the object's own pixels to those of its layer.
    pub(crate) fn transform(&self) -> DAffine2 {
        let angle = self.rotation.unwrap_or_default().to_radians();
        DAffine2::from_angle_translation(angle, DVec2::new(self.x, self.y))
    }

    /// The transform from the pixels of the object's tile image to those of its layer.
    pub(crate) fn graphic_transform(&self, graphic: &Graphic) -> DAffine2 {
        self.transform() * graphic.box_transform(-self.anchor * self.size(), self.size())
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Point {
    pub(crate) x: f64,
    pub(crate) y: f64,
}

#[derive(Deserialize)]
pub(super) struct Template {
    pub(super) object: Object,
    pub(super) tileset: Option<Tileset>,
}

#[derive(Clone, Deserialize)]
pub(crate) struct Property {
    pub(crate) name: String,
    #[serde(default)]
    pub(super) value: Value,
    /// Its class, if its value is a set of members.
    #[serde(default, alias = "propertyType")]
    pub(super) propertytype: String,
}

impl Property {
    pub(super) fn new(name: String, value: Value) -> Self {
        Self { name, value, propertytype: String::new() }
    }

    /// Its approximate heap size.
    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + self.name.len() + self.value.to_string().len()
    }
}

/// `name` in lowercase, with nothing but letters and digits.
pub(crate) fn normalize_name(name: &str) -> String {
    name.to_lowercase().chars().filter(|it| it.is_alphanumeric()).collect()
}

/// The value of the first of `names` that is set.
pub(crate) fn property(properties: &[Property], names: &[impl AsRef<str>]) -> Option<String> {
    let named = |name: String| properties.iter().find(|it| normalize_name(&it.name) == name);
    let value = &names.iter().find_map(|name| named(normalize_name(name.as_ref())))?.value;
    Some(value.as_str().map_or_else(|| value.to_string(), |it| it.trim().to_owned()))
}
