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
