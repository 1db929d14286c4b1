//! Trees, machines and scripts go on from where they were.

use super::*;

const CAST: &str = r#"(
    npcs: {
        "crier": (name: "Crier", tree: "cry"),
        "lamp": (name: "Lamp", machine: "lamp"),
        "imp": (name: "Imp", use_verb: "Poke", script: "imp.rhai"),
    },
    trees: {"cry": (root: Sequence([Do([Say("one")]), Wait(10), Do([Say("two")]), Wait(99)]))},
    machines: {"lamp": (start: "dark", states: {
        "dark": (next: [(to: "lit")]),
        "lit": (enter: [Say("on")], next: [(after: 12, to: "spent")]),
        "spent": (enter: [Say("off")]),
    })},
)"#;

fn game_of(script: &str) -> Game {
    let content = field(CAST).with_file("imp.rhai", script);
    Game::new(move |app| _ = app.add_plugins(rules(content.clone())))
}

fn stored(game: &TestGame, entity: EntityId, key: &str) -> Option<DataValue> {
    game.on_server::<KeyValues>(entity)?.get(key).cloned()
}

fn poke(game: &mut TestGame, client: TestClient) -> EntityId {
    let imp = game.nearest(client, "imp").unwrap();
    game.interact(client, "story.use_object", imp);
    imp
}

#[test]
fn a_tree_keeps_its_place_and_its_wait_and_a_machine_its_state_and_its_time() {
    let (save, rules) = (Save::new(), game_of(""));
    let mut game = save.run(&rules);
    game.join("Ada");
    game.spawn("crier", tile(1, 0));
    let start = game.now().0;
    game.spawn("lamp", tile(2, 0));
    game.ticks(3);
    stop(game);

    let mut game = save.run(&rules);
    let (ada, passed) = (game.join("Ada"), game.now().0 - start);
    let said = game.record::<OverheadSpeech>(ada, 20);
    let said: Vec<_> = said.iter().map(|(at, it)| (passed + u64::from(*at), &*it.text)).collect();
    assert_eq!(said, [(10, "two"), (14, "off")]);
}

#[test]
fn what_a_script_stores_outlasts_a_restart_and_what_is_on_a_player_goes_to_another_world() {
    let rules = game_of(
        r#"fn on_interact(me, player) {
            me["pokes"] = (me["pokes"] ?? 0) + 1;
            let diary = player["diary"] ?? #{pages: [1.5, true, "é"], pokes: 0};
            diary.pokes += 1;
            player["diary"] = diary;
            me.Say(`${me["pokes"]} ${diary.pokes} ${diary.pages}`);
        }"#,
    );
    let save = Save::new();
    for (world, is_new, expected) in
        [("main", true, "1 1"), ("main", false, "2 2"), ("isle", true, "1 3")]
    {
        let mut game = save.run_world(&rules, world);
        let ada = game.join("Ada");
        if is_new {
            game.spawn("imp", tile(1, 0));
        }
        poke(&mut game, ada);
        assert_eq!(
            game.messages::<OverheadSpeech>(ada)[0].text,
            format!(r#"{expected} [1.5, true, "é"]"#)
        );
        game.log_out(ada);
        stop(game);
    }
}

#[test]
fn a_call_that_waits_is_made_once_after_a_restart() {
    let rules = game_of(r#"fn on_spawn(me) { me["births"] = (me["births"] ?? 0) + 1; }"#);
    let save = Save::new();
    let mut game = save.run(&rules);
    game.tick();
    let blueprint = game.id("imp");
    let imp = game.server_mut().spawn_blueprint(blueprint, Position::new(tile(1, 0)));
    let imp = EntityId::of(game.server(), imp);
    assert_eq!(stored(&game, imp, "births"), None);
    stop(game);

    for _ in 0..2 {
        let mut game = save.run(&rules);
        game.ticks(2);
        assert_eq!(stored(&game, imp, "births"), Some(DataValue::Int(1)));
        stop(game);
    }
}

#[test]
fn a_hook_rests_on_after_a_restart_and_a_script_that_is_gone_stops_no_load() {
    let rules = game_of(
        r#"fn on_interact(me, player) { while !player.HasItem("gem") {} me["paid"] = true; }"#,
    );
    let save = Save::new();
    let mut game = save.run(&rules);
    let ada = game.join("Ada");
    game.spawn("imp", tile(1, 0));
    let imp = game.nearest(ada, "imp").unwrap();
    let others = ["Bob", "Cy"].map(|name| game.join(name));
    others.into_iter().for_each(|it| game.act(it, Interact::new("story.use_object", imp)));
    poke(&mut game, ada);
    game.give(ada, "gem", 1);
    stop(game);

    let mut game = save.run(&rules);
    let ada = game.join("Ada");
    for (wait, expected) in [(0, None), (100, Some(DataValue::Bool(true)))] {
        game.ticks(wait);
        poke(&mut game, ada);
        assert_eq!(stored(&game, imp, "paid"), expected);
    }

    let bob = game.join("Bob");
    poke(&mut game, bob);
    stop(game);
    let mut game = save.run(&field_game(""));
    let ada = game.join("Ada");
    assert_eq!(game.carried(ada, "gem"), 1);
}
