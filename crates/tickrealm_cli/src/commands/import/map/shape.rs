//! Finds the tiles that a shape covers, and the edges between tiles that it closes.

use bevy::{
    math::{DAffine2, DVec2, I64Vec2},
    platform::collections::HashSet,
};

use super::flat_layers::{CellRect, cells_beside};
use crate::commands::{
    Result,
    import::tiled::{Graphic, Object},
};

/// The limit on tests of a tile against a shape's side, for one map.
const MAX_WORK: u64 = 30_000_000;
/// A line within this many tiles of a grid line counts as on it, since hand-drawn shapes are not exact.
const GRID_TOLERANCE: f64 = 0.2;
/// Slightly off a tile's true centre, so that no side of a grid-aligned shape runs exactly through it.
const CENTRE: DVec2 = DVec2::new(0.5 + 1e-5, 0.5 + 1e-8);
/// In tiles. A line that enters a tile by less only touches it.
const TOUCH_TOLERANCE: f64 = 1e-6;

/// A polygon or polyline, in tile units.
pub(super) struct Outline {
    points: Vec<DVec2>,
    is_line: bool,
}

impl Outline {
    /// `to_tiles` transforms the pixels of the object's layer to tiles.
    pub(super) fn of(object: &Object, to_tiles: DAffine2) -> Self {
        if let Some(graphic) = &object.graphic {
            return Self::of_graphic(graphic, to_tiles * object.graphic_transform(graphic));
        }
        let place = to_tiles * object.transform();
        let points = points(object).into_iter().map(|it| place.transform_point2(it)).collect();
        Self { points, is_line: object.polyline.is_some() }
    }

    /// `to_tiles` transforms the pixels of the tile's image to tiles.
    pub(super) fn of_graphic(graphic: &Graphic, to_tiles: DAffine2) -> Self {
        let points = graphic.corners().map(|it| to_tiles.transform_point2(it));
        Self { points: points.into(), is_line: false }
    }

    /// The smallest rectangle that holds the tiles whose centres are within the bounds, and the tile under the middle.
    pub(super) fn rect(&self) -> CellRect {
        let ((low, high), middle) = (self.bounds(), self.middle().unwrap_or_default());
        let corner = (cell_at(low - CENTRE) + 1).min(middle);
        CellRect { corner, size: cell_at(high - CENTRE).max(middle) - corner + 1 }
    }

    fn bounds(&self) -> (DVec2, DVec2) {
        self.points
            .iter()
            .fold((DVec2::MAX, DVec2::MIN), |(low, high), &it| (low.min(it), high.max(it)))
    }

    fn middle(&self) -> Option<I64Vec2> {
        let (low, high) = self.bounds();
        (!self.points.is_empty()).then(|| cell_at(low.midpoint(high)))
    }

    fn sides(&self) -> impl Iterator<Item = (DVec2, DVec2)> {
        let points = self.points.iter().copied();
        let count = self.points.len().saturating_sub(usize::from(self.is_line));
        points.clone().zip(points.cycle().skip(1)).take(count)
    }

    fn encloses(&self, at: DVec2) -> bool {
        let crossed = self.sides().filter(|(a, b)| {
            (a.y > at.y) != (b.y > at.y) && at.x < a.x + (at.y - a.y) / (b.y - a.y) * (b.x - a.x)
        });
        crossed.count() % 2 == 1
    }
}

/// The cells and edges that a shape blocks.
#[derive(Default)]
pub(super) struct Obstacle {
    pub(super) cells: Vec<I64Vec2>,
    /// The middles of edges between tiles, in half tiles.
    pub(super) edges: Vec<I64Vec2>,
}

/// Converts shapes to tiles and edges, within a limit on the work for one map.
pub(super) struct Rasterizer {
    rect: CellRect,
    tile_size: DVec2,
    work: u64,
}

impl Rasterizer {
    pub(super) fn new(rect: CellRect, tile_size: DVec2) -> Self {
        Self { rect, tile_size, work: 0 }
    }

    /// The transform from the pixels of a layer with this `offset` to tiles.
    pub(super) fn to_tiles(&self, offset: DVec2) -> DAffine2 {
        DAffine2::from_scale(self.tile_size.recip()) * DAffine2::from_translation(offset)
    }

    /// The [`footprint`](Self::footprint) of an object, as indices in the map.
    pub(super) fn covered_indices(&mut self, object: &Object, offset: DVec2) -> Result<Vec<usize>> {
        let cells = self.footprint(&Outline::of(object, self.to_tiles(offset)), self.rect)?;
        let mut covered: Vec<_> = cells.into_iter().filter_map(|it| self.rect.index(it)).collect();
        covered.sort_unstable();
        covered.dedup();
        Ok(covered)
    }

    pub(super) fn everywhere(&mut self) -> Result<Vec<usize>> {
        self.count_work(self.rect.area())?;
        Ok((0..self.rect.area()).collect())
    }

    /// The tiles whose centres are inside, or else the one under its middle. A line has those it crosses.
    pub(super) fn footprint(
        &mut self,
        outline: &Outline,
        within: CellRect,
    ) -> Result<Vec<I64Vec2>> {
        let mut cells = self.inside(outline, within)?;
        // A line on the grid takes the tiles to its south or east.
        for (a, b) in outline.sides().filter(|_| outline.is_line) {
            cells.extend(self.crossed(
                (a + 2.0 * TOUCH_TOLERANCE, b + 2.0 * TOUCH_TOLERANCE),
                TOUCH_TOLERANCE,
                within,
            )?);
        }
        if cells.is_empty() {
            cells.extend(outline.middle());
        }
        Ok(cells)
    }

