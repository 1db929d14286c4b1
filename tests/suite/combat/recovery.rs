use super::*;

#[test]
fn food_heals_up_to_the_maximum_with_three_ticks_between_bites() {
    let (mut game, ada) = TestGame::start("");
    game.give(ada, "bread", 3);
    game.set_health(ada, 5);

    game.use_item(ada, "combat.consume", "bread");
    assert_eq!(game.health(ada), 8);
    for _ in 0..2 {
        assert_eq!(
            game.refused(ada, game.item_use(ada, "combat.consume", "bread")),
            "Not so fast."
        );
    }
    game.use_item(ada, "combat.consume", "bread");
    assert_eq!(game.health(ada), 10);

    game.ticks(2);
    game.use_item(ada, "combat.consume", "bread");
    assert_eq!((game.health(ada), game.carried(ada, "bread")), (10, 0));
}

#[test]
fn eating_delays_an_attack_only_while_a_cooldown_runs() {
    let (mut game, ada) = TestGame::start("");
    let dummy = game.spawn("dummy", tile(1, 0));
    game.give(ada, "bread", 2);

    game.use_item(ada, "combat.consume", "bread");
    game.act(ada, Interact::new(ATTACK, dummy));
    assert_eq!(landings(&mut game, ada, dummy, 2), [2]);

    game.act(ada, game.item_use(ada, "combat.consume", "bread"));
    assert_eq!(landings(&mut game, ada, dummy, 8), [4 + 3]);
}

#[test]
fn health_comes_back_a_point_every_100_ticks() {
    let (mut game, ada) = TestGame::start("");
    game.set_health(ada, 5);

    game.until(100, |game| game.health(ada) == 6);
    assert_eq!(game.until(200, |game| game.health(ada) == 7), 100);
}

#[test]
fn regeneration_can_be_made_to_wait_after_damage() {
    let (mut game, ada) = TestGame::start("");
    game.settings::<CombatSettings>().regeneration_ticks = 1;
    game.settings::<CombatSettings>().regeneration_delay = 17;
    let ogre = game.spawn("ogre", tile(1, 0));
    game.until(40, |game| game.health(ada) < 10);
    game.entity(ogre).retire();

    let wounded = game.health(ada);
    assert_eq!(game.until(30, |game| game.health(ada) > wounded), 17);
}
