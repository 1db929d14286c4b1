use std::ops::Range;

use super::{
    moves::Moves,
    window::{CENTRE, Row, SIDE, column_mask, set_bits},
};
use crate::space::Heading::*;

/// The tiles that are at most `steps` from the start, row by row. Only the `wanted` rows are complete.
pub(super) fn flood(moves: &Moves, steps: usize, wanted: Range<usize>) -> [Row; SIDE] {
    let mut reached = [0; SIDE];
    reached[CENTRE] = 1 << CENTRE;
    // Each wave reuses the buffer from two waves ago. Stale bits in it are harmless: they lead to no new tile.
    let (mut wave, mut next) = (&mut reached.clone(), &mut [0; SIDE]);
    let mut wave_rows: u128 = 1 << CENTRE;
    for left in (0..steps).rev() {
        let useful = column_mask(wanted.start.saturating_sub(left)..wanted.end + left);
        let near = (wave_rows | (wave_rows << 1) | (wave_rows >> 1)) & useful;
        wave_rows = 0;
        for row in set_bits(near) {
            let beside = |row: usize| wave.get(row).copied().unwrap_or(0);
            let (below, level, above) = (beside(row.wrapping_sub(1)), wave[row], beside(row + 1));
            let can = moves.ending_in(row);
            let west = (below & can[NorthWest]) | (level & can[West]) | (above & can[SouthWest]);
            let east = (below & can[NorthEast]) | (level & can[East]) | (above & can[SouthEast]);
            let straight = (below & can[North]) | (above & can[South]);
            next[row] = ((west >> 1) | (east << 1) | straight) & !reached[row];
            reached[row] |= next[row];
            wave_rows |= u128::from(next[row] != 0) << row;
        }
        (wave, next) = (next, wave);
    }
    reached
}
