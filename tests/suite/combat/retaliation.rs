use super::*;

#[test]
fn a_mob_hits_back_half_an_interval_after_it_is_hit() {
    let (mut game, ada) = TestGame::start("");
    let (dummy, victim) = (game.spawn("dummy", tile(1, 0)), game.id_of(ada));

    game.act(ada, Interact::new(ATTACK, dummy));
    assert_eq!(landings(&mut game, ada, victim, 8), [2 + 2, 8]);
}

#[test]
fn an_idle_player_hits_back_unless_they_chose_not_to() {
    for (retaliates, expected) in [(true, &[1 + 2 + 1, 8][..]), (false, &[])] {
        let (mut game, ada) = TestGame::start("");
        let dummy = game.spawn("dummy", tile(1, 0));
        game.send(ada, CombatAction::Retaliate(retaliates));

        set_on(&mut game, dummy, ada);
        assert_eq!(landings(&mut game, ada, dummy, 8), expected);
    }
}

#[test]
fn a_player_on_the_move_is_not_turned_round() {
    let (mut game, ada) = TestGame::start("");
    let dummy = game.spawn("dummy", tile(1, 0));

    set_on(&mut game, dummy, ada);
    game.act(ada, Walk(tile(-7, 0)));
    assert_eq!(game.until(9, |game| game.at(ada) == tile(-7, 0)), 7);
}

#[test]
fn a_mob_is_not_drawn_out_by_shots_from_beyond_its_leash() {
    let (mut game, ada) =
        TestGame::start(r#"(mobs: {"hound": (name: "Hound", combat: (health: 9000, leash: 2))})"#);
    let hound = game.spawn("hound", tile(7, 0));
    take_up_bow(&mut game, ada, 9);

    game.act(ada, Interact::new(ATTACK, hound));
    let mut hits = 0;
    for _ in 0..20 {
        hits += landings(&mut game, ada, hound, 1).len();
        assert_eq!((game.tile_of(hound), game.target_of(hound)), (tile(7, 0), None));
    }
    assert!(hits > 2);
}
