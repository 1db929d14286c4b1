//! Whether one step is legal, and the searchless steps by which mobs close in.

use super::{Area, Collision, Edge, Flags, Heading, Tile};

/// `flags` reads the map, and a tile with any of `stops` cannot be entered.
pub(super) fn is_legal(
    flags: impl Fn(Tile) -> Flags,
    mover: Area,
    heading: Heading,
    stops: Flags,
) -> bool {
    if mover.size != Default::default() {
        return is_legal_for_large(flags, mover, heading, stops);
    }
    let enters = |from: Tile, edge: Edge| {
        !flags(from.step(edge)).intersects(stops | Flags::wall(edge.opposite()))
    };
    let from = mover.corner;
    match heading.delta() {
        (east, 0) => enters(from, Edge::along_x(east)),
        (0, north) => enters(from, Edge::along_z(north)),
        // Both ways round must be open, so that no corner is cut.
        (east, north) => {
            let (x, z) = (Edge::along_x(east), Edge::along_z(north));
            enters(from, x) && enters(from.step(x), z) && enters(from, z) && enters(from.step(z), x)
        }
    }
}

/// Each newly covered tile must be free, with no wall toward a neighbour in the box that spans both
/// footprints.
fn is_legal_for_large(
    flags: impl Fn(Tile) -> Flags,
    old: Area,
    heading: Heading,
    stops: Flags,
) -> bool {
    let new = old.at(old.corner.step(heading));
    let (low, high) = (new.corner, new.far_corner());
    let (east, north) = heading.delta();
    let in_box = |tile: Tile| {
        (low.x - east.max(0)..=high.x - east.min(0)).contains(&tile.x)
            && (low.z - north.max(0)..=high.z - north.min(0)).contains(&tile.z)
    };
    new.tiles().filter(|&tile| !old.contains(tile)).all(|tile| {
        let inner_edges = Edge::ALL.into_iter().filter(|&edge| in_box(tile.step(edge)));
        !flags(tile).intersects(stops | inner_edges.map(Flags::wall).collect())
    })
}

impl Collision {
    /// Whether the map lets `mover` take one step. Actors are not counted.
    pub fn can_step(&self, mover: Area, heading: Heading) -> bool {
        self.can_step_among(mover, heading, Flags::empty())
    }

    pub(crate) fn can_step_among(&self, mover: Area, heading: Heading, actors: Flags) -> bool {
        is_legal(|tile| self.grid.get(tile), mover, heading, Flags::UNWALKABLE | actors)
    }

    /// A mob's step toward `aim`: the diagonal, else along `x`, else along `z`. Actors stop it.
    pub(crate) fn step_toward(&self, mob: Area, aim: Tile) -> Option<Heading> {
        let (east, north) = (aim.x - mob.corner.x, aim.z - mob.corner.z);
        [(east, north), (east, 0), (0, north)]
            .into_iter()
            .filter_map(|(east, north)| Heading::along(east, north))
            .find(|&heading| self.can_step_among(mob, heading, Flags::ACTOR))
    }

    /// A mob's step toward the near side of `target`. It searches for nothing, so a single obstacle can
    /// hold it off.
    pub fn chase_step(&self, mob: Area, target: Area) -> Option<Heading> {
        let (east, north) = mob.gap(target);
        let (near, far) = (target.corner, target.far_corner());
        let (width, length) = (i32::from(mob.size.width), i32::from(mob.size.length));
        // The corners at which the mob lies alongside the target, on one axis each.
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
