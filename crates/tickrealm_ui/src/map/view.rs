//! Projects the map onto the screen, and paints it.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, Mesh, Painter, Pos2, Shape, epaint::Vertex};
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use super::chunk::{MapChunk, MapTextures};
use crate::{
    guidance::{Destination, Guidance},
    prelude::*,
    widgets::{icon_named, paint_icon},
};

const GOAL: Color32 = Color32::from_rgb(0x6c, 0xf0, 0xff);
const PLAYERS: Dot = Dot::Round(Color32::WHITE);
const NPCS: Dot = Dot::Diamond(Color32::from_rgb(0xff, 0xd8, 0x3c));
const MOBS: Dot = Dot::Triangle(Color32::from_rgb(0xf0, 0x40, 0x30));
const ITEMS: Dot = Dot::Square(Color32::from_rgb(0x50, 0xe0, 0xf0));
pub(super) const LEGEND: [(&str, Dot); 4] = [
    (translatable("Players"), PLAYERS),
    (translatable("People"), NPCS),
    (translatable("Creatures"), MOBS),
    (translatable("Items"), ITEMS),
];

/// What stands for an entity. Each kind has a shape of its own, so that colour is not needed to tell them apart.
#[derive(Clone, Copy)]
pub(super) enum Dot {
    Round(Color32),
    Diamond(Color32),
    Triangle(Color32),
    Square(Color32),
}

impl Dot {
    pub(super) fn paint(self, painter: &Painter, at: Pos2, radius: f32, outline: Color32) {
        let (color, corners): (_, &[[f32; 2]]) = match self {
            Self::Round(color) => {
                // Egui draws a filled circle as one square of a texture, and an outline as many triangles.
                painter.circle_filled(at, radius + 0.8, outline);
                painter.circle_filled(at, radius, color);
                return;
            }
            Self::Diamond(color) => (color, &[[0.0, -1.5], [1.2, 0.0], [0.0, 1.5], [-1.2, 0.0]]),
            Self::Triangle(color) => (color, &[[0.0, -1.5], [1.4, 1.0], [-1.4, 1.0]]),
            Self::Square(color) => (color, &[[-0.8, -0.8], [0.8, -0.8], [0.8, 0.8], [-0.8, 0.8]]),
        };
        let points = corners.iter().map(|&it| at + egui::Vec2::from(it) * radius).collect();
        painter.add(Shape::convex_polygon(points, color, (0.8, outline)));
    }
}

/// Converts between the screen and map positions, which are in tiles east and north.
#[derive(Clone, Copy)]
pub(super) struct View {
    /// The map position that is shown at `screen_centre`.
    pub(super) centre: Vec2,
    pub(super) floor: i16,
    pub(super) screen_centre: Pos2,
    /// Egui points per tile.
    pub(super) scale: f32,
    /// The direction that points up on the screen, in radians anticlockwise from north.
    pub(super) yaw: f32,
}

/// The map position at which `entity` is drawn. Between ticks it is interpolated between tiles.
pub(super) fn map_position_of(entity: EntityRef) -> Option<Vec2> {
    let drawn = entity.get::<Transform>().map(|it| vec2(it.translation.x, -it.translation.z));
    drawn.or_else(|| entity.get::<Position>().map(|at| tile_centre(at.tile())))
}

pub(super) fn tile_centre(tile: Tile) -> Vec2 {
    vec2(tile.x as f32, tile.z as f32) + 0.5
}

impl View {
    /// Converts a direction on the map to one on the screen.
    pub(super) fn direction_on_screen(self, direction: Vec2) -> egui::Vec2 {
        let upright = Vec2::from_angle(-self.yaw).rotate(direction);
        egui::vec2(upright.x, -upright.y)
    }

    pub(super) fn to_screen(self, position: Vec2) -> Pos2 {
        self.screen_centre + self.direction_on_screen(position - self.centre) * self.scale
    }

    pub(super) fn to_map(self, at: Pos2) -> Vec2 {
        let offset = (at - self.screen_centre) / self.scale;
        self.centre + Vec2::from_angle(self.yaw).rotate(vec2(offset.x, -offset.y))
    }

