use super::*;

#[test]
fn a_new_id_renumbers_nothing_for_those_who_are_playing_or_who_join_later() {
    let (mut game, ada) = TestGame::start("");
    game.give(ada, "gem", 2);
    game.reload(r#"(items: {"acorn": (name: "Acorn")})"#);
    let bob = game.join("Bob");

    game.give(ada, "acorn", 1);
    game.give(bob, "gem", 1);
    for (client, expected) in [(ada, &["gem", "gem", "acorn"][..]), (bob, &["gem"])] {
        let content = game.client(client).resource::<Content>();
        let stacks = game.seen::<Inventory>(client).stacks();
        assert_eq!(stacks.map(|it| content.id_text(it.item)).collect::<Vec<_>>(), expected);
        let first = content.iter::<Item>().next().unwrap().1;
        assert_eq!(first.name, "Acorn", "definitions are still listed by id");
    }
}

#[test]
fn a_broken_file_changes_nothing() {
    let (mut game, ada) = TestGame::start(r#"(items: {"ruby": (name: "Ruby")})"#);
    let broken =
        r#"(settings: (view: (actors: 3)), items: {"ruby": (name: "Garnet"), "x": (nam: "X")})"#;
    assert_eq!(game.try_reload(field(broken)).unwrap_err(), "unknown field `nam`");
    assert_eq!(name_on_client(&game, ada, "ruby").unwrap(), "Ruby");
    assert_eq!(game.server().resource::<ViewSettings>().actors, 15);

    game.reload(r#"(items: {"ruby": (name: "Garnet")})"#);
    assert_eq!(name_on_client(&game, ada, "ruby").unwrap(), "Garnet");
}

#[test]
fn content_that_could_not_start_a_game_does_not_replace_one() {
    let (mut game, ada) = TestGame::start("");
    let nobody = ContentSource::default().with_file("a.ron", r#"(items: {"x": (name: "X")})"#);
    assert!(game.try_reload(nobody).unwrap_err().contains("no character to play"));

    game.join("Bob");
    game.walk(ada, tile(3, 0));
    assert_eq!(game.at(ada), tile(3, 0));
    assert_eq!(name_on_client(&game, ada, "x"), None);
}

#[test]
fn settings_apply_on_both_sides_and_go_back_when_they_are_taken_out() {
    let (mut game, ada) = TestGame::start("");
    game.settings::<ViewSettings>().actors = 9;
    let rat = game.spawn("dummy", tile(6, 0));

    game.reload("(settings: (view: (actors: 3)))");
    assert!(game.sees::<Mob>(ada, rat).is_none());
    assert_eq!(game.client(ada).resource::<ViewSettings>().actors, 3);

    game.reload("()");
    assert!(game.sees::<Mob>(ada, rat).is_some());
    assert_eq!(game.server().resource::<ViewSettings>().actors, 9);
}

#[test]
fn an_edited_blueprint_reaches_its_entities_and_leaves_others_alone() {
    let (mut game, ada) =
        TestGame::start(r#"(npcs: {"hen": (name: "Hen", model: "missile", wander: (one_in: 1))})"#);
    let (hen, dummy) = (game.spawn("hen", tile(3, 3)), game.spawn("dummy", tile(5, 0)));
    game.entity(dummy).get_mut::<Health>().unwrap().current = 7;

    game.reload(r#"(npcs: {"hen": (name: "Statue of a hen")})"#);
    assert_eq!(game.sees::<Name>(ada, hen).unwrap().as_str(), "Statue of a hen");
    assert!(game.sees::<Visual>(ada, hen).is_none() && game.on_server::<Wander>(hen).is_none());
    assert_eq!(game.on_server::<Health>(dummy).unwrap().current, 7);
}

#[test]
fn a_rewritten_dialogue_ends_its_conversations() {
    let sage = |first: &str, extra: &str| {
        format!(
            r#"(npcs: {{"sage": (name: "Sage", dialogue: "sage")}}, items: {{{extra}}},
            dialogues: {{"sage": (start: [(node: "a")], nodes: {{"a": (says: "Well?", responses: [(says: "{first}")])}})}})"#
        )
    };
    let (mut game, ada) = TestGame::start(&sage("Keep my coins.", ""));
    let speaker = game.spawn("sage", tile(1, 0));
    game.talk(ada, speaker, &[]);

    game.reload(&sage("Keep my coins.", r#""ruby": (name: "Ruby")"#));
    assert!(game.has::<Conversation>(ada));
    game.reload(&sage("Take my coins.", ""));
    assert!(!game.has::<Conversation>(ada));
}

#[test]
fn an_edited_script_runs_at_once_even_if_the_old_one_had_failed() {
    let imp = |body: &str| {
        field(r#"(npcs: {"imp": (name: "Imp", script: "imp.rhai")})"#).with_file("imp.rhai", body)
    };
    let (mut game, _) = TestGame::start_from(imp("fn on_tick(me) { loop {} }"));
    let id = game.spawn("imp", tile(1, 0));
    game.ticks(5);

    game.try_reload(imp(r#"fn on_tick(me) { me.SetFlag("mended", true); }"#)).unwrap();
    assert!(game.on_server::<KeyValues>(id).unwrap().contains_key("mended"));
}

#[test]
fn a_script_that_gains_a_tick_hook_gets_its_turns() {
    let urn = |body: &str| {
        field(r#"(props: {"urn": (name: "Urn", script: "urn.rhai")})"#).with_file("urn.rhai", body)
    };
    let (mut game, _) = TestGame::start_from(urn("fn on_spawn(me) {}"));
    let id = game.spawn("urn", tile(1, 0));
    game.try_reload(urn(r#"fn on_tick(me) { me.SetFlag("woke", true); }"#)).unwrap();
    assert!(game.on_server::<KeyValues>(id).unwrap().contains_key("woke"));
}

#[test]
fn fields_that_are_edited_or_taken_out_do_not_linger() {
    let (mut game, _) = TestGame::start(
        r#"(npcs: {"monk": (name: "Monk", data: {"age": Int(1)}, levels: {"attack": 9}, combat: (health: 9))})"#,
    );
    let monk = game.spawn("monk", tile(1, 0));
    game.entity(monk).get_mut::<KeyValues>().unwrap().insert("met".into(), DataValue::Int(5));

    game.reload(r#"(npcs: {"monk": (name: "Monk", data: {"age": Int(2)})})"#);
    let data = game.on_server::<KeyValues>(monk).unwrap();
    assert_eq!((&data["age"], &data["met"]), (&DataValue::Int(2), &DataValue::Int(5)));
    assert!(game.on_server::<Combatant>(monk).is_none());
    assert_ne!(game.on_server::<Levels>(monk).unwrap().get(game.id("attack")).base, 9);
}

#[test]
fn characters_get_a_new_model_but_keep_one_that_the_game_gave_them() {
    let with = |model: &str, extra: &str| {
        let ron = format!(
            r#"(models: {{"a": (), "b": (), "frog": ()}}, items: {{{extra}}},
            players: {{"player": (name: "Hero", model: "{model}")}})"#
        );
        ContentSource::default().with_file("game.ron", ron)
    };
    let (mut game, ada) = TestGame::start_from(with("a", ""));
    let frog = Visual(game.id("frog"));
    game.character(ada).insert(frog);

    game.try_reload(with("a", r#""x": (name: "X")"#)).unwrap();
    assert_eq!(game.seen::<Visual>(ada), &frog);
    game.try_reload(with("b", "")).unwrap();
    assert_eq!(game.seen::<Visual>(ada), &Visual(game.id("b")));
}
