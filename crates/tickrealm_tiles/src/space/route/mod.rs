//! Players' routes, searched in a window around the start.
//!
//! Ties between shortest routes go to the one whose headings come first in [`Heading::ALL`], which is the route that a
//! plain breadth-first search finds. These searches give the same result, but use bitmasks to process a whole row of
//! tiles at a time.

mod distances;
mod flood;
mod moves;
mod path;
mod search;
mod window;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use self::search::Search;
use super::{Area, Collision, Goal, Heading, Reach, Tile};

const MAX_TURNS: usize = 25;

/// A path across the map, stored as its turning points and its end.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Route(VecDeque<Tile>);

impl Route {
    fn along(start: Tile, steps: impl IntoIterator<Item = Heading>) -> Self {
        let (mut at, mut steps) = (start, steps.into_iter().peekable());
        let mut turns = VecDeque::new();
        while let Some(heading) = steps.next()
            && turns.len() < MAX_TURNS
        {
            at = at.step(heading);
            if steps.peek() != Some(&heading) {
                turns.push_back(at);
            }
        }
        Self(turns)
    }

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
        // Keys and sticks send a player one step at a time.
        if goal == Goal::new(goal.area.corner, Reach::Upon)
            && mover.corner.distance(goal.area.corner) == 1
            && Heading::between(mover.corner, goal.area.corner)
                .is_some_and(|it| self.can_step(mover, it))
        {
            return Route([goal.area.corner].into());
        }
        let search = Search::new(self, mover, goal);
        search.as_ref().and_then(Search::reach_or_approach).unwrap_or_default()
    }

    /// Like [`route`](Self::route), but empty unless the goal itself can be reached.
    pub fn exact_route(&self, mover: Area, goal: Goal) -> Route {
        Search::new(self, mover, goal).as_ref().and_then(Search::reach).unwrap_or_default()
    }
}
