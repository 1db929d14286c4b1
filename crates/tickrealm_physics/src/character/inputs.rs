//! The server's player controller, which picks the inputs to apply in each step.

use std::collections::VecDeque;

use bevy::{ecs::resource::IsResource, prelude::*};
use serde::{Deserialize, Serialize};
use tickrealm_core::{DeclaredActions, prelude::*};
use tickrealm_tiles::prelude::*;

use super::PLAYER_CONTROLLER;
use crate::{colliders::GroundColliders, prelude::*, server_step};

/// The most unacknowledged inputs that a client keeps, and the most unprocessed ones that the server queues.
pub(super) const MAX_INPUTS: usize = 64;
/// How long a character waits for late inputs. After that, it is simulated without them.
const MAX_LAG_SECONDS: f32 = 0.4;
/// How near the middle of a route's tile a mover comes before it heads for the next: (character, vehicle).
const ARRIVAL_RADIUS: (f32, f32) = (0.3, 1.5);

/// Action: a player's movement input for one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct MoveInput {
    pub(super) number: u32,
    /// East and north, from -127 to 127. Integers give server and client exactly the same value.
    pub(super) direction: [i8; 2],
    pub(crate) jump: bool,
}

impl MoveInput {
    pub(super) fn new(direction: Vec2, jump: bool) -> Self {
        let direction = (direction.clamp_length_max(1.0) * 127.0).round().as_i8vec2().into();
        Self { number: 0, direction, jump }
    }

    /// Along Bevy's `x` and `z`, and no longer than 1.
    pub(crate) fn direction_xz(self) -> Vec2 {
        let [east, north] = self.direction.map(f32::from);
        (vec2(east, -north) / 127.0).clamp_length_max(1.0)
    }

    pub(super) fn is_neutral(self) -> bool {
        self.direction == [0, 0] && !self.jump
    }
}

#[derive(Component, Default)]
pub(crate) struct InputQueue {
    waiting: VecDeque<MoveInput>,
    /// The inputs to apply in this step: usually one, none while waiting for the client, two while catching up.
    pub(crate) due: Vec<MoveInput>,
    /// How many steps the character is behind the server. Only these can be caught up, which prevents speed hacks.
    steps_behind: u32,
    /// Whether the last input had a direction or a jump.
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
        .skip_when_empty::<With<InputQueue>>(),
        pick_inputs,
    )
    .declare_system(
        SystemSpec::tick(
            TickStage::World,
            "physics.break_off",
            "Interrupts the current action of players who gave movement input.",
        )
        .skip_when_empty::<With<InputQueue>>(),
        interrupt_on_input,
    );
}

fn take_input(In(request): In<Request<MoveInput>>, mut players: Query<&mut InputQueue>) -> Verdict {
    let mut inputs = players.get_mut(request.player).map_err(|_| Refusal::unavailable())?;
    if inputs.waiting.len() == MAX_INPUTS {
        inputs.waiting.pop_front();
    }
    inputs.waiting.push_back(request.action);
    Ok(())
}

fn pick_inputs(
    mut players: ParamSet<(
        Query<EntityRef, (With<InputQueue>, Without<IsResource>)>,
        Query<(
            Entity,
            &mut InputQueue,
            &mut CustomMovement,
            &CharacterMotion,
            &Location,
            Has<Riding>,
        )>,
    )>,
    (actions, ground, map, time): (
        Res<DeclaredActions>,
        Res<GroundColliders>,
        Res<WorldMap>,
        Res<Time>,
    ),
) {
    let barred: Vec<_> = players
        .p0()
        .iter()
        .filter(|&it| actions.check_vetoes(it).is_err())
        .map(|it| it.id())
        .collect();
    let max_lag = (MAX_LAG_SECONDS / time.delta_secs()).ceil() as u32;
    for (player, mut inputs, mut custom, stride, place, is_riding) in &mut players.p1() {
        let inputs = &mut *inputs;
        inputs.due.clear();
        if !ground.is_ready(place) {
            continue;
        }
        inputs.steps_behind += 1;
        // Steps simulated without input cannot be caught up. Drop the backlog, or inputs would lag permanently.
        if inputs.waiting.len() as u32 > max_lag && inputs.steps_behind <= 1 {
            inputs.waiting.pop_front();
        }
        let is_behind = inputs.waiting.len() as u32 > max_lag / 2;
        let count =
            inputs.waiting.len().min(if is_behind && inputs.steps_behind > 1 { 2 } else { 1 });
        inputs.due.extend(inputs.waiting.drain(..count));
        inputs.steps_behind -= count as u32;

        if let Some(last) = inputs.due.last() {
            (inputs.is_held, inputs.expects_more) = (!last.is_neutral(), true);
            if inputs.due.iter().any(|it| !it.is_neutral()) {
                inputs.has_steered = true;
                custom.route_ahead.clear();
            }
        } else {
            let has_finished = !inputs.is_held && (is_riding || stride.is_at_rest());
            inputs.expects_more &= !has_finished && inputs.steps_behind <= max_lag;
            if !inputs.expects_more {
                inputs.steps_behind = 0;
                let reach = if is_riding { ARRIVAL_RADIUS.1 } else { ARRIVAL_RADIUS.0 };
                inputs.due.push(MoveInput {
                    number: stride.heeded,
                    ..follow_route(&mut custom.route_ahead, stride, reach, &map)
                });
            }
        }
        if barred.contains(&player) {
            inputs.due.iter_mut().for_each(|it| *it = MoveInput { number: it.number, ..default() });
        }
    }
}

/// The input that moves a free character along its tile route, after the player clicks to move.
fn follow_route(
    route: &mut VecDeque<Tile>,
    stride: &CharacterMotion,
    reach: f32,
    map: &WorldMap,
) -> MoveInput {
    while let Some(&next) = route.front() {
        let gap = (map.centre(next.into()) - stride.position).xz();
        if gap.length() > reach {
            return MoveInput::new(vec2(gap.x, -gap.y).normalize(), false);
        }
        route.pop_front();
    }
    MoveInput::default()
}

fn interrupt_on_input(
    mut commands: Commands,
    mut players: Query<&mut InputQueue>,
    order: Res<TurnOrder>,
) {
    for entity in order.of(Side::Players) {
        if players.get_mut(entity).is_ok_and(|mut it| std::mem::take(&mut it.has_steered)) {
            commands.trigger(Interrupted::new(entity));
        }
    }
}
