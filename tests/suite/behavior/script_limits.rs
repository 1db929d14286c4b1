use super::*;

/// Why a call failed that first gives a gem and then does `deed`, on its third line.
#[track_caller]
fn failure_of(deed: &str) -> String {
    let script = format!(
        "fn big(n) {{ let a = []; a.pad(200, n); a }} fn on_interact(me, player) {{\n player.GiveItem(\"gem\"); me[\"ran\"] = 1;\n {deed}\n}} fn sink(n) {{ sink(n + 1) }}"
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
        ("let a = []; a.pad(9, 0); a.map(big);", "Size of array"),
        ("let a = []; a.pad(1 << 62, [1, 2, 3]);", "Size of array"),
        ("let s = \"x\"; s.pad(1 << 62, \"y\");", "Length of string"),
        ("let m = #{}; for n in 0..300 { m[`${n}`] = n; }", "Size of object map"),
        (
            "let m = #{}; let k = \"\"; k.pad(2000, 'k'); for n in 0..4 { m[k + n] = n; }",
            "Keys of object map",
        ),
        (
            "let m = #{}; let k = \"\"; k.pad(2000, 'k'); m[k] = 1; [].pad(9, m);",
            "Keys of object map",
        ),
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
        ("let s = \"x\"; s.pad(5, \"\");", "no text to pad with"),
        ("parse_json(\"{}\");", "no `parse_json`"),
    ] {
        let message = failure_of(deed);
        assert!(message.contains(expected), "{deed}: {message}");
    }
}

#[derive(Deserialize)]
struct IsCursed;

impl Condition for IsCursed {
    fn holds(&self, _: &World, _: EntityRef) -> bool {
        panic!("cursed")
    }
}

#[test]
fn a_panic_under_a_call_stops_only_that_call() {
    let content = with_script(
        r#"fn on_interact(me, player) { player.GiveItem("gem"); me.IsCursed(); }
        fn on_tick(me) { me["ran"] = 1; }"#,
    );
    let mut game = TestGame(Harness::new(move |app| {
        app.add_plugins(rules(content.clone())).declare_condition::<IsCursed>("IsCursed");
    }));
    let ada = game.join("Ada");
    let imp = game.spawn("imp", tile(1, 0));
    game.interact(ada, USE, imp);
    assert!(game.failures()[0].message.contains("panicked"));

    game.entity(imp).remove::<KeyValues>();
    game.tick();
    assert_eq!((game.carried(ada, "gem"), game.stored(imp, "ran")), (0, Some(DataValue::Int(1))));
}

#[test]
fn what_could_reach_outside_or_grow_uncounted_does_not_load() {
    for deed in [
        r#"import "other" as other;"#,
        r#"eval("1");"#,
        "let f = || 1;",
        r#"Fn("on_tick");"#,
        "me.curry(me);",
        "this[0] = 1;",
        r#"me.RunScript("imp.rhai");"#,
    ] {
        let errors = content_errors(with_script(&format!("fn on_tick(me) {{\n{deed}\n}}")));
        assert_eq!((errors[0].file.as_str(), errors[0].line), ("imp.rhai", 2), "{deed}");
    }
}

#[test]
fn text_and_arrays_are_padded_as_rhai_pads_them() {
    let (mut game, ada, _) = beside_imp(
        r#"fn on_tick(me) {
            let s = "é"; s.pad(4, "ab"); s.pad(-1, "c");
            let a = [1]; a.pad(3, 7); a.pad(2, 8);
            me.Say(`${s} ${a}`);
        }"#,
    );
    assert_eq!(texts(&game.remarks(ada, 1)), ["éaba [1, 7, 7]"]);
}

#[test]
fn work_done_inside_a_map_or_a_sort_is_counted() {
    for deed in ["let all = []; all.pad(200, 0); all.map(toil);", "[2, 1].sort(spin)"] {
        let (mut game, ada, imp) = beside_imp(&format!(
            r#"fn toil(n) {{ for step in 0..500 {{ n += step; }} }}
            fn spin(a, b) {{ loop {{}} }}
            fn on_interact(me, player) {{ player.GiveItem("gem"); {deed} }}"#
        ));
        game.interact(ada, USE, imp);
        assert_eq!(game.carried(ada, "gem"), 0, "{deed}");
        assert!(game.failures()[0].message.contains("`scripts.operations`"), "{deed}");
    }
}

/// The flags and the timers of an imp that has done `deed` in each of 30 ticks, with room for ten of them.
fn hoarded_by(deed: &str) -> (usize, Vec<ScriptFailure>) {
    let script = format!(
        "fn on_tick(me) {{ for n in 0..2 {{ let key = `${{n}}-${{1000 + tick()}}`; {deed} }} }}"
    );
    let limits = "(settings: (scripts: (flag_bytes: 150)))";
    let (mut game, _) = TestGame::start_from(with_script(&script).with_file("limits.ron", limits));
    let imp = game.spawn("imp", tile(1, 0));
    game.ticks(30);
    let flags = game.on_server::<KeyValues>(imp).map_or(0, |it| it.len());
    (flags + game.on_server::<Timers>(imp).map_or(0, |it| it.labels().count()), game.failures())
}

