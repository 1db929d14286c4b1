use rsmod_peer::{Peer, Point};
use tickrealm::prelude::*;

/// How far a goal may be from its start.
pub(crate) const RANGE: u16 = 60;
/// Keeps the peer, which has no negative coordinates, clear of its edge.
const PEER_OFFSET: i32 = 128;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    pub(crate) start: Tile,
    pub(crate) goal: Tile,
}

impl Request {
    pub(crate) fn is_in_range(&self) -> bool {
        (1..=RANGE.into()).contains(&self.start.distance(self.goal))
    }
}

/// A map in a form that both sides can load, and what to ask of it.
pub(crate) struct Map {
    pub(crate) name: String,
    /// Whether each tile is walkable, by `z` and then by `x`.
    pub(crate) ground: Vec<Vec<bool>>,
    pub(crate) walls: Vec<(Tile, Edge)>,
    pub(crate) requests: Vec<Request>,
}

impl Map {
    pub(crate) fn new(name: impl Into<String>, ground: Vec<Vec<bool>>) -> Self {
        Self { name: name.into(), ground, walls: Vec::new(), requests: Vec::new() }
    }

    pub(crate) fn is_walkable(&self, tile: Tile) -> bool {
        let row = self.ground.get(tile.z as usize);
        row.and_then(|row| row.get(tile.x as usize)) == Some(&true)
    }

    /// Each request with its goal moved to the nearest blocked tile, as when a click lands on a tree.
    pub(crate) fn blocked_clicks(&self) -> Vec<Request> {
        let miss = |&Request { start, goal }: &Request| {
            let about = Area::around(goal, 20).tiles_from(goal).into_iter();
            let mut clicks = about.map(|goal| Request { start, goal });
            clicks.find(|click| click.is_in_range() && !self.is_walkable(click.goal))
        };
        self.requests.iter().filter_map(miss).collect()
    }

    /// Every tile, rounded up to the peer's blocks of 8 by 8, with a block to spare all round.
    fn tiles(&self) -> impl Iterator<Item = Tile> {
        let span = |tiles: usize| -8..tiles.next_multiple_of(8) as i32 + 8;
        let (columns, rows) = (span(self.ground[0].len()), span(self.ground.len()));
        rows.flat_map(move |z| columns.clone().map(move |x| Tile::new(x, z)))
    }

    pub(crate) fn for_us(&self) -> Collision {
        let mut collision = Collision::default();
        for tile in self.tiles() {
            collision.set_ground(tile, self.is_walkable(tile));
        }
        for &(tile, edge) in &self.walls {
            collision.add_wall(tile, edge, Blocks::Walking);
        }
        collision
    }

    pub(crate) fn for_peer(&self) -> Peer {
        let mut peer = Peer::default();
        for tile in self.tiles() {
            peer.lay(point(tile), self.is_walkable(tile));
        }
        for &(tile, edge) in &self.walls {
            match edge {
                Edge::South => peer.wall_south(point(tile)),
                Edge::West => peer.wall_west(point(tile)),
                Edge::North => peer.wall_south(point(tile.step(edge))),
                Edge::East => peer.wall_west(point(tile.step(edge))),
            }
        }
        peer
    }
}

pub(crate) fn point(tile: Tile) -> Point {
    (tile.x + PEER_OFFSET, tile.z + PEER_OFFSET)
}

pub(crate) fn tile((x, z): Point) -> Tile {
    Tile::new(x - PEER_OFFSET, z - PEER_OFFSET)
}
