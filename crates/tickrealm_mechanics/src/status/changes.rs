//! How statuses start, go on and end.

use bevy::prelude::*;
use tickrealm_combat::prelude::*;
use tickrealm_content::{AwaitedEvents, prelude::*};
use tickrealm_core::prelude::*;
use tickrealm_tiles::DESPAWN;

use super::{ActiveStatus, Immunities, Stacking, StatusRules, consequences, rules_of};
use crate::prelude::*;

/// One application of a status.
#[derive(Clone, Copy)]
pub(super) struct Dose {
    pub(super) status: Id<Status>,
    pub(super) stacks: u32,
    pub(super) ticks: Option<u32>,
    pub(super) seconds: Option<u32>,
    pub(super) source: Option<EntityId>,
}

fn is_immune(bearer: EntityRef, status: Id<Status>, content: &Content) -> bool {
    let innate = content.of_entity::<Immunities>(bearer).into_iter().flat_map(|it| &it.0);
    let granted = rules_of(bearer, content).flat_map(|it| &it.1.immune_to);
    innate.chain(granted).any(|kind| StatusRules::is_of_kind(status, kind, content))
}

pub(super) fn add(world: &mut World, bearer: Entity, dose: Dose) {
    let content = world.resource::<Content>().clone();
    let Some(rules) = content.get::<StatusRules>(dose.status) else { return };
    let has_fallen = world.get(bearer).is_some_and(Health::is_dead) && !rules.survives_death;
    if dose.stacks == 0 || has_fallen || is_immune(world.entity(bearer), dose.status, &content) {
        return;
    }
    let (now, time) = (*world.resource::<CurrentTick>(), world.resource::<RealTime>().0);
    let most = if let Stacking::Stack(most) = rules.stacking { most } else { u32::MAX };
    let new = ActiveStatus {
        status: dose.status,
        stacks: dose.stacks.min(most),
        until: dose.ticks.map(|ticks| now.after(ticks)),
        ends_at: dose.seconds.map(|seconds| time + u64::from(seconds)),
        since: now.0,
        source: dose.source,
    };
    let mut entity = world.entity_mut(bearer);
    let mut all = entity.entry::<Statuses>().or_default().into_mut();
    let Some(old) = all.0.iter_mut().find(|it| it.status == dose.status) else {
        all.0.push(new);
        consequences::apply(world, bearer);
        let context = context_of(new, &content);
        _ = rules.on_start.run(world, bearer, &context);
        return GameEvent::announce(world, bearer, "status_start", |_| context);
    };
    let later = |old: Option<u64>, new: Option<u64>| Some(old?.max(new?));
    let longer = |old: Option<u64>, more: Option<u32>| Some(old?.saturating_add(more?.into()));
    (old.stacks, old.until, old.ends_at) = match rules.stacking {
        Stacking::Ignore => return,
        Stacking::Refresh => (
            old.stacks.max(new.stacks),
            later(old.until, new.until),
            later(old.ends_at, new.ends_at),
        ),
        Stacking::Stack(_) => {
            (old.stacks.saturating_add(new.stacks).min(most), new.until, new.ends_at)
        }
        Stacking::Extend => (
            old.stacks.max(new.stacks),
            longer(old.until, dose.ticks),
            longer(old.ends_at, dose.seconds),
        ),
    };
    old.source = new.source;
    consequences::apply(world, bearer);
}

/// Takes `stacks` off a status, and ends it if that leaves none.
pub(super) fn remove(world: &mut World, bearer: Entity, status: Id<Status>, stacks: u32) {
    let Some(active) = world.get::<Statuses>(bearer).and_then(|it| it.find(status)).copied() else {
        return;
    };
    if stacks >= active.stacks {
        end(world, bearer, active, false);
    } else if let Some(mut all) = world.get_mut::<Statuses>(bearer) {
        all.0.iter_mut().filter(|it| it.status == status).for_each(|it| it.stacks -= stacks);
    }
}

