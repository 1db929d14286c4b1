use std::ops::Range;

use crate::space::{Area, Heading, Tile, entrances::Orientation};

/// A bit for each tile in one row of a window. The lowest is column 0.
pub(super) type Row = u128;

/// A column and a row of a window.
pub(super) type Cell = (usize, usize);

/// The tiles along each side of a window.
pub(super) const SIDE: usize = Row::BITS as usize;
/// The column and the row of the start.
pub(super) const CENTRE: usize = SIDE / 2;

/// The square that a route stays within.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub(super) corner: Tile,
    pub(super) orientation: Orientation,
}

impl Window {
    /// Picks the orientation in which the path to `goal` mostly crosses rows, because that is quicker to search.
    pub(super) fn new(start: Tile, goal: Area) -> Self {
        let (east, north) = Area::from(start).gap(goal);
        let orientation =
            if east.abs() > north.abs() { Orientation::Transposed } else { Orientation::Plain };
        Self { corner: start.offset(-(CENTRE as i32), -(CENTRE as i32)), orientation }
    }

    pub(super) fn tile(self, cell: Cell) -> Tile {
        let (east, north) = self.orientation.apply(cell);
        self.corner.offset(east as i32, north as i32)
    }

    /// The column and the row of `tile`, which may be outside.
    pub(super) fn offset_of(self, tile: Tile) -> (i32, i32) {
        self.orientation.apply((tile.x - self.corner.x, tile.z - self.corner.z))
    }

    /// Converts a heading on the map to the window's orientation.
    pub(super) fn heading(self, heading: Heading) -> Heading {
        use Heading::*;
        const TRANSPOSED: [Heading; 8] =
            [South, North, West, East, SouthWest, NorthWest, SouthEast, NorthEast];
        if self.orientation == Orientation::Plain { heading } else { TRANSPOSED[heading as usize] }
    }

    /// The columns and the rows of the rectangle from `low` to `high` that are inside.
    pub(super) fn clip(self, low: Tile, high: Tile) -> (Range<usize>, Range<usize>) {
        let index = |offset: i32| offset.clamp(0, SIDE as i32) as usize;
        let (low, high) = (self.offset_of(low), self.offset_of(high));
        (index(low.0)..index(high.0 + 1), index(low.1)..index(high.1 + 1))
    }
}

pub(super) fn has_bit(row: Row, column: usize) -> bool {
    (row >> column) & 1 != 0
}

/// A row in which only the bits of `columns` are set.
pub(super) fn column_mask(columns: Range<usize>) -> Row {
    let from = |column: usize| Row::MAX.unbounded_shl(column as u32);
    from(columns.start) & !from(columns.end)
}

/// The indices of the set bits, lowest first.
pub(super) fn set_bits(mut bits: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = bits.trailing_zeros() as usize;
        bits &= bits.checked_sub(1)?;
        Some(lowest)
    })
}
