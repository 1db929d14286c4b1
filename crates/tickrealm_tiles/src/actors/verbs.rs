//! The things that an actor can walk up to an entity and do.

use std::{collections::BTreeSet, sync::Arc};

use bevy::prelude::*;
use tickrealm_content::prelude::*;
use tickrealm_core::{Handler, prelude::*};

use super::{LastTurn, Movement, intent::find_target};
use crate::systems::ACT_PLAYERS;
use crate::{position::ClosedSides, prelude::*};

type OfferFn = fn(VerbContext<'_>) -> Option<&str>;

#[derive(Clone, Copy, Debug)]
enum ReachRule {
    Plain(fn(VerbContext) -> Reach),
    InWorld(fn(VerbContext, &World) -> Reach),
}

/// An actor and something that it might act on.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct VerbContext<'a> {
    /// Who would act.
    pub actor: EntityRef<'a>,
    /// On what.
    pub target: EntityRef<'a>,
    /// The game's definitions.
    pub content: &'a Content,
}

impl<'a> VerbContext<'a> {
    /// Pairs `actor` with `target`.
    pub fn new(actor: EntityRef<'a>, target: EntityRef<'a>, content: &'a Content) -> Self {
        Self { actor, target, content }
    }

    /// The section `S` of the target's blueprint.
    pub fn section<S: Section<Of = Blueprint>>(self) -> Option<&'a S> {
        self.content.of_entity(self.target)
    }
}

/// Describes something to do to an entity, such as chopping or opening it.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Verb {
    name: &'static str,
    description: &'static str,
    offer: OfferFn,
    reach: ReachRule,
    priority: i32,
}

impl Verb {
    /// A verb of this priority or higher is listed after walking in the menu, so a plain click never uses it.
    pub const MENU_ONLY: i32 = 10;

    /// `offer` returns the menu label if the verb applies to a target. It runs on both server and client, so it may
    /// read only replicated state. Once it returns `None`, actors give up on the target.
    pub fn new(name: &'static str, description: &'static str, offer: OfferFn) -> Self {
        Self {
            name,
            description,
            offer,
            reach: ReachRule::Plain(|it| {
                let closed = it.target.get::<ClosedSides>().map_or(default(), |sides| sides.0);
                Reach::Beside { closed }
            }),
            priority: 0,
        }
    }

    /// Says where the actor must stand. The default is beside it.
    pub fn reach(mut self, reach: fn(VerbContext) -> Reach) -> Self {
        self.reach = ReachRule::Plain(reach);
        self
    }

    /// Like [`reach`](Self::reach), for a reach that depends on more of the server's world, such as settings.
    pub fn reach_in_world(mut self, reach: fn(VerbContext, &World) -> Reach) -> Self {
        self.reach = ReachRule::InWorld(reach);
        self
    }

    /// Lower comes first in a menu, and the first is what a plain click does. The default is 0.
    pub fn priority(mut self, priority: i32) -> Self {
        self.priority = priority;
        self
    }

    pub(super) fn name(&self) -> &'static str {
        self.name
    }
}

/// An actor that is in reach of its target. Both exist, and the verb is on offer.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Attempt {
    /// Who acts.
    pub actor: Entity,
    /// On what.
    pub target: Entity,
}

/// An actor used a verb, and was not refused. The target may be gone by now.
#[derive(EntityEvent, Clone, Copy, Debug, Reflect)]
#[non_exhaustive]
pub struct Interacted {
    /// The actor.
    pub entity: Entity,
    /// What it acted on.
    pub target: Entity,
    /// The verb's declared name.
    pub verb: &'static str,
}

/// Whether an actor goes on using a verb.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// Call the handler again next tick.
    Continue,
    /// The actor becomes idle.
    Done,
}

/// A verb that applies to some entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Offer<'a> {
    /// The verb's declared name, for an [`Interact`].
    pub verb: &'static str,
    /// The label to show in a menu.
    pub label: &'a str,
    /// Lower comes first.
    pub priority: i32,
}

