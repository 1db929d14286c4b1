//! Actions on their way from a client to their handlers.

use std::collections::{BTreeMap, VecDeque};

use bevy::prelude::*;

use super::DeclaredActions;
use crate::prelude::*;
use crate::systems::APPLY_ACTIONS;

/// How many prompt actions one player may send per frame. The rest are dropped.
const MAX_PROMPT_ACTIONS: usize = 128;

/// An action with its type erased.
#[derive(Clone, Debug)]
pub struct EncodedAction {
    /// Its declared name.
    pub name: &'static str,
    /// Its sequence number among its client's actions.
    pub serial: u32,
    /// The action.
    pub bytes: Vec<u8>,
}

/// The actions that a client has yet to send. Without this resource they are dropped.
#[derive(Resource, Default)]
pub struct OutgoingActions {
    waiting: Vec<EncodedAction>,
    last_serial: u32,
}

impl OutgoingActions {
    /// Adds an action, and returns its serial.
    pub fn push(&mut self, name: &'static str, bytes: Vec<u8>) -> u32 {
        self.last_serial = self.last_serial.wrapping_add(1);
        self.waiting.push(EncodedAction { name, serial: self.last_serial, bytes });
        self.last_serial
    }

    /// Takes the queued actions.
    pub fn drain(&mut self) -> Vec<EncodedAction> {
        std::mem::take(&mut self.waiting)
    }
}

/// A player's actions that wait on the server for a tick.
#[derive(Component, Default)]
pub struct ActionQueue {
    waiting: VecDeque<EncodedAction>,
    overflowed: bool,
}

impl ActionQueue {
    /// Adds `action`, unless the queue is full.
    pub fn push(&mut self, action: EncodedAction, limits: &ActionLimits) {
        if self.waiting.len() < limits.queued {
            self.waiting.push_back(action);
        } else {
            self.overflowed = true;
        }
    }
}

/// The actions received in this frame that do not wait for a tick.
#[derive(Resource, Default)]
pub struct PromptActions(BTreeMap<Entity, Vec<EncodedAction>>);

impl PromptActions {
    /// Adds an action of `player`, unless it has sent too many.
    pub fn push(&mut self, player: Entity, action: EncodedAction) {
        let waiting = self.0.entry(player).or_default();
        if waiting.len() < MAX_PROMPT_ACTIONS {
            waiting.push(action);
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<PromptActions>()
        .declare_system(
            SystemSpec::tick(
                TickStage::Actions,
                APPLY_ACTIONS,
                "Hands each player's queued actions to their handlers.",
            )
            .essential()
            .even_when_paused(),
            apply_actions,
        )
        .declare_system(
            SystemSpec::frame(
                Phase::Logic,
                "core.apply_prompt_actions",
                "Runs the handlers of actions that do not wait for a tick.",
            )
            .only_on(Role::Server),
            apply_prompt_actions,
        );
}

fn apply_prompt_actions(world: &mut World) {
    for (player, actions) in std::mem::take(&mut world.resource_mut::<PromptActions>().0) {
        actions.iter().for_each(|action| _ = handle(world, player, action));
    }
}

fn apply_actions(world: &mut World) {
    let limits = *world.resource::<ActionLimits>();
    let players: Vec<_> = world.resource::<TurnOrder>().of(Side::Players).collect();
    for player in players {
        if let Some(mut queue) = world.get_mut::<ActionQueue>(player)
            && std::mem::take(&mut queue.overflowed)
        {
            let text = phrase!(
                "Too many actions: at most {limit} can wait (the setting `actions.queued`).",
                limit = limits.queued
            );
            world.resource_mut::<Outbox>().tell(player, text);
        }
        for _ in 0..limits.per_tick {
            let queue = world.get_mut::<ActionQueue>(player);
            let Some(action) = queue.and_then(|mut queue| queue.waiting.pop_front()) else {
                break;
            };
            let verdict = apply(world, player, &action);
            let mut outbox = world.resource_mut::<Outbox>();
            outbox.to_player(
                player,
                ActionAnswered { serial: action.serial, accepted: verdict.is_ok() },
            );
            if let Err(refusal) = verdict {
                outbox.tell(player, refusal.phrase());
            }
        }
    }
}

fn apply(world: &mut World, player: Entity, action: &EncodedAction) -> Verdict {
    // Commands bypass pauses and vetoes, so that an operator can fix whatever blocks everyone else.
    if Some(action.name) != world.resource::<DeclaredActions>().name_of::<RunCommand>() {
        if let Some(Paused(reason)) = world.get_resource() {
            return Err(Refusal::new(reason.clone()));
        }
        world.resource::<DeclaredActions>().check_vetoes(world.entity(player))?;
        GuardContext { is_action: true, ..GuardContext::new(player, action.name) }.check(world)?;
    }
    handle(world, player, action)
}

fn handle(world: &mut World, player: Entity, action: &EncodedAction) -> Verdict {
    let declared = world.resource::<DeclaredActions>().handlers.get(action.name);
    let handler = declared.map(|it| it.apply.clone());
    handler.ok_or_else(Refusal::unavailable)?(world, player, &action.bytes)
}
