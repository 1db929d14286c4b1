//! Lists what a map has that a game has no use for.

use std::collections::BTreeSet;

use super::{
    flat_layers::{CellRect, FlatLayer},
    mapping::Mapping,
    placements,
};
use crate::commands::import::{
    remarks::{Remarks, format_names},
    tiled::{Layer, Map, Project},
};

pub(super) fn list(
    (map, flat_layers, rect): (&Map, &[FlatLayer], CellRect),
    (mapping, project): (&Mapping, &Project),
    remarks: &mut Remarks,
) {
    let Remarks { ignored, guessed } = remarks;
    if map.tilewidth != map.tileheight {
        let (width, height) = (map.tilewidth, map.tileheight);
        ignored.push(format!("that tiles are {width} by {height} pixels: all are square here"));
    }
    ignored.extend(map.properties.iter().map(|it| format!("the map's property `{}`", it.name)));

    let layers = || flat_layers.iter().flat_map(|it| it.ancestry.iter().copied());
    let effects: [(&str, fn(&Layer) -> bool); 3] = [
        ("tint", |it| !it.tintcolor.is_empty()),
        ("parallax", |it| [it.parallaxx, it.parallaxy].into_iter().flatten().any(|it| it != 1.0)),
        ("blend mode", |it| !matches!(&*it.mode, "" | "normal")),
    ];
    for (effect, has_it) in effects {
        let names: BTreeSet<_> = layers().filter(|it| has_it(it)).map(|it| &it.name).collect();
        ignored.extend(format_names(names).map(|names| format!("the {effect} of {names}")));
    }
    for flat_layer in flat_layers.iter().filter(|it| !it.cells.is_empty()) {
        let (name, shift) = (&flat_layer.layer.name, flat_layer.offset / map.tile_size());
        if shift != shift.round() {
            ignored.push(format!("the part of the offset of `{name}` that is less than a tile"));
        }
        let has_unused_shapes = |&gid: &u32| {
            let blocks = map.info(gid).and_then(|it| mapping.blocks(&it.properties));
            blocks.or(mapping.layer_blocks(flat_layer)) == Some(false)
                && mapping.shapes_of(&map.graphic(gid)).next().is_some()
        };
        if !mapping.is_in_collision_layers(flat_layer)
            && flat_layer.gids().iter().any(has_unused_shapes)
        {
            ignored
                .push(format!("the shapes of tiles in `{name}` that are marked as not blocking"));
        }
        let outside = flat_layer.cells.iter().filter(|it| rect.index(it.0).is_none()).count();
        if outside > 0 {
            ignored.push(format!("the tiles of `{name}` that lie off the map: {outside}"));
        }
    }

    let gids: BTreeSet<_> = flat_layers.iter().flat_map(FlatLayer::gids).collect();
    let tiles = || gids.iter().filter_map(|&it| map.info(it));
    if tiles().any(|it| it.animation.is_some()) {
        ignored.push("the animations of tiles".to_owned());
    }
    if gids
        .iter()
        .map(|&it| map.graphic(it))
        .any(|it| mapping.shapes_of(&it).count() < it.shapes().len())
    {
        ignored.push(
            "shapes of tiles that are points or sensors, or that are not to block".to_owned(),
        );
    }

    let objects = || flat_layers.iter().flat_map(|it| &it.layer.objects);
    let of_tiles = tiles().flat_map(|it| &it.properties);
    let of_layers = layers().flat_map(|it| &it.properties);
    let of_objects = objects().flat_map(|it| &it.properties);
    let of_objects = of_objects.filter(|it| !placements::is_known_property(&it.name));
    let unread =
        of_tiles.chain(of_layers).chain(of_objects).filter(|it| !mapping.is_collision_property(it));
    let of_tilesets = map.tilesets.iter().flat_map(|it| &it.properties).map(|it| &it.name);
    let unread: BTreeSet<_> = unread.map(|it| &it.name).chain(of_tilesets).collect();
    ignored.extend(format_names(unread).map(|names| format!("the properties {names}")));

    let classes = tiles().map(|it| &it.class).chain(layers().map(|it| &it.class));
    let classes = classes.chain(objects().flat_map(|it| &it.class)).filter(|it| !it.is_empty());
    guessed.extend(format_names(classes.collect::<BTreeSet<_>>()).map(
        |names| match &project.path {
            Some(path) => format!("that the classes {names} are those of {}", path.display()),
            None => format!(
                "that the classes {names} have no default properties, since no Tiled project was \
             found. --project names one"
            ),
        },
    ));
}
