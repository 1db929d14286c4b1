use super::*;

#[test]
fn each_hook_is_called_with_who_and_what() {
    let script = r#"
        fn on_spawn(me) { me["log"] = [`spawn at ${me.x()}`]; }
        fn on_hit(me, attacker, damage) { if damage > 0 { me["log"].push(`${attacker.name()} hit for ${damage}`); } }
        fn on_death(me, killer) { killer["obituary"] = me["log"]; killer.GiveXp("cooking", 7); }
    "#;
    let (mut game, ada) = TestGame::start_from(with_script(script));
    let gnat = game.spawn("gnat", tile(1, 0));
    game.interact(ada, ATTACK, gnat);
    game.until(30, |game| game.on_server::<Mob>(gnat).is_none());

    let lines =
        ["spawn at 1", "Ada hit for 1", "Ada hit for 1"].map(|it| DataValue::Text(it.into()));
    assert_eq!(game.stored(game.id_of(ada), "obituary"), Some(DataValue::List(lines.into())));
    assert_eq!((game.xp(ada, "cooking"), game.failures()), (Xp::tenths(70), vec![]));
}

#[test]
fn a_script_speaks_the_words_of_dialogue_and_all_of_a_call_happens_or_none() {
    let (mut game, ada, imp) = beside_imp(
        r#"fn on_interact(me, player, verb) {
            me["sales"] = (me["sales"] ?? 0) + 1;
            player.GiveItem(#{item: "gem"});
            me.Say(if player.HasItem("gem") { "Again?" } else { verb });
            player.TakeItem("coins", 5);
        }"#,
    );
    game.give(ada, "coins", 7);
    game.interact(ada, USE, imp);
    assert_eq!(game.messages::<OverheadSpeech>(ada)[0].text, USE);

    game.interact(ada, USE, imp);
    assert_eq!((game.carried(ada, "coins"), game.carried(ada, "gem")), (2, 1));
    assert_eq!(
        (game.stored(imp, "sales"), game.messages::<OverheadSpeech>(ada)),
        (Some(DataValue::Int(1)), vec![])
    );
    assert!(game.last_notice(ada).contains("Coins"), "{}", game.last_notice(ada));
    assert_eq!((game.failures(), tickrealm::items::audit(game.server())), (vec![], vec![]));
}

#[test]
fn a_trigger_runs_a_script_as_one_of_its_effects() {
    let triggers = r#"(triggers: {"toll": (on: Enter("arena"), then: [RunScript("imp.rhai"), TakeItem(item: "gem")])})"#;
    let content = with_script(r#"fn on_run(it) { it.GiveItem("bread", 2); }"#)
        .with_file("toll.ron", triggers);
    let (mut game, ada) = TestGame::start_from(content);
    game.teleport(ada, ARENA);
    assert_eq!(game.carried(ada, "bread"), 0);

    game.teleport(ada, tile(0, 0));
    game.give(ada, "gem", 1);
    game.teleport(ada, ARENA);
    assert_eq!((game.carried(ada, "bread"), game.carried(ada, "gem")), (2, 0));
}

#[test]
fn a_script_sends_a_players_actions_but_no_operators_command() {
    let (mut game, ada, imp) = beside_imp(
        r#"fn on_interact(me, player) {
            if me["asked"] == () { player.act("tiles.walk", [1, 1]); } else { player.act("core.command", "give Ada gem"); }
            me["asked"] = true;
        }"#,
    );
    game.character(ada).insert(Operator);
    game.interact(ada, USE, imp);
    game.until(3, |game| game.at(ada) == tile(1, 1));

    game.interact(ada, USE, imp);
    game.ticks(2);
    assert_eq!(game.carried(ada, "gem"), 0);
    let report = "imp.rhai:2: `on_interact` failed: scripts have no operator's rights, and cannot run commands";
    assert_eq!(game.times_told(ada, report), 1);
}

#[test]
fn rolls_follow_from_the_seed_and_cover_their_range() {
    let rolls = || {
        let (mut game, ada, _) = beside_imp("fn on_tick(me) { me.Say(`${roll(-1, 1)}`); }");
        game.remarks(ada, 30)
    };
    let first = rolls();
    assert_eq!(first, rolls());
    assert_eq!(
        texts(&first).into_iter().collect::<std::collections::BTreeSet<_>>(),
        ["-1", "0", "1"].into()
    );
}

#[test]
fn slips_in_a_script_are_found_at_load_with_their_places() {
    let faults = |script| {
        let errors = content_errors(with_script(script));
        errors
            .into_iter()
            .map(|it| format!("{}:{}:{} {}", it.file, it.line, it.column, it.message))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        faults("fn on_tick(me) {\n  mee.Say(1);\n}"),
        ["imp.rhai:2:3 Undefined variable: mee"]
    );
    assert_eq!(
        faults("fn on_tick(me) {\n  if true { me.Sai(1); }\n}"),
        ["imp.rhai:2:16 unknown word `Sai`"]
    );
    assert_eq!(faults("\nfn on_tick(me, you) {}"), ["imp.rhai:2:4 `on_tick` is given only (me)"]);
    assert_eq!(
        faults("let x = 1;"),
        [
            "imp.rhai:1:1 a script holds only functions and imports, and this is outside any function"
        ]
    );
    assert!(faults("fn on_tock(me) {}")[0].starts_with("imp.rhai:1:4 `on_tock` is no hook"));
}

#[test]
fn scripts_are_read_from_the_games_folder_by_their_paths_and_never_sent_to_clients() {
    let folder = tempfile::TempDir::new().unwrap();
    let write = |path, text: &str| std::fs::write(folder.path().join(path), text).unwrap();
    std::fs::create_dir(folder.path().join("my imps")).unwrap();
    write("world.ron", include_str!("../support/world.ron"));
    write("imp.ron", &SCRIPTED.replace("imp.rhai", "my imps/élan.RHAI"));
    write(
        "my imps/élan.RHAI",
        "\u{FEFF}// A secret.\r\nfn on_tick(me) {\r\n me.Say(\"Olé\");\r\n}\r\n",
    );

    let (mut game, ada) = TestGame::start_from(ContentSource::folder(folder.path()));
    game.spawn("imp", tile(1, 0));
    assert_eq!(texts(&game.remarks(ada, 1)), ["Olé"]);
    let public = game.server().resource::<Content>().public_text();
    assert!(!public.contains("secret") && !public.contains("élan"));
}

#[test]
fn the_gambler_of_the_example_takes_bets_and_pays_out() {
    let content = starter_content()
        .with_file("gambler.ron", include_str!("../../../examples/scripted_npc/gambler.ron"))
        .with_file("gambler.rhai", include_str!("../../../examples/scripted_npc/gambler.rhai"));
    let (mut game, ada) = TestGame::start_from(content);
    let meg = game.nearest(ada, "gambler").unwrap();
    game.interact(ada, USE, meg);
    game.until(5, |game| game.carried(ada, "coins") == 3);
    game.give(ada, "coins", 97);

    let bets = (1..50).find(|_| {
        game.interact(ada, USE, meg);
        game.stored(meg, "pot") == Some(DataValue::Int(10))
    });
    assert!(bets.is_some());
    assert_eq!((game.carried(ada, "coins"), game.failures()), (110, vec![]));
}
