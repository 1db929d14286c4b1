//! A damaged save or export is refused, or plays. It never panics.

use super::{
    format_1::{fixture, village},
    *,
};
use crate::support::fuzz::{Rounds, garble};
use tickrealm::core::wire::CharacterStore;

fn export_of_the_fixture() -> String {
    let folder = TempDir::new().unwrap();
    std::fs::copy(fixture("save.db"), folder.path().join("save.db")).unwrap();
    Save::within(folder).store.export("main", None).unwrap()
}

/// Imports `export`, and has its characters play for a moment.
fn play(export: &str, hello: &[u8]) -> Result<(), String> {
    let mut store = Store::create(&Database::in_memory()).unwrap();
    store.import(export, "main").map_err(|error| error.to_string())?;
    let accounts = ["Ada", "Bob"].map(|name| Account::named(name).unwrap());
    let launched = Harness::saved(&village(), store, &LeaseRequest::new("main"));
    let mut game = launched.map_err(|error| error.to_string())?;
    // A login would only say that the character cannot be loaded.
    let store = *game.server().resource::<CharacterStore>();
    accounts.iter().for_each(|it| (store.load)(game.server_mut(), it.id));
    Saves::flush(game.server_mut()).map_err(|error| error.to_string())?;
    for (_, loaded) in (store.take_loaded)(game.server_mut()) {
        assert!(!loaded.is_err_and(|error| format!("{error:?}").contains("panicked")));
    }
    let links = accounts.map(|account| {
        let (near, far) = Link::pair();
        ConnectedAccounts::admit(game.server_mut(), far, account);
        near.send(hello.to_vec()).map(|()| near).unwrap()
    });
    game.ticks(8);
    let outcome = links.iter().try_for_each(|it| it.send(Vec::new())).map_err(|it| it.reason);
    drop(links);
    game.ticks(2);
    Saves::finish(game.server_mut()).map_err(|error| error.to_string()).and(outcome)
}

fn hello() -> Vec<u8> {
    let ((near, far), mut client) = (Link::pair(), village().headless_app(Role::Client).unwrap());
    client.insert_resource(ServerLink::new(near)).update();
    far.receive().unwrap().unwrap()
}

#[test]
fn fuzz_a_damaged_save_is_refused_or_plays() {
    let (export, hello) = (export_of_the_fixture(), hello());
    assert_eq!(play(&export, &hello), Ok(()));
    let (lines, mut outcomes): (Vec<_>, _) = (export.lines().collect(), [0; 2]);
    // A row is one line: a key, a version and data. Those that hold more are picked more often.
    let weight = |line: &str| 1 + line.matches(',').count().min(12) * 3;
    let odds: Vec<_> = (0..lines.len()).flat_map(|at| vec![at; weight(lines[at])]).collect();
    for mut dice in Rounds::at_least(100) {
        let (at, other) = (*dice.pick(&odds).unwrap(), dice.pick(&lines).unwrap());
        let data_at = lines[at].find(", ").filter(|_| dice.chance(9, 10)).map_or(0, |it| it + 2);
        let (head, data) = lines[at].split_at(data_at);
        let damaged = format!("{head}{}", String::from_utf8_lossy(&garble(data, other, &mut dice)));
        let text = [&lines[..at], &[&damaged], &lines[at + 1..]].concat().join("\n");
        let outcome = std::panic::catch_unwind(|| play(&text, &hello));
        outcomes[usize::from(outcome.unwrap_or_else(|_| panic!("with {damaged}")).is_err())] += 1;
    }
    assert!(outcomes.iter().all(|&it| it >= 4), "played and refused: {outcomes:?}");
}

