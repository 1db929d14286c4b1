//! The part of the window that shows the world: from points on it to tiles, and back.

use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_tiles::{TileRect, prelude::*};
use tickrealm_ui::{
    egui::{self, Align2, Color32, Order, Painter, Pos2, Ui},
    widgets::outlined_text,
};

const MAX_DISTANCE: f32 = 200.0;
/// A line follows the ground in at most this many pieces.
const MAX_LINE_PIECES: f32 = 64.0;

pub(super) struct Viewport<'a> {
    pub(super) world: &'a World,
    pub(super) map: &'a WorldMap,
    pub(super) content: &'a Content,
    pub(super) floor: i16,
    pub(super) painter: Painter,
    camera: (&'a Camera, &'a GlobalTransform),
}

/// A point on the ground.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Hit {
    pub(super) tile: Tile,
    /// In tiles east and north.
    point: Vec2,
}

impl Hit {
    /// The tile whose south-west corner is the nearest corner.
    pub(super) fn corner(self) -> Tile {
        Tile { x: self.point.x.round() as i32, z: self.point.y.round() as i32, ..self.tile }
    }

    pub(super) fn edge(self) -> (Tile, Edge) {
        (self.tile, direction(self.point - centre_of(self.tile)))
    }
}

/// The side toward which a vector of east and north points most.
pub(super) fn direction(toward: Vec2) -> Edge {
    match (toward.x.abs() > toward.y.abs(), toward.x > 0.0, toward.y > 0.0) {
        (true, true, _) => Edge::East,
        (true, false, _) => Edge::West,
        (false, _, true) => Edge::North,
        (false, _, false) => Edge::South,
    }
}

pub(super) fn centre_of(tile: Tile) -> Vec2 {
    vec2(tile.x as f32, tile.z as f32) + 0.5
}

/// The point at `at` on a floor. Where that has no ground, it is where new ground would lie.
pub(super) fn point_on(map: &WorldMap, at: Vec2, floor: i16) -> Vec3 {
    let point = map.ground_point(at.x, at.y, floor);
    let tile = WorldMap::tile_under(point, floor);
    let is_in_the_air =
        map.level(tile) > 0.0 && Area::around(tile, 1).tiles().all(|it| map.surface(it).is_none());
    let under = is_in_the_air.then(|| map.surface(tile.on_floor(floor - 1))).flatten();
    point + Vec3::Y * under.map_or(0.0, |it| it.height)
}

impl<'a> Viewport<'a> {
    /// It takes the room that `ui` has left.
    pub(super) fn new(ui: &Ui, world: &'a World, floor: i16) -> Option<Self> {
        let camera = world
            .try_query_filtered::<(&Camera, &GlobalTransform), With<OrbitCamera>>()?
            .single(world)
            .ok()?;
        let painter = ui.painter().with_clip_rect(ui.available_rect_before_wrap());
        Some(Self {
            world,
            map: world.resource(),
            content: world.resource(),
            floor,
            painter,
            camera,
        })
    }

    pub(super) fn context(&self) -> &egui::Context {
        self.painter.ctx()
    }

    /// Whether a point of the window shows the world, and no panel or menu.
    pub(super) fn contains(&self, at: Pos2) -> bool {
        self.painter.clip_rect().contains(at)
            && self.context().layer_id_at(at).is_none_or(|it| it.order == Order::Background)
    }

    pub(super) fn hit(&self, at: Pos2) -> Option<Hit> {
        let ray = self
            .camera
            .0
            .viewport_to_world(self.camera.1, vec2(at.x, at.y) * self.context().zoom_factor())
            .ok()?;
        let mut travelled = 0.0;
        while travelled < MAX_DISTANCE {
            let point = ray.get_point(travelled);
            let clearance = point.y - point_on(self.map, vec2(point.x, -point.z), self.floor).y;
            if clearance < 0.01 {
                return Some(Hit {
                    tile: WorldMap::tile_under(point, self.floor),
                    point: vec2(point.x, -point.z),
                });
            }
            travelled += (clearance / 2.0).max(0.02);
        }
        None
    }

    fn project(&self, at: Vec2) -> Option<Pos2> {
        let pixel = self
            .camera
            .0
            .world_to_viewport(self.camera.1, point_on(self.map, at, self.floor))
            .ok()?;
        Some(egui::pos2(pixel.x, pixel.y) / self.context().zoom_factor())
    }

    /// Draws along the ground, between points in tiles east and north.
    pub(super) fn line(&self, from: Vec2, to: Vec2, width: f32, color: Color32) {
        let pieces = from.distance(to).ceil().clamp(1.0, MAX_LINE_PIECES);
        let points: Vec<_> = (0..=pieces as u8)
            .map(|it| self.project(from.lerp(to, f32::from(it) / pieces)))
            .collect();
        for pair in points.windows(2) {
            if let [Some(start), Some(end)] = *pair {
                self.painter.line_segment([start, end], (width, color));
            }
        }
    }

    fn corners(rect: TileRect) -> [Vec2; 4] {
        let (low, high) = (centre_of(rect.south_west()) - 0.5, centre_of(rect.north_east()) + 0.5);
        [low, vec2(high.x, low.y), high, vec2(low.x, high.y)]
    }

    pub(super) fn outline(&self, rect: TileRect, color: Color32) {
        let corners = Self::corners(rect);
        (0..4).for_each(|side| self.line(corners[side], corners[(side + 1) % 4], 2.0, color));
    }

    pub(super) fn fill(&self, tile: Tile, color: Color32) {
        if let Some(points) =
            Self::corners(tile.into()).into_iter().map(|it| self.project(it)).collect()
        {
            self.painter.add(egui::Shape::convex_polygon(points, color, egui::Stroke::NONE));
        }
    }

    pub(super) fn edge(&self, (tile, edge): (Tile, Edge), color: Color32) {
        let outward = IVec2::from(Heading::from(edge).delta()).as_vec2() / 2.0;
        let middle = centre_of(tile) + outward;
        self.line(middle - outward.perp(), middle + outward.perp(), 3.0, color);
    }

    pub(super) fn circle(&self, centre: Vec2, radius: f32, color: Color32) {
        let at = |step: u8| {
            centre + Vec2::from_angle(f32::from(step) * std::f32::consts::TAU / 24.0) * radius
        };
        (0..24).for_each(|step| self.line(at(step), at(step + 1), 2.0, color));
    }

    pub(super) fn label(&self, at: Vec2, text: &str, color: Color32) {
        self.project(at).inspect(|&at| {
            _ = outlined_text(
                &self.painter,
                at,
                Align2::CENTER_CENTER,
                text.to_owned(),
                13.0,
                color,
            )
        });
    }
}
