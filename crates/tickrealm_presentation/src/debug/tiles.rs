//! Shows what the rules see: where one can walk, what is in the way, and the routes.

use bevy::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_tiles::prelude::*;

use super::{DebugGizmos, tool_spec};

/// The tool that draws walkable tiles, walls and routes.
pub const TILES: &str = "debug.tiles";

const RADIUS: u8 = 12;
const LIFT: Vec3 = vec3(0.0, 0.05, 0.0);
const WALKABLE: Color = Color::srgba(0.3, 1.0, 0.6, 0.45);
const BLOCKED: Color = Color::srgb(1.0, 0.2, 0.2);
const SOLID_WALL: Color = Color::srgb(1.0, 0.25, 0.9);
const LOW_WALL: Color = Color::srgb(1.0, 0.6, 0.1);
const TAKEN: Color = Color::srgb(1.0, 0.95, 0.2);
const POINTED: Color = Color::WHITE;
const TRAIL: Color = Color::srgb(0.2, 0.8, 1.0);

pub(super) fn plugin(app: &mut App) {
    app.declare_system(tool_spec(TILES, "Draws walkable tiles, walls and routes."), draw);
}

fn draw(
    mut gizmos: Gizmos<DebugGizmos>,
    mut errands: MessageReader<MoveOrder>,
    mut goal: Local<Option<Goal>>,
    player: Single<&Position, With<LocalPlayer>>,
    walkers: Query<(&Position, &Trail)>,
    (map, collision, pointed): (Res<WorldMap>, Res<Collision>, Res<PointerTarget>),
) {
    let here = player.tile();
    for tile in Area::around(here, RADIUS).tiles().filter(|&it| map.surface(it).is_some()) {
        draw_tile(&mut gizmos, tile, &map, &collision);
    }

    let centre = |tile: Tile| map.centre(tile.into()) + 2.0 * LIFT;
    let route_to = |goal| collision.route(here.into(), goal);
    *goal = errands.read().last().map(|errand| errand.goal).or(*goal);
    let taken = goal.map(route_to).filter(|route| !route.is_empty());
    goal.take_if(|_| taken.is_none());
    let offered = pointed.tile.map(|tile| route_to(Goal::new(tile, Reach::Upon)));
    for (route, color) in [(offered, POINTED), (taken, TAKEN)] {
        if let Some(route) = route {
            gizmos.linestrip([here].into_iter().chain(route.tiles(here)).map(centre), color);
        }
    }
    for (at, trail) in walkers.iter().filter(|(at, _)| at.floor == here.floor) {
        let mut tile = at.tile();
        for (east, north) in trail.steps().iter().rev().map(|heading| heading.delta()) {
            let before = tile.offset(-east, -north);
            gizmos.arrow(centre(before), centre(tile), TRAIL).with_tip_length(0.2);
            tile = before;
        }
    }
}

fn draw_tile(gizmos: &mut Gizmos<DebugGizmos>, tile: Tile, map: &WorldMap, collision: &Collision) {
    let corners @ [south_west, south_east, _, north_west] =
        [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(east, north)| {
            let corner = tile.offset(east, north);
            vec3(corner.x as f32, map.corner_height(corner), -corner.z as f32) + LIFT
        });
    let inset = corners.map(|corner| corner.lerp(south_east.midpoint(north_west), 0.14));
    if collision.is_walkable(tile) {
        gizmos.lineloop(inset, WALKABLE);
    } else {
        gizmos.lineloop(inset, BLOCKED);
        gizmos.line(inset[0], inset[2], BLOCKED);
        gizmos.line(inset[1], inset[3], BLOCKED);
    }
    for (edge, end) in [(Edge::South, south_east), (Edge::West, north_west)] {
        let (color, height) = match collision.wall(tile, edge) {
            Blocks::Nothing => continue,
            Blocks::Walking => (LOW_WALL, Vec3::Y * 0.5),
            _ => (SOLID_WALL, Vec3::Y * 1.2),
        };
        gizmos.lineloop([south_west, end, end + height, south_west + height], color);
    }
}
