//! The rule for routes, written as a plain breadth-first search.

use std::collections::{HashMap, VecDeque};

use super::*;

/// The tile that a visit first came from, and its steps from the start.
type Visits = HashMap<Tile, (Tile, u32)>;

/// Every tile stepped on, and whether the search came to the goal itself.
pub(super) fn plain_route(collision: &Collision, mover: Area, mut goal: Goal) -> (Vec<Tile>, bool) {
    if let Reach::Within(_) = goal.reach {
        goal.reach = Reach::default();
    }
    let start = mover.corner;
    let window = Area::new(start.offset(-64, -64), Footprint::new(128, 128));
    let mut visits = Visits::from([(start, (start, 0))]);
    let mut queue = VecDeque::from([(mover, 0)]);
    while let Some((here, steps)) = queue.pop_front() {
        if collision.reaches(here, goal) {
            return (trace(&visits, start, here.corner), true);
        }
        for heading in Heading::ALL {
            let next = Area::new(here.corner.step(heading), mover.size);
            if !visits.contains_key(&next.corner)
                && window.contains(next.corner)
                && window.contains(next.far_corner())
                && collision.can_step(here, heading)
            {
                visits.insert(next.corner, (here.corner, steps + 1));
                queue.push_back((next, steps + 1));
            }
        }
    }
    let ranked = Area::around(goal.area.corner, 10).tiles().filter_map(|tile| {
        let (steps, nearest) = (visits.get(&tile)?.1, goal.area.nearest(tile));
        let gap = (nearest.x - tile.x).pow(2) + (nearest.z - tile.z).pow(2);
        (steps < 100).then_some((gap, steps, tile.x, tile.z, tile))
    });
    (trace(&visits, start, ranked.min().map_or(start, |(.., tile)| tile)), false)
}

/// The way to `end`, up to its 25th turn.
fn trace(visits: &Visits, start: Tile, end: Tile) -> Vec<Tile> {
    let mut steps = Vec::new();
    let mut at = end;
    while at != start {
        let from = visits[&at].0;
        steps.push((Heading::along(at.x - from.x, at.z - from.z), at));
        at = from;
    }
    steps.reverse();
    let legs = steps.chunk_by(|one, next| one.0 == next.0);
    legs.take(25).flatten().map(|&(_, tile)| tile).collect()
}
