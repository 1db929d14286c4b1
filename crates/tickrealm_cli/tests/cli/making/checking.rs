use serde_json::{Value, json};
use tickrealm::{content::review, prelude::*};

use crate::{release_1::assert_keeps_its_fields, support::Home};

#[path = "../../../../../examples/sandbox/content.rs"]
mod sandbox;

impl Home {
    /// Checks `game`, which must have exactly these problems: for each its kind, its place, and a piece of
    /// its message or help.
    #[track_caller]
    fn finds(&self, expected: &[(&str, &str, &str)]) -> Value {
        let output = self.command(&["check", "game", "--json"]).output().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        let problems = report["problems"].as_array().unwrap();
        assert_keeps_its_fields("check", &report);
        problems.iter().for_each(|it| assert_keeps_its_fields("problem", it));
        for (kind, place, piece) in expected {
            let is_it = |it: &Value| {
                it["kind"] == *kind
                    && format!("{}:{}", it["file"].as_str().unwrap(), it["line"]).ends_with(place)
                    && format!("{} {}", it["message"], it["help"]).contains(piece)
            };
            assert!(problems.iter().any(is_it), "no {piece:?} at {place} in {report:#}");
        }
        assert_eq!(problems.len(), expected.len(), "{report:#}");
        assert!(problems.iter().all(|it| it["help"].as_str().is_some_and(|it| !it.is_empty())));
        assert_eq!(output.status.code(), Some((!expected.is_empty()).into()));
        assert_eq!(report["ok"], expected.is_empty());
        report
    }
}

#[test]
fn the_starter_game_and_the_sandbox_have_no_problems() {
    let said = Home::new().run(&["check"]);
    assert!(
        said.starts_with("No problems in the starter game.\nde: ") && said.ends_with("(100%).\n"),
        "{said}"
    );

    let game = Harness::new(|app| _ = app.add_plugins(GamePlugins::new(sandbox::yard())));
    assert_eq!(review(game.server()).into_values().flatten().collect::<Vec<_>>(), []);
}

#[test]
fn what_stops_a_launch_is_reported_together() {
    let home = Home::with_game();
    home.write("game/syntax.ron", "(\nitems: {\"a\" (name: \"A\")})");
    home.write("game/bad.rhai", "fn on_tick(me) {\n let = 1; }");
    home.write(
        "game/x.ron",
        r#"(items: {
            "plum": (name: "Plum", valu: 1),
            "logs": (name: "Logs"),
            "hat": (name: "Hat", model: "swort"),
        }, mobs: {"ant": (name: "Ant", combat: (health: 0))},
        loot_tables: {"loop": (always: [(table: "loop")])},
        models: {"gone": (gltf: (file: "gone.glb"))})"#,
    );
    let report = home.finds(&[
        ("load", "syntax.ron:2", "expected"),
        ("load", "bad.rhai:2", "variable"),
        ("load", "x.ron:2", "did you mean `value`?"),
        ("load", "x.ron:3", "defined twice"),
        ("load", "x.ron:4", "did you mean `sword`?"),
        ("load", "x.ron:5", "at least 1"),
        ("load", "x.ron:6", "contains itself"),
        ("load", "x.ron:7", "unknown file `gone.glb`"),
    ]);
    assert_eq!(report["loads"], false);
}

#[test]
fn a_game_with_no_folder_or_no_player_fails() {
    let home = Home::new();
    home.finds(&[("load", "game:0", "cannot be read")]);
    home.write("game/x.ron", "()");
    home.finds(&[("load", "game:0", "player")]);
}

