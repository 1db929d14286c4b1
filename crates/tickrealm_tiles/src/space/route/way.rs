use super::{
    distances::Distances,
    moves::Moves,
    window::{CENTRE, Place, SIDE, Window, has},
};
use crate::space::Heading;

/// Every step of a route, and where they end.
pub(super) struct Way {
    pub(super) steps: Vec<Heading>,
    pub(super) end: Place,
}

impl Way {
    /// The shortest to any of `ends`, if that takes at most `limit` steps. Each of its steps is the first
    /// heading that leads one step closer.
    pub(super) fn to(ends: &[Place], limit: usize, moves: &Moves, window: Window) -> Option<Self> {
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
                    && has(moves.ending_in(row + it.up - 1)[it.in_window], column)
            })?;
            steps.push(choice.on_map);
            (column, row) = (column + choice.along - 1, row + choice.up - 1);
        }
        Some(Self { steps, end: (column, row) })
    }
}

/// A heading, and where it leads among the three by three tiles about a mover.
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

/// A bit for each of the three by three tiles about a place that is `steps` from an end. Columns wrap
/// round at the window's edge, where no step is legal anyway.
fn neighbours_at(distances: &mut Distances, (column, row): Place, steps: usize) -> u32 {
    (0..3).fold(0, |found, up| {
        let tiles = distances.count_down((row + up).wrapping_sub(1), steps);
        let three = tiles.rotate_right((column + SIDE - 1) as u32) as u32 & 0b111;
        found | (three << (3 * up))
    })
}
