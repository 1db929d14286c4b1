//! Actions: the requests that players send to the server, and the server's answers.

mod decode;
mod guard;
mod queue;

use std::{
    any::{TypeId, type_name},
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use bevy::{platform::collections::HashMap, prelude::*};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

pub use self::{
    guard::GuardContext,
    queue::{ActionQueue, EncodedAction, OutgoingActions, PromptActions},
};
use crate::{LaunchError, prelude::*, state::encode};

/// What a player asked for. Nothing in `action` can be trusted.
#[derive(Debug)]
#[non_exhaustive]
pub struct Request<A> {
    /// Who asked.
    pub player: Entity,
    /// The requested action.
    pub action: A,
}

/// Why something was not done, in words for the player.
///
/// One with values is made from a phrase: `Err(phrase!("You need {count} more.", count = 3).into())`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.untranslated())]
pub struct Refusal(Phrase);

impl From<Phrase> for Refusal {
    fn from(reason: Phrase) -> Self {
        Self(reason)
    }
}

impl Refusal {
    /// A refusal that gives `reason`.
    pub fn new(reason: impl Into<Cow<'static, str>>) -> Self {
        Self(Phrase::new(reason))
    }

    /// The reason, to translate. Printing a refusal gives only the source language.
    pub fn phrase(&self) -> &Phrase {
        &self.0
    }

    /// The refusal for a feature whose system is switched off.
    pub fn unavailable() -> Self {
        phrase!("That is not available right now.").into()
    }
}

/// The answer to a request. A handler that refuses must have changed nothing.
pub type Verdict<T = ()> = Result<T, Refusal>;

/// A line for a player's message log.
#[derive(Message, Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Message)]
pub struct Notice(pub String);

/// Tells a player whether an action was accepted. A refusal's reason follows as a [`Notice`].
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Message)]
#[non_exhaustive]
pub struct ActionAnswered {
    /// The action's sequence number. Each client counts from 1.
    pub serial: u32,
    /// Whether the action was carried out, or started.
    pub accepted: bool,
}

/// Limits on players' actions, and how often the players' turn order is shuffled.
#[derive(Resource, Clone, Copy, Debug, Deserialize, Reflect)]
#[reflect(Resource)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ActionLimits {
    /// How many of a player's actions are applied in one tick, at least 1. The rest wait. Default 5.
    pub per_tick: usize,
    /// How many of a player's actions may wait, at least 1. Further ones are dropped, and the player is told.
    /// Default 40.
    pub queued: usize,
    /// The least and the most ticks between shuffles of the order in which players act, each at least 1.
    pub reshuffle_ticks: (u32, u32),
}

impl Default for ActionLimits {
    fn default() -> Self {
        Self { per_tick: 5, queued: 40, reshuffle_ticks: (100, 150) }
    }
}

/// Declares what players may ask for.
pub trait DeclareAction {
    /// Lets clients send `A` with [`Act::act`]. The server calls `handler` in [`TickStage::Actions`],
    /// and tells the player of a refusal.
    ///
    /// `A` may hold itself, as a tree does. One that is nested over 128 levels deep is refused as malformed.
    fn declare_action<A: Serialize + DeserializeOwned + Send + Sync + 'static, M>(
        &mut self,
        name: &'static str,
        description: &'static str,
        handler: impl IntoSystem<In<Request<A>>, Verdict, M>,
    ) -> &mut Self;

    /// Like [`declare_action`](Self::declare_action), for a stream of input that cannot wait for a tick.
    ///
    /// `handler` is called in the frame in which the action arrives. Vetoes do not apply, and the client gets no
    /// answer. It should only store the input for a fixed-step system, and change no declared state.
    fn declare_prompt_action<A: Serialize + DeserializeOwned + Send + Sync + 'static, M>(
        &mut self,
        name: &'static str,
        description: &'static str,
        handler: impl IntoSystem<In<Request<A>>, Verdict, M>,
    ) -> &mut Self;

    /// Refuses every action of a player for whom `veto` returns an error.
    fn declare_veto(&mut self, name: &'static str, veto: fn(EntityRef) -> Verdict) -> &mut Self;

    /// Asks `guard` before each action, and before each verb of a player or a mob. A verb that goes on is asked
    /// about in every tick.
    fn declare_guard(
        &mut self,
        name: &'static str,
        guard: fn(&World, GuardContext) -> Verdict,
    ) -> &mut Self;

    /// Lists names, other than those of verbs and actions, that a plugin [asks guards](GuardContext::check) about. Content
    /// may then forbid them.
    fn declare_guarded(&mut self, names: &[&'static str]) -> &mut Self;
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
            let action = decode::decode(bytes)
                .map_err(|_| phrase!("The action `{name}` was malformed.", name = name))?;
            let verdict = handler.run(world, Request { player, action });
            verdict.unwrap_or_else(|| Err(Refusal::unavailable()))
        });
        let from_json = |json| serde_json::from_value::<A>(json).map(|action| encode(&action));
        let action = DeclaredAction { description, apply, from_json };
        add_action(self.world_mut(), name, (TypeId::of::<A>(), type_name::<A>()), action);
        self
    }

    fn declare_prompt_action<A: Serialize + DeserializeOwned + Send + Sync + 'static, M>(
        &mut self,
        name: &'static str,
        description: &'static str,
        handler: impl IntoSystem<In<Request<A>>, Verdict, M>,
    ) -> &mut Self {
        self.declare_action(name, description, handler);
        self.world_mut().resource_mut::<DeclaredActions>().prompt.insert(name);
        self
    }

    fn declare_veto(&mut self, name: &'static str, veto: fn(EntityRef) -> Verdict) -> &mut Self {
        let world = self.world_mut();
        let mut actions = world.get_resource_or_init::<DeclaredActions>();
        if actions.vetoes.insert(name, veto).is_some() {
            LaunchError::declared_twice(world, "veto", name);
        }
        self
    }

    fn declare_guard(&mut self, name: &'static str, guard: guard::Guard) -> &mut Self {
        let world = self.world_mut();
        if world.get_resource_or_init::<guard::Guards>().0.insert(name, guard).is_some() {
            LaunchError::declared_twice(world, "guard", name);
        }
        self
    }

    fn declare_guarded(&mut self, names: &[&'static str]) -> &mut Self {
        self.world_mut().get_resource_or_init::<DeclaredActions>().guarded.extend(names);
        self
    }
}

