//! Works out, from the lowest layer up, which tiles are blocked and which edges have walls.

use std::collections::{BTreeMap, BTreeSet};

use bevy::math::{DAffine2, I64Vec2};

use super::{
    flat_layers::{CellRect, FlatLayer},
    mapping::{Mapping, Meaning, name_of},
    shape::{Obstacle, Outline, Rasterizer},
};
use crate::commands::{
    Result,
    import::{
        remarks::Remarks,
        tiled::{Graphic, Map, Object},
    },
};

pub(super) struct Collision<'a> {
    rect: CellRect,
    mapping: &'a Mapping,
    pub(super) blocked: Vec<bool>,
    /// Blocked by one of the mapping's collision layers, which no bridge overrules.
    fixed: Vec<bool>,
    /// The middles of edges, in half tiles.
    pub(super) walls: BTreeSet<[i64; 2]>,
    /// Blocked tiles that a bridge has opened. `unbridged` has those under a bridge that stayed blocked.
    pub(super) bridged: BTreeSet<usize>,
    unbridged: BTreeSet<usize>,
    /// Tiles under a bridge that have a wall on some side.
    walled: BTreeSet<usize>,
}

impl<'a> Collision<'a> {
    pub(super) fn new(rect: CellRect, mapping: &'a Mapping) -> Self {
        let blocked = vec![false; rect.area()];
        Self {
            rect,
            mapping,
            fixed: blocked.clone(),
            blocked,
            walls: BTreeSet::new(),
            bridged: BTreeSet::new(),
            unbridged: BTreeSet::new(),
            walled: BTreeSet::new(),
        }
    }

    /// Adds a layer's tiles, and returns whether any of them blocks or is a bridge. `footprints` has the cells that
    /// each tile covers, relative to its own cell.
    pub(super) fn add_tiles(
        &mut self,
        (map, flat_layer): (&Map, &FlatLayer),
        footprints: &BTreeMap<u32, Vec<I64Vec2>>,
        is_decoration: impl Fn(u32) -> bool,
        rasterizer: &mut Rasterizer,
    ) -> Result<bool> {
        let mapping = self.mapping;
        let (is_fixed, of_layer) =
            (mapping.is_in_collision_layers(flat_layer), mapping.layer_blocks(flat_layer));
        let (mut obstacles, mut bridges) = (BTreeMap::new(), BTreeMap::new());
        for (&gid, footprint) in footprints {
            let blocks = map.info(gid).and_then(|it| mapping.blocks(&it.properties)).or(of_layer);
            let (graphic, is_solid) = (map.graphic(gid), is_fixed || blocks == Some(true));
            let has_shapes = mapping.shapes_of(&graphic).next().is_some();
            if blocks.map_or(Mapping::is_bridge_layer(flat_layer) && !has_shapes, |it| !it) {
                bridges.insert(gid, (footprint, !is_fixed && !is_decoration(gid)));
            }
            if is_solid || (blocks.is_none() && has_shapes) {
                let place = (graphic.cell_transform(map.tile_size()), CellRect::AROUND_CELL);
                obstacles.insert(gid, self.of_graphic(&graphic, place, is_solid, rasterizer)?);
            }
        }
        // A bridge opens only what is in lower layers.
        for &(cell, gid) in &flat_layer.cells {
            let Some(&(footprint, may_open)) = bridges.get(&gid) else { continue };
            self.bridge(footprint.iter().map(|&it| cell + it), may_open);
        }
        for &(cell, gid) in &flat_layer.cells {
            let Some(obstacle) = obstacles.get(&gid) else { continue };
            // A tile that covers one cell does not count toward the work limit.
            rasterizer
                .count_work((obstacle.cells.len() + obstacle.edges.len()).saturating_sub(1))?;
            self.block(obstacle, cell, is_fixed);
        }
        Ok(!obstacles.is_empty() || !bridges.is_empty())
    }

    pub(super) fn add_objects(
        &mut self,
        flat_layer: &FlatLayer,
        rasterizer: &mut Rasterizer,
        remarks: &mut Remarks,
    ) -> Result {
        let (mapping, to_tiles) = (self.mapping, rasterizer.to_tiles(flat_layer.offset));
        for object in &flat_layer.layer.objects {
            let (meaning, name) =
                (mapping.meaning(object, flat_layer), name_of(object, flat_layer));
            let mut ignore = |what: &str, why: &str| {
                remarks.ignored.push(format!("{what} {} `{name}`: {why}", object.id));
            };
            if mapping.is_obstacle(object, flat_layer) {
                let obstacle = self.of_object(object, flat_layer, to_tiles, rasterizer)?;
                if !self.block(&obstacle, I64Vec2::ZERO, mapping.is_in_collision_layers(flat_layer))
                {
                    ignore("the collision of object", "it is off the map, or stops no step");
                }
            } else if meaning == Meaning::Bridge {
                let cells = rasterizer.inside(&Outline::of(object, to_tiles), self.rect)?;
                if !self.bridge(cells.into_iter(), true) {
                    ignore("object", "it does not block, and opens no blocked tile");
                }
            } else if mapping.has_collision(object) {
                ignore("the collision of object", &format!("the mapping makes it {meaning:?}"));
            }
        }
        Ok(())
    }

