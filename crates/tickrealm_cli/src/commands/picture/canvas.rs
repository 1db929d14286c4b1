//! Paints a floor from above, with north at the top.

use bevy::{
    math::{IRect, IVec2},
    prelude::{EntityRef, World},
};
use tickrealm::{prelude::*, tiles::Warp};

pub(super) const LEGEND: &str = "Blocked tiles are dark and hatched. Walls are white, and doors orange. \
    Mobs are red, NPCs yellow, resources green, props brown, warps purple, and the start cyan.";

type Color = [u8; 3];

const WALL: Color = [255, 255, 255];
const DOOR: Color = [255, 140, 0];
const MOB: Color = [255, 40, 40];
const NPC: Color = [255, 230, 0];
const RESOURCE: Color = [40, 230, 90];
const PROP: Color = [190, 140, 90];
const WARP: Color = [200, 60, 255];
const START: Color = [0, 240, 255];
const OUTLINE: Color = [0, 0, 0];

pub(super) struct Canvas {
    area: IRect,
    floor: i16,
    scale: i32,
    pixels: Vec<Color>,
}

impl Canvas {
    pub(super) fn new(area: IRect, floor: i16, scale: i32) -> Self {
        let pixels = vec![[0; 3]; (area.size() * scale).element_product() as usize];
        Self { area, floor, scale, pixels }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        self.pixels.as_flattened()
    }

    /// Calls `color` for each pixel of a tile, with coordinates from the tile's top left. `None` leaves the pixel as
    /// is.
    fn paint(&mut self, tile: Tile, color: impl Fn(i32, i32) -> Option<Color>) {
        let at = IVec2::new(tile.x - self.area.min.x, self.area.max.y - 1 - tile.z);
        if tile.floor != self.floor || at.min_element() < 0 || at.cmpge(self.area.size()).any() {
            return;
        }
        let (corner, width) = (at * self.scale, self.area.width() * self.scale);
        for y in 0..self.scale {
            for x in 0..self.scale {
                if let Some(color) = color(x, y) {
                    self.pixels[((corner.y + y) * width + corner.x + x) as usize] = color;
                }
            }
        }
    }

    fn line(&mut self, tile: Tile, edge: Edge, color: Color) {
        let (last, thickness) = (self.scale - 1, (self.scale / 8).max(1));
        self.paint(tile, |x, y| {
            let depth = match edge {
                Edge::North => y,
                Edge::West => x,
                Edge::South => last - y,
                Edge::East => last - x,
            };
            (depth < thickness).then_some(color)
        });
    }

    fn dot(&mut self, tile: Tile, color: Color) {
        let (last, margin) = (self.scale - 1, self.scale / 4);
        self.paint(tile, |x, y| match x.min(y).min(last - x).min(last - y) - margin {
            0.. => Some(color),
            -1 => Some(OUTLINE),
            _ => None,
        });
    }

    pub(super) fn draw_land(&mut self, world: &World) {
        let (map, content) = (world.resource::<WorldMap>(), world.resource::<Content>());
        let (collision, IRect { min, max }) = (world.resource::<Collision>(), self.area);
        for (x, z) in (min.y..max.y).flat_map(|z| (min.x..max.x).map(move |x| (x, z))) {
            let tile = Tile::new(x, z).on_floor(self.floor);
            if let Some(surface) = map.surface(tile) {
                let look = content.get::<GroundLook>(surface.ground);
                let (Rgb(color), is_open) =
                    (look.map(|it| it.color).unwrap_or_default(), collision.is_walkable(tile));
                let (dark, hatch) = (color.map(|it| it / 2), color.map(|it| it / 4));
                self.paint(tile, |x, y| match (is_open, (x + y) % 4) {
                    (true, _) => Some(color),
                    (false, 3) => Some(hatch),
                    (false, _) => Some(dark),
                });
            }
            // A wall is drawn by only one of its two tiles, so the other edges are drawn only at the picture's border.
            let sides = [true, true, z + 1 == max.y, x + 1 == max.x];
            for (edge, _) in Edge::ALL.into_iter().zip(sides).filter(|it| it.1) {
                if collision.wall(tile, edge) != Blocks::Nothing {
                    self.line(tile, edge, WALL);
                }
            }
        }
    }

    pub(super) fn draw_spawns(&mut self, world: &mut World, start: Option<Tile>) {
        for entity in world.query::<EntityRef>().iter(world) {
            let Some(area) = area_of(entity).filter(|_| entity.contains::<FromBlueprint>()) else {
                continue;
            };
            let home = entity.get::<Home>().map_or(area.corner, |it| it.0);
            if entity.contains::<Door>() {
                let Facing(edge) = entity.get().copied().unwrap_or_default();
                self.line(home, edge, DOOR);
                self.line(home.step(edge), edge.opposite(), DOOR);
                continue;
            }
            let kinds = [
                (entity.contains::<Warp>(), WARP),
                (entity.contains::<Mob>(), MOB),
                (entity.contains::<Npc>(), NPC),
                (entity.contains::<ResourceNode>(), RESOURCE),
            ];
            let color = kinds.iter().find(|it| it.0).map_or(PROP, |it| it.1);
            Area::new(home, area.size).tiles().for_each(|tile| self.dot(tile, color));
        }
        if let Some(start) = start {
            self.dot(start, START);
        }
    }
}
