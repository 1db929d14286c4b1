//! Tiled's XML: `.tmx`, `.tsx` and `.tx`.

use std::{rc::Rc, str::FromStr};

use serde::de::IgnoredAny;
use serde_json::Value;

use super::{document::*, xml::Element};
use crate::commands::Result;

pub(super) fn map(it: &Element) -> Result<Map> {
    Ok(Map {
        orientation: it.or_default("orientation")?,
        width: it.or_default("width")?,
        height: it.or_default("height")?,
        tilewidth: it.or_default("tilewidth")?,
        tileheight: it.or_default("tileheight")?,
        infinite: it.get("infinite")? == Some(1),
        layers: layers(it)?,
        tilesets: it.each("tileset", tileset)?,
        properties: properties(it)?,
    })
}

pub(super) fn tileset(it: &Element) -> Result<Tileset> {
    let offset = |it: &Element| -> Result<_> {
        Ok(Point { x: it.or_default("x")?, y: it.or_default("y")? })
    };
    Ok(Tileset {
        firstgid: it.or_default("firstgid")?,
        source: it.get("source")?,
        tilewidth: it.or_default("tilewidth")?,
        tileheight: it.or_default("tileheight")?,
        margin: it.or_default("margin")?,
        spacing: it.or_default("spacing")?,
        image: of_image(it, "source")?,
        transparentcolor: of_image(it, "trans")?.unwrap_or_default(),
        objectalignment: it.or_default("objectalignment")?,
        tileoffset: it.child("tileoffset").map(offset).transpose()?,
        tilerendersize: it.or_default("tilerendersize")?,
        fillmode: it.or_default("fillmode")?,
        properties: properties(it)?,
        tiles: it.each("tile", |it| {
            Ok(TileInfo {
                id: it.or_default("id")?,
                class: class(it)?.unwrap_or_default(),
                image: of_image(it, "source")?,
                imagewidth: of_image(it, "width")?,
                imageheight: of_image(it, "height")?,
                x: it.or_default("x")?,
                y: it.or_default("y")?,
                width: it.get("width")?,
                height: it.get("height")?,
                objectgroup: it.child("objectgroup").map(layer).transpose()?.map(Rc::new),
                animation: it.child("animation").map(|_| IgnoredAny),
                properties: properties(it)?,
            })
        })?,
    })
}

pub(super) fn template(it: &Element) -> Result<Template> {
    Ok(Template {
        object: object(it.child("object").ok_or("has no <object>")?)?,
        tileset: it.child("tileset").map(tileset).transpose()?,
    })
}

fn layers(parent: &Element) -> Result<Vec<Layer>> {
    let is_layer =
        |it: &&Element| matches!(&*it.name, "layer" | "objectgroup" | "imagelayer" | "group");
    parent.children.iter().filter(is_layer).map(layer).collect()
}

fn layer(it: &Element) -> Result<Layer> {
    let mut layer = Layer {
        kind: if it.name == "layer" { "tilelayer".to_owned() } else { it.name.clone() },
        name: it.or_default("name")?,
        class: it.or_default("class")?,
        visible: it.get::<u8>("visible")?.map(|it| it != 0),
        opacity: it.get("opacity")?,
        offsetx: it.or_default("offsetx")?,
        offsety: it.or_default("offsety")?,
        tintcolor: it.or_default("tintcolor")?,
        parallaxx: it.get("parallaxx")?,
        parallaxy: it.get("parallaxy")?,
        mode: it.or_default("mode")?,
        width: it.or_default("width")?,
        height: it.or_default("height")?,
        layers: layers(it)?,
        objects: it.each("object", object)?,
        properties: properties(it)?,
        ..Layer::default()
    };
    if let Some(data) = it.child("data") {
        layer.encoding = data.or_default("encoding")?;
        layer.compression = data.or_default("compression")?;
        layer.data = Some(Data(data.text.clone()));
        layer.chunks = data.each("chunk", |it| {
            Ok(Chunk {
                x: it.or_default("x")?,
                y: it.or_default("y")?,
                width: it.or_default("width")?,
                height: it.or_default("height")?,
                data: Data(it.text.clone()),
            })
        })?;
    }
    Ok(layer)
}

fn object(it: &Element) -> Result<Object> {
    Ok(Object {
        id: it.or_default("id")?,
        name: it.get("name")?,
        class: class(it)?,
        x: it.or_default("x")?,
        y: it.or_default("y")?,
        width: it.get("width")?,
        height: it.get("height")?,
        rotation: it.get("rotation")?,
        gid: it.get("gid")?,
        capsule: it.child("capsule").is_some(),
        ellipse: it.child("ellipse").is_some(),
        point: it.child("point").is_some(),
        polygon: it.child("polygon").map(points).transpose()?,
        polyline: it.child("polyline").map(points).transpose()?,
        template: it.get("template")?,
        properties: properties(it)?,
        ..Object::default()
    })
}

fn points(it: &Element) -> Result<Vec<Point>> {
    let point = |pair: &str| {
        let (x, y) = pair.split_once(',')?;
        Some(Point { x: x.parse().ok()?, y: y.parse().ok()? })
    };
    let points: Option<_> =
        it.or_default::<String>("points")?.split_whitespace().map(point).collect();
    Ok(points.ok_or_else(|| format!("the `points` of a <{}> are not pairs of numbers", it.name))?)
}

fn class(it: &Element) -> Result<Option<String>> {
    Ok(it.get("type")?.or(it.get("class")?))
}

fn of_image<T: FromStr>(it: &Element, key: &str) -> Result<Option<T>> {
    it.child("image").map_or(Ok(None), |image| image.get(key))
}

fn properties(owner: &Element) -> Result<Vec<Property>> {
    let Some(all) = owner.child("properties") else { return Ok(Vec::new()) };
    all.each("property", |it| {
        let value = if it.or_default::<String>("type")? == "class" {
            Value::Object(properties(it)?.into_iter().map(|it| (it.name, it.value)).collect())
        } else {
            it.get::<String>("value")?.unwrap_or_else(|| it.text.clone()).into()
        };
        let propertytype = it.or_default("propertytype")?;
        Ok(Property { name: it.or_default("name")?, value, propertytype })
    })
}
