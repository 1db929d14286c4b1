//! Stored state stays with the thing, the stage or the skill that it belongs to when content is edited.

use super::*;

const JAR: &str =
    r#""jar": (name: "Jar", examine: "A jra.", data: {"times": Int(0), "size": Int(1)})"#;

fn yard(props: &str, origin: i32, row: &str) -> String {
    let nest = if props.contains("nest") { r#"'n': (spawn: "nest"),"# } else { "" };
    format!(
        r#"(props: {{{props}}},
            legends: {{"yard": (tiles: {{'j': (spawn: "jar"), {nest} '.': (ground: "grass")}})}},
            maps: {{"yard": (origin: ({origin}, 3), legend: "yard", rows: ["{row}"])}})"#
    )
}

/// The x of each jar, from the west, with its value under `key`.
fn jars(game: &mut TestGame, key: &str) -> Vec<(i32, i64)> {
    let mut jars = game.server_mut().query_filtered::<(&Position, &KeyValues), With<Prop>>();
    let value =
        |values: &KeyValues| if let Some(&DataValue::Int(it)) = values.get(key) { it } else { -1 };
    let mut found: Vec<_> =
        jars.iter(game.server()).map(|(at, values)| (at.x, value(values))).collect();
    found.sort_unstable();
    found
}

/// Has the jars count 1, 2 and so on, from the west.
fn fill_jars(game: &mut TestGame) {
    let mut jars = game.server_mut().query_filtered::<(&Position, &mut KeyValues), With<Prop>>();
    let mut jars: Vec<_> = jars.iter_mut(game.server_mut()).collect();
    jars.sort_by_key(|it| (it.0.x, it.0.z));
    for (times, (_, mut values)) in (1..).zip(jars) {
        values.insert("times".to_owned(), DataValue::Int(times));
    }
}

#[test]
fn data_follows_its_blueprint_only_where_the_entity_has_not_changed_it() {
    let (mut game, _) = TestGame::start(&yard(JAR, 0, "j"));
    fill_jars(&mut game);
    for (old, new, size) in
        [("jra", "jar", 1), ("Int(1)", "Int(5)", 5), ("Int(0)", "Int(1)", 1), ("", "", 1)]
    {
        game.reload(&yard(&JAR.replacen(old, new, 1), 0, "j"));
        assert_eq!(
            (jars(&mut game, "times"), jars(&mut game, "size")),
            (vec![(0, 1)], vec![(0, size)]),
            "{new}"
        );
    }
}

#[test]
fn an_edit_neither_heals_a_mob_nor_shuts_a_door() {
    let things = |examine: &str, health: u32| {
        format!(
            r#"(mobs: {{"imp": (name: "Imp", examine: "{examine}", combat: (health: {health}))}},
                props: {{"gate": (name: "Gate", door: (shuts_after: {health}))}})"#
        )
    };
    let (mut game, _) = TestGame::start(&things("An ipm.", 10));
    let (imp, gate) = (game.spawn("imp", tile(9, 9)), game.spawn("gate", tile(5, 5)));
    game.entity(imp).get_mut::<Health>().unwrap().current = 7;
    game.entity(gate).insert(Door::new(true));
    for (health, left) in [(10, 7), (20, 17), (10, 7)] {
        game.reload(&things("An imp.", health));
        assert_eq!(
            game.on_server::<Health>(imp).map(|it| (it.current, it.max)),
            Some((left, health))
        );
        assert_eq!(game.on_server(gate), Some(&Door::new(true)));
    }
}

#[test]
fn things_take_their_values_along_when_they_or_their_map_are_moved() {
    let (mut game, ada) = TestGame::start(&yard(JAR, 0, "jj..j"));
    fill_jars(&mut game);
    for (origin, row, places) in
        [(0, "jj.j.", [0, 1, 3]), (1, "jj.j.", [1, 2, 4]), (0, "jj..j", [0, 1, 4])]
    {
        game.reload(&yard(JAR, origin, row));
        assert_eq!(
            jars(&mut game, "times"),
            [(places[0], 1), (places[1], 2), (places[2], 3)],
            "{row}"
        );
        let mut seen: Vec<_> =
            game.in_view::<Prop>(ada).iter().map(|it| it.get::<Position>().unwrap().x).collect();
        seen.sort_unstable();
        assert_eq!(seen, places);
        let is_blocked = |x| !game.client(ada).resource::<Collision>().is_walkable(tile(x, 3));
        assert_eq!((0..6).filter(|&x| is_blocked(x)).collect::<Vec<_>>(), places);
    }
}

