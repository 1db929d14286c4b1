use super::*;

/// Ada has struck a dummy at `place` once, and stepped back. Bob stands beside it.
fn contested(place: Tile) -> (TestGame, TestClient, Interact) {
    let (mut game, ada) = TestGame::start("");
    game.teleport(ada, place.offset(1, 0));
    let bob = game.join_at("Bob", place.offset(-1, 0));
    let attack = Interact::new(ATTACK, game.spawn("dummy", place));
    game.act(ada, CombatAction::Retaliate(false));
    game.send(ada, attack.clone());
    game.act(ada, Walk(place.offset(2, 0)));
    (game, bob, attack)
}

#[test]
fn a_victim_belongs_to_its_attacker_for_eight_ticks() {
    let (mut game, bob, attack) = contested(tile(5, 5));
    for _ in 1..8 {
        assert_eq!(game.refused(bob, attack.clone()), "Someone else is fighting that.");
    }
    game.send(bob, attack.clone());
    assert_eq!(landings(&mut game, bob, attack.target, 1), [1]);
}

#[test]
fn in_a_multi_combat_zone_anyone_may_join_in() {
    let (mut game, bob, attack) = contested(ARENA);
    game.send(bob, attack.clone());
    assert_eq!(landings(&mut game, bob, attack.target, 1), [1]);
}

#[test]
fn mobs_gang_up_only_in_a_multi_combat_zone() {
    for (place, hits) in [(tile(5, 5), 2), (ARENA, 4)] {
        let (mut game, ada) = TestGame::start("");
        game.spawn("ogre", place.offset(1, 0));
        game.spawn("ogre", place.offset(-1, 0));
        game.character(ada).insert(Position::new(place));

        game.act(ada, CombatAction::Retaliate(false));
        let victim = game.id_of(ada);
        assert_eq!(landings(&mut game, ada, victim, 8).len(), hits);
    }
}

#[test]
fn nobody_fights_in_a_safe_zone_or_out_of_one() {
    let (mut game, ada) = TestGame::start("");
    game.teleport(ada, tile(-20, -25));
    let (ogre, victim) = (game.spawn("ogre", tile(-19, -25)), game.id_of(ada));

    assert_eq!(game.refused(ada, Interact::new(ATTACK, ogre)), "There is no fighting here.");
    assert_eq!(game.hits_on(ada, victim, 10), []);
}

#[test]
fn players_fight_each_other_only_while_both_are_in_the_wilds() {
    let (mut game, ada, bob) = rivals();
    let (attack, victim) = (Interact::new(ATTACK, game.id_of(bob)), game.id_of(bob));
    game.act(ada, attack.clone());
    assert_eq!(landings(&mut game, ada, victim, 2), [2]);

    game.teleport(bob, tile(0, 19));
    assert_eq!(game.target_of(game.id_of(ada)), None);
    assert_eq!(game.refused(ada, attack), "You cannot do that.");
}

#[test]
fn the_player_who_starts_a_fight_is_skulled_for_a_while() {
    let (mut game, ada, bob) = rivals();
    game.settings::<CombatSettings>().skull_ticks = 20;
    let attacker = game.id_of(ada);

    game.interact(ada, ATTACK, game.id_of(bob));
    assert!(!game.hits_on(ada, attacker, 6).is_empty(), "Bob hits back");
    assert!(game.sees::<Skulled>(bob, attacker).is_some() && !game.has::<Skulled>(bob));

    game.teleport(ada, tile(0, 0));
    game.until(20, |game| !game.has::<Skulled>(ada));
}

#[test]
fn a_hit_that_is_on_its_way_does_not_land_where_it_could_not_have_been_launched() {
    for (refuge, lands) in [(SANCTUARY, false), (tile(0, 0), false), (WILDS.offset(9, 1), true)] {
        let (mut game, ada) = TestGame::start("");
        let bob = game.join_at("Bob", WILDS.offset(7, 0));
        game.teleport(ada, WILDS);
        game.arm(ada, "bow", 1);
        game.arm(ada, "arrow", 1);
        let victim = game.id_of(bob);
        game.act(ada, Interact::new("combat.attack", victim));
        game.until(10, |game| game.on_server::<InCombat>(victim).is_some());
        game.character(bob).insert(Position::new(refuge));
        assert_eq!(game.hits_on(bob, victim, 5).len(), usize::from(lands), "{refuge:?}");
    }
}

#[test]
fn a_players_blast_hurts_others_unless_either_is_in_safety() {
    let bomb = r#"(items: {"bomb": (name: "Bomb", consume: (verb: "Light", effects: [HurtPlayers(within: 3, damage: (2, 2))]))},
        regions: {"nook": (name: "Nook", from: (1, 0), to: (1, 0), safe: true)})"#;
    for (from, to, damage) in [(0, 2, 2), (1, 2, 0), (0, 1, 0)] {
        let (mut game, ada) = TestGame::start(bomb);
        let bob = game.join_at("Bob", tile(to, 0));
        game.teleport(ada, tile(from, 0));
        game.give(ada, "bomb", 1);
        game.use_item(ada, "combat.consume", "bomb");
        game.tick();
        let health = game.seen::<Health>(bob);
        assert_eq!(health.max - health.current, damage, "from {from} to {to}");
    }
}
