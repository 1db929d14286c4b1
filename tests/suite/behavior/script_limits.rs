use super::*;

/// Why a call failed that first gives a gem and then does `deed`, on its third line.
#[track_caller]
fn failure_of(deed: &str) -> String {
    let script = format!(
        "fn on_interact(me, player) {{\n player.GiveItem(\"gem\"); me[\"ran\"] = 1;\n {deed}\n}} fn sink(n) {{ sink(n + 1) }}"
    );
    let (mut game, ada, imp) = beside_imp(&script);
    game.interact(ada, USE, imp);
    assert_eq!((game.carried(ada, "gem"), game.stored(imp, "ran")), (0, None), "{deed}");
    assert_eq!(game.last_notice(ada), "That is not available right now.");
    let [failure] = &game.failures()[..] else { panic!("{deed}: {:?}", game.failures()) };
    assert!(failure.file == "imp.rhai" && failure.line >= 3, "{failure}");
    failure.message.clone()
}

#[test]
fn a_call_past_a_limit_is_stopped_with_the_limits_name_and_does_nothing() {
    for (deed, expected) in [
        ("loop {}", "over 10000 operations (the setting `scripts.operations`)"),
        ("try { loop {} } catch {}", "`scripts.operations`"),
        ("sink(0);", "`scripts.depth`"),
        ("loop { me.Say(\"ha\"); }", "`scripts.effects`"),
        ("loop { me.Spawn(\"rat\"); }", "`scripts.spawns`"),
        ("for n in 0..999 { me[`key${n}`] = n; }", "`scripts.stored_bytes`"),
        ("let s = \"x\"; loop { s += s; }", "Length of string"),
        ("let a = [1]; loop { a += a; }", "Size of array"),
        ("let a = []; for n in 0..20 { a = [a]; } me[\"deep\"] = a;", "nested deeper than 8"),
    ] {
        let message = failure_of(deed);
        assert!(message.contains(expected), "{deed}: {message}");
    }
}

#[test]
fn a_fault_while_running_names_its_cause() {
    for (deed, expected) in [
        ("throw \"no luck\";", "no luck"),
        ("1 / (tick() * 0);", "Division by zero"),
        ("player.GiveItem(\"gme\");", "`GiveItem`: unknown item `gme`"),
        ("player.GiveItem(\"gem\", -1);", "`GiveItem`: invalid value"),
        ("me[\"who\"] = player;", "can be kept"),
        ("sleep(100);", "no clock"),
        ("timestamp();", "no clock"),
    ] {
        let message = failure_of(deed);
        assert!(message.contains(expected), "{deed}: {message}");
    }
}

#[test]
fn what_could_reach_outside_or_grow_uncounted_does_not_load() {
    for deed in [
        r#"import "other" as other;"#,
        r#"eval("1");"#,
        "let f = || 1;",
        r#"Fn("on_tick");"#,
        "me.curry(me);",
        r#"me.RunScript("imp.rhai");"#,
    ] {
        let errors = content_errors(with_script(&format!("fn on_tick(me) {{\n{deed}\n}}")));
        assert_eq!((errors[0].file.as_str(), errors[0].line), ("imp.rhai", 2), "{deed}");
    }
}

const COUNTER: &str = r#"fn on_tick(me) { me["ticks"] = (me["ticks"] ?? 0) + 1; }"#;

#[test]
fn an_endless_script_is_stopped_alone_and_costs_one_call_however_many_have_it() {
    let clock = r#"(npcs: {"clock": (name: "Clock", script: "clock.rhai")})"#;
    let endless = "fn on_tick(me) {\n while true {}\n}";
    let content =
        with_script(endless).with_file("clock.ron", clock).with_file("clock.rhai", COUNTER);
    let (mut game, ada) = TestGame::start_from(content);
    let imp = game.id("imp");
    // Together they would use the tick's whole budget five times over, and leave the clock none.
    for at in 0..200 {
        game.server_mut().spawn_blueprint(imp, Position::new(tile(at % 20, 5 + at / 20)));
    }
    let clock = game.spawn("clock", tile(1, 0));
    game.act(ada, Walk(tile(-9, 0)));
    game.ticks(9);

    assert_eq!(
        (game.stored(clock, "ticks"), game.at(ada)),
        (Some(DataValue::Int(10)), tile(-9, 0))
    );
    let report =
        "imp.rhai:2: `on_tick` failed: over 10000 operations (the setting `scripts.operations`)";
    assert_eq!(game.failures().iter().map(ToString::to_string).collect::<Vec<_>>(), [report]);
    game.ticks(100);
    assert_eq!(game.failures().len(), 2, "it is tried again after its rest");
}

#[test]
fn scripts_that_overrun_the_ticks_budget_take_turns() {
    let settings = "(settings: (scripts: (operations: 100, operations_per_tick: 100)))";
    let (mut game, _) =
        TestGame::start_from(with_script(COUNTER).with_file("limits.ron", settings));
    let imps: Vec<_> = (1..=6).map(|x| game.spawn("imp", tile(x, 0))).collect();
    imps.iter().for_each(|&imp| _ = game.entity(imp).remove::<KeyValues>());
    game.ticks(12);
    assert!(
        imps.iter().all(|&imp| game.stored(imp, "ticks") == Some(DataValue::Int(4))),
        "{:?}",
        game.stored(imps[0], "ticks")
    );
}

#[test]
fn a_script_that_spawns_its_own_kind_stops_at_the_worlds_limit() {
    let script = r#"fn on_spawn(me) { me.Spawn("imp"); me.Spawn("imp"); }"#;
    let (mut game, ada) = TestGame::start_from(
        with_script(script).with_file("limits.ron", "(settings: (scripts: (summoned: 10)))"),
    );
    game.spawn("imp", tile(3, 3));
    game.ticks(20);
    assert_eq!(game.in_view::<Npc>(ada).len(), 11);
    assert!(game.failures()[0].message.contains("`scripts.summoned`"));
}
