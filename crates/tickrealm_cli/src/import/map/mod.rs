//! `tickrealm import map`.

mod collision;
mod colors;
#[cfg(test)]
mod fuzz;
mod land;
mod mapping;
mod omissions;
mod report;
mod shape;
mod sheets;
mod things;
mod world;
mod writing;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::Deserialize;
use tickrealm::prelude::{Content, Tile, WorldMap};

use self::{
    land::Land,
    mapping::{Mapping, tile_from},
    report::Report,
    shape::Shapes,
    sheets::{Frame, Sheet},
    things::{Landmarks, Placer, Things},
    writing::{Writer, written},
};
use super::{
    Delivery, Destination, PAWN, about,
    delivery::{IfEdited, holds_game},
    read_text,
    remarks::Remarks,
    tiled::{Map, Project},
};
use crate::{Maker, Result, picture::launch};

/// Between a new map and the land that the game has, in tiles.
const GAP: i32 = 32;

#[derive(clap::Args)]
pub(crate) struct ImportMap {
    /// A .tmx or .tmj file with a square grid, or a .world file of such maps
    file: PathBuf,
    /// The Tiled project that defines its classes [default: the nearest, in its folder or above]
    #[arg(long, value_name = "FILE")]
    project: Option<PathBuf>,
    #[command(flatten)]
    to: Destination,
}

impl ImportMap {
    pub(crate) fn run(self, maker: &Maker) -> Result {
        let (delivery, report) = self.convert(maker)?;
        let files = delivery.deliver(&self.to, maker)?;
        self.to.report(serde_json::to_value(&report)?, &report.lines(), files)
    }

    fn convert(&self, maker: &Maker) -> Result<(Delivery, Report)> {
        let (id, folder) = (self.to.id(&self.file)?, &self.to.folder);
        let mut importer = Importer {
            maker,
            folder,
            project: Project::find(self.project.as_deref(), &self.file)?,
            game: None,
            top_lefts: BTreeMap::new(),
            landmarks: Landmarks::new(),
            delivery: Delivery::default(),
        };
        let report = if self.file.extension().is_some_and(|it| it.eq_ignore_ascii_case("world")) {
            importer.world(&id, &self.file)?
        } else {
            importer.map(&id, &self.file)?
        };
        if !holds_game(folder) {
            let start =
                report.start.ok_or_else(|| about(&self.file, "has no open tile to start on"))?;
            importer.delivery.add("player.ron".to_owned(), player(start), IfEdited::Keep);
        }
        Ok((importer.delivery, report))
    }
}

/// Turns one map, or all of a world's, into files for the game in `folder`.
struct Importer<'a> {
    maker: &'a Maker,
    folder: &'a Path,
    project: Project,
    /// The game's content, once a guess has needed it.
    game: Option<Content>,
    /// The game's tile for the (0, 0) of each map that a world places.
    top_lefts: BTreeMap<String, Tile>,
    landmarks: Landmarks,
    delivery: Delivery,
}

impl Importer<'_> {
    fn map(&mut self, id: &str, file: &Path) -> Result<Report> {
        let in_file = |error| about(file, error);
        let map = Map::read(file, &self.project)?;
        let (sheets, frame) = sheets::unpack(&map).map_err(in_file)?;
        let (source, mut remarks) = ((&map, &sheets[..], frame), Remarks::default());
        let mapping = &self.mapping(id, source, &mut remarks)?;

        let mut shapes = Shapes::new(frame, map.tile_size());
        let land = &Land::survey(source, mapping, &mut shapes, &mut remarks).map_err(in_file)?;
        let placer = Placer {
            id,
            folder: self.folder,
            top_lefts: &self.top_lefts,
            landmarks: &self.landmarks,
            sheets: &sheets,
            land,
            mapping,
            shapes,
            things: Things::default(),
            remarks: &mut remarks,
        };
        let things = placer.place_all().map_err(in_file)?;
        omissions::list(source, (mapping, &self.project), &mut remarks);
        let text = Writer::text(id, land, &things, mapping);
        self.delivery.add(format!("maps/{id}.ron"), text, IfEdited::Refuse);

        Ok(Report {
            id: id.to_owned(),
            width: frame.size.x,
            height: frame.size.y,
            blocked: land.blocked.iter().filter(|&&it| it).count(),
            empty: land.colors.iter().filter(|it| it.is_none()).count(),
            walls: land.walls.len(),
            tiles: sheets.iter().map(|it| it.cells.len()).sum(),
            objects: things.found,
            spawns: things.spawns,
            warps: things.warps,
            areas: things.areas.len(),
            origin: mapping.tile(frame.south_west()),
            start: things.start.map(|it| mapping.tile(frame.cell(it))),
            is_start_marked: things.is_start_marked,
            remarks,
            maps: Vec::new(),
        })
    }

    /// The one that the game has for this map, moved to where its world puts it; or else a guess.
    fn mapping(
        &mut self,
        id: &str,
        (map, sheets, frame): (&Map, &[Sheet], Frame),
        remarks: &mut Remarks,
    ) -> Result<Mapping> {
        let (path, in_world) =
            (Mapping::path(id).display().to_string(), self.top_lefts.get(id).copied());
        if let Some(mut mapping) = Mapping::read(self.folder, id)? {
            if let Some(top_left) = in_world.filter(|&it| it != mapping.top_left) {
                remarks.ignored.push(format!(
                    "`top_left: {}` in {path}: the world has moved it to {}, as it is not `pinned`",
                    written(mapping.top_left),
                    written(top_left)
                ));
                let text = Mapping::moved(self.folder, id, top_left)?;
                self.delivery.add(path, text, IfEdited::Amend);
                mapping.top_left = top_left;
            }
            return Ok(mapping);
        }
        let mut mapping = Mapping::guess(map, sheets, self.game()?);
        mapping.top_left = match (in_world, self.present_corner(id)) {
            (Some(top_left), _) => top_left,
            (None, Some(corner)) => tile_from(corner, -frame.south_west()),
            (None, None) => tile_from(self.free_corner()?, -frame.south_west()),
        };
        remarks.guessed.extend(mapping.guesses(id));
        self.delivery.add(path, mapping.text(), IfEdited::Keep);
        Ok(mapping)
    }

    /// `None` if the folder holds no game yet.
    fn game(&mut self) -> Result<Option<&Content>> {
        if self.game.is_none() && holds_game(self.folder) {
            let app = launch(self.maker, Some(self.folder))
                .map_err(|faults| format!("the game must load first:\n{faults}"))?;
            self.game = Some(app.world().resource::<Content>().clone());
        }
        Ok(self.game.as_ref())
    }

    /// The south-west tile for new land, east of all that there is.
    fn free_corner(&mut self) -> Result<Tile> {
        let taken = self.game()?.and_then(|it| WorldMap::extent(it, 0));
        Ok(Tile::new(taken.map_or(0, |it| it.max.x + GAP), 0))
    }

    /// The south-west tile of a map that is in the game. New guesses must not move it from under its players.
    fn present_corner(&self, id: &str) -> Option<Tile> {
        #[derive(Deserialize)]
        struct File {
            maps: BTreeMap<String, Drawn>,
        }
        #[derive(Deserialize)]
        struct Drawn {
            origin: Tile,
        }
        let text = read_text(&self.folder.join(format!("maps/{id}.ron"))).ok()?;
        Some(ron::from_str::<File>(&text).ok()?.maps.get(id)?.origin)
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
