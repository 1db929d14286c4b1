//! What having statuses means: what their bearer cannot do, and who sees it.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use tickrealm_content::prelude::*;
use tickrealm_core::prelude::*;
use tickrealm_tiles::{Immobile, MOVE, entities_near, prelude::*};

use super::{StatusLook, VisibleStatuses, rules_of};
use crate::{Casting, prelude::*, show};

/// Those who are further from an unseen bearer than this are not asked whether they see it.
const SEEN_BY_TILES: u8 = 32;

/// An entity that a status has made `Private`.
#[derive(Component, Serialize, Deserialize)]
#[component(storage = "SparseSet")]
struct Unseen;

/// Brings all that follows from the statuses of `bearer` up to date.
pub(super) fn apply(world: &mut World, bearer: Entity) {
    let content = world.resource::<Content>().clone();
    let Ok(entity) = world.get_entity(bearer) else { return };
    let is_visible = |id: &Id<Status>| {
        content.get::<Status>(*id).is_some_and(|it| !it.hidden || it.look != StatusLook::default())
    };
    let visible = VisibleStatuses(
        rules_of(entity, &content).map(|it| it.0.status).filter(is_visible).collect(),
    );
    let is_unseen = rules_of(entity, &content).any(|it| it.1.unseen);
    show(world, bearer, visible);
    refresh_immobile(world, bearer);
    estimate_ends(world, bearer);

    let mut entity = world.entity_mut(bearer);
    if is_unseen && !entity.contains::<Private>() {
        entity.insert((Unseen, Private));
    } else if !is_unseen && entity.contains::<Unseen>() {
        entity.remove::<(Unseen, Private, ChosenViewers)>();
    }
}

/// A status may hold an actor in place, and a mob stands still while it casts.
pub(crate) fn refresh_immobile(world: &mut World, actor: Entity) {
    let entity = world.entity(actor);
    let is_held = rules_of(entity, world.resource()).any(|it| it.1.forbids.covers(MOVE, false))
        || (entity.contains::<Casting>() && !entity.contains::<Player>());
    Immobile::set(&mut world.entity_mut(actor), "mechanics.held", is_held);
}

/// Clients count down in ticks, also for statuses that go by real time.
fn estimate_ends(world: &mut World, bearer: Entity) {
    let (now, time) = (world.resource::<CurrentTick>().0, world.resource::<RealTime>().0);
    let tick_ms = u64::from(world.resource::<Clocks>().tick_ms.max(1));
    if let Some(mut all) =
        world.get_mut::<Statuses>(bearer).filter(|all| all.iter().any(|it| it.ends_at.is_some()))
    {
        for active in &mut all.0 {
            let left =
                active.ends_at.map(|end| end.saturating_sub(time).saturating_mul(1_000) / tick_ms);
            active.until = left.map(|ticks| now.saturating_add(ticks)).or(active.until);
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    app.declare_state::<Unseen>("statuses.unseen")
        .declare_guard("statuses.forbidden", guard)
        .add_observer(apply_on_arrival)
        .declare_system(
            SystemSpec::once(
                "statuses.reapply",
                "Works out again what follows from each entity's statuses.",
            )
            .in_stage(LaunchStage::Finish)
            .and_on_reload()
            .only_on(Role::Server),
            |mut commands: Commands, bearers: Query<Entity, With<Statuses>>| {
                bearers
                    .iter()
                    .for_each(|it| commands.queue(move |world: &mut World| apply(world, it)));
            },
        )
        .declare_system(
            SystemSpec::tick(
                TickStage::Expiry,
                "statuses.choose_viewers",
                "Finds who can see those whom a status hides.",
            )
            .priority(110)
            .skip_when_empty::<With<Unseen>>(),
            choose_viewers,
        );
}

fn apply_on_arrival(
    arrival: On<Insert, Statuses>,
    mut commands: Commands,
    loaded: Query<(), With<InTransit>>,
) {
    let bearer = arrival.entity;
    if loaded.contains(bearer) {
        commands.queue(move |world: &mut World| apply(world, bearer));
    }
}

fn guard(world: &World, deed: GuardContext) -> Verdict {
    let Some(actor) = world
        .get_entity(deed.actor)
        .ok()
        .filter(|it| it.get().is_some_and(|it: &Statuses| !it.0.is_empty()))
    else {
        return Ok(());
    };
    let content = world.resource::<Content>();
    let found = rules_of(actor, content).find(|it| it.1.forbids.covers(deed.name, deed.is_action));
    let Some((active, rules)) = found else { return Ok(()) };
    let name = content.get::<Status>(active.status).map_or("", |it| &it.name);
    let usual = || phrase!("You cannot do that now: {status}.", status = phrase!(name));
    Err(rules.says.as_ref().map_or_else(usual, |it| it.fill(&Scope::new(world, actor))).into())
}

fn choose_viewers(world: &mut World, unseen: &mut QueryState<(&EntityId, Entity), With<Unseen>>) {
    let mut bearers: Vec<_> = unseen.iter(world).map(|(&id, entity)| (id, entity)).collect();
    bearers.sort_unstable();
    for (id, bearer) in bearers {
        let (entity, context) = (world.entity(bearer), EffectContext::targeting(id));
        let hiding = rules_of(entity, world.resource()).filter(|it| it.1.unseen);
        let tests: Option<Vec<_>> = hiding.map(|it| it.1.seen_by.as_ref()).collect();
        let mut viewers = ChosenViewers::default();
        if let Some((tests, here)) = tests.zip(area_of(entity)) {
            let near =
                entities_near(world, here, SEEN_BY_TILES).filter(EntityRef::contains::<Player>);
            let mut near: Vec<_> =
                near.filter_map(|it| Some((*it.get::<EntityId>()?, it))).collect();
            near.sort_by_key(|it| it.0);
            let sees = |viewer| {
                tests
                    .iter()
                    .all(|it| it.holds_in(&Scope::new(world, viewer).with_context(&context)))
            };
            viewers.extend(near.into_iter().filter(|it| sees(it.1)).map(|it| it.0));
        }
        show(world, bearer, viewers);
    }
}
