//! Players' routes: a breadth-first search in a window around the start.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::{Area, Collision, Flags, Goal, Heading, Reach, Tile, step};

const WINDOW: i32 = 128;
const MOST_TURNS: usize = 25;
/// How far from an unreachable goal a route may end instead.
const FALLBACK_RADIUS: u8 = 10;
const FALLBACK_STEPS: u16 = 100;

/// A way across the map, as its turning points and its end.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Route(VecDeque<Tile>);

impl Route {
    /// Whether no step is left.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Every tile stepped on, for a mover that starts at `start`.
    pub fn tiles(&self, start: Tile) -> impl Iterator<Item = Tile> + use<> {
        let (mut route, mut at) = (self.clone(), start);
        std::iter::from_fn(move || {
            at = at.step(route.heading(at)?);
            route.arrive(at);
            Some(at)
        })
    }

    /// Where it first turns, or else ends. The way there is straight.
    pub fn first_turn(&self) -> Option<Tile> {
        self.0.front().copied()
    }

    pub(crate) fn heading(&self, from: Tile) -> Option<Heading> {
        Heading::between(from, *self.0.front()?)
    }

    pub(crate) fn arrive(&mut self, at: Tile) {
        self.0.pop_front_if(|turn| *turn == at);
    }

    pub(crate) fn is_on_last_leg(&self) -> bool {
        self.0.len() <= 1
    }
}

impl Collision {
    /// The shortest route to `goal`, or failing that to the best tile within 10 of it. Empty if the mover
    /// is there already or can get no nearer.
    ///
    /// It ignores actors, stays within 64 tiles of the start, and ends at its 25th turn.
    pub fn route(&self, mover: Area, goal: Goal) -> Route {
        self.search(mover, goal, |search| search.nearest(goal.area))
    }

    /// Like [`route`](Self::route), but empty unless the goal itself can be reached.
    pub fn exact_route(&self, mover: Area, goal: Goal) -> Route {
        self.search(mover, goal, |_| None)
    }

    fn search(
        &self,
        mover: Area,
        mut goal: Goal,
        fallback: impl Fn(&Search) -> Option<Tile>,
    ) -> Route {
        // An archer heads for the target itself, and stops on the way once in range.
        if let Reach::Within(_) = goal.reach {
            goal.reach = Reach::default();
        }
        if mover.corner.floor != goal.area.corner.floor || self.reaches(mover, goal) {
            return Route::default();
        }
        let mut search = Search::new(self, mover);
        let end = search.run(|tile| self.reaches(mover.at(tile), goal));
        let end = end.or_else(|| fallback(&search));
        end.map(|end| search.trace(end)).unwrap_or_default()
    }
}

#[derive(Clone, Copy)]
struct Visit {
    /// The step that first led here. The start has none.
    by: Option<Heading>,
    steps: u16,
}

struct Search {
    mover: Area,
    corner: Tile,
    flags: Vec<Flags>,
    visits: Vec<Option<Visit>>,
}

impl Search {
    fn new(collision: &Collision, mover: Area) -> Self {
        let corner = mover.corner.offset(-WINDOW / 2, -WINDOW / 2);
        Self {
            mover,
            corner,
            flags: collision.grid.square(corner, WINDOW),
            visits: vec![None; (WINDOW * WINDOW) as usize],
        }
    }

    fn slot(&self, tile: Tile) -> Option<usize> {
        let (east, north) = (tile.x - self.corner.x, tile.z - self.corner.z);
        let inside = east >= 0 && north >= 0 && east < WINDOW && north < WINDOW;
        inside.then(|| (north * WINDOW + east) as usize)
    }

    fn visit(&self, tile: Tile) -> Option<Visit> {
        self.visits[self.slot(tile)?]
    }

    fn run(&mut self, is_goal: impl Fn(Tile) -> bool) -> Option<Tile> {
        let start = self.slot(self.mover.corner)?;
        self.visits[start] = Some(Visit { by: None, steps: 0 });
        let mut queue = VecDeque::from([(self.mover.corner, 0)]);
        while let Some((tile, steps)) = queue.pop_front() {
            if is_goal(tile) {
                return Some(tile);
            }
            for heading in Heading::ALL {
                let next = tile.step(heading);
                let flags = |tile| self.slot(tile).map_or(Flags::NO_GROUND, |it| self.flags[it]);
                if let Some(slot) = self.slot(next)
                    && self.visits[slot].is_none()
                    && step::is_legal(flags, self.mover.at(tile), heading, Flags::UNWALKABLE)
                {
                    let (by, steps) = (Some(heading), steps + 1);
                    self.visits[slot] = Some(Visit { by, steps });
                    queue.push_back((next, steps));
                }
            }
        }
        None
    }

    /// The visited tile closest to `goal`, then fewest steps away, then lowest in `x`, then in `z`.
    fn nearest(&self, goal: Area) -> Option<Tile> {
        Area::around(goal.corner, FALLBACK_RADIUS)
            .tiles()
            .filter_map(|tile| {
                let steps = self.visit(tile)?.steps;
                let (east, north) = Area::from(tile).gap(goal);
                (steps < FALLBACK_STEPS).then_some((east * east + north * north, steps, tile))
            })
            .min()
            .map(|(.., tile)| tile)
    }

    fn trace(&self, mut tile: Tile) -> Route {
        let mut turns = VecDeque::new();
        let mut onward = None;
        while let Some(by) = self.visit(tile).and_then(|visit| visit.by) {
            if onward.replace(by) != Some(by) {
                turns.push_front(tile);
            }
            let (east, north) = by.delta();
            tile = tile.offset(-east, -north);
        }
        turns.truncate(MOST_TURNS);
        Route(turns)
    }
}
