//! The colour and collision of each tile.

use std::collections::{BTreeMap, BTreeSet};

use bevy::math::{I64Vec2, Vec3};

use super::{
    collision::Collision,
    colors,
    flat_layers::{CellRect, FlatLayer},
    mapping::Mapping,
    shape::{Outline, Rasterizer},
};
use crate::commands::{
    Result,
    import::{
        remarks::Remarks,
        tiled::{Map, normalize_name},
    },
};

const BARE_GROUND_COLOR: Vec3 = Vec3::new(140.0, 145.0, 125.0);
/// An image that covers less than this fraction of its tile is a decoration, and cannot be a bridge.
const MIN_BRIDGE_COVERAGE: f32 = 1.0 / 3.0;

pub(super) struct Land {
    pub(super) rect: CellRect,
    /// `None` where there is no ground.
    pub(super) colors: Vec<Option<Vec3>>,
    pub(super) blocked: Vec<bool>,
    /// The middles of edges that no step may cross, in half tiles. None is beside a blocked tile.
    pub(super) walls: BTreeSet<[i64; 2]>,
    /// The tiles of a layer called "start".
    pub(super) starts: Vec<usize>,
}

impl Land {
    pub(super) fn from_layers(
        (map, flat_layers, rect): (&Map, &[FlatLayer], CellRect),
        mapping: &Mapping,
        rasterizer: &mut Rasterizer,
        remarks: &mut Remarks,
    ) -> Result<Self> {
        let mut ground = vec![mapping.bare_is_ground.then_some(BARE_GROUND_COLOR); rect.area()];
        let (mut collision, mut starts) = (Collision::new(rect, mapping), Vec::new());
        let is_start = |it: &FlatLayer| normalize_name(&it.layer.name) == "start";
        let is_art = |it: &FlatLayer| {
            it.is_visible() && !mapping.is_in_collision_layers(it) && !is_start(it)
        };
        let drawn = flat_layers.iter().filter(|it| is_art(it)).flat_map(FlatLayer::gids).collect();
        let colors = colors::of_tiles(map, drawn, &mut remarks.ignored);

        for flat_layer in flat_layers {
            let (is_art, is_start, opacity) =
                (is_art(flat_layer), is_start(flat_layer), flat_layer.opacity());
            let footprints = footprints(map, flat_layer, rasterizer)?;
            for &(cell, gid) in &flat_layer.cells {
                let footprint = &footprints[&gid];
                rasterizer.count_work(footprint.len() - 1)?;
                for index in footprint.iter().filter_map(|&it| rect.index(cell + it)) {
                    if is_art {
                        let (color, under) = (colors[&gid].truncate(), &mut ground[index]);
                        *under = Some(under.unwrap_or(color).lerp(color, colors[&gid].w * opacity));
                    } else if is_start {
                        starts.push(index);
                    }
                }
            }
            let is_decoration = |gid| is_art && colors[&gid].w < MIN_BRIDGE_COVERAGE;
            let has_collision =
                collision.add_tiles((map, flat_layer), &footprints, is_decoration, rasterizer)?;
            collision.add_objects(flat_layer, rasterizer, remarks)?;

            let name = &flat_layer.layer.name;
            if !matches!(&*flat_layer.layer.kind, "tilelayer" | "objectgroup") {
                remarks.ignored.push(format!("the image layer `{name}`"));
            } else if mapping.is_unlisted_collision(flat_layer, has_collision)
                && !flat_layer.cells.is_empty()
            {
                remarks.ignored.push(format!(
                    "the collision in `{name}`, which is not in the mapping's `collision_layers`"
                ));
            } else if !is_art && !is_start && !has_collision && !flat_layer.cells.is_empty() {
                remarks.ignored.push(format!("the hidden layer `{name}`"));
            }
        }
        collision.remark_on_bridges(remarks);

        let Collision { blocked, mut walls, bridged, .. } = collision;
        bridged.into_iter().for_each(|index| _ = ground[index].get_or_insert(BARE_GROUND_COLOR));
        for (color, _) in ground.iter_mut().zip(&blocked).filter(|it| *it.1) {
            *color = Some(color.unwrap_or(BARE_GROUND_COLOR) * 0.7);
        }
        walls.retain(|&it| !rect.beside(it.into()).into_iter().flatten().any(|it| blocked[it]));
        Ok(Self { rect, colors: ground, blocked, walls, starts })
    }

    pub(super) fn is_open(&self, index: usize) -> bool {
        self.colors[index].is_some() && !self.blocked[index]
    }

    /// The tile nearest the middle of the largest open space.
    pub(super) fn centre_of_largest_space(&self, is_free: impl Fn(usize) -> bool) -> Option<usize> {
        let mut unseen: Vec<_> = (0..self.rect.area()).map(|it| self.is_open(it)).collect();
        let mut largest = Vec::new();
        for first in 0..unseen.len() {
            let (mut space, mut next) = (Vec::new(), vec![first]);
            while let Some(index) = next.pop() {
                if std::mem::take(&mut unseen[index]) {
                    let cell = self.rect.cell(index);
                    let around = [I64Vec2::X, I64Vec2::Y, I64Vec2::NEG_X, I64Vec2::NEG_Y];
                    let is_step =
                        |it: &&I64Vec2| !self.walls.contains(&(2 * cell + 1 + **it).to_array());
                    next.extend(
                        around.iter().filter(is_step).filter_map(|&it| self.rect.index(cell + it)),
                    );
                    space.push(index);
                }
            }
            if space.len() > largest.len() {
                largest = space;
            }
        }
        let sum: I64Vec2 = largest.iter().map(|&it| self.rect.cell(it)).sum();
        let middle = sum / largest.len().max(1) as i64;
        let distance = |it| self.rect.cell(it).distance_squared(middle);
        largest.into_iter().min_by_key(|&it| (!is_free(it), distance(it)))
    }
}

/// The cells that each of a layer's tiles covers, relative to the tile's own cell.
fn footprints(
    map: &Map,
    flat_layer: &FlatLayer,
    rasterizer: &mut Rasterizer,
) -> Result<BTreeMap<u32, Vec<I64Vec2>>> {
    let measure = |gid| {
        let graphic = map.graphic(gid);
        let outline = Outline::of_graphic(&graphic, graphic.cell_transform(map.tile_size()));
        Ok((gid, rasterizer.footprint(&outline, CellRect::AROUND_CELL)?))
    };
    flat_layer.gids().into_iter().map(measure).collect()
}
