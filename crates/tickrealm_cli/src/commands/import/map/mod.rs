//! `tickrealm import map`.

mod collision;
mod colors;
mod flat_layers;
#[cfg(test)]
mod fuzz;
mod land;
mod mapping;
mod omissions;
mod placements;
mod report;
mod shape;
mod world;
mod writing;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::Deserialize;
use tickrealm::prelude::{Content, Tile, WorldMap};

use self::{
    flat_layers::{CellRect, FlatLayer},
    land::Land,
    mapping::{Mapping, tile_from},
    placements::{NamedObjectCells, Placements, Placer},
    report::Report,
    shape::Rasterizer,
    writing::{Writer, format_tile},
};
use super::{
    Destination, PLACEHOLDER_PARTS, StagedFiles, file_error, read_text,
    remarks::Remarks,
    staging::{IfEdited, holds_game},
    tiled::{Map, Project},
};
use crate::commands::{GameFactory, Result, picture::launch};

/// The gap between a new map and the game's existing land, in tiles.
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
    pub(crate) fn run(self, factory: &GameFactory) -> Result {
        let (staged, report) = self.convert(factory)?;
        let files = staged.commit(&self.to, factory)?;
        self.to.report(serde_json::to_value(&report)?, &report.lines(), files)
    }

    fn convert(&self, factory: &GameFactory) -> Result<(StagedFiles, Report)> {
        let (id, folder) = (self.to.id(&self.file)?, &self.to.folder);
        let mut importer = Importer {
            factory,
            folder,
            project: Project::find(self.project.as_deref(), &self.file)?,
            game: None,
            top_lefts: BTreeMap::new(),
            named_object_cells: NamedObjectCells::new(),
            staged: StagedFiles::default(),
        };
        let report = if self.file.extension().is_some_and(|it| it.eq_ignore_ascii_case("world")) {
            importer.world(&id, &self.file)?
        } else {
            importer.map(&id, &self.file)?
        };
        if !holds_game(folder) {
            let start = report
                .start
                .ok_or_else(|| file_error(&self.file, "has no open tile to start on"))?;
            importer.staged.add("player.ron".to_owned(), player(start), IfEdited::Keep);
        }
        Ok((importer.staged, report))
    }
}

/// Turns one map, or all of a world's, into files for the game in `folder`.
struct Importer<'a> {
    factory: &'a GameFactory,
    folder: &'a Path,
    project: Project,
    /// The game's content, loaded when a guess first needs it.
    game: Option<Content>,
    /// The game's tile for the (0, 0) of each map that a world places.
    top_lefts: BTreeMap<String, Tile>,
    named_object_cells: NamedObjectCells,
    staged: StagedFiles,
}

impl Importer<'_> {
    fn map(&mut self, id: &str, file: &Path) -> Result<Report> {
        let in_file = |error| file_error(file, error);
        let map = Map::read(file, &self.project)?;
        let (flat_layers, rect) = flat_layers::unpack(&map).map_err(in_file)?;
        let (source, mut remarks) = ((&map, &flat_layers[..], rect), Remarks::default());
        let mapping = &self.mapping(id, source, &mut remarks)?;

        let mut rasterizer = Rasterizer::new(rect, map.tile_size());
        let land =
            &Land::from_layers(source, mapping, &mut rasterizer, &mut remarks).map_err(in_file)?;
        let placer = Placer {
            id,
            folder: self.folder,
            top_lefts: &self.top_lefts,
            named_object_cells: &self.named_object_cells,
            flat_layers: &flat_layers,
            land,
            mapping,
            rasterizer,
            placements: Placements::default(),
            remarks: &mut remarks,
        };
        let placements = placer.place_all().map_err(in_file)?;
        omissions::list(source, (mapping, &self.project), &mut remarks);
        let text = Writer::text(id, land, &placements, mapping);
        self.staged.add(format!("maps/{id}.ron"), text, IfEdited::Refuse);

        Ok(Report {
            id: id.to_owned(),
            width: rect.size.x,
            height: rect.size.y,
            blocked: land.blocked.iter().filter(|&&it| it).count(),
            empty: land.colors.iter().filter(|it| it.is_none()).count(),
            walls: land.walls.len(),
            tiles: flat_layers.iter().map(|it| it.cells.len()).sum(),
            objects: placements.found,
            spawns: placements.spawns,
            warps: placements.warps,
            areas: placements.areas.len(),
            origin: mapping.tile(rect.south_west()),
            start: placements.start.map(|it| mapping.tile(rect.cell(it))),
            is_start_marked: placements.is_start_marked,
            remarks,
            maps: Vec::new(),
        })
    }

    /// The game's existing mapping for this map, moved to where its Tiled world puts it. If there is none, a guess.
    fn mapping(
        &mut self,
        id: &str,
        (map, flat_layers, rect): (&Map, &[FlatLayer], CellRect),
        remarks: &mut Remarks,
    ) -> Result<Mapping> {
        let (path, in_world) =
            (Mapping::path(id).display().to_string(), self.top_lefts.get(id).copied());
        if let Some(mut mapping) = Mapping::read(self.folder, id)? {
            if let Some(top_left) = in_world.filter(|&it| it != mapping.top_left) {
                remarks.ignored.push(format!(
                    "`top_left: {}` in {path}: the world has moved it to {}, as it is not `pinned`",
                    format_tile(mapping.top_left),
                    format_tile(top_left)
                ));
                let text = Mapping::text_with_top_left(self.folder, id, top_left)?;
                self.staged.add(path, text, IfEdited::Amend);
                mapping.top_left = top_left;
            }
            return Ok(mapping);
        }
        let mut mapping = Mapping::guess(map, flat_layers, self.game()?);
        mapping.top_left = match (in_world, self.existing_corner(id)) {
            (Some(top_left), _) => top_left,
            (None, Some(corner)) => tile_from(corner, -rect.south_west()),
            (None, None) => tile_from(self.free_corner()?, -rect.south_west()),
        };
        remarks.guessed.extend(mapping.guesses(id));
        self.staged.add(path, mapping.text(), IfEdited::Keep);
        Ok(mapping)
    }

    /// `None` if the folder holds no game yet.
    fn game(&mut self) -> Result<Option<&Content>> {
        if self.game.is_none() && holds_game(self.folder) {
            let app = launch(self.factory, Some(self.folder))
                .map_err(|errors| format!("the game must load first:\n{errors}"))?;
            self.game = Some(app.world().resource::<Content>().clone());
        }
        Ok(self.game.as_ref())
    }

    /// The south-west tile for a new map, east of all existing land.
    fn free_corner(&mut self) -> Result<Tile> {
        let taken = self.game()?.and_then(|it| WorldMap::extent(it, 0));
        Ok(Tile::new(taken.map_or(0, |it| it.max.x + GAP), 0))
    }

    /// The south-west tile of a map that is already in the game. A new mapping must keep it there, since players may be
    /// standing on it.
    fn existing_corner(&self, id: &str) -> Option<Tile> {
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
        "visitor": (tint: "#3f7fa8", {PLACEHOLDER_PARTS}),
    }},
)
"##,
        format_tile(start)
    )
}
