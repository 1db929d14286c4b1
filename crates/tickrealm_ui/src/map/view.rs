//! Lays the map on the screen.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, Mesh, Painter, Pos2, Shape, epaint::Vertex};
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use super::sheet::{Sheet, Sheets};
use crate::{Hud, theme::*};

const PLAYERS: Color32 = Color32::WHITE;
const PEOPLE: Color32 = Color32::from_rgb(0xff, 0xd8, 0x3c);
const MOBS: Color32 = Color32::from_rgb(0xf0, 0x40, 0x30);
const ITEMS: Color32 = Color32::from_rgb(0x50, 0xe0, 0xf0);
pub(super) const LEGEND: [(&str, Color32); 4] =
    [("Players", PLAYERS), ("People", PEOPLE), ("Creatures", MOBS), ("Items", ITEMS)];

/// Places are in tiles east and north.
#[derive(Clone, Copy)]
pub(super) struct View {
    /// The place that is at `middle`.
    pub(super) centre: Vec2,
    pub(super) floor: i16,
    pub(super) middle: Pos2,
    /// Points to a tile.
    pub(super) scale: f32,
    /// What is up, in radians anticlockwise from north.
    pub(super) yaw: f32,
}

/// Where `entity` is drawn, which between ticks is between tiles.
pub(super) fn place_of(entity: EntityRef) -> Option<Vec2> {
    let drawn = entity.get::<Transform>().map(|it| vec2(it.translation.x, -it.translation.z));
    drawn.or_else(|| entity.get::<Position>().map(|at| middle_of(at.tile())))
}

pub(super) fn middle_of(tile: Tile) -> Vec2 {
    vec2(tile.x as f32, tile.z as f32) + 0.5
}

impl View {
    /// A direction on the map, as one on the screen.
    pub(super) fn turned(self, direction: Vec2) -> egui::Vec2 {
        let upright = Vec2::from_angle(-self.yaw).rotate(direction);
        egui::vec2(upright.x, -upright.y)
    }

    pub(super) fn to_screen(self, place: Vec2) -> Pos2 {
        self.middle + self.turned(place - self.centre) * self.scale
    }

    pub(super) fn to_map(self, at: Pos2) -> Vec2 {
        let offset = (at - self.middle) / self.scale;
        self.centre + Vec2::from_angle(self.yaw).rotate(vec2(offset.x, -offset.y))
    }

    /// Fills a convex `outline` with ground, walls and scenery.
    pub(super) fn paint_land(self, painter: &Painter, hud: &Hud, outline: &[Pos2]) {
        painter.add(Shape::convex_polygon(outline.to_vec(), HOLLOW, egui::Stroke::NONE));
        let outline: Vec<_> = outline.iter().map(|&at| self.to_map(at)).collect();
        let bounds = outline.iter().fold(Rect::EMPTY, |bounds, &it| bounds.union_point(it));
        let wanted = Sheet::covering(bounds, self.floor, self.scale * painter.pixels_per_point());
        for (sheet, texture) in Sheets::ready(hud, wanted, painter.ctx()) {
            let (area, mut mesh) = (sheet.area(), Mesh::with_texture(texture));
            for place in clipped(&outline, area) {
                let uv = ((place - area.min) / area.size()).to_array().into();
                mesh.vertices.push(Vertex {
                    pos: self.to_screen(place),
                    uv,
                    color: Color32::WHITE,
                });
            }
            (2..mesh.vertices.len() as u32).for_each(|last| mesh.add_triangle(0, last - 1, last));
            painter.add(mesh);
        }
    }

    /// A dot for each item, creature, person and other player that `is_within` the view.
    pub(super) fn paint_dots(self, painter: &Painter, hud: &Hud, is_within: impl Fn(Pos2) -> bool) {
        let dots = [
            (places::<GroundItem>(hud, self.floor), ITEMS, 2.0),
            (places::<Mob>(hud, self.floor), MOBS, 2.5),
            (places::<Npc>(hud, self.floor), PEOPLE, 2.5),
            (places::<RemotePlayer>(hud, self.floor), PLAYERS, 2.5),
        ];
        for (places, color, radius) in dots {
            for at in places.into_iter().map(|it| self.to_screen(it)).filter(|&it| is_within(it)) {
                painter.circle(at, radius, color, (0.8, INK));
            }
        }
    }

    /// An arrow that points as the player's character faces.
    pub(super) fn paint_player(self, painter: &Painter, hud: &Hud, size: f32) {
        let Some(at) = place_of(hud.player).map(|it| self.to_screen(it)) else { return };
        let facing = hud.player.get::<Transform>().map_or(Vec3::Z, |it| *it.back());
        let ahead = self.turned(vec2(facing.x, -facing.z).normalize_or(Vec2::Y)) * size;
        let (tip, notch) = (at + ahead, at - ahead * 0.35);
        let [left, right] = [0.75, -0.75].map(|side| at - ahead * 0.8 + ahead.rot90() * side);
        painter.add(Shape::closed_line(vec![tip, right, notch, left], (2.0, INK)));
        for (half, color) in [([tip, notch, left], Color32::WHITE), ([tip, right, notch], BRASS)] {
            painter.add(Shape::convex_polygon(half.to_vec(), color, egui::Stroke::NONE));
        }
    }
}

/// The part of a convex `polygon` that is in `area`.
fn clipped(polygon: &[Vec2], area: Rect) -> Vec<Vec2> {
    let sides =
        [(area.min, Vec2::X), (area.min, Vec2::Y), (area.max, -Vec2::X), (area.max, -Vec2::Y)];
    sides.into_iter().fold(polygon.to_vec(), |polygon, (on_side, inward)| {
        let mut kept = Vec::new();
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let [start, end] = [from, to].map(|it| (it - on_side).dot(inward));
            kept.extend((start >= 0.0).then_some(from));
            kept.extend((start * end < 0.0).then(|| from.lerp(to, start / (start - end))));
        }
        kept
    })
}

fn places<C: Component>(hud: &Hud, floor: i16) -> Vec<Vec2> {
    let Some(mut all) = hud.world.try_query_filtered::<(Entity, &Position), With<C>>() else {
        return Vec::new();
    };
    let here = all.iter(hud.world).filter(|(_, at)| at.floor == floor);
    here.filter_map(|(entity, _)| place_of(hud.world.entity(entity))).collect()
}
