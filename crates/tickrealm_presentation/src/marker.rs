//! Answers a click at once with a ring and the likely route, before the server has heard of it.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_input::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::client_spec;

const SECONDS: f32 = 1.6;
const WALK: Color = Color::srgb(1.0, 0.88, 0.35);
const ACT: Color = Color::srgb(1.0, 0.35, 0.25);

struct Marker {
    errand: MoveOrder,
    route: Vec<Tile>,
    timer: Timer,
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_system(
        client_spec(Phase::Render, "presentation.marker", "Shows where a click sends the player."),
        show_marker,
    )
    .declare_system(
        client_spec(
            Phase::Render,
            "presentation.target",
            "Draws a ring under the keyboard or gamepad target.",
        ),
        show_target,
    );
}

fn show_target(
    mut gizmos: Gizmos,
    targets: Query<(&Transform, Option<&Footprint>)>,
    pointed: Res<PointerTarget>,
    controls: Res<Controls>,
) {
    for (place, size) in targets.iter_many(&pointed.entities).filter(|_| controls.pointer.is_none())
    {
        let span = size.map_or(1, |size| size.width.max(size.length));
        let flat =
            Isometry3d::new(place.translation + Vec3::Y * 0.08, Quat::from_rotation_x(FRAC_PI_2));
        gizmos.circle(flat, 0.6 * f32::from(span), WALK);
    }
}

fn show_marker(
    mut errands: MessageReader<MoveOrder>,
    mut marker: Local<Option<Marker>>,
    mut gizmos: Gizmos,
    player: Single<&Position, With<LocalPlayer>>,
    collision: Res<Collision>,
    map: Res<WorldMap>,
    time: Res<Time>,
) {
    marker.take_if(|marker| marker.timer.tick(time.delta()).is_finished());
    if let Some(&errand) = errands.read().last() {
        let route =
            collision.route(player.tile().into(), errand.goal).tiles(player.tile()).collect();
        *marker =
            Some(Marker { errand, route, timer: Timer::from_seconds(SECONDS, TimerMode::Once) });
    }
    let Some(Marker { errand, route, timer }) = &*marker else { return };
    let color =
        if errand.is_walk { WALK } else { ACT }.with_alpha(timer.fraction_remaining().sqrt());
    let flat =
        |area| Isometry3d::new(map.centre(area) + Vec3::Y * 0.08, Quat::from_rotation_x(FRAC_PI_2));
    let span = f32::from(errand.goal.area.size.width.max(errand.goal.area.size.length));
    gizmos.circle(flat(errand.goal.area), span * (0.5 - 0.2 * timer.fraction()), color);
    let walked = route.iter().position(|&tile| tile == player.tile()).unwrap_or(0);
    for &tile in &route[walked..] {
        gizmos.circle(flat(tile.into()), 0.05, color).resolution(8);
    }
}
