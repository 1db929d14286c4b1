//! The colour and collision of each tile.

use std::collections::BTreeSet;

use bevy::math::{I64Vec2, Vec3};

use super::{
    colors,
    mapping::{Mapping, Meaning},
    shape::Shapes,
    sheets::{Frame, Sheet},
};
use crate::{
    Result,
    import::tiled::{Map, folded},
};

const BARE: Vec3 = Vec3::new(140.0, 145.0, 125.0);

pub(super) struct Land {
    pub(super) frame: Frame,
    /// `None` where there is no ground.
    pub(super) colors: Vec<Option<Vec3>>,
    pub(super) blocked: Vec<bool>,
    /// The tiles of a layer called "start".
    pub(super) starts: Vec<usize>,
}

impl Land {
    pub(super) fn survey(
        (map, sheets, frame): (&Map, &[Sheet], Frame),
        mapping: &Mapping,
        shapes: &mut Shapes,
        ignored: &mut Vec<String>,
    ) -> Result<Self> {
        let mut land = Self {
            frame,
            colors: vec![mapping.bare_is_ground.then_some(BARE); frame.area()],
            blocked: vec![false; frame.area()],
            starts: Vec::new(),
        };
        let is_start = |it: &Sheet| folded(&it.layer.name) == "start";
        let is_art = |it: &Sheet| it.is_visible() && !mapping.is_collision(it) && !is_start(it);
        let gids = |sheet: &Sheet| {
            let mut gids = BTreeSet::new();
            gids.extend(sheet.cells.iter().map(|it| it.1));
            gids
        };
        let drawn = sheets.iter().filter(|it| is_art(it)).flat_map(gids).collect();
        let colors = colors::of_tiles(map, drawn, ignored);

        for sheet in sheets {
            let (is_collision, is_art) = (mapping.is_collision(sheet), is_art(sheet));
            let (is_start, opacity) = (is_start(sheet), sheet.opacity());
            let mut solid = gids(sheet);
            solid.retain(|&gid| is_collision || mapping.tile_blocks(map, gid));
            for &(cell, gid) in &sheet.cells {
                let Some(index) = frame.index(cell) else { continue };
                land.blocked[index] |= solid.contains(&gid);
                if is_art {
                    let (color, under) = (colors[&gid].truncate(), &mut land.colors[index]);
                    *under = Some(under.unwrap_or(color).lerp(color, colors[&gid].w * opacity));
                } else if is_start {
                    land.starts.push(index);
                }
            }
            for object in &sheet.layer.objects {
                if mapping.meaning(object, sheet) == Meaning::Block {
                    let covered = shapes.cover(object, sheet.offset)?;
                    covered.into_iter().for_each(|index| land.blocked[index] = true);
                }
            }
            let name = &sheet.layer.name;
            if !matches!(&*sheet.layer.kind, "tilelayer" | "objectgroup") {
                ignored.push(format!("the image layer `{name}`"));
            } else if mapping.passes_over(sheet) && !sheet.cells.is_empty() {
                ignored.push(format!(
                    "the collision in `{name}`, which is not in the mapping's `collision_layers`"
                ));
            } else if !is_art && !is_start && solid.is_empty() && !sheet.cells.is_empty() {
                ignored.push(format!("the hidden layer `{name}`"));
            }
        }
        for (color, _) in land.colors.iter_mut().zip(&land.blocked).filter(|it| *it.1) {
            *color = Some(color.unwrap_or(BARE) * 0.7);
        }
        Ok(land)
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
                    next.extend(around.iter().filter_map(|&it| self.frame.index(cell + it)));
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
