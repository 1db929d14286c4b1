//! Characters that are saved inside a volume, or in the seat of a vehicle.

use super::*;

const LENDERS: &str = r#"(
    props: {
        "rack": (name: "Rack", blocks: Nothing, volume: (
            enter: [GiveItem(item: "gem"), Tell("in")], leave: [TakeItem(item: "gem"), Tell("out")],
        )),
        "till": (name: "Till", blocks: Nothing, volume: (), script: "till.rhai"),
    },
)"#;
const TILL: &str = r#"fn on_trigger(me, visitor, event) {
    if event == "enter" { visitor.GiveItem("coins", 5); }
    if event == "leave" { visitor.TakeItem("coins", 5); }
}"#;

fn with_physics(content: ContentSource) -> Game {
    Game::new(move |app| _ = app.add_plugins(GamePlugins::new(content.clone())))
}

fn lenders() -> Game {
    with_physics(field(LENDERS).with_file("till.rhai", TILL))
}

/// Ada stands where she is lent a gem by effects, and five coins by a script.
fn borrow(game: &mut TestGame) -> TestClient {
    let ada = game.join("Ada");
    game.spawn("rack", tile(0, 0));
    game.spawn("till", tile(0, 0));
    assert_eq!(loans(game, ada), [1, 5]);
    ada
}

fn loans(game: &mut TestGame, client: TestClient) -> [u32; 2] {
    game.ticks(2);
    assert_eq!(audit(game.server()), []);
    ["gem", "coins"].map(|item| game.carried(client, item))
}

#[test]
fn whoever_logs_out_in_a_volume_leaves_it_first_and_takes_nothing_to_another_world() {
    let (save, rules) = (Save::new(), lenders());
    let [mut game, mut isle] = ["main", "isle"].map(|name| save.run_world(&rules, name));
    let mut ada = borrow(&mut game);
    for _ in 0..2 {
        game.log_out(ada);
        ada = game.join("Ada");
        assert_eq!(loans(&mut game, ada), [1, 5]);
    }

    game.log_out(ada);
    let ada = isle.join("Ada");
    assert_eq!(loans(&mut isle, ada), [0, 0]);
}

#[test]
fn a_visit_goes_on_after_a_crash_for_whoever_is_back_at_once() {
    let (save, rules) = (Save::new(), lenders());
    let mut game = save.run(&rules);
    borrow(&mut game);
    stop(game);

    let mut game = save.run(&rules);
    let ada = game.connect("Ada", rules.clone());
    assert_eq!((loans(&mut game, ada), game.times_told(ada, "in")), ([1, 5], 0));
    game.walk(ada, tile(2, 0));
    assert_eq!((loans(&mut game, ada), game.times_told(ada, "out")), ([0, 0], 1));
}

#[test]
fn a_visit_ends_after_a_crash_for_whoever_is_not() {
    let (save, rules) = (Save::new(), lenders());
    let mut game = save.run(&rules);
    borrow(&mut game);
    stop(game);

    let mut game = save.run(&rules);
    game.ticks(2);
    let ada = game.join("Ada");
    assert_eq!((loans(&mut game, ada), game.times_told(ada, "in")), ([1, 5], 1));
}

/// Ada has taken the seat of a cart at (2, 0).
fn seated(game: &mut TestGame) -> (TestClient, EntityId) {
    let (ada, cart) = (game.join("Ada"), game.spawn("cart", tile(2, 0)));
    game.steps(36);
    game.interact(ada, DRIVE, cart);
    game.steps(18);
    assert_eq!(game.seen::<Riding>(ada), &Riding(cart));
    (ada, cart)
}

/// How far the server has the entity go while the player steers south for a second.
fn steered(game: &mut TestGame, client: TestClient, entity: EntityId) -> f32 {
    let place = |game: &TestGame| game.on_server::<Transform>(entity).unwrap().translation;
    game.steps(36);
    let start = place(game);
    game.client_mut(client).resource_mut::<Steering>().direction = Vec2::NEG_Y;
    game.steps(30);
    place(game).distance(start)
}

#[test]
fn a_driver_who_is_back_at_once_after_a_crash_drives_on() {
    let (save, rules) = (Save::new(), with_physics(crate::physics::yard("")));
    let mut game = save.run(&rules);
    let (_, cart) = seated(&mut game);
    stop(game);

    let mut game = save.run(&rules);
    let ada = game.connect("Ada", rules.clone());
    game.tick();
    assert!(steered(&mut game, ada, cart) > 1.5);
    assert_eq!(game.seen::<Riding>(ada), &Riding(cart));
}

#[test]
fn a_driver_who_logs_out_arrives_on_foot_in_any_world_and_the_seat_is_free() {
    for is_hop in [false, true] {
        let (save, rules) = (Save::new(), with_physics(crate::physics::yard("")));
        let [mut game, mut isle] = ["main", "isle"].map(|name| save.run_world(&rules, name));
        let (ada, cart) = seated(&mut game);
        game.log_out(ada);

        let there = if is_hop { &mut isle } else { &mut game };
        let ada = there.join("Ada");
        there.tick();
        assert!(!there.has::<Riding>(ada));
        let id = there.id_of(ada);
        assert!(steered(there, ada, id) > 2.0);

        let bob = game.join("Bob");
        game.interact(bob, DRIVE, cart);
        game.steps(72);
        assert_eq!(game.seen::<Riding>(bob), &Riding(cart));
    }
}
