use std::{
    any::{TypeId, type_name},
    borrow::Cow,
    collections::{BTreeMap, VecDeque},
    sync::Arc,
};

use bevy::{platform::collections::HashMap, prelude::*};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{LaunchError, launch::DeclaredTwice, prelude::*, state::encode};

/// What a player asked for. Nothing in `action` can be trusted.
#[derive(Debug)]
#[non_exhaustive]
pub struct Request<A> {
    /// Who asked.
    pub player: Entity,
    /// What for.
    pub action: A,
}

/// Why something was not done, in words for the player.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(Cow<'static, str>);

impl Refusal {
    /// A refusal that gives `reason`.
    pub fn new(reason: impl Into<Cow<'static, str>>) -> Self {
        Self(reason.into())
    }

    /// The refusal for a feature whose system is switched off.
    pub fn unavailable() -> Self {
        Self::new("That is not available right now.")
    }
}

/// The answer to a request. A handler that refuses must have changed nothing.
pub type Verdict<T = ()> = Result<T, Refusal>;

/// A line for a player's message log.
#[derive(Message, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notice(pub String);

/// How many actions a player may send.
#[derive(Resource, Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ActionLimits {
    /// Applied in one tick; the rest wait. Default 5.
    pub per_tick: usize,
    /// Waiting at once; further ones are dropped, and the player is told. Default 40.
    pub queued: usize,
}

impl Default for ActionLimits {
    fn default() -> Self {
        Self { per_tick: 5, queued: 40 }
    }
}

/// Declares what players may ask for.
pub trait DeclareAction {
    /// Lets clients send `A` with [`Act::act`]. The server calls `handler` in [`TickStage::Actions`],
    /// and tells the player of a refusal.
    fn declare_action<A: Serialize + DeserializeOwned + Send + Sync + 'static, M>(
        &mut self,
        name: &'static str,
        description: &'static str,
        handler: impl IntoSystem<In<Request<A>>, Verdict, M>,
    ) -> &mut Self;

    /// Refuses every action of a player for whom `veto` returns an error.
    fn declare_veto(&mut self, name: &'static str, veto: fn(EntityRef) -> Verdict) -> &mut Self;
}

impl DeclareAction for App {
    fn declare_action<A: Serialize + DeserializeOwned + Send + Sync + 'static, M>(
        &mut self,
        name: &'static str,
        description: &'static str,
        handler: impl IntoSystem<In<Request<A>>, Verdict, M>,
    ) -> &mut Self {
        let spec = SystemSpec::on_demand(Phase::Logic, name, description).only_on(Role::Server);
        let handler = self.declare_handler(spec, handler);
        let apply: Apply = Arc::new(move |world, player, bytes| {
            let action = postcard::from_bytes(bytes)
                .map_err(|_| Refusal::new(format!("The action `{name}` was malformed.")))?;
            let verdict = handler.run(world, Request { player, action });
            verdict.unwrap_or_else(|| Err(Refusal::unavailable()))
        });
        let world = self.world_mut();
        let mut actions = world.get_resource_or_init::<DeclaredActions>();
        // The registry reports a repeated name.
        actions.handlers.insert(name, apply);
        if actions.names.insert(TypeId::of::<A>(), name).is_some() {
            let (sort, name) = ("action", type_name::<A>());
            LaunchError::raise(world, DeclaredTwice { sort, name });
        }
        self
    }

    fn declare_veto(&mut self, name: &'static str, veto: fn(EntityRef) -> Verdict) -> &mut Self {
        let world = self.world_mut();
        let mut actions = world.get_resource_or_init::<DeclaredActions>();
        if actions.vetoes.insert(name, veto).is_some() {
            LaunchError::raise(world, DeclaredTwice { sort: "veto", name });
        }
        self
    }
}

/// Sends actions from a client.
pub trait Act {
    /// Asks the server for `action`, whose type must be declared.
    fn act<A: Serialize + Send + 'static>(&mut self, action: A);
}

impl Act for World {
    fn act<A: Serialize + Send + 'static>(&mut self, action: A) {
        let declared = self.resource::<DeclaredActions>();
        let Some(&name) = declared.names.get(&TypeId::of::<A>()) else {
            error!("`{}` needs `declare_action` to be sent", type_name::<A>());
            return;
        };
        if let Some(mut outgoing) = self.get_resource_mut::<OutgoingActions>() {
            let bytes = encode(&action);
            outgoing.0.push(EncodedAction { name, bytes });
        }
    }
}

impl Act for Commands<'_, '_> {
    fn act<A: Serialize + Send + 'static>(&mut self, action: A) {
        self.queue(move |world: &mut World| world.act(action));
    }
}

type Apply = Arc<dyn Fn(&mut World, Entity, &[u8]) -> Verdict + Send + Sync>;

/// Everything declared through [`DeclareAction`].
#[derive(Resource, Default)]
pub struct DeclaredActions {
    names: HashMap<TypeId, &'static str>,
    handlers: BTreeMap<&'static str, Apply>,
    vetoes: BTreeMap<&'static str, fn(EntityRef) -> Verdict>,
}

impl DeclaredActions {
    /// The actions' names, sorted.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.handlers.keys().copied()
    }
}

/// An action with its type erased.
#[derive(Clone, Debug)]
pub struct EncodedAction {
    /// Its declared name.
    pub name: &'static str,
    /// The action.
    pub bytes: Vec<u8>,
}

/// A client's actions that the link has yet to send. Without this resource they are dropped.
#[derive(Resource, Default)]
pub struct OutgoingActions(pub Vec<EncodedAction>);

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

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<DeclaredActions>()
        .init_resource::<ActionLimits>()
        .replicate_message::<Notice>("core.notice")
        .declare_system(
            SystemSpec::tick(
                TickStage::Actions,
                "core.apply_actions",
                "Hands each player's queued actions to their handlers.",
            ),
            apply_actions,
        );
}

fn apply_actions(world: &mut World) {
    let limits = *world.resource::<ActionLimits>();
    let players: Vec<_> = world.resource::<TurnOrder>().of(Side::Players).collect();
    for player in players {
        if let Some(mut queue) = world.get_mut::<ActionQueue>(player)
            && std::mem::take(&mut queue.overflowed)
        {
            let text = format!("Too many actions: at most {} can wait.", limits.queued);
            world.resource_mut::<Outbox>().tell(player, text);
        }
        for _ in 0..limits.per_tick {
            let queue = world.get_mut::<ActionQueue>(player);
            let Some(action) = queue.and_then(|mut queue| queue.waiting.pop_front()) else {
                break;
            };
            if let Err(refusal) = apply(world, player, &action) {
                world.resource_mut::<Outbox>().tell(player, refusal);
            }
        }
    }
}

fn apply(world: &mut World, player: Entity, action: &EncodedAction) -> Verdict {
    let declared = world.resource::<DeclaredActions>();
    for veto in declared.vetoes.values() {
        veto(world.entity(player))?;
    }
    let handler = declared.handlers.get(action.name).cloned();
    handler.ok_or_else(Refusal::unavailable)?(world, player, &action.bytes)
}