    /// Fills a convex `outline` with ground, walls and scenery.
    pub(super) fn paint_terrain(self, painter: &Painter, hud: &Hud, outline: &[Pos2]) {
        painter.add(Shape::convex_polygon(
            outline.to_vec(),
            painter.palette().sunken,
            egui::Stroke::NONE,
        ));
        let outline: Vec<_> = outline.iter().map(|&at| self.to_map(at)).collect();
        let bounds = outline.iter().fold(Rect::EMPTY, |bounds, &it| bounds.union_point(it));
        let wanted =
            MapChunk::covering(bounds, self.floor, self.scale * painter.pixels_per_point());
        for (chunk, texture) in MapTextures::ready(hud, wanted, painter.ctx()) {
            let (area, mut mesh) = (chunk.area(), Mesh::with_texture(texture));
            for position in clipped(&outline, area) {
                let uv = ((position - area.min) / area.size()).to_array().into();
                mesh.vertices.push(Vertex {
                    pos: self.to_screen(position),
                    uv,
                    color: Color32::WHITE,
                });
            }
            (2..mesh.vertices.len() as u32).for_each(|last| mesh.add_triangle(0, last - 1, last));
            painter.add(mesh);
        }
    }

    /// Paints a dot for each item, mob, NPC and other player that `is_within` the view.
    pub(super) fn paint_dots(self, painter: &Painter, hud: &Hud, is_within: impl Fn(Pos2) -> bool) {
        let dots = [
            (positions::<GroundItem>(hud, self.floor), ITEMS),
            (positions::<Mob>(hud, self.floor), MOBS),
            (positions::<Npc>(hud, self.floor), NPCS),
            (positions::<RemotePlayer>(hud, self.floor), PLAYERS),
        ];
        let outline = painter.palette().outline;
        for (positions, dot) in dots {
            for at in positions.into_iter().map(|it| self.to_screen(it)).filter(|&it| is_within(it))
            {
                dot.paint(painter, at, 2.5, outline);
            }
        }
    }

    /// Paints the marks of quests, `side` points wide. `hold` gives the nearest point that is in the view, where a
    /// goal that lies beyond it gets an arrow. Returns what the marks cover.
    pub(super) fn paint_quests(
        self,
        painter: &Painter,
        hud: &Hud,
        side: f32,
        hold: impl Fn(Pos2) -> Pos2,
    ) -> Vec<egui::Rect> {
        let mut covered = Vec::new();
        let Guidance { marks, goal, .. } = hud.world.resource();
        let on_screen = |it: Destination| {
            let entity = it.entity.and_then(|it| hud.world.get_entity(it).ok());
            self.to_screen(entity.and_then(map_position_of).unwrap_or(tile_centre(it.tile)))
        };
        let goal = goal.filter(|it| it.tile.floor == self.floor);
        let marks = marks.iter().filter_map(|&(_, mark, place)| Some((place?, mark)));
        let pin =
            goal.filter(|&goal| marks.clone().all(|it| it.0 != goal)).map(|it| (it, "icon_goal"));
        for (place, mark) in marks.chain(pin) {
            let at = on_screen(place);
            if let Some(icon) = icon_named(hud, mark).filter(|_| hold(at) == at) {
                let rect = egui::Align2::CENTER_BOTTOM.anchor_size(at, egui::Vec2::splat(side));
                paint_icon(painter, hud, icon, rect, Color32::WHITE);
                covered.push(rect);
            }
        }
        if let Some(beyond) = goal.map(on_screen).filter(|&it| hold(it) != it) {
            let (at, ahead) = (hold(beyond), (beyond - hold(beyond)).normalized() * side * 0.45);
            let corners = vec![
                at + ahead,
                at - ahead * 0.6 - ahead.rot90() * 0.8,
                at - ahead * 0.6 + ahead.rot90() * 0.8,
            ];
            painter.add(Shape::convex_polygon(corners, GOAL, (1.5, painter.palette().outline)));
        }
        covered
    }

    /// An arrow that points as the player's character faces.
    pub(super) fn paint_player(self, painter: &Painter, hud: &Hud, size: f32) {
        let palette = painter.palette();
        let Some(at) = map_position_of(hud.player).map(|it| self.to_screen(it)) else { return };
        let facing = hud.player.get::<Transform>().map_or(Vec3::Z, |it| *it.back());
        let ahead =
            self.direction_on_screen(vec2(facing.x, -facing.z).normalize_or(Vec2::Y)) * size;
        let (tip, notch) = (at + ahead, at - ahead * 0.35);
        let [left, right] = [0.75, -0.75].map(|side| at - ahead * 0.8 + ahead.rot90() * side);
        painter.add(Shape::closed_line(vec![tip, right, notch, left], (2.0, palette.outline)));
        for (half, color) in
            [([tip, notch, left], Color32::WHITE), ([tip, right, notch], palette.accent)]
        {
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

fn positions<C: Component>(hud: &Hud, floor: i16) -> Vec<Vec2> {
    let Some(mut all) = hud.world.try_query_filtered::<(Entity, &Position), With<C>>() else {
        return Vec::new();
    };
    let here = all.iter(hud.world).filter(|(_, at)| at.floor == floor);
    here.filter_map(|(entity, _)| map_position_of(hud.world.entity(entity))).collect()
}
