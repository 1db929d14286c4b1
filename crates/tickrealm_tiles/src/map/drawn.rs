//! Maps drawn as rows of text, with north at the top.

use std::collections::{BTreeMap, BTreeSet};

use bevy::math::IVec2;
use serde::Deserialize;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use super::{Canvas, Ground, MAX_HEIGHT, OUT_OF_BOUNDS, Surface, Wall};
use crate::prelude::*;

/// The character that leaves the lower layers unchanged.
const CLEAR: char = ' ';
/// Stands in a map's `heights` for a tile that keeps the height which it has.
pub const NO_HEIGHT: &str = ".";

/// What the characters of a map mean.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Legend {
    /// What each character means on a tile, as in `{'.': (ground: "grass")}`. A space cannot be given a meaning: it
    /// always leaves what lies underneath.
    tiles: BTreeMap<char, TileKey>,
    /// What each character means on the edge between two tiles, as in `{'#': (wall: "fence")}`. Only a map with
    /// `edges: true` uses these.
    edges: BTreeMap<char, EdgeKey>,
}

/// What a character of a map puts on a tile.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TileKey {
    /// The tile's ground. New ground removes what a lower layer placed on the tile. Without this, the ground underneath
    /// is kept.
    ground: Option<Id<Ground>>,
    /// A blueprint to place on the tile. A large thing is placed by its south-west tile.
    spawn: Option<Id<Blueprint>>,
    /// The side that the placed thing faces. Without this, it faces `South`.
    facing: Option<Edge>,
}

/// What a character of a map puts on the edge between two tiles. An entry of `()` clears the edge.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EdgeKey {
    /// The wall that stands on the edge.
    wall: Option<Id<Wall>>,
    /// A blueprint to place on the edge, such as a door.
    spawn: Option<Id<Blueprint>>,
}

impl ContentKind for Legend {
    const NAME: &str = "legend";
}

impl Section for Legend {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        if self.tiles.contains_key(&CLEAR) || self.edges.contains_key(&CLEAR) {
            check.fail("' '", "a space always leaves what lies underneath, and takes no meaning");
        }
    }
}

#[derive(Deserialize)]
pub(super) struct DrawnMap {
    /// The south-west tile, and the floor. Without this, it is `(0, 0)`.
    #[serde(default)]
    origin: Tile,
    /// The legend that says what the characters of `rows` mean.
    legend: Id<Legend>,
    /// Whether every other row and column stands for the edges between tiles, starting with the first. The count of
    /// rows must then be odd. Corners are ignored.
    #[serde(default)]
    edges: bool,
    /// The map, as a string for each row, with north at the top. A space leaves what lies underneath.
    rows: Vec<String>,
    /// Its order among maps. A higher layer is laid over a lower one, and ties go by id.
    #[serde(default)]
    pub(super) layer: i32,
    /// Levels the ground at this height, in tiles above the map's floor, from -1,000 to 1,000. Without this, the height
    /// underneath is kept.
    height: Option<f32>,
    /// A string for each row of tiles, with north at the top, such as `"0.5 1.25 . 2"`. Each number is one tile's
    /// height, from -1,000 to 1,000, and overrules `height`. A dot, or the end of the row, keeps the tile's height.
    #[serde(default)]
    heights: Vec<String>,
}

/// One character of a map.
struct Cell {
    row: usize,
    column: usize,
    key: char,
    tile: Tile,
    edge: Option<Edge>,
}

impl ContentKind for DrawnMap {
    const NAME: &str = "map";
}

impl Section for DrawnMap {
    type Of = Self;

    fn check(&self, check: &mut Check) {
        if self.edges && self.rows.len().is_multiple_of(2) {
            return check.fail(
                "rows",
                "with `edges`, the first and last rows are edges, so the count must be odd",
            );
        }
        if !self.cells().all(|cell| cell.tile.is_in_bounds()) {
            check.fail("origin", OUT_OF_BOUNDS);
        }
        check.within("height", self.height.unwrap_or_default(), -MAX_HEIGHT..=MAX_HEIGHT);
        self.check_heights(check);
        let Some(legend) = check.content().get::<Legend>(self.legend) else {
            return;
        };
        let name = check.content().id_text(self.legend);
        let mut reported = BTreeSet::new();
        for Cell { row, column, key, edge, .. } in self.cells() {
            let (known, part) = match edge {
                Some(_) => (legend.edges.contains_key(&key), "edges"),
                None => (legend.tiles.contains_key(&key), "tiles"),
            };
            if !known && reported.insert((key, part)) {
                let message = format!("{key:?} is not among the {part} of legend `{name}`");
                check.fail_in_string(&self.rows[row], column, message);
            }
        }
    }
}

