//! The server's player controller: which inputs count in this step.

use std::collections::VecDeque;

use bevy::{ecs::resource::IsResource, prelude::*};
use serde::{Deserialize, Serialize};
use tickrealm_core::{prelude::*, wire::DeclaredActions};
use tickrealm_tiles::{Course, prelude::*};

use super::PLAYER_CONTROLLER;
use crate::{colliders::StagedGround, prelude::*, server_step};

/// A client keeps no more than this many unanswered, and the server no more unheeded.
pub(super) const MOST_INPUTS: usize = 64;
/// How far a character may fall behind the clock while its inputs are late. Then it moves on without them.
const PATIENCE_SECONDS: f32 = 0.4;
/// How near the middle of a tile on its course a character or a vehicle comes before it heads for the next.
const ARRIVAL: (f32, f32) = (0.3, 1.5);

/// Action: what a player's device said in one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Steer {
    pub(super) number: u32,
    /// East and north, out of 127. Whole numbers mean the same on both sides.
    pub(super) direction: [i8; 2],
    pub(crate) jump: bool,
}

impl Steer {
    pub(super) fn new(direction: Vec2, jump: bool) -> Self {
        let direction = (direction.clamp_length_max(1.0) * 127.0).round().as_i8vec2().into();
        Self { number: 0, direction, jump }
    }

    /// Along Bevy's `x` and `z`, and no longer than 1.
    pub(crate) fn way(self) -> Vec2 {
        let [east, north] = self.direction.map(f32::from);
        (vec2(east, -north) / 127.0).clamp_length_max(1.0)
    }

    pub(super) fn is_neutral(self) -> bool {
        self.direction == [0, 0] && !self.jump
    }
}

#[derive(Component, Default)]
pub(crate) struct Inputs {
    waiting: VecDeque<Steer>,
    /// What the character does in this step: none while it waits, and two while it catches up.
    pub(crate) due: Vec<Steer>,
    /// Steps that the clock has taken and the character has not. So no client can outrun the clock.
    owed: u32,
    /// Whether the last input asked for anything.
    is_held: bool,
    /// Whether the client will be sending more. It does until the character has come to rest.
    expects_more: bool,
    has_steered: bool,
}

pub(super) fn plugin(app: &mut App) {
    app.declare_prompt_action(
        "physics.steer",
        "Moves a free character, or a vehicle, for one step.",
        take_input,
    )
    .declare_system(
        server_step(
            Phase::Logic,
            PLAYER_CONTROLLER,
            "Picks each free player's input for the step.",
        )
        .priority(4)
        .skip_when_empty::<With<Inputs>>(),
        pick_inputs,
    )
    .declare_system(
        SystemSpec::tick(
            TickStage::World,
            "physics.break_off",
            "Ends the errands of players who have steered.",
        )
        .skip_when_empty::<With<Inputs>>(),
        break_off,
    );
}

fn take_input(In(request): In<Request<Steer>>, mut players: Query<&mut Inputs>) -> Verdict {
    let mut inputs = players.get_mut(request.player).map_err(|_| Refusal::unavailable())?;
    if inputs.waiting.len() == MOST_INPUTS {
        inputs.waiting.pop_front();
    }
    inputs.waiting.push_back(request.action);
    Ok(())
}

fn pick_inputs(
    mut players: ParamSet<(
        Query<EntityRef, (With<Inputs>, Without<IsResource>)>,
        Query<(Entity, &mut Inputs, &mut Course, &Stride, &Location, Has<Riding>)>,
    )>,
    (actions, ground, map, time): (
        Res<DeclaredActions>,
        Res<StagedGround>,
        Res<WorldMap>,
        Res<Time>,
    ),
) {
    let barred: Vec<_> =
        players.p0().iter().filter(|&it| actions.permit(it).is_err()).map(|it| it.id()).collect();
    let patience = (PATIENCE_SECONDS / time.delta_secs()).ceil() as u32;
    for (player, mut inputs, mut course, stride, place, is_riding) in &mut players.p1() {
        let inputs = &mut *inputs;
        inputs.due.clear();
        if !ground.is_ready(place) {
            continue;
        }
        inputs.owed += 1;
        // Time that the character has gone on without cannot be made up, and its inputs would lag for good.
        if inputs.waiting.len() as u32 > patience && inputs.owed <= 1 {
            inputs.waiting.pop_front();
        }
        let is_behind = inputs.waiting.len() as u32 > patience / 2;
        let count = inputs.waiting.len().min(if is_behind && inputs.owed > 1 { 2 } else { 1 });
        inputs.due.extend(inputs.waiting.drain(..count));
        inputs.owed -= count as u32;

        if let Some(last) = inputs.due.last() {
            (inputs.is_held, inputs.expects_more) = (!last.is_neutral(), true);
            if inputs.due.iter().any(|it| !it.is_neutral()) {
                inputs.has_steered = true;
                course.clear();
            }
        } else {
            let has_finished = !inputs.is_held && (is_riding || stride.is_at_rest());
            inputs.expects_more &= !has_finished && inputs.owed <= patience;
            if !inputs.expects_more {
                inputs.owed = 0;
                let reach = if is_riding { ARRIVAL.1 } else { ARRIVAL.0 };
                inputs.due.push(Steer {
                    number: stride.heeded,
                    ..follow(&mut course, stride, reach, &map)
                });
            }
        }
        if barred.contains(&player) {
            inputs.due.iter_mut().for_each(|it| *it = Steer { number: it.number, ..default() });
        }
    }
}

/// A click sends a free character along the route that a walker would take.
fn follow(course: &mut Course, stride: &Stride, reach: f32, map: &WorldMap) -> Steer {
    while let Some(&next) = course.front() {
        let gap = (map.centre(next.into()) - stride.position).xz();
        if gap.length() > reach {
            return Steer::new(vec2(gap.x, -gap.y).normalize(), false);
        }
        course.pop_front();
    }
    Steer::default()
}

fn break_off(mut commands: Commands, mut players: Query<&mut Inputs>, order: Res<TurnOrder>) {
    for entity in order.of(Side::Players) {
        if players.get_mut(entity).is_ok_and(|mut it| std::mem::take(&mut it.has_steered)) {
            commands.trigger(Interrupted::new(entity));
        }
    }
}
