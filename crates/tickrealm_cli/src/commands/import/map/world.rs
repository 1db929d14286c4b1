//! Imports each map of a Tiled world, at its place in that world.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use bevy::math::{DVec2, I64Vec2};
use serde::Deserialize;
use tickrealm::prelude::Tile;

use super::{
    Importer,
    flat_layers::{self, CellRect, FlatLayer},
    mapping::{Mapping, tile_from},
    report::Report,
    shape::Rasterizer,
    writing::format_tile,
};
use crate::commands::{
    Result,
    import::{
        file_error, id_of, read_text,
        remarks::{Remarks, format_names},
        slug,
        staging::IfEdited,
        tiled::{Map, read_world},
    },
};

const MAX_TILES: usize = 1 << 22;
/// The same limit as for any tile of a game.
const MAX_COORDINATE: i32 = 1_000_000;

/// The file in which a game maker says where a world lies.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WorldMapping {
    top_left: Tile,
}

struct WorldMember {
    id: String,
    file: PathBuf,
    /// Its tile (0, 0), in the world's tiles.
    offset: I64Vec2,
    /// The rectangle that it covers, in the world's tiles.
    rect: CellRect,
}

/// The middle tile of each object that has a name.
fn named_object_cells(
    map: &Map,
    flat_layers: &[FlatLayer],
    rect: CellRect,
) -> Vec<(String, I64Vec2)> {
    let mut rasterizer = Rasterizer::new(rect, map.tile_size());
    let objects = flat_layers
        .iter()
        .flat_map(|flat_layer| flat_layer.layer.objects.iter().map(|it| (it, flat_layer.offset)));
    let found = objects.filter_map(|(object, offset)| {
        let (name, covered) =
            (object.name.clone()?, rasterizer.covered_indices(object, offset).ok()?);
        Some((name, rect.cell(*covered.get(covered.len() / 2)?)))
    });
    found.collect()
}

