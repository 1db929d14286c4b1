use std::sync::atomic::{AtomicU32, Ordering};

use super::*;

const FAR: Tile = tile(45, 45);
const CLOCKS: &str = r#"(
    settings: (dormancy: (wake_tiles: 16)),
    npcs: {
        "clock": (name: "Clock", script: "imp.rhai", wander: (one_in: 1)),
        "tower": (name: "Tower", script: "imp.rhai", tireless: true),
    },
)"#;

#[test]
fn what_is_far_from_every_player_takes_no_turn_until_one_comes_near() {
    let script = r#"fn on_tick(me) { me["ticks"] = (me["ticks"] ?? 0) + 1; }"#;
    let (mut game, ada) = TestGame::start_from(field(CLOCKS).with_file("imp.rhai", script));
    let (clock, tower) = (game.spawn("clock", FAR), game.spawn("tower", FAR.offset(2, 2)));
    game.ticks(9);
    let turns = |game: &TestGame| game.server().resource::<TurnOrder>().of(Side::Mobs).count();
    assert_eq!((game.tile_of(clock), game.stored(clock, "ticks")), (FAR, None));
    assert_eq!((game.stored(tower, "ticks"), turns(&game)), (Some(DataValue::Int(10)), 1));

    game.teleport(ada, FAR.offset(-16, -16));
    assert_eq!((game.stored(clock, "ticks"), turns(&game)), (Some(DataValue::Int(1)), 2));
    game.until(5, |game| game.tile_of(clock) != FAR);
}

#[test]
fn an_arrow_lands_and_kills_though_the_archer_has_gone_far_away() {
    let (mut game, ada) = TestGame::start("");
    game.arm(ada, "bow", 1);
    game.arm(ada, "arrow", 1);
    let dummy = game.spawn("dummy", tile(7, 0));
    game.entity(dummy).get_mut::<Health>().unwrap().current = 1;
    game.interact(ada, ATTACK, dummy);
    game.teleport(ada, tile(0, 0).on_floor(3));
    game.until(10, |game| game.on_server::<Mob>(dummy).is_none());
}

#[test]
fn a_crowd_far_from_every_player_has_no_tree_or_machine_run() {
    #[derive(Resource, Default)]
    struct Asked(AtomicU32);
    #[derive(Deserialize)]
    struct Counted;
    impl Condition for Counted {
        fn holds(&self, world: &World, _: EntityRef) -> bool {
            world.resource::<Asked>().0.fetch_add(1, Ordering::Relaxed);
            false
        }
    }
    const CROWD: &str = r#"(
        settings: (dormancy: (wake_tiles: 16)),
        mobs: {"drone": (name: "Drone", tree: "ask", machine: "ask", combat: (health: 1))},
        trees: {"ask": (root: If([Counted]))},
        machines: {"ask": (start: "only", states: {"only": (next: [(when: [Counted], to: "only")])})},
    )"#;

    let (mut game, ada) = TestGame::start_with(CROWD, |app| {
        app.init_resource::<Asked>().declare_condition::<Counted>("Counted");
    });
    let drone = game.id("drone");
    for at in 0..200 {
        game.server_mut().spawn_blueprint(drone, Position::new(FAR.offset(-(at % 10), -(at / 20))));
    }
    game.spawn("drone", tile(-15, -15));
    let asked_in_a_tick = |game: &mut TestGame| {
        game.server_mut().insert_resource(Asked::default());
        game.tick();
        game.server().resource::<Asked>().0.load(Ordering::Relaxed)
    };
    assert_eq!(asked_in_a_tick(&mut game), 2, "only the one that is near");
    game.teleport(ada, FAR.offset(2, 2));
    assert_eq!(asked_in_a_tick(&mut game), 400, "only the crowd");
}
