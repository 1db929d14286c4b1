//! What it costs to run systems through the registry, beside the same chain in plain Bevy.

use std::cell::RefCell;

use bevy::{
    ecs::schedule::{ScheduleLabel, SingleThreadedExecutor},
    prelude::*,
};
use tickrealm::{
    core::{GameTick, launch},
    prelude::*,
};
use tickrealm_bench::{Report, in_turns};

const SYSTEMS: u32 = 200;
const ENTITIES: u32 = 10_000;
const TICKS: usize = 2_000;

#[derive(Component)]
struct Value(u32);

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct PlainTick;

/// A cheap step, so that it hides little overhead. The outcome of many depends on their order.
fn mix(value: u32, system: u32) -> u32 {
    value.rotate_left(5).wrapping_add(system)
}

fn system(index: u32) -> impl FnMut(Query<&mut Value>) {
    move |mut values| mix_all(&mut values, index)
}

/// Not inlined, so that both sides run the very same instructions.
#[inline(never)]
fn mix_all(values: &mut Query<&mut Value>, system: u32) {
    values.iter_mut().for_each(|mut value| value.0 = mix(value.0, system));
}

fn name(index: u32) -> String {
    format!("bench.mix_{index}")
}

fn main() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, CorePlugin::default()));
    for index in 0..SYSTEMS {
        let spec = SystemSpec::tick(TickStage::World, name(index), "Mixes every value.");
        app.declare_system(spec.priority(index as i32), system(index));
    }
    let mut plain = Schedule::new(PlainTick);
    plain.set_executor(SingleThreadedExecutor::new());
    let chain = (0..SYSTEMS).map(|index| system(index).into_configs());
    plain.add_systems(chain.reduce(|earlier, next| (earlier, next).chain()).unwrap());
    app.add_schedule(plain);

    // One world serves both, so that neither has the luckier memory.
    let world = app.world_mut();
    launch(world).unwrap();
    let entities: Vec<_> = world.spawn_batch((0..ENTITIES).map(Value)).collect();
    let shared = RefCell::new(world);
    let mut our_tick = || shared.borrow_mut().run_schedule(GameTick);
    let mut plain_tick = || shared.borrow_mut().run_schedule(PlainTick);
    let [ours, plain] = in_turns(TICKS, [&mut our_tick, &mut plain_tick]);
    check(shared.into_inner(), &entities);

    Report::new("registry")
        .with("systems", SYSTEMS)
        .with("entities", ENTITIES)
        .millis("ours_ms", ours.median())
        .millis("plain_ms", plain.median())
        .ratio("overhead", ours.median(), plain.median())
        .ratio("best_overhead", ours.best(), plain.best())
        .print();
}

/// Every system ran on every entity, in order, in each tick of both sides, and ours were timed.
fn check(world: &World, entities: &[Entity]) {
    let mut expected: Vec<_> = (0..ENTITIES).collect();
    for system in (0..2 * TICKS).flat_map(|_| 0..SYSTEMS) {
        expected.iter_mut().for_each(|value| *value = mix(*value, system));
    }
    let values = entities.iter().map(|&entity| world.get::<Value>(entity).unwrap().0);
    assert!(values.eq(expected), "a system was skipped, or ran out of order");

    let registry = world.resource::<SystemRegistry>();
    for index in 0..SYSTEMS {
        let timing = registry.get(&name(index)).and_then(|entry| entry.timing()).unwrap();
        assert_eq!(timing.runs, TICKS as u64);
        assert!(!timing.total.is_zero());
    }
}
