//! The time between starting an ability and its effects.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_combat::RETALIATE;
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::prelude::*;

use super::{AbilityRules, order::Order, warning};
use crate::{prelude::*, status::refresh_immobile};

/// An actor that is in the middle of using an ability. A player's cast ends if they do anything else.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Reflect)]
#[reflect(Component)]
#[component(storage = "SparseSet")]
#[non_exhaustive]
pub struct Casting {
    /// Which ability.
    pub ability: Id<Ability>,
    /// The tick on which it takes effect.
    #[serde(with = "deadline")]
    pub until: u64,
    /// How long the whole cast takes.
    pub ticks: u32,
}

/// What the server knows of a cast.
#[derive(Component, Serialize, Deserialize)]
#[component(storage = "SparseSet")]
struct Cast {
    order: Order,
    warning: Option<EntityId>,
}

pub(super) fn start(
    world: &mut World,
    user: Entity,
    mut order: Order,
    ticks: u32,
    warning: Option<u8>,
) {
    order.context.suspend(world);
    let until = world.resource::<CurrentTick>().after(ticks);
    let tile = order.context.tile.or(world.get(user).copied());
    let warning =
        warning.zip(tile).map(|(radius, tile)| warning::spawn(world, tile.into(), radius, ticks));
    let mut entity = world.entity_mut(user);
    entity.insert((Casting { ability: order.ability, until, ticks }, Cast { order, warning }));
    if entity.contains::<Player>() {
        entity.insert(Intent::Idle);
    }
    refresh_immobile(world, user);
}

fn stop(world: &mut World, user: Entity) {
    let cast = world.get_entity_mut(user).ok().and_then(|mut it| it.take::<(Casting, Cast)>());
    let Some((_, Cast { warning, .. })) = cast else { return };
    if let Some(warning) = warning.and_then(|id| world.resource::<EntityIndex>().get(id)) {
        world.entity_mut(warning).retire();
    }
    refresh_immobile(world, user);
}

/// Effect: ends the subject's cast, if there is one. The ability costs nothing and does not take effect.
#[derive(Deserialize)]
struct Interrupt;

impl Effect for Interrupt {
    fn stage(&self, plan: &mut Plan) -> Verdict {
        let user = plan.subject().id();
        plan.then(move |it| it.world_scope(|world| stop(world, user)));
        Ok(())
    }
}

pub(super) fn plugin(app: &mut App) {
    app.declare_shared_state::<Casting>("abilities.casting", Audience::Everyone)
        .declare_state::<Cast>("abilities.cast")
        .declare_effect::<Interrupt>("Interrupt")
        // Term `is_casting`: whether the subject is in the middle of casting an ability.
        .declare_term("is_casting", Term::new(|it| it.subject().contains::<Casting>()))
        .declare_guard("abilities.casting", guard)
        .add_observer(
            |it: On<Interrupted>, mut commands: Commands, casts: Query<(), With<Cast>>| {
                let user = it.entity;
                if casts.contains(user) {
                    commands.queue(move |world: &mut World| stop(world, user));
                }
            },
        )
        .declare_system(
            SystemSpec::tick(
                TickStage::Actions,
                "abilities.advance_casts",
                "Finishes casts whose time is up, and ends those that are disturbed.",
            )
            .priority(10)
            .skip_when_empty::<With<Cast>>(),
            advance,
        );
}

/// A caster does not hit back, and a mob does nothing else at all.
fn guard(world: &World, deed: GuardContext) -> Verdict {
    let is_held = || {
        deed.name == RETALIATE
            || (world.get::<Player>(deed.actor).is_none()
                && !deed.is_action
                && !deed.name.starts_with("ability."))
    };
    match world.get::<Casting>(deed.actor).is_some() && is_held() {
        true => Err(Refusal::unavailable()),
        false => Ok(()),
    }
}

fn advance(world: &mut World, casts: &mut QueryState<(&EntityId, Entity), With<Cast>>) {
    let mut users: Vec<_> = casts.iter(world).map(|(&id, user)| (id, user)).collect();
    users.sort_unstable();
    for (_, user) in users {
        if let Err(refusal) = advance_one(world, user) {
            stop(world, user);
            world.resource_mut::<Outbox>().tell(user, refusal.phrase());
        }
    }
}

fn advance_one(world: &mut World, user: Entity) -> Verdict {
    let Some((casting, cast)) = world.get::<Casting>(user).zip(world.get::<Cast>(user)) else {
        return Ok(());
    };
    if world.get::<Player>(user).is_some() && world.get(user) != Some(&Intent::Idle) {
        stop(world, user);
        return Ok(());
    }
    let mut order = cast.order.clone();
    order.context.resume(world);
    order.check_guards(world, user)?;
    if casting.until > world.resource::<CurrentTick>().0 {
        refresh_immobile(world, user);
        return Ok(());
    }
    // What was marked on the ground lands there, wherever its target has gone.
    let is_marked = world
        .resource::<Content>()
        .get::<AbilityRules>(casting.ability)
        .is_some_and(|it| it.warning.is_some());
    if is_marked {
        order.check_means(world, user)?;
    } else {
        order.check(world, user)?;
        order.check_target_is_near(world, user)?;
    }
    stop(world, user);
    order.finish(world, user)
}
