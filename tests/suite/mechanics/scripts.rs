use tickrealm::behavior::ScriptFailures;

use super::*;

fn scripted(script: &str) -> ContentSource {
    let shared = "fn double(it) { it * 2 }\nfn fail() {\nthrow \"no\";\n}";
    with_deeds("", &[r#"RunScript("it.rhai")"#])
        .with_file("it.rhai", script)
        .with_file("lib/shared.rhai", shared)
}

#[test]
fn a_script_finds_entities_imports_a_module_and_keeps_a_value_on_the_world() {
    let (mut game, ada) = TestGame::start_from(scripted(
        r#"
        import "lib/shared.rhai" as lib;
        fn on_run(me) {
            me.Summon(#{what: "rat", owned: true});
            for it in me.find(#{within: 9, blueprints: ["dummy"]}) { it.Damage(lib::double(me.level("hitpoints"))); }
            set_world("runs", (world("runs") ?? 0) + 1);
            me.after(2, "report");
        }
        fn report(me) { me.Tell(`${world("runs")} ${me.find(#{owned: true}).len()} ${year()}`); }
    "#,
    ));
    let (near, far) = (game.spawn("dummy", tile(4, 0)), game.spawn("dummy", tile(10, 0)));
    game.spawn("rat", tile(-3, 0));
    game.cast(ada, "0");
    game.ticks(2);
    assert_eq!(
        (game.health_of(near), game.health_of(far), game.last_notice(ada)),
        (8_980, 9_000, "1 1 2026")
    );
}

#[test]
fn a_failure_in_a_module_names_its_line_and_leaves_nothing_done() {
    let (mut game, ada) = TestGame::start_from(scripted(
        r#"
        import "lib/shared.rhai" as lib;
        fn on_run(me) { me.GiveItem("gem"); set_world("ran", true); lib::fail(); }
    "#,
    ));
    game.refused(ada, game.ability("0", AbilityTarget::None));
    let failures =
        Vec::from_iter(game.server().resource::<ScriptFailures>().iter().map(ToString::to_string));
    assert!(failures[0].starts_with("lib/shared.rhai:3:"), "{failures:?}");
    assert!(game.server().resource::<tickrealm::content::WorldValues>().get("ran").is_none());
}

#[test]
fn a_wrong_or_circular_import_is_a_fault_of_content() {
    let errors = content_errors(scripted("\nimport \"lib/shard.rhai\" as it;"));
    assert_eq!((errors[0].line, &*errors[0].help), (2, "did you mean `lib/shared.rhai`?"));
    let errors = content_errors(scripted("import \"it.rhai\" as it;"));
    assert!(errors[0].message.contains("circle"), "{errors:?}");
}

#[test]
fn searching_counts_against_the_limit_of_operations() {
    let (mut game, ada) =
        TestGame::start_from(scripted("fn on_run(me) { loop { me.find(#{}); } }"));
    game.refused(ada, game.ability("0", AbilityTarget::None));
    game.walk(ada, tile(1, 0));
}

#[test]
fn a_script_aims_each_effect_where_it_likes() {
    let (mut game, ada) = TestGame::start_from(scripted(
        r#"fn on_run(me) {
        let both = me.find(#{blueprints: ["dummy"]});
        aim_at(both[1]); both[0].UseVerb("combat.attack");
        aim_at(-5, 2, 0); me.TeleportToAim();
    }"#,
    ));
    let (near, far) = (game.spawn("dummy", tile(2, 0)), game.spawn("dummy", tile(4, 0)));
    game.cast(ada, "0");
    assert_eq!((game.target_of(near), game.at(ada)), (Some(far), tile(-5, 2)));
}
