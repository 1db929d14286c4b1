use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use super::{Area, Collision, Edge, Edges, Flags, Heading, Tile};

/// Where an actor must stand to have reached something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub enum Reach {
    /// With the actor's south-west tile on the target.
    Upon,
    /// Along one of its sides, with no wall between. Corners do not count.
    Beside {
        /// Sides that do not count either.
        closed: Edges,
    },
    /// On either side of this edge of its tile, as for a door.
    Astride(Edge),
    /// Up to this many tiles away, in sight and not overlapping.
    Within(u8),
}

impl Default for Reach {
    /// Beside it, on any side.
    fn default() -> Self {
        let closed = Edges::default();
        Self::Beside { closed }
    }
}

/// Something to reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub struct Goal {
    /// Where it is.
    pub area: Area,
    /// What counts as reaching it.
    pub reach: Reach,
}

impl Goal {
    /// A goal that is reached by standing where `reach` says, relative to `area`.
    pub fn new(area: impl Into<Area>, reach: Reach) -> Self {
        let area = area.into();
        Self { area, reach }
    }
}

impl Collision {
    /// Whether `actor` has reached `goal`. Routes, chasing and acting all use this one test.
    pub fn reaches(&self, actor: Area, Goal { area, reach }: Goal) -> bool {
        match reach {
            Reach::Upon => area.contains(actor.corner),
            Reach::Beside { closed } => self.is_beside(actor, area, closed),
            Reach::Astride(edge) => {
                actor.contains(area.corner) || actor.contains(area.corner.step(edge))
            }
            Reach::Within(range) => {
                (1..=range.into()).contains(&actor.distance(area)) && self.sees(actor, area)
            }
        }
    }

    fn is_beside(&self, actor: Area, target: Area, closed: Edges) -> bool {
        if actor.distance(target) != 1 {
            return false;
        }
        let gap = actor.gap(target);
        let toward = Edge::ALL.into_iter().find(|&edge| Heading::from(edge).delta() == gap);
        toward.is_some_and(|edge| {
            let touches =
                |tile: Tile| target.contains(tile.step(edge)) && !self.has(tile, Flags::wall(edge));
            !closed.contains(edge.opposite()) && actor.tiles().any(touches)
        })
    }
}