/// Everything declared through [`DeclareVerb`].
#[derive(Resource, Clone, Default)]
pub struct Verbs(Arc<Vec<(Verb, Handler<In<Attempt>, Verdict<Progress>>)>>);

impl Verbs {
    /// What the actor can do to the target, in menu order.
    pub fn offers<'a>(&self, encounter: VerbContext<'a>) -> Vec<Offer<'a>> {
        let offer = |verb: &Verb| {
            Some(Offer {
                verb: verb.name,
                label: (verb.offer)(encounter)?,
                priority: verb.priority,
            })
        };
        self.0.iter().filter_map(|(verb, _)| offer(verb)).collect()
    }

    /// The name of each verb.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|it| it.0.name)
    }

    /// For content reviews: the blueprints that have entities in `world`, none of which offers a verb.
    pub fn blueprints_without_verbs(world: &World) -> BTreeSet<Id<Blueprint>> {
        let (verbs, content) = (world.resource::<Self>(), world.resource::<Content>());
        let (mut with, mut without) = (BTreeSet::new(), BTreeSet::new());
        let mut entities = world.try_query::<(EntityRef, &FromBlueprint)>();
        for (entity, from) in entities.iter_mut().flat_map(|it| it.iter(world)) {
            // No player is in the world during a review, so the entity itself is passed as the actor.
            let is_verbless = verbs.offers(VerbContext::new(entity, entity, content)).is_empty();
            if is_verbless { &mut without } else { &mut with }.insert(from.0);
        }
        &without - &with
    }

    pub(super) fn offered(&self, name: &str, encounter: VerbContext) -> Option<&Verb> {
        let (verb, _) = self.find(name)?;
        (verb.offer)(encounter).map(|_| verb)
    }

    fn find(&self, name: &str) -> Option<&(Verb, Handler<In<Attempt>, Verdict<Progress>>)> {
        self.0.iter().find(|(verb, _)| verb.name == name)
    }
}

/// Declares things to do to entities.
pub trait DeclareVerb {
    /// Lets actors use `verb`. The server calls `handler` once a tick while the actor is in reach. A
    /// refusal ends the attempt, and a player is told why.
    fn declare_verb<M>(
        &mut self,
        verb: Verb,
        handler: impl IntoSystem<In<Attempt>, Verdict<Progress>, M>,
    ) -> &mut Self;
}

impl DeclareVerb for App {
    fn declare_verb<M>(
        &mut self,
        verb: Verb,
        handler: impl IntoSystem<In<Attempt>, Verdict<Progress>, M>,
    ) -> &mut Self {
        let spec = SystemSpec::on_demand(Phase::Logic, verb.name, verb.description)
            .only_on(Role::Server)
            .requires(ACT_PLAYERS);
        let handler = self.declare_handler(spec, handler);
        add_verb(self.world_mut(), verb, handler);
        self
    }
}

fn add_verb(world: &mut World, verb: Verb, handler: Handler<In<Attempt>, Verdict<Progress>>) {
    let mut verbs = world.get_resource_or_init::<Verbs>();
    let verbs = Arc::make_mut(&mut verbs.0);
    verbs.push((verb, handler));
    verbs.sort_by_key(|(verb, _)| (verb.priority, verb.name));
}

type ActorQuery = QueryState<(Entity, &'static Intent, &'static LastTurn)>;

pub(super) fn plugin(app: &mut App) {
    const FIRST: &str = "Uses each actor's verb if its target is in reach.";
    const AGAIN: &str = "Tries the verb again for actors that had to move first.";
    app.init_resource::<Verbs>();
    for (stage, side, name, description) in [
        (TickStage::MobAct, Side::Mobs, "tiles.act_mobs", FIRST),
        (TickStage::MobActAgain, Side::Mobs, "tiles.act_mobs_again", AGAIN),
        (TickStage::PlayerAct, Side::Players, ACT_PLAYERS, FIRST),
        (TickStage::PlayerActAgain, Side::Players, "tiles.act_players_again", AGAIN),
    ] {
        let spec = SystemSpec::tick(stage, name, description);
        app.declare_system(spec, move |world: &mut World, query: &mut ActorQuery| {
            act(world, query, side)
        });
    }
}

