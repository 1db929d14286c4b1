//! A map's layers, taken out of their groups and unpacked, and the rectangle that they cover.

use std::collections::{BTreeMap, BTreeSet};

use bevy::math::{DVec2, I64Vec2};

use super::shape::Outline;
use crate::commands::{
    Result,
    import::tiled::{Layer, Map},
};

const MAX_SIDE: i64 = 2048;
const MAX_TILES: i64 = 1 << 20;
const MAX_CELLS: u64 = 1 << 24;
const MAX_LAYERS: usize = 1024;
const MAX_OBJECTS: usize = 10_000;

/// A layer taken out of its groups, with their offsets applied and its cells unpacked.
#[derive(Clone)]
pub(super) struct FlatLayer<'a> {
    pub(super) layer: &'a Layer,
    /// The groups that contain it, outermost first, and then the layer itself.
    pub(super) ancestry: Vec<&'a Layer>,
    /// In pixels.
    pub(super) offset: DVec2,
    pub(super) cells: Vec<(I64Vec2, u32)>,
}

impl FlatLayer<'_> {
    pub(super) fn gids(&self) -> BTreeSet<u32> {
        let mut gids = BTreeSet::new();
        // `collect` would first copy and sort every cell.
        gids.extend(self.cells.iter().map(|it| it.1));
        gids
    }

    pub(super) fn is_visible(&self) -> bool {
        self.ancestry.iter().all(|it| it.visible != Some(false))
    }

    pub(super) fn opacity(&self) -> f32 {
        self.ancestry.iter().map(|it| it.opacity.unwrap_or(1.0).clamp(0.0, 1.0)).product()
    }
}

/// A rectangle in Tiled's coordinates, where `y` grows southward.
#[derive(Clone, Copy)]
pub(super) struct CellRect {
    pub(super) corner: I64Vec2,
    pub(super) size: I64Vec2,
}

impl CellRect {
    /// A rectangle around the cell (0, 0), big enough for all that a large tile there could cover of any map.
    pub(super) const AROUND_CELL: Self =
        Self { corner: I64Vec2::splat(-MAX_SIDE), size: I64Vec2::splat(2 * MAX_SIDE + 1) };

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
        } else if x.max(y) > MAX_SIDE || x * y > MAX_TILES {
            let limit = format!("{MAX_SIDE} a side and {MAX_TILES} in all");
            Err(format!("is {x} by {y} tiles, and the limit is {limit}").into())
        } else {
            Ok(self)
        }
    }
}

/// The cells on the two sides of an edge. An edge is given by its midpoint, in half tiles.
pub(super) fn cells_beside(edge: I64Vec2) -> [I64Vec2; 2] {
    [edge - 1, edge].map(|it| it.div_euclid(I64Vec2::splat(2)))
}

/// The layers, lowest first, and the map's rectangle. For an infinite map, that is the smallest that holds its tiles.
pub(super) fn unpack(map: &Map) -> Result<(Vec<FlatLayer<'_>>, CellRect)> {
    let size = I64Vec2::new(map.width.into(), map.height.into());
    let stated = (!map.infinite).then(|| CellRect { corner: I64Vec2::ZERO, size }.checked());
    let stated = stated.transpose()?;
    let mut flat_layers = Vec::new();
    flatten(&map.layers, &[], &mut flat_layers)?;
    let cells = flat_layers.iter().map(|it| it.layer.cell_count(map.infinite));
    if cells.fold(0, u64::saturating_add) > MAX_CELLS {
        return Err(format!("its layers have more than the limit of {MAX_CELLS} cells").into());
    } else if flat_layers.iter().map(|it| it.layer.objects.len()).sum::<usize>() > MAX_OBJECTS {
        return Err(format!("has more than the limit of {MAX_OBJECTS} objects").into());
    }
    for flat_layer in &mut flat_layers {
        let shift = (flat_layer.offset / map.tile_size()).round().as_ivec2().as_i64vec2();
        flat_layer.cells = flat_layer.layer.cells(map.infinite)?;
        flat_layer.cells.iter_mut().for_each(|it| it.0 += shift);
    }
    let rect = match stated {
        Some(rect) => rect,
        None => drawn_rect(map, &flat_layers).ok_or("has no tiles")?.checked()?,
    };
    Ok((flat_layers, rect))
}

/// The smallest rectangle that holds every tile as it is drawn, which may reach beyond its cell.
fn drawn_rect(map: &Map, flat_layers: &[FlatLayer]) -> Option<CellRect> {
    let mut rects = BTreeMap::new();
    let all = flat_layers.iter().flat_map(|it| &it.cells).map(|&(cell, gid)| {
        let own = *rects.entry(gid).or_insert_with(|| {
            let graphic = map.graphic(gid);
            Outline::of_graphic(&graphic, graphic.cell_transform(map.tile_size())).rect()
        });
        CellRect { corner: own.corner + cell, ..own }
    });
    all.reduce(CellRect::union)
}

fn flatten<'a>(
    layers: &'a [Layer],
    groups: &[&'a Layer],
    flat_layers: &mut Vec<FlatLayer<'a>>,
) -> Result {
    for layer in layers {
        let ancestry = [groups, &[layer]].concat();
        if layer.kind == "group" {
            flatten(&layer.layers, &ancestry, flat_layers)?;
        } else if flat_layers.len() == MAX_LAYERS {
            return Err(format!("has more than the limit of {MAX_LAYERS} layers").into());
        } else {
            let offset = ancestry.iter().map(|it| DVec2::new(it.offsetx, it.offsety)).sum();
            flat_layers.push(FlatLayer { layer, ancestry, offset, cells: Vec::new() });
        }
    }
    Ok(())
}
