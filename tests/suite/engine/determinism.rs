//! A world's state follows from its content, its seed and the actions taken.

use crate::support::*;

const BUSTLE: &str = r#"(
    mobs: {"hornet": (name: "Hornet", wander: (), loot: "rat", combat: (health: 3, max_hit: 1, respawn: 5, aggression: ()))},
    props: {"nest": (name: "Nest", spawner: (spawn: "hornet", count: 4, radius: 4))},
    npcs: {"keeper": (name: "Keeper", machine: "keeper", script: "keeper.rhai")},
    machines: {"keeper": (start: "resting", states: {
        "resting": (next: [(after: 7, to: "working")]),
        "working": (enter: [SetFlag("worked", true)], tree: "round", next: [(after: 20, to: "resting")]),
    })},
    trees: {"round": (root: Sequence([OneIn(2), GotoFromHome(3, 2), Wait(2), GotoFromHome(0, 0)]))},
)"#;
const KEEPER: &str = r#"fn on_tick(me) {
    me["sum"] = (me["sum"] ?? 0) + roll(1, 1000);
    if me.x() != -9 { me["strayed"] = true; }
    if roll(1, 20) == 1 { me.Spawn("rat", 10); }
}"#;

fn bustle() -> ContentSource {
    field(BUSTLE).with_file("keeper.rhai", KEEPER)
}

fn in_the_usual_order(seed: u64) -> Harness {
    Harness::new(move |app| {
        app.add_plugins(rules(bustle()).set(CorePlugin::default().with_seed(seed)));
    })
}

/// Two players forage and fight among hornets for 120 ticks, while a keeper runs a machine, a tree and a script.
fn hash_of(harness: Harness, ticks_in_a_frame: u32) -> u64 {
    let mut game = TestGame(harness);
    let (ada, bob) = (game.join("Ada"), game.join("Bob"));
    let (bush, rat) = (game.spawn("bush", tile(-6, 0)), game.spawn("rat", tile(2, 5)));
    game.spawn("nest", tile(5, 5));
    let keeper = game.spawn("keeper", tile(-9, -9));

    game.act(ada, Interact::new(GATHER, bush));
    game.act(bob, Interact::new(ATTACK, rat));
    for _ in 0..120 / ticks_in_a_frame {
        game.ticks_in_one_frame(ticks_in_a_frame);
    }
    assert!(game.carried(ada, "berry") > 0 && game.xp(bob, "attack") > Xp::default());
    let kept = game.on_server::<KeyValues>(keeper).unwrap();
    assert_eq!(kept.keys().collect::<Vec<_>>(), ["strayed", "sum", "worked"]);
    state_hash(game.server())
}

#[test]
fn the_order_of_plugins_changes_nothing() {
    let backwards = Harness::new(|app| {
        app.add_plugins((
            OnlinePlugin,
            ArtPlugin,
            BehaviorPlugin,
            StoryPlugin,
            CombatPlugin,
            SkillsPlugin,
        ))
        .add_plugins((ItemsPlugin, TilesPlugin, NetPlugin, ContentPlugin::new(bustle())))
        .add_plugins((RealmPlugin, InstancesPlugin, CorePlugin::default().with_seed(7)));
    });
    assert_eq!(hash_of(backwards, 1), hash_of(in_the_usual_order(7), 1));
}

#[test]
fn several_ticks_in_one_frame_change_nothing() {
    assert_eq!(hash_of(in_the_usual_order(7), 5), hash_of(in_the_usual_order(7), 1));
}

#[test]
fn another_seed_gives_another_world() {
    assert_ne!(hash_of(in_the_usual_order(7), 5), hash_of(in_the_usual_order(8), 5));
}

#[test]
fn a_component_is_hashed_as_a_map_sorted_by_id_whatever_the_order_of_spawning() {
    #[derive(Component, serde::Serialize, serde::Deserialize)]
    struct Motto(String);

    let mut app = App::new();
    app.insert_resource(Role::Server).add_plugins(tickrealm_core::CorePlugin::default());
    // Without core's own state, the hash covers this component alone.
    app.world_mut().remove_resource::<tickrealm_core::wire::DeclaredState>();
    app.declare_state::<Motto>("test.motto");
    let mut by_id = std::collections::BTreeMap::new();
    // Over 127 entries, so that their count takes two bytes.
    for number in (0..200).map(|it| it * 77 % 200) {
        let id: EntityId = serde_json::from_value((2 * number + 1).into()).unwrap();
        let motto = "x".repeat(number % 7);
        app.world_mut().spawn((id, Motto(motto.clone())));
        by_id.insert(id, motto);
    }
    let bytes = [b"test.motto".to_vec(), postcard::to_stdvec(&by_id).unwrap()].concat();
    assert_eq!(state_hash(app.world()), xxhash_rust::xxh3::xxh3_64(&bytes));
}
