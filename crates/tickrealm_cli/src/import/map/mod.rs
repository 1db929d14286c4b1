//! `tickrealm import map`.

mod colors;
#[cfg(test)]
mod fuzz;
mod land;
mod mapping;
mod shape;
mod sheets;
mod things;
mod writing;

use std::path::PathBuf;

use serde_json::{Value, json};
use tickrealm::prelude::{Content, Tile, WorldMap};

use self::{
    land::Land,
    mapping::Mapping,
    shape::Shapes,
    sheets::{Frame, Sheet, tile_size},
    things::{Placer, Things},
    writing::{Writer, written},
};
use super::{
    Delivery, Destination, PAWN, about,
    delivery::{IfEdited, holds_game},
    tiled::Map,
};
use crate::{Maker, Result, picture::launch};

/// Between a new map and the land that the game has, in tiles.
const GAP: i32 = 32;

#[derive(clap::Args)]
pub(crate) struct ImportMap {
    /// A .tmx or .tmj file with a square grid
    file: PathBuf,
    #[command(flatten)]
    to: Destination,
}

impl ImportMap {
    pub(crate) fn run(self, maker: &Maker) -> Result {
        let (delivery, figures, lines) = self.convert(maker)?;
        self.to.report(figures, &lines, delivery.deliver(&self.to, maker)?)
    }

    /// The files to write, and the report as figures and as lines.
    fn convert(&self, maker: &Maker) -> Result<(Delivery, Value, Vec<String>)> {
        let (id, folder) = (self.to.id(&self.file)?, &self.to.folder);
        let in_file = |error| about(&self.file, error);
        let map = Map::read(&self.file)?;
        let (sheets, frame) = sheets::unpack(&map).map_err(in_file)?;

        let mut delivery = Delivery::default();
        let mapping = match Mapping::read(folder, &id)? {
            Some(mapping) => mapping,
            None => {
                let mapping = self.first_mapping(maker, (&map, &sheets, frame))?;
                let path = Mapping::path(&id).display().to_string();
                delivery.add(path, mapping.text(), IfEdited::Keep);
                mapping
            }
        };
        let mut ignored = Vec::new();
        if map.tilewidth != map.tileheight {
            let (width, height) = (map.tilewidth, map.tileheight);
            ignored.push(format!("that tiles are {width} by {height} pixels: all are square here"));
        }
        let mut shapes = Shapes::new(frame, tile_size(&map));
        let land = Land::survey((&map, &sheets, frame), &mapping, &mut shapes, &mut ignored)
            .map_err(in_file)?;
        let (things, land, mapping) = (Things::default(), &land, &mapping);
        let placer = Placer { id: &id, folder, sheets: &sheets, land, mapping, shapes, things };
        let things = placer.place_all(&mut ignored).map_err(in_file)?;
        ignored.extend(map.properties.iter().map(|it| format!("the map's property `{}`", it.name)));

        let start = things.start.map(|it| mapping.tile(frame.cell(it)));
        let text = Writer::text(&id, land, &things, mapping);
        delivery.add(format!("maps/{id}.ron"), text, IfEdited::Refuse);
        if !holds_game(folder) {
            let start = start.ok_or_else(|| about(&self.file, "has no open tile to start on"))?;
            delivery.add("player.ron".to_owned(), player(start), IfEdited::Keep);
        }

        let (width, height) = (frame.size.x, frame.size.y);
        let blocked = land.blocked.iter().filter(|&&it| it).count();
        let empty = land.colors.iter().filter(|it| it.is_none()).count();
        let tiles: usize = sheets.iter().map(|it| it.cells.len()).sum();
        let Things { spawns, warps, ref areas, ref found, .. } = things;
        let (areas, origin) = (areas.len(), mapping.tile(frame.corner.with_y(frame.last().y)));
        let mut lines = vec![
            format!("Imported `{id}`: {width} by {height} tiles, from {}.", written(origin)),
            format!("Blocked tiles: {blocked}. Tiles with no ground: {empty}."),
            format!("Spawns: {spawns}. Warps: {warps}. Areas: {areas}."),
        ];
        lines.extend(start.map(|it| format!("A player can start at {}.", written(it))));
        lines.extend(ignored.iter().map(|it| format!("Ignored {it}")));
        let figures = json!({
            "id": id, "width": width, "height": height, "blocked": blocked, "empty": empty,
            "tiles": tiles, "objects": found, "spawns": spawns, "warps": warps, "areas": areas,
            "origin": origin, "start": start, "ignored": ignored,
        });
        Ok((delivery, figures, lines))
    }

    /// Puts the map east of all the land that there is.
    fn first_mapping(
        &self,
        maker: &Maker,
        (map, sheets, frame): (&Map, &[Sheet], Frame),
    ) -> Result<Mapping> {
        let folder = &self.to.folder;
        let game = holds_game(folder).then(|| launch(maker, Some(folder))).transpose();
        let game = game.map_err(|faults| format!("the game must load first:\n{faults}"))?;
        let content = game.as_ref().map(|it| it.world().resource::<Content>());
        let taken = content.and_then(|it| WorldMap::extent(it, 0));
        let west = taken.map_or(0, |it| it.max.x + GAP);
        let mut mapping = Mapping::guess(map, sheets, content);
        let south_west = mapping.tile(frame.corner.with_y(frame.last().y));
        mapping.top_left = Tile::new(west - south_west.x, -south_west.z);
        Ok(mapping)
    }
}

fn player(start: Tile) -> String {
    format!(
        r##"(
    players: {{"player": (name: "Visitor", model: "visitor", start: {})}},
    models: {{
        "visitor": (tint: "#3f7fa8", {PAWN}),
    }},
)
"##,
        written(start)
    )
}
