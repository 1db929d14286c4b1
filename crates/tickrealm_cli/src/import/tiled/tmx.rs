//! Tiled's XML: `.tmx`, `.tsx` and `.tx`.

use std::path::PathBuf;

use bevy::math::DVec2;

use super::{document::*, xml::Element};
use crate::Result;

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
    let transparent = it.child("image").map(|image| image.or_default("trans")).transpose()?;
    Ok(Tileset {
        firstgid: it.or_default("firstgid")?,
        source: it.get("source")?,
        tilewidth: it.or_default("tilewidth")?,
        tileheight: it.or_default("tileheight")?,
        margin: it.or_default("margin")?,
        spacing: it.or_default("spacing")?,
        image: image(it)?,
        transparentcolor: transparent.unwrap_or_default(),
        objectalignment: it.or_default("objectalignment")?,
        tiles: it.each("tile", |it| {
            Ok(TileInfo {
                id: it.or_default("id")?,
                class: class(it)?.unwrap_or_default(),
                image: image(it)?,
                x: it.or_default("x")?,
                y: it.or_default("y")?,
                width: it.get("width")?,
                height: it.get("height")?,
                objectgroup: it.child("objectgroup").map(layer).transpose()?,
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
        visible: it.get::<u8>("visible")?.map(|it| it != 0),
        opacity: it.get("opacity")?,
        offsetx: it.or_default("offsetx")?,
        offsety: it.or_default("offsety")?,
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
        anchor: DVec2::ZERO,
        ellipse: it.child("ellipse").is_some(),
        point: it.child("point").is_some(),
        polygon: it.child("polygon").map(points).transpose()?,
        polyline: it.child("polyline").map(points).transpose()?,
        template: it.get("template")?,
        properties: properties(it)?,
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

fn image(it: &Element) -> Result<Option<PathBuf>> {
    it.child("image").map_or(Ok(None), |image| image.get("source"))
}

fn properties(owner: &Element) -> Result<Vec<Property>> {
    let Some(all) = owner.child("properties") else { return Ok(Vec::new()) };
    all.each("property", |it| {
        let value = it.get::<String>("value")?.unwrap_or_else(|| it.text.clone());
        Ok(Property { name: it.or_default("name")?, value: value.into() })
    })
}
