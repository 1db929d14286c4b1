//! What is drawn over the world to help: the grid, collision, regions, spawn areas and the other builders.

use bevy::prelude::*;
use tickrealm_input::FreeCamera;
use tickrealm_tiles::{TileRect, prelude::*};
use tickrealm_ui::egui::{Color32, Ui};

use super::{
    link::Link,
    tools::Tool,
    viewport::{Viewport, centre_of},
};

/// In tiles from the camera's aim.
const GRID_RADIUS: i32 = 12;
const COLLISION_RADIUS: i32 = 20;
const SPAWN_RADIUS: i32 = 32;
const GRID: Color32 = Color32::from_black_alpha(70);
const BLOCKED: Color32 = Color32::from_rgba_premultiplied(110, 10, 10, 110);
const SOLID_WALL: Color32 = Color32::from_rgb(0xff, 0x40, 0xe6);
const LOW_WALL: Color32 = Color32::from_rgb(0xff, 0x99, 0x1a);
const ZONE: Color32 = Color32::from_rgb(0x6e, 0xd2, 0xff);
const SPAWN: Color32 = Color32::from_rgb(0x9d, 0xff, 0x7a);
const BUILDER: Color32 = Color32::from_rgb(0xff, 0xb0, 0xf0);

#[derive(Default)]
pub(super) struct Overlays {
    pub(super) grid: bool,
    collision: bool,
    regions: bool,
    spawns: bool,
}

impl Overlays {
    pub(super) fn show_switches(&mut self, ui: &mut Ui) {
        ui.checkbox(&mut self.grid, "Grid");
        ui.checkbox(&mut self.collision, "Collision");
        ui.checkbox(&mut self.regions, "Regions");
        ui.checkbox(&mut self.spawns, "Spawn areas");
    }

    /// A tool also shows what it works on.
    pub(super) fn paint(&self, view: &Viewport, tool: Tool, link: &Link) {
        let Some(free) = view.world.get_resource::<FreeCamera>() else { return };
        let centre = TileRect::from(WorldMap::tile_under(free.aim, view.floor));
        // An empty floor has nothing else to show where it is.
        if self.grid || view.map.surface(centre.south_west()).is_none() {
            paint_grid(view, centre.grown(GRID_RADIUS));
        }
        if self.collision {
            paint_collision(view, centre.grown(COLLISION_RADIUS));
        }
        if self.spawns || matches!(tool, Tool::Place | Tool::Move) {
            paint_spawns(view, centre.grown(SPAWN_RADIUS), link, self.spawns);
        }
        let kinds = [Tool::Roof, Tool::Region, Tool::Instance]
            .into_iter()
            .filter(|&it| it == tool || (self.regions && it != Tool::Roof));
        let zones = kinds.filter_map(|it| it.zones(view.content)).flat_map(|it| it.1);
        let maps =
            link.outline.maps.iter().filter(|_| tool == Tool::Map).map(|(id, rect)| (&**id, *rect));
        for (id, rect) in
            zones.chain(maps).filter(|it| it.1.overlaps(centre.grown(2 * SPAWN_RADIUS)))
        {
            view.outline(rect, ZONE);
            view.label(centre_of(rect.south_west()) + vec2(1.0, 0.0), id, ZONE);
        }
        for (name, tile) in link.status.others.iter().filter(|it| it.1.floor == view.floor) {
            view.circle(centre_of(*tile), 1.0, BUILDER);
            view.label(centre_of(*tile), name, BUILDER);
        }
    }
}

fn paint_grid(view: &Viewport, area: TileRect) {
    let (low, high) = (centre_of(area.south_west()) - 0.5, centre_of(area.north_east()) + 0.5);
    for step in (0..=area.size().x).map(|it| it as f32) {
        view.line(low + Vec2::X * step, vec2(low.x + step, high.y), 1.0, GRID);
        view.line(low + Vec2::Y * step, vec2(high.x, low.y + step), 1.0, GRID);
    }
}

fn paint_collision(view: &Viewport, area: TileRect) {
    let collision = view.world.resource::<Collision>();
    for tile in area.tiles() {
        if view.map.surface(tile).is_some() && !collision.is_walkable(tile) {
            view.fill(tile, BLOCKED);
        }
        for edge in [Edge::South, Edge::West] {
            match collision.wall(tile, edge) {
                Blocks::Nothing => {}
                Blocks::Walking => view.edge((tile, edge), LOW_WALL),
                _ => view.edge((tile, edge), SOLID_WALL),
            }
        }
    }
}

/// Spawners may have no model, and characters stroll away from their places, so both are marked.
fn paint_spawns(view: &Viewport, area: TileRect, link: &Link, shows_areas: bool) {
    for (tile, blueprint) in area.tiles().filter_map(|it| Some((it, view.map.placed(it)?))) {
        let radius = link.outline.spawners.get(&blueprint);
        if radius.is_some() || matches!(view.content.group_of(blueprint), Some("mobs" | "npcs")) {
            view.circle(centre_of(tile), 0.45, SPAWN);
        }
        if let Some(&radius) = radius.filter(|_| shows_areas) {
            view.outline(TileRect::from(tile).grown(radius.into()), SPAWN);
            view.label(centre_of(tile), view.content.id_text(blueprint), SPAWN);
        }
    }
}
