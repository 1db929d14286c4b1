//! Whether one step is legal, and the greedy steps by which mobs approach a target without pathfinding.

use super::{Area, Collision, Edge, Edges, Flags, Heading, Tile};

/// The tiles that a large mover newly covers by a step. Each must be free, with no wall on the edges
/// given: those toward its neighbours in the box that spans both footprints.
pub(super) fn newly_covered(old: Area, heading: Heading) -> impl Iterator<Item = (Tile, Edges)> {
    let new = old.at(old.corner.step(heading));
    let (low, high) = (new.corner, new.far_corner());
    let (east, north) = heading.delta();
    let in_box = move |tile: Tile| {
        (low.x - east.max(0)..=high.x - east.min(0)).contains(&tile.x)
            && (low.z - north.max(0)..=high.z - north.min(0)).contains(&tile.z)
    };
    new.tiles().filter(move |&tile| !old.contains(tile)).map(move |tile| {
        (tile, Edge::ALL.into_iter().filter(|&edge| in_box(tile.step(edge))).collect())
    })
}

impl Collision {
    /// Whether the map lets `mover` take one step. Actors are not counted.
    pub fn can_step(&self, mover: Area, heading: Heading) -> bool {
        self.can_step_among(mover, heading, Flags::empty())
    }

    pub(crate) fn can_step_among(&self, mover: Area, heading: Heading, actors: Flags) -> bool {
        let stops = Flags::UNWALKABLE | actors;
        if mover.size != Default::default() {
            return newly_covered(mover, heading).all(|(tile, edges)| {
                !self.has(tile, stops | edges.iter().map(Flags::wall).collect())
            });
        }
        let enters = |from: Tile, edge: Edge| {
            !self.has(from.step(edge), stops | Flags::wall(edge.opposite()))
        };
        let from = mover.corner;
        match heading.delta() {
            (east, 0) => enters(from, Edge::along_x(east)),
            (0, north) => enters(from, Edge::along_z(north)),
            // Both ways round must be open, so that no corner is cut.
            (east, north) => {
                let (x, z) = (Edge::along_x(east), Edge::along_z(north));
                let by = |first, second| enters(from, first) && enters(from.step(first), second);
                by(x, z) && by(z, x)
            }
        }
    }

    /// A mob's step toward `aim`: the diagonal, else along `x`, else along `z`. Actors stop it.
    pub(crate) fn step_toward(&self, mob: Area, aim: Tile) -> Option<Heading> {
        let (east, north) = (aim.x - mob.corner.x, aim.z - mob.corner.z);
        [(east, north), (east, 0), (0, north)]
            .into_iter()
            .filter_map(|(east, north)| Heading::along(east, north))
            .find(|&heading| self.can_step_among(mob, heading, Flags::ACTOR))
    }

    /// A mob's step toward the near side of `target`. It does no pathfinding, so a single obstacle can stop the mob.
    pub fn chase_step(&self, mob: Area, target: Area) -> Option<Heading> {
        let (east, north) = mob.gap(target);
        let (near, far) = (target.corner, target.far_corner());
        let (width, length) = (i32::from(mob.size.width.max(1)), i32::from(mob.size.length.max(1)));
        // On each axis, the nearest corner position at which the mob lines up with the target.
        let mut aim = Tile {
            x: mob.corner.x.clamp(near.x - width + 1, far.x),
            z: mob.corner.z.clamp(near.z - length + 1, far.z),
            ..mob.corner
        };
        if east.abs() > north.abs() {
            aim.x -= east.signum();
        } else {
            aim.z -= north.signum();
        }
        self.step_toward(mob, aim)
    }
}
