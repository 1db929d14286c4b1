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
    mapping::{Mapping, tile_from},
    report::Report,
    shape::Shapes,
    sheets::{self, Frame, Sheet},
    writing::written,
};
use crate::{
    Result,
    import::{
        about,
        delivery::IfEdited,
        id_of, read_text,
        remarks::{Remarks, listed},
        slug,
        tiled::{Map, read_world},
    },
};

const MOST_TILES: usize = 1 << 22;
/// The same as for any tile of a game.
const FURTHEST: i32 = 1_000_000;

/// The file in which a game maker says where a world lies.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WorldMapping {
    top_left: Tile,
}

struct Member {
    id: String,
    file: PathBuf,
    /// Its tile (0, 0), in the world's tiles.
    offset: I64Vec2,
    /// Its tiles, in the world's.
    frame: Frame,
}

/// The middle tile of each object that has a name.
fn landmarks(map: &Map, sheets: &[Sheet], frame: Frame) -> Vec<(String, I64Vec2)> {
    let mut shapes = Shapes::new(frame, map.tile_size());
    let objects =
        sheets.iter().flat_map(|sheet| sheet.layer.objects.iter().map(|it| (it, sheet.offset)));
    let found = objects.filter_map(|(object, offset)| {
        let (name, covered) = (object.name.clone()?, shapes.cover(object, offset).ok()?);
        Some((name, frame.cell(*covered.get(covered.len() / 2)?)))
    });
    found.collect()
}

impl Importer<'_> {
    pub(super) fn world(&mut self, id: &str, file: &Path) -> Result<Report> {
        let mut remarks = Remarks::default();
        let members = self.members(file, &mut remarks)?;
        let top_left = self.top_left_of_world(id, &members, &mut remarks)?;
        for Member { id, offset, .. } in &members {
            let pinned = Mapping::read(self.folder, id)?.filter(|it| it.pinned);
            if pinned.is_some() {
                remarks.ignored.push(format!("the world's place for `{id}`, which is pinned"));
            }
            let corner = pinned.map_or(tile_from(top_left, *offset), |it| it.top_left);
            if corner.x.abs().max(corner.z.abs()) > FURTHEST {
                let trouble = format!("puts `{id}` over {FURTHEST} tiles from the game's origin");
                return Err(about(file, trouble));
            }
            self.top_lefts.insert(id.clone(), corner);
        }
        let overlapping = members.iter().filter(|one| {
            members.iter().any(|other| one.id != other.id && one.frame.overlaps(other.frame))
        });
        remarks.guessed.extend(listed(overlapping.map(|it| &it.id)).map(|ids| {
            format!("that where {ids} overlap, the map whose id sorts last lies on top")
        }));
        let files = fs::read_dir(self.folder.join("maps")).into_iter().flatten().flatten();
        let others: BTreeSet<_> = files
            .filter_map(|it| Some(it.file_name().to_str()?.strip_suffix(".mapping")?.to_owned()))
            .filter(|id| !id.ends_with(".world") && !self.top_lefts.contains_key(id))
            .collect();
        remarks.guessed.extend(listed(&others).map(|ids| {
            format!("to keep {ids}, which the world does not list. To remove one, delete its files in maps/")
        }));
        let maps = members.iter().map(|it| self.map(&it.id, &it.file)).collect::<Result<_>>()?;
        Ok(Report::of_world(id.to_owned(), maps, remarks))
    }

    /// Each map is read here and again to be converted, so that only one is in memory at a time.
    fn members(&mut self, world: &Path, remarks: &mut Remarks) -> Result<Vec<Member>> {
        let (mut measured, mut tiles) = (Vec::new(), 0);
        let mut namesakes = BTreeMap::<_, usize>::new();
        for (file, pixels) in read_world(world, remarks)? {
            let map = Map::read(&file, &self.project)
                .map_err(|error| about(world, format!("needs the map {error}")))?;
            let (sheets, frame) = sheets::unpack(&map).map_err(|error| about(&file, error))?;
            tiles += frame.area();
            if tiles > MOST_TILES {
                return Err(about(world, format!("has more than the limit of {MOST_TILES} tiles")));
            }
            *namesakes.entry(id_of(&file)).or_default() += 1;
            measured.push((file, pixels, frame, map.tile_size(), landmarks(&map, &sheets, frame)));
        }
        // By the smallest, maps with larger tiles leave gaps, where any other would make them overlap.
        let grid = measured.iter().fold(DVec2::MAX, |least, it| least.min(it.3));
        if measured.iter().any(|it| it.3 != grid) {
            remarks.guessed.push(format!(
                "that a tile of the world is {} by {} pixels, since those of its maps differ",
                grid.x, grid.y
            ));
        }
        let mut members = Vec::<Member>::new();
        for (file, pixels, frame, _, landmarks) in measured {
            let mut id = id_of(&file);
            if namesakes[&id] > 1 {
                let relative = file.strip_prefix(world.with_file_name("")).unwrap_or(&file);
                id = slug(&relative.with_extension("").to_string_lossy());
            }
            if id.is_empty() || members.iter().any(|it| it.id == id) {
                return Err(about(&file, "its name makes no id of its own; rename it"));
            }
            self.landmarks
                .extend(landmarks.into_iter().map(|(name, cell)| ((id.clone(), name), cell)));
            let tiles = pixels / grid;
            if tiles != tiles.round() {
                let part = format!("the part of the offset of `{id}` that is less than a tile");
                remarks.ignored.push(part);
            }
            let offset = tiles.round().as_ivec2().as_i64vec2();
            let frame = Frame { corner: frame.corner + offset, ..frame };
            members.push(Member { id, file, offset, frame });
        }
        Ok(members)
    }

    /// The game's tile for the world's (0, 0). The first import chooses it, and later ones keep to it.
    fn top_left_of_world(
        &mut self,
        id: &str,
        members: &[Member],
        remarks: &mut Remarks,
    ) -> Result<Tile> {
        let name = format!("maps/{id}.world.mapping");
        let path = self.folder.join(&name);
        if path.exists() {
            let mapping = ron::from_str::<WorldMapping>(&read_text(&path)?);
            return Ok(mapping.map_err(|error| about(&path, error))?.top_left);
        }
        // Characters may be standing on a map that is in the game already, so the world forms round it.
        let mut anchor = None;
        for member in members {
            let mapping = Mapping::read(self.folder, &member.id)?.filter(|it| !it.pinned);
            anchor = anchor.or(mapping.map(|it| tile_from(it.top_left, -member.offset)));
        }
        let top_left = match anchor {
            Some(top_left) => top_left,
            None => {
                let all = members.iter().map(|it| it.frame).fold(members[0].frame, Frame::union);
                tile_from(self.free_corner()?, -all.south_west())
            }
        };
        let tile = written(top_left);
        let text = format!(
            "// Where the Tiled world lies. Edit this, then import the world again.\n(\n    \
             // The game's tile for the world's (0, 0): x, z and floor.\n    top_left: {tile},\n)\n"
        );
        remarks.guessed.push(format!("that the world's (0, 0) is the tile {tile}: see {name}"));
        self.delivery.add(name, text, IfEdited::Keep);
        Ok(top_left)
    }
}