#[test]
fn dialogue_that_is_never_reached_or_never_ends_is_found() {
    let home = Home::with_game();
    home.write(
        "game/x.ron",
        r#"(dialogues: {"maze": (start: [(node: "in"), (node: "late")], nodes: {
            "in": (says: "", responses: [(says: "", next: "round"), (says: "", next: "buy")]),
            "round": (says: "", responses: [(says: "", next: "round")]),
            "late": (says: ""),
            "buy": (says: "", then: [OpenShop("stall")], next: "buy"),
        })}, npcs: {"guide": (name: "Guide", dialogue: "maze")})"#,
    );
    let report = home
        .finds(&[("dialogues", "x.ron:3", "dead end"), ("dialogues", "x.ron:4", "never reached")]);
    assert_eq!(report["loads"], true);

    let shown =
        String::from_utf8(home.command(&["check", "game"]).output().unwrap().stdout).unwrap();
    assert!(shown.contains("x.ron:3:13") && shown.contains("add a response"), "{shown}");
    home.run(&["check", "game", "--skip", "dialogues"]);
    let refusal = home.fail(&["check", "game", "--skip", "dialog"]);
    assert!(
        refusal.contains("these can: abilities, behaviors, dialogues, duel_rules"),
        "{refusal}"
    );
}

