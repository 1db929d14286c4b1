use super::*;

/// Ada, with a status that gives `stats`.
fn boosted(stats: &str) -> (TestGame, TestClient) {
    let (mut game, ada) = start(
        &format!(r#"statuses: {{"boost": (name: "Boost", stats: {{{stats}}})}}"#),
        &[r#"AddStatus("boost")"#],
    );
    game.cast(ada, "0");
    (game, ada)
}

#[test]
fn gear_item_data_prayers_statuses_and_blueprints_add_up_within_limits() {
    let groups = r#"
        stats: {"luck": (name: "Luck", base: "level.hitpoints", max: 1000)},
        item_properties: {"quality": (name: "Quality")},
        items: {"charm": (name: "Charm", equip: (slot: Neck), stats: {"luck": "10 * item.quality"})},
        prayers: {"hope": (name: "Hope", level: 1, drain: 1, stats: {"luck": 100})},
        statuses: {"blessed": (name: "Blessed", stacking: Stack(9), stats: {"luck": "500 * stacks.blessed"})},
    "#;
    let (mut game, ada) = start(
        groups,
        &[r#"GiveItem(item: "charm", properties: {"quality": 3})"#, r#"AddStatus("blessed")"#],
    );
    game.cast(ada, "0");
    assert_eq!(game.stat(ada, "luck"), 10.0);
    game.use_item(ada, "items.equip", "charm");
    assert_eq!(game.stat(ada, "luck"), 40.0);
    game.send(ada, SetPrayer(game.id("hope"), true));
    assert_eq!(game.stat(ada, "luck"), 140.0);
    game.cast(ada, "1");
    assert_eq!(game.stat(ada, "luck"), 640.0);
    game.cast(ada, "1");
    assert_eq!(game.stat(ada, "luck"), 1000.0);
}

#[test]
fn walking_goes_by_move_speed() {
    for (percent, ticks) in [(100, 5), (-50, 20)] {
        let (mut game, ada) = boosted(&format!(r#""move_speed": {percent}"#));

        game.act(ada, Walk(tile(10, 0)));
        assert!(game.until(30, |game| game.at(ada) == tile(10, 0)).abs_diff(ticks) <= 1);
        assert_eq!(game.seen::<RunEnergy>(ada), &RunEnergy::default());
    }
}

#[test]
fn attacks_go_by_speed_and_bonuses() {
    let (mut game, ada) = boosted(r#""attack_speed": 100, "strength": 2000"#);
    let dummy = game.spawn("dummy", tile(1, 0));
    game.interact(ada, ATTACK, dummy);
    let hits = game.hits_on(ada, dummy, 20);
    assert!(gaps(&hits).iter().all(|&it| it == 2) && hits.iter().any(|it| it.1 > 10), "{hits:?}");
}

#[test]
fn damage_taken_can_stop_every_hit() {
    let (mut game, ada) = boosted(r#""damage_taken": -100"#);
    game.spawn("ogre", tile(1, 0));
    let hits = game.hits_on(ada, game.id_of(ada), 40);
    assert!(hits.len() > 5 && hits.iter().all(|it| it.1 == 0), "{hits:?}");
}

#[test]
fn experience_and_gathering_go_by_their_stats() {
    let (mut game, ada) =
        boosted(r#""xp_rate": "if(event.skill == 'foraging', 5 * event.amount, 0)""#);
    let bush = game.spawn("bush", tile(1, 0));
    game.interact(ada, GATHER, bush);
    game.until(10, |game| game.carried(ada, "berry") == 1);
    assert_eq!(game.xp(ada, "foraging"), Xp::tenths(150));

    let (mut game, ada) = boosted(r#""gather_chance": -100"#);
    let bush = game.spawn("bush", tile(1, 0));
    game.interact(ada, GATHER, bush);
    game.ticks(20);
    assert_eq!(game.carried(ada, "berry"), 0);
}

#[test]
fn a_mob_notices_by_notice_range() {
    for (range, away, is_noticed) in [(-3, 3, false), (-3, 2, true), (2, 7, true)] {
        let (mut game, ada) = boosted(&format!(r#""notice_range": {range}"#));
        let ogre = game.spawn("ogre", tile(away, 0));
        game.ticks(5);
        assert_eq!(game.target_of(ogre), is_noticed.then(|| game.id_of(ada)), "{range} {away}");
    }
}

#[test]
fn extra_health_is_room_and_no_healing_and_levels_still_heal() {
    let (mut game, ada) = start(
        r#"items: {"charm": (name: "Charm", equip: (slot: Neck), stats: {"max_health": 5})}"#,
        &[],
    );
    assert_eq!(game.seen::<Health>(ada), &Health { current: 10, max: 10 });
    game.arm(ada, "charm", 1);
    assert_eq!(game.seen::<Health>(ada), &Health { current: 10, max: 15 });
    game.train_to(ada, "hitpoints", 12);
    assert_eq!(game.seen::<Health>(ada), &Health { current: 12, max: 17 });
    game.set_health(ada, 17);
    game.reload(r#"(items: {"charm": (name: "Charm", equip: (slot: Neck))})"#);
    assert_eq!(game.seen::<Health>(ada), &Health { current: 12, max: 12 });
}

#[test]
fn no_hit_takes_health_below_least_health() {
    let (mut game, ada) = boosted(r#""least_health": 1"#);
    game.spawn("ogre", tile(1, 0));
    game.until(100, |game| game.health(ada) == 1);
    assert!(game.hits_on(ada, game.id_of(ada), 30).len() > 5 && game.health(ada) >= 1);
    assert_eq!(game.times_told(ada, "You have died."), 0);
}
