//! A safe front for `rsmod-pathfinder`: one floor, and movers of one tile.

use rsmod::rsmod::{
    CollisionStrategies, CoordGrid, Normal, PathFinder, collision::collision::CollisionFlagMap,
    collision_flag::CollisionFlag,
};

/// An `x` and a `z`, each under 16,384.
pub type Point = (i32, i32);

/// A map, and the buffers that its searches share.
pub struct Peer {
    map: CollisionFlagMap,
    finder: PathFinder,
}

impl Default for Peer {
    fn default() -> Self {
        Self { map: CollisionFlagMap::new(), finder: PathFinder::new() }
    }
}

impl Peer {
    /// Lays a tile of ground. Lay all of each block of 8 by 8, since the rest of one is left open.
    pub fn lay(&mut self, at: Point, walkable: bool) {
        self.add(at, if walkable { CollisionFlag::OPEN } else { CollisionFlag::FLOOR });
    }

    /// Puts a wall on the west edge of a tile.
    pub fn wall_west(&mut self, (x, z): Point) {
        self.add((x, z), CollisionFlag::WALL_WEST);
        self.add((x - 1, z), CollisionFlag::WALL_EAST);
    }

    /// Puts a wall on the south edge of a tile.
    pub fn wall_south(&mut self, (x, z): Point) {
        self.add((x, z), CollisionFlag::WALL_SOUTH);
        self.add((x, z - 1), CollisionFlag::WALL_NORTH);
    }

    fn add(&mut self, (x, z): Point, flag: CollisionFlag) {
        // SAFETY: the map masks any coordinates to within the table that `new` made.
        unsafe { self.map.add(x, z, 0, flag as u32) }
    }

    /// The first 25 turning points on the way to `goal`, or as near to it as can be.
    pub fn route(&mut self, (x, z): Point, goal: Point) -> impl Iterator<Item = Point> + use<> {
        const NO_SHAPE: i8 = -1;
        let Self { map, finder } = self;
        let normal = &CollisionStrategies::Normal(Normal);
        // SAFETY: as above, and the search checks each tile against its window before it indexes by it.
        let turns = unsafe {
            finder
                .find_path(map, 0, x, z, goal.0, goal.1, 1, 1, 1, 0, NO_SHAPE, true, 0, 25, normal)
        };
        turns.into_iter().map(CoordGrid::from).map(|turn| (turn.x() as i32, turn.z() as i32))
    }
}