#[test]
fn quests_that_cannot_be_started_passed_or_handed_in_are_found() {
    let home = Home::with_game();
    let quest = |on: &str, more: &str| {
        format!(
            r#"(name: "", summary: "", stages: [(journal: "", goals: [(text: "", on: {on})])], {more})"#
        )
    };
    let quests = [
        ("unstarted", quest("Join", "")),
        ("circular", quest("Join", r#"requires: [QuestIs("circular", Completed)]"#)),
        ("kill", quest(r#"Kill("ghost")"#, "")),
        ("talk", quest(r#"Talk("trader")"#, "")),
        ("gather", quest(r#"Gather("bread")"#, "")),
        ("signal", quest(r#"Signal("bell")"#, "")),
        ("timer", quest(r#"Timer("egg")"#, "")),
        ("hand_in", quest("Join", r#"hand_in: "Go back.""#)),
        (
            "sound",
            quest(r#"Kill("imp")"#, r#"on_start: [Spawn("imp")], rewards: [StartQuest("sequel")]"#),
        ),
        ("sequel", quest(r#"Signal("horn")"#, r#"requires: [QuestIs("sound", Completed)]"#)),
    ];
    let lines: String = quests.iter().map(|(id, quest)| format!("{id:?}: {quest},\n")).collect();
    home.write("game/x.ron", format!("(quests: {{{lines}}})"));
    let starts: String =
        quests[1..9].iter().map(|(id, _)| format!("StartQuest({id:?}),")).collect();
    home.write(
        "game/y.ron",
        format!(
            r#"(mobs: {{"ghost": (name: "Ghost"), "imp": (name: "Imp")}},
            legends: {{"unused": (tiles: {{'"': (spawn: "ghost")}})}},
            triggers: {{"all": (on: Join, then: [{starts} /* StartQuest("unstarted") */ RunScript("horn.rhai")])}})"#
        ),
    );
    home.write("game/horn.rhai", r#"fn on_run(player) { player.Signal("horn"); }"#);
    home.finds(&[
        ("quests", "x.ron:1", "nothing starts it"),
        ("quests", "x.ron:2", "can never be started"),
        ("quests", "x.ron:3", "`ghost` is never spawned"),
        ("quests", "x.ron:4", "nothing to say"),
        ("quests", "x.ron:5", "yields `bread`"),
        ("quests", "x.ron:6", "`Signal`"),
        ("quests", "x.ron:7", "`StartTimer`"),
        ("quests", "x.ron:8", "never be handed in"),
    ]);
}

#[test]
fn spawns_on_blocked_tiles_are_found_at_their_character() {
    let home = Home::with_game();
    home.write(
        "game/x.ron",
        r#"(players: {"diver": (name: "Diver", start: (8, 0))},
        mobs: {"ox": (name: "Ox", size: (2, 1))},
        props: {"nest": (name: "Nest", spawner: (spawn: "slime", count: 1, radius: 1))},
        legends: {"x": (tiles: {
            's': (ground: "water", spawn: "slime"), 'o': (ground: "grass", spawn: "ox"), 'n': (spawn: "nest"),
            'T': (ground: "grass", spawn: "tree"), 'B': (ground: "water", spawn: "boulder"),
        })},
        maps: {"x": (origin: (200, 200), legend: "x", rows: [
            "BBs",
            "oT",
            "      n",
        ])},
        terrains: {"sea": (seed: 1, origin: (300, 0), size: (2, 2), bands: [
            (ground: "water", scatter: [(spawn: "king_slime", one_in: 1)]),
        ])})"#,
    );
    let report = home.finds(&[
        ("spawns", "x.ron:1", "`diver` starts at the blocked tile (8, 0)"),
        ("spawns", "x.ron:9", "(202, 202): `water` is not walkable"),
        ("spawns", "x.ron:10", "(201, 201): scenery stands on it"),
        ("spawns", "x.ron:11", "no room"),
        ("spawns", "x.ron:14", "`king_slime`"),
    ]);
    assert_eq!(report["problems"][1]["column"], 16);
}

#[test]
fn clips_nodes_and_files_that_a_model_lacks_are_found() {
    let home = Home::with_game();
    let file = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": "hand"}],
        "animations": [{"name": "Walking", "channels": [], "samplers": []}],
        "images": [{"uri": "my%20skin.png"}, {"uri": "../lost.png"}],
    })
    .to_string();
    let length = |more: usize| ((file.len() + more) as u32).to_le_bytes();
    let binary =
        [b"glTF\x02\0\0\0", &length(20)[..], &length(0), b"JSON", file.as_bytes()].concat();
    home.write("game/art/knight.glb", &binary);
    home.write("game/art/my skin.png", "");
    home.write("game/short.glb", &binary[..30]);
    home.write("game/junk.gltf", "solid cube");
    home.write(
        "game/x.ron",
        r#"(models: {"knight": (gltf: (
            file: "art/knight.glb",
            clips: {"walk": "Walking", "run": "Walkin"},
            hide: ["hand", "cape"],
        )),
        "squire": (base: "knight", sockets: [(slot: Weapon, node: "hnd")]),
        "short": (gltf: (file: "short.glb")),
        "junk": (gltf: (file: "junk.gltf"))})"#,
    );
    home.finds(&[
        ("models", "x.ron:2", "needs lost.png"),
        ("models", "x.ron:3", "did you mean `Walking`?"),
        ("models", "x.ron:4", "unknown node `cape`"),
        ("models", "x.ron:6", "did you mean `hand`?"),
        ("models", "x.ron:7", "cut short"),
        ("models", "x.ron:8", "not valid glTF"),
    ]);
}

#[test]
fn a_model_that_a_client_would_refuse_is_found() {
    let home = Home::with_game();
    home.write("game/x.ron", r#"(models: {"odd": (gltf: (file: "odd.gltf"))})"#);
    home.write("game/skin.png", "");
    home.write("game/data.bin", "four");
    for (key, value, cause) in [
        ("extensionsRequired", json!(["KHR_draco_mesh_compression"]), "KHR_draco"),
        ("images", json!([{"uri": "skin%232.png"}]), "has a `#`"),
        ("images", json!([{"uri": "/skin.png"}]), "not a relative path"),
        ("images", json!([{"uri": "../../skin.png"}]), "needs ../../skin.png"),
        ("buffers", json!([{"uri": "data.bin", "byteLength": 5}]), "cut short"),
        ("nodes", json!([{"children": [0]}]), "nested past the limit"),
    ] {
        let mut file = json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]});
        file[key] = value;
        home.write("game/odd.gltf", file.to_string());
        home.finds(&[("models", "x.ron:1", cause)]);
    }
}

#[test]
fn a_reader_that_has_left_does_not_change_the_status() {
    let home = Home::with_game();
    for (folder, status) in [("game", 0), ("nowhere", 1)] {
        let closed = || std::io::pipe().unwrap().1;
        let mut command = home.command(&["check", folder]);
        let ended = command.stdout(closed()).stderr(closed()).status().unwrap();
        assert_eq!(ended.code(), Some(status));
    }
}

#[test]
fn calls_that_a_script_is_sure_to_fail_at_are_found() {
    let home = Home::with_game();
    home.write(
        "game/x.rhai",
        r#"fn on_interact(me, player) {
            player.GiveItem("coin", 1);
            print(player.helth());
            player.GiveItem("coins", twice([1, 2].len()));
            if player.name().to_upper().contains("A") && roll(1, 6) in 0..3 { Heal(player, 1); }
        }
        fn twice(number) { number * 2 }"#,
    );
    home.write("game/x.ron", r#"(props: {"x": (name: "X", use_verb: "Use", script: "x.rhai")})"#);
    home.finds(&[
        ("scripts", "x.rhai:2", "coin"),
        ("scripts", "x.rhai:3", "did you mean `health`?"),
    ]);
}

#[test]
fn slips_that_would_fail_silently_in_play_are_found() {
    let home = Home::with_game();
    home.write(
        "game/it.rhai",
        r#"fn onInteract(me, p) { p.Tell("Hi"); }
           fn on_hit(me, p) { p["t"] = timestamp(); }
           fn on_death(me, p) { p.Tell(p.name); me.count = 1; p.Tell(`${me.count}`); }
           fn on_spawn(me) { roll(6); me.Teleport(-900, 0, 0); }
           fn on_trigger(me) {}"#,
    );
    home.write("game/spare.rhai", "fn on_tick(me) {}");
    home.write(
        "game/x.ron",
        r#"(npcs: {"it": (name: "It", script: "it.rhai", combat: ())},
        props: {"ladder": (name: "Ladder", stairs: (verb: "Climb", to: Floors(1))),
            "hole": (name: "Hole", warp: (to: At(700, 700, 0)))},
        legends: {"x": (tiles: {'L': (spawn: "ladder")})}, maps: {"x": (origin: (1, 1), legend: "x", rows: ["L"], layer: 9)},
        items: {"scroll": (name: "Scroll", value: 100, consume: (verb: "Read", effects: [Teleport(500, 500, 0),
            RunScript("it.rhai"), SetFlag("has_read", true), Signal("bell")]))},
        shops: {"cart": (name: "Cart", currency: "coins", stock: [(item: "scroll", count: 5)], prices: (asks: 500, pays: 300)),
            "guild": (name: "Guild", currency: "coins", stock: [(item: "scroll", count: 0)], prices: (pays: 700))},
        triggers: {"ring": (on: Signal("belll"),
            when: [Flag("has_raed")], then: [])})"#,
    );
    home.finds(&[
        ("scripts", "it.rhai:1", "did you mean `on_interact`?"),
        ("scripts", "it.rhai:2", "use `now()` or `tick()`"),
        ("scripts", "it.rhai:3", "write `.name()`"),
        ("scripts", "it.rhai:4", "`roll` does not take 1 arguments"),
        ("passages", "it.rhai:4", "(-900, 0)"),
        ("scripts", "spare.rhai:1", "nothing uses this script"),
        ("scripts", "x.ron:1", "a `volume`"),
        ("passages", "x.ron:2", "(1, 1, 1)"),
        ("passages", "x.ron:3", "(700, 700)"),
        ("passages", "x.ron:5", "(500, 500)"),
        ("scripts", "x.ron:6", "no `on_run`"),
        ("shops", "x.ron:7", "`scroll` costs 50 at `cart` and sells for 70 at `guild`"),
        ("triggers", "x.ron:9", "did you mean `bell`?"),
        ("flags", "x.ron:10", "did you mean `has_read`?"),
    ]);
}

const ON_MAP: &str = r#"legends: {"x": (tiles: {'a': (spawn: "a"), 'b': (spawn: "b")})}, maps: {"x": (origin: (1, 1), legend: "x", rows: ["ab"], layer: 9)}"#;

#[test]
fn hooks_goals_and_names_that_can_never_come_about_are_found() {
    let home = Home::with_game();
    home.write(
        "game/a.rhai",
        r#"fn on_interact(me, p, verb) { greet(p); if verb == "use" { p.GiveItem("coin", roll(1, 5)); } }
           fn greet(who) { who.Tell(who.name); }
           fn on_death(me, p) { p.health = 5; }
           fn on_spawn(me) { me.act("tiles.wlak", [1, 2]); }"#,
    );
    home.write(
        "game/x.ron",
        format!(
            r#"(props: {{"a": (name: "A", script: "a.rhai"),
            "b": (name: "B", volume: (enter: [SetFlag("met", false)]))}},
            trees: {{"t": (root: While([InState("angy"), Flag("met")],
                Goto(900, 900)))}},
            dialogues: {{"d": (start: [(node: "met")], nodes: {{
                "met": (says: "Hi {{nmae}}")}})}},
            regions: {{"far": (name: "Far", from: (900, 900), to: (905, 905))}},
            triggers: {{"kill": (on: Kill("b"), then: []),
                "use": (on: Interact("b"), then: []),
                "enter": (on: Enter("far"), then: [])}}, {ON_MAP})"#
        ),
    );
    home.finds(&[
        ("scripts", "a.rhai:1", "unknown verb `use`"),
        ("scripts", "a.rhai:1", "unknown item `coin`"),
        ("scripts", "a.rhai:2", "write `.name()`"),
        ("scripts", "a.rhai:3", "does not change the health"),
        ("scripts", "a.rhai:4", "did you mean `tiles.walk`?"),
        ("scripts", "x.ron:1", "`on_death` of a.rhai is never called"),
        ("scripts", "x.ron:1", "a `use_verb`"),
        ("volumes", "x.ron:2", "`blocks: Nothing`"),
        ("behaviors", "x.ron:3", "no machine has the state `angy`"),
        ("flags", "x.ron:3", "nothing sets the flag `met`"),
        ("behaviors", "x.ron:4", "nobody can stand"),
        ("dialogues", "x.ron:5", "nobody speaks"),
        ("dialogues", "x.ron:6", "`{nmae}` is not filled in"),
        ("triggers", "x.ron:8", "cannot be attacked"),
        ("triggers", "x.ron:9", "nothing can be done to `b`"),
        ("triggers", "x.ron:10", "nobody can stand in the region"),
    ]);
}

#[test]
fn a_sound_script_raises_no_alarm() {
    let home = Home::with_game();
    home.write(
        "game/a.rhai",
        r#"fn far(p) { p.x > PI() }
           fn hit(n) { n * 2 }
           fn on_spawn(me) { for p in [#{x: 1}] { me.Say(`${p.x} ${me.floor} ${[1].map(hit)}`); } }
           fn on_interact(me, p) { p.met = far(#{x: p.x()}); p["seen"] = true; }"#,
    );
    home.write(
        "game/x.ron",
        format!(
            r#"(props: {{"a": (name: "A", use_verb: "Use", script: "a.rhai", data: {{"floor": Int(3)}}), "b": (name: "B")}},
            triggers: {{"t": (on: Interact("a"), when: [Flag("met"), Flag("seen")], then: [])}}, {ON_MAP})"#
        ),
    );
    home.finds(&[]);
}

#[test]
fn a_long_chain_of_quests_is_followed_from_either_end() {
    for step in [-1, 1] {
        let (home, mut quests, mut triggers) = (Home::with_game(), String::new(), String::new());
        for number in 0..1_000 {
            let other = Some(number + step).filter(|it| (0..1_000).contains(it));
            let needs =
                other.map(|it| format!(r#"QuestIs("q{it}", Completed)"#)).unwrap_or_default();
            quests += &format!(
                r#""q{number}": (name: "Q", summary: "S", requires: [{needs}], stages: [(journal: "J", goals: [(text: "T", on: Die)])]),"#
            );
            triggers += &format!(r#""t{number}": (on: Die, then: [StartQuest("q{number}")]),"#);
        }
        home.write("game/x.ron", format!("(quests: {{{quests}}}, triggers: {{{triggers}}})"));
        home.finds(&[]);
    }
}