#[test]
fn numbers_that_no_game_would_save_play_or_are_refused() {
    let (export, hello) = (export_of_the_fixture(), hello());
    let with = |good: &str, bad: &str| {
        assert!(export.contains(good));
        play(&export.replace(good, bad), &hello)
    };
    assert_eq!(with("base:1,", "base:4294967295,"), Ok(()));
    assert_eq!(with("max:9000", "max:4294967295"), Ok(()));
    assert_eq!(with(r#""sword",count:1"#, r#""sword",count:0"#), Ok(()));

    let tick = export.lines().find(|it| it.contains("core.tick")).unwrap();
    let refusal = with(tick, r#""core.tick": (1, 18446744073709551615),"#).unwrap_err();
    assert!(refusal.contains("no world can have run to tick"), "{refusal}");
}

const ERRANDS: &str = r#"(
    skills: {"luck": (name: "Luck"), "lore": (name: "Lore")},
    items: {"tonic": (name: "Tonic", consume: (verb: "Drink", heals: 1, effects: [Boost(skill: "luck", percent: 200)]))},
    resources: {"vine": (name: "Vine", gather: (
        verb: "Pick", skill: "foraging", period: 40, yields: [(item: "berry", xp: 10, chance: (256, 256))],
        depletes: (after: 5, respawn: (90, 90)),
    ))},
    npcs: {"baker": (name: "Baker", dialogue: "baker")},
    dialogues: {"baker": (start: [(node: "hello")], nodes: {"hello": (says: "Hello.")})},
    quests: {"chores": (name: "Chores", summary: "Help out.", hand_in: "Report.", stages: [(journal: "Work.", goals: [
        (text: "Pick berries", on: Gather("berry"), count: 2), (text: "Find gems", on: Gather("gem"), count: 2),
    ])])},
)"#;

/// On each line, a key that picks an entity, and the key and data of a row to give it.
const EXTREMES: &str = r#"
    core.tick items.ledger {"tonic":{"test":(created:U64,destroyed:0),"consumed":(created:0,destroyed:U64)}}
    core.player core.levels {"hitpoints":(base:10,current:10),"luck":(base:U32,current:1),"lore":(base:1,current:U32)}
    core.player combat.state (next_attack:U64,hits:[],claim:None,damage_by:{},hurt_on:Some(U64))
    core.player combat.lingering (centres:((0,0,0),(0,0,0)),since:U64)
    core.player combat.regeneration (ticks:1)
    core.player combat.drained U32
    core.player story.journal (quests:{"chores":(stage:0,counts:{0:U32},completed:false)},tracked:None)
    core.player story.lines_heard U64
    core.player tiles.movement (route:[],plan:None,reach:Beside(closed:0),acted_on:U64,moved_on:0)
    core.resource_node skills.wear (ticks:U32,worked_on:SOON)
    core.mob tiles.home (8,8,0)
    core.mob tiles.strayed U32
"#;

#[test]
fn counters_that_are_saved_at_their_limits_do_not_overflow() {
    let (save, rules) = (Save::new(), field_game(ERRANDS));
    let mut game = save.run(&rules);
    let ada = game.join("Ada");
    let [vine, baker, rat] = [("vine", 1, 0), ("baker", -1, 0), ("rat", 3, 3)]
        .map(|(blueprint, x, z)| game.spawn(blueprint, tile(x, z)));
    game.log_out(ada);
    let rows = EXTREMES
        .replace("U64", &u64::MAX.to_string())
        .replace("U32", &u32::MAX.to_string())
        .replace("SOON", &game.now().after(20).to_string());
    stop(game);
    for row in rows.trim().lines() {
        let put = "INSERT OR REPLACE INTO state (realm, keeper, entity, key, version, data)
            SELECT realm, keeper, entity, ?2, 1, ?3 FROM state WHERE key = ?1";
        let words = rusqlite::params_from_iter(row.split_whitespace());
        assert_eq!(save.sql().execute(put, words).unwrap(), 1, "{row}");
    }

    let mut game = save.run(&rules);
    let ada = game.join("Ada");
    let lost = game.spawn("dummy", tile(0, -6));
    game.interact(ada, ATTACK, lost);
    game.entity(lost).retire();
    game.tick();
    game.walk(ada, tile(0, 0));
    game.interact(ada, GATHER, vine);
    game.until(60, |game| game.carried(ada, "berry") == 1);
    game.talk(ada, baker, &[]);
    game.give(ada, "tonic", 1);
    game.use_item(ada, "combat.consume", "tonic");
    game.train_to(ada, "lore", 2);
    game.send(ada, SetPrayer(game.id("ward"), true));
    game.spawn("ogre", tile(0, 1));
    game.ticks(3);

    assert_eq!(game.seen::<Journal>(ada).progress(game.id("chores")).unwrap().count(0), 2);
    assert!(game.level(ada, "luck").current > 1 << 30 && game.level(ada, "lore").current > 1 << 30);
    assert_eq!(game.times_told(ada, "You have run out of prayer points."), 1);
    assert_eq!((game.tile_of(rat), audit(game.server())), (tile(8, 8), vec![]));
    stop(game);
}
