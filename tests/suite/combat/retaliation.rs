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
