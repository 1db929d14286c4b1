//! Finds room for things that are about to be spawned.

use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{position::footprint_of, prelude::*};

/// The areas where `blueprint` would fit, nearest first. Each has its corner within `radius` of `around`, with no wall
/// between. The areas may overlap each other.
pub(crate) fn vacancies(
    world: &World,
    blueprint: Id<Blueprint>,
    around: Area,
    radius: u8,
) -> Vec<Area> {
    let (collision, size) =
        (world.resource::<Collision>(), footprint_of(blueprint, world.resource()));
    let is_free = |tile| collision.is_clear(tile) && !collision.has_actor(tile);
    let near = collision.connected(around, radius, |tile| collision.is_walkable(tile));
    let areas = near.into_iter().map(|it| Area::new(it, size));
    areas.filter(|&area| area.tiles().all(is_free) && !collision.has_wall_through(area)).collect()
}

/// Areas reserved for entities that have not spawned yet.
#[derive(Default)]
pub(crate) struct Reserved(Vec<Area>);

impl Reserved {
    /// Reserves the first `most` of `vacancies` that overlap nothing reserved, and returns their corners.
    pub(crate) fn pick(&mut self, vacancies: Vec<Area>, most: usize) -> Vec<Tile> {
        let mut corners = Vec::new();
        for area in vacancies {
            if corners.len() < most && self.0.iter().all(|taken| taken.distance(area) > 0) {
                self.0.push(area);
                corners.push(area.corner);
            }
        }
        corners
    }
}

/// A no-op command, so that a [`Plan`] can hold it as a draft. That keeps the plan's spawns from overlapping.
impl Command for Reserved {
    type Out = ();

    fn apply(self, _: &mut World) {}
}
