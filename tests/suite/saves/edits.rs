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
                "Things that are no longer placed: 2. Their state is kept for when they are back."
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
        (&[PAID, rewritten], "Other.", [1, 0]),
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
fn a_journal_of_format_1_is_read_against_the_quest_as_the_world_first_had_it() {
    let save = Save::new();
    let mut game = save.run(&field_game(&errand(&[PAID, HUNT])));
    let ada = game.join("Ada");
    game.give(ada, "gem", 1);
    game.ticks(3);
    log_out(&mut game, ada);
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
    log_out(&mut game, ada);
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
