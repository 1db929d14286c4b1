//! Finds the tiles near a tile that no wall cuts off. Placing, dropping and teleporting all use this.

use bevy::platform::collections::HashSet;

use super::{Area, Collision, Edge, Flags, Tile};

impl Collision {
    /// The walkable tiles within `radius` of `centre` that can be walked to without leaving that square,
    /// nearest first. From a blocked `centre`, the walk starts on the closest walkable tiles.
    pub fn walkable_near(&self, centre: Tile, radius: u8) -> Vec<Tile> {
        self.connected(centre.into(), radius, |tile| self.is_walkable(tile))
    }

    /// Like [`walkable_near`](Self::walkable_near), around all of `area` and for whatever tiles `is_open` accepts.
    pub fn connected(&self, area: Area, radius: u8, is_open: impl Fn(Tile) -> bool) -> Vec<Tile> {
        let mut square = Area::around(area.corner, radius);
        square.size.width = square.size.width.saturating_add(area.size.width.max(1) - 1);
        square.size.length = square.size.length.saturating_add(area.size.length.max(1) - 1);
        let (mut seen, mut ring): (HashSet<_>, Vec<_>) = area.tiles().map(|it| (it, it)).unzip();
        let mut has_left_obstacle = false;
        while !ring.is_empty() {
            has_left_obstacle |= ring.iter().any(|&tile| is_open(tile));
            ring.retain(|&tile| !has_left_obstacle || is_open(tile));
            let steps = ring.iter().flat_map(|&tile| Edge::ALL.map(|edge| (tile, edge)));
            ring = steps
                .filter(|&(tile, edge)| !self.has(tile, Flags::wall(edge)))
                .map(|(tile, edge)| tile.step(edge))
                .filter(|&tile| square.contains(tile) && seen.insert(tile))
                .collect();
        }
        let mut tiles = square.tiles_from(area.corner);
        tiles.retain(|&tile| seen.contains(&tile) && is_open(tile));
        tiles
    }

    /// The first of the tiles that are [walkable near](Self::walkable_near) `tile`.
    pub fn nearest_walkable(&self, tile: Tile, radius: u8) -> Option<Tile> {
        if self.is_walkable(tile) {
            Some(tile)
        } else {
            self.walkable_near(tile, radius).first().copied()
        }
    }

    /// Whether a wall or a shut door runs through `area`.
    pub fn has_wall_through(&self, area: Area) -> bool {
        let parts =
            |tile: Tile, edge| area.contains(tile.step(edge)) && self.has(tile, Flags::wall(edge));
        area.tiles().any(|tile| parts(tile, Edge::East) || parts(tile, Edge::North))
    }

    /// Whether a player, a mob or an NPC stands on `tile`.
    pub fn has_actor(&self, tile: Tile) -> bool {
        self.has(tile, Flags::ACTOR)
    }
}
