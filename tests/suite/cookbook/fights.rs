use tickrealm::mechanics::GroundWarning;

use super::*;

#[test]
fn poison_weakens_with_time_and_its_cure_protects() {
    let (mut game, ada) = recipe("poison");
    game.teleport(ada, ROAD);
    let (me, widow) = (game.id_of(ada), find(&game, ada, "widow"));
    game.interact(ada, ATTACK, widow);
    game.until(100, |game| game.bears(ada, "venom"));
    game.teleport(ada, tile(16, -9));
    game.send(ada, Walk(tile(16, -9)));
    game.entity(widow).retire();
    game.tick();
    let hits = game.hits_on(ada, me, 65);
    assert_eq!((gaps(&hits), hits[0].1, hits[1].1), (vec![30], 2, 1));
    assert_eq!(game.stacks(me, "venom"), 4);

    game.give(ada, "antivenom", 1);
    game.use_item(ada, "combat.consume", "antivenom");
    game.teleport(ada, ROAD);
    let widow = game.spawn("widow", tile(1, -9));
    game.interact(ada, ATTACK, widow);
    assert!(game.hits_on(ada, me, 40).len() > 5);
    assert!(!game.bears(ada, "venom"));
}

#[test]
fn a_special_attack_comes_with_its_weapon_and_costs_energy() {
    let (mut game, ada) = recipe("special_attack");
    game.teleport(ada, ROAD);
    game.train_to(ada, "hitpoints", 99);
    let golem = game.spawn("golem", tile(0, -12));
    assert_eq!(game.bar(ada), [""; 0]);
    game.use_item(ada, "items.equip", "twin_fang");
    game.cast_on(ada, "double_stab", golem);
    let hits = game.hits_on(ada, golem, 9);
    assert_eq!((gaps(&hits)[..2].to_vec(), game.pool(ada, "vigour")), (vec![0, 4], 75));

    game.use_item(ada, "items.equip", "quake_maul");
    assert_eq!(game.bar(ada), ["quake"]);
    game.cast(ada, "quake");
    game.until(10, |game| game.pool(ada, "vigour") == 25);
    assert_eq!(
        game.refused(ada, game.ability("quake", AbilityTarget::None)),
        "You need 50 Vigour."
    );
}

#[test]
fn the_pet_follows_and_fights_for_its_owner() {
    let (mut game, ada) = recipe("pet");
    game.use_item(ada, FIRST_OF_ITEM, "whistle");
    let wolf = find(&game, ada, "tame_wolf");
    assert_eq!(game.sees::<Name>(ada, wolf).unwrap().as_str(), "Ada's wolf");
    let bob = game.join("Bob");
    game.interact(bob, FIRST_OF_THING, wolf);
    assert_eq!(game.last_notice(bob), "That is not your wolf.");

    game.walk(ada, ROAD);
    game.ticks(3);
    assert!(game.tile_of(wolf).distance(ROAD) <= 1);
    let boar = game.spawn("boar", tile(0, -10));
    game.interact(ada, ATTACK, boar);
    game.until(5, |game| game.target_of(wolf) == Some(boar));
    game.send(ada, Walk(tile(0, -7)));
    game.until(200, |game| !game.piles(ada, "raw_pork").is_empty());
    assert_eq!(game.piles(bob, "raw_pork"), []);

    game.teleport(ada, tile(0, 30));
    game.until(3, |game| game.tile_of(wolf).distance(tile(0, 30)) <= 2);
    game.interact(ada, FIRST_OF_THING, wolf);
    game.until(3, |game| game.nearest(ada, "tame_wolf").is_none());
}

#[test]
fn the_boss_warns_before_its_rocks_fall_and_goes_through_its_phases() {
    const FALLEN: &str = "Rocks fall on you.";
    let (mut game, ada) = recipe("boss");
    game.train_to(ada, "hitpoints", 99);
    game.teleport(ada, ROAD);
    let crag = find(&game, ada, "crag");
    let is_warned = |game: &TestGame| !game.in_view::<GroundWarning>(ada).is_empty();
    game.interact(ada, ATTACK, crag);
    game.until(30, is_warned);
    assert_eq!(game.until(10, |game| game.times_told(ada, FALLEN) == 1), 4);
    assert!(game.screen_lines(ada)[0].starts_with("The Crag"));

    game.until(30, is_warned);
    game.send(ada, Walk(ROAD));
    game.ticks(5);
    assert_eq!(game.times_told(ada, FALLEN), 1);

    game.entity(crag).get_mut::<Health>().unwrap().current = 10;
    game.until(5, |game| game.stacks(crag, "raging") == 1);
    assert!(game.nearest(ada, "pebbling").is_some());
}

#[test]
fn slayer_counts_only_kills_on_task() {
    let (mut game, ada) = recipe("slayer");
    for skill in ["attack", "strength", "defence"] {
        game.train_to(ada, skill, 60);
    }
    let master = find(&game, ada, "slayer_master");
    game.talk(ada, master, &["A helmet, for 10 points."]);
    assert_eq!(game.last_notice(ada), "You have too few points.");
    game.talk(ada, master, &["A task."]);
    let (task, count) = (
        if game.screen_lines(ada)[0].contains("rat") { "rat" } else { "goblin" },
        game.value(ada, "task_left"),
    );

    game.teleport(ada, ROAD);
    game.arm(ada, "slayer_helmet", 1);
    for (kills, mob) in ["cow"].into_iter().chain(vec![task; count as usize]).enumerate() {
        let mob = game.spawn(mob, tile(0, -10));
        game.interact(ada, ATTACK, mob);
        game.until(100, |game| game.on_server::<Mob>(mob).is_none());
        assert_eq!(game.value(ada, "task_left"), count - kills as f64);
        assert_eq!(game.xp(ada, "slayer") > Xp::tenths(0), kills > 0);
    }
    assert_eq!(
        (game.last_notice(ada), game.screen_lines(ada)),
        ("The task is done. You have 5 points.", vec![])
    );
}
