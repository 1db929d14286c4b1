//! An A* search over whole rows of tiles, from the ends of a route back to its start.
//!
//! A tile's *bound* is its steps from an end plus its rows from the start: no route through it is shorter.
//! Tiles are settled in order of bound. Moving a row toward the start keeps the bound, so a route with
//! no detour is measured in one sweep of the rows, and each step of detour takes one more.

use std::mem;

use super::{
    moves::Moves,
    window::{CENTRE, Cell, Row, SIDE, has_bit},
};
use crate::space::Heading::*;

/// The distance to the nearest end, for every tile that is on a shortest route.
pub(super) struct Distances {
    settled: [Row; SIDE],
    bands: Vec<Band>,
    /// For each row, the index of its band with the most steps. Bands share no tiles, so a `u16` is enough.
    farthest: [Option<u16>; SIDE],
}

/// The tiles of one row that are the same number of steps from an end.
struct Band {
    tiles: Row,
    steps: usize,
    /// The index of this row's band with the next lower number of steps.
    nearer: Option<u16>,
}

impl Distances {
    pub(super) fn new() -> Self {
        Self { settled: [0; SIDE], bands: Vec::with_capacity(4 * SIDE), farthest: [None; SIDE] }
    }

    /// Returns the steps from the start to the nearest of `ends`, if that is at most `limit`.
    pub(super) fn measure(&mut self, moves: &Moves, ends: &[Cell], limit: usize) -> Option<usize> {
        let mut ends = ends.to_vec();
        ends.sort_unstable_by_key(|&(_, row)| rows_from_start(row));
        let least = rows_from_start(ends.first()?.1);
        let mut ends = ends.into_iter().peekable();

        let mut queues = [Queue::EMPTY; 3];
        let [mut now, mut next, mut later] = queues.each_mut();
        for bound in least..=limit {
            while let Some((column, row)) = ends.next_if(|end| rows_from_start(end.1) == bound) {
                now.push(row, 1 << column);
            }
            while let Some(row) = now.outermost() {
                self.sweep(moves, bound, row, [now, next, later]);
            }
            if has_bit(self.settled[CENTRE], CENTRE) {
                return Some(bound);
            }
            if next.outermost().or(later.outermost()).is_none() && ends.peek().is_none() {
                break;
            }
            (now, next, later) = (next, later, now);
        }
        None
    }

    /// Settles the tiles of `bound` from `row` inward, for as long as one row leads to the next.
    fn sweep(&mut self, moves: &Moves, bound: usize, mut row: usize, queues: [&mut Queue; 3]) {
        let [now, next, later] = queues;
        let mut tiles = self.unsettled(row, now.take(row));
        while tiles != 0 {
            self.settle(row, tiles, bound - rows_from_start(row));
            let arrivals = moves.ending_in(row);
            let by = |heading| arrivals.origins(tiles, heading);
            let below = (row.wrapping_sub(1), by(NorthWest) | by(North) | by(NorthEast));
            let above = (row + 1, by(SouthWest) | by(South) | by(SouthEast));
            let (outward, inward) = if row < CENTRE { (below, above) } else { (above, below) };

            // A move along the row adds one to the bound, and a move outward two.
            next.push(row, self.unsettled(row, by(West) | by(East)));
            later.push(outward.0, self.unsettled(outward.0, outward.1));
            match rows_from_start(row) {
                0 => return later.push(inward.0, self.unsettled(inward.0, inward.1)),
                // The start's row waits for the sweeps of both sides.
                1 => return now.push(CENTRE, inward.1),
                _ => row = inward.0,
            }
            tiles = self.unsettled(row, now.take(row) | inward.1);
        }
    }

    fn unsettled(&self, row: usize, tiles: Row) -> Row {
        self.settled.get(row).map_or(0, |settled| tiles & !settled)
    }

    fn settle(&mut self, row: usize, tiles: Row, steps: usize) {
        self.settled[row] |= tiles;
        let nearer = self.farthest[row].replace(self.bands.len() as u16);
        self.bands.push(Band { tiles, steps, nearer });
    }

    /// The tiles of `row` that are `steps` from an end. It discards farther tiles, so call it with falling `steps`.
    #[inline]
    pub(super) fn tiles_at_distance(&mut self, row: usize, steps: usize) -> Row {
        while let Some(&Some(index)) = self.farthest.get(row) {
            let band = &self.bands[usize::from(index)];
            if band.steps <= steps {
                return if band.steps == steps { band.tiles } else { 0 };
            }
            self.farthest[row] = band.nearer;
        }
        0
    }
}

fn rows_from_start(row: usize) -> usize {
    row.abs_diff(CENTRE)
}

/// Tiles of one bound that wait to be settled.
struct Queue {
    tiles: [Row; SIDE],
    /// One bit per row that has queued tiles. The first word is for rows below the start, the second for the rest.
    rows: [u64; 2],
}

impl Queue {
    const EMPTY: Self = Self { tiles: [0; SIDE], rows: [0; 2] };

    fn push(&mut self, row: usize, tiles: Row) {
        if let Some(waiting) = self.tiles.get_mut(row) {
            *waiting |= tiles;
            self.rows[row / CENTRE] |= u64::from(tiles != 0) << (row % CENTRE);
        }
    }

    fn take(&mut self, row: usize) -> Row {
        self.rows[row / CENTRE] &= !(1 << (row % CENTRE));
        mem::take(&mut self.tiles[row])
    }

    /// The next row to sweep. Rows go from each side inward, with the start's row last, so none is swept twice.
    fn outermost(&self) -> Option<usize> {
        match self.rows {
            [0, 0] => None,
            [0, rest] => Some(CENTRE + rest.ilog2() as usize),
            [below, _] => Some(below.trailing_zeros() as usize),
        }
    }
}
