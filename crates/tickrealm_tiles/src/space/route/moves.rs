use std::{cell::OnceCell, ops::Index};

use super::window::{Row, SIDE, Window};
use crate::space::{
    Area, Collision, Edge, Edges, Footprint, Heading, Tile, entrances::Square, step::newly_covered,
};

/// The legal steps that end in one row: for each [`Heading`], the columns from which they begin.
pub(super) struct Arrivals([Row; 8]);

impl Arrivals {
    /// The columns from which a step by `heading` ends on one of `tiles`.
    pub(super) fn origins(&self, tiles: Row, heading: Heading) -> Row {
        match heading.delta().0 {
            -1 => self[heading] & (tiles << 1),
            1 => self[heading] & (tiles >> 1),
            _ => self[heading] & tiles,
        }
    }
}

impl Index<Heading> for Arrivals {
    type Output = Row;

    fn index(&self, heading: Heading) -> &Row {
        &self.0[heading as usize]
    }
}

/// [`Collision::can_step`] for every tile of a window. Tiles outside the window count as blocked. Headings and edges
/// are in the window's orientation, so they may be transposed.
pub(super) struct Moves<'a> {
    entrances: Square<'a>,
    /// For a mover larger than one tile: the tiles that each heading newly covers, as offsets from its old corner.
    covered: Option<[Vec<(Tile, Edges)>; 8]>,
    /// Most searches need few of the rows, so each is worked out when first asked for.
    rows: Vec<OnceCell<Arrivals>>,
}

impl<'a> Moves<'a> {
    pub(super) fn new(collision: &'a Collision, window: Window, size: Footprint) -> Self {
        let (width, length) = window.orientation.apply((size.width, size.length));
        let mover = Area::new(Tile::default(), Footprint::new(width, length));
        let covered = || Heading::ALL.map(|heading| newly_covered(mover, heading).collect());
        Self {
            entrances: collision.entrances.square(window.corner, window.orientation),
            covered: (size != Footprint::default()).then(covered),
            rows: (0..SIDE).map(|_| OnceCell::new()).collect(),
        }
    }

    /// The tiles of `row` that can be entered by any edge.
    pub(super) fn enterable(&self, row: usize) -> Row {
        Edge::ALL.into_iter().fold(0, |any, edge| any | self.entrances.open(row, edge))
    }

    #[inline]
    pub(super) fn ending_in(&self, row: usize) -> &Arrivals {
        self.rows[row].get_or_init(|| match &self.covered {
            None => self.for_one_tile(row),
            Some(covered) => Arrivals(
                Heading::ALL
                    .map(|heading| self.for_large(row, heading, &covered[heading as usize])),
            ),
        })
    }

    fn for_one_tile(&self, row: usize) -> Arrivals {
        let open = |row, edge| self.entrances.open(row, edge);
        let (west, east) = (open(row, Edge::East) << 1, open(row, Edge::West) >> 1);
        let (south, north) = (open(row, Edge::North), open(row, Edge::South));
        // Both ways round must be open, so that no corner is cut.
        let diagonals = |ahead: Row, from: usize| {
            let leftward = ahead & west & ((open(from, Edge::East) & ahead) << 1);
            let rightward = ahead & east & ((open(from, Edge::West) & ahead) >> 1);
            (leftward, rightward)
        };
        let (south_west, south_east) = diagonals(south, row + 1);
        let (north_west, north_east) = diagonals(north, row.wrapping_sub(1));
        Arrivals([west, east, south, north, south_west, south_east, north_west, north_east])
    }

    fn for_large(&self, row: usize, heading: Heading, covered: &[(Tile, Edges)]) -> Row {
        covered.iter().fold(Row::MAX, |legal, &(offset, edges)| {
            let row = row.wrapping_add_signed((offset.z - heading.delta().1) as isize);
            let open = edges.iter().fold(Row::MAX, |all, it| all & self.entrances.open(row, it));
            legal & u32::try_from(offset.x).map_or(open << 1, |east| open.unbounded_shr(east))
        })
    }
}