impl Importer<'_> {
    pub(super) fn world(&mut self, id: &str, file: &Path) -> Result<Report> {
        let mut remarks = Remarks::default();
        let members = self.members(file, &mut remarks)?;
        let top_left = self.top_left_of_world(id, &members, &mut remarks)?;
        for WorldMember { id, offset, .. } in &members {
            let pinned = Mapping::read(self.folder, id)?.filter(|it| it.pinned);
            if pinned.is_some() {
                remarks.ignored.push(format!("the world's place for `{id}`, which is pinned"));
            }
            let corner = pinned.map_or(tile_from(top_left, *offset), |it| it.top_left);
            if corner.x.abs().max(corner.z.abs()) > MAX_COORDINATE {
                let problem =
                    format!("puts `{id}` over {MAX_COORDINATE} tiles from the game's origin");
                return Err(file_error(file, problem));
            }
            self.top_lefts.insert(id.clone(), corner);
        }
        let overlapping = members.iter().filter(|one| {
            members.iter().any(|other| one.id != other.id && one.rect.overlaps(other.rect))
        });
        remarks.guessed.extend(format_names(overlapping.map(|it| &it.id)).map(|ids| {
            format!("that where {ids} overlap, the map whose id sorts last lies on top")
        }));
        let files = fs::read_dir(self.folder.join("maps")).into_iter().flatten().flatten();
        let others: BTreeSet<_> = files
            .filter_map(|it| Some(it.file_name().to_str()?.strip_suffix(".mapping")?.to_owned()))
            .filter(|id| !id.ends_with(".world") && !self.top_lefts.contains_key(id))
            .collect();
        remarks.guessed.extend(format_names(&others).map(|ids| {
            format!("to keep {ids}, which the world does not list. To remove one, delete its files in maps/")
        }));
        let maps = members.iter().map(|it| self.map(&it.id, &it.file)).collect::<Result<_>>()?;
        Ok(Report::of_world(id.to_owned(), maps, remarks))
    }

    /// Each map is read here and again to be converted, so that only one is in memory at a time.
    fn members(&mut self, world: &Path, remarks: &mut Remarks) -> Result<Vec<WorldMember>> {
        let (mut measured, mut tiles) = (Vec::new(), 0);
        let mut id_counts = BTreeMap::<_, usize>::new();
        for (file, pixels) in read_world(world, remarks)? {
            let map = Map::read(&file, &self.project)
                .map_err(|error| file_error(world, format!("needs the map {error}")))?;
            let (flat_layers, rect) =
                flat_layers::unpack(&map).map_err(|error| file_error(&file, error))?;
            tiles += rect.area();
            if tiles > MAX_TILES {
                return Err(file_error(
                    world,
                    format!("has more than the limit of {MAX_TILES} tiles"),
                ));
            }
            *id_counts.entry(id_of(&file)).or_default() += 1;
            measured.push((
                file,
                pixels,
                rect,
                map.tile_size(),
                named_object_cells(&map, &flat_layers, rect),
            ));
        }
        // The world uses the smallest tile size. Maps with larger tiles then leave gaps; any other size would make maps
        // overlap.
        let grid = measured.iter().fold(DVec2::MAX, |least, it| least.min(it.3));
        if measured.iter().any(|it| it.3 != grid) {
            remarks.guessed.push(format!(
                "that a tile of the world is {} by {} pixels, since those of its maps differ",
                grid.x, grid.y
            ));
        }
        let mut members = Vec::<WorldMember>::new();
        for (file, pixels, rect, _, named_object_cells) in measured {
            let mut id = id_of(&file);
            if id_counts[&id] > 1 {
                let relative = file.strip_prefix(world.with_file_name("")).unwrap_or(&file);
                id = slug(&relative.with_extension("").to_string_lossy());
            }
            if id.is_empty() || members.iter().any(|it| it.id == id) {
                return Err(file_error(&file, "its name makes no id of its own; rename it"));
            }
            self.named_object_cells.extend(
                named_object_cells.into_iter().map(|(name, cell)| ((id.clone(), name), cell)),
            );
            let tiles = pixels / grid;
            if tiles != tiles.round() {
                let part = format!("the part of the offset of `{id}` that is less than a tile");
                remarks.ignored.push(part);
            }
            let offset = tiles.round().as_ivec2().as_i64vec2();
            let rect = CellRect { corner: rect.corner + offset, ..rect };
            members.push(WorldMember { id, file, offset, rect });
        }
        Ok(members)
    }

    /// The game's tile for the world's (0, 0). The first import chooses it, and later ones keep to it.
    fn top_left_of_world(
        &mut self,
        id: &str,
        members: &[WorldMember],
        remarks: &mut Remarks,
    ) -> Result<Tile> {
        let name = format!("maps/{id}.world.mapping");
        let path = self.folder.join(&name);
        if path.exists() {
            let mapping = ron::from_str::<WorldMapping>(&read_text(&path)?);
            return Ok(mapping.map_err(|error| file_error(&path, error))?.top_left);
        }
        // Characters may be standing on a map that is already in the game, so the world is placed around that map.
        let mut anchor = None;
        for member in members {
            let mapping = Mapping::read(self.folder, &member.id)?.filter(|it| !it.pinned);
            anchor = anchor.or(mapping.map(|it| tile_from(it.top_left, -member.offset)));
        }
        let top_left = match anchor {
            Some(top_left) => top_left,
            None => {
                let all = members.iter().map(|it| it.rect).fold(members[0].rect, CellRect::union);
                tile_from(self.free_corner()?, -all.south_west())
            }
        };
        let tile = format_tile(top_left);
        let text = format!(
            "// Where the Tiled world lies. Edit this, then import the world again.\n(\n    \
             // The game's tile for the world's (0, 0): x, z and floor.\n    top_left: {tile},\n)\n"
        );
        remarks.guessed.push(format!("that the world's (0, 0) is the tile {tile}: see {name}"));
        self.staged.add(name, text, IfEdited::Keep);
        Ok(top_left)
    }
}
