use std::ops::Range;

use crate::space::{Area, Heading, Tile, entrances::Lay};

/// A bit for each tile in one row of a window. The lowest is column 0.
pub(super) type Row = u128;

/// A column and a row of a window.
pub(super) type Place = (usize, usize);

/// The tiles along each side of a window.
pub(super) const SIDE: usize = Row::BITS as usize;
/// The column and the row of the start.
pub(super) const CENTRE: usize = SIDE / 2;

/// The square that a route stays within.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub(super) corner: Tile,
    pub(super) lay: Lay,
}

impl Window {
    /// Laid so that the way to `goal` crosses rows more than it runs along them, which is quicker to search.
    pub(super) fn new(start: Tile, goal: Area) -> Self {
        let (east, north) = Area::from(start).gap(goal);
        let lay = if east.abs() > north.abs() { Lay::Mirrored } else { Lay::Plain };
        Self { corner: start.offset(-(CENTRE as i32), -(CENTRE as i32)), lay }
    }

    pub(super) fn tile(self, place: Place) -> Tile {
        let (east, north) = self.lay.of(place);
        self.corner.offset(east as i32, north as i32)
    }

    /// The column and the row of `tile`, which may be outside.
    pub(super) fn offset_of(self, tile: Tile) -> (i32, i32) {
        self.lay.of((tile.x - self.corner.x, tile.z - self.corner.z))
    }

    /// What a heading on the map is in the window.
    pub(super) fn heading(self, heading: Heading) -> Heading {
        use Heading::*;
        const MIRRORED: [Heading; 8] =
            [South, North, West, East, SouthWest, NorthWest, SouthEast, NorthEast];
        if self.lay == Lay::Plain { heading } else { MIRRORED[heading as usize] }
    }

    /// The columns and the rows of the rectangle from `low` to `high` that are inside.
    pub(super) fn clip(self, low: Tile, high: Tile) -> (Range<usize>, Range<usize>) {
        let index = |offset: i32| offset.clamp(0, SIDE as i32) as usize;
        let (low, high) = (self.offset_of(low), self.offset_of(high));
        (index(low.0)..index(high.0 + 1), index(low.1)..index(high.1 + 1))
    }
}

pub(super) fn has(row: Row, column: usize) -> bool {
    (row >> column) & 1 != 0
}

/// The row that has just `columns`.
pub(super) fn only(columns: Range<usize>) -> Row {
    let from = |column: usize| Row::MAX.unbounded_shl(column as u32);
    from(columns.start) & !from(columns.end)
}

/// Which bits are set, from the lowest.
pub(super) fn bits_of(mut bits: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = bits.trailing_zeros() as usize;
        bits &= bits.checked_sub(1)?;
        Some(lowest)
    })
}
