//! The round map at the top right, which turns with the camera.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, FontId, Painter, Pos2, Sense, Shape, Ui};
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_tiles::prelude::*;

use super::view::{View, map_position_of, tile_centre};
use crate::{
    client_spec,
    prelude::*,
    style::{MARGIN, SHADOW},
};

pub(crate) const MINIMAP: &str = "ui.minimap";
pub(crate) const MINIMAP_SIDE: f32 = 156.0;

/// The radius of the visible map.
const RADIUS: f32 = 68.0;
/// The outer radius of the rim around it.
const RIM: f32 = 76.0;
const RIM_FACETS: usize = 16;
const POINTS_PER_TILE: f32 = 4.0;
/// The flag is removed when the player has stood still for this many ticks.
const FLAG_TICKS: u64 = 3;

/// Marks the destination of the player's last order.
#[derive(Resource)]
struct DestinationFlag {
    tile: Tile,
    /// The player's tile, and the tick at which they reached it.
    last_move: (Tile, u64),
}

pub(super) fn plugin(app: &mut App) {
    app.declare_panel(
        Panel::overlay(MINIMAP, "Shows the minimap, and walks to a clicked tile.").order(-6),
        show,
    )
    .declare_system(
        client_spec(
            Phase::Logic,
            "ui.flag",
            "Keeps the minimap's destination flag until the player stops.",
        ),
        keep_flag,
    );
}

fn keep_flag(
    mut commands: Commands,
    mut errands: MessageReader<MoveOrder>,
    flag: Option<ResMut<DestinationFlag>>,
    player: Single<&Position, With<LocalPlayer>>,
    now: Res<CurrentTick>,
) {
    let last_move = (player.tile(), now.0);
    if let Some(errand) = errands.read().last() {
        commands.insert_resource(DestinationFlag { tile: errand.goal.area.corner, last_move });
    } else if let Some(mut flag) = flag {
        if flag.last_move.0 != last_move.0 {
            flag.last_move = last_move;
        }
        if flag.tile == last_move.0 || now.0.abs_diff(flag.last_move.1) > FLAG_TICKS {
            commands.remove_resource::<DestinationFlag>();
        }
    }
}

fn show(ui: &mut Ui, hud: &mut Hud, at: &Position) {
    let cameras = hud.world.try_query::<&OrbitCamera>();
    let yaw = cameras.and_then(|mut all| Some(all.iter(hud.world).next()?.yaw)).unwrap_or_default();
    let area = egui::Area::new("minimap".into()).fade_in(false);
    area.anchor(Align2::RIGHT_TOP, egui::vec2(-MARGIN, MARGIN)).show(ui.ctx(), |ui| {
        let (rect, response) =
            ui.allocate_exact_size(egui::Vec2::splat(MINIMAP_SIDE), Sense::click());
        let centre = map_position_of(hud.player).unwrap_or_default();
        let view = View {
            centre,
            floor: at.floor,
            screen_centre: rect.center(),
            scale: POINTS_PER_TILE,
            yaw,
        };
        let is_within = |at: Pos2| at.distance(view.screen_centre) < RADIUS - 2.0;
        let painter = ui.painter();

        painter.add(SHADOW.as_shape(rect.shrink(2.0), RIM));
        view.paint_terrain(painter, hud, &ring(view.screen_centre, RADIUS + 3.0, 64));
        view.paint_dots(painter, hud, is_within);
        let flag = hud
            .world
            .get_resource::<DestinationFlag>()
            .map(|it| view.to_screen(tile_centre(it.tile)));
        if let Some(base) = flag.filter(|&it| is_within(it)) {
            paint_flag(painter, base);
        }
        view.paint_player(painter, hud, 5.5);
        paint_rim(painter, view.screen_centre);
        view.paint_quests(painter, hud, 18.0, |at| match at - view.screen_centre {
            offset if offset.length() > RADIUS - 9.0 => {
                view.screen_centre + offset.normalized() * (RADIUS - 9.0)
            }
            _ => at,
        });

        let north = view.screen_centre + view.direction_on_screen(Vec2::Y) * (RADIUS + 2.0);
        if show_compass(ui, north) {
            hud.queue(|world| {
                world.query::<&mut OrbitCamera>().iter_mut(world).for_each(|mut it| it.yaw = 0.0);
            });
        } else if let Some(pointer) =
            response.interact_pointer_pos().filter(|&it| response.clicked() && is_within(it))
        {
            let IVec2 { x, y } = view.to_map(pointer).floor().as_ivec2();
            let tile = Tile::new(x, y).on_floor(at.floor);
            hud.queue(move |world| Choice::walk(tile).take(world));
        }
    });
}

/// The corners of a regular polygon, clockwise from the top.
fn ring(screen_centre: Pos2, radius: f32, corners: usize) -> Vec<Pos2> {
    let angle = |corner| (corner as f32 / corners as f32 - 0.25) * TAU;
    (0..corners).map(|corner| screen_centre + egui::Vec2::angled(angle(corner)) * radius).collect()
}

fn paint_rim(painter: &Painter, screen_centre: Pos2) {
    let palette = painter.palette();
    let [inner, outer] = [RADIUS + 1.0, RIM].map(|radius| ring(screen_centre, radius, RIM_FACETS));
    for (at, next) in (0..RIM_FACETS).map(|at| (at, (at + 1) % RIM_FACETS)) {
        let facing = (outer[at].lerp(outer[next], 0.5) - screen_centre).normalized();
        let light = 0.45 + 0.4 * facing.dot(egui::vec2(-0.6, -0.8)) + 0.12 * (at % 2) as f32;
        let color = palette.raised.lerp_to_gamma(palette.accent, light);
        let facet = vec![outer[at], outer[next], inner[next], inner[at]];
        painter.add(Shape::convex_polygon(facet, color, (0.5, color)));
    }
    painter.extend([inner, outer].map(|edge| Shape::closed_line(edge, (1.5, palette.outline))));
}

fn paint_flag(painter: &Painter, base: Pos2) {
    let palette = painter.palette();
    let cloth = [(0.0, -11.0), (7.0, -8.0), (0.0, -5.0)].map(|(x, y)| base + egui::vec2(x, y));
    painter.line_segment([base, cloth[0]], (1.5, palette.outline));
    painter.add(Shape::convex_polygon(cloth.to_vec(), palette.bad, (0.8, palette.outline)));
}

/// Shows the north marker. Returns whether it was clicked.
fn show_compass(ui: &Ui, at: Pos2) -> bool {
    let palette = ui.palette();
    let rect = egui::Rect::from_center_size(at, egui::Vec2::splat(ui.target_height(20.0)));
    let button = ui.interact(rect, ui.id().with("compass"), Sense::click());
    ui.painter().circle(
        at,
        8.5,
        if button.hovered() { palette.bad } else { palette.red },
        (1.5, palette.outline),
    );
    ui.painter().text(
        at,
        Align2::CENTER_CENTER,
        ui.tr(phrase!("compass" => "N")),
        FontId::proportional(12.0),
        egui::Color32::WHITE,
    );
    button.on_hover_text(ui.tr("Look north")).clicked()
}
