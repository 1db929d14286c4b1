//! A fault in each of the four primitives, to show that the simulator can fail.

use std::sync::Arc;

use tickrealm::{core::wire::RealmWork, realm::InstanceClosing};

use super::{together::TOGETHER, *};

fn simulate_with(planted: fn(&mut App)) {
    simulate(Scenario { planted, ..TOGETHER }, 1, TICKS_PER_SEED, &mut Tally::default());
}

fn after_each_tick(app: &mut App, fault: fn(&mut World)) {
    let spec = SystemSpec::tick(TickStage::Expiry, "test.fault", "Does harm.").priority(1_000);
    app.declare_system(spec, move |world: &mut World| fault(world));
}

#[test]
#[should_panic(expected = "items were lost")]
fn an_instance_that_closes_over_what_players_own_is_found() {
    fn sweep(
        _: On<InstanceClosing>,
        mut commands: Commands,
        piles: Query<(Entity, &Position), With<Pile>>,
    ) {
        piles
            .iter()
            .filter(|it| Plot::at(it.1.tile()).is_some())
            .for_each(|it| commands.entity(it.0).despawn());
    }
    simulate_with(|app| _ = app.add_observer(sweep));
}

#[test]
#[should_panic(expected = "the save holds other than was made")]
fn a_parcel_that_outlasts_its_delivery_is_found() {
    simulate_with(|app| {
        after_each_tick(app, |world| world.resource_mut::<RealmLink>().requests.delivered.clear())
    });
}

#[test]
#[should_panic(expected = "the save holds other than was made")]
fn a_change_of_records_that_is_made_twice_is_found() {
    simulate_with(|app| {
        after_each_tick(app, |world| {
            if let Some(work) = world.resource_mut::<RealmLink>().requests.work.first_mut() {
                let once = work.clone();
                let twice: RealmWork = Arc::new(move |rows| (once(rows), once(rows)).0);
                *work = twice;
            }
        });
    });
}

#[test]
#[should_panic(expected = "a message came twice")]
fn a_message_that_comes_twice_is_found() {
    simulate_with(|app| {
        after_each_tick(app, |world| {
            let mut bus = world.resource_mut::<WorldBus>();
            bus.take_outgoing().into_iter().for_each(|it| bus.receive(it));
        });
    });
}
