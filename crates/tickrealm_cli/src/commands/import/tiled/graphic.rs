//! Where Tiled draws a tile, and so where its collision shapes lie.

use std::rc::Rc;

use bevy::math::{DAffine2, DMat2, DVec2};

use super::document::{Layer, Map, Object, Tileset};

const FLIP_X: u32 = 1 << 31;
const FLIP_Y: u32 = 1 << 30;
/// Swaps the axes. With the other two, it turns a tile.
const FLIP_DIAGONAL: u32 = 1 << 29;
/// The bits of a tile's number that flip or turn it.
pub(super) const FLIP_BITS: u32 = 0xF000_0000;

/// A tile as a cell or an object shows it. Lengths are in pixels.
#[derive(Clone, Default)]
pub(crate) struct Graphic {
    pub(super) size: DVec2,
    offset: DVec2,
    flips: u32,
    fills_cell: bool,
    keeps_aspect: bool,
    shapes: Option<Rc<Layer>>,
}

impl Map {
    pub(crate) fn graphic(&self, gid: u32) -> Graphic {
        match self.locate(gid) {
            Some((tileset, id)) => tileset.graphic(id, gid, self.tile_size()),
            None => Graphic { size: self.tile_size(), ..Graphic::default() },
        }
    }
}

impl Tileset {
    /// The tile `id`, flipped as `gid` says. If it states no size, it has that of the `grid`.
    pub(super) fn graphic(&self, id: u32, gid: u32, grid: DVec2) -> Graphic {
        let info = self.info(id);
        let side = |own: Option<u32>, usual: u32, grid: f64| {
            own.into_iter().chain([usual]).find(|&it| it > 0).map_or(grid, f64::from)
        };
        Graphic {
            size: DVec2::new(
                side(info.and_then(|it| it.width.or(it.imagewidth)), self.tilewidth, grid.x),
                side(info.and_then(|it| it.height.or(it.imageheight)), self.tileheight, grid.y),
            ),
            offset: self.tileoffset.map_or(DVec2::ZERO, |it| DVec2::new(it.x, it.y)),
            flips: gid & FLIP_BITS,
            fills_cell: self.tilerendersize == "grid",
            keeps_aspect: self.fillmode == "preserve-aspect-fit",
            shapes: info.and_then(|it| it.objectgroup.clone()),
        }
    }
}

impl Graphic {
    /// The corners of the image, in its own pixels.
    pub(crate) fn corners(&self) -> [DVec2; 4] {
        [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|it| it * self.size)
    }

    /// The shapes from Tiled's collision editor, in the image's own pixels.
    pub(crate) fn shapes(&self) -> &[Object] {
        self.shapes.as_ref().map_or(&[], |it| &it.objects)
    }

    /// The transform from the image's pixels to tiles, measured from the top left of its cell in a tile layer.
    pub(crate) fn cell_transform(&self, grid: DVec2) -> DAffine2 {
        let size = if self.fills_cell { grid } else { self.size };
        // A large tile stands on the bottom left corner of its cell.
        let corner = DVec2::new(0.0, grid.y - size.y);
        DAffine2::from_scale(grid.recip()) * self.box_transform(corner, size)
    }

    /// The transform that stretches the image to a box with this top left `corner` and `size`.
    pub(crate) fn box_transform(&self, corner: DVec2, size: DVec2) -> DAffine2 {
        let mut scale = size / self.size;
        if self.keeps_aspect {
            scale = DVec2::splat(scale.min_element());
        }
        let mut centre = corner + size / 2.0 + self.offset * scale;
        let mut matrix = DMat2::from_diagonal(scale);
        if self.flips & FLIP_DIAGONAL != 0 {
            matrix = DMat2::from_cols(DVec2::Y, DVec2::X) * matrix;
            // Its bottom left corner stays where it was.
            centre += (size.y - size.x) / 2.0;
        }
        let sign = |bit: u32| if self.flips & bit == 0 { 1.0 } else { -1.0 };
        matrix = DMat2::from_diagonal(DVec2::new(sign(FLIP_X), sign(FLIP_Y))) * matrix;
        DAffine2::from_mat2_translation(matrix, centre - matrix * (self.size / 2.0))
    }
}
