//! A map's layers, taken out of their groups and unpacked, and the rectangle that they cover.

use bevy::math::{DVec2, I64Vec2};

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

pub(super) fn tile_size(map: &Map) -> DVec2 {
    DVec2::new(map.tilewidth.into(), map.tileheight.into())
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
        let shift = (sheet.offset / tile_size(map)).round().as_ivec2().as_i64vec2();
        sheet.cells = sheet.layer.cells(map.infinite)?;
        sheet.cells.iter_mut().for_each(|it| it.0 += shift);
    }
    let frame = match stated {
        Some(frame) => frame,
        None => {
            let cells = || sheets.iter().flat_map(|it| &it.cells).map(|it| it.0);
            let ends = cells().reduce(I64Vec2::min).zip(cells().reduce(I64Vec2::max));
            let (corner, last) = ends.ok_or("has no tiles")?;
            Frame { corner, size: last - corner + 1 }.checked()?
        }
    };
    Ok((sheets, frame))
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