fn add_action(
    world: &mut World,
    name: &'static str,
    (type_id, type_name): (TypeId, &'static str),
    action: DeclaredAction,
) {
    let mut actions = world.get_resource_or_init::<DeclaredActions>();
    // The registry reports a repeated name.
    actions.handlers.insert(name, action);
    if actions.names.insert(type_id, name).is_some() {
        LaunchError::declared_twice(world, "action", type_name);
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
        let Some(name) = declared.name_of::<A>() else {
            error!("`{}` needs `declare_action` to be sent", type_name::<A>());
            return;
        };
        if let Some(mut outgoing) = self.get_resource_mut::<OutgoingActions>() {
            outgoing.push(name, encode(&action));
        }
    }
}

impl Act for Commands<'_, '_> {
    fn act<A: Serialize + Send + 'static>(&mut self, action: A) {
        self.queue(move |world: &mut World| world.act(action));
    }
}

type Apply = Arc<dyn Fn(&mut World, Entity, &[u8]) -> Verdict + Send + Sync>;

#[derive(Clone)]
struct DeclaredAction {
    description: &'static str,
    apply: Apply,
    from_json: fn(serde_json::Value) -> serde_json::Result<Vec<u8>>,
}

/// Everything declared through [`DeclareAction`].
#[derive(Resource, Clone, Default)]
pub struct DeclaredActions {
    names: HashMap<TypeId, &'static str>,
    handlers: HashMap<&'static str, DeclaredAction>,
    prompt: BTreeSet<&'static str>,
    guarded: BTreeSet<&'static str>,
    vetoes: BTreeMap<&'static str, fn(EntityRef) -> Verdict>,
}

impl DeclaredActions {
    /// The actions' names, sorted.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.handlers.keys().copied().collect::<BTreeSet<_>>().into_iter()
    }

    /// The names from [`declare_guarded`](DeclareAction::declare_guarded), sorted.
    pub fn guarded_names(&self) -> impl Iterator<Item = &'static str> {
        self.guarded.iter().copied()
    }

    /// The name of the action `A`.
    pub fn name_of<A: 'static>(&self) -> Option<&'static str> {
        self.names.get(&TypeId::of::<A>()).copied()
    }

    /// Whether the action `name` is handled as soon as it arrives, and not in the tick.
    pub fn is_prompt(&self, name: &str) -> bool {
        self.prompt.contains(name)
    }

    /// Runs the vetoes for `player`, and returns the first refusal.
    pub fn check_vetoes(&self, player: EntityRef) -> Verdict {
        self.vetoes.values().try_for_each(|veto| veto(player))
    }

    /// What the action `name` does.
    pub fn description(&self, name: &str) -> Option<&'static str> {
        self.handlers.get(name).map(|it| it.description)
    }

    /// Encodes the action `name` from its JSON, using the current [`SerdeContext`](crate::wire::SerdeContext).
    #[doc(hidden)]
    pub fn from_json(
        &self,
        name: &str,
        json: serde_json::Value,
    ) -> Result<(&'static str, Vec<u8>), String> {
        let (&name, action) = self
            .handlers
            .get_key_value(name)
            .ok_or_else(|| format!("there is no action `{name}`"))?;
        (action.from_json)(json)
            .map(|bytes| (name, bytes))
            .map_err(|error| format!("`{name}`: {error}"))
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<DeclaredActions>()
        .init_resource::<ActionLimits>()
        .init_resource::<guard::Guards>()
        .replicate_message::<Notice>("core.notice")
        .replicate_message::<ActionAnswered>("core.answered")
        .add_plugins(queue::plugin);
}