fn end(world: &mut World, bearer: Entity, active: ActiveStatus, has_expired: bool) {
    let content = world.resource::<Content>().clone();
    if let Some(mut all) = world.get_mut::<Statuses>(bearer) {
        all.0.retain(|it| it.status != active.status);
    }
    consequences::apply(world, bearer);
    let context = context_of(active, &content).with_number("expired", has_expired);
    if let Some(rules) = content.get::<StatusRules>(active.status) {
        _ = rules.on_end.run(world, bearer, &context);
        GameEvent::announce(world, bearer, "status_end", |_| context);
    }
}

fn context_of(active: ActiveStatus, content: &Content) -> EffectContext {
    EffectContext::default()
        .with_source(active.source)
        .with_text("status", content.id_text(active.status))
        .with_number("stacks", active.stacks)
}

pub(super) fn plugin(app: &mut App) {
    app.world_mut().get_resource_or_init::<AwaitedEvents>().insert(DESPAWN.to_owned());
    // Event `status_start`: the subject got a status that they did not have. `status` is its id, and the source is
    //   whoever added it.
    app.declare_event("status_start", &["status", "stacks"])
        // Event `status_end`: the subject lost a status. `status` is its id, and `expired` says whether its time ran
        //   out.
        .declare_event("status_end", &["status", "stacks", "expired"])
        .add_observer(end_on_death)
        .add_observer(end_on_despawn)
        .declare_system(
            SystemSpec::tick(
                TickStage::World,
                "statuses.advance",
                "Carries out periodic effects, and ends statuses whose time is up.",
            )
            .priority(-30)
            .skip_when_empty::<With<Statuses>>(),
            advance,
        );
}

fn end_on_death(
    death: On<Died>,
    mut commands: Commands,
    bearers: Query<&Statuses>,
    content: Res<Content>,
) {
    let bearer = death.entity;
    let ends = |it: &&ActiveStatus| {
        content.get::<StatusRules>(it.status).is_some_and(|it| !it.survives_death)
    };
    for &ActiveStatus { status, .. } in
        bearers.get(bearer).into_iter().flat_map(|it| &it.0).filter(ends)
    {
        commands.queue(move |world: &mut World| remove(world, bearer, status, u32::MAX));
    }
}

fn end_on_despawn(event: On<GameEvent>, mut commands: Commands, bearers: Query<&Statuses>) {
    let bearer = event.entity;
    let all = bearers.get(bearer).ok().filter(|_| event.name == DESPAWN);
    for &ActiveStatus { status, .. } in all.into_iter().flat_map(|it| &it.0) {
        commands.queue(move |world: &mut World| remove(world, bearer, status, u32::MAX));
    }
}

fn advance(world: &mut World, bearers: &mut QueryState<(&EntityId, Entity, &Statuses)>) {
    let content = world.resource::<Content>().clone();
    let (now, time) = (world.resource::<CurrentTick>().0, world.resource::<RealTime>().0);
    let has_expired = |it: &ActiveStatus| {
        it.ends_at.map_or(it.until.is_some_and(|tick| tick <= now), |end| end <= time)
    };
    let periodic_effects = |it: &ActiveStatus| {
        let rules = content.get::<StatusRules>(it.status)?;
        let is_due = now > it.since && (now - it.since).is_multiple_of(rules.every?.into());
        is_due.then_some(&rules.each)
    };
    let mut due = Vec::new();
    bearers.iter(world).for_each(|(&id, bearer, all)| {
        let working = all.iter().filter(|it| has_expired(it) || periodic_effects(it).is_some());
        due.extend(working.map(|it| (id, bearer, it.status)));
    });
    // The sort is stable, so each bearer's statuses stay oldest first.
    due.sort_by_key(|it| it.0);
    for (_, bearer, status) in due {
        // Effects may remove or renew any status, so it is looked up each time.
        let current = |world: &World| world.get::<Statuses>(bearer)?.find(status).copied();
        if let Some((active, effects)) =
            current(world).and_then(|it| Some((it, periodic_effects(&it)?)))
        {
            _ = effects.run(world, bearer, &EffectContext::default().with_source(active.source));
        }
        if let Some(active) = current(world).filter(has_expired) {
            end(world, bearer, active, true);
        }
    }
}
