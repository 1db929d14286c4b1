//! Each rule follows its setting.

use super::*;

fn tuned(tune: impl FnOnce(&mut CombatSettings)) -> (TestGame, TestClient) {
    let (mut game, ada) = TestGame::start(
        r#"(mobs: {"gnat": (name: "Gnat", combat: (max_hit: 0, aggression: ()))})"#,
    );
    tune(&mut game.settings::<CombatSettings>());
    (game, ada)
}

#[test]
fn the_pace_reach_and_flight_of_a_shot() {
    for (style, longest_reach, interval, stands_at) in [(1, 10, 2, 7), (2, 10, 4, 4), (2, 20, 4, 2)]
    {
        let (mut game, ada) = tuned(|it| {
            (it.stances.rapid_ticks, it.stances.longrange_tiles) = (2, 5);
            (it.hit_delays.shot.ticks, it.hit_delays.shot.tiles_per_tick) = (7, 100);
            it.longest_reach = longest_reach;
        });
        let dummy = game.spawn("dummy", tile(14, 0));
        take_up_bow(&mut game, ada, 20);
        game.act(ada, CombatAction::Style(style));
        game.act(ada, Interact::new(ATTACK, dummy));

        let shots = game.record::<Projectile>(ada, 12);
        assert_eq!((gaps(&shots)[0], shots[0].1.ticks), (interval, 7));
        assert_eq!(game.at(ada), tile(stands_at, 0));
    }
}

#[test]
fn the_levels_and_experience_of_a_stance() {
    let (mut game, ada) =
        tuned(|it| (it.stances.controlled_levels, it.xp_shares.controlled) = (100, 12));
    let dummy = game.spawn("dummy", tile(1, 0));
    game.arm(ada, "sword", 1);
    game.act(ada, CombatAction::Style(2));
    game.act(ada, Interact::new(ATTACK, dummy));

    let hits = game.hits_on(ada, dummy, 20);
    assert!(hardest(&hits) > Some(5), "{hits:?}");
    assert_eq!(game.xp(ada, "defence"), Xp::whole(hits.iter().map(|hit| 4 * hit.1).sum()));
}

#[test]
fn how_long_prayer_points_last() {
    let (mut game, ada) = tuned(|it| it.prayer_resistance.base = 120);
    game.send(ada, SetPrayer(game.id("ward"), true));
    assert_eq!(game.until(20, |game| game.level(ada, "prayer").current == 0), 120 / 12);
}

#[test]
fn whom_an_aggressive_mob_ignores() {
    for (factor, radius, is_attacked) in [(99, 0, true), (1, 0, false), (99, 10, false)] {
        let (mut game, ada) = tuned(|it| {
            (it.aggression_level_factor, it.tolerance_radius) = (factor, radius);
            it.tolerance_ticks = 10;
        });
        game.ticks(10);
        game.teleport(ada, tile(1, 0));
        let gnat = game.spawn("gnat", tile(4, 0));
        game.tick();
        assert_eq!(game.target_of(gnat).is_some(), is_attacked, "{factor} {radius}");
    }
}

#[test]
fn where_a_player_returns() {
    let (mut game, ada) = tuned(|it| it.respawn_radius = 0);
    for _ in 0..3 {
        game.die(ada);
        assert_eq!(game.at(ada), tile(0, 0));
    }
}
