//! Finds room for things that are about to be spawned.

use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;

use crate::{position::footprint_of, prelude::*, space::Flags};

/// Where `blueprint` would fit with its corner within `radius`, nearest first. They may overlap.
pub(crate) fn vacancies(
    world: &World,
    blueprint: Id<Blueprint>,
    centre: Tile,
    radius: u8,
) -> Vec<Area> {
    let (collision, size) =
        (world.resource::<Collision>(), footprint_of(blueprint, world.resource()));
    let corners = Area::around(centre, radius).tiles_from(centre).into_iter();
    corners
        .map(|corner| Area::new(corner, size))
        .filter(|&area| is_vacant(collision, area))
        .collect()
}

fn is_vacant(collision: &Collision, area: Area) -> bool {
    area.tiles().all(|tile| {
        let is_parted =
            |edge: Edge| area.contains(tile.step(edge)) && collision.has(tile, Flags::wall(edge));
        collision.is_clear(tile)
            && !collision.has(tile, Flags::ACTOR)
            && !is_parted(Edge::East)
            && !is_parted(Edge::North)
    })
}

/// Room that is promised to things which have yet to appear.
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

/// As a plan's draft, it keeps the plan's spawns apart.
impl Command for Reserved {
    type Out = ();

    fn apply(self, _: &mut World) {}
}
