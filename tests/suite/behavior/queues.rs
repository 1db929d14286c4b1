//! Calls and happenings that come in floods are carried over, or stopped by name.

use super::*;

#[test]
fn more_calls_than_fit_in_a_tick_wait_their_turn() {
    let ron = r#"(props: {"urn": (name: "Urn", script: "urn.rhai")},
        settings: (scripts: (operations_per_tick: 200000)))"#;
    let script = r#"fn on_spawn(me) { me["woke"] = 1; }"#;
    let (mut game, _) = TestGame::start_from(field(ron).with_file("urn.rhai", script));
    let urn = game.id("urn");
    for _ in 0..21_000 {
        game.server_mut().spawn_blueprint(urn, Private);
    }
    game.ticks(4);
    let mut woken = game.server_mut().query_filtered::<(), (With<Prop>, With<KeyValues>)>();
    assert_eq!((woken.iter(game.server()).count(), game.failures()), (21_000, vec![]));
}

#[test]
fn a_hook_whose_calls_pile_up_is_stopped_by_name() {
    let (mut game, _, imp) = beside_imp(r#"fn on_spawn(me) { me["ran"] = 1; }"#);
    let imp = game.entity(imp).id();
    for _ in 0..21_000 {
        game.server_mut().trigger(Spawned::new(imp));
    }
    game.tick();
    let [failure] = &game.failures()[..] else { panic!("{:?}", game.failures()) };
    assert_eq!((&*failure.file, failure.hook), ("imp.rhai", "on_spawn"));
    assert!(failure.message.contains("the 21000 that wait are dropped"), "{failure}");
}

#[test]
fn signals_that_multiply_are_stopped_by_name_and_other_happenings_still_count() {
    let echoes = r#"Signal("echo"), "#.repeat(400);
    let (mut game, ada) = TestGame::start(&format!(
        r#"(triggers: {{"canyon": (on: Signal("echo"), then: [{echoes}]),
            "bell": (on: Signal("bell"), then: [Signal("paid")]), "pay": (on: Signal("paid"), then: [GiveItem(item: "coins")])}})"#
    ));
    game.character(ada).insert(Operator);
    let id = game.id_of(ada);
    let mut happenings = game.server_mut().resource_mut::<Happenings>();
    (0..300).for_each(|_| happenings.report(id, Happening::Signal("echo".to_owned())));
    (0..100_000).for_each(|_| happenings.report(id, Happening::Die));
    happenings.report(id, Happening::Signal("bell".to_owned()));
    game.ticks(3);
    let log = game.client(ada).resource::<NoticeLog>().iter();
    let [warning] = log.filter(|it| it.contains("was stopped")).collect::<Vec<_>>()[..] else {
        panic!("one was due")
    };
    assert!(warning.starts_with(r#"`Signal("echo")`"#) && warning.ends_with("canyon"), "{warning}");
    assert_eq!(game.carried(ada, "coins"), 1);
}

#[test]
fn an_item_can_run_a_script() {
    let ron = r#"(items: {"pie": (name: "Pie", consume: (verb: "Eat", effects: [RunScript("pie.rhai")]))})"#;
    let (mut game, ada) = TestGame::start_from(
        field(ron).with_file("pie.rhai", r#"fn on_run(it) { it.Tell("Tasty."); }"#),
    );
    game.give(ada, "pie", 1);
    game.use_item(ada, "combat.consume", "pie");
    assert_eq!(game.times_told(ada, "Tasty."), 1);
}
