//! Turns declarations into ordinary Bevy sets, edges and run conditions.

use std::borrow::Cow;

use bevy::{
    ecs::schedule::{InternedSystemSet, ScheduleLabel, SingleThreadedExecutor},
    prelude::*,
};

use super::{
    Rate, RegistryError, SystemEntry, SystemRegistry, SystemSpec,
    declare::{Declaration, Declarations, Work},
    plan::{Plan, plan, unknown_orders},
};
use crate::{CurrentTick, LaunchError, Paused, Role, launch::Launch};

/// The set that holds one declared system.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct NamedSet(Cow<'static, str>);

/// Orders and schedules the declared systems. On failure it fills the [`LaunchError`] resource and schedules nothing.
pub(crate) fn compile(world: &mut World) {
    let role = *world.resource::<Role>();
    let mut declarations = world.remove_resource::<Declarations>().unwrap_or_default().0;
    let both_sides: Vec<_> = declarations.iter().map(|it| it.spec.clone()).collect();
    let unknown_orders = unknown_orders(&both_sides, role);
    unknown_orders.iter().for_each(|unknown| warn!("{unknown}"));
    declarations.retain(|declared| declared.spec.runs_on(role));
    let specs: Vec<_> = declarations.iter().map(|it| it.spec.clone()).collect();

    let mut errors: Vec<_> = declarations.iter().filter_map(wrong_rate).collect();
    let planned = plan(&specs).map_err(|found| errors.extend(found));
    for error in errors {
        LaunchError::raise(world, error);
    }
    let Ok(Plan { order, edges, warnings }) = planned else {
        return;
    };
    for warning in &warnings {
        warn!("{warning}");
    }
    let entries = order.into_iter().map(|index| SystemEntry {
        spec: specs[index].clone(),
        status: declarations[index].status.clone(),
    });
    let entries: Vec<_> = entries.collect();
    let places = entries.iter().map(|it| it.spec.name.clone()).zip(0..).collect();
    world.insert_resource(SystemRegistry { entries, places, warnings, unknown_orders });
    observe_pauses(world);

    let mut schedules = world.resource_mut::<Schedules>();
    for (first, second) in edges {
        let (first, second) = (&specs[first], &specs[second]);
        if let Some(schedule) = first.schedule() {
            schedules.configure_sets(schedule, named_set(first).before(named_set(second)));
        }
    }
    let (once, recurring) = declarations
        .into_iter()
        .partition::<Vec<_>, _>(|declared| declared.spec.rate == Rate::Once);
    install_all(world, once);
    world.resource_mut::<Schedules>().entry(Launch).set_executor(SingleThreadedExecutor::new());
    world.run_schedule(Launch.intern());
    install_all(world, recurring);
}

fn observe_pauses(world: &mut World) {
    fn pause(registry: &SystemRegistry, paused: bool) {
        for SystemEntry { spec, status } in &registry.entries {
            let is_pausable = spec.pausable && matches!(spec.rate, Rate::Tick { .. } | Rate::Step);
            status.set_paused(paused && is_pausable);
        }
    }
    pause(world.resource(), world.contains_resource::<Paused>());
    world.add_observer(|_: On<Add, Paused>, all: Res<SystemRegistry>| pause(&all, true));
    world.add_observer(|_: On<Remove, Paused>, all: Res<SystemRegistry>| pause(&all, false));
}

fn wrong_rate(Declaration { spec, work, .. }: &Declaration) -> Option<RegistryError> {
    let unplaced = spec.schedule().is_none() && !matches!(work, Work::Handler);
    unplaced.then(|| RegistryError::WrongRate {
        system: spec.name.to_string(),
        phase: spec.phase,
        rate: spec.rate,
    })
}

fn named_set(spec: &SystemSpec) -> InternedSystemSet {
    NamedSet(spec.name.clone()).intern()
}

fn install_all(world: &mut World, declarations: Vec<Declaration>) {
    if world.contains_resource::<LaunchError>() {
        return;
    }
    let mut schedules = world.resource_mut::<Schedules>();
    for declared in declarations {
        if let Some(label) = declared.spec.schedule() {
            install(schedules.entry(label), declared);
        }
    }
}

fn install(schedule: &mut Schedule, Declaration { spec, status, work }: Declaration) {
    let name = named_set(&spec);
    // Tick systems rely on the check in `Stopwatch`, which is cheaper than a run condition. The others use
    // a run condition, so that a frame's other threads do not wait for a system that is switched off.
    let mut set = match (&work, spec.rate) {
        (Work::System(_), Rate::Tick { .. }) => name.into_configs(),
        _ => name.run_if(move || status.may_run()),
    };
    set = match spec.rate {
        Rate::Once if spec.on_reload => set.run_if(not(resource_exists::<LaunchError>)),
        Rate::Once => set.run_if(not(resource_exists::<LaunchError>)).run_if(run_once),
        Rate::Tick { stage, every: 1 } => set.in_set(stage),
        Rate::Tick { stage, every } => set
            .in_set(stage)
            .run_if(move |now: Res<CurrentTick>| now.0.is_multiple_of(every.into())),
        _ => set.in_set(spec.phase),
    };
    if let Some(has_work) = spec.has_work {
        set.run_if_dyn(has_work());
    }
    schedule.configure_sets(set);
    match work {
        Work::System(system) => schedule.add_systems(system.in_set(name)),
        Work::Set(engine) => schedule.configure_sets(engine.in_set(name)),
        Work::Handler => schedule,
    };
}
