//! Pieces: parts of a map, such as a house, that are kept to be stamped again.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::Deserialize;
use tickrealm_art::Roof;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{
    MAX_TILES,
    legend::{CLEAR, Meaning},
};

#[derive(Deserialize)]
pub(crate) struct Piece {
    /// What each character for a tile means in the rows, as in a legend.
    #[serde(default)]
    pub(crate) tiles: BTreeMap<char, Meaning>,
    /// What each character for an edge means in the rows, as in a legend.
    #[serde(default)]
    pub(crate) edges: BTreeMap<char, Meaning>,
    /// Its 1 to 8 floors, from the lowest up.
    pub(crate) floors: Vec<PieceFloor>,
    /// Its roofs, with tiles counted from the piece's south-west corner.
    #[serde(default)]
    pub(crate) roofs: Vec<Roof>,
}

/// One floor of a piece. It is written like a map with `edges`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PieceFloor {
    /// An odd number of rows, in which edges and tiles alternate. A space leaves what is already there.
    pub(crate) rows: Vec<String>,
    /// The heights of the ground, as in a map, with one row for each row of tiles. It may be left out.
    #[serde(default)]
    pub(crate) heights: Vec<String>,
}

impl Piece {
    pub(crate) fn size(&self) -> IVec2 {
        let size = |floor: &PieceFloor| {
            let width = floor.rows.iter().map(|it| it.chars().count()).max().unwrap_or(0);
            ivec2(width as i32, floor.rows.len() as i32) / 2
        };
        self.floors.iter().map(size).fold(IVec2::ONE, IVec2::max)
    }
}

impl ContentKind for Piece {
    const NAME: &str = "piece";
}

impl Section for Piece {
    type Of = Self;
    const SECRET: bool = true;

    fn check(&self, check: &mut Check) {
        check.within("floors", self.floors.len(), 1..=8);
        if self.size().as_u64vec2().element_product() > MAX_TILES {
            return check
                .fail("floors", format!("a piece has at most {MAX_TILES} tiles on a floor"));
        }
        self.roofs.iter().for_each(|roof| roof.check(check));
        for PieceFloor { rows, heights } in &self.floors {
            if rows.len().is_multiple_of(2) || ![0, rows.len() / 2].contains(&heights.len()) {
                return check.fail("rows", "a floor has an odd count of rows, and a row of `heights` for each row of tiles");
            }
            for (number, row) in rows.iter().enumerate() {
                let is_unknown = |&(column, key): &(usize, char)| match (number % 2, column % 2) {
                    (0, 0) => false,
                    (1, 1) => key != CLEAR && !self.tiles.contains_key(&key),
                    _ => key != CLEAR && !self.edges.contains_key(&key),
                };
                if let Some((column, key)) = row.chars().enumerate().find(is_unknown) {
                    return check.fail_in_string(
                        row,
                        column,
                        format!("the piece gives {key:?} no meaning here"),
                    );
                }
            }
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_content::<Piece>("pieces").declare_fields::<Piece>();
}
