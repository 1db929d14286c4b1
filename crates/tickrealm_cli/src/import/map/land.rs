//! The colour and collision of each tile.

use std::collections::{BTreeMap, BTreeSet};

use bevy::math::{I64Vec2, Vec3};

use super::{
    collision::Collision,
    colors,
    mapping::Mapping,
    shape::{Outline, Shapes},
    sheets::{Frame, Sheet},
};
use crate::{
    Result,
    import::{
        remarks::Remarks,
        tiled::{Map, folded},
    },
};

const BARE: Vec3 = Vec3::new(140.0, 145.0, 125.0);
/// A picture that covers less of its tile is a decoration, and no bridge.
const LEAST_COVER: f32 = 1.0 / 3.0;

pub(super) struct Land {
    pub(super) frame: Frame,
    /// `None` where there is no ground.
    pub(super) colors: Vec<Option<Vec3>>,
    pub(super) blocked: Vec<bool>,
    /// The middles of edges that no step may cross, in half tiles. None is beside a blocked tile.
    pub(super) walls: BTreeSet<[i64; 2]>,
    /// The tiles of a layer called "start".
    pub(super) starts: Vec<usize>,
}

impl Land {
    pub(super) fn survey(
        (map, sheets, frame): (&Map, &[Sheet], Frame),
        mapping: &Mapping,
        shapes: &mut Shapes,
        remarks: &mut Remarks,
    ) -> Result<Self> {
        let mut ground = vec![mapping.bare_is_ground.then_some(BARE); frame.area()];
        let (mut collision, mut starts) = (Collision::new(frame, mapping), Vec::new());
        let is_start = |it: &Sheet| folded(&it.layer.name) == "start";
        let is_art = |it: &Sheet| it.is_visible() && !mapping.is_listed(it) && !is_start(it);
        let drawn = sheets.iter().filter(|it| is_art(it)).flat_map(Sheet::gids).collect();
        let colors = colors::of_tiles(map, drawn, &mut remarks.ignored);

        for sheet in sheets {
            let (is_art, is_start, opacity) = (is_art(sheet), is_start(sheet), sheet.opacity());
            let footprints = footprints(map, sheet, shapes)?;
            for &(cell, gid) in &sheet.cells {
                let footprint = &footprints[&gid];
                shapes.spend(footprint.len() - 1)?;
                for index in footprint.iter().filter_map(|&it| frame.index(cell + it)) {
                    if is_art {
                        let (color, under) = (colors[&gid].truncate(), &mut ground[index]);
                        *under = Some(under.unwrap_or(color).lerp(color, colors[&gid].w * opacity));
                    } else if is_start {
                        starts.push(index);
                    }
                }
            }
            let is_decoration = |gid| is_art && colors[&gid].w < LEAST_COVER;
            let has_collision =
                collision.add_tiles((map, sheet), &footprints, is_decoration, shapes)?;
            collision.add_objects(sheet, shapes, remarks)?;

            let name = &sheet.layer.name;
            if !matches!(&*sheet.layer.kind, "tilelayer" | "objectgroup") {
                remarks.ignored.push(format!("the image layer `{name}`"));
            } else if mapping.passes_over(sheet, has_collision) && !sheet.cells.is_empty() {
                remarks.ignored.push(format!(
                    "the collision in `{name}`, which is not in the mapping's `collision_layers`"
                ));
            } else if !is_art && !is_start && !has_collision && !sheet.cells.is_empty() {
                remarks.ignored.push(format!("the hidden layer `{name}`"));
            }
        }
        collision.remark_on_bridges(remarks);

        let Collision { blocked, mut walls, bridged, .. } = collision;
        bridged.into_iter().for_each(|index| _ = ground[index].get_or_insert(BARE));
        for (color, _) in ground.iter_mut().zip(&blocked).filter(|it| *it.1) {
            *color = Some(color.unwrap_or(BARE) * 0.7);
        }
        walls.retain(|&it| !frame.beside(it.into()).into_iter().flatten().any(|it| blocked[it]));
        Ok(Self { frame, colors: ground, blocked, walls, starts })
    }

    pub(super) fn is_open(&self, index: usize) -> bool {
        self.colors[index].is_some() && !self.blocked[index]
    }

    /// The tile nearest the middle of the largest open space.
    pub(super) fn heart(&self, is_free: impl Fn(usize) -> bool) -> Option<usize> {
        let mut unseen: Vec<_> = (0..self.frame.area()).map(|it| self.is_open(it)).collect();
        let mut largest = Vec::new();
        for first in 0..unseen.len() {
            let (mut space, mut next) = (Vec::new(), vec![first]);
            while let Some(index) = next.pop() {
                if std::mem::take(&mut unseen[index]) {
                    let cell = self.frame.cell(index);
                    let around = [I64Vec2::X, I64Vec2::Y, I64Vec2::NEG_X, I64Vec2::NEG_Y];
                    let is_step =
                        |it: &&I64Vec2| !self.walls.contains(&(2 * cell + 1 + **it).to_array());
                    next.extend(
                        around.iter().filter(is_step).filter_map(|&it| self.frame.index(cell + it)),
                    );
                    space.push(index);
                }
            }
            if space.len() > largest.len() {
                largest = space;
            }
        }
        let sum: I64Vec2 = largest.iter().map(|&it| self.frame.cell(it)).sum();
        let middle = sum / largest.len().max(1) as i64;
        let distance = |it| self.frame.cell(it).distance_squared(middle);
        largest.into_iter().min_by_key(|&it| (!is_free(it), distance(it)))
    }
}

/// The cells that each of a layer's tiles covers, counted from its own.
fn footprints(
    map: &Map,
    sheet: &Sheet,
    shapes: &mut Shapes,
) -> Result<BTreeMap<u32, Vec<I64Vec2>>> {
    let measure = |gid| {
        let graphic = map.graphic(gid);
        let outline = Outline::of_graphic(&graphic, graphic.in_cell(map.tile_size()));
        Ok((gid, shapes.footprint(&outline, Frame::ROUND_A_CELL)?))
    };
    sheet.gids().into_iter().map(measure).collect()
}
