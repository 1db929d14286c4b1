//! A map's layers, taken out of their groups and unpacked, and the rectangle that they cover.

use std::collections::{BTreeMap, BTreeSet};

use bevy::math::{DVec2, I64Vec2};

use super::shape::Outline;
use crate::{
    Result,
    import::tiled::{Layer, Map},
};

const LONGEST_SIDE: i64 = 2048;
const MOST_TILES: i64 = 1 << 20;
const MOST_CELLS: u64 = 1 << 24;
const MOST_LAYERS: usize = 1024;
const MOST_OBJECTS: usize = 10_000;

/// A layer, as its groups leave it.
#[derive(Clone)]
pub(super) struct Sheet<'a> {
    pub(super) layer: &'a Layer,
    /// Its groups, and then itself.
    pub(super) line: Vec<&'a Layer>,
    /// In pixels.
    pub(super) offset: DVec2,
    pub(super) cells: Vec<(I64Vec2, u32)>,
}

impl Sheet<'_> {
    pub(super) fn gids(&self) -> BTreeSet<u32> {
        let mut gids = BTreeSet::new();
        // `collect` would first copy and sort every cell.
        gids.extend(self.cells.iter().map(|it| it.1));
        gids
    }

    pub(super) fn is_visible(&self) -> bool {
        self.line.iter().all(|it| it.visible != Some(false))
    }

    pub(super) fn opacity(&self) -> f32 {
        self.line.iter().map(|it| it.opacity.unwrap_or(1.0).clamp(0.0, 1.0)).product()
    }
}

/// A rectangle in Tiled's coordinates, where `y` grows southward.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub(super) corner: I64Vec2,
    pub(super) size: I64Vec2,
}

impl Frame {
    /// All that a large tile in the cell (0, 0) can cover of any map.
    pub(super) const ROUND_A_CELL: Self =
        Self { corner: I64Vec2::splat(-LONGEST_SIDE), size: I64Vec2::splat(2 * LONGEST_SIDE + 1) };

    pub(super) fn area(self) -> usize {
        self.size.element_product() as usize
    }

    pub(super) fn last(self) -> I64Vec2 {
        self.corner + self.size - 1
    }

    pub(super) fn index(self, cell: I64Vec2) -> Option<usize> {
        let inside = cell.cmpge(self.corner).all() && cell.cmple(self.last()).all();
        inside.then(|| ((cell.y - self.corner.y) * self.size.x + cell.x - self.corner.x) as usize)
    }

    pub(super) fn cell(self, index: usize) -> I64Vec2 {
        self.corner + I64Vec2::new(index as i64 % self.size.x, index as i64 / self.size.x)
    }

    pub(super) fn cells(self) -> impl Iterator<Item = I64Vec2> {
        (0..self.area()).map(move |it| self.cell(it))
    }

    pub(super) fn south_west(self) -> I64Vec2 {
        self.corner.with_y(self.last().y)
    }

    /// The indices of the [`cells_beside`] an edge.
    pub(super) fn beside(self, edge: I64Vec2) -> [Option<usize>; 2] {
        cells_beside(edge).map(|it| self.index(it))
    }

    pub(super) fn union(self, other: Self) -> Self {
        let corner = self.corner.min(other.corner);
        Self { corner, size: self.last().max(other.last()) - corner + 1 }
    }

    pub(super) fn overlaps(self, other: Self) -> bool {
        self.corner.max(other.corner).cmple(self.last().min(other.last())).all()
    }

    fn checked(self) -> Result<Self> {
        let I64Vec2 { x, y } = self.size;
        if x.min(y) < 1 {
            Err("has no tiles".into())
        } else if x.max(y) > LONGEST_SIDE || x * y > MOST_TILES {
            let limit = format!("{LONGEST_SIDE} a side and {MOST_TILES} in all");
            Err(format!("is {x} by {y} tiles, and the limit is {limit}").into())
        } else {
            Ok(self)
        }
    }
}

/// On the two sides of an edge, which is given by its middle in half tiles.
pub(super) fn cells_beside(edge: I64Vec2) -> [I64Vec2; 2] {
    [edge - 1, edge].map(|it| it.div_euclid(I64Vec2::splat(2)))
}

/// The layers, lowest first. An infinite map's frame is the least that holds its tiles.
pub(super) fn unpack(map: &Map) -> Result<(Vec<Sheet<'_>>, Frame)> {
    let size = I64Vec2::new(map.width.into(), map.height.into());
    let stated = (!map.infinite).then(|| Frame { corner: I64Vec2::ZERO, size }.checked());
    let stated = stated.transpose()?;
    let mut sheets = Vec::new();
    flatten(&map.layers, &[], &mut sheets)?;
    let cells = sheets.iter().map(|it| it.layer.cell_count(map.infinite));
    if cells.fold(0, u64::saturating_add) > MOST_CELLS {
        return Err(format!("its layers have more than the limit of {MOST_CELLS} cells").into());
    } else if sheets.iter().map(|it| it.layer.objects.len()).sum::<usize>() > MOST_OBJECTS {
        return Err(format!("has more than the limit of {MOST_OBJECTS} objects").into());
    }
    for sheet in &mut sheets {
        let shift = (sheet.offset / map.tile_size()).round().as_ivec2().as_i64vec2();
        sheet.cells = sheet.layer.cells(map.infinite)?;
        sheet.cells.iter_mut().for_each(|it| it.0 += shift);
    }
    let frame = match stated {
        Some(frame) => frame,
        None => drawn_frame(map, &sheets).ok_or("has no tiles")?.checked()?,
    };
    Ok((sheets, frame))
}

/// The least that holds every tile as it is drawn, which may be beyond its cell.
fn drawn_frame(map: &Map, sheets: &[Sheet]) -> Option<Frame> {
    let mut frames = BTreeMap::new();
    let all = sheets.iter().flat_map(|it| &it.cells).map(|&(cell, gid)| {
        let own = *frames.entry(gid).or_insert_with(|| {
            let graphic = map.graphic(gid);
            Outline::of_graphic(&graphic, graphic.in_cell(map.tile_size())).frame()
        });
        Frame { corner: own.corner + cell, ..own }
    });
    all.reduce(Frame::union)
}

fn flatten<'a>(layers: &'a [Layer], groups: &[&'a Layer], sheets: &mut Vec<Sheet<'a>>) -> Result {
    for layer in layers {
        let line = [groups, &[layer]].concat();
        if layer.kind == "group" {
            flatten(&layer.layers, &line, sheets)?;
        } else if sheets.len() == MOST_LAYERS {
            return Err(format!("has more than the limit of {MOST_LAYERS} layers").into());
        } else {
            let offset = line.iter().map(|it| DVec2::new(it.offsetx, it.offsety)).sum();
            sheets.push(Sheet { layer, line, offset, cells: Vec::new() });
        }
    }
    Ok(())
}
