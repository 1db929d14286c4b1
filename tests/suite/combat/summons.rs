use super::*;

/// A rat that the effect `spawn` has just put beside the player.
fn summon(spawn: &str) -> (TestGame, TestClient, EntityId) {
    let ron = format!(r#"(triggers: {{"summon": (on: Join, then: [{spawn}])}})"#);
    let (game, ada) = TestGame::start(&ron);
    let rat = game.nearest(ada, "rat").unwrap();
    (game, ada, rat)
}

#[test]
fn a_summoned_mob_goes_when_its_time_is_up() {
    let (mut game, ada, _) = summon(r#"Spawn("rat", 12)"#);
    assert_eq!(game.until(20, |game| game.nearest(ada, "rat").is_none()), 12);
}

#[test]
fn a_summoned_mob_outstays_its_time_to_finish_a_fight() {
    let (mut game, ada, rat) = summon(r#"Spawn("rat", 2)"#);
    game.interact(ada, ATTACK, rat);
    game.until(80, |game| game.piles(ada, "bones").len() == 1);
}

#[test]
fn a_summoned_mob_has_a_leash_and_does_not_come_back_when_slain() {
    let (mut game, ada, rat) = summon(r#"Spawn("rat")"#);
    stand_firm(&mut game, ada);
    set_on(&mut game, rat, ada);
    game.walk(ada, tile(12, 0));
    assert_eq!(game.target_of(rat), None);

    game.interact(ada, ATTACK, rat);
    game.until(80, |game| game.piles(ada, "bones").len() == 1);
    game.ticks(15);
    assert_eq!(game.nearest(ada, "rat"), None);
}
