use super::{
    distances::Distances,
    moves::Moves,
    window::{CENTRE, Cell, SIDE, Window, has_bit},
};
use crate::space::Heading;

/// Every step of a route, and where they end.
pub(super) struct Path {
    pub(super) steps: Vec<Heading>,
    pub(super) end: Cell,
}

impl Path {
    /// The shortest path to any of `ends`, if it takes at most `limit` steps. Each step uses the first heading in
    /// [`Heading::ALL`] that leads one step closer.
    pub(super) fn to(ends: &[Cell], limit: usize, moves: &Moves, window: Window) -> Option<Self> {
        if ends.is_empty() {
            return None;
        }
        let mut distances = Distances::new();
        let length = distances.measure(moves, ends, limit)?;

        let choices = Heading::ALL.map(|heading| Choice::new(heading, window));
        let mut steps = Vec::with_capacity(length);
        let (mut column, mut row) = (CENTRE, CENTRE);
        for left in (0..length).rev() {
            let closer = neighbours_at(&mut distances, (column, row), left);
            let choice = choices.iter().find(|it| {
                (closer >> (3 * it.up + it.along)) & 1 != 0
                    && has_bit(moves.ending_in(row + it.up - 1)[it.in_window], column)
            })?;
            steps.push(choice.on_map);
            (column, row) = (column + choice.along - 1, row + choice.up - 1);
        }
        Some(Self { steps, end: (column, row) })
    }
}

/// A heading, and the cell that it leads to in the 3 by 3 block around the mover.
struct Choice {
    on_map: Heading,
    in_window: Heading,
    along: usize,
    up: usize,
}

impl Choice {
    fn new(on_map: Heading, window: Window) -> Self {
        let in_window = window.heading(on_map);
        let (along, up) = in_window.delta();
        Self { on_map, in_window, along: (along + 1) as usize, up: (up + 1) as usize }
    }
}

/// A bitmask of the tiles in the 3 by 3 block around a cell that are `steps` from an end. Columns wrap around at the
/// window's edge, where no step is legal anyway.
fn neighbours_at(distances: &mut Distances, (column, row): Cell, steps: usize) -> u32 {
    (0..3).fold(0, |found, up| {
        let tiles = distances.tiles_at_distance((row + up).wrapping_sub(1), steps);
        let three = tiles.rotate_right((column + SIDE - 1) as u32) as u32 & 0b111;
        found | (three << (3 * up))
    })
}
