//! Changes a few tiles of a running map. The work depends on their number, and not on the size of the map.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::{FloorStacks, prelude::*};

use super::{
    Canvas, InstanceTemplate, MAX_HEIGHT, Place, Placement, Surface, Wall, repopulate::repopulate,
    stranded::rescue_within,
};
use crate::{TileRect, position::CollisionMarks, prelude::*};

/// Changed tiles are reported together if they are in the same square of this side.
const AREA_SIDE: i32 = 64;

/// All that a map says about one tile, or about one edge.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum MapCell {
    /// A tile, its ground, and what is placed on it.
    Tile(Tile, Option<Surface>, Option<Placement>),
    /// An edge of a tile, its wall, and what is placed on it, such as a door.
    Edge(Tile, Edge, Option<Id<Wall>>, Option<Id<Blueprint>>),
}

impl MapCell {
    fn tile(self) -> Tile {
        match self {
            Self::Tile(tile, ..) | Self::Edge(tile, ..) => tile,
        }
    }

    fn at(self, tile: Tile) -> Self {
        match self {
            Self::Tile(_, surface, _) => Self::Tile(tile, surface, None),
            Self::Edge(_, edge, wall, _) => Self::Edge(tile, edge, wall, None),
        }
    }

    /// The keys of [`WorldMap::placements`] that it sets.
    fn keys(self) -> impl Iterator<Item = Place> {
        match self {
            Self::Tile(tile, ..) => [Some((tile, None)), None],
            Self::Edge(tile, edge, ..) => {
                [Some((tile, Some(edge))), Some((tile.step(edge), Some(edge.opposite())))]
            }
        }
        .into_iter()
        .flatten()
    }
}

impl WorldMap {
    /// Sets `cells` in the map of `world`, and in its collision, until the content is next loaded. Call it on the server
    /// and on each client.
    ///
    /// A server also spawns and removes what is placed, and moves those who can no longer stand where they are. An
    /// entity that is removed from the first tile of one of `moves` keeps its state on the second.
    pub fn edit(world: &mut World, cells: &[MapCell], moves: &[(Tile, Tile)]) {
        let content = world.resource::<Content>().clone();
        let copies = copies_in_plots(world.resource(), cells, &content);
        extend_collision(world, cells.iter().chain(&copies));

        let (mut before, mut areas) = (BTreeMap::new(), BTreeMap::<_, TileRect>::new());
        let (changed, stacks) = world.resource_scope(|world, map: Mut<Self>| {
            let collision = world.resource_mut::<Collision>().into_inner();
            let mut canvas = Canvas { content: &content, map: map.into_inner(), collision };
            for &cell in cells.iter().chain(&copies) {
                for key in cell.keys() {
                    before.entry(key).or_insert_with(|| canvas.map.placements.get(&key).copied());
                }
                canvas.set(cell);
                let Tile { x, z, floor } = cell.tile();
                let (key, around) = (
                    (x.div_euclid(AREA_SIDE), z.div_euclid(AREA_SIDE), floor),
                    TileRect::from(cell.tile()).grown(1),
                );
                areas.entry(key).and_modify(|it| *it = it.union(around)).or_insert(around);
            }
            let map = canvas.map;
            areas.values().for_each(|&area| map.log.add(area));
            let changed = before
                .into_iter()
                .map(|(key, old)| (key.0, old, map.placements.get(&key).copied()));
            (changed.filter(|it| it.1 != it.2).collect::<Vec<_>>(), map.stacks(&content))
        });
        world.resource_mut::<FloorStacks>().set_if_neq(stacks);
        if *world.resource::<Role>() == Role::Server {
            repopulate(world, &changed, moves);
            rescue_within(world, &Vec::from_iter(areas.into_values()));
        }
    }
}

/// The same ground and walls, for each plot that has been laid from them.
fn copies_in_plots(map: &WorldMap, cells: &[MapCell], content: &Content) -> Vec<MapCell> {
    let mut copies = Vec::new();
    for &plot in map.plots.keys() {
        let Some(template) = content.get::<InstanceTemplate>(plot.template()) else { continue };
        let inside = cells.iter().filter(|cell| cell.keys().any(|it| template.contains(it.0)));
        copies.extend(inside.map(|cell| cell.at(plot.copy_of(cell.tile(), content))));
    }
    copies
}

/// Entities leave no marks far from the map, so they add them when the map reaches them.
fn extend_collision<'a>(world: &mut World, cells: impl Iterator<Item = &'a MapCell>) {
    let collision = world.resource::<Collision>();
    let tiles = cells.flat_map(|cell| cell.keys().map(|it| it.0));
    let outside: Vec<_> = tiles.filter(|&it| !collision.covers(it)).collect();
    if outside.is_empty() {
        return;
    }
    let mut all_marks = world.query::<&CollisionMarks>();
    let marks = all_marks.iter(world).flat_map(|it| it.tile_flags());
    let unmarked: Vec<_> = marks.filter(|it| !world.resource::<Collision>().covers(it.0)).collect();
    let mut collision = world.resource_mut::<Collision>();
    outside.into_iter().for_each(|tile| collision.extend_to(tile));
    for (tile, flags) in unmarked {
        if collision.covers(tile) {
            collision.mark(tile, flags);
        }
    }
}

impl Canvas<'_> {
    fn set(&mut self, cell: MapCell) {
        match cell {
            MapCell::Tile(tile, surface, placement) => {
                // A client does not trust its server's numbers.
                let is_sound = |it: &Surface| it.height.abs() <= MAX_HEIGHT;
                self.paint(tile, surface.filter(is_sound));
                self.map.placements.extend(placement.map(|it| ((tile, None), it)));
            }
            MapCell::Edge(tile, edge, wall, spawn) => {
                let old = Wall::blocks(self.map.wall(tile, edge), self.content);
                for (tile, flags) in old.as_wall(tile, edge) {
                    self.collision.unmark(tile, flags);
                }
                self.collision.add_wall(tile, edge, Wall::blocks(wall, self.content));
                self.set_edge(tile, edge, wall, spawn);
            }
        }
    }
}