impl DrawnMap {
    /// Its south-west tile, and its size in tiles.
    pub(super) fn span(&self) -> (Tile, IVec2) {
        let characters = IVec2::new(self.width() as i32, self.rows.len() as i32);
        (self.origin, characters / (1 + i32::from(self.edges)))
    }

    fn check_heights(&self, check: &mut Check) {
        let size = self.span().1.as_usizevec2();
        if ![0, size.y].contains(&self.heights.len()) {
            let (rows, tiles) = (self.heights.len(), size.y);
            return check.fail(
                "heights",
                format!("`heights` has {rows} rows, and the map has {tiles} rows of tiles"),
            );
        }
        let is_sound = |word: &str| {
            word == NO_HEIGHT || word.parse::<f32>().is_ok_and(|it| it.abs() <= MAX_HEIGHT)
        };
        let fault = self.heights.iter().find_map(|row| {
            let mut words = row.split_ascii_whitespace().enumerate();
            Some((row, words.find(|&(east, word)| east >= size.x || !is_sound(word))?))
        });
        if let Some((row, (east, word))) = fault {
            let message = match east < size.x {
                true => format!(
                    "{word:?} is no height: write a number from -{MAX_HEIGHT} to {MAX_HEIGHT}, or `{NO_HEIGHT}`"
                ),
                false => format!("this row of `heights` is longer than the map's {} tiles", size.x),
            };
            check.fail_in_string(row, word.as_ptr().addr() - row.as_ptr().addr(), message);
        }
    }

    /// In characters.
    fn width(&self) -> usize {
        self.rows.iter().map(|row| row.chars().count()).max().unwrap_or(0)
    }

    fn cells(&self) -> impl Iterator<Item = Cell> {
        let width = self.width();
        let characters = self.rows.iter().enumerate().flat_map(|(row, text)| {
            text.chars().enumerate().map(move |(column, key)| (row, column, key))
        });
        characters.filter(|&(.., key)| key != CLEAR).filter_map(move |(row, column, key)| {
            let (east, north) = (column as i32, (self.rows.len() - 1 - row) as i32);
            let (east, north, edge) = match (self.edges, east % 2 == 1, north % 2 == 1) {
                (false, ..) => (east, north, None),
                (true, true, true) => (east / 2, north / 2, None),
                // A border edge is assigned to the tile inside the map, so that a door on it stands inside.
                (true, true, false) if row == 0 => (east / 2, north / 2 - 1, Some(Edge::North)),
                (true, true, false) => (east / 2, north / 2, Some(Edge::South)),
                (true, false, true) if column + 1 == width => {
                    (east / 2 - 1, north / 2, Some(Edge::East))
                }
                (true, false, true) => (east / 2, north / 2, Some(Edge::West)),
                // Corners are decoration.
                (true, false, false) => return None,
            };
            let tile = self.origin.offset(east, north);
            Some(Cell { row, column, key, tile, edge })
        })
    }

    /// The blueprints that the map places and their tiles, each with the row and column of its character.
    pub(super) fn spawns(
        &self,
        content: &Content,
    ) -> impl Iterator<Item = ((Tile, Id<Blueprint>), usize, usize)> {
        self.cells().filter_map(move |Cell { row, column, key, tile, edge }| {
            let legend = content.get::<Legend>(self.legend)?;
            let spawn = match edge {
                Some(_) => legend.edges.get(&key)?.spawn,
                None => legend.tiles.get(&key)?.spawn,
            };
            Some(((tile, spawn?), row, column))
        })
    }

    pub(super) fn paint(&self, canvas: &mut Canvas) {
        let Some(legend) = canvas.content.get::<Legend>(self.legend) else {
            return;
        };
        for Cell { key, tile, edge, .. } in self.cells() {
            if let Some((edge, meaning)) = edge.zip(legend.edges.get(&key)) {
                canvas.set_edge(tile, edge, meaning.wall, meaning.spawn);
            } else if let Some(meaning) = legend.tiles.get(&key) {
                let under = canvas.map.surface(tile);
                if let Some(ground) = meaning.ground.or(under.map(|it| it.ground)) {
                    let height = self.height.or(under.map(|it| it.height)).unwrap_or_default();
                    canvas.paint(tile, Some(Surface { ground, height }));
                }
                if let Some(blueprint) = meaning.spawn {
                    canvas.place(tile, blueprint, meaning.facing);
                }
            }
        }
        for (row, north) in self.heights.iter().rev().zip(0..) {
            for (word, east) in row.split_ascii_whitespace().zip(0..) {
                let tile = self.origin.offset(east, north);
                if let Some((surface, height)) = canvas.map.surface(tile).zip(word.parse().ok()) {
                    *canvas.map.surfaces.get_mut(tile) = Some(Surface { height, ..surface });
                }
            }
        }
    }
}
