//! A movement mode: a flier crosses walls and water, one tile in each tick.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm::{prelude::*, tiles::record_arrival};

/// A player who flies, and the step east and north that they are steering.
#[derive(Component, Default, Serialize, Deserialize)]
#[require(CustomMovement)]
pub struct Flying(IVec2);

#[derive(Serialize, Deserialize)]
struct Steer(IVec2);

pub(crate) fn plugin(app: &mut App) {
    let read = SystemSpec::frame(Phase::Logic, "my_game.read_steering", "Sends the direction.");
    let fly = SystemSpec::tick(TickStage::PlayerMove, "my_game.fly", "Moves fliers.");
    app.declare_shared_state::<Flying>("my_game.flying", Audience::Owner)
        .declare_action("my_game.steer", "Steers a flier.", steer)
        .declare_system(read.only_on(Role::Client), send_steering)
        .declare_system(fly.after(tickrealm::tiles::systems::MOVE_PLAYERS), move_fliers);
}

fn send_steering(
    mut commands: Commands,
    mut sent: Local<IVec2>,
    steering: If<Res<Steering>>,
    _: Single<(), (With<LocalPlayer>, With<Flying>)>,
) {
    let step = steering.direction.round().as_ivec2();
    if std::mem::replace(&mut *sent, step) != step {
        commands.act(Steer(step));
    }
}

fn steer(In(request): In<Request<Steer>>, mut fliers: Query<&mut Flying>) -> Verdict {
    fliers.get_mut(request.player).map_err(|_| Refusal::new("You are not flying."))?.0 =
        request.action.0.signum();
    Ok(())
}

fn move_fliers(
    mut commands: Commands,
    fliers: Query<(Entity, &Position, &Flying, &CustomMovement)>,
) {
    for (flier, at, Flying(step), movement) in &fliers {
        let steered = (*step != IVec2::ZERO).then(|| at.tile().offset(step.x, step.y));
        if let Some(tile) = steered.or(movement.route_ahead.front().copied()) {
            commands
                .entity(flier)
                .queue(move |mut it: EntityWorldMut| record_arrival(&mut it, tile));
        }
    }
}
