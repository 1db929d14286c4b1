use super::{Area, Collision, Edge, Flags, Tile};

/// Positions along the line have 16 bits of fraction.
const FRACTION: u32 = 16;

impl Collision {
    /// Whether `viewer` has a line of sight to `target`. It may differ from the answer the other way.
    pub fn sees(&self, viewer: Area, target: Area) -> bool {
        let (start, end) = (viewer.nearest(target.corner), target.nearest(viewer.corner));
        if start.floor != end.floor {
            return false;
        }
        if start == end {
            return true;
        }
        if self.has(start, Flags::OBJECT) {
            return false;
        }
        let enters = |tile: Tile, by: Edge| {
            let opaque = if tile == end { Flags::empty() } else { Flags::OPAQUE };
            !self.has(tile, Flags::sight_wall(by.opposite()) | opaque)
        };

        let (east, north) = (end.x - start.x, end.z - start.z);
        let (x, z) = (Edge::along_x(east), Edge::along_z(north));
        let (major, minor, ahead, aside) =
            if east.abs() > north.abs() { (east, north, x, z) } else { (north, east, z, x) };
        let slope = (i64::from(minor) << FRACTION) / i64::from(major.abs());
        let mut sideways = (1 << (FRACTION - 1)) - i64::from(minor < 0);
        let mut tile = start;
        (0..major.abs()).all(|_| {
            tile = tile.step(ahead);
            let row = sideways >> FRACTION;
            sideways += slope;
            enters(tile, ahead)
                && (sideways >> FRACTION == row || {
                    tile = tile.step(aside);
                    enters(tile, aside)
                })
        })
    }
}
