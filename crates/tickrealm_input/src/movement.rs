//! Movement by keys or a stick, relative to the camera.

use std::f32::consts::FRAC_PI_4;

use bevy::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use crate::{input_spec, prelude::*};

/// A stick that is tilted less than this does not move a character that walks by tiles.
const MIN_TILT: f32 = 0.3;

pub(crate) fn plugin(app: &mut App) {
    const STEER: &str = "input.steer";
    app.init_resource::<Steering>()
        .declare_system(
            input_spec(STEER, "Turns keys and sticks into a direction.").after(FIND_POINTED),
            steer,
        )
        .declare_system(
            input_spec(
                "input.walk",
                "Walks by tiles in the steered direction, and toggles running.",
            )
            .after(STEER),
            walk,
        );
}

fn steer(
    mut steering: ResMut<Steering>,
    controls: Res<Controls>,
    hud: Res<HudFocus>,
    camera: Single<&OrbitCamera>,
    screens: Query<(), (With<LocalPlayer>, With<OpenScreen>)>,
) {
    steering.direction =
        Vec2::from_angle(camera.yaw).rotate(controls.travel) * f32::from(!hud.buttons);
    // The default jump key also advances dialogue, so there is no jumping while a screen is open.
    steering.jump |= controls.just_pressed(Control::Jump) && !hud.buttons && screens.is_empty();
}

/// Requests one tick's worth of steps at a time, and the next as soon as those are taken.
fn walk(
    mut commands: Commands,
    mut last_goal: Local<Option<Tile>>,
    player: Single<(&Position, &RunEnergy), (With<LocalPlayer>, Without<CustomMovement>)>,
    (steering, controls): (Res<Steering>, Res<Controls>),
    (collision, settings): (Res<Collision>, Res<MovementSettings>),
) {
    let (at, energy) = *player;
    if controls.just_pressed(Control::ToggleRun) {
        commands.act(SetRunning(!energy.running));
    }
    let eighths = (steering.direction.to_angle() / FRAC_PI_4).round();
    let IVec2 { x: east, y: north } = Vec2::from_angle(eighths * FRAC_PI_4).round().as_ivec2();
    // A diagonal step that is blocked falls back to one axis, so the character slides along walls.
    let step = |&from: &Tile| {
        let headings =
            [(east, north), (east, 0), (0, north)].map(|(east, north)| Heading::along(east, north));
        headings
            .into_iter()
            .flatten()
            .find(|&it| collision.can_step(from.into(), it))
            .map(|it| from.step(it))
    };
    let steps = if energy.running { settings.run_steps } else { settings.walk_steps };
    let ahead = std::iter::successors(step(&at.tile()), step).take(steps.into()).last();
    let goal = ahead.filter(|_| steering.direction.length() >= MIN_TILT);
    if let Some(goal) = goal.filter(|&goal| *last_goal != Some(goal)) {
        commands.act(Walk(goal));
    }
    *last_goal = goal;
}