#[test]
fn a_script_cannot_hoard_flags_or_timers() {
    for deed in [
        "me.SetFlag(key, true);",
        "me.StartTimer(key, 9999);",
        "me[key] = true;",
        "me[key] = 1; me.SetFlag(key, true);",
    ] {
        let (kept, failures) = hoarded_by(deed);
        assert_eq!(kept, 10, "{deed}");
        assert!(failures[0].message.contains("`scripts.flag_bytes`"), "{deed}: {failures:?}");
    }
}

#[test]
fn however_many_flags_a_character_has_a_script_can_store_on_it_and_change_them() {
    let (mut game, ada, imp) = beside_imp(
        r#"fn on_interact(me, player) { player["debt"] = 5; player.SetFlag("chapter 1", false); player["chapter 2"] = false; }"#,
    );
    let story = (0..3_000).map(|n| (format!("chapter {n}"), DataValue::Bool(true)));
    game.character(ada).insert(KeyValues(story.collect()));
    game.interact(ada, USE, imp);
    assert_eq!(
        ["debt", "chapter 1", "chapter 2"].map(|key| game.stored(game.id_of(ada), key)),
        [DataValue::Int(5), DataValue::Bool(false), DataValue::Bool(false)].map(Some)
    );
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
fn any_endless_hook_rests_alone_and_leaves_the_budget_to_others() {
    let script = format!("fn on_spawn(me) {{ loop {{}} }}\n{COUNTER}");
    let (mut game, _, first) = beside_imp(&script);
    let imp = game.id("imp");
    for _ in 0..3 {
        // Called, their `on_spawn` would use more than the tick has.
        for at in 0..50 {
            game.server_mut().spawn_blueprint(imp, Position::new(tile(at % 20, 5 + at / 20)));
        }
        game.tick();
    }
    assert_eq!(game.stored(first, "ticks"), Some(DataValue::Int(4)));

    game.ticks(100);
    game.spawn("imp", tile(2, 0));
    assert_eq!(game.failures().len(), 2, "it is tried again after its rest");
}

#[test]
fn a_hook_that_only_throws_is_called_again_at_once() {
    let (mut game, ada, imp) = beside_imp(
        r#"fn on_interact(me, player) { if !player.HasItem("gem") { throw "no gem"; } me["paid"] = 1; }"#,
    );
    game.interact(ada, USE, imp);
    game.give(ada, "gem", 1);
    game.interact(ada, USE, imp);
    assert_eq!((game.failures().len(), game.stored(imp, "paid")), (1, Some(DataValue::Int(1))));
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

#[test]
fn a_call_cannot_hold_many_copies_of_a_large_value() {
    let wide = format!(
        "fn wide({}) {{ 0 }}",
        (0..101).map(|it| format!("p{it}")).collect::<Vec<_>>().join(", ")
    );
    let copies = (0..5).fold("dive(a, n - 1)".to_owned(), |inner, _| {
        format!("wide({}{inner})", "a, ".repeat(100))
    });
    let variables: String =
        (0..100).map(|it| format!("let v{it} = []; v{it}.pad(250, #{{a: 1}});")).collect();
    for dive in [copies, format!("{variables} dive(0, n - 1)")] {
        let script = format!(
            "{wide} fn dive(a, n) {{ if n == 0 {{ return 0; }} {dive} }}
             fn on_interact(me, player) {{ let a = []; a.pad(250, #{{a: 1}}); dive(a, 14); }}"
        );
        let (mut game, ada, imp) = beside_imp(&script);
        game.interact(ada, USE, imp);
        assert_eq!(
            game.failures()[0].message,
            "over 64 MiB of memory (the setting `scripts.memory_mib`)"
        );
    }
}

#[test]
fn a_long_loop_over_a_large_value_is_within_the_memory() {
    let (mut game, ada, imp) = beside_imp(
        "fn on_interact(me, player) { let a = []; a.pad(250, #{a: 1}); let sum = 0; for n in 0..900 { sum += a[0].a; } me[\"sum\"] = sum; }",
    );
    game.interact(ada, USE, imp);
    assert_eq!((game.failures(), game.stored(imp, "sum")), (vec![], Some(DataValue::Int(900))));
}

#[test]
fn a_large_table_that_is_mapped_and_passed_about_is_within_the_memory() {
    let (mut game, ada, imp) = beside_imp(&format!(
        r#"fn worth(row) {{ row.weight }}
           fn add(a, b) {{ a + b }}
           fn total(table) {{ let sum = 0; for row in table {{ sum += worth(row); }} sum }}
           fn on_interact(me, player) {{
               let table = [{}]; let sum = 0;
               for n in 0..table.len() {{ sum += table[n].weight; }}
               me["sum"] = sum + table.map(worth).len() + total(table) + total(table) + [1, 2].zip([3, 4], add)[1];
           }}"#,
        r#"#{item: "coins", weight: 2},"#.repeat(120)
    ));
    game.interact(ada, USE, imp);
    assert_eq!((game.failures(), game.stored(imp, "sum")), (vec![], Some(DataValue::Int(846))));
}

#[test]
fn one_call_that_is_too_long_does_not_cost_the_next_player_theirs() {
    let (mut game, ada, imp) = beside_imp(
        r#"fn on_interact(me, player) { while !player.HasItem("gem") {} me["paid"] = 1; }"#,
    );
    game.interact(ada, USE, imp);
    game.give(ada, "gem", 1);
    game.interact(ada, USE, imp);
    assert_eq!((game.failures().len(), game.stored(imp, "paid")), (1, Some(DataValue::Int(1))));
}
