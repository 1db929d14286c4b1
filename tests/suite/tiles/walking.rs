use super::*;

#[test]
fn a_walk_takes_a_step_each_tick_with_the_straight_ones_first() {
    let (mut game, ada) = TestGame::start("");
    let steps = trace(&mut game, ada, Walk(tile(-4, -2)), 5);
    assert_eq!(steps, [(-1, 0), (-2, 0), (-3, -1), (-4, -2), (-4, -2)]);
}

#[test]
fn a_walk_goes_round_an_obstacle_without_cutting_its_corners() {
    let (mut game, ada) = TestGame::start("");
    game.spawn("boulder", tile(1, 0));
    assert_eq!(trace(&mut game, ada, Walk(tile(2, 0)), 4), [(0, -1), (1, -1), (2, -1), (2, 0)]);
}

#[test]
fn a_walk_into_a_closed_room_ends_as_near_as_can_be() {
    let (mut game, ada) = TestGame::start(HUT);
    assert_eq!(trace(&mut game, ada, Walk(tile(3, 0)), 4), [(1, 0), (2, 0), (2, 0), (2, 0)]);
}

#[test]
fn an_obstacle_that_appears_on_the_way_is_walked_round() {
    let (mut game, ada) = TestGame::start("");
    game.send(ada, Walk(tile(8, 0)));
    game.spawn("boulder", tile(4, 0));

    game.until(12, |game| {
        assert_ne!(game.at(ada), tile(4, 0));
        game.at(ada) == tile(8, 0)
    });
}

#[test]
fn the_newest_click_wins_whether_it_is_a_walk_or_an_attack() {
    let (mut game, ada) = TestGame::start("");
    let dummy = game.spawn("dummy", tile(4, 0));

    game.act(ada, Walk(tile(-9, 0)));
    let steps = trace(&mut game, ada, Interact::new(ATTACK, dummy), 4);
    assert_eq!(steps, [(1, 0), (2, 0), (3, 0), (3, 0)]);

    game.act(ada, Interact::new(ATTACK, dummy));
    assert_eq!(trace(&mut game, ada, Walk(tile(0, 0)), 2), [(2, 0), (1, 0)]);
}

#[test]
fn a_follower_heads_for_the_tile_that_the_leader_last_left() {
    let (mut game, ada) = TestGame::start("");
    let bob = game.join_at("Bob", tile(-3, 0));
    game.send(bob, Follow(game.id_of(ada)));

    game.walk(ada, tile(6, 0));
    game.walk(ada, tile(6, 4));
    game.ticks(3);
    assert_eq!(game.at(bob), tile(6, 3));

    game.disconnect(ada);
    game.ticks(2);
    assert_eq!(game.seen::<Focus>(bob).0, None);
}

#[test]
fn players_past_the_budget_of_routes_set_out_a_tick_later() {
    let (mut game, ada) = TestGame::start("");
    let bob = game.join("Bob");
    game.settings::<MovementSettings>().routes_per_tick = 1;

    game.act(ada, Walk(tile(9, 0)));
    game.act(bob, Walk(tile(9, 0)));
    game.ticks(3);
    let mut progress = [game.at(ada).x, game.at(bob).x];
    progress.sort();
    assert_eq!(progress, [2, 3]);
}