#[test]
fn things_keep_their_values_when_a_column_is_put_in_or_they_are_cut_and_pasted() {
    let (mut game, _) = TestGame::start(&yard(JAR, 0, "jjj"));
    fill_jars(&mut game);
    for (row, due) in [
        (".jjj", &[(1, 1), (2, 2), (3, 3)][..]),
        (".j.jj", &[(1, 1), (3, 2), (4, 3)]),
        ("...jj", &[(3, 2), (4, 3)]),
        ("..jjj", &[(2, 1), (3, 2), (4, 3)]),
    ] {
        game.reload(&yard(JAR, 0, row));
        assert_eq!(jars(&mut game, "times"), due, "{row}");
    }
}

#[test]
fn a_rename_that_is_listed_late_brings_the_old_things_back() {
    let (mut game, ada) = TestGame::start(&yard(JAR, 0, "j.j"));
    game.character(ada).insert(Operator);
    fill_jars(&mut game);
    let renamed = yard(JAR, 0, "j.j").replace(r#""jar""#, r#""pot""#);
    game.reload(&renamed);
    let report = "No longer defined: blueprint `jar`. What is stored of them is kept for when they are back.";
    assert_eq!((jars(&mut game, "times"), game.times_told(ada, report)), (vec![(0, 0), (2, 0)], 1));
    game.reload(&renamed.replacen(
        '(',
        r#"(settings: (renames: {"blueprint": {"jar": "pot"}}),"#,
        1,
    ));
    assert_eq!(jars(&mut game, "times"), [(0, 1), (2, 2)]);
}

#[test]
fn an_id_that_was_renamed_away_cannot_be_given_to_something_else() {
    let save = Save::new();
    stop(save.run(&field_game(r#"(items: {"ruby": (name: "Ruby")})"#)));
    let renamed =
        r#"(items: {"glass": (name: "Ruby")}, settings: (renames: {"item": {"ruby": "glass"}}))"#;
    stop(save.run(&field_game(renamed)));
    let reused = field_game(r#"(items: {"glass": (name: "Glass"), "ruby": (name: "Real ruby")})"#);
    let refusal = save.try_run(&reused, "main").err().expect("it is refused");
    assert!(refusal.contains("`ruby` was renamed to `glass`"), "{refusal}");
}

#[test]
fn an_edit_of_the_map_does_not_bring_a_slain_mob_back_early() {
    let lair = |row: &str| {
        yard("", 3, row)
            .replace(r#"spawn: "jar""#, r#"spawn: "boss""#)
            .replace("props: {}", r#"mobs: {"boss": (name: "Boss", combat: (respawn: 30))}"#)
    };
    let (mut game, ada) = TestGame::start(&lair("j.."));
    let boss = game.nearest(ada, "boss").unwrap();
    game.entity(boss).get_mut::<Health>().unwrap().current = 0;
    game.until(10, |game| game.nearest(ada, "boss").is_none());
    for row in ["...", "j..", "..j"] {
        game.reload(&lair(row));
        assert_eq!(game.nearest(ada, "boss"), None, "{row}");
    }
    game.until(30, |game| game.nearest(ada, "boss").is_some());
}

#[test]
fn a_machine_and_a_cooldown_do_not_start_again_for_an_edit() {
    let minds = |done: &str, before: &str| {
        format!(
            r#"(props: {{"prize": (name: "Prize", blocks: Nothing)}},
                machines: {{"m": (start: "new", states: {{"new": (enter: [Spawn("prize")], next: [(to: "{done}")]), "{done}": ()}})}},
                trees: {{"t": (root: All([{before} Cooldown(999, Do([Spawn("prize")]))]))}},
                npcs: {{"giver": (name: "Giver", machine: "m"), "caster": (name: "Caster", tree: "t")}})"#
        )
    };
    let (mut game, ada) = TestGame::start(&minds("don", ""));
    game.spawn("giver", tile(3, 3));
    game.spawn("caster", tile(-3, 3));
    for (done, before) in [("don", ""), ("done", "Cooldown(5, Wait(1)),"), ("don", "")] {
        game.reload(&minds(done, before));
        game.ticks(4);
        let is_prize =
            |it: &&EntityRef| it.get::<FromBlueprint>().is_some_and(|it| it.0 == game.id("prize"));
        assert_eq!(game.in_view::<Prop>(ada).iter().filter(is_prize).count(), 2, "{done}");
    }
}

#[test]
fn a_timer_that_runs_out_while_its_trigger_is_gone_fires_it_when_it_is_back() {
    let pay = r#"(triggers: {"start": (on: Join, then: [StartTimer("pay", 5)]),
        "pay": (on: Timer("pay"), then: [GiveItem(item: "coins", count: 100)])})"#;
    let (mut game, ada) = TestGame::start(pay);
    game.tick();
    for (ron, coins) in [("()", 0), (pay, 100), (pay, 100)] {
        game.reload(ron);
        game.ticks(10);
        assert_eq!(game.carried(ada, "coins"), coins);
    }
}

#[test]
fn what_happens_to_a_player_as_they_leave_is_carried_over() {
    let save = Save::new();
    let content = field(
        r#"(props: {"plate": (name: "Plate", blocks: Nothing, volume: (leave: [Signal("left")]))},
            triggers: {"pay": (on: Signal("left"), then: [GiveItem(item: "coins")])})"#,
    );
    let mut game =
        save.run(&Game::new(move |app| _ = app.add_plugins(GamePlugins::new(content.clone()))));
    let ada = game.join("Ada");
    let here = game.at(ada);
    game.spawn("plate", here);
    game.ticks(2);
    game.log_out(ada);
    let ada = game.join("Ada");
    game.ticks(2);
    assert_eq!(game.carried(ada, "coins"), 1);
}

#[test]
fn things_that_are_gone_are_reported_and_come_back_after_a_restart() {
    let save = Save::new();
    let mut game = save.run(&field_game(&yard(JAR, 0, "j.j")));
    let ada = game.join("Ada");
    game.character(ada).insert(Operator);
    fill_jars(&mut game);
    game.reload("()");
    assert_eq!(
        (
            jars(&mut game, "times"),
            game.times_told(
                ada,
                "No longer placed: 2 of `jar`. Their state is kept for when they are back."
            )
        ),
        (vec![], 1)
    );
    stop(game);

    let mut game = save.run(&field_game(&yard(&JAR.replace("Int(1)", "Int(9)"), 0, "j.j")));
    assert_eq!(
        (jars(&mut game, "times"), jars(&mut game, "size")),
        (vec![(0, 1), (2, 2)], vec![(0, 9), (2, 9)])
    );
}

#[test]
fn what_a_spawner_made_keeps_its_values_when_the_spawner_is_edited_moved_or_gone() {
    let nest = |count: u8| {
        format!(
            r#"{JAR}, "nest": (name: "Nest", spawner: (spawn: "jar", count: {count}, radius: 2))"#
        )
    };
    let (mut game, _) = TestGame::start(&yard(&nest(2), 8, "n"));
    game.tick();
    fill_jars(&mut game);
    for (count, row, due) in
        [(3, "n", &[0, 1, 2][..]), (2, "......n", &[1, 2]), (2, ".", &[]), (2, "n", &[1, 2])]
    {
        game.reload(&yard(&nest(count), 8, row));
        game.tick();
        let mut values: Vec<_> = jars(&mut game, "times").iter().map(|it| it.1).collect();
        values.sort_unstable();
        assert_eq!(values, due, "{count} at {row}");
    }
}

const PAID: &str = r#"(journal: "Bring a gem.", goals: [(text: "Gem", when: [HasItem(item: "gem")])], then: [GiveItem(item: "coins", count: 1000)])"#;
const HUNT: &str = r#"(journal: "Hunt.", goals: [(text: "Ring", on: Signal("ring"), count: 3), (text: "Knock", on: Signal("knock"), count: 3)])"#;
const ASK: &str = r#"(journal: "Ask.", goals: [(text: "Ask", on: Signal("ask"))])"#;

fn errand(stages: &[&str]) -> String {
    format!(
        r#"(quests: {{"errand": (name: "Errand", summary: "An errand.", stages: [{}])}},
            triggers: {{"errand": (on: Join, once: true, then: [StartQuest("errand")])}})"#,
        stages.join(", ")
    )
}

fn signal(game: &mut TestGame, client: TestClient, name: &str) {
    let id = game.id_of(client);
    game.server_mut().resource_mut::<Happenings>().report(id, Happening::Signal(name.to_owned()));
    game.ticks(3);
}

/// The journal's entry, and the counts of the first two goals.
fn standing(game: &TestGame, client: TestClient) -> (String, [u32; 2]) {
    let (journal, quest) = (game.seen::<Journal>(client), game.id("errand"));
    let stage = journal.stage(quest, game.server().resource()).unwrap();
    (stage.journal.clone(), [0, 1].map(|goal| journal.progress(quest).unwrap().count(goal)))
}

#[test]
fn a_player_keeps_their_stage_and_counts_however_the_stages_are_edited() {
    let (mut game, ada) = TestGame::start(&errand(&[PAID, HUNT]));
    game.give(ada, "gem", 1);
    game.ticks(3);
    signal(&mut game, ada, "ring");
    let swapped = r#"(journal: "Go hunting.", goals: [(text: "Knock", on: Signal("knock"), count: 3), (text: "Ring it", on: Signal("ring"), count: 3)])"#;
    let rewritten =
        r#"(journal: "Other.", goals: [(text: "Other", on: Signal("other"), count: 3)])"#;
    for (stages, entry, counts) in [
        (&[ASK, PAID, HUNT][..], "Hunt.", [1, 0]),
        (&[HUNT, PAID], "Hunt.", [1, 0]),
        (&[PAID, swapped], "Go hunting.", [0, 1]),
        (&[PAID, rewritten], "Other.", [0, 0]),
        (&[PAID, HUNT], "Hunt.", [1, 0]),
    ] {
        game.reload(&errand(stages));
        game.ticks(3);
        assert_eq!(
            (standing(&game, ada), game.carried(ada, "coins")),
            ((entry.to_owned(), counts), 1_000)
        );
    }

    game.reload(&errand(&[HUNT, PAID]));
    ["ring", "ring", "knock", "knock", "knock"]
        .into_iter()
        .for_each(|name| signal(&mut game, ada, name));
    assert_eq!(
        (game.quest(ada, "errand"), game.carried(ada, "coins")),
        (QuestStatus::Completed, 1_000)
    );
}

#[test]
fn an_edit_alone_finishes_nothing_until_it_has_stood_for_a_while() {
    let lowered = HUNT.replace("count: 3", "count: 1");
    let (mut game, ada) = TestGame::start(&errand(&[ASK, HUNT]));
    game.tick();
    ["ask", "ring", "ring", "knock"].into_iter().for_each(|name| signal(&mut game, ada, name));
    for stages in [&[ASK][..], &[ASK, &lowered]] {
        game.reload(&errand(stages));
        game.ticks(20);
        game.reload(&errand(&[ASK, HUNT]));
        assert_eq!(standing(&game, ada), ("Hunt.".to_owned(), [2, 1]));
    }
    game.reload(&errand(&[ASK]));
    game.until(510, |game| game.quest(ada, "errand") == QuestStatus::Completed);
}

#[test]
fn a_stage_whose_id_is_mended_is_not_paid_again() {
    let named = |id: &str| errand(&[&PAID.replacen('(', &format!("(id: {id:?}, "), 1), HUNT]);
    let (mut game, ada) = TestGame::start(&named("gme"));
    game.give(ada, "gem", 1);
    game.ticks(3);
    game.reload(&named("gem").replace(HUNT, "").replace("stages", r#"hand_in: "Report.", stages"#));
    game.ticks(510);
    assert_eq!(
        (game.quest(ada, "errand"), game.carried(ada, "coins")),
        (QuestStatus::Ready, 1_000)
    );
}

#[test]
fn a_journal_of_format_1_is_read_against_the_quest_as_the_world_first_had_it() {
    let save = Save::new();
    let mut game = save.run(&field_game(&errand(&[PAID, HUNT])));
    let ada = game.join("Ada");
    game.give(ada, "gem", 1);
    game.ticks(3);
    game.log_out(ada);
    stop(game);
    let old = r#"(quests:{"errand":(stage:1,counts:{1:2},completed:false)},tracked:None)"#;
    save.sql().execute("UPDATE state SET data = ?1 WHERE key = 'story.journal'", [old]).unwrap();

    let mut game = save.run(&field_game(&errand(&[ASK, PAID, HUNT])));
    let ada = game.join("Ada");
    game.ticks(3);
    assert_eq!(
        (standing(&game, ada), game.carried(ada, "coins")),
        (("Hunt.".to_owned(), [0, 2]), 1_000)
    );
}

const YEWS: &str = r#"(skills: {"yews": (name: "Yews")},
    triggers: {"gift": (on: Join, once: true, then: [GiveXp("foraging", 1000), GiveXp("yews", 100)])})"#;
const MERGED: &str = r#"(settings: (renames: {"skill": {"yews": "foraging"}}))"#;

#[test]
fn a_skill_that_is_renamed_onto_another_adds_its_experience() {
    let (mut game, ada) = TestGame::start(YEWS);
    game.tick();
    game.reload(MERGED);
    assert_eq!(game.xp(ada, "foraging"), Xp::whole(1_100));

    let save = Save::new();
    let mut game = save.run(&field_game(YEWS));
    let ada = game.join("Ada");
    game.tick();
    game.log_out(ada);
    stop(game);
    for _ in 0..2 {
        let mut game = save.run(&field_game(MERGED));
        let ada = game.join("Ada");
        assert_eq!(
            (game.xp(ada, "foraging"), game.level(ada, "foraging").base),
            (Xp::whole(1_100), 9)
        );
        stop(game);
    }
}

#[derive(Component, Serialize, Deserialize)]
struct Tally(std::collections::BTreeMap<Id<Skill>, u32>);

#[test]
fn a_plugins_entries_are_both_kept_when_one_is_renamed_onto_the_other() {
    let game_of = |ron: &'static str| {
        Game::new(move |app| {
            _ = app.add_plugins(rules(field(ron))).declare_state::<Tally>("test.tally")
        })
    };
    let save = Save::new();
    let mut game = save.run(&game_of(YEWS));
    let (ada, tally) =
        (game.join("Ada"), Tally([(game.id("foraging"), 1), (game.id("yews"), 2)].into()));
    game.character(ada).insert(tally);
    stop(game);

    let mut game = save.run(&game_of(MERGED));
    let ada = game.join("Ada");
    let (content, foraging) = (game.server().resource::<Content>().clone(), game.id("foraging"));
    let character = game.character(ada);
    let entries = character
        .get::<Tally>()
        .unwrap()
        .0
        .iter()
        .map(|(&id, &count)| (content.renamed(id), count));
    assert_eq!(entries.collect::<Vec<_>>(), [(None, 1), (Some(foraging), 2)]);
}

#[test]
fn mending_a_typo_refills_neither_a_shop_nor_a_resource() {
    let stall = |name: &str| {
        format!(
            r#"(props: {{"cart": (name: "Cart", shop: "cart")}},
                shops: {{"cart": (name: "{name}", currency: "coins", restock: 9000, stock: [(item: "gem", count: 1)])}},
                resources: {{"vein": (name: "Vein", gather: (verb: "{name}", skill: "foraging",
                    yields: [(item: "pebble", xp: 1, chance: (255, 255))], depletes: (respawn: (9000, 9000))))}})"#
        )
    };
    let (mut game, ada) = TestGame::start(&stall("Mien"));
    let (keeper, vein) = (game.spawn("cart", tile(0, 1)), game.spawn("vein", tile(1, 0)));
    game.interact(ada, "skills.gather", vein);
    game.until(20, |game| game.on_server::<Depleted>(vein).is_some());
    game.give(ada, "coins", 9_000);
    game.open::<ShopScreen>(ada, "items.open_shop", keeper);
    game.send(ada, ShopAction::Buy(game.id("gem"), 1));

    game.reload(&stall("Mine"));
    assert_eq!(game.seen::<ShopScreen>(ada).stock, [game.stack("gem", 0)]);
    assert!(game.on_server::<Depleted>(vein).is_some());
}

#[test]
fn a_renamed_item_that_is_gone_for_a_while_comes_back_to_everyone_at_once() {
    let save = Save::new();
    let mut game = save.run(&field_game(r#"(items: {"ruby": (name: "Ruby")})"#));
    let [ada, bob] = ["Ada", "Bob"].map(|name| game.join(name));
    [ada, bob].into_iter().for_each(|it| game.give(it, "ruby", 1));
    game.log_out(bob);
    let renamed =
        r#"(items: {"glass": (name: "Ruby")}, settings: (renames: {"item": {"ruby": "glass"}}))"#;
    game.reload(renamed);
    game.reload("()");
    let bob = game.join("Bob");
    game.reload(renamed);
    game.tick();
    assert_eq!([ada, bob].map(|it| game.carried(it, "glass")), [1, 1]);
}
