use super::*;

/// An entity with timers, each of which logs its label and tick.
fn kitchen() -> App {
    bare(|app| {
        app.init_resource::<Log>()
            .add_observer(|timer: On<TimerFired>, log: Res<Log>, now: Res<CurrentTick>| {
                log.note(format!("{} {}", timer.label, now.0));
            })
            .world_mut()
            .spawn(Timers::default());
    })
}

fn set(app: &mut App, change: impl FnOnce(&mut Timers, CurrentTick)) {
    let world = app.world_mut();
    let now = *world.resource();
    change(&mut world.query::<&mut Timers>().single_mut(world).unwrap(), now);
}

#[test]
fn timers_fire_by_label_once_or_again_and_again() {
    let mut app = kitchen();
    set(&mut app, |timers, now| {
        timers.start("egg", now, 4);
        timers.repeat("stir", now, 3);
    });
    ticks(&mut app, 10);
    assert_eq!(Log::take(app.world()), ["stir 3", "egg 4", "stir 6", "stir 9"]);
}

#[test]
fn a_paused_timer_goes_on_from_where_it_was() {
    let mut app = kitchen();
    set(&mut app, |timers, now| timers.start("egg", now, 5));
    ticks(&mut app, 2);
    set(&mut app, |timers, now| timers.pause("egg", now));
    ticks(&mut app, 10);
    set(&mut app, |timers, now| timers.resume("egg", now));
    ticks(&mut app, 5);
    assert_eq!(Log::take(app.world()), ["egg 15"]);
}

#[test]
fn a_timer_can_be_restarted_or_cancelled() {
    let mut app = kitchen();
    set(&mut app, |timers, now| {
        timers.start("egg", now, 2);
        timers.start("egg", now, 4);
        timers.repeat("stir", now, 1);
        timers.cancel("stir");
    });
    ticks(&mut app, 5);
    assert_eq!(Log::take(app.world()), ["egg 4"]);
}
