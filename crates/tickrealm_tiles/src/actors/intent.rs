use std::borrow::Cow;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::DefaultTarget;
use tickrealm_core::prelude::*;

use super::{LastTurn, MOVE, Movement};
use crate::prelude::*;

/// The greatest distance to a target, in tiles. No route can lead further than this.
const MAX_TARGET_DISTANCE: u32 = 64;

/// What an actor is trying to do. A new intent replaces the old one. It is not replicated to clients.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[require(Movement, LastTurn, Trail, Focus)]
#[non_exhaustive]
pub enum Intent {
    /// Nothing.
    #[default]
    Idle,
    /// To stand on this tile.
    Walk(Tile),
    /// To stay a step behind this actor.
    Follow(EntityId),
    /// To walk up to an entity and use a [`Verb`] on it.
    Interact(Interact),
}

impl Intent {
    /// The entity that is followed or interacted with, if any.
    #[inline]
    pub fn target(&self) -> Option<EntityId> {
        match self {
            Self::Idle | Self::Walk(_) => None,
            Self::Follow(target) | Self::Interact(Interact { target, .. }) => Some(*target),
        }
    }
}

/// The target of an actor's [`Intent`]. Clients turn the actor to face it.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Reflect,
)]
#[reflect(Component)]
pub struct Focus(pub Option<EntityId>);

/// Action: walk to a tile, or as near as can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Walk(pub Tile);

/// Action: follow another actor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Follow(pub EntityId);

/// Action: walk up to an entity and use a [`Verb`] on it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[non_exhaustive]
pub struct Interact {
    /// The entity.
    pub target: EntityId,
    /// The verb's declared name.
    pub verb: Cow<'static, str>,
}

impl Interact {
    /// Uses the verb called `verb` on `target`.
    pub fn new(verb: &'static str, target: EntityId) -> Self {
        let verb = verb.into();
        Self { target, verb }
    }

    /// On a server, makes this the intent of `actor`, if the verb applies to the target.
    pub fn start(&self, world: &mut World, actor: Entity) -> Verdict {
        let encounter = VerbContext {
            target: target_for(world, actor, self.target)?,
            actor: world.entity(actor),
            content: world.resource(),
        };
        let verb = world.resource::<Verbs>().offered(&self.verb, encounter);
        let name = verb.ok_or(Refusal::new("You cannot do that."))?.name();
        GuardContext::new(actor, name).with_target(encounter.target.id()).check(world)?;
        set_intent(world.entity_mut(actor), Intent::Interact(Self::new(name, self.target)));
        Ok(())
    }
}

pub(super) fn plugin(app: &mut App) {
    app.insert_resource(DefaultTarget(|actor| actor.get::<Intent>()?.target()))
        .declare_state::<Intent>("tiles.intent")
        .replicate::<Focus>("tiles.focus", Audience::Everyone)
        .declare_action("tiles.walk", "Walks to a tile.", walk)
        .declare_action("tiles.follow", "Follows another actor.", follow)
        .declare_action("tiles.interact", "Walks up to an entity and uses a verb on it.", interact)
        .add_observer(give_intent)
        .add_observer(stop_when_interrupted)
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "tiles.focus",
                "Tells clients which entity each actor is targeting.",
            ),
            show_focus,
        );
}

fn give_intent(added: On<Add, Actor>, mut commands: Commands, role: Res<Role>) {
    if *role == Role::Server {
        commands.entity(added.entity).try_insert_if_new(Intent::Idle);
    }
}

fn stop_when_interrupted(event: On<Interrupted>, mut intents: Query<&mut Intent>) {
    if let Ok(mut intent) = intents.get_mut(event.entity) {
        *intent = Intent::Idle;
    }
}

fn show_focus(mut actors: Query<(&Intent, &mut Focus), Changed<Intent>>) {
    actors.iter_mut().for_each(|(intent, mut focus)| _ = focus.set_if_neq(Focus(intent.target())));
}

fn walk(In(request): In<Request<Walk>>, world: &mut World) -> Verdict {
    let Walk(tile) = request.action;
    GuardContext::new(request.player, MOVE).check(world)?;
    if world.get::<Position>(request.player).is_none_or(|at| at.floor != tile.floor) {
        return Err(Refusal::new("You cannot walk there from here."));
    }
    set_intent(world.entity_mut(request.player), Intent::Walk(tile));
    Ok(())
}

fn follow(In(request): In<Request<Follow>>, world: &mut World) -> Verdict {
    let Follow(id) = request.action;
    GuardContext::new(request.player, MOVE).check(world)?;
    if !target_for(world, request.player, id)?.contains::<Actor>() {
        return Err(Refusal::new("That is not going anywhere."));
    }
    set_intent(world.entity_mut(request.player), Intent::Follow(id));
    Ok(())
}

fn interact(In(request): In<Request<Interact>>, world: &mut World) -> Verdict {
    request.action.start(world, request.player)
}

fn set_intent(mut actor: EntityWorldMut, new: Intent) {
    if actor.contains::<OpenScreen>() {
        actor.close_screen();
    }
    if let Some(mut intent) = actor.get_mut::<Intent>() {
        *intent = new;
    }
}

/// The entity `id`, if `actor` may take it as a target: near enough, not hidden, and not itself.
pub fn target_for(world: &World, actor: Entity, id: EntityId) -> Verdict<EntityRef<'_>> {
    find_target(world, world.entity(actor), id).map(|it| it.0)
}

/// [`target_for`], with the areas of the actor and the target.
pub(super) fn find_target<'w>(
    world: &'w World,
    actor: EntityRef,
    id: EntityId,
) -> Verdict<(EntityRef<'w>, [Area; 2])> {
    let target = world.resource::<EntityIndex>().get(id).map(|it| world.entity(it));
    let gone = || Refusal::new("That is no longer there.");
    let target = target.ok_or_else(gone)?;
    if actor.id() == target.id() {
        return Err(Refusal::new("You cannot do that to yourself."));
    }
    let may_see = |viewer: &EntityId| {
        target.get::<Owner>().is_some_and(|owner| owner.0 == *viewer)
            || target.get::<ChosenViewers>().is_some_and(|chosen| chosen.contains(viewer))
    };
    let (here, there) = area_of(actor).zip(area_of(target)).ok_or_else(gone)?;
    if here.distance(there) > MAX_TARGET_DISTANCE
        || (target.contains::<Private>() && !actor.get().is_some_and(may_see))
    {
        return Err(gone());
    }
    Ok((target, [here, there]))
}
