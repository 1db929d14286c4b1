//! Finds the tiles that an object covers.

use bevy::math::{DVec2, I64Vec2};

use super::sheets::Frame;
use crate::{Result, import::tiled::Object};

/// Of tests of a tile against an object's side, in all.
const MOST_WORK: u64 = 30_000_000;

pub(super) struct Shapes {
    frame: Frame,
    tile_size: DVec2,
    work: u64,
}

impl Shapes {
    pub(super) fn new(frame: Frame, tile_size: DVec2) -> Self {
        Self { frame, tile_size, work: 0 }
    }

    /// The tiles whose centres are inside, or else the one under its middle. A line has those it crosses.
    pub(super) fn cover(&mut self, object: &Object, offset: DVec2) -> Result<Vec<usize>> {
        let turn = DVec2::from_angle(object.rotation.unwrap_or_default().to_radians());
        let start = offset + DVec2::new(object.x, object.y);
        let place = |point| (start + turn.rotate(point)) / self.tile_size;
        let points: Vec<_> = outline(object).into_iter().map(place).collect();
        let (Some(low), Some(high)) =
            (points.iter().copied().reduce(DVec2::min), points.iter().copied().reduce(DVec2::max))
        else {
            return Ok(Vec::new());
        };
        let cell_at = |point: DVec2| point.floor().as_ivec2().as_i64vec2();
        let first = cell_at(low).max(self.frame.corner);
        let size = (cell_at(high).min(self.frame.last()) - first + 1).max(I64Vec2::ZERO);
        let near = Frame { corner: first, size };
        self.spend((near.area() as u64 + 1) * points.len() as u64)?;
        let is_covered = |cell: &I64Vec2| {
            let centre = cell.as_dvec2() + 0.5;
            match object.polyline {
                Some(_) => points.windows(2).any(|it| touches(it[0] - centre, it[1] - centre)),
                None => encloses(&points, centre),
            }
        };
        let cells = (0..near.area()).map(|it| near.cell(it)).filter(is_covered);
        let mut covered: Vec<_> = cells.filter_map(|it| self.frame.index(it)).collect();
        if covered.is_empty() {
            covered.extend(self.frame.index(cell_at(low.midpoint(high))));
        }
        Ok(covered)
    }

    pub(super) fn everywhere(&mut self) -> Result<Vec<usize>> {
        self.spend(self.frame.area() as u64)?;
        Ok((0..self.frame.area()).collect())
    }

    fn spend(&mut self, work: u64) -> Result {
        self.work += work;
        if self.work > MOST_WORK {
            return Err("its objects are too many and too large to import".into());
        }
        Ok(())
    }
}

/// In pixels from the object's position, before it is turned.
fn outline(object: &Object) -> Vec<DVec2> {
    if let Some(points) = object.polygon.as_ref().or(object.polyline.as_ref()) {
        return points.iter().map(|it| DVec2::new(it.x, it.y)).collect();
    }
    let size = DVec2::new(object.width.unwrap_or_default(), object.height.unwrap_or_default());
    if object.ellipse {
        let rim = (0..24).map(|step| DVec2::from_angle(f64::from(step * 15).to_radians()));
        return rim.map(|it| (it + 1.0) * size / 2.0).collect();
    }
    [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|it| (it - object.anchor) * size).into()
}

fn encloses(points: &[DVec2], at: DVec2) -> bool {
    let sides = points.iter().zip(points.iter().cycle().skip(1));
    let crossed = sides.filter(|(a, b)| {
        (a.y > at.y) != (b.y > at.y) && at.x < a.x + (at.y - a.y) / (b.y - a.y) * (b.x - a.x)
    });
    crossed.count() % 2 == 1
}

/// Whether a line meets the tile whose centre is the origin.
fn touches(a: DVec2, b: DVec2) -> bool {
    a.min(b).max_element() < 0.5
        && a.max(b).min_element() >= -0.5
        && a.perp_dot(b).abs() <= (b - a).abs().element_sum() / 2.0
}
