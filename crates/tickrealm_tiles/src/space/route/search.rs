use std::ops::Range;

use super::{
    Route,
    flood::flood,
    moves::Moves,
    path::Path,
    window::{Cell, Row, Window, column_mask, set_bits},
};
use crate::space::{Area, Collision, Goal, Reach, Tile};

/// How far from an unreachable goal a route may end instead.
const FALLBACK_RADIUS: i32 = 10;
/// The most steps that such a route may take.
const FALLBACK_STEPS: usize = 99;

/// Decides where a route may end.
pub(super) struct Search<'a> {
    collision: &'a Collision,
    mover: Area,
    goal: Goal,
    window: Window,
    moves: Moves<'a>,
}

impl<'a> Search<'a> {
    /// Returns `None` if the goal is already reached or is on another floor.
    pub(super) fn new(collision: &'a Collision, mover: Area, mut goal: Goal) -> Option<Self> {
        // An archer heads for the target itself, and stops on the way once in range.
        if let Reach::Within(_) = goal.reach {
            goal.reach = Reach::default();
        }
        if mover.corner.floor != goal.area.corner.floor || collision.reaches(mover, goal) {
            return None;
        }
        let window = Window::new(mover.corner, goal.area);
        let moves = Moves::new(collision, window, mover.size);
        Some(Self { collision, mover, goal, window, moves })
    }

    /// The route to the goal itself.
    pub(super) fn reach(&self) -> Option<Route> {
        self.path_to(&self.ends(), usize::MAX).map(|path| self.route(path))
    }

    /// The route to the goal, or failing that to the tile closest to it, then fewest steps away, then
    /// lowest in `x`, then in `z`.
    pub(super) fn reach_or_approach(&self) -> Option<Route> {
        let ends = self.ends();
        let path = if ends.is_empty() {
            // The goal is blocked. The closest free tiles are usually reachable, which avoids a flood fill.
            let closest = self.closest(|row| self.free(row));
            if closest.is_empty() {
                return None;
            }
            self.path_to_nearest(closest)
        } else {
            self.path_to(&ends, usize::MAX)
        };
        let path = path.or_else(|| {
            let reached = flood(&self.moves, FALLBACK_STEPS, self.fallback_range().1);
            self.path_to_nearest(self.closest(|row| reached[row]))
        });
        path.map(|path| self.route(path))
    }

    fn route(&self, path: Path) -> Route {
        Route::along(self.mover.corner, path.steps)
    }

    /// The free tiles from which the mover has reached the goal.
    fn ends(&self) -> Vec<Cell> {
        let Self { collision, mover, goal, window, .. } = *self;
        let (width, length) = (mover.size.width.max(1), mover.size.length.max(1));
        let low = goal.area.corner.offset(-i32::from(width), -i32::from(length));
        let (columns, rows) = window.clip(low, goal.area.far_corner().offset(1, 1));
        let mut ends = Vec::new();
        for row in rows {
            let free = set_bits(self.free(row) & column_mask(columns.clone())).map(|it| (it, row));
            ends.extend(free.filter(|&it| collision.reaches(mover.at(window.tile(it)), goal)));
        }
        ends
    }

    fn path_to(&self, ends: &[Cell], limit: usize) -> Option<Path> {
        Path::to(ends, limit, &self.moves, self.window)
    }

    /// The path to the nearest of `ends`. Ties go to the lowest `x`, then the lowest `z`.
    fn path_to_nearest(&self, mut ends: Vec<Cell>) -> Option<Path> {
        let mut path = self.path_to(&ends, FALLBACK_STEPS)?;
        loop {
            let (found, steps) = (self.window.tile(path.end), path.steps.len());
            let may_tie =
                |end: Tile| end < found && end.distance(self.mover.corner) <= steps as u32;
            ends.retain(|&end| may_tie(self.window.tile(end)));
            match self.path_to(&ends, steps) {
                Some(lower) => path = lower,
                None => return Some(path),
            }
        }
    }

    /// The tiles of `row` on which the mover's corner might come to rest.
    fn free(&self, row: usize) -> Row {
        let (columns, rows) = self.window.clip(self.mover.corner, self.mover.far_corner());
        self.moves.enterable(row) | if rows.contains(&row) { column_mask(columns) } else { 0 }
    }

    /// The columns and the rows in which a route to an unreachable goal may end.
    fn fallback_range(&self) -> (Range<usize>, Range<usize>) {
        let (corner, radius) = (self.goal.area.corner, FALLBACK_RADIUS);
        self.window.clip(corner.offset(-radius, -radius), corner.offset(radius, radius))
    }

    /// Of the `tiles` within the fallback radius, those closest to the goal.
    fn closest(&self, tiles: impl Fn(usize) -> Row) -> Vec<Cell> {
        let (columns, rows) = self.fallback_range();
        let goal = self.goal.area;
        let [low, high] = [goal.corner, goal.far_corner()].map(|it| self.window.offset_of(it));
        let gap = |at: usize, low: i32, high: i32| (low - at as i32).max(at as i32 - high).max(0);

        let (mut closest, mut least) = (Vec::new(), i32::MAX);
        // Scan outward from the goal, so that far rows can be skipped.
        let middle = low.1.clamp(rows.start as i32, rows.end as i32) as usize;
        for row in (middle..rows.end).chain((rows.start..middle).rev()) {
            let across = gap(row, low.1, high.1).pow(2);
            if across > least {
                continue;
            }
            for column in set_bits(tiles(row) & column_mask(columns.clone())) {
                let squared = across + gap(column, low.0, high.0).pow(2);
                if squared < least {
                    least = squared;
                    closest.clear();
                }
                if squared == least {
                    closest.push((column, row));
                }
            }
        }
        closest
    }
}