    /// The tiles whose centres are inside. A line has none.
    pub(super) fn inside(&mut self, outline: &Outline, within: CellRect) -> Result<Vec<I64Vec2>> {
        self.count_work(outline.points.len())?;
        if outline.is_line {
            return Ok(Vec::new());
        }
        let near = clip(outline.bounds(), within);
        self.count_work(near.area().saturating_mul(outline.points.len()))?;
        Ok(near.cells().filter(|it| outline.encloses(it.as_dvec2() + CENTRE)).collect())
    }

    /// What a solid shape blocks. Every step across its outline is blocked, so even a very thin shape stops movement.
    pub(super) fn obstacle(&mut self, outline: &Outline, within: CellRect) -> Result<Obstacle> {
        let (mut cells, mut edges) = (self.inside(outline, within)?, Vec::new());
        let is_thin = cells.is_empty();
        for side in outline.sides() {
            self.add_crossed_edges(side, within, &mut edges)?;
            if is_thin && !is_on_grid(side) {
                let margin = if outline.is_line { TOUCH_TOLERANCE } else { GRID_TOLERANCE };
                cells.extend(self.crossed(side, margin, within)?);
            }
        }
        let (low, high) = outline.bounds();
        let is_small = (high - low).max_element() <= 1.0 + TOUCH_TOLERANCE;
        let is_only_walls = cells.is_empty() && !edges.is_empty();
        if is_thin && is_small && !is_only_walls && !outline.is_line {
            return Ok(Obstacle { cells: Vec::from_iter(outline.middle()), edges: Vec::new() });
        }
        // A wall adds nothing to a blocked tile, and would close a bridge that is laid there.
        let own: HashSet<_> = cells.iter().copied().collect();
        edges.retain(|&edge| !cells_beside(edge).iter().any(|it| own.contains(it)));
        Ok(Obstacle { cells, edges })
    }

    /// The tiles that a side enters by more than `margin`.
    fn crossed(
        &mut self,
        (a, b): (DVec2, DVec2),
        margin: f64,
        within: CellRect,
    ) -> Result<Vec<I64Vec2>> {
        let (near, half) = (clip((a.min(b), a.max(b)), within), 0.5 - margin);
        self.count_work(near.area())?;
        let is_crossed = |cell: &I64Vec2| {
            let [a, b] = [a, b].map(|it| it - (cell.as_dvec2() + 0.5));
            a.min(b).max_element() < half
                && a.max(b).min_element() > -half
                && a.perp_dot(b).abs() <= (b - a).abs().element_sum() * half
        };
        Ok(near.cells().filter(is_crossed).collect())
    }

    /// Adds the edge of each step, from a tile's centre to the next, that crosses a side.
    fn add_crossed_edges(
        &mut self,
        (a, b): (DVec2, DVec2),
        within: CellRect,
        edges: &mut Vec<I64Vec2>,
    ) -> Result {
        let near = clip((a.min(b), a.max(b)), within);
        self.count_work(near.size.element_sum() as usize)?;
        for along in [0, 1] {
            for lane in near.corner[along]..=near.last()[along] {
                let centre = lane as f64 + CENTRE[along];
                if (a[along] > centre) != (b[along] > centre) {
                    let meeting = a.lerp(b, (centre - a[along]) / (b[along] - a[along]));
                    let mut edge = 2 * (cell_at(meeting - CENTRE) + 1);
                    edge[along] = 2 * lane + 1;
                    edges.push(edge);
                }
            }
        }
        Ok(())
    }

    pub(super) fn count_work(&mut self, work: usize) -> Result {
        self.work = self.work.saturating_add(work as u64);
        if self.work > MAX_WORK {
            return Err("its objects and large tiles are too many and too large to import".into());
        }
        Ok(())
    }
}

fn cell_at(point: DVec2) -> I64Vec2 {
    point.floor().as_ivec2().as_i64vec2()
}

/// The tiles of `within` that lie under a rectangle.
fn clip((low, high): (DVec2, DVec2), within: CellRect) -> CellRect {
    let corner = cell_at(low).max(within.corner);
    CellRect { corner, size: (cell_at(high).min(within.last()) - corner + 1).max(I64Vec2::ZERO) }
}

fn is_on_grid((a, b): (DVec2, DVec2)) -> bool {
    let gap = (a - a.round()).abs().max((b - a.round()).abs());
    gap.min_element() < GRID_TOLERANCE
}

/// An object's outline in pixels from its position, before rotation.
fn points(object: &Object) -> Vec<DVec2> {
    if let Some(points) = object.polygon.as_ref().or(object.polyline.as_ref()) {
        return points.iter().map(|it| DVec2::new(it.x, it.y)).collect();
    }
    let half = object.size() / 2.0;
    let rim = (0..24).map(|step| DVec2::from_angle(f64::from(step * 15).to_radians()));
    if object.ellipse {
        rim.map(|it| half + it * half).collect()
    } else if object.capsule {
        let radius = half.min_element();
        rim.map(|it| half + it * radius + it.signum() * (half - radius)).collect()
    } else {
        [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|it| it * object.size()).into()
    }
}
