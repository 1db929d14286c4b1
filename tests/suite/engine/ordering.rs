//! What an order between systems promises.

use tickrealm::core::{Rate, RegistryError};

use super::*;

#[test]
fn a_system_sees_what_one_of_lower_priority_spawned_in_the_same_frame() {
    let app = bare(|app| {
        app.init_resource::<Log>()
            .declare_system(
                SystemSpec::frame(Phase::Logic, "count", "").priority(1),
                |props: Query<(), With<Prop>>, log: Res<Log>| log.note(props.iter().count()),
            )
            .declare_system(
                SystemSpec::frame(Phase::Logic, "spawn", ""),
                |mut commands: Commands| _ = commands.spawn(Prop),
            );
    });
    assert_eq!(Log::take(app.world()), ["1"]);
}

#[test]
fn before_and_after_overrule_the_order_of_names() {
    let mut app = bare(|app| {
        let tick = |name: &'static str| SystemSpec::tick(TickStage::World, name, "");
        declare_logged(app, "a", tick("a").after("b"));
        declare_logged(app, "b", tick("b"));
        declare_logged(app, "c", tick("c").before("b"));
    });
    ticks(&mut app, 1);
    assert_eq!(Log::take(app.world()), ["c", "b", "a"]);
}

#[test]
fn systems_that_run_once_go_first_and_in_the_order_that_they_ask_for() {
    let mut app = bare(|app| {
        declare_logged(app, "frame", SystemSpec::frame(Phase::Input, "frame", ""));
        declare_logged(app, "roof", SystemSpec::once("roof", "").requires("walls").after("walls"));
        declare_logged(app, "walls", SystemSpec::once("walls", ""));
    });
    steps(&mut app, 0);
    assert_eq!(Log::take(app.world()), ["walls", "roof", "frame", "frame"]);
}

#[test]
fn an_order_may_follow_the_phases_but_not_join_two_rates_of_one() {
    let step_after = |phase: Phase| {
        try_bare(move |app| {
            app.declare_system(SystemSpec::frame(phase, "frame", ""), || {})
                .declare_system(SystemSpec::step(Phase::Logic, "step", "").after("frame"), || {});
        })
    };
    assert!(step_after(Phase::Input).is_ok());

    let error = step_after(Phase::Logic).expect_err("the launch is refused");
    let causes: Vec<_> = error.causes::<RegistryError>().collect();
    assert!(matches!(causes[..], [RegistryError::PhaseViolation { .. }]), "{error}");
}

#[test]
fn an_engines_set_is_placed_listed_and_switched_like_a_system() {
    #[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
    struct Mixing;

    let mut app = bare(|app| {
        let mix = Log::system(app, "engine");
        app.add_systems(PostUpdate, mix.in_set(Mixing))
            .declare_engine_work(SystemSpec::frame(Phase::Audio, "a.engine", "Mixes."), Mixing);
        declare_logged(app, "early", SystemSpec::frame(Phase::Audio, "early", ""));
        declare_logged(app, "late", SystemSpec::frame(Phase::Audio, "late", "").priority(1));
    });
    assert_eq!(Log::take(app.world()), ["early", "engine", "late"]);

    let entry = app.world().resource::<SystemRegistry>().get("a.engine").unwrap();
    assert_eq!(
        (entry.description(), entry.phase(), entry.rate(), entry.priority()),
        ("Mixes.", Phase::Audio, Rate::Frame, 0)
    );
    assert!(entry.is_engine_work() && entry.is_enabled() && entry.timing().is_none());

    entry.set_enabled(false);
    assert!(!entry.is_enabled());
    steps(&mut app, 0);
    assert_eq!(Log::take(app.world()), ["early", "late"]);
}

#[test]
#[should_panic(expected = "`latecomer` was declared after launch")]
fn a_system_cannot_be_declared_once_the_order_is_fixed() {
    bare(|_| {}).declare_system(SystemSpec::frame(Phase::Logic, "latecomer", ""), || {});
}