fn act(world: &mut World, query: &mut ActorQuery, side: Side) {
    let verbs = world.resource::<Verbs>().clone();
    let now = world.resource::<CurrentTick>().0;
    let due = (query.iter(world))
        .filter(|(_, intent, last)| matches!(intent, Intent::Interact(_)) && last.acted_on != now);
    for actor in world.resource::<TurnOrder>().sort(side, due.map(|it| it.0)) {
        let Ok((_, Intent::Interact(interact), &LastTurn { acted_on: last_act, .. })) =
            query.get(world, actor)
        else {
            continue;
        };
        let interact = interact.clone();
        let verdict = attempt(world, &verbs, actor, &interact).unwrap_or_else(|| {
            // An actor that acted on the target last tick saw what happened to it, and needs no message.
            if last_act.saturating_add(1) == now {
                Ok(Progress::Done)
            } else {
                Err(Refusal::new("You are too late."))
            }
        });
        if verdict == Ok(Progress::Continue) {
            continue;
        }
        // The handler may have given the actor something else to do.
        if let Some(mut intent) = world.get_mut::<Intent>(actor)
            && *intent == Intent::Interact(interact)
        {
            *intent = Intent::Idle;
        }
        if let Err(refusal) = verdict {
            world.resource_mut::<Outbox>().tell(actor, refusal.phrase());
        }
    }
}

/// Returns `None` if the target is gone, or the verb no longer applies to it.
fn attempt(
    world: &mut World,
    verbs: &Verbs,
    actor: Entity,
    interact: &Interact,
) -> Option<Verdict<Progress>> {
    let (content, collision) = (world.resource::<Content>(), world.resource::<Collision>());
    let (verb, handler) = verbs.find(&interact.verb)?;
    let actor_ref = world.entity(actor);
    let (target, [here, there]) = find_target(world, actor_ref, interact.target).ok()?;
    let encounter = VerbContext { actor: actor_ref, target, content };
    (verb.offer)(encounter)?;

    let wanted = match verb.reach {
        ReachRule::Plain(reach) => reach(encounter),
        ReachRule::InWorld(reach) => reach(encounter, world),
    };
    let reach = match wanted {
        // Something on a table is taken from beside it.
        Reach::Upon if !collision.is_walkable(there.corner) => Reach::default(),
        reach => reach,
    };
    // Sight is not symmetric, so it is always tested from the player's end.
    let in_reach = match reach {
        Reach::Within(_) if !actor_ref.contains::<Player>() => {
            collision.reaches(there, Goal::new(here, reach))
        }
        _ => collision.reaches(here, Goal::new(there, reach)),
    };

    let (target, now) = (target.id(), world.resource::<CurrentTick>().0);
    let mut actor_mut = world.entity_mut(actor);
    let mut movement = actor_mut.get_mut::<Movement>()?;
    movement.reborrow().map_unchanged(|it| &mut it.reach).set_if_neq(reach);
    if !in_reach {
        return Some(Ok(Progress::Continue));
    }
    if movement.has_route() {
        movement.forget_route();
    }
    actor_mut.get_mut::<LastTurn>()?.acted_on = now;
    if let Err(refusal) = GuardContext::new(actor, verb.name).with_target(target).check(world) {
        // A mob keeps its target through a stun.
        let is_player = world.get::<Player>(actor).is_some();
        return Some(if is_player { Err(refusal) } else { Ok(Progress::Continue) });
    }
    let verdict = handler.run(world, Attempt { actor, target });
    if let Some(Ok(_)) = verdict {
        world.trigger(Interacted { entity: actor, target, verb: verb.name });
    }
    Some(verdict.unwrap_or_else(|| Err(Refusal::unavailable())))
}
