use tickrealm::core::{Rate, RegistryError};

use super::*;

fn logic(name: &'static str) -> SystemSpec {
    SystemSpec::frame(Phase::Logic, name, name)
}

fn errors_of(specs: Vec<SystemSpec>) -> Vec<RegistryError> {
    let launched = try_bare(move |app| {
        for spec in &specs {
            app.declare_system(spec.clone(), || {});
        }
    });
    launched.expect_err("the launch is refused").causes().cloned().collect()
}

/// Each system logs its name.
fn app_of<const N: usize>(specs: [(&'static str, SystemSpec); N]) -> App {
    let app = bare(move |app| {
        for (name, spec) in &specs {
            declare_logged(app, name, spec.clone());
        }
    });
    Log::take(app.world());
    app
}

fn next_frame(app: &mut App) -> Vec<String> {
    steps(app, 0);
    Log::take(app.world())
}

fn registry(app: &App) -> &SystemRegistry {
    app.world().resource()
}

#[test]
fn a_name_used_twice_is_an_error() {
    let errors = errors_of(vec![logic("twin"), SystemSpec::step(Phase::Physics, "twin", "")]);
    assert_eq!(errors, [RegistryError::DuplicateName { name: "twin".into() }]);
}

#[test]
fn requiring_an_absent_system_is_an_error() {
    let errors = errors_of(vec![logic("cart").requires("horse")]);
    let expected =
        RegistryError::MissingDependency { system: "cart".into(), required: "horse".into() };
    assert_eq!(errors, [expected]);
}

#[test]
fn a_cycle_is_an_error_that_gives_its_path() {
    let errors = errors_of(vec![
        logic("a").before("b"),
        logic("b"),
        logic("c").after("b").before("a"),
        logic("bystander").after("c"),
    ]);
    assert_eq!(
        errors,
        [RegistryError::Cycle { path: ["a", "b", "c", "a"].map(Into::into).into() }]
    );
    assert!(errors[0].to_string().ends_with("a -> b -> c -> a"));
}

#[test]
fn an_order_against_the_phases_or_stages_is_an_error() {
    let errors = errors_of(vec![
        logic("think").after("draw"),
        SystemSpec::frame(Phase::Render, "draw", ""),
        SystemSpec::tick(TickStage::Expiry, "dusk", "").before("dawn"),
        SystemSpec::tick(TickStage::World, "dawn", ""),
    ]);
    let violates = |early: &str, late: &str| {
        errors.iter().any(|error| {
            matches!(error, RegistryError::PhaseViolation { first, second, .. } if first == early && second == late)
        })
    };
    assert!(
        errors.len() == 2 && violates("draw", "think") && violates("dusk", "dawn"),
        "{errors:?}"
    );
}

#[test]
fn a_rate_that_the_phase_does_not_have_is_an_error() {
    let errors = errors_of(vec![SystemSpec::step(Phase::Audio, "hum", "")]);
    let expected =
        RegistryError::WrongRate { system: "hum".into(), phase: Phase::Audio, rate: Rate::Step };
    assert_eq!(errors, [expected]);
}

#[test]
fn all_errors_are_reported_at_once() {
    let errors = errors_of(vec![
        logic("twin"),
        logic("twin"),
        logic("cart").requires("horse"),
        logic("hen").before("egg").after("egg"),
        logic("egg"),
        logic("early").after("core.cleanup"),
        SystemSpec::step(Phase::Audio, "hum", ""),
    ]);
    assert_eq!(errors.len(), 5, "{errors:?}");
    for name in ["twin", "horse", "hen", "early", "hum"] {
        assert!(errors.iter().any(|error| error.to_string().contains(name)), "{name}");
    }
}

#[test]
fn lower_priorities_run_first() {
    let mut app =
        app_of([("a", logic("a").priority(5)), ("b", logic("b").priority(-5)), ("c", logic("c"))]);
    assert_eq!(next_frame(&mut app), ["b", "c", "a"]);
    assert_eq!(registry(&app).warnings(), []);
}

#[test]
fn an_explicit_order_beats_a_priority_with_a_warning() {
    let mut app =
        app_of([("eager", logic("eager").priority(-5).after("idle")), ("idle", logic("idle"))]);
    assert_eq!(next_frame(&mut app), ["idle", "eager"]);
    let [warning] = registry(&app).warnings() else { panic!("one warning was due") };
    assert_eq!((&*warning.first, &*warning.second), ("idle", "eager"));
}

#[test]
fn after_and_before_may_name_absent_systems() {
    let mut app = app_of([("lone", logic("lone").after("ghost").before("phantom"))]);
    assert_eq!(next_frame(&mut app), ["lone"]);
}

#[test]
fn ties_in_a_tick_go_by_name() {
    let tied = |name| (name, SystemSpec::tick(TickStage::World, name, ""));
    let mut app = app_of(["c", "a", "d", "b"].map(tied));
    ticks(&mut app, 1);
    assert_eq!(Log::take(app.world()), ["a", "b", "c", "d"]);
}

#[test]
fn systems_are_switched_on_and_off_while_running() {
    let mut app = app_of([("on", logic("on")), ("off", logic("off").enabled(false))]);
    assert_eq!(next_frame(&mut app), ["on"]);

    registry(&app).get("on").unwrap().set_enabled(false);
    registry(&app).get("off").unwrap().set_enabled(true);
    assert_eq!(next_frame(&mut app), ["off"]);
}

#[test]
fn a_tick_system_runs_only_if_it_is_switched_on_and_not_paused() {
    let tick = |name| SystemSpec::tick(TickStage::World, name, "");
    let mut app = app_of([
        ("off", tick("off").enabled(false)),
        ("tireless", tick("tireless").even_when_paused()),
        ("usual", tick("usual")),
    ]);
    ticks(&mut app, 1);
    assert_eq!(Log::take(app.world()), ["tireless", "usual"]);

    app.insert_resource(Paused("For a test.".to_owned()));
    ticks(&mut app, 1);
    assert_eq!(Log::take(app.world()), ["tireless"]);
}

#[test]
fn a_system_is_skipped_while_its_query_is_empty() {
    let mut app = app_of([("herd", logic("herd").skip_when_empty::<With<Mob>>())]);
    assert!(next_frame(&mut app).is_empty());

    let mob = app.world_mut().spawn(Mob).id();
    assert_eq!(next_frame(&mut app), ["herd"]);

    app.world_mut().entity_mut(mob).retire();
    assert!(next_frame(&mut app).is_empty());
}

#[test]
fn a_system_can_run_every_third_tick() {
    let mut app = bare(|app| {
        app.init_resource::<Log>().declare_system(
            SystemSpec::tick(TickStage::World, "waltz", "").every(3),
            |log: Res<Log>, now: Res<CurrentTick>| log.note(now.0),
        );
    });
    ticks(&mut app, 10);
    assert_eq!(Log::take(app.world()), ["3", "6", "9"]);
}

#[test]
fn timing_counts_only_the_runs_that_happened() {
    let mut app = app_of([
        ("step", SystemSpec::step(Phase::Logic, "step", "")),
        ("skipped", logic("skipped").skip_when_empty::<With<Mob>>()),
    ]);
    steps(&mut app, 50);

    let timing = |name| registry(&app).get(name).unwrap().timing().unwrap();
    assert_eq!(timing("step").runs, 50);
    assert!(timing("step").total > timing("step").last);
    assert_eq!(timing("skipped"), default());
}

#[test]
fn cleanup_runs_after_everything_else() {
    #[derive(Resource)]
    struct Watched(Entity);

    let mut app = bare(|app| {
        app.init_resource::<Log>().declare_system(
            SystemSpec::frame(Phase::PostRender, "zz", "").priority(i32::MAX),
            |world: &mut World| {
                if let Some(&Watched(entity)) = world.get_resource() {
                    world.resource::<Log>().note(world.get_entity(entity).is_ok());
                }
            },
        );
    });
    let doomed = app.world_mut().spawn(Prop).id();
    app.insert_resource(Watched(doomed)).world_mut().entity_mut(doomed).retire();

    assert_eq!(next_frame(&mut app), ["true"]);
    assert!(app.world().get_entity(doomed).is_err());
    assert_eq!(registry(&app).iter().last().unwrap().name(), "core.cleanup");
}

#[test]
fn the_registry_prints_as_a_tree_in_running_order() {
    let app = app_of([
        ("", SystemSpec::frame(Phase::Audio, "hum", "Hums.").enabled(false)),
        ("", SystemSpec::tick(TickStage::MobMove, "hop", "Hops.").every(2).priority(7)),
        ("", SystemSpec::tick(TickStage::MobMove, "skip", "Skips.")),
    ]);
    let tree = registry(&app).to_string();

    let stage = "│  │  └─ MobMove
│  │     ├─ skip: Skips.
│  │     └─ hop (priority 7, every 2 ticks): Hops.
";
    let phase = "├─ Audio
│  └─ each frame
│     └─ hum (off): Hums.
";
    let place = |branch| tree.find(branch).unwrap_or_else(|| panic!("no\n{branch}in\n{tree}"));
    assert!(place(stage) < place(phase));
}

#[test]
fn switching_off_an_action_refuses_it() {
    let (mut game, ada) = TestGame::start("");
    game.server().resource::<SystemRegistry>().get("tiles.walk").unwrap().set_enabled(false);

    assert_eq!(game.refused(ada, Walk(tile(3, 0))), Refusal::unavailable().to_string());
    assert_eq!(game.at(ada), tile(0, 0));
}