    fn of_object(
        &self,
        object: &Object,
        flat_layer: &FlatLayer,
        to_tiles: DAffine2,
        rasterizer: &mut Rasterizer,
    ) -> Result<Obstacle> {
        let Some(graphic) = &object.graphic else {
            return rasterizer.obstacle(&Outline::of(object, to_tiles), self.rect);
        };
        let is_solid = self.mapping.is_collision(flat_layer)
            || self.mapping.blocks(&object.properties) == Some(true);
        let place = (to_tiles * object.graphic_transform(graphic), self.rect);
        self.of_graphic(graphic, place, is_solid, rasterizer)
    }

    /// A tile blocks where its collision shapes are. All of it blocks if it has none, or if it is solid and fills one
    /// cell.
    fn of_graphic(
        &self,
        graphic: &Graphic,
        (to_tiles, within): (DAffine2, CellRect),
        is_solid: bool,
        rasterizer: &mut Rasterizer,
    ) -> Result<Obstacle> {
        let whole = rasterizer.obstacle(&Outline::of_graphic(graphic, to_tiles), within)?;
        let mut own = self.mapping.shapes_of(graphic).peekable();
        if own.peek().is_none() || (is_solid && whole.cells.len() == 1) {
            return Ok(whole);
        }
        own.try_fold(Obstacle::default(), |mut all, shape| {
            let Obstacle { cells, edges } =
                rasterizer.obstacle(&Outline::of(shape, to_tiles), within)?;
            all.cells.extend(cells);
            all.edges.extend(edges);
            Ok(all)
        })
    }

    /// Adds an obstacle, and returns whether any of it is on the map.
    fn block(&mut self, obstacle: &Obstacle, from: I64Vec2, is_fixed: bool) -> bool {
        let (rect, mut is_on_map) = (self.rect, false);
        for index in obstacle.cells.iter().filter_map(|&it| rect.index(from + it)) {
            (self.blocked[index], is_on_map) = (true, true);
            self.fixed[index] |= is_fixed;
        }
        for edge in obstacle.edges.iter().map(|&it| 2 * from + it) {
            if rect.beside(edge) != [None; 2] {
                self.walls.insert(edge.to_array());
                is_on_map = true;
            }
        }
        is_on_map
    }

    /// Lays a bridge over `cells`, and returns whether that opened any tile.
    fn bridge(&mut self, cells: impl Iterator<Item = I64Vec2>, may_open: bool) -> bool {
        let (rect, mut has_opened) = (self.rect, false);
        for index in cells.filter_map(|it| rect.index(it)) {
            let sides =
                [[1, 0], [0, 1], [2, 1], [1, 2]].map(|it| 2 * rect.cell(index) + I64Vec2::from(it));
            if sides.iter().any(|it| self.walls.contains(&it.to_array())) {
                self.walled.insert(index);
            }
            if self.blocked[index] && may_open && self.mapping.bridges && !self.fixed[index] {
                (self.blocked[index], has_opened) = (false, true);
                self.bridged.insert(index);
            } else if self.blocked[index] {
                self.unbridged.insert(index);
            }
        }
        has_opened
    }

    pub(super) fn remark_on_bridges(&self, remarks: &mut Remarks) {
        let count = |tiles: &BTreeSet<usize>, is_blocked: bool| {
            let mut tiles = tiles.iter().filter(|&&it| self.blocked[it] == is_blocked);
            let I64Vec2 { x, y } = self.rect.cell(*tiles.next()?);
            Some(format!("{} in all, the first at Tiled's ({x}, {y})", 1 + tiles.count()))
        };
        remarks.guessed.extend(count(&self.bridged, false).map(|count| {
            format!(
                "bridges where something that does not block lies over something that does: \
                 {count}. `bridges: false` in the mapping keeps those tiles blocked"
            )
        }));
        remarks.ignored.extend(count(&self.walled, false).map(|count| {
            format!("possible bridges over walls, which stay: {count}. Leave a gap in the walls")
        }));
        remarks.ignored.extend(count(&self.unbridged, true).map(|count| {
            format!(
                "possible bridges, whose tiles stay blocked: {count}. A collision layer is under \
                 them, their picture is mostly transparent, or the mapping has `bridges: false`"
            )
        }));
    }
}
